//! Operations that only move elements, and so keep every bit.
//!
//! Nearly all of them are views laid end to end, which the planner fuses into a chain.

use super::{operators::builder, reduce::fold_tests};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::Ty,
        error::{Result, ensure, error},
        layout::{Layout, Shape, View, check_shape, resolve_axis, with_extent},
        slice::resolve_index,
    },
    graph::{Func, Op, TableFunc},
    term::{
        Term,
        mask::choose,
        operand::{Operand, common_type},
        recipe::Recipe,
    },
};

/// The longest list of indices that [`take`] reads as separate views, rather than through a table.
const FEW_INDICES: usize = 8;

/// Terms that differ only in one axis, end to end along it. There is at least one.
pub(super) fn concatenate(parts: impl IntoIterator<Item = Term>, axis: usize) -> Term {
    let mut parts: Vec<_> = parts.into_iter().collect();
    let (first, len) = (parts[0].clone(), parts.iter().map(|part| part.shape[axis]).sum());
    let shape = with_extent(&first.shape, axis, len);
    if shape.contains(&0) {
        return parts.iter().fold(Term::filled(first.ty, &shape, 0), Term::on_engine_of);
    }
    let empty: Vec<_> = parts.extract_if(.., |part| part.shape[axis] == 0).collect();
    let joined = if parts.len() == 1 { parts.remove(0) } else { Term::new(Op::Concat(axis), first.ty, &shape, parts) };
    // An array that has gone altogether still says which engine to use.
    empty.iter().filter(|part| !part.is_constant()).fold(joined, Term::on_engine_of)
}

/// Indices `start..start + len` of an axis of a fill that broadcasts to `shape`.
fn fill_part(fill: &Term, shape: &[usize], axis: usize, start: usize, len: usize) -> Term {
    let own_axis = (axis + fill.shape.len()).checked_sub(shape.len()).filter(|&own| fill.shape[own] != 1);
    own_axis.map_or_else(|| fill.clone(), |own| fill.range(own, start, len)).broadcast(&with_extent(shape, axis, len))
}

/// `a` moved along an axis. `entering(start, len)` gives the indices that it leaves.
fn shifted(a: &Term, axis: usize, amount: isize, entering: impl FnOnce(usize, usize) -> Term) -> Term {
    let gap = amount.unsigned_abs().min(a.shape[axis]);
    let kept = a.shape[axis] - gap;
    if amount >= 0 {
        concatenate([entering(0, gap), a.range(axis, 0, kept)], axis)
    } else {
        concatenate([a.range(axis, if kept == 0 { 0 } else { gap }, kept), entering(kept, gap)], axis)
    }
}

/// Moves elements `amount` indices up an axis, or down if it is negative. Zeros enter.
///
/// ```
/// let a = wgpix::Engine::new()?.upload(&[1u8, 2, 3, 4], [4])?;
/// assert_eq!(wgpix::shift(&a, 0, 1).low(9).eval()?.to_vec::<u8>()?, [9, 1, 2, 3]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn shift(a: impl IntoExpr, axis: isize, amount: isize) -> Shift {
    Shift { a: a.into_expr(), axis, amount, fills: [0.into(), 0.into()] }
}

/// A call of [`shift`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Shift {
    a: Expr,
    axis: isize,
    amount: isize,
    fills: [Expr; 2],
}

builder!(Shift);

impl Shift {
    /// What enters at index 0: a number, or a list for the last axis.
    pub fn low(mut self, low: impl IntoExpr) -> Self {
        self.fills[0] = low.into_expr();
        self
    }

    /// What enters at the last index: a number, or a list for the last axis.
    pub fn high(mut self, high: impl IntoExpr) -> Self {
        self.fills[1] = high.into_expr();
        self
    }

    fn build(self) -> Result<Term> {
        let a = self.a.term("shift")?;
        let axis = resolve_axis("shift", self.axis, a.shape.len())?;
        let [low, high] = self.fills.map(|fill| fill.operand()?.filling("shift", a.ty, &a.shape));
        let fill = [low?, high?][usize::from(self.amount < 0)].clone();
        Ok(shifted(a, axis, self.amount, |start, len| fill_part(&fill, &a.shape, axis, start, len)))
    }
}

/// Like [`shift`] for a field of vectors, but the edge vector repeats into the gap. Where that
/// is zero in every component, `low` or `high` enters instead: a number, or one per component.
pub fn shift_carry(
    a: impl IntoExpr,
    axis: isize,
    amount: isize,
    low: impl IntoExpr,
    high: impl IntoExpr,
) -> ShiftCarry {
    ShiftCarry { shift: shift(a, axis, amount).low(low).high(high), component_axis: 0 }
}

/// A call of [`shift_carry`].
#[derive(Debug, Clone)]
#[must_use]
pub struct ShiftCarry {
    shift: Shift,
    component_axis: isize,
}

builder!(ShiftCarry);

