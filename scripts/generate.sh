#!/usr/bin/env bash
# Rewrites every generated file from its sources: the version in Cargo.toml, the chart,
# questions-ui.yml and scripts/templates. Needs helm.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

version=$(sed -n '/^\[workspace\.package\]/,/^\[/s/^version *= *"\(.*\)".*/\1/p' Cargo.toml)
: "${version:?Cargo.toml has no version under [workspace.package]}"

# A copy of the chart lends its lists of rules and grants to the other templates.
cp -R chart "$work/chart"
sed -E "s/^(version|appVersion): .*/\1: $version/" chart/Chart.yaml >"$work/chart/Chart.yaml"

run_helm() {
  helm template disruption-guard "$work/chart" --set policyServer.image=POLICY_SERVER_IMAGE "$@" | sed '/^# Source: /d'
}

render() {
  local file=$1 source=$2
  shift 2
  {
    echo "# Written by \`make generate\` from $source. Make changes there."
    run_helm "$@"
  } >"$work/rendered"
  cp "$work/rendered" "$file"
}

mkdir -p deploy
render deploy/disruption-guard.yaml chart/
cp "$work/chart/Chart.yaml" chart/Chart.yaml

# A version keeps the date that it was first generated on.
if grep -qsxF "version: $version" artifacthub-pkg.yml; then
  sed -n 's/^createdAt: //p' artifacthub-pkg.yml
else
  date -u +%Y-%m-%dT%H:%M:%SZ
fi >"$work/chart/created-at"
cp questions-ui.yml "$work/chart"
cp scripts/templates/*.{tpl,yml} "$work/chart/templates"
run_helm --show-only templates/default-server.yml | sed '1d; /^$/d' >"$work/manifest"
sed -e "/^@MANIFEST@$/{r $work/manifest" -e 'd;}' scripts/templates/usage.md >policy-usage.md
cp policy-usage.md "$work/chart"
render policy-metadata.yml scripts/templates/policy-metadata.yml --show-only templates/policy-metadata.yml
# Artifact Hub takes every file of this name for a package, so the template has another.
render artifacthub-pkg.yml scripts/templates/artifacthub.yml --show-only templates/artifacthub.yml
