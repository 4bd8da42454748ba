//! Python's slices, and the checks that turn a caller's view into [`View`]s.

use std::ops::{Bound, RangeBounds};

use smallvec::{SmallVec, smallvec};

use crate::base::{
    error::{Result, ensure, error},
    layout::{Layout, Shape, View, broadcast_shapes, check_shape, count, resolve_axes, wrap_index},
};

/// What to take from one axis. [`s!`](crate::s) builds a list of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Slice {
    /// One index, which removes the axis. A negative one counts from the end.
    Index(isize),
    /// Python's `start:stop:step`. Bounds beyond the axis are clipped to it.
    Range {
        /// The first index; by default the end that `step` leaves from.
        start: Option<isize>,
        /// The index to stop before; by default past the other end.
        stop: Option<isize>,
        /// Any distance but zero.
        step: isize,
    },
    /// Python's `...`: all of as many axes as the other entries leave.
    Ellipsis,
    /// Python's `None`: a new axis of extent 1.
    NewAxis,
}

impl Slice {
    /// Sets the step of a range. An index stays as it is.
    #[must_use]
    pub fn step(self, step: isize) -> Self {
        match self {
            Self::Range { start, stop, .. } => Self::Range { start, stop, step },
            other => other,
        }
    }

    fn from_bounds<T: Copy>(range: &impl RangeBounds<T>, signed: impl Fn(T) -> isize) -> Self {
        let start = match range.start_bound() {
            Bound::Included(&start) => Some(signed(start)),
            _ => None,
        };
        let stop = match range.end_bound() {
            Bound::Excluded(&stop) => Some(signed(stop)),
            Bound::Included(&last) => signed(last).checked_add(1).filter(|&stop| stop != 0),
            Bound::Unbounded => None,
        };
        Self::Range { start, stop, step: 1 }
    }
}

impl From<std::ops::RangeFull> for Slice {
    fn from(_: std::ops::RangeFull) -> Self {
        Self::Range { start: None, stop: None, step: 1 }
    }
}

macro_rules! slices_from {
    ($($int:ty),*) => {$(
        impl From<$int> for Slice {
            fn from(index: $int) -> Self {
                Self::Index(isize::try_from(index).unwrap_or(isize::MAX))
            }
        }
        slices_from!($int: Range, RangeFrom, RangeTo, RangeInclusive, RangeToInclusive);
    )*};
    ($int:ty: $($range:ident),*) => {$(
        impl From<std::ops::$range<$int>> for Slice {
            fn from(range: std::ops::$range<$int>) -> Self {
                Self::from_bounds(&range, |index| isize::try_from(index).unwrap_or(isize::MAX))
            }
        }
    )*};
}

slices_from!(i32, isize, usize);

/// Lists [`Slice`]s with Python's meaning: `s![2..10;2, -1, ..;-1]` is `[2:10:2, -1, ::-1]`.
///
/// With a negative step the range still runs from its first bound to its second, so
/// `s![5..1;-1]` takes 5, 4, 3 and 2.
#[macro_export]
macro_rules! s {
    ($($range:expr $(; $step:expr)?),* $(,)?) => {
        &[$({
            #[allow(clippy::reversed_empty_ranges)]
            let slice = $crate::Slice::from($range)$(.step($step))?;
            slice
        }),*]
    };
}

pub(crate) type Views = SmallVec<[View; 3]>;

/// A layout after some views. Only a reshape can fail.
pub(crate) fn viewed(layout: &Layout, views: &[View]) -> Result<Layout> {
    let mut viewed = layout.clone();
    for view in views {
        ensure!(
            viewed.apply(view),
            Shape,
            "reshape",
            "this view of {:?} is not packed enough to be seen as {:?}; copy it first",
            &layout.shape[..],
            view.shape(&viewed.shape)
        );
    }
    Ok(viewed)
}

