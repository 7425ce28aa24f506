#!/usr/bin/env bash
# Prints the version or the repository that the module is published under.
# Usage: published.sh version|ociUrl
set -euo pipefail

sed -n "s/^ *io\.kubewarden\.policy\.$1: //p" "$(dirname "$0")/../policy-metadata.yml" | grep .
