//! Finds what a dispatch binds of each buffer, and splits one that exceeds the device's limit.

use super::{Binding, CHUNK_BYTES, Planner};
use crate::{
    base::{dtype::Ty, layout::Layout},
    fuse::{Fused, Operand, Origin},
};

/// Shaders count elements and bytes in i32. This leaves them room to overshoot.
pub(super) const MAX_POSITIONS: i64 = 1 << 30;

impl Planner<'_> {
    /// The whole buffer if a binding holds it, else the part with these elements.
    pub(super) fn binding(&self, buffer: usize, ty: Ty, (low, high): (i64, i64)) -> Binding {
        let bytes = self.buffer_bytes(buffer);
        if !self.fuser.oversized(buffer) {
            return Binding { buffer, offset: 0, size: bytes };
        }
        // A stretched part of a concatenation may reach beyond its buffer, or miss it.
        let chunk = CHUNK_BYTES as u64;
        let clamp = |position: i64| (position.max(0) as u64).saturating_mul(ty.size() as u64).min(bytes);
        let offset = clamp(low).min(bytes - chunk) / self.limits.offset_alignment * self.limits.offset_alignment;
        Binding { buffer, offset, size: (clamp(high) - offset).next_multiple_of(chunk).max(chunk) }
    }

    /// The layout of an operand that reaches too far for one dispatch, if there is one.
    pub(super) fn misfit<'b>(&self, fused: &'b Fused) -> Option<&'b Layout> {
        let too_long = |operand: &&Operand| match operand.origin {
            Origin::Buffer(buffer) => self.exceeds_binding(buffer, operand.ty, &operand.layout),
            Origin::Filter(_) => false,
            _ => operand.layout.span().1 - operand.layout.span().0 > MAX_POSITIONS,
        };
        fused.operands.iter().find(too_long).map(|operand| &operand.layout)
    }

    pub(super) fn exceeds_binding(&self, buffer: usize, ty: Ty, layout: &Layout) -> bool {
        let span = layout.span().1 - layout.span().0;
        span > MAX_POSITIONS || (self.fuser.oversized(buffer) && span > self.fuser.window(ty) as i64)
    }
}

/// Cuts the walk and the operands in two, across the axis on which `misfit` reaches furthest.
pub(super) fn halve(misfit: &Layout, fused: &Fused, walk: &Layout) -> [(Fused, Layout); 2] {
    let reach = |&axis: &usize| (misfit.shape[axis] as i64 - 1) * misfit.strides[axis].abs();
    let axis = (0..misfit.shape.len()).max_by_key(reach).unwrap_or(0);
    let extent = walk.shape[axis];
    // A long axis is cut between chunks, so that the second half is as aligned as the first.
    let half = if extent > 4 * CHUNK_BYTES { (extent / 2).next_multiple_of(CHUNK_BYTES) } else { extent / 2 };
    [(0, half), (half, extent - half)].map(|(start, len)| {
        let (mut fused, mut walk) = (fused.clone(), walk.clone());
        fused.layouts().chain([&mut walk]).for_each(|layout| layout.slice(axis, start as i64, 1, len));
        (fused, walk)
    })
}