impl ShiftCarry {
    /// The axis of the vectors' components; by default 0, as in a planar field.
    pub fn component_axis(self, component_axis: isize) -> Self {
        Self { component_axis, ..self }
    }

    fn build(self) -> Result<Term> {
        const NAME: &str = "shift_carry";
        let Shift { a, axis, amount, fills } = self.shift;
        let a = a.term(NAME)?;
        let rank = a.shape.len();
        let (axis, components) = (resolve_axis(NAME, axis, rank)?, resolve_axis(NAME, self.component_axis, rank)?);
        ensure!(
            axis != components,
            Argument,
            NAME,
            "axis {axis} holds the components, so it cannot be the one shifted"
        );
        let count = a.shape[components];
        let [low, high] = fills.map(|fill| {
            let fill = fill.operand()?;
            if let Operand::Scalar(list) = &fill {
                let len = list.values.len();
                ensure!(
                    !list.is_list || len == count,
                    Shape,
                    NAME,
                    "a fill has {len} values, but the field has {count} components"
                );
            }
            let vector = fill.filling(NAME, a.ty, &[count])?.broadcast(&[count]);
            Ok(vector.reshape(&with_extent(&vec![1; rank], components, count)))
        });
        let fill = [low?, high?][usize::from(amount < 0)].clone();
        if a.shape.contains(&0) {
            return Ok(a.clone());
        }
        let edge = a.range(axis, if amount < 0 { a.shape[axis] - 1 } else { 0 }, 1);
        let nonzero = Recipe::of(NAME, [&edge], |recipe, [value]| recipe.nonzero(value))?;
        let carried = choose(NAME, &fold_tests(NAME, Func::Or, &nonzero, components)?, &edge, &fill)?;
        Ok(shifted(a, axis, amount, |_, len| carried.broadcast(&with_extent(&a.shape, axis, len))))
    }
}

/// Moves elements along an axis, and those that leave come back in, like NumPy's `roll`.
pub fn roll(a: impl IntoExpr, axis: isize, amount: isize) -> Expr {
    let a = a.into_expr();
    Expr::new(|| {
        let a = a.term("roll")?;
        let axis = resolve_axis("roll", axis, a.shape.len())?;
        let amount = amount.rem_euclid(a.shape[axis].max(1) as isize);
        Ok(shifted(a, axis, amount, |_, len| a.range(axis, if len == 0 { 0 } else { a.shape[axis] - len }, len)))
    })
}

/// Adds `(before, after)` zeros to each axis, like NumPy's `pad`. One pair serves every axis.
pub fn pad(a: impl IntoExpr, widths: &[(usize, usize)]) -> Pad {
    Pad { a: a.into_expr(), widths: widths.to_vec(), value: 0.into() }
}

/// A call of [`pad`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Pad {
    a: Expr,
    widths: Vec<(usize, usize)>,
    value: Expr,
}

builder!(Pad);

impl Pad {
    /// What to add: a number, or a list for the last axis of the result.
    pub fn value(self, value: impl IntoExpr) -> Self {
        Self { value: value.into_expr(), ..self }
    }

    fn build(self) -> Result<Term> {
        let a = self.a.term("pad")?;
        let (rank, given) = (a.shape.len(), self.widths.len());
        ensure!(
            given == rank || given == 1,
            Shape,
            "pad",
            "{:?} needs {rank} pairs of widths or one, not {given}",
            &a.shape[..]
        );
        let widths = |axis: usize| self.widths[axis % given];
        let grown = |axis: usize| a.shape[axis].saturating_add(widths(axis).0).saturating_add(widths(axis).1);
        let shape: Shape = (0..rank).map(grown).collect();
        check_shape("pad", &shape)?;
        let value = self.value.operand()?;
        ensure!(value.term().is_none(), Argument, "pad", "the value must be a number or a list, not an array");
        let value = value.filling("pad", a.ty, &shape)?;
        // The last axis goes first, so that a list fits it from then on.
        Ok((0..rank).rfold(a.clone(), |inner, axis| {
            let (before, after) = widths(axis);
            let whole = with_extent(&inner.shape, axis, shape[axis]);
            let part = |start, len| fill_part(&value, &whole, axis, start, len);
            concatenate([part(0, before), inner, part(if after == 0 { 0 } else { shape[axis] - after }, after)], axis)
        }))
    }
}

