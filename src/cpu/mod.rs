//! The CPU engine. It runs the regions that `fuse` finds, a block of lanes at a time, with vector instructions on all cores.
//!
//! `plan` chooses the passes. For each, `lower` turns the fused program into values, `code` gives those kernels and
//! registers, and a `machine` on each thread runs that code. All arithmetic is in `kernels`.

mod code;
mod kernels;
mod lower;
mod machine;
mod memory;
mod passes;
mod plan;
mod walk;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use smallvec::SmallVec;

use self::{kernels::Vectors, machine::Supplies, memory::Pool, passes::Context, plan::plan};
use crate::{
    base::{error::Result, info::Stats, options::EngineOptions, threads::Threads},
    fuse::{PlanCache, Planned},
    graph::{Node, Place},
};

pub(crate) use self::{memory::Block, plan::Plan};

/// The most bytes of idle registers to keep.
const SCRATCH_BYTES: u64 = 1 << 26;

pub(crate) struct Cpu {
    vectors: Vectors,
    threads: Threads,
    plans: PlanCache<Plan>,
    /// That of arrays and temporaries, and that of registers.
    pool: Pool,
    scratch: Pool,
    passes: AtomicU64,
}

impl Cpu {
    pub fn new(options: &EngineOptions) -> Self {
        Self {
            vectors: Vectors::new(options),
            threads: Threads::new(options.threads),
            plans: PlanCache::new(),
            pool: Pool::new(options.pool_bytes),
            scratch: Pool::new(SCRATCH_BYTES),
            passes: AtomicU64::new(0),
        }
    }

    /// The name of its instruction set.
    pub fn vectors(&self) -> &'static str {
        self.vectors.name()
    }

    /// Its threads, in words.
    pub fn threads(&self) -> String {
        match self.threads.count() {
            1 => "1 thread".to_owned(),
            count => format!("{count} threads"),
        }
    }

    pub fn stats(&self) -> Stats {
        Stats { dispatches: self.passes.load(Relaxed), ..self.pool.stats() }
    }

    pub fn trim(&self) {
        self.plans.clear();
        self.pool.trim();
        self.scratch.trim();
    }

    /// Memory with any contents.
    pub fn allocate(&self, bytes: usize) -> Result<Block> {
        self.pool.take(bytes)
    }

    /// Plans writing a graph's last node to a place in one of so many buffers. A `fresh` place is packed, and no node reads it.
    pub fn plan(&self, nodes: &[Node], buffers: usize, place: &Place, fresh: bool) -> Result<Planned<Plan>> {
        let context = Context { nodes, vectors: self.vectors, threads: &self.threads };
        // Plans depend on no size of a buffer. They have the turns of filters written out, but each filter has its own.
        let make = || plan(context, &vec![0; buffers], place.clone(), fresh);
        self.plans.plan(nodes, (buffers, place, fresh), make, Plan::is_small)
    }

    /// Runs a plan. `destination` stands for the entry among the `sources` that it writes.
    pub fn run(&self, planned: &Planned<Plan>, sources: &[&[u8]], destination: &mut [u8]) -> Result<()> {
        let plan = &*planned.plan;
        // A temporary has a block from the first pass that writes it to the last that reads it.
        let mut temporaries: SmallVec<[Option<Block>; 2]> =
            plan.buffers[sources.len()..].iter().map(|_| None).collect();
        for stage in &plan.stages {
            let temporary = stage.written.checked_sub(sources.len());
            let bytes = plan.buffers[stage.written].bytes.try_into().unwrap_or(isize::MAX as usize);
            let mut block =
                temporary.map(|own| temporaries[own].take().map_or_else(|| self.allocate(bytes), Ok)).transpose()?;
            let others = plan.buffers[sources.len()..].iter().zip(&temporaries).map(|(buffer, block)| {
                planned.contents(buffer).map_or(block.as_deref().unwrap_or_default(), |bytes| &bytes[..])
            });
            let mut buffers: SmallVec<[&[u8]; 8]> = sources.iter().copied().chain(others).collect();
            let written = match &mut block {
                Some(block) => {
                    buffers[plan.written] = destination;
                    &mut **block
                }
                None => &mut *destination,
            };
            stage.pass.run(Supplies { buffers: &buffers, scratch: &self.scratch }, &self.threads, written)?;
            drop(buffers);
            self.passes.fetch_add(1, Relaxed);
            temporary.into_iter().for_each(|own| temporaries[own] = block.take());
            stage
                .read
                .iter()
                .filter_map(|buffer| buffer.checked_sub(sources.len()))
                .for_each(|own| temporaries[own] = None);
        }
        Ok(())
    }
}
