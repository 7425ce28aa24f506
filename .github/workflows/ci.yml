name: CI

on:
  push:
    branches: [main]
  pull_request:
  # New advisories appear without a commit.
  schedule:
    - cron: "17 5 * * 1"
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: kubewarden/github-actions/kwctl-installer@143b9e4b11ddc47370482267383586e6f1bc7efe # v7.0.1
      - name: Install a registry for the push and pull tests
        run: sudo apt-get update && sudo apt-get install --yes docker-registry
      - run: bash .ci/run

  # The tests on the policy server, controller and charts that Kubewarden publishes. A skipped test fails this job.
  kubewarden:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      KUBEWARDEN_VERSION: v1.39.0
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: kubewarden/github-actions/kwctl-installer@143b9e4b11ddc47370482267383586e6f1bc7efe # v7.0.1
      - name: Copy the released programs out of their images
        run: |
          mkdir -p "$RUNNER_TEMP/kubewarden/bin"
          cd "$RUNNER_TEMP/kubewarden/bin"
          for program in policy-server controller audit-scanner; do
            container=$(docker create "ghcr.io/kubewarden/adm-controller/$program:$KUBEWARDEN_VERSION")
            docker cp "$container:/$program" .
          done
          mv controller kubewarden-controller
          cp "$(command -v kwctl)" .
      - name: Download the chart of that release
        run: |
          helm repo add kubewarden https://charts.kubewarden.io
          version=$(helm search repo kubewarden/admission-controller --versions --output json |
            jq --exit-status --raw-output 'map(select(.app_version == env.KUBEWARDEN_VERSION))[0].version')
          helm pull kubewarden/admission-controller --version "$version" --untar --untardir "$RUNNER_TEMP/kubewarden/charts"
      # The virtual machine for the real kubelet is made of Debian's packages.
      - name: Run the tests on Debian
        run: |
          docker run --rm --volume "$PWD:/src" --volume "$RUNNER_TEMP/kubewarden:/kubewarden" --workdir /src \
            --env FAIL_ON_SKIP=1 --env KUBEWARDEN_CHARTS=/kubewarden/charts rust:1.100-bookworm bash -euc '
              apt-get update && apt-get install --yes docker-registry
              PATH=/kubewarden/bin:$PATH make test'

  advisories:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - run: make advisories
