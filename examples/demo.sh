#!/usr/bin/env bash
# Runs a few cases from the examples' pages, and fails if a verdict differs from the page's.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD
guard=$(cd "${CARGO_TARGET_DIR:-target}" && pwd)/debug/kubectl-guard

# Prints the console block under a heading of the page in the current folder.
transcript() {
  awk -v heading="## $1" '
    /^## / { wanted = ($0 == heading) }
    /^```/ { inside = !inside; next }
    wanted && inside
  ' README.md
}

show() {
  local example=$1 heading=$2 command expected answer arguments
  cd "$root/examples/$example"
  if ! { read -r command && read -r expected; } < <(transcript "$heading"); then
    echo "examples/$example/README.md has no case \"$heading\"" >&2
    exit 1
  fi
  read -ra arguments <<<"${command#\$ kubectl guard }"
  # Exit status 1 is a refusal, which half of these cases expect.
  answer=$("$guard" "${arguments[@]}" "${@:3}") || [[ $? == 1 ]]
  printf '\n# examples/%s: %s\n%s\n%s\n' "$example" "$heading" "$command" "$answer"
  if [[ ${answer%%$'\n'*} != "$expected" ]]; then
    echo "The verdict should have been: $expected" >&2
    exit 1
  fi
}

# The module answers these.
module=(--module "$root/policy.wasm")
show native-budget "Delete with room" "${module[@]}"
show native-budget "Delete with one pod down" "${module[@]}"
show native-budget "Delete the pod that is down" "${module[@]}"
show daemonset-strategy "No strategy" "${module[@]}"
show daemonset-strategy "A quarter at a time" "${module[@]}"
show zones "A second pod in the same zone" "${module[@]}"
show zones "A pod in another zone" "${module[@]}"
show node-budget "Evict from the third node" "${module[@]}"

show stuck-drain "Who has room"
show stuck-drain "What holds the drain"
