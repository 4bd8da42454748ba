//! The least or the greatest of some taps, and the order that floats have for that and for medians.

use foldhash::HashMap;

use super::field::{Field, Fill, Line, Lined};
use crate::{
    base::{dtype::Ty, error::Result},
    graph::{
        Func,
        filter::{MAX_STENCIL_SIDE, Window},
    },
    term::{
        Term,
        filter::{Neighbours, Stage, Turn, down_the_rows},
        formula::{Value, map},
    },
};

/// The extreme of a long line starts as spans of up to this many taps.
const FIRST_SPAN: usize = 16;
/// Each further pass joins up to this many spans.
const JOINED_SPANS: usize = 4;

#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum Extreme {
    Least,
    Greatest,
}

/// The taps that an erosion or a dilation takes.
pub(super) struct Element {
    pub window: Window,
    /// They are in C order. A rectangle has no list.
    pub taps: Option<Vec<[usize; 3]>>,
}

/// The extreme of some taps of integers.
#[derive(Hash)]
struct Pick {
    extreme: Extreme,
    window: Window,
    taps: Vec<[usize; 3]>,
    ty: Ty,
}

impl Extreme {
    fn of<'a>(self, a: Value<'a>, b: Value<'a>) -> Value<'a> {
        if self == Self::Least { a.min(b) } else { a.max(b) }
    }

    /// The bits of the finite value that no other loses to.
    fn neutral(self, ty: Ty) -> u64 {
        let sign = if self == Self::Least { 1.0 } else { -1.0 };
        match ty {
            Ty::F16 => ty.encode(sign * half::f16::MAX.to_f64()),
            Ty::F32 => ty.encode(sign * f64::from(f32::MAX)),
            Ty::F64 => ty.encode(sign * f64::MAX),
            _ => ty.encode_int(if self == Self::Least { ty.range().1 } else { ty.range().0 }),
        }
    }

    /// The extreme of each element's taps, taken some times over. A NaN is skipped, unless all taps are NaN.
    pub fn over(self, field: &Field, element: &Element, times: usize) -> Result<Term> {
        let fill =
            if let Fill::Default = field.fill { Fill::Bits(self.neutral(field.term.ty)) } else { field.fill.clone() };
        // NaN comes last in the order of floats, so their greatest is found as the least of their negatives.
        let negates = field.term.ty.is_float() && self == Self::Greatest;
        let extreme = if negates { Self::Least } else { self };
        let once = |field: &Field| in_order(field, negates, |keys| extreme.of_integers(keys, element));
        (0..times).try_fold(field.term.clone(), |term, _| {
            Field { term, fill: fill.clone(), ..field.clone() }.with_plain_border(element.window, once)
        })
    }

    fn of_integers(self, field: &Field, element: &Element) -> Result<Term> {
        let pick = |window, taps| Pick { extreme: self, window, taps, ty: field.term.ty };
        if let Some(taps) = &element.taps {
            return field.filtered(&pick(element.window, taps.clone()), &|picked| picked);
        }
        let window = element.window;
        let stage = |line: Line| -> Lined { (line, Box::new(pick(line.window(), line.window().taps().collect()))) };
        let over = |field: &Field, window| {
            let stages: Vec<_> = field.lines(window).filter(|line| line.size > 1).map(stage).collect();
            field.separably(&stages, &|picked| picked)
        };
        if window.size.iter().all(|&side| side <= MAX_STENCIL_SIDE) {
            return over(field, window);
        }
        let first = Window { size: window.size.map(|side| side.min(FIRST_SPAN)), anchor: [0; 3] };
        let spans = over(&field.widened_to_round_rows(window)?, first)?;
        let valid = |spans: Term, axis: usize| {
            spans.range(1 + axis, 0, field.term.shape[1 + axis] + window.size[axis] - first.size[axis])
        };
        field.lines(window).try_fold((0..3).fold(spans, valid), |spans, line| self.along(field.operation, spans, line))
    }

