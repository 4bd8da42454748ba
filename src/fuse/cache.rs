//! Remembers the plans of small graphs, since a loop over small arrays repeats a few of them and
//! planning would be most of its time.

use std::{
    hash::{Hash, Hasher},
    num::NonZeroUsize,
    sync::Arc,
};

use foldhash::fast::RandomState;
use lru::LruCache;
use parking_lot::Mutex;

use super::MAX_LIST_BYTES;
use crate::{
    base::error::Result,
    graph::{Node, Op},
};

const CAPACITY: NonZeroUsize = NonZeroUsize::new(256).unwrap();
const MAX_NODES: usize = 64;
const TYPICAL_KEY_BYTES: usize = 1000;

/// Everything that a plan depends on, as bytes. It is a `Hasher` only so that `Hash` can fill it:
/// it keeps every byte, so equal keys mean equal plans.
struct Key(Vec<u8>);

impl Hasher for Key {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        unreachable!("a key is compared whole")
    }
}

/// For one engine.
pub(crate) struct PlanCache<Plan>(Mutex<LruCache<Vec<u8>, Arc<Plan>, RandomState>>);

impl<Plan> PlanCache<Plan> {
    pub fn new() -> Self {
        Self(Mutex::new(LruCache::with_hasher(CAPACITY, RandomState::default())))
    }

    pub fn clear(&self) {
        self.0.lock().clear();
    }

    /// The plan that `make` gives for some nodes. It may depend on `rest` too, but not on what long constants hold.
    pub fn plan(
        &self,
        nodes: &[Node],
        rest: impl Hash,
        make: impl FnOnce() -> Result<Plan>,
        is_small: impl FnOnce(&Plan) -> bool,
    ) -> Result<Arc<Plan>> {
        // A key would have to hold the whole source of a caller's function.
        if nodes.len() > MAX_NODES || nodes.iter().any(|node| matches!(node.op, Op::Custom(_))) {
            return make().map(Arc::new);
        }
        let mut key = Key(Vec::with_capacity(TYPICAL_KEY_BYTES));
        (nodes.len(), rest).hash(&mut key);
        for node in nodes {
            // A plan only names the node of a long constant, so it serves any contents.
            let is_long_constant = matches!(node.op, Op::Constant(bytes) if bytes.len() > MAX_LIST_BYTES);
            is_long_constant.hash(&mut key);
            if is_long_constant { (node.ty, node.shape).hash(&mut key) } else { node.hash(&mut key) }
        }
        if let Some(known) = self.0.lock().get(&key.0) {
            return Ok(known.clone());
        }
        let new = Arc::new(make()?);
        if is_small(&new) {
            self.0.lock().put(key.0, new.clone());
        }
        Ok(new)
    }
}
