#!/usr/bin/env bash
# Pushes an annotated module as v<version>, to $REPOSITORY or else the one in its metadata.
# Usage: push.sh MODULE [KWCTL_PUSH_FLAG...]
set -euo pipefail
published=$(dirname "$0")/published.sh

module=$1
shift
repository=${REPOSITORY:-$("$published" ociUrl)}
version=$("$published" version)
if [[ ${repository%%/*} == *.example.org ]]; then
  echo "$repository is a placeholder. Set module.repository in chart/values.yaml and run" \
    "'make generate', or pass REPOSITORY=host/path." >&2
  exit 1
fi
kwctl push "$@" "$module" "registry://$repository:v$version"
