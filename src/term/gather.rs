//! Reads an array at coordinates that are themselves computed.
//!
//! The array is a table, and so lies in memory. The coordinates fuse with what gives them, and the
//! elements with what follows.

use super::{Term, formula, operand::cast};
use crate::{
    base::{
        dtype::Ty,
        error::Result,
        layout::{Layout, count},
    },
    graph::{Op, TableFunc},
};

/// What a read finds along one axis of its source.
#[derive(Clone)]
pub(crate) enum Coordinate {
    /// The result's own index on the axis of this number.
    Axis(usize),
    /// Integers that broadcast to the result, and lie within the source's axis.
    Computed(Term),
}

impl Term {
    /// Each index's position in a layout, which takes no memory.
    pub fn positions(ty: Ty, layout: Layout) -> Self {
        let shape = layout.shape.clone();
        Self::new(Op::Position(layout), ty, &shape, [])
    }

    /// The i32 indices of one axis of a shape, with an extent of 1 on the others.
    pub fn indices(shape: &[usize], axis: usize) -> Self {
        let own: Vec<_> = (0..shape.len()).map(|other| if other == axis { shape[axis] } else { 1 }).collect();
        Self::positions(Ty::I32, Layout::of_axis(&own, axis))
    }

    /// A term of some shape, whose elements are this one's at a coordinate for each of its axes.
    pub fn gather(&self, operation: &'static str, shape: &[usize], coordinates: &[Coordinate]) -> Result<Self> {
        let places = self.places(operation, shape, coordinates)?;
        Ok(if count(shape) == 0 {
            Self::filled(self.ty, shape, 0).on_engine_of(self)
        } else {
            self.look_up(TableFunc::Entry, &places)
        })
    }

    /// Where those elements lie in this one, in C order.
    pub fn places(&self, operation: &'static str, shape: &[usize], coordinates: &[Coordinate]) -> Result<Self> {
        let ty = if count(&self.shape) <= i32::MAX as usize { Ty::I32 } else { Ty::I64 };
        let strides = Layout::contiguous(&self.shape).strides;
        let mut kept = Layout::contiguous(shape);
        kept.strides.fill(0);
        let mut computed = Vec::new();
        for (coordinate, stride) in coordinates.iter().zip(strides) {
            match coordinate {
                Coordinate::Axis(axis) => kept.strides[*axis] += stride,
                Coordinate::Computed(indices) => computed.push((cast(operation, indices, ty)?, stride as f64)),
            }
        }
        let is_first = kept.is_uniform() && !computed.is_empty();
        let start = if is_first { Self::filled(ty, shape, 0) } else { Self::positions(ty, kept) };
        computed.iter().try_fold(start, |places, (indices, stride)| {
            formula::map(operation, [&places, indices], |[place, index]| place + index * *stride)
        })
    }
}
