//! Plans reductions.
//!
//! A pass folds blocks of consecutive terms into partial results, and the next pass folds those.
//! For float sums a block is a whole subtree of the documented tree, so neither the choice of
//! kernel nor a split at a limit changes a bit.

use smallvec::SmallVec;

use super::{
    Binding, CHUNK_BYTES, Family, FamilyParams, MAX_GROUP_RESULTS, Planner, ReduceParams, WORKGROUP_SIZE,
    binding::MAX_POSITIONS,
    reciprocal,
    walk::{MAX_STRETCH_BYTES, Walk, simplify},
};
use crate::{
    base::{
        dtype::Ty,
        layout::{Layout, Shape, count},
    },
    fuse::{Fused, Loops, Operand, Origin},
    graph::{Fold, Func, Op, Place, Program, SUM_RADIX},
};

/// The terms of a block of [`Family::ReduceAcross`]: two levels of a float sum's tree.
const ACROSS_TERMS: usize = SUM_RADIX * SUM_RADIX;
/// Integers have no tree, and longer blocks leave fewer partial results.
const ACROSS_INTEGERS: usize = 2 * ACROSS_TERMS;
/// With fewer invocations than this, it shares each block among several.
const ACROSS_INVOCATIONS: usize = 1 << 17;
/// Its shader hands on this many lanes at a time.
const LEAST_ACROSS_LANES: usize = 4;
/// With fewer results side by side in memory, a warp that goes across them would read too little at once.
const MIN_COLUMNS: usize = 32;
/// The floats that one workgroup sums: a whole subtree.
const FLOAT_BLOCK: usize = SUM_RADIX * WORKGROUP_SIZE;
/// Longer blocks would leave the largest devices with idle cores.
const BUSY_GROUPS: usize = 1024;
/// The most steps that the last pass applies to its totals. `fuse` leaves room for them.
const MAX_FINISHING_STEPS: usize = 12;

/// A reduction whose axes are in order: first those kept, then those folded.
#[derive(Clone)]
pub(super) struct Reduction<'a> {
    fold: Fold,
    fused: Fused,
    shape: Shape,
    kept: usize,
    /// The product of the kept axes after the last folded one.
    inner_outputs: usize,
    /// The terms that one workgroup of [`Family::ReduceAlong`] takes.
    along: usize,
    /// What becomes of each total, last program first.
    finish: SmallVec<[&'a Program; 4]>,
}

impl Reduction<'_> {
    fn outputs(&self) -> usize {
        count(&self.shape[..self.kept])
    }

    fn terms(&self) -> usize {
        count(&self.shape[self.kept..])
    }

    /// Whether [`Family::ReduceAcross`] suits it, rather than [`Family::ReduceAlong`].
    fn across(&self) -> bool {
        let many_and_short = self.outputs() > BUSY_GROUPS && self.terms() < ACROSS_TERMS;
        many_and_short || (self.outputs() > 1 && self.inner_outputs >= MIN_COLUMNS)
    }

    /// The first of the kept axes that are the channels of integer pixels, which a workgroup folds together.
    fn channel_axis(&self) -> usize {
        let groups = self.inner_outputs <= MAX_GROUP_RESULTS && !self.fused.ty().is_float() && !self.across();
        (0..self.kept)
            .find(|&axis| groups && count(&self.shape[axis..self.kept]) == self.inner_outputs)
            .unwrap_or(self.kept)
    }

    fn group_results(&self) -> usize {
        count(&self.shape[self.channel_axis()..self.kept])
    }

    /// The terms of each partial result.
    fn block(&self) -> usize {
        match self.across() {
            true if self.fused.ty().is_float() => ACROSS_TERMS,
            true => ACROSS_INTEGERS,
            false => self.along / WORKGROUP_SIZE * (WORKGROUP_SIZE / self.group_results()),
        }
    }

    /// The type of partial results.
    fn total(&self) -> Ty {
        if self.fused.ty().is_float() { Ty::F64 } else { Ty::I64 }
    }

    fn part(&self, axis: usize, start: usize, len: usize) -> Self {
        let mut part = self.clone();
        part.fused.layouts().for_each(|layout| layout.slice(axis, start as i64, 1, len));
        part.shape[axis] = len;
        part
    }
}

/// A place that starts some elements later.
pub(super) fn advanced(place: &Place, elements: usize) -> Place {
    let mut place = place.clone();
    place.layout.offset += elements as i64;
    place
}

fn read_from_memory(fused: &Fused) -> impl Iterator<Item = &Operand> {
    fused.operands.iter().filter(|operand| matches!(operand.origin, Origin::Buffer(_)))
}

/// The size of the widest elements that a program reads.
fn widest_read(fused: &Fused) -> usize {
    read_from_memory(fused).map(|operand| operand.ty.size()).max().unwrap_or(1)
}

/// The integer results that one invocation folds side by side: a chunk's worth of terms.
fn across_lanes(fused: &Fused) -> usize {
    (CHUNK_BYTES / widest_read(fused).max(fused.ty().size())).max(LEAST_ACROSS_LANES)
}

