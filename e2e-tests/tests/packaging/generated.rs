//! The generated files are current, and follow the one version and the one repository.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;

use crate::support::{VERSION, in_repository, run, yaml};

const SOURCES: [&str; 4] = ["Cargo.toml", "chart", "questions-ui.yml", "scripts"];
const GENERATED: [&str; 4] =
    ["chart/Chart.yaml", "deploy/disruption-guard.yaml", "policy-metadata.yml", "artifacthub-pkg.yml"];

fn copy_of_sources() -> Result<TempDir> {
    let copy = TempDir::new()?;
    run(Command::new("cp")
        .arg("-R")
        .args(SOURCES.map(in_repository))
        // It holds the version's date.
        .arg(in_repository("artifacthub-pkg.yml"))
        .arg(copy.path()))?;
    Ok(copy)
}

fn generate(copy: &Path) -> Result<()> {
    run(&mut Command::new(copy.join("scripts/generate.sh"))).map(drop)
}

/// Parsed, because versions of helm differ in their blank lines.
fn documents(file: &Path) -> Result<Vec<Value>> {
    let text = fs::read_to_string(file)?;
    let documents = serde_yaml::Deserializer::from_str(&text).map(Value::deserialize);
    Ok(documents.collect::<Result<_, _>>()?)
}

#[test]
fn the_generated_files_are_current() -> Result<()> {
    let copy = copy_of_sources()?;
    generate(copy.path())?;
    for file in GENERATED {
        let current = documents(&in_repository(file))? == documents(&copy.path().join(file))?;
        assert!(current, "{file} is out of date: run `make generate`");
    }
    let [stored, generated] =
        [in_repository(""), copy.path().into()].map(|root| fs::read(root.join("policy-usage.md")));
    assert!(stored? == generated?, "policy-usage.md is out of date: run `make generate`");
    Ok(())
}

#[test]
fn one_edit_changes_the_version_or_the_repository_everywhere() -> Result<()> {
    let values = yaml(&fs::read_to_string(in_repository("chart/values.yaml"))?);
    let repository = values["module"]["repository"].as_str().unwrap();
    let (new_version, new_repository) = ("987.6.5", "moved.example.org/guard");

    let copy = copy_of_sources()?;
    for (file, old, new) in [("Cargo.toml", VERSION, new_version), ("chart/values.yaml", repository, new_repository)] {
        let file = copy.path().join(file);
        fs::write(&file, fs::read_to_string(&file)?.replace(old, new))?;
    }
    generate(copy.path())?;

    for file in GENERATED {
        let before = fs::read_to_string(in_repository(file))?;
        let after = fs::read_to_string(copy.path().join(file))?;
        assert!(after.contains(new_version), "{file}");
        assert!(!after.contains(repository), "{file}");
        let count = |text: &str, word| text.matches(word).count();
        assert_eq!(count(&after, new_version), count(&before, VERSION), "{file}");
        assert_eq!(count(&after, new_repository), count(&before, repository), "{file}");
    }
    Ok(())
}

#[test]
fn artifact_hub_finds_one_package_and_its_text_has_no_relative_link() -> Result<()> {
    let mut find = Command::new("find");
    find.current_dir(in_repository("")).args([
        ".",
        "-name",
        "target",
        "-prune",
        "-o",
        "-name",
        "artifacthub-pkg.y*ml",
        "-print",
    ]);
    assert_eq!(String::from_utf8(run(&mut find)?.stdout)?, "./artifacthub-pkg.yml\n");
    let package = yaml(&fs::read_to_string(in_repository("artifacthub-pkg.yml"))?);
    let usage = fs::read_to_string(in_repository("policy-usage.md"))?;
    assert_eq!(package["readme"], usage);
    assert_eq!(usage.matches("](").count(), usage.matches("](https://").count());
    Ok(())
}
