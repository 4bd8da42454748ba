//! The kinds of pass over memory. Each file plans one, and runs it.

mod arrange;
mod count;
mod map;
mod objects;
mod pieces;
mod reduce;
mod scan;
mod search;
mod shared;
mod transpose;

use smallvec::SmallVec;

use super::{
    code::Code,
    kernels::{GROUP, Vectors},
    machine::{Machine, Supplies},
    walk::{LANES, Walk},
};
use crate::{
    base::{error::Result, threads::Threads},
    graph::Node,
};

pub(super) use self::{count::Count, map::Map, objects::Objects, reduce::Reduce, scan::Scan, transpose::Transpose};

pub(super) enum Pass {
    /// The pieces of a destination.
    Map(Vec<Map>),
    Transpose(Box<Transpose>),
    Reduce(Box<Reduce>),
    Count(Box<Count>),
    Scan(Scan),
    Objects(Objects),
}

/// What the plan of a pass depends on, besides its program.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub nodes: &'a [Node<'a>],
    pub vectors: Vectors,
    pub threads: &'a Threads,
}

impl Pass {
    pub fn instructions(&self) -> usize {
        let of = |job: &Job| job.code.sections.iter().map(Vec::len).sum();
        match self {
            Self::Map(pieces) => pieces.iter().map(|piece| of(&piece.job)).sum(),
            Self::Reduce(reduce) => of(&reduce.job),
            Self::Count(count) => of(&count.job),
            Self::Transpose(_) | Self::Scan(_) | Self::Objects(_) => 0,
        }
    }

    /// The buffer that it writes is not among the supplies.
    pub fn run(&self, supplies: Supplies, threads: &Threads, destination: &mut [u8]) -> Result<()> {
        match self {
            Self::Map(pieces) => pieces.iter().try_for_each(|piece| piece.run(supplies, threads, destination)),
            Self::Transpose(transpose) => transpose.run(supplies, threads, destination),
            Self::Reduce(reduce) => reduce.run(supplies, threads, destination),
            Self::Count(count) => count.run(supplies, threads, destination),
            Self::Objects(objects) => objects.run(supplies, threads, destination),
            Self::Scan(scan) => {
                scan.run(threads, destination);
                Ok(())
            }
        }
    }
}

/// Some code, and the blocks that it runs on.
struct Job {
    code: Code,
    walk: Walk,
    /// The most lanes of a block.
    lanes: usize,
}

impl Job {
    fn new(code: Code, walk: Walk) -> Self {
        Self { lanes: code.lanes(walk.extents[LANES]), code, walk }
    }

    /// Allows longer blocks, for code that leaves nothing in registers. Only whole groups stay out of those.
    fn lengthen(&mut self, most: usize) {
        let row = self.walk.extents[LANES];
        if row.is_multiple_of(GROUP) {
            self.lanes = self.lanes.max(row.min(most.next_multiple_of(GROUP)));
        }
    }

    /// How many threads it is worth, if a lane costs so much besides its code.
    fn threads(&self, threads: &Threads, cost: usize) -> usize {
        threads.wanted(self.walk.lanes().saturating_mul(self.code.cost + cost))
    }

    /// A machine for each of some threads. They are all made first, so that a pass that lacks memory has changed nothing.
    fn machines<'a>(&'a self, count: usize, supplies: Supplies<'a>) -> Result<SmallVec<[Machine<'a>; 1]>> {
        (0..count).map(|_| Machine::new(&self.code, self.lanes, supplies)).collect()
    }
}
