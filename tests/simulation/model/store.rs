//! Every version of every object, so that a lagging reader can be shown the past.

use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use disruption_guard::Millis;

pub trait Object: Clone {
    fn name(&self) -> &str;

    fn exists(&self) -> bool {
        true
    }

    /// A list leaves out `managedFields` and what else only a get asks for.
    fn render(&self, resource_version: usize, in_list: bool) -> String;
}

pub struct Version<T> {
    pub object: T,
    pub written: Millis,
    /// Its `resourceVersion`.
    pub number: usize,
    json: [OnceCell<String>; 2],
}

impl<T: Object> Version<T> {
    pub fn json(&self, in_list: bool) -> &str {
        self.json[usize::from(in_list)].get_or_init(|| self.object.render(self.number, in_list))
    }
}

impl<T> Deref for Version<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.object
    }
}

/// Objects of one type. An object's id is its index, and is never used again.
pub struct Table<T> {
    histories: RefCell<Vec<Vec<Rc<Version<T>>>>>,
    write_count: Cell<usize>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { histories: RefCell::default(), write_count: Cell::new(0) }
    }
}

impl<T: Object> Table<T> {
    pub fn next_id(&self) -> usize {
        self.histories.borrow().len()
    }

    pub fn create(&self, written: Millis, object: T) {
        self.histories.borrow_mut().push(vec![self.create_version(written, object)]);
    }

    pub fn update(&self, written: Millis, id: usize, edit: impl FnOnce(&mut T)) {
        let mut object = self.get(id).object.clone();
        edit(&mut object);
        self.histories.borrow_mut()[id].push(self.create_version(written, object));
    }

    fn create_version(&self, written: Millis, object: T) -> Rc<Version<T>> {
        self.write_count.update(|count| count + 1);
        Rc::new(Version { object, written, number: self.write_count.get(), json: Default::default() })
    }

    pub fn get(&self, id: usize) -> Rc<Version<T>> {
        Rc::clone(self.histories.borrow()[id].last().expect("an object has a first version"))
    }

    /// By id, deleted objects included.
    pub fn ever(&self) -> Vec<Rc<Version<T>>> {
        (0..self.next_id()).map(|id| self.get(id)).collect()
    }

    pub fn as_of(&self, instant: Millis) -> Vec<Rc<Version<T>>> {
        self.histories.borrow().iter().filter_map(|history| version_at(history, instant)).cloned().collect()
    }

    pub fn current(&self) -> Vec<Rc<Version<T>>> {
        self.as_of(Millis::MAX)
    }

    pub fn named(&self, name: &str, instant: Millis) -> Option<Rc<Version<T>>> {
        let objects = self.histories.borrow();
        objects.iter().filter(|history| history[0].name() == name).find_map(|it| version_at(it, instant)).cloned()
    }

    pub fn list_writes_since(&self, instant: Millis) -> Vec<Rc<Version<T>>> {
        self.histories.borrow().iter().flatten().filter(|version| version.written > instant).cloned().collect()
    }

    pub fn changed_since(&self, instant: Millis) -> bool {
        self.histories.borrow().iter().any(|history| history.last().is_some_and(|last| last.written > instant))
    }
}

fn version_at<T: Object>(history: &[Rc<Version<T>>], instant: Millis) -> Option<&Rc<Version<T>>> {
    history.iter().rfind(|version| version.written <= instant).filter(|version| version.exists())
}
