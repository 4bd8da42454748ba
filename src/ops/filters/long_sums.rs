//! Sums of integers along long lines, in passes whose number grows with the logarithm of the length.
//!
//! A *span* is the sum of some taps from an element on. Each pass joins four spans, and the few taps that are left over.

use super::{
    FIRST_SPAN, JOINED_SPANS,
    field::{Field, Line, Lined},
    sum::Sum,
};
use crate::{
    base::{dtype::Ty, error::Result},
    graph::filter::Window,
    term::{Term, filter::Finish, formula::map},
};

/// The rows of the highest running sum. Each strip first has to take as many, one after the other.
pub(super) const MAX_RUNNING_ROWS: usize = 63;

/// The type in which so many elements of another are added up.
pub(super) fn working_type(ty: Ty, count: u64) -> Ty {
    if count << (8 * ty.size()) <= 1 << 31 { Ty::I32 } else { Ty::I64 }
}

pub(super) fn ones(lines: &[Line], work: Ty) -> Vec<Lined> {
    Sum::separable(lines.iter().map(|&line| (line, vec![1; line.size])).collect(), 0, work)
}

/// The sums along each of some lines in turn.
pub(super) fn long_sums(field: &Field, lines: &[Line]) -> Result<Term> {
    let window = lines.iter().fold(Window::POINT, |window, line| window.over(line.reach()));
    let (mut wide, mut summed) = (field.widened_to_round_rows(window)?, 1);
    for line in lines {
        let taps = wide.with(wide.term.clone().stored());
        let sums = Spans { taps, axis: line.axis, source: field.term.ty, summed }.of(line.size)?;
        wide.term = sums.range(1 + line.axis, 0, field.term.shape[1 + line.axis]);
        summed *= line.size as u64;
    }
    Ok(wide.term)
}

struct Spans {
    taps: Field,
    axis: usize,
    /// Each tap is the sum of so many elements of a type.
    source: Ty,
    summed: u64,
}

impl Spans {
    /// Those of a length. Any at the end that would reach beyond the taps are wrong, or missing.
    fn of(&self, len: usize) -> Result<Term> {
        let (taps, axis, count) = (&self.taps.term, 1 + self.axis, self.summed * len as u64);
        let (work, extent) = (working_type(self.source, count), taps.shape[axis] + 1 - len);
        let ty = if self.source == Ty::U8 && count * u64::from(u8::MAX) <= u16::MAX.into() { Ty::U16 } else { work };
        let narrowed: Finish = &|total| if ty == work { total } else { total.narrow(ty) };
        let has_running_sum = self.axis < 2 && work == Ty::I32;
        if len <= if has_running_sum { MAX_RUNNING_ROWS } else { FIRST_SPAN } {
            let stages = ones(&[Line { axis: self.axis, size: len, anchor: 0 }], work);
            return self.taps.separably(&stages, narrowed);
        }
        let part = len / JOINED_SPANS;
        let shorter = self.of(part)?.stored();
        let spans = (1..JOINED_SPANS).map(|number| shorter.range(axis, number * part, extent));
        let mut others = spans.chain((JOINED_SPANS * part..len).map(|start| taps.range(axis, start, extent)));
        let operation = self.taps.operation;
        let plus =
            |total, other| map(operation, [&total, &other], |[total, other]| total.cast(work) + other.cast(work));
        map(operation, [&others.try_fold(shorter.range(axis, 0, extent), plus)?], |[total]| narrowed(total))
    }
}
