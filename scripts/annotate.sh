#!/usr/bin/env bash
# Writes a copy of policy.wasm that carries its metadata and its usage text.
# Usage: annotate.sh OUTPUT
set -euo pipefail
root=$(dirname "$0")/..

type -P kwctl >/dev/null || {
  echo "kwctl is not on PATH. See https://docs.kubewarden.io/howtos/install-kwctl" >&2
  exit 1
}
kwctl annotate --metadata-path "$root/policy-metadata.yml" --usage-path "$root/policy-usage.md" \
  --output-path "$1" "$root/policy.wasm"
