//! The objects of one kind in one namespace, indexed so that a list costs what it returns.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};

use super::Stored;
use super::selector::Filter;

type Index = HashMap<(String, String), Vec<Arc<Stored>>>;

#[derive(Default)]
pub struct Shelf {
    by_name: BTreeMap<String, Arc<Stored>>,
    by_label: OnceLock<Index>,
}

impl Shelf {
    pub fn put(&mut self, object: Arc<Stored>) {
        self.by_label.take();
        self.by_name.insert(object.name.clone(), object);
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Stored>> {
        self.by_name.get(name)
    }

    pub fn all(&self) -> impl Iterator<Item = &Arc<Stored>> {
        self.by_name.values()
    }

    /// Those whose labels pass, by name.
    pub fn labelled(&self, filter: &Filter) -> Vec<&Arc<Stored>> {
        let having = |(key, values): (&String, Vec<&String>)| -> Vec<&Vec<Arc<Stored>>> {
            values.into_iter().filter_map(|value| self.index().get(&(key.clone(), value.clone()))).collect()
        };
        let fewest =
            filter.required_labels().map(having).min_by_key(|lists| lists.iter().map(|list| list.len()).sum::<usize>());
        let mut found: Vec<_> = match fewest {
            Some(lists) => lists.into_iter().flatten().collect(),
            None => self.all().collect(),
        };
        found.retain(|object| filter.passes_labels(&object.labels));
        found.sort_by_key(|object| &object.name);
        found
    }

    fn index(&self) -> &Index {
        self.by_label.get_or_init(|| {
            let mut index = Index::new();
            for object in self.all() {
                for label in object.labels.clone() {
                    index.entry(label).or_default().push(object.clone());
                }
            }
            index
        })
    }
}
