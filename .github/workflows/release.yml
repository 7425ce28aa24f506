name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  draft:
    needs: ci
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        run: |
          version=$(scripts/published.sh version)
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but the version is $version."
            exit 1
          fi
      - name: Open a draft release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes

  plugin:
    needs: draft
    strategy:
      matrix:
        include:
          - {platform: linux-amd64, runner: ubuntu-latest, target: x86_64-unknown-linux-musl}
          - {platform: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl}
          - {platform: darwin-amd64, runner: macos-latest, target: x86_64-apple-darwin}
          - {platform: darwin-arm64, runner: macos-latest, target: aarch64-apple-darwin}
          - {platform: windows-amd64, runner: windows-latest, target: x86_64-pc-windows-msvc, suffix: .exe}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - name: Install the C compiler for a static program
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools && echo CC=musl-gcc >>"$GITHUB_ENV"
      - name: Build kubectl-guard and attach it to the draft
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          PLATFORM: ${{ matrix.platform }}
          SUFFIX: ${{ matrix.suffix }}
          TARGET: ${{ matrix.target }}
        run: |
          rustup target add "$TARGET"
          cargo build --locked --release --target "$TARGET" -p kubectl-guard
          scripts/pack-plugin.sh "target/$TARGET/release/kubectl-guard$SUFFIX" plugins "$PLATFORM"
          gh release upload --clobber "$GITHUB_REF_NAME" plugins/*

  release:
    needs: plugin
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
      id-token: write # keyless signing
      packages: write
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: kubewarden/github-actions/kwctl-installer@143b9e4b11ddc47370482267383586e6f1bc7efe # v7.0.1
      - uses: sigstore/cosign-installer@6f9f17788090df1f26f669e9d70d6ae9567deba6 # v4.1.2
      - name: Annotate and package
        env:
          DOWNLOAD_URL: ${{ github.server_url }}/${{ github.repository }}/releases/download/${{ github.ref_name }}
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download "$GITHUB_REF_NAME" --pattern 'kubectl-guard-*' --dir "$RUNNER_TEMP/plugins"
          make dist MODULE=annotated-policy.wasm PLUGINS="$RUNNER_TEMP/plugins"
      - name: Write and sign the SBOM
        run: |
          make sbom
          cosign sign-blob --yes --bundle dist/sbom.spdx.json.sigstore dist/sbom.spdx.json
          cosign sign-blob --yes --bundle dist/SHA256SUMS.sigstore dist/SHA256SUMS
      - name: Log in to the registry
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
          GH_TOKEN: ${{ github.token }}
        run: |
          repository=$(scripts/published.sh ociUrl)
          registry=${repository%%/*}
          # GitHub's token goes to GitHub's registry only.
          if [[ $registry == ghcr.io && -z $PASSWORD ]]; then
            USERNAME=$GITHUB_ACTOR PASSWORD=$GH_TOKEN
          fi
          : "${PASSWORD:?set the secrets REGISTRY_USERNAME and REGISTRY_PASSWORD}"
          docker login "$registry" --username "$USERNAME" --password-stdin <<<"$PASSWORD"
      - name: Push and sign the module
        run: |
          pushed=$(scripts/push.sh dist/policy.wasm --output json)
          cosign sign --yes "$(jq -er .immutable_ref <<<"$pushed")"
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release upload --clobber "$GITHUB_REF_NAME" dist/*
          gh release edit "$GITHUB_REF_NAME" --draft=false
