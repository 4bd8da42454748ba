//! Turns a graph into plain-data dispatches. Nothing here touches a device.
//!
//! Planning runs from the result backwards. Each kernel takes in as much of the graph as the
//! limits allow (see `fuse`); a node that it leaves out gets a temporary and a kernel of its own.

mod binding;
mod count;
mod filter;
mod kernel;
mod loads;
mod map;
mod objects;
mod params;
mod reduce;
mod sample;
mod scan;
mod sweep;
mod tiles;
mod transpose;
mod walk;
mod work;

use parking_lot::Mutex;
use smallvec::SmallVec;

use crate::{
    base::{
        error::{Result, error},
        info::ExactFloats,
        layout::View,
    },
    fuse::{Buffer, Capacity, Fused, Fuser, Loops, MAX_SPREAD_BYTES},
    graph::{Func, Node, Op, Place, TableFunc},
};

pub(crate) use self::{
    filter::columns::Columns,
    kernel::*,
    objects::ObjectKernel,
    params::*,
    work::{DISCRETE_BUDGET, INTEGRATED_BUDGET, RECENT_BUDGET},
};

/// What a device lets one kernel do.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    /// The longest storage binding, a multiple of `offset_alignment`.
    pub binding_bytes: u64,
    /// What a binding's offset must be a multiple of; at least 16.
    pub offset_alignment: u64,
    /// Storage bindings, the destination's included.
    pub bindings: usize,
    /// The memory that a workgroup shares.
    pub workgroup_bytes: usize,
    /// Whether the driver may end an invocation's loops after 65,535 iterations in all.
    pub short_loops: bool,
    /// Whether it has f16, and so can compare two bytes in one instruction.
    pub compares_pairs: bool,
    /// The most instructions, over all lanes, of a dispatch and of a submission.
    pub work: u64,
    /// The instructions that are exact.
    pub f32: ExactFloats,
    pub f64: ExactFloats,
}

impl Limits {
    fn capacity(self) -> Capacity {
        Capacity {
            sources: self.bindings - 1,
            whole_bytes: self.binding_bytes,
            // A binding starts and ends on its alignment, which can cost up to that much at each end.
            window_bytes: self.binding_bytes - 2 * self.offset_alignment - MAX_SPREAD_BYTES,
            positions: binding::MAX_POSITIONS as usize,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Plan {
    /// Their sizes are whole chunks.
    pub buffers: SmallVec<[Buffer; 4]>,
    /// In running order.
    pub dispatches: Vec<Dispatch>,
    /// For its device: the numbers that it last had for their pipelines, which are quicker to look up than the kernels.
    pub pipelines: Mutex<SmallVec<[u64; 2]>>,
}

/// Plans writing the last node to `destination`, which is not empty.
///
/// `sizes` are the byte sizes of the caller's buffers. A `fresh` destination is packed and
/// read by no node. Any other is written by the last kernel alone.
pub(crate) fn plan(nodes: &[Node], sizes: &[u64], destination: Place, fresh: bool, limits: Limits) -> Result<Plan> {
    let fuser = Fuser::new(nodes, sizes, limits.capacity());
    let mut users = SmallVec::from_elem(0, nodes.len());
    nodes.iter().flat_map(|node| &node.inputs).for_each(|&input| users[input] += 1);
    let mut planner = Planner { nodes, users, limits, fuser, dispatches: Vec::new() };
    planner.write_backwards(nodes.len() - 1, destination, fresh)?;
    for node in (0..nodes.len()).rev() {
        if planner.fuser.is_awaited(node) {
            let place = planner.fuser.temporary(node);
            planner.write_backwards(node, place, true)?;
        }
    }
    let (mut buffers, mut dispatches) = (planner.fuser.buffers, planner.dispatches);
    buffers.iter_mut().for_each(|buffer| buffer.bytes = whole_chunks(buffer.bytes));
    dispatches.reverse();
    Ok(Plan { buffers, dispatches, pipelines: Mutex::default() })
}

fn whole_chunks(bytes: u64) -> u64 {
    bytes.next_multiple_of(CHUNK_BYTES as u64)
}

struct Planner<'a> {
    nodes: &'a [Node<'a>],
    /// How often each node is an input.
    users: SmallVec<[usize; 8]>,
    limits: Limits,
    fuser: Fuser<'a>,
    /// Last first.
    dispatches: Vec<Dispatch>,
}

#[deny(clippy::wildcard_enum_match_arm)]
impl Planner<'_> {
    /// The bytes of a buffer that kernels may bind.
    fn buffer_bytes(&self, buffer: usize) -> u64 {
        whole_chunks(self.fuser.buffers[buffer].bytes)
    }

    /// Like [`Self::write`], leaving the node's dispatches last first, as the whole list is.
    fn write_backwards(&mut self, node: usize, destination: Place, private: bool) -> Result<()> {
        let start = self.dispatches.len();
        self.write(node, destination, private)?;
        self.dispatches[start..].reverse();
        Ok(())
    }

