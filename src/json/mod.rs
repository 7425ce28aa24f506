//! Decoding JSON into small borrowed types, with errors that name the field and quote no value.

mod error;
mod fields;
mod mapping;
mod model;
mod scalar;
mod selector;
mod stamp;

use serde::de::value::MapDeserializer;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::model::fault::FieldError;
pub use fields::{Fields, Pairs};
pub use mapping::Mapping;
pub use scalar::Scalar;
pub use stamp::Stamp;
#[cfg(test)]
pub(crate) use {
    model::{WrittenAction, WrittenDisruption},
    selector::Written as WrittenSelector,
};

/// For `#[serde(with)]`: a field for which `null` means its default.
pub type Nullable = serde_with::As<serde_with::DefaultOnNull>;

/// Decodes `text`, which is found at `path`.
pub fn decode<'a, T: Deserialize<'a>>(path: &str, text: &'a str) -> Result<T, FieldError> {
    serde_json::from_str(text).map_err(|untracked| {
        if !untracked.is_data() {
            return error::explain(path, &untracked);
        }
        // Tracking the path costs time on every field, so it is done on a second pass.
        let tracked = decode_tracked::<T>(path, &mut serde_json::Deserializer::from_str(text));
        tracked.err().unwrap_or_else(|| error::explain(path, &untracked))
    })
}

/// Decodes an object that has been split into its fields.
pub fn decode_sections<'a, 'k, T: Deserialize<'a>>(
    path: &str,
    sections: impl Iterator<Item = (&'k str, &'a RawValue)>,
) -> Result<T, FieldError> {
    decode_tracked(path, MapDeserializer::new(sections))
}

fn decode_tracked<'a, T: Deserialize<'a>>(
    path: &str,
    source: impl Deserializer<'a, Error = serde_json::Error>,
) -> Result<T, FieldError> {
    serde_path_to_error::deserialize(source).map_err(|error| {
        let inner = error.path().to_string();
        error::explain(inner.trim_end_matches(['?', '.']), error.inner()).under(path)
    })
}

pub fn utf8<'a>(path: &str, bytes: &'a [u8]) -> Result<&'a str, FieldError> {
    str::from_utf8(bytes).map_err(|_| FieldError::new(path, "is not UTF-8"))
}
