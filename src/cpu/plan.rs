//! Turns a graph into passes. As on a GPU, planning runs from the result backwards, and a node that a pass leaves out gets a
//! temporary and a pass of its own.

use smallvec::SmallVec;

use super::passes::{Context, Count, Map, Objects, Pass, Reduce, Scan, Transpose};
use crate::{
    base::{
        dtype::Ty,
        error::{Result, error},
        layout::{View, count},
    },
    fuse::{Buffer, Capacity, Fused, Fuser, Loops, Origin},
    graph::{Func, Op, Place},
};

/// A pass reaches all of any number of buffers.
const CAPACITY: Capacity =
    Capacity { sources: usize::MAX, whole_bytes: u64::MAX, window_bytes: isize::MAX as u64, positions: usize::MAX };

pub(crate) struct Plan {
    pub(super) buffers: SmallVec<[Buffer; 4]>,
    /// The buffer of its destination.
    pub written: usize,
    /// In running order.
    pub(super) stages: Vec<Stage>,
}

impl Plan {
    /// Whether it is worth its room in a cache.
    pub fn is_small(&self) -> bool {
        const MAX_INSTRUCTIONS: usize = 1 << 13;
        self.stages.iter().map(|stage| stage.pass.instructions()).sum::<usize>() <= MAX_INSTRUCTIONS
    }
}

pub(super) struct Stage {
    pub pass: Pass,
    pub written: usize,
    /// The buffers that it reads. In a plan, only those that no later pass reads.
    pub read: Vec<usize>,
}

/// Plans writing the last node to `destination`, which is not empty.
///
/// `sizes` are the byte sizes of the caller's buffers. A `fresh` destination is packed and read by no node. Any other is
/// written by the last pass alone.
pub(super) fn plan(context: Context, sizes: &[u64], destination: Place, fresh: bool) -> Result<Plan> {
    let nodes = context.nodes;
    if nodes.iter().any(|node| matches!(node.op, Op::Custom(_))) {
        return Err(error!(
            Argument,
            "apply",
            "a WGSL function needs a GPU engine, and this one runs on the CPU; without a GPU, install a software adapter, \
             such as Mesa's lavapipe (`apt install mesa-vulkan-drivers`), and open it with `Engine::gpu()` or by setting \
             WGPU_BACKEND=vulkan"
        ));
    }
    let mut planner = Planner { context, fuser: Fuser::new(nodes, sizes, CAPACITY), stages: Vec::new() };
    let written = destination.buffer;
    planner.write_backwards(nodes.len() - 1, destination, fresh);
    for node in (0..nodes.len()).rev() {
        if planner.fuser.is_awaited(node) {
            let place = planner.fuser.temporary(node);
            planner.write_backwards(node, place, true);
        }
    }
    let (buffers, mut stages) = (planner.fuser.buffers, planner.stages);
    let mut is_read_later = vec![false; buffers.len()];
    for stage in &mut stages {
        stage.read.retain(|&buffer| !std::mem::replace(&mut is_read_later[buffer], true));
    }
    stages.reverse();
    Ok(Plan { buffers, written, stages })
}

struct Planner<'a> {
    context: Context<'a>,
    fuser: Fuser<'a>,
    /// Last first.
    stages: Vec<Stage>,
}

/// The buffers that a program reads.
fn buffers_of(fused: &Fused) -> Vec<usize> {
    let loaded = fused
        .operands
        .iter()
        .filter_map(|own| if let Origin::Buffer(buffer) = own.origin { Some(buffer) } else { None });
    let tables = fused.tables.iter().map(|&(_, table)| table);
    let tables = tables.chain(
        fused.samples.iter().flat_map(|own| own.tables).chain(fused.filters.iter().map(|own| own.entries)).flatten(),
    );
    let sources = fused.samples.iter().map(|own| &own.source).chain(fused.filters.iter().map(|own| &own.source));
    loaded.chain(tables.map(|table| table.buffer)).chain(sources.flat_map(|source| buffers_of(&source.pixel))).collect()
}

