//! Remembers the plans of small graphs, since a loop over small arrays repeats a few of them and
//! planning would be most of its time.

use std::{hash::Hash, num::NonZeroUsize, sync::Arc};

use super::MAX_LIST_BYTES;
use crate::{
    base::{
        cache::{Cache, Key},
        error::Result,
    },
    graph::{Node, Op},
};

const CAPACITY: NonZeroUsize = NonZeroUsize::new(256).unwrap();
const MAX_NODES: usize = 64;

/// For one engine.
pub(crate) struct PlanCache<Plan>(Cache<Arc<Plan>>);

impl<Plan> PlanCache<Plan> {
    pub fn new() -> Self {
        Self(Cache::new(CAPACITY))
    }

    pub fn clear(&self) {
        self.0.clear();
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
        let mut key = Key::of((nodes.len(), rest));
        for node in nodes {
            // A plan only names the node of a long constant, so it serves any contents.
            let is_long_constant = matches!(node.op, Op::Constant(bytes) if bytes.len() > MAX_LIST_BYTES);
            is_long_constant.hash(&mut key);
            if is_long_constant { (node.ty, node.shape).hash(&mut key) } else { node.hash(&mut key) }
        }
        self.0.get(key, || make().map(Arc::new), |new| is_small(new))
    }
}
