#!/usr/bin/env bash
# Unpacks packages of the distribution into a directory, without root and without installing them.
# Usage: deb-unpack.sh DIRECTORY [--with-missing-dependencies] PACKAGE...
# A PACKAGE of the form A|B is the first of those that exists, and A+ is the package that A depends on.
set -euo pipefail

mkdir -p "$1"
output_directory=$(cd "$1" && pwd)
shift
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
mkdir -p "$work_directory"/{lists,archives}/partial
cd "$work_directory/archives"

options=(-o "Dir::State::Lists=$work_directory/lists" -o "Dir::Cache=$work_directory"
  -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=true)
apt-get -qq "${options[@]}" update >&2

resolve_package() {
  local name
  for name in ${1//|/ }; do
    if [[ $(apt-cache "${options[@]}" show "${name%+}" 2>/dev/null) ]]; then
      if [[ $name == *+ ]]; then
        apt-cache "${options[@]}" depends "${name%+}" | awk '$1 == "Depends:" && !found++ { print $2 }'
      else
        echo "$name"
      fi
      return
    fi
  done
  echo "The distribution has no package $1" >&2
  return 1
}

if [[ $1 == --with-missing-dependencies ]]; then
  shift
  apt-get -qq "${options[@]}" install --download-only --no-install-recommends --yes "$@" >&2
fi
for package in "$@"; do
  name=$(resolve_package "$package")
  apt-get -qq "${options[@]}" download "$name" >&2
done
for archive in ./*.deb; do
  dpkg-deb --extract "$archive" "$output_directory"
done
