//! Shapes, strides and the views that change them.

use std::ops::Range;

use smallvec::SmallVec;

use crate::base::error::{Result, ensure, error};

/// The most axes that an array can have.
pub(crate) const MAX_RANK: usize = 6;

/// The most elements in any shape, empty axes aside. Far beyond any device, it keeps every
/// offset and byte count clear of overflow.
const MAX_ELEMENTS: u64 = if usize::BITS < 64 { i32::MAX as u64 } else { 1 << 48 };

pub(crate) type Shape = SmallVec<[usize; MAX_RANK]>;

/// Refuses a shape with too many axes or elements.
pub(crate) fn check_shape(operation: &'static str, shape: &[usize]) -> Result<()> {
    let rank = shape.len();
    ensure!(rank <= MAX_RANK, Shape, operation, "{shape:?} has {rank} axes; the limit is {MAX_RANK}");
    let count = shape.iter().fold(1u64, |count, &n| count.saturating_mul(n.max(1) as u64));
    ensure!(count <= MAX_ELEMENTS, Shape, operation, "{shape:?} exceeds the limit of {MAX_ELEMENTS} elements");
    Ok(())
}

/// The number of elements in a shape that passed [`check_shape`].
pub(crate) fn count(shape: &[usize]) -> usize {
    shape.iter().product()
}

/// Resolves an index that may count from the end.
pub(crate) fn wrap_index(index: isize, extent: usize) -> Option<usize> {
    let index = if index < 0 { extent.checked_add_signed(index)? } else { index as usize };
    (index < extent).then_some(index)
}

/// Resolves an axis that may count from the end.
pub(crate) fn resolve_axis(operation: &'static str, axis: isize, rank: usize) -> Result<usize> {
    wrap_index(axis, rank)
        .ok_or_else(|| error!(Index, operation, "axis {axis} is out of range for an array of {rank} axes"))
}

/// Resolves a list of axes, refusing any that is named twice.
pub(crate) fn resolve_axes(operation: &'static str, axes: &[isize], rank: usize) -> Result<Shape> {
    let mut resolved = Shape::new();
    for &axis in axes {
        let axis = resolve_axis(operation, axis, rank)?;
        ensure!(!resolved.contains(&axis), Argument, operation, "{axes:?} names axis {axis} twice");
        resolved.push(axis);
    }
    Ok(resolved)
}

/// The shape that NumPy's broadcasting gives two shapes.
pub(crate) fn broadcast_shapes(operation: &'static str, a: &[usize], b: &[usize]) -> Result<Shape> {
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut shape = Shape::from_slice(long);
    for (extent, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        if *extent == 1 {
            *extent = other;
        } else if other != 1 && other != *extent {
            let hint = if long.len() == short.len() + 1 && long.starts_with(short) {
                format!("; to apply one value per pixel, reshape {short:?} to {:?}", [short, &[1]].concat())
            } else {
                String::new()
            };
            return Err(error!(
                Shape,
                operation, "cannot broadcast {a:?} with {b:?}: extents {extent} and {other} differ{hint}"
            ));
        }
    }
    check_shape(operation, &shape)?;
    Ok(shape)
}

/// One change of indices that moves no data.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum View {
    /// Index `i` of `axis` reads index `start + i * step`.
    Slice {
        axis: usize,
        start: i64,
        step: i64,
        len: usize,
    },
    /// Axis `i` is the old axis `axes[i]`.
    Permute(Shape),
    Broadcast(Shape),
    Reshape(Shape),
}

impl View {
    /// Indices `start..start + len` of an axis.
    pub fn range(axis: usize, start: usize, len: usize) -> Self {
        Self::Slice { axis, start: start as i64, step: 1, len }
    }

    /// An axis of extent `len`, backwards.
    pub fn flip(axis: usize, len: usize) -> Self {
        Self::Slice { axis, start: len.saturating_sub(1) as i64, step: -1, len }
    }

    /// What becomes of a shape.
    pub fn shape(&self, old: &[usize]) -> Shape {
        match self {
            Self::Slice { axis, len, .. } => with_extent(old, *axis, *len),
            Self::Permute(axes) => axes.iter().map(|&axis| old[axis]).collect(),
            Self::Broadcast(shape) | Self::Reshape(shape) => shape.clone(),
        }
    }
}

/// A shape with one extent replaced.
pub(crate) fn with_extent(shape: &[usize], axis: usize, extent: usize) -> Shape {
    let mut shape = Shape::from_slice(shape);
    shape[axis] = extent;
    shape
}

/// Where each index lies: `offset + Σ index[k] * strides[k]`, in elements.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub shape: Shape,
    pub strides: SmallVec<[i64; MAX_RANK]>,
    pub offset: i64,
}

/// A small vector clones item by item, and every operation clones several layouts.
impl Clone for Layout {
    fn clone(&self) -> Self {
        Self {
            shape: Shape::from_slice(&self.shape),
            strides: SmallVec::from_slice(&self.strides),
            offset: self.offset,
        }
    }
}

impl Layout {
    /// Tightly packed in NumPy's C order.
    pub fn contiguous(shape: &[usize]) -> Self {
        let mut strides = SmallVec::from_elem(1, shape.len());
        for axis in (1..shape.len()).rev() {
            strides[axis - 1] = strides[axis] * shape[axis].max(1) as i64;
        }
        Self { shape: Shape::from_slice(shape), strides, offset: 0 }
    }

