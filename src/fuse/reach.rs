//! Counts the bindings that a region's loads take.
//!
//! Loads from a buffer share one. Of a buffer that is too long to bind whole, only neighbours share:
//! the channels of the same pixels, or nearly the same elements.

#![deny(clippy::wildcard_enum_match_arm)]

use smallvec::SmallVec;

use super::{
    Fused, Fuser, Operand,
    region::{Item, MAX_LIST_BYTES, Mask, Region},
};
use crate::{
    base::layout::Layout,
    graph::{Op, Place},
};

/// The most elements between two neighbours.
const MAX_GAP: i64 = 16;
/// How much further than one load a chain of neighbours can reach: there are 32 at most, of 8 bytes.
pub(crate) const MAX_SPREAD_BYTES: u64 = 32 * 8 * MAX_GAP as u64;

/// Whether two layouts differ only by a short distance.
pub(crate) fn are_neighbours(a: &Layout, b: &Layout) -> bool {
    a.shape == b.shape && a.strides == b.strides && (a.offset - b.offset).abs() <= MAX_GAP
}

impl Fused {
    /// The span of an operand together with its neighbours, and theirs.
    pub fn reach(&self, operand: &Operand) -> (i64, i64) {
        let is_alike = |other: &&Operand| (&other.origin, other.ty) == (&operand.origin, operand.ty);
        let mut layouts: SmallVec<[_; 8]> = self.operands.iter().filter(is_alike).map(|other| &other.layout).collect();
        layouts.retain(|layout| layout.strides == operand.layout.strides);
        layouts.sort_by_key(|layout| layout.offset);
        let chain = layouts.chunk_by(|a, b| are_neighbours(a, b)).find(|chain| chain.contains(&&operand.layout));
        chain.map_or(operand.layout.span(), |chain| (chain[0].span().0, chain[chain.len() - 1].span().1))
    }
}

/// The memory that a load reads.
#[derive(PartialEq)]
enum Memory {
    /// One of the caller's buffers.
    Buffer(usize),
    /// The temporary that this node has, or will get.
    Temporary(usize),
}

impl Fuser<'_> {
    /// Whether an item is read from its node's temporary, though it could be read where it is.
    /// A node gets one if its own strides do not allow a reshape, or take too many bindings.
    pub(super) fn is_repacked(&self, item: &Item) -> bool {
        self.temporaries[item.node].is_some() && item.context.is_some()
    }

    /// Where an item is read from, if that is one of the caller's buffers.
    pub(super) fn in_place(&self, item: &Item) -> Option<Place> {
        self.in_memory(item.node).filter(|_| !self.is_repacked(item))
    }

    /// An upper bound on a region's read-only bindings.
    pub(super) fn bindings(&self, region: &Region) -> usize {
        let flags = region.masks.iter().filter(|mask| matches!(mask, Mask::Flag { .. })).count();
        let mut bindings = region.tables.len() + flags + region.sample_bindings();
        let mut loads: SmallVec<[_; 8]> = SmallVec::new();
        for item in region.leaves().filter(|item| self.takes_a_binding(item)) {
            let node = &self.nodes[item.node];
            let (memory, is_oversized, layout) = match self.in_place(item) {
                Some(Place { buffer, layout, .. }) => (Memory::Buffer(buffer), self.oversized(buffer), layout),
                None => (Memory::Temporary(item.node), !self.reaches(item.node), Layout::contiguous(node.shape)),
            };
            let layout =
                is_oversized.then(|| region.resolve(layout, item.context).ok()).flatten().map(|own| own.layout);
            let shares = |(other_memory, ty, other): &(Memory, _, Option<Layout>)| {
                let is_near =
                    *ty == node.ty && layout.as_ref().zip(other.as_ref()).is_some_and(|(a, b)| are_neighbours(a, b));
                *other_memory == memory && (!is_oversized || is_near)
            };
            bindings += usize::from(!loads.iter().any(shares));
            loads.push((memory, node.ty, layout));
        }
        bindings
    }

    fn takes_a_binding(&self, item: &Item) -> bool {
        match self.nodes[item.node].op {
            Op::Position(_) => self.is_repacked(item),
            Op::Constant(bytes) => bytes.len() > MAX_LIST_BYTES,
            Op::Array(_)
            | Op::Reinterpret
            | Op::Map(_)
            | Op::Pixel(_)
            | Op::Custom(_)
            | Op::View(_)
            | Op::Concat(_)
            | Op::Choose(_)
            | Op::Lookup(_)
            | Op::Sample(_)
            | Op::Filter(_)
            | Op::Reduce(..)
            | Op::Count
            | Op::Scan(_)
            | Op::Objects(_) => true,
        }
    }
}
