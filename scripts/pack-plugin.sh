#!/usr/bin/env bash
# Packs a built kubectl-guard for one platform, named as krew names it, such as linux-amd64.
# Usage: pack-plugin.sh PROGRAM FOLDER [PLATFORM]
set -euo pipefail
root=$(dirname "$0")/..

this_platform() {
  echo "$(uname -s)-$(uname -m)" | tr '[:upper:]' '[:lower:]' | sed -e 's/x86_64/amd64/' -e 's/aarch64/arm64/'
}

contents=$(mktemp -d)
trap 'rm -rf "$contents"' EXIT
cp "$1" "$root/LICENSE" "$contents"
mkdir -p "$2"
tar -czf - -C "$contents" "$(basename "$1")" LICENSE >"$2/kubectl-guard-${3:-$(this_platform)}.tar.gz"
