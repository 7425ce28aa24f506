#!/usr/bin/env bash
# Installs conda-forge packages into .tools/NAME, once, and prints the folder with their programs.
# Usage: conda-install.sh NAME PACKAGE...
set -euo pipefail

prefix="$(cd "$(dirname "$0")/.." && pwd)/.tools/$1"
shift
# Written last, so that an interrupted install or a changed version starts again.
stamp="$prefix/.installed"

if [[ ! -f $stamp || $(<"$stamp") != "$*" ]]; then
  installer=$(type -P micromamba || type -P mamba || type -P conda) || {
    cat >&2 <<MESSAGE
This step needs: $*
Put them on PATH yourself, or install micromamba, mamba or conda and they are fetched from
conda-forge into ./.tools. micromamba is a single program and needs no root: "brew install micromamba", or see
https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html
MESSAGE
    exit 1
  }
  echo "Installing $* from conda-forge into $prefix" >&2
  rm -rf "$prefix"
  "$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
  echo "$*" >"$stamp"
fi
echo "$prefix/bin"
