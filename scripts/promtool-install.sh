#!/usr/bin/env bash
# Unpacks the distribution's promtool into .tools, once and without root, and prints its directory.
# conda-forge has none. Without apt the directory stays empty, and the test that needs it says SKIPPED.
set -euo pipefail

prefix="$(cd "$(dirname "$0")/.." && pwd)/.tools/promtool"

if [[ ! -x $prefix/usr/bin/promtool ]] && type -P apt-get >/dev/null; then
  echo "Unpacking promtool into $prefix" >&2
  rm -rf "$prefix"
  # Older releases have it in the server's package.
  "$(dirname "$0")/deb-unpack.sh" "$prefix" 'promtool|prometheus'
fi
echo "$prefix/usr/bin"
