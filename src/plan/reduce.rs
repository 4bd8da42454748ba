//! Plans reductions and counts.
//!
//! A pass folds blocks of consecutive terms into partial results, and the next pass folds those.
//! For float sums a block is a whole subtree of the documented tree, so neither the choice of
//! kernel nor a split at the binding limit changes a bit.

use super::{
    Dispatch, Family, Planner, WORKGROUP_SIZE,
    access::{MAX_POSITIONS, Walk, halve, simplify},
    fuse::MAX_LOOPING_STEPS,
    fused::Fused,
};
use crate::{
    dtype::Ty,
    graph::{Fold, Func, Place, SUM_RADIX},
    layout::{Layout, Shape, count},
};

// `shaders/reduce.wgsl` and `shaders/count.wgsl` have the same figures.
const ALONG_LANES: usize = SUM_RADIX;
const ACROSS_LANES: usize = 4;
const ACROSS_TERMS: usize = SUM_RADIX * SUM_RADIX;
/// Runs per invocation, where the order of terms does not matter.
const ROUNDS: usize = 16;

/// The terms that one workgroup of [`Family::ReduceAlong`] or [`Family::Count`] takes.
fn block_terms(ty: Ty) -> usize {
    ALONG_LANES * WORKGROUP_SIZE * if ty.is_float() { 1 } else { ROUNDS }
}

/// A reduction whose axes are in order: first those kept, then those folded.
#[derive(Clone)]
struct Reduction {
    fold: Fold,
    fused: Fused,
    shape: Shape,
    kept: usize,
    /// Whether neighbours in memory belong to different results.
    columns: bool,
}

impl Reduction {
    fn outputs(&self) -> usize {
        count(&self.shape[..self.kept])
    }

    fn terms(&self) -> usize {
        count(&self.shape[self.kept..])
    }

    fn across(&self) -> bool {
        self.outputs() > 1 && (self.columns || self.terms() < ACROSS_TERMS)
    }

    fn block(&self) -> usize {
        if self.across() { ACROSS_TERMS } else { block_terms(self.fused.ty()) }
    }

    fn part(&self, axis: usize, start: usize, len: usize) -> Self {
        let mut part = self.clone();
        part.fused.layouts().for_each(|layout| layout.slice(axis, start as i64, 1, len));
        part.shape[axis] = len;
        part
    }
}

fn advanced(place: &Place, elements: usize) -> Place {
    let mut place = place.clone();
    place.layout.offset += elements as i64;
    place
}

