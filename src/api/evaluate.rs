//! Hands a term to the device that holds its arrays.

use smallvec::SmallVec;

use super::{Array, Engine};
use crate::{
    base::{error::Result, layout::Layout},
    device::{Device, Steps, Storage},
    gpu::plan::{Limits, Plan, plan},
    graph::{Op, Place},
    term::{Term, numbering::Graph},
};

/// The place of an array among a graph's buffers, which it joins if it is not one of them.
fn place_of<'a>(array: &'a Array, graph: &mut Graph<'a>) -> Place {
    Place { buffer: graph.buffers.number(&array.storage), ty: array.dtype.into(), layout: array.layout.clone() }
}

/// It is told the steps that an evaluation took, if those are worth keeping, and their buffers.
pub(crate) type Witness<'a> = &'a mut dyn FnMut(Steps, &[&Storage]);

/// Evaluates a term to a new array, whose storage is the last buffer.
pub(crate) fn to_array(term: &Term, witness: Witness) -> Result<Array> {
    let graph = Graph::of(term);
    let array = Engine(graph.device("eval")?).allocate(&term.shape, term.dtype())?;
    let place = Place { buffer: graph.buffers.items.len(), ty: term.ty, layout: array.layout.clone() };
    let buffers: SmallVec<[&Storage; 8]> = graph.buffers.items.iter().copied().chain([&*array.storage]).collect();
    if let Some(steps) = array.storage.evaluate(&graph.nodes, &buffers, place, true)? {
        witness(steps, &buffers);
    }
    drop(buffers);
    Ok(array)
}

/// Evaluates a term straight into the caller's bytes, if those fit it and it is on the CPU engine. Returns whether it did.
pub(crate) fn to_host(term: &Term, bytes: &mut [u8]) -> Result<bool> {
    let graph = Graph::of(term);
    let Device::Cpu(cpu) = graph.device("eval")? else { return Ok(false) };
    if bytes.is_empty() || bytes.len() as u64 != term.bytes() {
        return Ok(false);
    }
    let place = Place { buffer: graph.buffers.items.len(), ty: term.ty, layout: Layout::contiguous(&term.shape) };
    let planned = cpu.plan(&graph.nodes, place.buffer + 1, &place, true)?;
    cpu.write(&planned, &graph.buffers.items, bytes).map(|()| true)
}

/// Writes a term to an array of its shape and type.
pub(crate) fn write(operation: &'static str, term: &Term, destination: &Array, witness: Witness) -> Result<()> {
    let mut graph = Graph::of(term);
    let place = place_of(destination, &mut graph);
    graph.device(operation)?;
    if let Some(steps) = destination.storage.evaluate(&graph.nodes, &graph.buffers.items, place, false)? {
        witness(steps, &graph.buffers.items);
    }
    Ok(())
}

/// What [`to_array`] would run under some limits, for a term that is not empty.
pub(crate) fn plan_of(term: &Term, limits: Limits) -> Result<Plan> {
    let graph = Graph::of(term);
    let mut sizes = graph.sizes();
    let place = Place { buffer: sizes.len(), ty: term.ty, layout: Layout::contiguous(&term.shape) };
    sizes.push(term.bytes());
    plan(&graph.nodes, &sizes, place, true, limits)
}

/// What [`write`] would run under some limits.
#[cfg(test)]
pub(crate) fn plan_of_write(term: &Term, destination: &Array, limits: Limits) -> Result<Plan> {
    let mut graph = Graph::of(term);
    let place = place_of(destination, &mut graph);
    plan(&graph.nodes, &graph.sizes(), place, false, limits)
}

/// Compiles the kernels that [`to_array`] would run.
pub(crate) fn prepare(term: &Term) -> Result<()> {
    let device = Graph::of(term).device("prepare")?;
    let Some(gpu) = device.as_gpu().filter(|_| term.bytes() > 0) else { return Ok(()) };
    device.check_size(term.bytes())?;
    gpu.compile(&plan_of(term, gpu.limits)?).map(drop)
}

/// Whether a term reads any of an array's memory.
pub(crate) fn reads(term: &Term, array: &Array) -> bool {
    let graph = Graph::of(term);
    let buffer = graph.buffers.find(&array.storage);
    graph.nodes.iter().any(|node| matches!(node.op, Op::Array(_)) && Some(node.buffer) == buffer)
}
