//! Turns a term's shared nodes into a graph, by numbering them and their buffers.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::{Term, TermNode};
use crate::{
    base::error::{Result, error},
    device::{Device, Storage},
    graph::Node,
};

/// A search of this many entries is quicker than a hash.
const FEW: usize = 16;

/// Numbers things by their address.
pub(crate) struct Numbering<'a, T> {
    pub items: SmallVec<[&'a T; 8]>,
    index: HashMap<*const T, usize>,
}

impl<'a, T> Numbering<'a, T> {
    pub fn new() -> Self {
        Self { items: SmallVec::new(), index: HashMap::default() }
    }

    pub fn find(&self, item: &T) -> Option<usize> {
        let early = self.items.iter().take(FEW).position(|known| std::ptr::eq(*known, item));
        early.or_else(|| self.index.get(&std::ptr::from_ref(item)).copied())
    }

    pub fn number(&mut self, item: &'a T) -> usize {
        self.find(item).unwrap_or_else(|| {
            if self.items.len() >= FEW {
                self.index.insert(item, self.items.len());
            }
            self.items.push(item);
            self.items.len() - 1
        })
    }
}

/// A term's nodes, inputs first, and the memory that they read.
pub(crate) struct Graph<'a> {
    pub nodes: SmallVec<[Node<'a>; 4]>,
    pub buffers: Numbering<'a, Storage>,
}

impl<'a> Graph<'a> {
    pub fn of(root: &'a Term) -> Self {
        let mut graph = Self { nodes: SmallVec::new(), buffers: Numbering::new() };
        let mut terms = Numbering::<TermNode>::new();
        /// A term, and the numbers of its inputs that are done.
        type Visit<'a> = (&'a TermNode, SmallVec<[usize; 3]>);
        let mut stack: SmallVec<[Visit; 8]> = smallvec::smallvec![(&**root, SmallVec::new())];
        while let Some((term, mut inputs)) = stack.pop() {
            while let Some(known) = term.inputs.get(inputs.len()).and_then(|input| terms.find(input)) {
                inputs.push(known);
            }
            if let Some(input) = term.inputs.get(inputs.len()) {
                stack.extend([(term, inputs), (&**input, SmallVec::new())]);
            } else {
                terms.number(term);
                let buffer = term.storage.as_ref().map_or(0, |storage| graph.buffers.number(storage));
                graph.nodes.push(Node { op: &term.op, ty: term.ty, shape: &term.shape, inputs, buffer });
            }
        }
        graph
    }

    /// The one device that all the buffers are on.
    pub fn device(&self, operation: &'static str) -> Result<Device> {
        let mut devices = self.buffers.items.iter().map(|storage| storage.device());
        let device = devices
            .next()
            .ok_or_else(|| error!(Argument, operation, "the expression has no array, and so no engine"))?;
        devices.try_for_each(|other| device.check_same(operation, &other))?;
        Ok(device)
    }

    /// The bytes of each buffer.
    pub fn sizes(&self) -> SmallVec<[u64; 8]> {
        self.buffers.items.iter().map(|storage| storage.bound_bytes()).collect()
    }
}
