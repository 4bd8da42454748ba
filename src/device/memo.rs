//! What a device remembers of a call, so that a loop which repeats it need not describe it again.
//!
//! A call's key has all that its result depends on, but for the contents of its *storages*: the distinct memories that it
//! reads and then writes, in an order that the key settles.

use std::{
    num::NonZeroUsize,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use smallvec::SmallVec;

use super::{Steps, Storage};
use crate::base::{
    cache::{Cache, Key},
    dtype::DType,
    error::Result,
    layout::Layout,
};

const CAPACITY: NonZeroUsize = NonZeroUsize::new(256).unwrap();
const MAX_KEY_BYTES: usize = 1 << 12;

pub(crate) struct Memos {
    cache: Cache<Arc<Memo>>,
    made: AtomicU64,
}

/// A call that has passed its checks.
pub(crate) struct Memo {
    /// Set by [`Memos::get`], which never repeats one, so it can stand for this memo's key in another.
    pub serial: u64,
    pub dtype: DType,
    /// Of its result as a new array. All such results share it.
    pub layout: Arc<Layout>,
    evaluation: OnceLock<Evaluation>,
}

struct Evaluation {
    steps: Steps,
    /// For each buffer of those: which of the storages it is, and its bytes.
    buffers: SmallVec<[(usize, u64); 4]>,
}

impl Memos {
    pub(super) fn new() -> Self {
        Self { cache: Cache::new(CAPACITY), made: AtomicU64::new(0) }
    }

    pub(super) fn clear(&self) {
        self.cache.clear();
    }

    /// The memo of a key. If it is new, `check` gives it.
    pub fn get(&self, key: Key, check: impl FnOnce() -> Result<Memo>) -> Result<Arc<Memo>> {
        let new = |memo| Arc::new(Memo { serial: self.made.fetch_add(1, Relaxed), ..memo });
        let is_small = key.bytes() <= MAX_KEY_BYTES;
        self.cache.get(key, || check().map(new), |_| is_small)
    }
}

impl Memo {
    /// For a result of this type and shape. Its serial number means nothing unless it comes from [`Memos::get`].
    pub fn new(dtype: DType, shape: &[usize]) -> Self {
        Self { serial: 0, dtype, layout: Arc::new(Layout::contiguous(shape)), evaluation: OnceLock::new() }
    }

    /// Keeps the steps of an evaluation over some buffers, unless one of those is not among the storages.
    pub fn remember(&self, steps: Steps, buffers: &[&Storage], storages: &[&Storage]) {
        let place = |&buffer: &&Storage| {
            Some((storages.iter().position(|&own| std::ptr::eq(own, buffer))?, buffer.bound_bytes()))
        };
        if let Some(buffers) = buffers.iter().map(place).collect() {
            self.evaluation.get_or_init(|| Evaluation { steps, buffers });
        }
    }

    pub fn can_repeat(&self) -> bool {
        self.evaluation.get().is_some()
    }

    /// Takes those steps on other storages. Returns whether it could.
    pub fn repeat(&self, storages: &[&Storage]) -> Result<bool> {
        let Some(Evaluation { steps, buffers }) = self.evaluation.get() else { return Ok(false) };
        let fitting = |&(place, bytes): &(usize, u64)| Some(storages[place]).filter(|own| own.bound_bytes() == bytes);
        let Some(buffers) = buffers.iter().map(fitting).collect::<Option<SmallVec<[_; 8]>>>() else { return Ok(false) };
        buffers[0].follow(steps, &buffers).map(|()| true)
    }
}
