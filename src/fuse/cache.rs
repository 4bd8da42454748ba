//! Remembers the plans of small graphs, since a loop over small arrays repeats a few of them and
//! planning would be most of its time.

use std::{hash::Hash, num::NonZeroUsize, sync::Arc};

use smallvec::SmallVec;

use super::{Buffer, MAX_LIST_BYTES};
use crate::{
    base::{
        cache::{Cache, Key},
        error::Result,
        memory::SharedBytes,
    },
    graph::{Node, Op},
};

const CAPACITY: NonZeroUsize = NonZeroUsize::new(256).unwrap();
const MAX_NODES: usize = 192;
/// A plan whose constants take more bytes is not worth its room in a cache.
const MAX_SMALL_BYTES: usize = 1 << 18;

/// A plan, with all that it needs of its graph in order to run.
pub(crate) struct Planned<Plan> {
    pub plan: Arc<Plan>,
    /// The number and the contents of each node that is a constant.
    constants: SmallVec<[(usize, SharedBytes); 4]>,
    /// Whether it is worth its room in a cache.
    pub is_small: bool,
}

impl<Plan> Planned<Plan> {
    /// What one of its buffers holds, if that is a constant.
    pub fn contents(&self, buffer: &Buffer) -> Option<&SharedBytes> {
        let place = self.constants.binary_search_by_key(&buffer.constant?, |&(node, _)| node).ok()?;
        Some(&self.constants[place].1)
    }
}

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
        is_small: impl Fn(&Plan) -> bool,
    ) -> Result<Planned<Plan>> {
        let make = || make().map(Arc::new);
        let (plan, has_key) = match key_of(nodes, rest) {
            Some(key) => (self.0.get(key, make, |new| is_small(new))?, true),
            None => (make()?, false),
        };
        let constant = |(number, node): (usize, &Node)| match node.op {
            Op::Constant(bytes) => Some((number, bytes.clone())),
            _ => None,
        };
        let constants: SmallVec<[_; 4]> = nodes.iter().enumerate().filter_map(constant).collect();
        let bytes: usize = constants.iter().map(|(_, bytes)| bytes.len()).sum();
        Ok(Planned { is_small: has_key && bytes <= MAX_SMALL_BYTES && is_small(&plan), plan, constants })
    }
}

fn key_of(nodes: &[Node], rest: impl Hash) -> Option<Key> {
    // A key would have to hold the whole source of a caller's function.
    if nodes.len() > MAX_NODES || nodes.iter().any(|node| matches!(node.op, Op::Custom(_))) {
        return None;
    }
    let mut key = Key::of((nodes.len(), rest));
    for node in nodes {
        // A plan only names the node of a long constant, so it serves any contents.
        let is_long_constant = matches!(node.op, Op::Constant(bytes) if bytes.len() > MAX_LIST_BYTES);
        is_long_constant.hash(&mut key);
        if is_long_constant { (node.ty, node.shape).hash(&mut key) } else { node.hash(&mut key) }
    }
    Some(key)
}
