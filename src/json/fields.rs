use std::fmt;
use std::marker::PhantomData;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::decode;
use crate::model::fault::FieldError;
use crate::model::text::Text;

/// A JSON object as a list of pairs: one allocation, where a map would take one for each key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pairs<'a, V>(pub Vec<(Text<'a>, V)>);

/// An object whose values are decoded only when asked for.
pub type Fields<'a> = Pairs<'a, &'a RawValue>;

impl<V> Pairs<'_, V> {
    pub fn get(&self, key: &str) -> Option<&V> {
        self.0.iter().find(|(name, _)| &**name == key).map(|(_, value)| value)
    }
}

impl<'a> Fields<'a> {
    /// The value of `key`, if it is a string.
    pub fn text(&self, key: &str) -> Option<Text<'a>> {
        serde_json::from_str(self.get(key)?.get()).ok()
    }

    /// The undecoded value at a dotted `path`. `null` anywhere on the way is absence.
    pub fn raw_at(&self, path: &str) -> Result<Option<&'a str>, FieldError> {
        let (key, rest) = path.split_once('.').unwrap_or((path, ""));
        match self.get(key).map(|value| value.get()) {
            None | Some("null") => Ok(None),
            Some(value) if rest.is_empty() => Ok(Some(value)),
            Some(value) => decode::<Fields>(key, value)?.raw_at(rest).map_err(|error| error.under(key)),
        }
    }
}

impl<V> Default for Pairs<'_, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de: 'a, 'a, V: Deserialize<'de>> Deserialize<'de> for Pairs<'a, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(PairsVisitor(PhantomData))
    }
}

struct PairsVisitor<'a, V>(PhantomData<Pairs<'a, V>>);

impl<'de: 'a, 'a, V: Deserialize<'de>> Visitor<'de> for PairsVisitor<'a, V> {
    type Value = Pairs<'a, V>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Pairs::default())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut pairs = Vec::new();
        while let Some(pair) = map.next_entry()? {
            pairs.push(pair);
        }
        Ok(Pairs(pairs))
    }
}