impl Planner<'_> {
    /// Like [`Self::write`], leaving the node's passes last first, as the whole list is.
    fn write_backwards(&mut self, node: usize, destination: Place, private: bool) {
        let start = self.stages.len();
        self.write(node, destination, private);
        self.stages[start..].reverse();
    }

    /// Plans one node. A `private` destination is packed, no node reads it, and it may be written in several passes.
    fn write(&mut self, mut index: usize, mut destination: Place, private: bool) {
        let nodes = self.context.nodes;
        while let (Op::Reinterpret, &[input]) = (nodes[index].op, &nodes[index].inputs[..]) {
            let Some(layout) = destination.layout.resized(destination.ty.size(), nodes[input].ty.size()) else { break };
            (index, destination) = (input, Place { ty: nodes[input].ty, layout, ..destination });
        }
        if let Some(sums) = self.integers_of_result(index).filter(|_| private) {
            return self.write_in_passes(sums, destination);
        }
        if self.single_pass(index, &destination) {
            return;
        }
        if private {
            return self.write_in_passes(index, destination);
        }
        let value = Fused::copy_of(self.fuser.temporary(index));
        self.map(value, &destination);
    }

    /// The reduction that the last node only converts to f64, as an integer sum does. One pass can do both.
    fn integers_of_result(&self, index: usize) -> Option<usize> {
        let nodes = self.context.nodes;
        let (Op::Map(program), &[input]) = (nodes[index].op, &nodes[index].inputs[..]) else { return None };
        let is_cast = matches!(&program.steps[..], [_, step] if (step.func, step.ty) == (Func::Cast, Ty::F64));
        let is_of_integers = matches!(nodes[input].op, Op::Reduce(..)) && nodes[input].ty == Ty::I64;
        (is_cast && is_of_integers && index == nodes.len() - 1 && nodes[input].shape == nodes[index].shape)
            .then_some(input)
    }

    /// Plans the one pass that stores a node, if there is one.
    fn single_pass(&mut self, index: usize, destination: &Place) -> bool {
        let (Some(mut fused), mut place) = (self.fuser.fuse_root(index), destination.clone()) else { return false };
        let has_its_shape = fused.refined.take().is_none_or(|fine| place.layout.apply(&View::Reshape(fine)));
        if !has_its_shape || fused.overlaps(&place) {
            return false;
        }
        let (filters, read): (Vec<_>, _) =
            (fused.filters.iter().map(|filter| filter.node).collect(), buffers_of(&fused));
        if let Some(pass) = self.storing(fused, &place) {
            self.stages.push(Stage { pass, written: place.buffer, read });
            return true;
        }
        // The filters are stored first.
        if filters.contains(&index) {
            return false;
        }
        filters.into_iter().for_each(|filter| drop(self.fuser.temporary(filter)));
        self.single_pass(index, destination)
    }

    /// Stores a program without filters.
    fn map(&mut self, fused: Fused, destination: &Place) {
        let read = buffers_of(&fused);
        let pass = self.storing(fused, destination).expect("any walk suits it");
        self.stages.push(Stage { pass, written: destination.buffer, read });
    }

    /// `None` if the program has filters that have to be stored first.
    fn storing(&self, fused: Fused, destination: &Place) -> Option<Pass> {
        let transpose = Transpose::plan(self.context, &fused, destination).map(|own| Pass::Transpose(Box::new(own)));
        transpose.or_else(|| Map::plan(self.context, fused, destination).map(Pass::Map))
    }

    /// Plans a node that is no step of a map.
    #[deny(clippy::wildcard_enum_match_arm)]
    fn write_in_passes(&mut self, index: usize, destination: Place) {
        let (nodes, written) = (self.context.nodes, destination.buffer);
        let (node, mut operand) = (&nodes[index], |input: usize| self.fuser.fuse_operand(input, Loops::Long));
        match node.op {
            Op::Reduce(fold, axes) => {
                let terms = operand(node.inputs[0]);
                let read = buffers_of(&terms);
                let reduce = Reduce::plan(self.context, *fold, terms, nodes[node.inputs[0]].shape, axes, &destination);
                self.stages.push(Stage { pass: Pass::Reduce(Box::new(reduce)), written, read });
            }
            Op::Count => {
                let (bins, shape) = (operand(node.inputs[0]), nodes[node.inputs[0]].shape);
                let read = buffers_of(&bins);
                self.stages.push(Stage {
                    pass: Pass::Count(Box::new(Count::plan(self.context, bins, shape, &destination))),
                    written,
                    read,
                });
            }
            Op::Scan(axis) => {
                let terms = operand(node.inputs[0]);
                self.map(terms, &destination);
                self.stages.push(Stage {
                    pass: Pass::Scan(Scan::plan(node.shape, *axis, &destination)),
                    written,
                    read: Vec::new(),
                });
            }
            &Op::Objects(step) => {
                let (input, vectors) = (self.fuser.table(node.inputs[0]), self.context.vectors);
                let shape = nodes[node.inputs[0]].shape.try_into().expect("it is a batch");
                let pass = Objects { step, input, shape, bytes: count(node.shape) * node.ty.size(), vectors };
                self.stages.push(Stage { pass: Pass::Objects(pass), written, read: vec![input.buffer] });
            }
            Op::Concat(axis) => {
                let mut start = 0;
                for &part in &node.inputs {
                    let (mut place, len) = (destination.clone(), nodes[part].shape[*axis]);
                    place.layout.slice(*axis, start, 1, len);
                    start += len as i64;
                    let fused = self.fuser.fuse_operand(part, Loops::Long);
                    self.map(fused, &place);
                }
            }
            Op::Array(_)
            | Op::Constant(_)
            | Op::Position(_)
            | Op::Map(_)
            | Op::Pixel(_)
            | Op::Custom(_)
            | Op::View(_)
            | Op::Choose(_)
            | Op::Lookup(_)
            | Op::Sample(_)
            | Op::Filter(_)
            | Op::Reinterpret => unreachable!("one pass stores {:?} in a packed place", node.op),
        }
    }
}
