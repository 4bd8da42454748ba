//! A list that does not keep its items alive.

use std::sync::{Arc, Weak};

use smallvec::SmallVec;

/// Its length stays in proportion to the items that still matter.
pub(super) struct WeakList<T>(SmallVec<[Weak<T>; 4]>);

impl<T> Default for WeakList<T> {
    fn default() -> Self {
        Self(SmallVec::new())
    }
}

impl<T> WeakList<T> {
    /// Adds an item. A full list first forgets those that are gone or no longer matter.
    pub fn push(&mut self, item: &Arc<T>, matters: impl Fn(&T) -> bool) {
        if self.0.len() == self.0.capacity() {
            self.0.retain(|item| item.upgrade().is_some_and(|item| matters(&item)));
            // With room for as many again, the next sweep is far enough off to be paid for.
            self.0.reserve(self.0.len());
        }
        self.0.push(Arc::downgrade(item));
    }

    /// The items that are alive and matter. It forgets the others.
    pub fn sweep(&mut self, matters: impl Fn(&T) -> bool) -> Vec<Arc<T>> {
        let alive: Vec<_> = self.0.drain(..).filter_map(|item| item.upgrade()).filter(|item| matters(item)).collect();
        self.0.extend(alive.iter().map(Arc::downgrade));
        alive
    }
}
