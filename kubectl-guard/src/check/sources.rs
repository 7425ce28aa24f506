//! The manifests in files, folders and standard input, and where each stands.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use super::{Finding, Severity};
use crate::files::{self, Lines, Route, defaults, schema};

const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];

#[derive(Default)]
pub struct Sources {
    files: Vec<File>,
    /// As the API server would hand them to the policy.
    pub manifests: Vec<(Place, Value)>,
    remarks: Vec<(Place, Severity, String)>,
}

struct File {
    name: String,
    text: String,
}

#[derive(Clone)]
pub struct Place {
    file: usize,
    /// Empty for the file as a whole.
    route: Route,
}

impl Sources {
    /// `namespace` serves for a manifest that names none.
    pub fn read(paths: &[PathBuf], namespace: &str) -> Result<Self> {
        let mut sources = Self::default();
        for path in paths {
            let found_before = sources.manifests.len() + sources.remarks.len();
            if path.is_dir() {
                sources.add_folder(path, namespace)?;
            } else {
                sources.add(path, files::read_text(path), namespace);
            }
            // A pipeline whose first command failed must not pass.
            let is_empty = sources.manifests.len() + sources.remarks.len() == found_before;
            ensure!(
                !is_empty || paths.len() > 1 && path != Path::new(files::STDIN),
                "{} holds no Kubernetes object",
                name_of(path)
            );
        }
        ensure!(!sources.manifests.is_empty() || !sources.remarks.is_empty(), "the files hold no Kubernetes object");
        sources.sort_out_copies();
        Ok(sources)
    }

    fn add_folder(&mut self, folder: &Path, namespace: &str) -> Result<()> {
        let is_visible = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
        let may_hold_manifests = |path: &Path| {
            EXTENSIONS.iter().any(|known| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known)))
        };
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible) {
            match entry {
                Ok(entry) if entry.file_type().is_file() && may_hold_manifests(entry.path()) => {
                    let text = files::read_text(entry.path());
                    if text.as_ref().map_or(true, |text| text.contains("apiVersion") || text.contains("kind")) {
                        self.add(entry.path(), text, namespace);
                    }
                }
                // A broken link matters only if it was meant to lead to manifests.
                Err(error) if error.path().is_none_or(|path| !path.is_symlink() || may_hold_manifests(path)) => {
                    return Err(error.into());
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add(&mut self, path: &Path, text: Result<String>, namespace: &str) {
        let place = |route| Place { file: self.files.len(), route };
        let text = text.unwrap_or_else(|error| {
            self.remarks.push((place(Route::default()), Severity::Error, format!("{error:#}")));
            String::new()
        });
        let documents = files::parse(&text).unwrap_or_else(|error| {
            let hint = if text.contains("{{") {
                ". Render a chart first: helm template CHART | kubectl guard check -"
            } else {
                ""
            };
            self.remarks.push((place(Route::default()), Severity::Error, format!("cannot parse it: {error:#}{hint}")));
            Vec::new()
        });
        for (route, mut object) in files::items(documents).into_iter().filter(|(_, item)| is_meant_as_object(item)) {
            if let Some(prefix) = object.pointer("/metadata/generateName").cloned() {
                defaults::add_missing(&mut object, serde_json::json!({"metadata": {"name": prefix}}));
            }
            match schema::check_manifest(&object).and_then(|()| schema::identify(&object)) {
                Ok(kind) => self.manifests.push((place(route), defaults::as_admitted(&kind, object, Some(namespace)))),
                Err(error) => self.remarks.push((place(route), Severity::Error, format!("{error:#}"))),
            }
        }
        self.files.push(File { name: name_of(path), text });
    }

    /// Overlays define an object more than once. A patch, which has no selector, must not stand in for the whole.
    fn sort_out_copies(&mut self) {
        let identity = |manifest: &Value| {
            let (kind, metadata) = (&manifest["kind"], &manifest["metadata"]);
            manifest.get("spec").map(|_| format!("{kind} {} {}", metadata["namespace"], metadata["name"]))
        };
        let is_whole = |manifest: &Value| manifest["spec"].get("selector").is_some();
        let whole: HashMap<_, _> = (self.manifests.iter())
            .filter(|(_, manifest)| is_whole(manifest) && manifest["kind"] != "Service")
            .filter_map(|(place, manifest)| Some((identity(manifest)?, (place.file, manifest["spec"].clone()))))
            .collect();
        self.manifests.retain(|(place, manifest)| {
            let last = identity(manifest).and_then(|identity| whole.get(&identity));
            let Some((file, _)) = last.filter(|(_, spec)| *spec != manifest["spec"]) else { return true };
            let message = format!(
                "{} is also defined in {}, and the other objects are judged against that. Render overlays first, and check each environment alone.",
                schema::title(manifest),
                self.files[*file].name
            );
            self.remarks.push((place.clone(), Severity::Warning, message));
            is_whole(manifest)
        });
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// Gives each its file and line, adds what could not be read, and sorts them.
    pub fn locate<'s>(&'s self, mut findings: Vec<(&'s Place, Finding)>) -> Vec<Finding> {
        findings.extend(self.remarks.iter().map(|(place, severity, message)| {
            let (file, message) = (String::new(), message.clone());
            (place, Finding { file, line: None, severity: *severity, object: None, reason: "BadInput", message })
        }));
        findings.sort_by_key(|(place, _)| (place.file, &place.route));
        for in_file in findings.chunk_by_mut(|(a, _), (b, _)| a.file == b.file) {
            let File { name, text } = &self.files[in_file[0].0.file];
            let lines = Lines::of(text);
            for (place, finding) in in_file {
                (finding.file, finding.line) = (name.clone(), lines.line(&place.route));
            }
        }
        findings.into_iter().map(|(_, finding)| finding).collect()
    }
}

fn name_of(path: &Path) -> String {
    if path == Path::new(files::STDIN) { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// A repository also holds values, workflows and the configuration of tools.
fn is_meant_as_object(document: &Value) -> bool {
    let has = |key| document.get(key).is_some();
    let is_configuration = document["apiVersion"].as_str().is_some_and(|version| {
        version.starts_with("kustomize.config.k8s.io/")
            || version.contains('.') && document.pointer("/metadata/name").is_none()
    });
    let is_typed = has("apiVersion") || has("kind");
    !is_configuration && (is_typed && has("metadata") || has("apiVersion") && has("kind") && has("spec"))
}
