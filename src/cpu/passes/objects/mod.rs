//! The steps from pixels to objects. Each reads packed images, and has loops of its own.

mod distance;
mod forest;
mod runs;
mod tables;

use parking_lot::Mutex;

use crate::{
    base::{
        error::Result,
        threads::{TASKS_PER_THREAD, Threads},
    },
    cpu::{kernels::Vectors, machine::Supplies, memory::Pool},
    fuse::Table,
    graph::objects::Objects as Step,
};

/// What a pixel takes in the lightest of these loops. See [`Code::cost`](crate::cpu::code::Code::cost).
const COST: usize = 4;

pub(in crate::cpu) struct Objects {
    pub step: Step,
    pub input: Table,
    pub shape: [usize; 3],
    /// Those of the result.
    pub bytes: usize,
    pub vectors: Vectors,
}

/// Packed images, and what works on them.
#[derive(Clone, Copy)]
struct Batch<'a> {
    pixels: &'a [u8],
    images: usize,
    height: usize,
    width: usize,
    vectors: Vectors,
    threads: &'a Threads,
    scratch: &'a Pool,
}

impl Objects {
    pub fn run(&self, supplies: Supplies, threads: &Threads, destination: &mut [u8]) -> Result<()> {
        let (Table { buffer, ty, offset, len, .. }, [images, height, width]) = (self.input, self.shape);
        let (pixels, out) = (
            &supplies.buffers[buffer][offset as usize * ty.size()..][..len * ty.size()],
            &mut destination[..self.bytes],
        );
        let batch = Batch { pixels, images, height, width, vectors: self.vectors, threads, scratch: supplies.scratch };
        match self.step {
            Step::Label(linking) => forest::label(batch, linking, out),
            Step::Hysteresis => forest::hysteresis(batch, out),
            Step::SquaredDistance => distance::squared_distances(batch, out),
            Step::Extents => tables::extents(batch, out),
            Step::TileMoments => tables::tile_moments(batch, out),
        }
    }
}

impl Batch<'_> {
    fn workers(self) -> usize {
        self.threads.wanted((self.images * self.height * self.width).saturating_mul(COST))
    }

    /// How many of some things a task takes.
    fn share_of(self, things: usize) -> usize {
        things.div_ceil(if self.workers() > 1 { self.workers() * TASKS_PER_THREAD } else { 1 })
    }

    /// Does some work on each part, which gets its number too.
    fn each<P: Send>(self, parts: impl IntoIterator<Item = P>, work: impl Fn(usize, &mut P) + Sync) {
        self.each_with(&mut vec![(); self.workers()], parts, |(), number, part| work(number, part));
    }

    /// Likewise with a state for each thread.
    fn each_with<S: Send, P: Send>(
        self,
        states: &mut [S],
        parts: impl IntoIterator<Item = P>,
        work: impl Fn(&mut S, usize, &mut P) + Sync,
    ) {
        let parts: Vec<_> = parts.into_iter().map(Mutex::new).collect();
        self.threads.share(states, parts.len(), |state, task| work(state, task, &mut parts[task].lock()));
    }
}
