//! Remembers what takes a loop over small arrays longer to make than its kernels take to run.

use std::{
    hash::{Hash, Hasher},
    num::NonZeroUsize,
};

use foldhash::fast::RandomState;
use lru::LruCache;
use parking_lot::Mutex;

use super::error::Result;

const TYPICAL_KEY_BYTES: usize = 1000;

/// Everything that a value depends on, as bytes. It is a `Hasher` only so that `Hash` can fill it:
/// it keeps every byte, so equal keys mean equal values.
pub(crate) struct Key(Vec<u8>);

impl Key {
    pub fn of(first: impl Hash) -> Self {
        let mut key = Self(Vec::with_capacity(TYPICAL_KEY_BYTES));
        first.hash(&mut key);
        key
    }

    pub fn bytes(&self) -> usize {
        self.0.len()
    }
}

impl Hasher for Key {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("a key is compared whole")
    }
}

/// The most recently used values.
pub(crate) struct Cache<T>(Mutex<LruCache<Vec<u8>, T, RandomState>>);

impl<T: Clone> Cache<T> {
    pub fn new(capacity: NonZeroUsize) -> Self {
        Self(Mutex::new(LruCache::with_hasher(capacity, RandomState::default())))
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }

    /// The value of a key. Making it holds no lock, and only a small one is kept.
    pub fn get(&self, key: Key, make: impl FnOnce() -> Result<T>, is_small: impl FnOnce(&T) -> bool) -> Result<T> {
        if let Some(known) = self.0.lock().get(&key.0) {
            return Ok(known.clone());
        }
        let new = make()?;
        if is_small(&new) {
            self.0.lock().put(key.0, new.clone());
        }
        Ok(new)
    }
}