pub(crate) fn slice(shape: &[usize], slices: &[Slice]) -> Result<Views> {
    let used = slices.iter().filter(|s| matches!(s, Slice::Index(_) | Slice::Range { .. })).count();
    ensure!(used <= shape.len(), Index, "slice", "{used} indices are too many for {shape:?}");
    let ellipses = slices.iter().filter(|&&s| s == Slice::Ellipsis).count();
    ensure!(ellipses <= 1, Index, "slice", "only one ellipsis is allowed");

    let (mut views, mut result, mut axis) = (Views::new(), Shape::new(), 0);
    for &slice in slices {
        match slice {
            Slice::NewAxis => result.push(1),
            Slice::Ellipsis => {
                let skipped = &shape[axis..][..shape.len() - used];
                result.extend_from_slice(skipped);
                axis += skipped.len();
            }
            Slice::Index(index) => {
                views.push(View::range(axis, resolve_index("slice", index, shape, axis)?, 1));
                axis += 1;
            }
            Slice::Range { start, stop, step } => {
                ensure!(step != 0, Argument, "slice", "the step of axis {axis} is zero");
                let (start, step, len) = clip(start, stop, step, shape[axis] as i64);
                views.push(View::Slice { axis, start, step, len });
                result.push(len);
                axis += 1;
            }
        }
    }
    result.extend_from_slice(&shape[axis..]);
    check_shape("slice", &result)?;
    if slices.iter().any(|s| matches!(s, Slice::Index(_) | Slice::NewAxis)) {
        views.push(View::Reshape(result));
    }
    Ok(views)
}

pub(crate) fn resolve_index(operation: &'static str, index: isize, shape: &[usize], axis: usize) -> Result<usize> {
    wrap_index(index, shape[axis])
        .ok_or_else(|| error!(Index, operation, "index {index} is out of range for axis {axis} of {shape:?}"))
}

/// The first index, step and length of a range. Neither reaches beyond the axis.
fn clip(start: Option<isize>, stop: Option<isize>, step: isize, extent: i64) -> (i64, i64, usize) {
    let step = (step as i64).clamp(-extent.max(1), extent.max(1));
    let (first, end) = if step > 0 { (0, extent) } else { (extent - 1, -1) };
    let bound = |index: isize| {
        let index = index as i64 + if index < 0 { extent } else { 0 };
        index.clamp(first.min(end), first.max(end))
    };
    let (start, stop) = (start.map_or(first, bound), stop.map_or(end, bound));
    match (((stop - start) * step.signum()).max(0) as usize).div_ceil(step.unsigned_abs() as usize) {
        0 => (0, 1, 0),
        1 => (start, 1, 1),
        len => (start, step, len),
    }
}

pub(crate) fn flip(shape: &[usize], axes: &[isize]) -> Result<Views> {
    let axes = resolve_axes("flip", axes, shape.len())?;
    Ok(axes.into_iter().map(|axis| View::flip(axis, shape[axis])).collect())
}

pub(crate) fn permute(shape: &[usize], axes: &[isize]) -> Result<Views> {
    ensure!(axes.len() == shape.len(), Shape, "permute", "{axes:?} must name every axis of {shape:?} once");
    Ok(smallvec![View::Permute(resolve_axes("permute", axes, shape.len())?)])
}

pub(crate) fn reshape(shape: &[usize], new: &[usize]) -> Result<Views> {
    check_shape("reshape", new)?;
    let (have, want) = (count(shape), count(new));
    ensure!(have == want, Shape, "reshape", "{shape:?} has {have} elements, but {new:?} has {want}");
    Ok(smallvec![View::Reshape(new.into())])
}

pub(crate) fn broadcast(operation: &'static str, shape: &[usize], new: &[usize]) -> Result<Views> {
    check_shape(operation, new)?;
    let fits = broadcast_shapes(operation, shape, new)?[..] == *new;
    ensure!(fits, Shape, operation, "cannot broadcast {shape:?} to {new:?}");
    Ok(smallvec![View::Broadcast(new.into())])
}

pub(crate) fn rot90(shape: &[usize], turns: isize) -> Result<Views> {
    ensure!(shape.len() >= 2, Shape, "rot90", "{shape:?} has fewer than two axes");
    let swap = View::Permute([1, 0].into_iter().chain(2..shape.len()).collect());
    let flip = |axis: usize| View::flip(axis, shape[axis]);
    Ok(match turns.rem_euclid(4) {
        0 => smallvec![],
        1 => smallvec![flip(1), swap],
        2 => smallvec![flip(0), flip(1)],
        _ => smallvec![flip(0), swap],
    })
}
