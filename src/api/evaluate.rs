//! Numbers a term's nodes and buffers, and hands them to the planner or the reference.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::{
    api::{
        Array, Engine,
        engine::{Memory, Storage},
    },
    base::{
        dtype::Ty,
        error::{Error, Result, error},
        layout::{Layout, count},
    },
    gpu::{
        plan::{self, Limits, Plan},
        run::{Block, Gpu},
    },
    graph::{Op, Place},
    reference,
    term::{Term, numbering::Graph},
};

impl<'a> Graph<'a> {
    fn engine(&self, operation: &'static str) -> Result<&'a Engine> {
        let mut engines = self.buffers.items.iter().map(|storage| &storage.engine);
        let engine = engines
            .next()
            .ok_or_else(|| error!(Argument, operation, "the expression has no array, and so no engine"))?;
        if let Some(other) = engines.find(|&other| other != engine) {
            return Err(error!(
                Argument,
                operation,
                "the arrays belong to two engines, {engine:?} and {other:?}; download one and upload it to the other"
            ));
        }
        Ok(engine)
    }

    /// The bytes of each buffer, and then of a new one.
    fn sizes(&self, new_bytes: Option<u64>) -> SmallVec<[u64; 8]> {
        self.buffers.items.iter().map(|storage| storage.bound_bytes()).chain(new_bytes).collect()
    }

    /// Writes the last node to an array. A `fresh` one is not yet among the buffers.
    fn run(&self, engine: &Engine, destination: &Array, fresh: bool) -> Result<()> {
        let (ty, layout) = (Ty::from(destination.dtype), &destination.layout);
        let storages = &self.buffers.items;
        match (engine.device(), &destination.storage.memory) {
            (gpu, _) if destination.is_empty() => gpu.map_or(Ok(()), Gpu::check),
            (Some(gpu), _) => {
                let most = gpu.limits.bindings - 1;
                if self.nodes.iter().any(|node| matches!(node.op, Op::Custom(_)) && node.inputs.len() > most) {
                    return Err(error!(
                        Argument,
                        "apply", "this device lets a WGSL function have {most} parameters at most"
                    ));
                }
                let new = fresh.then_some(&*destination.storage);
                let blocks: SmallVec<[&Block; 8]> =
                    storages.iter().copied().chain(new).filter_map(Storage::block).collect();
                let buffer = self.buffers.find(&destination.storage).unwrap_or(storages.len());
                let (sizes, place) =
                    (self.sizes(new.map(|new| new.bytes)), Place { buffer, ty, layout: layout.clone() });
                gpu.run(&gpu.plans.plan(&self.nodes, &sizes, place, fresh, gpu.limits), &blocks)
            }
            (None, Memory::Host(host)) => {
                let packed = reference::evaluate(&self.nodes, |buffer, ty, layout| match &storages[buffer].memory {
                    Memory::Host(host) => reference::gather(&host.read(), ty, layout),
                    Memory::Device { .. } => unreachable!("the CPU engine allocates host memory"),
                })?;
                reference::scatter(&mut host.write(), ty, layout, &packed);
                Ok(())
            }
            (None, Memory::Device { .. }) => unreachable!("the CPU engine allocates host memory"),
        }
    }
}

/// Evaluates a term to a new array.
pub(crate) fn to_array(term: &Term) -> Result<Array> {
    let graph = Graph::of(term);
    let engine = graph.engine("eval")?;
    let array = engine.allocate(&term.shape, crate::ops::public_type(term))?;
    graph.run(engine, &array, true)?;
    Ok(array)
}

/// Writes a term to an array of its shape and type.
pub(crate) fn write(operation: &'static str, term: &Term, destination: &Array) -> Result<()> {
    let mut graph = Graph::of(term);
    graph.buffers.number(&destination.storage);
    graph.run(graph.engine(operation)?, destination, false)
}

/// What [`to_array`] would run under some limits, for a term that is not empty.
pub(crate) fn plan_of(term: &Term, limits: Limits) -> Plan {
    let graph = Graph::of(term);
    let place = Place { buffer: graph.buffers.items.len(), ty: term.ty, layout: Layout::contiguous(&term.shape) };
    plan::plan(&graph.nodes, &graph.sizes(Some(bytes_of(term))), place, true, limits)
}

/// What [`write`] would run under some limits.
#[cfg(test)]
pub(crate) fn plan_of_write(term: &Term, destination: &Array, limits: Limits) -> Plan {
    let mut graph = Graph::of(term);
    let buffer = graph.buffers.number(&destination.storage);
    let place = Place { buffer, ty: term.ty, layout: destination.layout.clone() };
    plan::plan(&graph.nodes, &graph.sizes(None), place, false, limits)
}

fn bytes_of(term: &Term) -> u64 {
    count(&term.shape) as u64 * term.ty.size() as u64
}

/// Compiles the kernels that [`to_array`] would run.
pub(crate) fn prepare(term: &Term) -> Result<()> {
    match (Graph::of(term).engine("prepare")?.device(), bytes_of(term)) {
        (None, _) | (_, 0) => Ok(()),
        (Some(gpu), bytes) if bytes > gpu.buffer_limit() => Err(Error::TooLarge { bytes, limit: gpu.buffer_limit() }),
        (Some(gpu), _) => gpu.compile(&plan_of(term, gpu.limits)).map(drop),
    }
}

/// Whether a term reads any of an array's memory.
pub(crate) fn reads(term: &Term, storage: &Arc<Storage>) -> bool {
    let graph = Graph::of(term);
    let buffer = graph.buffers.find(storage);
    graph.nodes.iter().any(|node| matches!(node.op, Op::Array(_)) && Some(node.buffer) == buffer)
}