/// The length of a run of terms whose order does not matter.
pub(super) fn unordered_lanes(fused: &Fused) -> usize {
    // Where each element is read for two terms, a run of as many bytes has twice the lanes.
    let is_paired = |operand: &Operand| operand.layout.long_axes().next_back() == Some((2, 0));
    let repeats = if read_from_memory(fused).all(is_paired) { 2 } else { 1 };
    let lanes = (repeats * MAX_STRETCH_BYTES / widest_read(fused)).min(MAX_STRETCH_BYTES);
    // Each lane of a long program takes time to compile, and only flat runs can have 32.
    let short = fused.program.steps.len() <= 2 && fused.operands.iter().all(|operand| operand.layout.is_contiguous());
    if short { lanes } else { lanes.min(SUM_RADIX) }
}

impl<'a> Planner<'a> {
    pub(super) fn fuse_terms(&mut self, input: usize) -> Fused {
        self.fuser.fuse_operand(input, self.loops_of_terms())
    }

    /// What a kernel whose invocations take many turns can afford.
    pub(super) fn loops_of_terms(&self) -> Loops {
        if self.limits.short_loops { Loops::Short } else { Loops::Long }
    }

    /// The block for a dispatch of this many terms, whose order does not matter.
    pub(super) fn unordered_block(&self, terms: usize) -> usize {
        let most_turns = if self.limits.short_loops { 8 } else { 32 };
        let longest_turn = MAX_STRETCH_BYTES * WORKGROUP_SIZE;
        longest_turn * terms.div_ceil(longest_turn * BUSY_GROUPS).min(most_turns)
    }

    /// The reduction that can write a node to a place, if there is one.
    ///
    /// A few steps that follow a reduction, and are its only use, join its last pass. That pass has
    /// a writer for each result, so it can write only results of whole words to a private place,
    /// or else one result to an array that the graph does not read.
    pub(super) fn reduction(&mut self, mut index: usize, destination: &Place, private: bool) -> Option<Reduction<'a>> {
        let nodes = self.nodes;
        let (mut finish, mut steps) = (SmallVec::new(), 0);
        while let (Op::Map(program), &[input]) = (nodes[index].op, &nodes[index].inputs[..])
            && self.users[input] == 1
            && nodes[input].shape == nodes[index].shape
            && steps + program.steps.len() <= MAX_FINISHING_STEPS
        {
            finish.push(program);
            (index, steps) = (input, steps + program.steps.len());
        }
        let (Op::Reduce(fold, axes), &[input]) = (nodes[index].op, &nodes[index].inputs[..]) else { return None };
        let is_read = nodes.iter().any(|node| matches!(node.op, Op::Array(_)) && node.buffer == destination.buffer);
        let single = destination.layout.count() == 1 && !is_read;
        if !(single || (private && destination.ty.size() >= 4)) {
            return None;
        }

