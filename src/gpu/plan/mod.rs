//! Turns a graph into plain-data dispatches. Nothing here touches a device.
//!
//! Planning runs from the result backwards. Each kernel takes in as much of the graph as the
//! limits allow ([`fuse`]); a node that it leaves out gets a temporary and a kernel of its own.

mod access;
mod cache;
mod count;
mod kernel;
mod map;
mod reduce;
mod transpose;

use std::sync::Arc;

use smallvec::SmallVec;

use crate::{
    base::{
        dtype::Ty,
        layout::{Layout, count},
    },
    fuse::{Fused, MAX_LOOPING_STEPS},
    graph::{Func, Node, Op, Place},
};

pub(crate) use self::{cache::PlanCache, kernel::*};

/// What a device lets one kernel do.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    /// The longest storage binding, a multiple of `offset_alignment`.
    pub binding_bytes: u64,
    /// What a binding's offset must be a multiple of; at least 16.
    pub offset_alignment: u64,
    /// Storage bindings, the destination's included.
    pub bindings: usize,
    /// Whether the driver may end an invocation's loops after 65,535 iterations in all.
    pub short_loops: bool,
}

/// A buffer that a plan names by number: first the caller's, then temporaries.
#[derive(Debug)]
pub(crate) struct Buffer {
    /// A multiple of 16.
    pub bytes: u64,
    /// What a temporary starts with.
    pub contents: Option<Arc<[u8]>>,
}

#[derive(Debug)]
pub(crate) struct Plan {
    pub buffers: SmallVec<[Buffer; 4]>,
    /// In running order.
    pub dispatches: Vec<Dispatch>,
}

/// Plans writing the last node to `destination`, which is not empty.
///
/// `sizes` are the byte sizes of the caller's buffers. A `fresh` destination is packed and
/// read by no node. Any other is written by the last kernel alone.
pub(crate) fn plan(nodes: &[Node], sizes: &[u64], destination: Place, fresh: bool, limits: Limits) -> Plan {
    let buffers = sizes
        .iter()
        .map(|bytes| Buffer { bytes: bytes.next_multiple_of(CHUNK_BYTES as u64), contents: None })
        .collect();
    let mut planner = Planner {
        nodes,
        limits,
        temporaries: SmallVec::from_elem(None, nodes.len()),
        plan: Plan { buffers, dispatches: Vec::new() },
    };
    planner.write_backwards(nodes.len() - 1, destination, fresh);
    for node in (0..nodes.len()).rev() {
        if planner.temporaries[node].is_some() && !matches!(nodes[node].op, Op::Constant(_)) {
            let place = planner.temporary(node);
            planner.write_backwards(node, place, true);
        }
    }
    planner.plan.dispatches.reverse();
    planner.plan
}

pub(crate) struct Planner<'a> {
    pub nodes: &'a [Node<'a>],
    pub limits: Limits,
    /// The buffer of each node that some kernel reads from memory.
    pub temporaries: SmallVec<[Option<usize>; 8]>,
    plan: Plan,
}