    /// Plans one node. A `private` destination is packed, no node reads it, and it may be written
    /// in several passes.
    fn write(&mut self, mut index: usize, mut destination: Place, private: bool) -> Result<()> {
        while let (Op::Reinterpret, &[input]) = (self.nodes[index].op, &self.nodes[index].inputs[..]) {
            let ty = self.nodes[input].ty;
            let Some(layout) = destination.layout.resized(destination.ty.size(), ty.size()) else { break };
            (index, destination) = (input, Place { ty, layout, ..destination });
        }
        if let Some(reduction) = self.reduction(index, &destination, private) {
            self.fold(reduction, destination);
        } else if let Some((fused, destination)) = self.single_pass(index, &destination, private) {
            if fused.filters.is_empty() { self.map(fused, destination) } else { self.filter(fused, &destination) }
        } else if private {
            self.write_in_passes(index, destination)?;
        } else {
            // The node goes to a temporary first, which is private.
            let value = Fused::copy_of(self.fuser.temporary(index));
            self.map(value, destination);
        }
        Ok(())
    }

    /// The one kernel that can store a node in a place, and that place in the kernel's shape.
    fn single_pass(&mut self, index: usize, destination: &Place, private: bool) -> Option<(Fused, Place)> {
        let (mut fused, mut place) = (self.fuser.fuse_root(index)?, destination.clone());
        let has_its_shape = fused.refined.take().is_none_or(|fine| place.layout.apply(&View::Reshape(fine)));
        let fits = has_its_shape && !fused.overlaps(&place);
        let is_filter = matches!(self.nodes[index].op, Op::Filter(_));
        if fused.filters.is_empty() || (is_filter && private) || (fits && self.suits_filters(&fused, &place)) {
            return fits.then_some((fused, place));
        }
        if is_filter || !(fits || private) {
            return None;
        }
        fused.filters.iter().for_each(|filter| drop(self.fuser.temporary(filter.node)));
        self.single_pass(index, destination, private)
    }

    /// Plans a node that no single kernel computes.
    fn write_in_passes(&mut self, index: usize, destination: Place) -> Result<()> {
        let (node, sources) = (&self.nodes[index], self.limits.bindings - 1);
        match node.op {
            Op::Count => self.count(node.inputs[0], destination),
            Op::Scan(axis) => self.scan(node.inputs[0], *axis, destination),
            Op::Objects(step) => return self.objects(index, *step, destination),
            // Channels that lie far apart may each take a binding.
            Op::Pixel(_) if self.fuser.pack_inputs(index) => return self.write(index, destination, true),
            Op::Concat(axis) => self.concatenate(index, *axis, destination),
            Op::Lookup(TableFunc::Entry) => self.look_up_by_windows(index, destination),
            Op::Sample(sampler) => return self.sample_by_tiles(index, sampler, destination),
            Op::Filter(filter) => return self.filter_by_tiles(index, filter, destination),
            Op::Custom(_) => {
                return Err(error!(
                    Argument,
                    "apply", "this device lets a WGSL function read {sources} arrays at most"
                ));
            }
            Op::Array(_)
            | Op::Constant(_)
            | Op::Position(_)
            | Op::Map(_)
            | Op::Pixel(_)
            | Op::View(_)
            | Op::Choose(_)
            | Op::Lookup(TableFunc::SrgbCode)
            | Op::Reinterpret
            | Op::Reduce(..) => {
                return Err(error!(
                    Argument,
                    "eval",
                    "no kernel that reads {sources} buffers can compute a step of {} operands and shape {:?}",
                    node.inputs.len(),
                    node.shape
                ));
            }
        }
        Ok(())
    }

    /// Writes each part of a long concatenation with a kernel of its own.
    fn concatenate(&mut self, index: usize, axis: usize, destination: Place) {
        let nodes = self.nodes;
        let mut start = 0;
        for &part in &nodes[index].inputs {
            let mut place = destination.clone();
            place.layout.slice(axis, start, 1, nodes[part].shape[axis]);
            start += nodes[part].shape[axis] as i64;
            let fused = self.fuser.fuse_operand(part, Loops::Long);
            self.map(fused, place);
        }
    }

    /// Looks up in a table that no binding holds. Each pass binds one window of it, and adds
    /// what it finds there to the zeros that the others leave.
    fn look_up_by_windows(&mut self, index: usize, destination: Place) {
        let (table, positions) = (self.nodes[index].inputs[0], self.nodes[index].inputs[1]);
        let table = self.fuser.table(table);
        let positions = self.fuser.fuse_operand_beside_table(positions, Loops::Long);
        let window = self.fuser.window(table.ty);
        for start in (0..table.len).step_by(window) {
            let mut fused = positions.clone();
            let position = fused.program.result();
            let found = fused.look_up(TableFunc::Entry, table.window(start, window), table.ty, position);
            if start > 0 {
                let earlier = fused.read(destination.clone());
                fused.program.push(Func::Or, table.ty, &[found, earlier]);
            }
            self.map(fused, destination.clone());
        }
    }
}