        let shape = nodes[input].shape;
        let kept = (0..shape.len()).filter(|axis| !axes.contains(axis));
        let order: Shape = kept.chain(axes.iter().copied()).collect();
        let mut fused = self.fuse_terms(input);
        fused.tabulate(self.limits.f32.add_multiply);
        fused.layouts().for_each(|layout| layout.permute(&order));
        let inner = axes.iter().rev().find(|&&axis| shape[axis] > 1).map_or(0, |axis| axis + 1);
        Some(Reduction {
            fold: *fold,
            along: if fused.ty().is_float() { FLOAT_BLOCK } else { self.unordered_block(count(shape)) },
            fused,
            shape: order.iter().map(|&axis| shape[axis]).collect(),
            kept: shape.len() - axes.len(),
            inner_outputs: count(&shape[inner..]),
            finish,
        })
    }

    /// Folds into packed results that start at the destination's offset.
    pub(super) fn fold(&mut self, mut reduction: Reduction<'a>, destination: Place) {
        let (outputs, terms, total) = (reduction.outputs(), reduction.terms(), reduction.total());
        let blocks = terms.div_ceil(reduction.block());
        let most_terms = self.most_terms(&reduction.fused).min(MAX_POSITIONS as usize);
        let window = self.fuser.window(reduction.fused.ty()).min(most_terms);
        let fits = self.misfit(&reduction.fused).is_none()
            && outputs * terms <= most_terms
            && outputs * blocks <= self.fuser.window(total);
        let splits = outputs * terms > window || outputs * blocks > self.fuser.window(total);
        if !fits
            && splits
            && let Some(axis) = reduction.shape[..reduction.kept].iter().position(|&extent| extent > 1)
        {
            let (extent, half) = (reduction.shape[axis], reduction.shape[axis] / 2);
            self.fold(reduction.part(axis, 0, half), destination.clone());
            return self
                .fold(reduction.part(axis, half, extent - half), advanced(&destination, outputs / extent * half));
        }
        if !fits {
            self.flatten(&mut reduction);
        }

        let block = if fits || !splits { reduction.block() } else { reduction.block().min(1 << window.ilog2()) };
        let blocks = terms.div_ceil(block);
        if blocks == 1 {
            return self.pass(reduction, &destination);
        }
        let finish = std::mem::take(&mut reduction.finish);
        let mut partials = self.fuser.scratch(total, &[blocks, outputs]);
        if fits || !splits {
            self.pass(reduction.clone(), &partials);
        } else {
            // One result from more terms than a dispatch takes: whole blocks at a time.
            let each = if block < reduction.block() { block } else { window / block * block };
            for start in (0..terms).step_by(each) {
                self.pass(reduction.part(1, start, each.min(terms - start)), &advanced(&partials, start / block));
            }
        }
        partials.layout.permute(&[1, 0]);
        let (shape, fused) = (partials.layout.shape.clone(), Fused::copy_of(partials));
        self.fold(Reduction { fused, shape, kept: 1, finish, ..reduction }, destination);
    }

    /// Makes the operands one packed `[outputs, terms]`, storing the terms if they are not.
    fn flatten(&mut self, reduction: &mut Reduction) {
        let flat = Shape::from_slice(&[reduction.outputs(), reduction.terms()]);
        if !reduction.fused.layouts().all(|layout| layout.is_contiguous())
            || reduction.fused.operands.iter().any(|operand| operand.ty.size() > reduction.fused.ty().size())
        {
            let stored = self.fuser.scratch(reduction.fused.ty(), &reduction.shape);
            let terms = std::mem::replace(&mut reduction.fused, Fused::copy_of(stored.clone()));
            self.map(terms, stored);
        }
        reduction
            .fused
            .layouts()
            .for_each(|layout| *layout = Layout { offset: layout.offset, ..Layout::contiguous(&flat) });
        (reduction.shape, reduction.kept) = (flat, 1);
    }

    /// One dispatch, which writes `[blocks, outputs]` results.
    fn pass(&mut self, mut reduction: Reduction, results: &Place) {
        let (outputs, terms, across) = (reduction.outputs(), reduction.terms(), reduction.across());
        let (blocks, together, total) =
            (terms.div_ceil(reduction.block()), reduction.group_results(), reduction.total());
        let reduction_block = reduction.block();
        // The results that are folded side by side become the innermost axes.
        let outer = if across { 0 } else { reduction.channel_axis() };
        let Reduction { fold, fused, shape, kept, along, finish, .. } = &mut reduction;
        let order: Shape = (0..outer).chain(*kept..shape.len()).chain(outer..*kept).collect();
        fused.layouts().for_each(|layout| layout.permute(&order));
        shape[outer..].rotate_left(*kept - outer);
        let (family, lanes, groups, turns, slices) = if across {
            let lanes = if total.is_float() { LEAST_ACROSS_LANES } else { across_lanes(fused) };
            let jobs = blocks * outputs.div_ceil(lanes);
            let block = terms.min(reduction_block);
            let most = block.div_ceil(SUM_RADIX).next_power_of_two().min(SUM_RADIX);
            // The slices of a float sum are all of its subtrees, or the whole.
            let slices = match ACROSS_INVOCATIONS.div_ceil(jobs).next_power_of_two() {
                2.. if total.is_float() => most,
                wanted => wanted.min(most),
            };
            let turns = block.div_ceil(slices).next_multiple_of(SUM_RADIX);
            (Family::ReduceAcross(*fold), lanes, (jobs * slices).div_ceil(WORKGROUP_SIZE), turns, slices)
        } else {
            let lanes = if total.is_float() { SUM_RADIX } else { unordered_lanes(fused) };
            (
                Family::ReduceAlong(*fold, together),
                lanes,
                blocks * outputs / together,
                *along / (lanes * WORKGROUP_SIZE),
                1,
            )
        };
        let program = &mut fused.program;
        if program.ty(program.result()) == Ty::F16 {
            program.push(Func::Cast, Ty::F32, &[program.result()]);
        }
        let total = program.push(Func::Total, total, &[program.result()]);
        finish.iter().rfold(total, |value, next| program.append(next, &[value]));

        let (destination, origin) = self.results_binding(results, blocks * outputs);
        let params = ReduceParams {
            origin,
            turns: turns as u32,
            slice_bits: slices.ilog2(),
            terms: (terms * together) as u32,
            outputs: (outputs / together) as u32,
            outputs_reciprocal: reciprocal(outputs / together, blocks),
            ..ReduceParams::default()
        };
        let (layout, deep_pixels) = (in_c_order(shape, fused), shape.len() >= 3);
        let walk =
            Walk { family, layout: &layout, lanes, group: 1, deep_pixels, on_grid: outputs == together, destination };
        self.dispatches.push(self.describe(fused, &walk, FamilyParams::Reduce(params), groups));
    }

    /// The binding of `len` packed results, and where the first lies in it.
    pub(super) fn results_binding(&self, results: &Place, len: usize) -> (Binding, u32) {
        let first = results.layout.offset;
        let binding = self.binding(results.buffer, results.ty, (first, first + len as i64));
        (binding, binding.element(first, results.ty) as u32)
    }
}

/// The layout of a walk over a shape in C order, simplified together with the operands.
pub(super) fn in_c_order(shape: &[usize], fused: &mut Fused) -> Layout {
    let mut layout = Layout::contiguous(shape);
    simplify(&mut layout, fused);
    layout
}
