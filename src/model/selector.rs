//! Label selectors. Once built, one always matches without failing and is safe to send to the host.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::text::Text;

const MOST_REQUIREMENTS: usize = 256;

/// A list of pairs: one allocation, where a map would take one for each key.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Labels<'a>(pub Vec<(Text<'a>, Text<'a>)>);

impl Labels<'_> {
    pub fn value(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(name, _)| &**name == key).map(|(_, value)| &**value)
    }

    pub fn to_static(&self) -> Labels<'static> {
        Labels(self.0.iter().map(|(key, value)| (key.to_static(), value.to_static())).collect())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct LabelKey(String);

impl LabelKey {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for LabelKey {
    type Error = &'static str;

    fn try_from(key: String) -> Result<Self, Self::Error> {
        let (prefix, name) = key.split_once('/').map_or((None, key.as_str()), |(prefix, name)| (Some(prefix), name));
        let dns_label =
            |part: &str| is_word(part, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
        if is_label_name(name) && prefix.is_none_or(|prefix| prefix.len() <= 253 && prefix.split('.').all(dns_label)) {
            Ok(Self(key))
        } else {
            Err("is not a label key such as app or example.com/tier")
        }
    }
}

fn is_word(text: &str, allowed: impl Fn(u8) -> bool) -> bool {
    let alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(alphanumeric) && text.ends_with(alphanumeric) && text.bytes().all(allowed)
}

fn is_label_name(text: &str) -> bool {
    text.len() <= 63 && is_word(text, |byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct LabelValue(String);

impl TryFrom<String> for LabelValue {
    type Error = &'static str;

    fn try_from(value: String) -> Result<Self, Self::Error> {
        if value.is_empty() || is_label_name(&value) {
            Ok(Self(value))
        } else {
            Err("is not a label value: up to 63 letters, digits, '-', '_' or '.'")
        }
    }
}

impl Borrow<str> for LabelValue {
    fn borrow(&self) -> &str {
        &self.0
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Test {
    In(BTreeSet<LabelValue>),
    NotIn(BTreeSet<LabelValue>),
    Exists,
    DoesNotExist,
}

impl Test {
    fn passes(&self, value: Option<&str>) -> bool {
        match self {
            Self::In(values) => value.is_some_and(|value| values.contains(value)),
            Self::NotIn(values) => value.is_none_or(|value| !values.contains(value)),
            Self::Exists => value.is_some(),
            Self::DoesNotExist => value.is_none(),
        }
    }
}

/// The default selects everything.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Selector {
    /// Sorted, because the host opens a watch for every distinct spelling.
    requirements: Vec<(LabelKey, Test)>,
}

impl Selector {
    pub fn lacking(key: &'static str) -> Self {
        Self { requirements: vec![(LabelKey(key.to_owned()), Test::DoesNotExist)] }
    }

    pub fn and(mut self, requirements: Vec<(LabelKey, Test)>) -> Result<Self, String> {
        self.requirements.extend(requirements);
        if self.requirements.len() > MOST_REQUIREMENTS {
            return Err(format!("has more than {MOST_REQUIREMENTS} requirements"));
        }
        self.requirements.sort_unstable();
        self.requirements.dedup();
        Ok(self)
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.unmet_keys(labels).next().is_none()
    }

    /// The keys whose values in `labels` keep them from matching.
    pub fn unmet_keys(&self, labels: &Labels) -> impl Iterator<Item = &str> {
        let unmet = self.requirements.iter().filter(|(key, test)| !test.passes(labels.value(key.as_str())));
        unmet.map(|(key, _)| key.as_str())
    }

    pub fn mentions(&self, key: &str) -> bool {
        self.requirements.iter().any(|(own, _)| own.as_str() == key)
    }

    /// Whether this one label rules an object out.
    pub fn excludes(&self, key: &str, value: &str) -> bool {
        self.requirements.iter().any(|(own, test)| own.as_str() == key && !test.passes(Some(value)))
    }

    pub fn selects_everything(&self) -> bool {
        self.requirements.is_empty()
    }

    pub fn is_at_least_as_narrow_as(&self, other: &Self) -> bool {
        other.requirements.iter().all(|requirement| self.requirements.contains(requirement))
    }

    pub fn without(&self, keys: &[&str]) -> Self {
        let kept = self.requirements.iter().filter(|(key, _)| !keys.contains(&key.as_str()));
        Self { requirements: kept.cloned().collect() }
    }
}

/// The labels of many objects, for holding many selectors against them in linear time.
pub struct LabelIndex<'a> {
    objects: Vec<&'a Labels<'a>>,
    values: BTreeMap<String, BTreeSet<Option<&'a str>>>,
}

impl<'a> LabelIndex<'a> {
    pub fn new(objects: Vec<&'a Labels<'a>>) -> Self {
        Self { objects, values: BTreeMap::new() }
    }

    /// Never false if an object matches. May be true when different objects meet each requirement.
    pub fn may_match(&mut self, selector: &Selector) -> bool {
        !self.objects.is_empty()
            && selector.requirements.iter().all(|(LabelKey(key), test)| {
                let of_objects = || self.objects.iter().map(|labels| labels.value(key)).collect();
                let seen = self.values.entry(key.clone()).or_insert_with(of_objects);
                match test {
                    Test::In(wanted) => wanted.iter().any(|value| seen.contains(&Some(value.0.as_str()))),
                    _ => seen.iter().any(|value| test.passes(*value)),
                }
            })
    }
}

/// The API server's query syntax.
impl fmt::Display for Selector {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let list =
            |values: &BTreeSet<LabelValue>| values.iter().map(|value| value.0.as_str()).collect::<Vec<_>>().join(",");
        for (index, (LabelKey(key), test)) in self.requirements.iter().enumerate() {
            out.write_str(if index == 0 { "" } else { "," })?;
            match test {
                Test::In(values) if values.len() == 1 => write!(out, "{key}={}", list(values)),
                Test::In(values) => write!(out, "{key} in ({})", list(values)),
                Test::NotIn(values) if values.len() == 1 => write!(out, "{key}!={}", list(values)),
                Test::NotIn(values) => write!(out, "{key} notin ({})", list(values)),
                Test::Exists => write!(out, "{key}"),
                Test::DoesNotExist => write!(out, "!{key}"),
            }?;
        }
        Ok(())
    }
}

/// A ReplicationController's selector, and a selector's `matchLabels`.
pub type MatchLabels = BTreeMap<LabelKey, LabelValue>;

impl From<MatchLabels> for Selector {
    fn from(labels: MatchLabels) -> Self {
        let equal = |(key, value)| (key, Test::In(BTreeSet::from([value])));
        Self { requirements: labels.into_iter().map(equal).collect() }
    }
}
