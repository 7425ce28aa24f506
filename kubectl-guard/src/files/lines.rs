//! Where in its file an object starts. Only a file that has findings is read for that.

use saphyr::{LoadableYamlNode, MarkedYaml};

/// The number of a document, and then of the item in each list around the object.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Route(Vec<usize>);

impl Route {
    pub(super) fn and(&self, index: usize) -> Self {
        Self(self.0.iter().copied().chain([index]).collect())
    }
}

pub struct Lines<'t>(Vec<MarkedYaml<'t>>);

impl Lines<'_> {
    /// Several JSON documents in one file are not YAML, and get no lines.
    pub fn of(text: &str) -> Self {
        Self(MarkedYaml::load_from_str(text).unwrap_or_default())
    }

    pub fn line(&self, Route(route): &Route) -> Option<usize> {
        let (document, items) = route.split_first()?;
        let object = items.iter().try_fold(self.0.get(*document)?, |list, index| {
            list.data.as_mapping_get("items").unwrap_or(list).data.as_sequence_get(*index)
        });
        Some(object?.span.start.line())
    }

    /// To follow a file's name, as in `web.yaml:12`.
    pub fn suffix(&self, route: &Route) -> String {
        self.line(route).map(|line| format!(":{line}")).unwrap_or_default()
    }
}
