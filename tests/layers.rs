//! Modules are layered, so that there is no cycle among them and the pure ones stay pure.

use std::fs;
use std::path::{Path, PathBuf};

/// Each module, and those before it that it may use.
const LAYERS: [(&str, &[&str]); 12] = [
    ("model", &[]),
    ("count", &["model"]),
    ("host.rs", &["model"]),
    ("arbitration", &["model", "host"]),
    ("json", &["model"]),
    ("settings", &["model", "json"]),
    ("objects", &["model", "json", "settings"]),
    ("admission", &["model", "json", "objects"]),
    ("mutation.rs", &["model", "json", "settings", "objects", "admission"]),
    ("report", &["model", "host", "admission"]),
    ("gather", &["model", "count", "host", "json", "settings", "objects", "admission"]),
    ("rules", &["model", "count", "host", "arbitration", "json", "settings", "objects", "admission", "gather"]),
];

fn sources(path: PathBuf) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path];
    }
    fs::read_dir(path).unwrap().flat_map(|entry| sources(entry.unwrap().path())).collect()
}

#[test]
fn a_module_uses_only_the_layers_below_it() {
    for (module, allowed) in LAYERS {
        for file in sources(Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(module)) {
            for path in fs::read_to_string(&file).unwrap().split("crate::").skip(1) {
                let used = path.split("::").next().unwrap();
                assert!(used == module || allowed.contains(&used), "{} uses {used}", file.display());
            }
        }
    }
}
