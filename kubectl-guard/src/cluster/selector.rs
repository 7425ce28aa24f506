//! The label and field selectors of a list, in the API server's text syntax.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use kube::ResourceExt;
use kube::core::{DynamicObject, Expression, SelectorExt};
use serde_json::Value;

use crate::cluster::lookup::ListQuery;

/// Kind, field, and the field's value where it is absent. Any kind also selects by name.
const SELECTABLE_FIELDS: &[(&str, &str, &str)] = &[
    ("Node", "spec.unschedulable", "false"),
    ("Pod", "spec.hostNetwork", "false"),
    ("Pod", "spec.nodeName", ""),
    ("Pod", "spec.restartPolicy", ""),
    ("Pod", "spec.schedulerName", ""),
    ("Pod", "spec.serviceAccountName", ""),
    ("Pod", "status.nominatedNodeName", ""),
    ("Pod", "status.phase", ""),
    ("Pod", "status.podIP", ""),
];

pub struct Filter<'a> {
    labels: Vec<Expression>,
    fields: Vec<FieldTest<'a>>,
}

impl<'a> Filter<'a> {
    pub fn new(query: &'a ListQuery) -> Result<Self> {
        Ok(Self {
            labels: terms(&query.label_selector).map(label_test).collect::<Result<_>>()?,
            fields: terms(&query.field_selector)
                .map(|term| FieldTest::new(&query.kind, term))
                .collect::<Result<_>>()?,
        })
    }

    /// Each key that must have one of some values.
    pub fn required_labels(&self) -> impl Iterator<Item = (&String, Vec<&String>)> {
        self.labels.iter().filter_map(|test| match test {
            Expression::Equal(key, value) => Some((key, vec![value])),
            Expression::In(key, values) => Some((key, values.iter().collect())),
            _ => None,
        })
    }

    pub fn passes_labels(&self, labels: &BTreeMap<String, String>) -> bool {
        self.labels.iter().all(|test| test.matches(labels))
    }

    pub fn passes_fields(&self, object: &DynamicObject) -> bool {
        self.fields.iter().all(|test| test.matches(object))
    }
}

/// Splits at the commas that are outside parentheses.
fn terms(selector: &Option<String>) -> impl Iterator<Item = &str> {
    let text = selector.as_deref().filter(|text| !text.trim().is_empty());
    text.into_iter().flat_map(|text| {
        let mut in_set = false;
        let separates = move |c| {
            in_set = (in_set || c == '(') && c != ')';
            c == ',' && !in_set
        };
        text.split(separates).map(str::trim)
    })
}

/// The two sides of `=`, `==` or `!=`, and whether they must be equal.
fn comparison(term: &str) -> Option<(&str, bool, &str)> {
    ["!=", "==", "="].into_iter().find_map(|operator| {
        let (left, right) = term.split_once(operator)?;
        Some((left.trim(), operator != "!=", right.trim()))
    })
}

fn label_test(term: &str) -> Result<Expression> {
    let parse = || {
        if let Some((head, set)) = term.strip_suffix(')').and_then(|term| term.split_once('(')) {
            let values = set.split(',').map(|value| label_value(value.trim()));
            let values = values.collect::<Option<_>>()?;
            return match head.split_whitespace().collect::<Vec<_>>()[..] {
                [key, "in"] => Some(Expression::In(label_key(key)?, values)),
                [key, "notin"] => Some(Expression::NotIn(label_key(key)?, values)),
                _ => None,
            };
        }
        Some(match (comparison(term), term.strip_prefix('!')) {
            (Some((key, true, value)), _) => Expression::Equal(label_key(key)?, label_value(value)?),
            (Some((key, _, value)), _) => Expression::NotEqual(label_key(key)?, label_value(value)?),
            (None, Some(key)) => Expression::DoesNotExist(label_key(key.trim())?),
            (None, None) => Expression::Exists(label_key(term)?),
        })
    };
    parse().with_context(|| format!("the label selector term {term:?} is invalid"))
}

fn label_key(key: &str) -> Option<String> {
    let is_dns_label = |part| is_word(part, "-") && part == part.to_ascii_lowercase();
    let name = match key.split_once('/') {
        None => key,
        Some((prefix, name)) if prefix.len() <= 253 && prefix.split('.').all(is_dns_label) => name,
        Some(_) => return None,
    };
    (name.len() <= 63 && is_word(name, "-_.")).then(|| key.to_owned())
}

fn label_value(value: &str) -> Option<String> {
    (value.is_empty() || value.len() <= 63 && is_word(value, "-_.")).then(|| value.to_owned())
}

/// Letters and digits, with `punctuation` allowed between them.
fn is_word(text: &str, punctuation: &str) -> bool {
    let alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.starts_with(alphanumeric)
        && text.ends_with(alphanumeric)
        && text.chars().all(|c| alphanumeric(c) || punctuation.contains(c))
}

struct FieldTest<'a> {
    path: &'a str,
    when_absent: &'static str,
    equal: bool,
    value: &'a str,
}

impl<'a> FieldTest<'a> {
    fn new(kind: &str, term: &'a str) -> Result<Self> {
        let (path, equal, value) =
            comparison(term).with_context(|| format!("the field selector term {term:?} is invalid"))?;
        let field = SELECTABLE_FIELDS.iter().find(|field| (field.0, field.1) == (kind, path));
        ensure!(
            field.is_some() || matches!(path, "metadata.name" | "metadata.namespace"),
            "a {kind} cannot be selected by the field {path:?}"
        );
        Ok(Self { path, when_absent: field.map_or("", |field| field.2), equal, value })
    }

    fn matches(&self, object: &DynamicObject) -> bool {
        let actual = match self.path {
            "metadata.name" => object.metadata.name.clone(),
            "metadata.namespace" => object.namespace(),
            path => (path.split('.').try_fold(&object.data, Value::get))
                .map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned)),
        };
        (actual.as_deref().unwrap_or(self.when_absent) == self.value) == self.equal
    }
}
