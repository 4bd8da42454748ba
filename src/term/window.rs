//! Reads the neighbourhood of each element of an image.

use super::{Term, formula, gather::Coordinate};
use crate::{
    base::{error::Result, layout::Layout},
    graph::TableFunc,
};

/// A set of taps around a centre. Near an edge the centre moves inwards until all of them are inside.
pub(crate) struct Window<'a> {
    /// The image's rows and columns, which are longer than the taps reach.
    pub axes: [usize; 2],
    /// Each tap's distance from the centre, down and across.
    pub taps: &'a [[isize; 2]],
}

impl Window<'_> {
    /// The row (side 0) or column (side 1) of each element's centre, as i32 that broadcast to an image.
    pub fn centres(&self, operation: &'static str, shape: &[usize], side: usize) -> Result<Term> {
        let (axis, distances) = (self.axes[side], || self.taps.iter().map(|tap| tap[side] as f64));
        let (first, last) =
            (-distances().fold(0.0, f64::min), shape[axis] as f64 - 1.0 - distances().fold(0.0, f64::max));
        formula::map(operation, [&Term::indices(shape, axis)], |[index]| index.max(first).min(last))
    }

    /// The taps of each element of an image, along a new last axis.
    pub fn gather(&self, operation: &'static str, image: &Term) -> Result<Term> {
        let mut coordinates: Vec<_> = (0..image.shape.len()).map(Coordinate::Axis).collect();
        for side in 0..2 {
            coordinates[self.axes[side]] = Coordinate::Computed(self.centres(operation, &image.shape, side)?);
        }
        let centres = image.places(operation, &image.shape, &coordinates)?.with_axis(image.shape.len());
        let strides = Layout::contiguous(&image.shape).strides;
        let distance = |tap: &[isize; 2]| tap[0] as i64 * strides[self.axes[0]] + tap[1] as i64 * strides[self.axes[1]];
        let distances = self.taps.iter().map(|tap| centres.ty.encode_int(distance(tap)));
        let distances = Term::constant(centres.ty, &[self.taps.len()], distances)?;
        let places = formula::map(operation, [&centres, &distances], |[centre, distance]| centre + distance)?;
        Ok(image.look_up(TableFunc::Entry, &places))
    }
}
