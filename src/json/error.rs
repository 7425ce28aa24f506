//! Serde's errors, in words that quote no value.

use crate::model::fault::FieldError;

pub(super) fn explain(path: &str, error: &serde_json::Error) -> FieldError {
    let text = error.to_string();
    if !error.is_data() {
        return FieldError::new(path, format!("is not valid JSON ({text})"));
    }
    let text = text.rsplit_once(" at line ").map_or(text.as_str(), |(text, _)| text);
    if let Some(field) = text.strip_prefix("missing field ") {
        return FieldError::missing(field.trim_matches('`')).under(path);
    }
    // Serde quotes what it found before it says what it wanted, and pods hold secrets.
    let problem = match text.rsplit_once(", expected ") {
        Some((_, known)) if text.starts_with("unknown field") => format!("unknown key; use {known}"),
        Some((_, wanted)) if wanted.starts_with("struct ") || wanted == "a map" => "must be an object".to_owned(),
        Some((_, "a sequence")) => "must be a list".to_owned(),
        Some((_, "u16" | "u32" | "i64")) => "must be a whole number in range".to_owned(),
        Some((_, wanted)) => format!("must be {wanted}"),
        None => text.to_owned(),
    };
    FieldError::new(path, problem)
}
