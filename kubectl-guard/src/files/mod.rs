//! Reads YAML and JSON files as kubectl, editors and shells save them.

pub mod defaults;
mod lines;
mod outline;
pub mod schema;

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

pub use lines::{Lines, Route};

/// The path that stands for standard input.
pub const STDIN: &str = "-";

/// The Kubernetes objects in a file, out of their `List` wrappers and checked for type errors.
pub fn read_objects(path: &Path) -> Result<Vec<Value>> {
    read_checked(path, schema::check)
}

/// The same, and as strict about unknown fields as `kubectl apply`.
pub fn read_manifests(path: &Path) -> Result<Vec<Value>> {
    read_checked(path, schema::check_manifest)
}

pub fn read_saved(paths: &[impl AsRef<Path>]) -> Result<Vec<Value>> {
    Ok(paths.iter().map(|path| read_objects(path.as_ref())).collect::<Result<Vec<_>>>()?.concat())
}

fn read_checked(path: &Path, check: fn(&Value) -> Result<()>) -> Result<Vec<Value>> {
    let (name, text) = (path.display(), read_text(path)?);
    let documents = parse(&text).with_context(|| format!("cannot parse {name}"))?;
    // kubectl writes a `List` even when it finds nothing.
    ensure!(!documents.iter().all(Value::is_null), "{name} is empty: did the command that saved it fail?");
    let checked = |(route, object): (Route, Value)| {
        check(&object).with_context(|| format!("{name}{}", Lines::of(&text).suffix(&route))).map(|()| object)
    };
    items(documents).into_iter().map(checked).collect()
}

/// A file of one document, such as settings. An empty file is an empty mapping.
pub fn read_mapping(path: &Path) -> Result<Value> {
    let mut documents = parse(&read_text(path)?).with_context(|| format!("cannot parse {}", path.display()))?;
    documents.retain(|document| !document.is_null());
    let (name, count) = (path.display(), documents.len());
    ensure!(count <= 1, "{name} holds {count} documents: merge them into one");
    let document = documents.pop().unwrap_or_else(|| json!({}));
    ensure!(document.is_object(), "{name} must hold a mapping of keys to values");
    Ok(document)
}

pub fn read_text(path: &Path) -> Result<String> {
    let (name, mut bytes) = (path.display(), Vec::new());
    let read = match path == Path::new(STDIN) {
        true => std::io::stdin().read_to_end(&mut bytes),
        false => std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
    };
    read.with_context(|| format!("cannot read {name}"))?;
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "{name} is not valid {}: save it as UTF-8", encoding.name());
    Ok(text.into_owned())
}

pub fn parse(text: &str) -> Result<Vec<Value>> {
    // YAML covers one JSON document, but not several that were appended to one file.
    if let Ok(documents) = serde_json::Deserializer::from_str(text).into_iter().collect() {
        return Ok(documents);
    }
    serde_yaml::Deserializer::from_str(text)
        .map(|document| {
            let mut yaml = serde_yaml::Value::deserialize(document)?;
            yaml.apply_merge()?;
            Ok(serde_json::to_value(yaml)?)
        })
        .collect()
}

/// Whatever the documents hold, out of any lists, and without nulls.
pub fn items(documents: Vec<Value>) -> Vec<(Route, Value)> {
    let mut found = Vec::new();
    unwrap_lists(Value::Array(documents), Route::default(), &mut found);
    found
}

fn unwrap_lists(mut document: Value, route: Route, found: &mut Vec<(Route, Value)>) {
    let kind = document.get("kind").and_then(Value::as_str).unwrap_or_default();
    if let Some(item_kind) = kind.strip_suffix("List").filter(|_| document.get("items").is_some()) {
        // The API server states the kind once, on the `PodList`, and not on each pod.
        let stated = (!item_kind.is_empty()).then(|| json!({"apiVersion": document["apiVersion"], "kind": item_kind}));
        document = document["items"].take();
        for (item, stated) in document.as_array_mut().into_iter().flatten().zip(stated.iter().cycle()) {
            defaults::add_missing(item, stated.clone());
        }
    }
    match document {
        Value::Null => {}
        Value::Array(items) => (0..).zip(items).for_each(|(index, item)| unwrap_lists(item, route.and(index), found)),
        mut object => {
            defaults::drop_nulls(&mut object);
            defaults::convert(&mut object);
            found.push((route, object));
        }
    }
}