impl Planner<'_> {
    /// A packed place in a new temporary.
    fn scratch(&mut self, ty: Ty, shape: &[usize]) -> Place {
        let bytes = (count(shape) as u64 * ty.size() as u64).next_multiple_of(CHUNK_BYTES as u64);
        self.plan.buffers.push(Buffer { bytes, contents: None });
        Place { buffer: self.plan.buffers.len() - 1, ty, layout: Layout::contiguous(shape) }
    }

    /// The packed place of a node's value, which is then due to be written.
    pub fn temporary(&mut self, index: usize) -> Place {
        let node = &self.nodes[index];
        if let Some(buffer) = self.temporaries[index] {
            return Place { buffer, ty: node.ty, layout: Layout::contiguous(node.shape) };
        }
        let place = self.scratch(node.ty, node.shape);
        self.temporaries[index] = Some(place.buffer);
        if let Op::Constant(bytes) = node.op {
            self.plan.buffers[place.buffer].contents = Some(bytes.clone());
        }
        place
    }

    /// Where a node's value already lies in one of the caller's buffers.
    pub fn resident(&self, index: usize) -> Option<Place> {
        let node = &self.nodes[index];
        let array = if let Op::Reinterpret = node.op { &self.nodes[node.inputs[0]] } else { node };
        let Op::Array(layout) = array.op else { return None };
        let (from, to) = (array.ty.size(), node.ty.size());
        let layout = if from == to { layout.clone() } else { layout.resized(from, to)? };
        Some(Place { buffer: array.buffer, ty: node.ty, layout })
    }

    /// The most elements of a type that one binding is sure to hold, wherever they start.
    pub fn window(&self, ty: Ty) -> usize {
        ((self.limits.binding_bytes - 2 * self.limits.offset_alignment) as usize / ty.size())
            .min(access::MAX_POSITIONS as usize)
    }

    pub fn oversized(&self, buffer: usize) -> bool {
        self.plan.buffers[buffer].bytes > self.limits.binding_bytes
    }

    /// Like [`Self::write`], for a list of dispatches that is reversed at the end.
    fn write_backwards(&mut self, node: usize, destination: Place, private: bool) {
        let start = self.plan.dispatches.len();
        self.write(node, destination, private);
        self.plan.dispatches[start..].reverse();
    }

    /// Plans one node. A `private` destination is packed, and may be written in several passes.
    fn write(&mut self, mut index: usize, mut destination: Place, private: bool) {
        while let (Op::Reinterpret, &[input]) = (self.nodes[index].op, &self.nodes[index].inputs[..]) {
            let ty = self.nodes[input].ty;
            let Some(layout) = destination.layout.resized(destination.ty.size(), ty.size()) else { break };
            (index, destination) = (input, Place { ty, layout, ..destination });
        }
        if let Some(reduction) = self.reduction(index, &destination, private) {
            return self.fold(reduction, destination);
        }
        let node = &self.nodes[index];
        match node.op {
            Op::Count if private => return self.count(node.inputs[0], destination),
            Op::Lookup if private && !self.fusable(index) => return self.look_up_by_windows(index, destination),
            _ => {}
        }
        let fused = self.fuse_root(index);
        match (fused, node.op) {
            (Some(fused), _) if !fused.overlaps(&destination) => self.map(fused, destination),
            (_, Op::Concat(axis)) if private => self.concatenate(index, *axis, destination),
            _ => {
                let value = Fused::copy_of(self.temporary(index));
                self.map(value, destination);
            }
        }
    }

    /// Writes each part of a long concatenation with a kernel of its own.
    fn concatenate(&mut self, index: usize, axis: usize, destination: Place) {
        let nodes = self.nodes;
        let mut start = 0;
        for &part in &nodes[index].inputs {
            let mut place = destination.clone();
            place.layout.slice(axis, start, 1, nodes[part].shape[axis]);
            start += nodes[part].shape[axis] as i64;
            let fused = self.fuse_operand(part, MAX_LOOPING_STEPS);
            self.map(fused, place);
        }
    }

    /// Looks up in a table that no binding holds. Each pass binds one window of it, and adds
    /// what it finds there to the zeros that the others leave.
    fn look_up_by_windows(&mut self, index: usize, destination: Place) {
        let (table, positions) = (self.nodes[index].inputs[0], self.nodes[index].inputs[1]);
        let table = self.table(table);
        let positions = self.fuse_operand_beside_table(positions);
        let window = self.window(table.ty);
        for start in (0..table.len).step_by(window) {
            let mut fused = positions.clone();
            let position = fused.program.result();
            let found = fused.look_up(table.window(start, window), position);
            if start > 0 {
                let earlier = fused.read(destination.clone());
                fused.program.push(Func::Or, table.ty, &[found, earlier]);
            }
            self.map(fused, destination.clone());
        }
    }
}
