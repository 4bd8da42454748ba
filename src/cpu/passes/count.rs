//! Histograms. Each thread counts on its own.

use bytemuck::Pod;

use super::{Context, Job};
use crate::{
    base::{
        dtype::Ty,
        error::Result,
        layout::Layout,
        memory::allocate,
        threads::{TASKS_PER_THREAD, Threads},
    },
    cpu::{
        code::Code,
        kernels::{elements, moves::fill, with_type},
        lower::{Lowering, dag::Dag},
        machine::Supplies,
        walk::Walk,
    },
    fuse::Fused,
    graph::Place,
};

/// Neighbours often share a bin, and its count is slow to change twice running. So few bins have several counts each.
const COPIES: usize = 4;
const FEW_BINS: usize = 1024;
/// See [`Code::cost`].
const COST: usize = 32;

pub(in crate::cpu) struct Count {
    pub(super) job: Job,
    /// The type of the code's result, in which one bin beyond the last stands for none.
    ty: Ty,
    bins: usize,
    /// The place of the first bin.
    offset: usize,
}

impl Count {
    /// `fused` gives the bin of each index of a shape.
    pub fn plan(context: Context, mut fused: Fused, shape: &[usize], destination: &Place) -> Self {
        let (mut layout, bins) = (Layout::contiguous(shape), destination.layout.count());
        fused.follow(&mut layout);
        let mut axes: Vec<_> = (0..layout.shape.len()).rev().collect();
        axes.sort_by_key(|&axis| layout.shape[axis] <= COPIES);
        let (walk, mut dag) = (Walk::new(&layout.shape, axes.into_iter().map(Some)), Dag::default());
        let bin = Lowering::new(&fused, &walk, context.nodes, context.vectors).result(&mut dag, 0, None);
        let bin = dag.clamp(bin, (0, bins as i128));
        let (ty, results) = dag.terms(&[bin]);
        Self {
            job: Job::new(Code::new(dag, &results, context.vectors), walk),
            ty,
            bins,
            offset: destination.layout.offset as usize,
        }
    }

    pub fn run(&self, supplies: Supplies, threads: &Threads, destination: &mut [u8]) -> Result<()> {
        let (Job { walk, lanes, .. }, copies) = (&self.job, if self.bins <= FEW_BINS { COPIES } else { 1 });
        let count = self.job.threads(threads, COST).min(walk.lanes().div_ceil(self.bins)).max(1);
        let worker = |machine| Ok((machine, allocate::<u32>((self.bins + 1) * copies)?));
        let mut workers = self.job.machines(count, supplies)?.into_iter().map(worker).collect::<Result<Vec<_>>>()?;
        let tasks = count * TASKS_PER_THREAD;
        let each = walk.lanes().div_ceil(tasks).next_multiple_of(*lanes);
        threads.share(&mut workers, walk.lanes().div_ceil(each), |(machine, counts), task| {
            for at in walk.blocks(task * each..walk.lanes().min((task + 1) * each), *lanes) {
                machine.run(&at, &mut []);
                with_type!(self.ty, integers, T => match copies {
                    1 => tally::<T, 1>(machine.result(0, at.lanes), counts),
                    _ => tally::<T, COPIES>(machine.result(0, at.lanes), counts),
                });
            }
        });
        let total = |bin: usize| {
            workers.iter().flat_map(|(_, counts)| &counts[bin * copies..][..copies]).map(|&own| i64::from(own)).sum()
        };
        fill(&mut destination[self.offset * size_of::<u32>()..], Ty::U32, (0..self.bins).map(total));
        Ok(())
    }
}

/// Counts bins of a type, each of which has `N` counts.
fn tally<T: Pod + Into<i64>, const N: usize>(bins: &[u8], counts: &mut [u32]) {
    const UNROLLED: usize = 2 * COPIES;
    let (counts, turns) = (counts.as_chunks_mut::<N>().0, bins.chunks_exact(UNROLLED * size_of::<T>()));
    let mut add = |bins: &[u8]| {
        for (number, bin) in elements::<T>(bins).enumerate() {
            let count = &mut counts[bin.into() as usize][number % N];
            *count = count.wrapping_add(1);
        }
    };
    add(turns.remainder());
    turns.for_each(add);
}
