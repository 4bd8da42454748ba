//! Plans running sums.
//!
//! An invocation adds up one block of one line, from a start that a table gives it. Integers are cut
//! into short blocks: one pass finds each block's total, a scan of those gives the starts, and a last
//! pass stores the sums. Floats have to be added in order, so a line is one block.

use super::{
    Family, FamilyParams, Planner, ScanParams, Sums, WORKGROUP_SIZE, binding::MAX_POSITIONS, reduce::in_c_order,
    walk::Walk,
};
use crate::{
    base::layout::{count, with_extent},
    fuse::{Fused, Table},
    graph::{Func, Place, TableFunc},
};

/// The block of integers, where lines are too few to keep a device busy.
const SHORT_BLOCK: usize = 32;
const BUSY_LINES: usize = 1 << 17;

#[derive(Clone)]
struct Scan {
    terms: Fused,
    axis: usize,
    /// A part of a packed array, which is whole along the axes after `axis`.
    destination: Place,
    sums: Sums,
    /// Packed, with what precedes each block. Without it, lines start from nothing.
    starts: Option<Place>,
}

impl Scan {
    fn shape(&self) -> &[usize] {
        &self.destination.layout.shape
    }

    fn part(&self, axis: usize, start: usize, len: usize) -> Self {
        let mut part = self.clone();
        let starts = part.starts.iter_mut().filter(|_| axis != self.axis);
        let places = starts.chain([&mut part.destination]).map(|place| &mut place.layout);
        part.terms.layouts().chain(places).for_each(|layout| layout.slice(axis, start as i64, 1, len));
        part
    }
}

impl Planner<'_> {
    pub(super) fn scan(&mut self, input: usize, axis: usize, destination: Place) {
        let mut terms = self.fuser.fuse_operand_beside_table(input, self.loops_of_terms());
        // Packed terms fit a binding wherever their sums do.
        if self.misfit(&terms).is_some() {
            let stored = self.fuser.scratch(destination.ty, &destination.layout.shape);
            self.map(std::mem::replace(&mut terms, Fused::copy_of(stored.clone())), stored);
        }
        self.scan_in_parts(Scan { terms, axis, destination, sums: Sums::Inclusive, starts: None });
    }

    /// The most terms that one invocation adds.
    fn longest_block(&self) -> usize {
        if self.limits.short_loops { 1024 } else { 4096 }
    }

    /// Halves a scan until it fits. A half that continues a line starts from the other's last sums.
    fn scan_in_parts(&mut self, scan: Scan) {
        let (Place { buffer, ty, layout }, shape) = (&scan.destination, scan.shape());
        let most_terms = self.most_terms(&scan.terms).min(MAX_POSITIONS as usize);
        let axis = if self.exceeds_binding(*buffer, *ty, layout) || layout.count() > most_terms {
            shape.iter().position(|&extent| extent > 1).unwrap_or(0)
        } else if ty.is_float() && shape[scan.axis] > self.longest_block() {
            scan.axis
        } else {
            return self.scan_in_blocks(scan);
        };
        let half = shape[axis] / 2;
        let (first, mut second) = (scan.part(axis, 0, half), scan.part(axis, half, shape[axis] - half));
        self.scan_in_parts(first);
        if axis == scan.axis {
            let last = scan.part(axis, half - 1, 1).destination;
            let starts = self.fuser.scratch(last.ty, &last.layout.shape);
            self.map(Fused::copy_of(last), starts.clone());
            second.starts = Some(starts);
        }
        self.scan_in_parts(second);
    }

    fn scan_in_blocks(&mut self, mut scan: Scan) {
        let (len, ty) = (scan.shape()[scan.axis], scan.destination.ty);
        let is_busy = count(scan.shape()) / len >= BUSY_LINES;
        let block = if ty.is_float() || is_busy { self.longest_block() } else { SHORT_BLOCK };
        if len > block {
            let shape = with_extent(scan.shape(), scan.axis, len.div_ceil(block));
            let [totals, starts] = [(); 2].map(|()| self.fuser.scratch(ty, &shape));
            self.scan_pass(Scan { sums: Sums::Totals, starts: None, ..scan.clone() }, block, &totals);
            let before = scan.starts.replace(starts.clone());
            let terms = Fused::copy_of(totals);
            self.scan_in_blocks(Scan { terms, destination: starts, sums: Sums::Exclusive, starts: before, ..scan });
        }
        let destination = scan.destination.clone();
        self.scan_pass(scan, block, &destination);
    }

    /// One dispatch, which stores its sums in `results`.
    fn scan_pass(&mut self, scan: Scan, block: usize, results: &Place) {
        let Scan { terms: mut fused, axis, destination: Place { ty, layout, .. }, sums, starts } = scan;
        let (len, columns) = (layout.shape[axis], count(&layout.shape[axis + 1..]));
        let jobs = layout.count() / len * len.div_ceil(block);
        let term = fused.program.result();
        let total = fused.program.push(Func::Total, ty, &[term]);
        fused.program.push(if ty.is_float() { Func::Add } else { Func::WrappingAdd }, ty, &[total, term]);
        fused.tables.extend(starts.iter().map(|starts| (TableFunc::Entry, Table::of(starts))));

        let destination = self.binding(results.buffer, ty, results.layout.span());
        let outer_axis = (0..axis).rfind(|&outer| layout.shape[outer] > 1);
        let params = ScanParams {
            origin: destination.element(results.layout.offset, ty) as u32,
            outer_stride: outer_axis.map_or(0, |outer| layout.strides[outer] as u32),
            jobs: jobs as u32,
            columns: columns as u32,
            terms: len as u32,
            block: block as u32,
            ..ScanParams::default()
        };
        let (family, deep_pixels) = (Family::Scan { sums, has_starts: starts.is_some() }, layout.shape.len() >= 3);
        let layout = in_c_order(&layout.shape, &mut fused);
        let walk = Walk { family, layout: &layout, lanes: 1, group: 1, deep_pixels, on_grid: true, destination };
        self.dispatches.push(self.describe(&fused, &walk, FamilyParams::Scan(params), jobs.div_ceil(WORKGROUP_SIZE)));
    }
}
