#!/usr/bin/env bash
# Packages a module, the chart and its rendered copy, with checksums. Needs helm.
# The archives that pack-plugin.sh has put into FOLDER get a krew manifest, which points at DOWNLOAD_URL.
# Usage: dist.sh MODULE FOLDER
set -euo pipefail
root=$(dirname "$0")/..
version=$("$root/scripts/published.sh" version)
url=${DOWNLOAD_URL:-https://downloads.example.org/disruption-guard/v$version}
sha256=(sha256sum)
type -P sha256sum >/dev/null || sha256=(shasum -a 256)

krew_manifest() {
  local archive platform checksum
  cat <<EOF
apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: guard
spec:
  version: v$version
  shortDescription: Show the room in budgets and explain a stuck drain
  description: |
    Shows how many pods each disruption budget can spare, rehearses a drain, and
    checks manifests, with the code of the disruption-guard policy. It only reads.
  platforms:
EOF
  for archive in kubectl-guard-*.tar.gz; do
    platform=$(basename "${archive#kubectl-guard-}" .tar.gz)
    checksum=$("${sha256[@]}" "$archive")
    cat <<EOF
    - selector:
        matchLabels: {os: ${platform%-*}, arch: ${platform#*-}}
      uri: $url/$archive
      sha256: "${checksum%% *}"
      bin: $(tar -tzf "$archive" | grep ^kubectl-guard)
EOF
  done
}

cp "$1" "$2/policy.wasm"
cp "$root"/{policy-metadata.yml,deploy/disruption-guard.yaml,LICENSE} "$2"
helm package "$root/chart" --destination "$2"

cd "$2"
krew_manifest >guard.yaml
"${sha256[@]}" policy.wasm policy-metadata.yml disruption-guard.yaml LICENSE "disruption-guard-$version.tgz" \
  guard.yaml kubectl-guard-*.tar.gz >SHA256SUMS