    /// Each index's position is its own entry for one axis.
    pub fn of_axis(shape: &[usize], axis: usize) -> Self {
        let strides = (0..shape.len()).map(|other| (other == axis).into()).collect();
        Self { shape: Shape::from_slice(shape), strides, offset: 0 }
    }

    pub fn count(&self) -> usize {
        count(&self.shape)
    }

    /// Extent and stride of each axis that has more than one index.
    pub fn long_axes(&self) -> impl DoubleEndedIterator<Item = (i64, i64)> {
        let axes = self.shape.iter().zip(&self.strides);
        axes.filter(|&(&extent, _)| extent > 1).map(|(&extent, &stride)| (extent as i64, stride))
    }

    pub fn is_contiguous(&self) -> bool {
        let next = |packed, (extent, stride)| (stride == packed).then_some(packed * extent);
        self.long_axes().rev().try_fold(1, next).is_some()
    }

    /// Whether every index has the same place.
    pub fn is_uniform(&self) -> bool {
        self.long_axes().all(|(_, stride)| stride == 0)
    }

    /// Whether both put every index in the same place.
    pub fn coincides(&self, other: &Self) -> bool {
        self.offset == other.offset && self.shape == other.shape && self.long_axes().eq(other.long_axes())
    }

    /// The lowest position, and one past the highest.
    pub fn span(&self) -> (i64, i64) {
        self.long_axes().fold((self.offset, self.offset + 1), |(low, high), (extent, stride)| {
            let reach = (extent - 1) * stride;
            (low + reach.min(0), high + reach.max(0))
        })
    }

    /// Whether each axis steps over everything that the finer ones span, so that no two
    /// indices share a place. Every view but a broadcast keeps this.
    pub fn is_nested(&self) -> bool {
        let mut axes: SmallVec<[_; MAX_RANK]> = self.long_axes().map(|(n, stride)| (stride.abs(), n)).collect();
        axes.sort_unstable();
        let next = |span, (stride, n)| (stride >= span).then_some(span + (n - 1) * stride);
        self.count() == 0 || axes.into_iter().try_fold(1, next).is_some()
    }

    /// Applies a view. Only a reshape can fail, and then nothing changes.
    #[must_use]
    pub fn apply(&mut self, view: &View) -> bool {
        match view {
            &View::Slice { axis, start, step, len } => self.slice(axis, start, step, len),
            View::Permute(axes) => self.permute(axes),
            View::Broadcast(shape) => self.broadcast(shape),
            View::Reshape(shape) => return self.reshape(shape),
        }
        true
    }

    pub fn slice(&mut self, axis: usize, start: i64, step: i64, len: usize) {
        self.offset += start * self.strides[axis];
        self.strides[axis] *= step;
        self.shape[axis] = len;
    }

    /// Keeps a range of each axis.
    pub fn narrow(&mut self, ranges: &[Range<usize>]) {
        ranges.iter().enumerate().for_each(|(axis, range)| self.slice(axis, range.start as i64, 1, range.len()));
    }

    pub fn permute(&mut self, axes: &[usize]) {
        self.strides = axes.iter().map(|&axis| self.strides[axis]).collect();
        self.shape = axes.iter().map(|&axis| self.shape[axis]).collect();
    }

    pub fn broadcast(&mut self, shape: &[usize]) {
        let added = shape.len() - self.shape.len();
        let stride = |axis: usize| match axis.checked_sub(added) {
            Some(old) if self.shape[old] == shape[axis] => self.strides[old],
            _ => 0,
        };
        self.strides = (0..shape.len()).map(stride).collect();
        self.shape = Shape::from_slice(shape);
    }

    /// Deals the old axes out to the new ones, innermost first, joining old axes where a new
    /// one needs more than is left.
    fn reshape(&mut self, shape: &[usize]) -> bool {
        let mut strides = Self::contiguous(shape).strides;
        if self.count() != 0 {
            let mut old = self.long_axes().rev();
            let (mut left, mut stride) = (1, 1);
            for (new, &extent) in strides.iter_mut().zip(shape).rev() {
                while left % extent as i64 != 0 {
                    match old.next() {
                        Some(axis) if left == 1 => (left, stride) = axis,
                        Some((n, outer)) if outer == stride * left => left *= n,
                        _ => return false,
                    }
                }
                *new = stride;
                stride *= extent as i64;
                left /= extent as i64;
            }
        }
        (self.shape, self.strides) = (Shape::from_slice(shape), strides);
        true
    }

    /// The same bytes as elements of another size, which rescales the last axis.
    /// `None` unless that axis is packed and everything is aligned to the new size.
    pub fn resized(&self, from: usize, to: usize) -> Option<Self> {
        let (from, to) = (from as i64, to as i64);
        let scale = |n: i64| (n * from % to == 0).then_some(n * from / to);
        let last = self.shape.len().checked_sub(1)?;
        if self.shape[last] > 1 && self.strides[last] != 1 {
            return None;
        }
        let outer = self.strides[..last].iter().map(|&stride| scale(stride));
        Some(Self {
            shape: with_extent(&self.shape, last, scale(self.shape[last] as i64)? as usize),
            strides: outer.chain([Some(1)]).collect::<Option<_>>()?,
            offset: scale(self.offset)?,
        })
    }
}
