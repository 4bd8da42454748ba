//! Runs two axes over an image: as one sample where their taps are few, and otherwise one after the other.

use super::tables::is_no_tap;
use crate::{
    base::dtype::Ty,
    graph::sampler::{Extra, MAX_TAPS},
    term::{
        Term,
        formula::Value,
        sampler::{Axis, Turn},
    },
};

/// The total so far, plus each tap's `term` of its value and weight, from the first to the last.
pub(super) fn sum<'a>(turn: &Turn<'a, '_>, term: impl Fn(Value<'a>, Value<'a>) -> Value<'a>) -> Value<'a> {
    let terms = turn.values.iter().zip(turn.weights).map(|(&value, &weight)| term(value, weight));
    turn.total.into_iter().chain(terms).reduce(|total, term| total + term).expect("a turn has a tap")
}

/// The weighted sum of integers, as i32 or i64.
pub(super) fn integer_sum<'a>(turn: &Turn<'a, '_>, ty: Ty) -> Value<'a> {
    sum(turn, |value, weight| value.cast(ty) * weight.cast(ty))
}

/// The weighted sum of floats, without the taps that an index lacks: an infinity there would make it NaN.
pub(super) fn sparse_sum<'a>(turn: &Turn<'a, '_>) -> Value<'a> {
    sum(turn, |value, weight| (value * weight).unless(is_no_tap(weight), -0.0))
}

/// Combines across, and then down.
pub(super) fn separable(source: &Term, images: Option<&Term>, [rows, columns]: [Axis; 2]) -> Term {
    if rows.taps.most() * columns.taps.most() <= MAX_TAPS {
        return source.sampled(images, [rows, columns], None);
    }
    debug_assert!(images.is_none(), "boxes with so many taps are resized one by one");
    along(&along(source, 1, columns), 0, rows)
}

/// Combines along the rows' axis (side 0) or the columns' (side 1) alone.
pub(super) fn along(source: &Term, side: usize, axis: Axis) -> Term {
    let (turns, most) = (axis.taps.turns.unwrap_or(1), MAX_TAPS / axis.taps.count);
    match side {
        1 if turns <= most => source.sampled(None, [Axis::kept(&source.shape, 1, axis.taps.ty()), axis], None),
        1 => along(&source.clone().transposed(), 0, axis.transposed()).transposed(),
        _ => {
            let columns = Axis::kept(&source.shape, 2, source.ty);
            if turns <= most {
                return source.sampled(None, [axis, columns], None);
            }
            // Each sample goes on from the total of the one before.
            let part = |first, start: Option<&Term>| {
                source.sampled(None, [axis.part(first, most), columns.clone()], start.map(|own| (Extra::Start, own)))
            };
            (most..turns).step_by(most).fold(part(0, None), |total, first| part(first, Some(&total)))
        }
    }
}
