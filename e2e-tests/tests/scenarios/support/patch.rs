//! Short ways to write and change objects.

use serde_json::Value;

/// JSON, or YAML text.
pub trait Document {
    fn value(self) -> Value;
}

impl Document for Value {
    fn value(self) -> Value {
        self
    }
}

impl Document for &str {
    fn value(self) -> Value {
        serde_yaml::from_str(self).unwrap_or_else(|error| panic!("{error} in:\n{self}"))
    }
}

impl Document for String {
    fn value(self) -> Value {
        self.as_str().value()
    }
}

/// Like a strategic merge: `null` removes a field, and list items merge by `name` or `type`.
pub fn patched(mut target: Value, patch: impl Document) -> Value {
    merge(&mut target, patch.value());
    target
}

fn merge(target: &mut Value, patch: Value) {
    let key = |item: &Value| item.get("name").or_else(|| item.get("type")).cloned();
    match (target, patch) {
        (Value::Object(fields), Value::Object(changes)) => {
            for (name, change) in changes {
                match change {
                    Value::Null => drop(fields.remove(&name)),
                    change => merge(fields.entry(name).or_insert(Value::Null), change),
                }
            }
        }
        (Value::Array(items), Value::Array(changes)) if changes.first().and_then(key).is_some() => {
            for change in changes {
                match items.iter_mut().find(|item| key(item) == key(&change)) {
                    Some(item) => merge(item, change),
                    None => items.push(change),
                }
            }
        }
        (target, patch) => *target = patch,
    }
}
