//! Layouts whose axes are each made of several.
//!
//! A reshape may join axes that do not follow each other in memory, as when the 2 × 2 blocks of a
//! video frame become its rows and columns. No strides describe that, but a kernel can keep the
//! parts apart, and walk a finer shape than its result's.

use smallvec::SmallVec;

use crate::base::layout::{Layout, MAX_RANK, Shape, View};

/// The extent and stride of each part of an axis, outermost first.
type Parts = SmallVec<[(usize, i64); 2]>;

pub(super) struct Nested {
    axes: Vec<Parts>,
    offset: i64,
}

impl Nested {
    pub fn new(layout: &Layout) -> Self {
        let axes = layout.shape.iter().zip(&layout.strides).map(|(&extent, &stride)| [(extent, stride)][..].into());
        Self { axes: axes.collect(), offset: layout.offset }
    }

    /// The layout with an axis for each part.
    pub fn fine(&self) -> Layout {
        let (shape, strides) = self.axes.iter().flatten().copied().unzip();
        Layout { shape, strides, offset: self.offset }
    }

    /// `None` where a view would cut across the parts.
    pub fn apply(&mut self, view: &View) -> Option<()> {
        match view {
            &View::Slice { axis, start, step, len } => self.slice(axis, start, step, len)?,
            View::Permute(axes) => self.axes = axes.iter().map(|&axis| self.axes[axis].clone()).collect(),
            View::Broadcast(shape) => {
                let added = shape.len() - self.axes.len();
                let parts = |(axis, &extent): (usize, &usize)| match axis.checked_sub(added) {
                    Some(old) if extent_of(&self.axes[old]) == extent => self.axes[old].clone(),
                    _ => [(extent, 0)][..].into(),
                };
                self.axes = shape.iter().enumerate().map(parts).collect();
            }
            View::Reshape(shape) => self.reshape(shape)?,
        }
        Some(())
    }

    /// A slice either takes whole steps of the outermost part, or keeps to one index of the others.
    fn slice(&mut self, axis: usize, mut start: i64, mut step: i64, len: usize) -> Option<()> {
        let parts = &mut self.axes[axis];
        let inner = extent_of(&parts[1..]) as i64;
        if step % inner == 0 || len == 1 {
            for (extent, stride) in parts.drain(1..).rev() {
                self.offset += start.rem_euclid(extent as i64) * stride;
                start = start.div_euclid(extent as i64);
            }
            self.offset += start * parts[0].1;
            parts[0] = (len, parts[0].1 * (step / inner));
            return Some(());
        }
        if step == -1 {
            for (extent, stride) in parts.iter_mut() {
                self.offset += (*extent as i64 - 1) * *stride;
                *stride = -*stride;
            }
            (start, step) = (extent_of(parts) as i64 - 1 - start, 1);
        }
        (step == 1 && start % inner == 0 && len as i64 % inner == 0).then(|| {
            self.offset += start / inner * parts[0].1;
            parts[0].0 = len / inner as usize;
        })
    }

    /// Deals the parts out to the new axes, innermost first.
    fn reshape(&mut self, shape: &[usize]) -> Option<()> {
        let mut left: Vec<(usize, i64)> = Vec::new();
        for &(extent, stride) in self.axes.iter().flatten().filter(|&&(extent, _)| extent > 1) {
            match left.last_mut() {
                Some(outer) if outer.1 == stride * extent as i64 => *outer = (outer.0 * extent, stride),
                _ => left.push((extent, stride)),
            }
        }
        self.axes = vec![Parts::new(); shape.len()];
        for (parts, &extent) in self.axes.iter_mut().zip(shape).rev() {
            let mut wanted = extent;
            while wanted > 1 {
                let (available, stride) = left.pop()?;
                let taken = wanted.min(available);
                if wanted.max(available) % taken != 0 {
                    return None;
                }
                left.extend((available > taken).then(|| (available / taken, stride * taken as i64)));
                parts.insert(0, (taken, stride));
                wanted /= taken;
            }
            parts.extend((extent == 1).then_some((1, 0)));
        }
        Some(())
    }
}

fn extent_of(parts: &[(usize, i64)]) -> usize {
    parts.iter().map(|&(extent, _)| extent).product()
}

/// The coarsest shape that splits the axes of each of these, which have as many elements. `None` if there
/// is none, or a kernel could not walk it.
pub(super) fn common_refinement<'a>(shapes: impl Iterator<Item = &'a [usize]>) -> Option<Shape> {
    // The elements that each axis spans, with all those inside it.
    let mut spans = vec![1];
    for shape in shapes {
        spans.extend((0..shape.len()).map(|axis| shape[axis..].iter().product::<usize>()));
    }
    spans.sort_unstable();
    spans.dedup();
    let extents = spans.windows(2).rev().map(|pair| (pair[1] % pair[0] == 0).then(|| pair[1] / pair[0]));
    extents.collect::<Option<Shape>>().filter(|shape| shape.len() <= MAX_RANK)
}