    /// Each pass makes the spans several times as long, by joining some that lie side by side or overlap.
    fn along(self, operation: &'static str, mut spans: Term, line: Line) -> Result<Term> {
        let (mut len, axis) = (FIRST_SPAN, 1 + line.axis);
        while len < line.size {
            let last = line.size.min(len * JOINED_SPANS) - len;
            let (stored, extent) = (spans.clone().stored(), spans.shape[axis] - last);
            let part = |start: usize| stored.range(axis, start, extent);
            let join = |total, start| map(operation, [&total, &part(start)], |[a, b]| self.of(a, b));
            spans = (0..last).step_by(len).try_fold(part(last), join)?;
            len += last;
        }
        Ok(spans)
    }
}

impl Pick {
    /// The extreme of so many taps from the current one on, made of two spans that are half as long or more.
    fn span<'a>(
        &self,
        len: usize,
        known: &mut HashMap<usize, Value<'a>>,
        moved: fn(Value<'a>, usize) -> Value<'a>,
    ) -> Value<'a> {
        if let Some(&span) = known.get(&len) {
            return span;
        }
        let part = len.next_power_of_two() / 2;
        let first = self.span(part, known, moved);
        *known.entry(len).or_insert(self.extreme.of(first, moved(first, len - part)))
    }
}

impl Stage for Pick {
    fn window(&self) -> Window {
        self.window
    }

    fn keeps_constants(&self) -> bool {
        true
    }

    fn turns(&self) -> Vec<Turn> {
        self.taps.iter().map(|&tap| Turn::new(tap, &[])).collect()
    }

    fn start<'a>(&self, image: Value<'a>) -> Vec<Value<'a>> {
        vec![image.bits(self.ty, self.extreme.neutral(self.ty))]
    }

    fn step<'a>(&self, totals: &[Value<'a>], tap: &[Value<'a>], _: &[Value<'a>]) -> Vec<Value<'a>> {
        vec![self.extreme.of(totals[0], tap[0])]
    }

    fn stencil<'a>(&self, neighbours: &mut Neighbours<'a>) -> Option<Value<'a>> {
        let mut spans = HashMap::from_iter([(1, neighbours.current())]);
        if self.window.size == [1, self.taps.len(), 1] {
            return Some(self.span(self.taps.len(), &mut spans, Value::up));
        }
        Some(down_the_rows(
            self.window.size[1],
            &self.taps,
            |tap| tap[1],
            |above, row| {
                let runs = row
                    .chunk_by(|a, b| a[2] + 1 == b[2])
                    .map(|run| self.span(run.len(), &mut spans, Value::right).right(run[0][2]));
                above.into_iter().chain(runs).reduce(|a, b| self.extreme.of(a, b))
            },
        ))
    }
}

/// What some work picks from a field with a plain border, which it sees as integers of the same order.
/// For floats, or their negatives, -0 comes before +0, and NaN last.
pub(super) fn in_order(field: &Field, negates: bool, work: impl FnOnce(&Field) -> Result<Term>) -> Result<Term> {
    let (operation, ty) = (field.operation, field.term.ty);
    let (float, key) = match ty {
        Ty::F64 => (Ty::F64, Ty::I64),
        Ty::F32 | Ty::F16 => (Ty::F32, Ty::I32),
        _ => return work(field),
    };
    // A cast makes every NaN the canonical one, which is positive.
    let keys = map(operation, [&field.term], |[value]| {
        if negates { -value } else { value }.call(Func::Cast, float, &[]).call(Func::OrderKey, key, &[])
    })?;
    let fill = if let Fill::Bits(bits) = field.fill { ty.decode(bits) } else { 0.0 };
    let fill = float.encode(if negates { -fill } else { fill });
    let fill = match float.decode(fill) {
        value if value.is_nan() => key.encode_int(key.range().1),
        value if value.is_sign_negative() => fill ^ (key.all_bits() >> 1),
        _ => fill,
    };
    let picked = work(&Field { fill: Fill::Bits(fill), ..field.with(keys) })?;
    map(operation, [&picked], |[key]| {
        let value = key.call(Func::OrderKey, float, &[]);
        if negates { -value } else { value }.call(Func::Cast, ty, &[])
    })
}