impl Planner<'_> {
    fn fuse_terms(&mut self, input: usize) -> Fused {
        self.fuse_operand(input, if self.limits.short_loops { 1 } else { MAX_LOOPING_STEPS })
    }

    pub(super) fn reduce(&mut self, fold: Fold, axes: &[usize], input: usize, destination: Place) {
        let shape = self.nodes[input].shape;
        let kept = (0..shape.len()).filter(|axis| !axes.contains(axis));
        let order: Shape = kept.chain(axes.iter().copied()).collect();
        let mut fused = self.fuse_terms(input);
        fused.layouts().for_each(|layout| layout.permute(&order));
        let inner = axes.iter().rev().find(|&&axis| shape[axis] > 1).map_or(0, |axis| axis + 1);
        let reduction = Reduction {
            fold,
            fused,
            shape: order.iter().map(|&axis| shape[axis]).collect(),
            kept: shape.len() - axes.len(),
            columns: count(&shape[inner..]) >= 32,
        };
        self.fold(reduction, destination);
    }

    /// Folds into packed results that start at the destination's offset.
    fn fold(&mut self, mut reduction: Reduction, destination: Place) {
        let (outputs, terms) = (reduction.outputs(), reduction.terms());
        let blocks = terms.div_ceil(reduction.block());
        let window = self.window(reduction.fused.ty());
        let fits = self.misfit(&reduction.fused).is_none()
            && outputs * terms <= MAX_POSITIONS as usize
            && outputs * blocks <= self.window(destination.ty);
        let splits = outputs * terms > window || outputs * blocks > self.window(destination.ty);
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
        let mut partials =
            if blocks == 1 { destination.clone() } else { self.scratch(destination.ty, &[blocks, outputs]) };
        if fits || !splits {
            self.pass(reduction.clone(), &partials);
        } else {
            // One result from more terms than a binding holds: whole blocks at a time.
            let each = if block < reduction.block() { block } else { window / block * block };
            for start in (0..terms).step_by(each) {
                self.pass(reduction.part(1, start, each.min(terms - start)), &advanced(&partials, start / block));
            }
        }
        if blocks > 1 {
            partials.layout.permute(&[1, 0]);
            let shape = partials.layout.shape.clone();
            self.fold(Reduction { fused: Fused::copy_of(partials), shape, kept: 1, ..reduction }, destination);
        }
    }

    /// Makes the operands one packed `[outputs, terms]`, storing the terms if they are not.
    fn flatten(&mut self, reduction: &mut Reduction) {
        let flat = Shape::from_slice(&[reduction.outputs(), reduction.terms()]);
        if !reduction.fused.layouts().all(|layout| layout.is_contiguous())
            || reduction.fused.operands.iter().any(|operand| operand.ty.size() > reduction.fused.ty().size())
        {
            let stored = self.scratch(reduction.fused.ty(), &reduction.shape);
            let terms = std::mem::replace(&mut reduction.fused, Fused::copy_of(stored.clone()));
            self.map(terms, stored);
        }
        reduction
            .fused
            .layouts()
            .for_each(|layout| *layout = Layout { offset: layout.offset, ..Layout::contiguous(&flat) });
        (reduction.shape, reduction.kept) = (flat, 1);
    }

    /// One dispatch, which writes `[blocks, outputs]` partial results.
    fn pass(&mut self, mut reduction: Reduction, partials: &Place) {
        let (outputs, terms, across) = (reduction.outputs(), reduction.terms(), reduction.across());
        let blocks = terms.div_ceil(reduction.block());
        let Reduction { fold, fused, shape, kept, .. } = &mut reduction;
        if fused.ty() == Ty::F16 {
            fused.program.push(Func::Cast, Ty::F32, &[fused.program.result()]);
        }
        let (family, groups) = if across {
            let order: Shape = (*kept..shape.len()).chain(0..*kept).collect();
            fused.layouts().for_each(|layout| layout.permute(&order));
            shape.rotate_left(*kept);
            (Family::ReduceAcross(*fold), (blocks * outputs.div_ceil(ACROSS_LANES)).div_ceil(WORKGROUP_SIZE))
        } else {
            (Family::ReduceAlong(*fold), blocks * outputs)
        };
        let mut dispatch = self.describe_terms(family, fused, shape, outputs == 1, partials, blocks * outputs);
        let header = &mut dispatch.header;
        (header.terms, header.outputs) = (terms as u32, outputs as u32);
        header.set_groups(groups);
        self.plan.dispatches.push(dispatch);
    }

    /// A dispatch that walks `shape` in C order and writes `len` elements of `results`.
    fn describe_terms(
        &self,
        family: Family,
        fused: &mut Fused,
        shape: &[usize],
        on_grid: bool,
        results: &Place,
        len: usize,
    ) -> Dispatch {
        let mut layout = Layout::contiguous(shape);
        simplify(&mut layout, fused);
        let first = results.layout.offset;
        let destination = self.binding(results.buffer, results.ty, (first, first + len as i64));
        let lanes = if matches!(family, Family::ReduceAcross(_)) { ACROSS_LANES } else { ALONG_LANES };
        let walk = Walk { family, layout: &layout, lanes, deep_pixels: shape.len() >= 3, on_grid, destination };
        let mut dispatch = self.describe(fused, &walk);
        dispatch.header.origin = (first - (destination.offset / results.ty.size() as u64) as i64) as i32;
        dispatch
    }

    pub(super) fn count(&mut self, input: usize, destination: Place) {
        let mut zero = Fused::default();
        zero.program.constant(destination.ty, 0);
        self.map(zero, destination.clone());
        let fused = self.fuse_terms(input);
        let (bins, window) = (destination.layout.count(), self.window(destination.ty));
        for first in (0..bins).step_by(window) {
            let layout = Layout::contiguous(self.nodes[input].shape);
            self.count_part(
                fused.clone(),
                &layout.shape,
                &advanced(&destination, first),
                first..bins.min(first + window),
            );
        }
    }

    fn count_part(&mut self, mut fused: Fused, shape: &[usize], counts: &Place, bins: std::ops::Range<usize>) {
        let layout = Layout::contiguous(shape);
        let too_many = layout.count() > MAX_POSITIONS as usize;
        if let Some(misfit) = too_many.then_some(&layout).or_else(|| self.misfit(&fused)) {
            for (fused, half) in halve(misfit, &fused, &layout) {
                self.count_part(fused, &half.shape, counts, bins.clone());
            }
            return;
        }
        let mut dispatch = self.describe_terms(Family::Count, &mut fused, shape, true, counts, bins.len());
        let header = &mut dispatch.header;
        (header.first_bin, header.outputs) = (bins.start as u32, bins.len() as u32);
        header.set_groups(layout.count().div_ceil(block_terms(Ty::U32)));
        self.plan.dispatches.push(dispatch);
    }
}
