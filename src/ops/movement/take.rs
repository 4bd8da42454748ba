//! Chosen indices of an axis.

use super::concatenate;
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{DType::U8, Ty},
        layout::{Layout, View, check_shape, resolve_axis, with_extent},
        memory,
        slice::resolve_index,
    },
    graph::{Func, Op, TableFunc},
    ops::declaration::{A, Body, Example, Kind, Operation, required},
    term::{Term, recipe::Recipe},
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
            return Ok(concatenate(indices.iter().map(|&index| a.range(axis, index as usize, 1)), axis));
        }
        let mut others = Layout::contiguous(&a.shape);
        let stride = others.strides[axis];
        others.slice(axis, 0, 0, len);
        let offsets = indices.iter().map(|index| (index * stride) as u64);
        let offsets = Term::constant(Ty::I64, &with_extent(&vec![1; shape.len()], axis, len), offsets)?;
        let others = Term::new(Op::Position(others), Ty::I64, &shape, []);
        let positions = Recipe::of("take", [&others, &offsets], |recipe, args| recipe.call(Func::Add, Ty::I64, &args))?;
        Ok(a.look_up(TableFunc::Entry, &positions))
    })
}

pub(super) const TAKE: Operation = Operation {
    name: "take",
    doc: "The given indices of an axis: `take(rgb, [2, 1, 0], -1)` is BGR.",
    refuses: "an axis or an index that is out of range",
    parameters: &[A, required("indices", Kind::Indices), required("axis", Kind::Axis)],
    body: Body::Elements(|x| Ok(take(x.expr("a")?, &x.get::<Vec<_>>("indices")?, x.get("axis")?))),
    example: Example { arrays: &[("a", "[1, 2, 3, 4]", U8)], arguments: "a, [3, 0, 0], 0", result: "[4, 1, 1]" },
    samples: &[(&[U8], "a, [2, 1, 0, 0], -1")],
};
