//! Sums of integers along long lines, as running sums down the columns of some view of the image.
//!
//! Each strip of a running sum first takes a whole window's rows, one after the other, and on a GPU a frame has too few strips
//! to hide that. There a line takes two steps instead, whose lengths are near the square root of its own. The first gives *spans*,
//! which are the sums of some rows from each one on. The second adds up the spans that follow each other.

use super::{
    field::{Field, Line, Lined},
    sum::Sum,
};
use crate::{
    base::{
        dtype::Ty,
        error::Result,
        layout::{View, count, with_extent},
    },
    graph::filter::{MAX_STENCIL_SIDE, Window},
    ops::border::MAX_EXTENT,
    term::{Term, filter::Finish, formula::map},
};

/// One running sum is always the quicker way for so many taps.
const FEW_TAPS: usize = 63;
/// With more elements than these, its strips keep a GPU busy.
const FEW_ELEMENTS: usize = 1 << 25;
/// A tap that the spans leave over takes as long as making a step so much longer.
const LEFT_OVER_COST: usize = 8;

/// The type in which so many elements of another are added up.
pub(super) fn working_type(ty: Ty, count: u64) -> Ty {
    if count << (8 * ty.size()) <= 1 << 31 { Ty::I32 } else { Ty::I64 }
}

pub(super) fn ones(lines: &[Line], work: Ty) -> Vec<Lined> {
    Sum::separable(lines.iter().map(|&line| (line, vec![1; line.size])).collect(), 0, work)
}

/// A line that takes passes of its own.
pub(super) struct LongLine {
    line: Line,
    /// The taps of a span, if it takes two steps.
    span: Option<usize>,
}

impl LongLine {
    /// `None` if a plain filter suits this line of a window.
    pub fn of(field: &Field, window: Window, line: Line) -> Option<Self> {
        let (term, taps) = (&field.term, window.size.iter().map(|&side| side as u64).product());
        let widened = (0..3).map(|axis| term.shape[1 + axis] + window.size[axis] - 1);
        let elements = widened.fold(term.shape[0] * term.shape[4], usize::saturating_mul);
        let lacks_running_sum = working_type(term.ty, taps) != Ty::I32 && elements <= MAX_EXTENT / 2;
        let is_idle = elements <= FEW_ELEMENTS && !term.is_on_cpu_engine();
        let cost = |span: &usize| span + line.size / span + LEFT_OVER_COST * (line.size % span);
        let span = (2..=FEW_TAPS).min_by_key(cost).filter(|_| line.size > FEW_TAPS && (lacks_running_sum || is_idle));
        (span.is_some() || (line.axis == 2 && line.size > MAX_STENCIL_SIDE)).then_some(Self { line, span })
    }

    /// The margins that two steps need, with which its axis is whole spans.
    fn margins(&self, field: &Field) -> Window {
        let (line, extent) = (self.line, field.term.shape[1 + self.line.axis]);
        let size = |span| extent.next_multiple_of(span) + (line.size - 1).next_multiple_of(span) + 1 - extent;
        self.span.map_or(Window::POINT, |span| Line { size: size(span), ..line }.reach())
    }
}

/// What a last formula makes of the sums along each of some lines in turn.
pub(super) fn long_sums(field: &Field, lines: &[LongLine], finish: Option<Finish>) -> Result<Term> {
    let margins = lines.iter().fold(Window::POINT, |window, line| window.over(line.margins(field)));
    let (mut term, mut sums) = (field.widened(margins)?.term, Sums { source: field.term.ty, count: 1 });
    for (number, &LongLine { line, span }) in (1..).zip(lines) {
        let turned =
            |term: Term| if line.axis == 2 { term.view(View::Permute([0, 1, 3, 2, 4][..].into())) } else { term };
        let (taps, down) = (field.with(turned(term)), Line { axis: line.axis.min(1), ..line });
        let all = sums.times(line.size);
        let narrowed: Finish = &|total| if total.ty() == all.ty() { total } else { total.narrow(all.ty()) };
        let finish = finish.filter(|_| number == lines.len()).unwrap_or(narrowed);
        term = turned(match span {
            Some(span) => in_two_steps(&taps, sums, down, [span, field.term.shape[1 + line.axis]], finish)?,
            None => taps.separably(&ones(&[down], all.work()), finish)?,
        });
        sums = all;
    }
    Ok(term)
}

/// Each is the sum of so many elements of a type.
#[derive(Clone, Copy)]
struct Sums {
    source: Ty,
    count: u64,
}

impl Sums {
    fn times(self, taps: usize) -> Self {
        Self { count: self.count * taps as u64, ..self }
    }

    fn work(self) -> Ty {
        working_type(self.source, self.count)
    }

    /// The type that stores them.
    fn ty(self) -> Ty {
        if self.source == Ty::U8 && self.count * u64::from(u8::MAX) <= u16::MAX.into() { Ty::U16 } else { self.work() }
    }
}

/// The sums along a line down a field that has its margins, for an axis of some extent without those.
fn in_two_steps(field: &Field, sums: Sums, line: Line, [span, extent]: [usize; 2], finish: Finish) -> Result<Term> {
    let (taps, axis) = (field.term.clone().stored(), 1 + line.axis);
    let (first, work) = (sums.times(span), sums.times(line.size).work());
    let narrowed: Finish = &|total| if total.ty() == first.ty() { total } else { total.narrow(first.ty()) };
    let stages = ones(&[Line { size: span, anchor: 0, ..line }], first.work());
    let spans = field.with(taps.clone()).separably(&stages, narrowed)?.stored();

    // With each span's rows side by side, those that follow each other lie in a column.
    let (images, row) = (count(&taps.shape[..axis]), span * count(&taps.shape[axis + 1..]));
    let folded = |term: Term| term.clone().reshape(&[images, 1, term.shape[axis] / span, row, 1]);
    let (whole, rows) = (line.size / span, extent.next_multiple_of(span));
    let stages = ones(&[Line { axis: 1, size: whole, anchor: 0 }], work);
    let mut total = field.with(folded(spans)).separably(&stages, &|total| total)?.range(2, 0, rows / span);
    for start in whole * span..line.size {
        let tap = folded(taps.range(axis, start, rows));
        total = map(field.operation, [&total, &tap], |[total, tap]| total + tap.cast(work))?;
    }
    let results = map(field.operation, [&total], |[total]| finish(total))?;
    let results = if rows == extent { results } else { results.stored() };
    Ok(results.reshape(&with_extent(&taps.shape, axis, rows)).range(axis, 0, extent))
}
