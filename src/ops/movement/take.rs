//! Chosen indices of an axis.

use super::join;
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{I8, U8},
            Ty,
        },
        error::{Result, ensure},
        layout::{View, check_shape, resolve_axis, with_extent},
        memory,
        slice::resolve_index,
    },
    ops::declaration::{A, Argument, Body, Example, Kind, Operation, required},
    term::{Term, formula, gather::Coordinate},
};

/// The longest list of indices that [`take`] reads as separate views, rather than through a table.
const FEW_INDICES: usize = 8;

/// The given indices of an axis, like NumPy's `take`: `take(&rgb, &[2, 1, 0], -1)` is BGR.
///
/// # Errors
///
/// Refuses an axis or an index that is out of range.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 3, 4], [4])?;
/// let result = wgpix::take(&a, &[3, 0, 0], 0).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [4, 1, 1]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn take(a: impl IntoExpr, indices: &[isize], axis: isize) -> Expr {
    let a = a.into_expr();
    Expr::new(|| {
        let a = a.term("take")?;
        let axis = resolve_axis("take", axis, a.shape.len())?;
        let mut resolved: Vec<i64> = memory::allocate(indices.len())?;
        for (slot, &index) in resolved.iter_mut().zip(indices) {
            *slot = resolve_index("take", index, &a.shape, axis)? as i64;
        }
        let indices = resolved;
        let (len, shape) = (indices.len(), with_extent(&a.shape, axis, indices.len()));
        check_shape("take", &shape)?;
        let step = if len > 1 { indices[1] - indices[0] } else { 1 };
        if indices.windows(2).all(|pair| pair[1] - pair[0] == step) {
            return Ok(a.clone().view(View::Slice { axis, start: indices.first().copied().unwrap_or(0), step, len }));
        }
        if shape.contains(&0) {
            return Ok(Term::filled(a.ty, &shape, 0).on_engine_of(a));
        }
        if len <= FEW_INDICES {
            return Ok(join(indices.iter().map(|&index| a.range(axis, index as usize, 1)), axis));
        }
        gather(a, &Term::constant(Ty::I64, &[len], indices.iter().map(|&index| index as u64))?, axis)
    })
}

/// Like [`take`], for integer indices on the device. Their axes replace `axis`; with none, they count as a
/// list of one. A negative index counts from the end, and one that is still outside is clamped.
///
/// # Errors
///
/// Refuses an axis that is out of range or empty, and indices that are no array of integers.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let (a, indices) = (engine.upload(&[1u8, 2, 3, 4], [4])?, engine.upload(&[-1, 0, 9], [3])?);
/// assert_eq!(wgpix::take_by(&a, &indices, 0).eval()?.to_vec::<u8>()?, [4, 1, 4]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn take_by(a: impl IntoExpr, indices: impl IntoExpr, axis: isize) -> Expr {
    let (a, indices) = (a.into_expr(), indices.into_expr());
    Expr::new(|| {
        let (a, indices) = (a.term("take")?, indices.term("take")?);
        let axis = resolve_axis("take", axis, a.shape.len())?;
        let (inside, is_empty) = (within("take", indices, a.shape[axis])?, indices.shape.contains(&0));
        ensure!(a.shape[axis] > 0 || is_empty, Index, "take", "axis {axis} of {:?} has no index to take", &a.shape[..]);
        gather(a, &if inside.shape.is_empty() { inside.with_axis(0) } else { inside }, axis)
    })
}

/// Indices on the device, which wrap once if they are negative, and are then clamped to an extent.
pub(in crate::ops) fn within(operation: &'static str, indices: &Term, extent: usize) -> Result<Term> {
    ensure!(!indices.ty.is_float(), Type, operation, "the indices are {}, but must be integers", indices.ty);
    let (ty, extent) = (if extent <= i32::MAX as usize { Ty::I32 } else { Ty::I64 }, extent as f64);
    formula::map(operation, [indices], |[index]| {
        let index = index.cast(ty);
        (index + extent).max(0).when(index.less(0), index.min(extent - 1.0))
    })
}

/// Replaces an axis by the axes of some indices that lie within it.
fn gather(a: &Term, indices: &Term, axis: usize) -> Result<Term> {
    let (before, after) = (&a.shape[..axis], &a.shape[axis + 1..]);
    let shape = [before, &indices.shape, after].concat();
    check_shape("take", &shape)?;
    let aligned = indices.clone().reshape(&[&indices.shape[..], &vec![1; after.len()]].concat());
    let (before, after) = (0..axis, shape.len() - after.len()..shape.len());
    let coordinates =
        before.map(Coordinate::Axis).chain([Coordinate::Computed(aligned)]).chain(after.map(Coordinate::Axis));
    a.gather("take", &shape, &coordinates.collect::<Vec<_>>())
}

pub(super) const TAKE: Operation = Operation {
    name: "take",
    doc: "The given indices of an axis: `take(rgb, [2, 1, 0], -1)` is BGR. Indices on the device stay there, and \
        their axes replace `axis`. They count from the end if negative, and are then clamped.",
    refuses: "an axis or a host index that is out of range",
    parameters: &[A, required("indices", Kind::IndicesOrArray), required("axis", Kind::Axis)],
    body: Body::Elements(|x| match x.get("indices")? {
        Argument::Array(indices) => Ok(take_by(x.expr("a")?, indices, x.get("axis")?)),
        _ => Ok(take(x.expr("a")?, &x.get::<Vec<_>>("indices")?, x.get("axis")?)),
    }),
    example: Example { arrays: &[("a", "[1, 2, 3, 4]", U8)], arguments: "a, [3, 0, 0], 0", result: "[4, 1, 1]" },
    samples: &[(&[U8], "a, [2, 1, 0, 0], -1"), (&[I8], "a, t, 1")],
};
