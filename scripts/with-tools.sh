#!/usr/bin/env bash
# Runs a command with the named programs on PATH, fetching the missing ones from conda-forge.
# Usage: with-tools.sh PROGRAM... -- COMMAND...
set -euo pipefail

package_of() {
  case $1 in
    kube-apiserver | kube-controller-manager | kube-scheduler | kubelet) echo kubernetes-server=1.34 ;;
    kubectl) echo kubernetes-client=1.34 ;;
    helm) echo kubernetes-helm=4 ;;
    *) echo "$1" ;;
  esac
}

PATH="${KUBEBUILDER_ASSETS:+$KUBEBUILDER_ASSETS:}$PATH"
while [[ $1 != -- ]]; do
  if [[ $1 == promtool ]]; then
    type -P promtool >/dev/null || PATH="$PATH:$("$(dirname "$0")/promtool-install.sh")"
  elif ! type -P "$1" >/dev/null; then
    package=$(package_of "$1")
    # Appended, because a package may bring a compiler of its own along.
    PATH="$PATH:$("$(dirname "$0")/conda-install.sh" "${package%%=*}" "$package")"
  fi
  shift
done
shift
exec "$@"
