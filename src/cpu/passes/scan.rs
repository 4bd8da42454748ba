//! Running sums of packed elements, in their own place.

use parking_lot::Mutex;

use crate::{
    base::{
        dtype::Ty,
        layout::count,
        threads::{TASKS_PER_THREAD, Threads},
    },
    cpu::kernels::folds::scan,
    graph::Place,
};

/// See [`Code::cost`](crate::cpu::code::Code::cost).
const COST: usize = 32;

pub(in crate::cpu) struct Scan {
    ty: Ty,
    offset: usize,
    /// The elements before the axis, along it, and after it.
    extents: [usize; 3],
}

impl Scan {
    pub fn plan(shape: &[usize], axis: usize, place: &Place) -> Self {
        let extents = [count(&shape[..axis]), shape[axis], count(&shape[axis + 1..])];
        Self { ty: place.ty, offset: place.layout.offset as usize, extents }
    }

    pub fn run(&self, threads: &Threads, destination: &mut [u8]) {
        let ([outer, len, inner], size) = (self.extents, self.ty.size());
        let (count, slab) = (threads.wanted((outer * len * inner).saturating_mul(COST)).min(outer), len * inner * size);
        let each = outer.div_ceil(count * TASKS_PER_THREAD);
        let parts: Vec<_> =
            destination[self.offset * size..][..outer * slab].chunks_mut(each * slab).map(Mutex::new).collect();
        threads.share(&mut vec![(); count], parts.len(), |(), task| {
            parts[task].lock().chunks_exact_mut(slab).for_each(|slab| scan(self.ty, slab, inner));
        });
    }
}
