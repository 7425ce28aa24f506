//! Coroutines on a virtual clock.

use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Deref;
use std::rc::Rc;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, Yielder};
use disruption_guard::Millis;

use super::World;

thread_local! {
    /// Mapping a stack costs more than most tasks do.
    static SPARE_STACKS: RefCell<Vec<DefaultStack>> = RefCell::default();
}

#[derive(Default)]
pub struct Scheduler {
    now: Cell<Millis>,
    /// The instant, a count that keeps ties in order, and the task.
    due: RefCell<BinaryHeap<Reverse<(Millis, u64, usize)>>>,
    wakeups: Cell<u64>,
    tasks: RefCell<Vec<Option<Coroutine<(), (), ()>>>>,
}

impl Scheduler {
    pub fn starting_at(now: Millis) -> Self {
        Self { now: Cell::new(now), ..Self::default() }
    }

    pub fn now(&self) -> Millis {
        self.now.get()
    }

    fn wake(&self, task: usize, instant: Millis) {
        self.wakeups.set(self.wakeups.get() + 1);
        self.due.borrow_mut().push(Reverse((instant.max(self.now()), self.wakeups.get(), task)));
    }

    /// False if some task was still going at `end`.
    pub fn run_until(&self, end: Millis) -> bool {
        let next = || self.due.borrow_mut().pop().filter(|Reverse((instant, ..))| *instant <= end);
        while let Some(Reverse((instant, _, id))) = next() {
            self.now.set(instant);
            let mut task = self.tasks.borrow_mut()[id].take().expect("a finished task was woken");
            task.resume(());
            if task.done() {
                SPARE_STACKS.with_borrow_mut(|stacks| stacks.push(task.into_stack()));
            } else {
                self.tasks.borrow_mut()[id] = Some(task);
            }
        }
        self.tasks.take().iter().all(Option::is_none)
    }
}

impl World {
    pub fn after(self: &Rc<Self>, delay: Millis, body: impl FnOnce(&Task) + 'static) {
        let (world, id) = (Rc::clone(self), self.scheduler.tasks.borrow().len());
        let stack = SPARE_STACKS.with_borrow_mut(Vec::pop).unwrap_or_default();
        let task = Coroutine::with_stack(stack, move |yielder, ()| body(&Task { world, yielder, id }));
        self.scheduler.tasks.borrow_mut().push(Some(task));
        self.scheduler.wake(id, self.now() + delay);
    }
}

/// The world, for an actor that can wait in it.
pub struct Task<'a> {
    world: Rc<World>,
    yielder: &'a Yielder<(), ()>,
    id: usize,
}

impl Deref for Task<'_> {
    type Target = Rc<World>;

    fn deref(&self) -> &Rc<World> {
        &self.world
    }
}

impl Task<'_> {
    pub fn sleep(&self, span: Millis) {
        if span > 0 {
            self.scheduler.wake(self.id, self.now() + span);
            self.yielder.suspend(());
        }
    }

    /// Works on all the items at once, and returns when the last is done.
    pub fn in_parallel(&self, items: Vec<usize>, work: impl Fn(&Task, usize) + Copy + 'static) {
        let (left, parent) = (Rc::new(Cell::new(items.len())), self.id);
        for item in items {
            let left = Rc::clone(&left);
            self.after(0, move |task| {
                work(task, item);
                left.set(left.get() - 1);
                if left.get() == 0 {
                    task.scheduler.wake(parent, task.now());
                }
            });
        }
        if left.get() > 0 {
            self.yielder.suspend(());
        }
    }
}
