//! Decides which nodes of a graph share a pass over memory, and what is known of their values.
//!
//! An engine asks a [`Fuser`] for the program that computes a node. That program takes in as much
//! of the graph as a pass has capacity for. Each node that it leaves out gets a temporary buffer,
//! which the engine must fill by an earlier pass.

mod axes;
mod cache;
mod emit;
mod filter;
mod fused;
mod magnitude;
mod nested;
mod reach;
mod region;
mod source;
mod tabulate;
mod unroll;

use smallvec::SmallVec;

use crate::{
    base::{
        dtype::Ty,
        layout::{Layout, count},
    },
    graph::{Node, Op, Place, sampler::TABLES},
};

pub(crate) use self::{
    cache::{PlanCache, Planned},
    filter::{Filter, Part},
    fused::{Fused, Guards, Operand, Origin, Table},
    magnitude::{Magnitude, magnitudes},
    reach::{MAX_SPREAD_BYTES, are_neighbours},
    region::{Loops, MAX_LIST_BYTES, MAX_SOFTWARE_COPIES},
    source::{Sample, Source},
    tabulate::Tabulated,
};

/// What one pass can read.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Capacity {
    /// The buffers that it reads, besides the destination.
    pub sources: usize,
    /// The longest buffer that it reaches all of.
    pub whole_bytes: u64,
    /// How much it reaches of a longer one, wherever that part starts.
    pub window_bytes: u64,
    /// The most elements that it can number.
    pub positions: usize,
}

/// A buffer that passes name by number: first the caller's, then temporaries.
#[derive(Debug)]
pub(crate) struct Buffer {
    pub bytes: u64,
    /// The node that fills it, if that is an [`Op::Constant`]. No pass writes such a buffer.
    pub constant: Option<usize>,
}

pub(crate) struct Fuser<'a> {
    nodes: &'a [Node<'a>],
    capacity: Capacity,
    /// The buffer of each node that some pass reads from memory.
    temporaries: SmallVec<[Option<usize>; 8]>,
    /// How the node of each sample and filter reads its image.
    sources: Vec<(usize, Source)>,
    pub buffers: SmallVec<[Buffer; 4]>,
}

impl<'a> Fuser<'a> {
    /// `sizes` are the bytes of the caller's buffers.
    pub fn new(nodes: &'a [Node<'a>], sizes: &[u64], capacity: Capacity) -> Self {
        let buffers = sizes.iter().map(|&bytes| Buffer { bytes, constant: None }).collect();
        let temporaries = SmallVec::from_elem(None, nodes.len());
        let mut fuser = Self { nodes, capacity, temporaries, sources: Vec::new(), buffers };
        fuser.choose_sources();
        fuser
    }

    /// How a sample or a filter reads its image; `None` if it has to take that in tiles.
    fn source(&self, sample: usize) -> Option<&Source> {
        self.sources.iter().find(|(node, _)| *node == sample).map(|(_, source)| source)
    }

    /// The kernel that computes a sample from another source than its own, unless it needs more bindings.
    pub fn fuse_with_source(&mut self, sample: usize, source: Source) -> Option<Fused> {
        self.sources.insert(0, (sample, source));
        let fused = self.fuse_unrefined_root(sample);
        self.sources.remove(0);
        fused
    }

    /// The kernel that computes a part of a filter, from a source that holds just that part.
    pub fn fuse_part(&mut self, node: usize, source: Source, part: Part) -> Fused {
        let mut fused = Fused { filters: vec![self.filter(node, source, part)], ..Fused::default() };
        fused.load(Origin::Filter(0), self.nodes[node].ty, part.layout(), Guards::default());
        fused
    }

    /// Whether a pass reads this node from a temporary that another pass has to fill.
    pub fn is_awaited(&self, node: usize) -> bool {
        self.temporaries[node].is_some() && !matches!(self.nodes[node].op, Op::Constant(_))
    }

    /// A packed place in a new temporary.
    pub fn scratch(&mut self, ty: Ty, shape: &[usize]) -> Place {
        let bytes = count(shape) as u64 * ty.size() as u64;
        self.buffers.push(Buffer { bytes, constant: None });
        Place { buffer: self.buffers.len() - 1, ty, layout: Layout::contiguous(shape) }
    }

    /// The packed place of a node's value, which is then due to be written.
    pub fn temporary(&mut self, index: usize) -> Place {
        let node = &self.nodes[index];
        if let Some(buffer) = self.temporaries[index] {
            return Place { buffer, ty: node.ty, layout: Layout::contiguous(node.shape) };
        }
        let place = self.scratch(node.ty, node.shape);
        self.temporaries[index] = Some(place.buffer);
        if let Op::Constant(_) = node.op {
            self.buffers[place.buffer].constant = Some(index);
        }
        place
    }

    /// Has passes read each input of a node from a packed temporary. Returns whether that is news.
    pub fn pack_inputs(&mut self, index: usize) -> bool {
        let inputs = &self.nodes[index].inputs;
        let is_news = inputs.iter().any(|&input| self.temporaries[input].is_none());
        inputs.iter().for_each(|&input| drop(self.temporary(input)));
        is_news
    }

    /// Where a node's value already lies in one of the caller's buffers.
    fn in_memory(&self, index: usize) -> Option<Place> {
        let node = &self.nodes[index];
        let array = if let Op::Reinterpret = node.op { &self.nodes[node.inputs[0]] } else { node };
        let Op::Array(layout) = array.op else { return None };
        let (from, to) = (array.ty.size(), node.ty.size());
        let layout = if from == to { layout.clone() } else { layout.resized(from, to)? };
        Some(Place { buffer: array.buffer, ty: node.ty, layout })
    }

    /// The most elements of a type that a pass is sure to reach, wherever they start.
    pub fn window(&self, ty: Ty) -> usize {
        (self.capacity.window_bytes as usize / ty.size()).min(self.capacity.positions)
    }

    /// Whether a pass is sure to reach all of a node's elements, when they are packed.
    fn reaches(&self, node: usize) -> bool {
        count(self.nodes[node].shape) <= self.window(self.nodes[node].ty)
    }

    /// Likewise for the tables of a sample or a filter.
    pub fn reaches_tables(&self, sample: usize) -> bool {
        TABLES.iter().all(|&table| self.reaches(self.nodes[sample].inputs[table]))
    }

    /// Whether a pass reaches only a window of a buffer.
    pub fn oversized(&self, buffer: usize) -> bool {
        self.buffers[buffer].bytes > self.capacity.whole_bytes
    }
}