/// The given indices of an axis, like NumPy's `take`: `take(&rgb, &[2, 1, 0], -1)` is BGR.
pub fn take(a: impl IntoExpr, indices: &[isize], axis: isize) -> Expr {
    let a = a.into_expr();
    Expr::new(|| {
        let a = a.term("take")?;
        let axis = resolve_axis("take", axis, a.shape.len())?;
        let indices = indices.iter().map(|&index| Ok(resolve_index("take", index, &a.shape, axis)? as i64));
        let indices = indices.collect::<Result<Vec<_>>>()?;
        let (len, shape) = (indices.len(), with_extent(&a.shape, axis, indices.len()));
        check_shape("take", &shape)?;
        let step = if len > 1 { indices[1] - indices[0] } else { 1 };
        if indices.windows(2).all(|pair| pair[1] - pair[0] == step) {
            return Ok(a.clone().view(View::Slice { axis, start: indices.first().copied().unwrap_or(0), step, len }));
        }
        if len <= FEW_INDICES || shape.contains(&0) {
            return Ok(concatenate(indices.iter().map(|&index| a.range(axis, index as usize, 1)), axis));
        }
        let mut others = Layout::contiguous(&a.shape);
        let stride = others.strides[axis];
        others.slice(axis, 0, 0, len);
        let offsets = indices.iter().map(|index| (index * stride) as u64);
        let offsets = Term::constant(Ty::I64, &with_extent(&vec![1; shape.len()], axis, len), offsets);
        let others = Term::new(Op::Position(others), Ty::I64, &shape, []);
        let positions = Recipe::of("take", [&others, &offsets], |recipe, args| recipe.call(Func::Add, Ty::I64, &args))?;
        Ok(a.look_up(TableFunc::Entry, &positions))
    })
}

/// Arrays of one shape and type along a new axis, like NumPy's `stack`.
pub fn stack<T: IntoExpr>(arrays: impl IntoIterator<Item = T>, axis: isize) -> Expr {
    Expr::new(|| {
        let parts =
            arrays.into_iter().map(|array| array.into_expr().term("stack").cloned()).collect::<Result<Vec<_>>>()?;
        let first = parts.first().ok_or_else(|| error!(Argument, "stack", "there are no arrays to stack"))?;
        for part in &parts {
            common_type("stack", &[&Operand::Term(first.clone()), &Operand::Term(part.clone())])?;
            ensure!(
                part.shape == first.shape,
                Shape,
                "stack",
                "the shapes {:?} and {:?} differ",
                &first.shape[..],
                &part.shape[..]
            );
        }
        let mut shape = first.shape.clone();
        let axis = resolve_axis("stack", axis, shape.len() + 1)?;
        shape.insert(axis, 1);
        check_shape("stack", &with_extent(&shape, axis, parts.len()))?;
        Ok(concatenate(parts.into_iter().map(|part| part.reshape(&shape)), axis))
    })
}

/// Runs a set of axes backwards. An axis that is named twice is reversed once.
///
/// `axes` is a list, or an i32 array of one axis whose values are read on the device when the
/// expression runs. Entries of an array that name no axis are ignored.
pub fn reverse(a: impl IntoExpr, axes: impl IntoExpr) -> Reverse {
    Reverse { a: a.into_expr(), axes: axes.into_expr(), innermost_first: false }
}

/// A call of [`reverse`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Reverse {
    a: Expr,
    axes: Expr,
    innermost_first: bool,
}

builder!(Reverse);

impl Reverse {
    /// Numbers the axes from the last, as the Arm Compute Library does, instead of as NumPy does.
    pub fn innermost_first(self, innermost_first: bool) -> Self {
        Self { innermost_first, ..self }
    }

    fn build(self) -> Result<Term> {
        let a = self.a.term("reverse")?;
        let rank = a.shape.len();
        let flipped = |term: Term, number: usize| {
            let axis = if self.innermost_first { rank - 1 - number } else { number };
            (a.shape[axis] > 1).then(|| term.view(View::flip(axis, a.shape[axis])))
        };
        let list = match self.axes.operand()? {
            Operand::Term(list) => list,
            Operand::Scalar(list) => {
                ensure!(list.is_whole(), Argument, "reverse", "the axes {:?} are not whole numbers", &list.values[..]);
                let named = list
                    .values
                    .iter()
                    .map(|&axis| resolve_axis("reverse", axis as isize, rank))
                    .collect::<Result<Vec<_>>>()?;
                let numbers = (0..rank).filter(|number| named.contains(number));
                return Ok(numbers.fold(a.clone(), |term, number| flipped(term.clone(), number).unwrap_or(term)));
            }
        };
        ensure!(list.ty == Ty::I32, Type, "reverse", "an array of axes must be i32, not {}", list.ty);
        ensure!(
            list.shape.len() == 1,
            Shape,
            "reverse",
            "an array of axes must have one axis, not {:?}",
            &list.shape[..]
        );
        let numbers = Term::constant(Ty::I32, &[rank, 1], 0..rank as u64);
        let named = Recipe::of("reverse", [&list, &numbers], |recipe, [entry, number]| {
            let from_end = recipe.with(Func::Subtract, number, rank as f64);
            let tests = [recipe.test(Func::Equal, entry, number), recipe.test(Func::Equal, entry, from_end)];
            recipe.call(Func::Or, Ty::U8, &tests)
        })?;
        let flags = fold_tests("reverse", Func::Or, &named, 1)?;
        Ok((0..rank).fold(a.clone(), |term, number| match flipped(term.clone(), number) {
            Some(backwards) => Term::new(Op::Choose(number), a.ty, &a.shape, [flags.clone(), backwards, term]),
            None => term,
        }))
    }
}
