//! Long windows as short spans that lie side by side, so that a result takes far fewer taps than its window has.

use crate::{
    base::error::Result,
    term::{
        Term,
        formula::{Value, map},
    },
};

/// The taps of a first span, and the spans that make one of the next length.
pub(super) const RADIX: usize = 16;

/// What some parts of an axis give together. They have one extent, and there is at least one start.
pub(super) fn joined(
    operation: &'static str,
    spans: &Term,
    (axis, extent): (usize, usize),
    starts: impl IntoIterator<Item = usize>,
    join: impl for<'a> Fn(Value<'a>, Value<'a>) -> Value<'a>,
) -> Result<Term> {
    let stored = spans.clone().stored();
    let mut parts = starts.into_iter().map(|start| stored.range(axis, start, extent));
    let first = parts.next().expect("there is a start");
    parts.try_fold(first, |total, part| map(operation, [&total, &part], |[a, b]| join(a, b)))
}
