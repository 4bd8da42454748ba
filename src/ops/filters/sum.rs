//! Weighted sums of integers. They are exact, or wrap, and so the same in any order.

use super::field::{Line, Lined};
use crate::{
    base::dtype::Ty,
    graph::{Func, filter::Window},
    term::{
        filter::{Neighbours, Stage, Turn, down_the_rows},
        formula::Value,
    },
};

/// A longer column of ones is a running sum, which reads each row twice but keeps none.
pub(super) const MAX_KEPT_ROWS: usize = 7;

/// A tap, and its weight.
type Weighed = ([usize; 3], i32);

#[derive(Hash)]
pub(super) struct Sum {
    pub window: Window,
    /// They are in C order.
    pub taps: Vec<Weighed>,
    pub start: i64,
    /// An integer type of 32 or 64 bits.
    pub work: Ty,
    /// Whether it is a part of a sum of bytes whose every total fits 16 bits, so that a word has room for two.
    pub is_short: bool,
}

impl Sum {
    pub fn along(line: Line, weights: impl IntoIterator<Item = i32>, start: i64, work: Ty) -> Self {
        let taps = (0..line.size).map(|index| line.tap(index)).zip(weights).collect();
        Self { window: line.window(), taps, start, work, is_short: false }
    }

    /// The stages of a separable sum, of which only the last has a start.
    pub fn separable(kernels: Vec<(Line, Vec<i32>)>, start: i64, work: Ty) -> Vec<Lined> {
        let count = kernels.len();
        let gain =
            |(_, weights): &(Line, Vec<i32>)| weights.iter().map(|&own| f64::from(own.cast_unsigned())).sum::<f64>();
        let is_short = 255.0 * kernels.iter().map(gain).product::<f64>() + start as f64 <= f64::from(u16::MAX);
        let stage = |(number, (line, weights))| -> Lined {
            let own = Self::along(line, weights, if number == count { start } else { 0 }, work);
            (line, Box::new(Self { is_short, ..own }))
        };
        (1..).zip(kernels).map(stage).collect()
    }

    fn is_unweighted(&self) -> bool {
        self.taps.iter().all(|&(_, weight)| weight == 1)
    }

    fn number<'a>(&self, beside: Value<'a>, number: i64) -> Value<'a> {
        beside.bits(self.work, number as u64 & self.work.all_bits())
    }

    /// Each tap with its weight as a value, unless all are 1. Opposite taps of an even kernel share theirs.
    fn weighed<'a>(&self, beside: Value<'a>) -> Vec<([usize; 3], Option<Value<'a>>)> {
        let weights = || self.taps.iter().map(|&(_, weight)| weight);
        let (len, is_even) = (self.taps.len(), weights().eq(weights().rev()));
        let own = weights().take(if is_even { len.div_ceil(2) } else { len });
        let has_weights = !self.is_unweighted();
        let values: Vec<_> = own.map(|weight| has_weights.then(|| self.number(beside, weight.into()))).collect();
        (0..len)
            .map(|index| (self.taps[index].0, *values.get(index).unwrap_or_else(|| &values[len - 1 - index])))
            .collect()
    }

    /// The stencil for some values, which have the working type.
    fn total<'a>(&self, values: &mut Neighbours<'a>, taps: &[([usize; 3], Option<Value<'a>>)]) -> Value<'a> {
        let (start, [depth, height, _]) = (self.first(values.current()), self.window.size);
        let plus = |total: Option<Value<'a>>, tap: Value<'a>, weight| match (total, weight) {
            (Some(total), Some(weight)) if self.work.size() == 4 => {
                tap.call(Func::MultiplyAdd, self.work, &[weight, total])
            }
            (Some(total), _) => total + weight.map_or(tap, |weight| tap * weight),
            (None, _) => weight.map_or(tap, |weight| tap * weight),
        };
        if depth > 1 {
            let add = |total, &([image, row, column], weight): &([usize; 3], _)| {
                Some(plus(total, values.at(image, height - 1 - row, column), weight))
            };
            return taps.iter().fold(start, add).expect("it has taps");
        }
        down_the_rows(
            height,
            taps,
            |(tap, _)| tap[1],
            |above, row| {
                row.iter()
                    .fold(above.or(start), |total, &(tap, weight)| Some(plus(total, values.at(0, 0, tap[2]), weight)))
            },
        )
    }

    /// The stencil for a row of ones. Neighbours share the sums of 3 taps, of 9 and so on, of which it takes up to two each.
    fn total_by_spans<'a>(&self, values: &Neighbours<'a>) -> Value<'a> {
        let (mut span, mut len, mut parts) = (values.current().cast(self.work), 1, Vec::new());
        loop {
            let (spans, done) = (self.taps.len() / len, self.taps.len() % len);
            parts.extend((0..spans % 3).map(|number| span.right(done + number * len)));
            if spans < 3 {
                return parts.into_iter().chain(self.first(span)).reduce(|a, b| a + b).expect("it has taps");
            }
            (span, len) = (span + span.right(len) + span.right(2 * len), 3 * len);
        }
    }

    fn first<'a>(&self, beside: Value<'a>) -> Option<Value<'a>> {
        (self.start != 0).then(|| self.number(beside, self.start))
    }

    /// The stencil for bytes with weights of a byte, of which one instruction takes all that a word holds.
    fn total_by_words<'a>(&self, bytes: &Neighbours<'a>) -> Value<'a> {
        let (words, pixels) = (bytes.current().call(Func::Word, Ty::U32, &[]), 4usize.div_ceil(bytes.spacing));
        let start = self.first(words).unwrap_or_else(|| words.literal(0));
        down_the_rows(
            self.window.size[1],
            &self.taps,
            |(tap, _)| tap[1],
            |above, row| {
                let add = |total, taps: &[Weighed]| {
                    let placed = |&(tap, weight): &Weighed| (weight as u64) << (8 * (tap[2] % pixels) * bytes.spacing);
                    let weights = words.bits(Ty::U32, taps.iter().map(placed).sum());
                    words.right(taps[0].0[2] / pixels * pixels).call(Func::Dot, self.work, &[weights, total])
                };
                Some(row.chunk_by(|a, b| a.0[2] / pixels == b.0[2] / pixels).fold(above.unwrap_or(start), add))
            },
        )
    }
}

impl Stage for Sum {
    fn window(&self) -> Window {
        self.window
    }

    fn turns(&self) -> Vec<Turn> {
        self.taps.iter().map(|&(tap, weight)| Turn::new(tap, &[weight as u32])).collect()
    }

    fn start<'a>(&self, image: Value<'a>) -> Vec<Value<'a>> {
        vec![self.number(image, self.start)]
    }

    fn step<'a>(&self, totals: &[Value<'a>], tap: &[Value<'a>], weights: &[Value<'a>]) -> Vec<Value<'a>> {
        let weight = if self.work == Ty::I64 { weights[0].cast(Ty::I64) } else { weights[0].bitcast(self.work) };
        vec![totals[0] + tap[0].cast(self.work) * weight]
    }

    fn has_any_height(&self) -> bool {
        let is_column = self.window.size == [1, self.taps.len(), 1] && self.taps.len() > MAX_KEPT_ROWS;
        is_column && self.is_unweighted() && (self.start, self.work) == (0, Ty::I32)
    }

    fn stencil<'a>(&self, neighbours: &mut Neighbours<'a>) -> Option<Value<'a>> {
        if self.has_any_height() && neighbours.is_source {
            return Some(neighbours.current().call(Func::ColumnSum, Ty::I32, &[]));
        }
        let has_words = neighbours.current().ty() == Ty::U8
            && !self.is_short
            && self.work.size() == 4
            && neighbours.spacing < 4
            && matches!(self.window.size, [1, _, width] if width > 1)
            && self.taps.iter().all(|&(_, weight)| u8::try_from(weight).is_ok());
        Some(match has_words {
            true => self.total_by_words(neighbours),
            false if self.is_unweighted() && self.window.size == [1, 1, self.taps.len()] => {
                self.total_by_spans(neighbours)
            }
            false => {
                self.total(&mut neighbours.map(|element| element.cast(self.work)), &self.weighed(neighbours.current()))
            }
        })
    }
}

/// The upper 32 bits of a sum of u32 that has 48. It adds up the halves of its taps apart, which needs no wide products.
#[derive(Hash)]
pub(super) struct UpperSum(pub Sum);

impl UpperSum {
    fn joined<'a>(high: Value<'a>, low: Value<'a>) -> Value<'a> {
        high + (low >> 16)
    }
}

impl Stage for UpperSum {
    fn window(&self) -> Window {
        self.0.window
    }

    fn turns(&self) -> Vec<Turn> {
        self.0.turns()
    }

    fn start<'a>(&self, image: Value<'a>) -> Vec<Value<'a>> {
        self.0.start(image).repeat(2)
    }

    fn step<'a>(&self, totals: &[Value<'a>], tap: &[Value<'a>], weights: &[Value<'a>]) -> Vec<Value<'a>> {
        let halves = totals.iter().zip([tap[0] >> 16, tap[0] & 0xFFFF]);
        halves.flat_map(|(&total, half)| self.0.step(&[total], &[half], weights)).collect()
    }

    fn close<'a>(&self, totals: &[Value<'a>]) -> Vec<Value<'a>> {
        vec![Self::joined(totals[0], totals[1])]
    }

    fn stencil<'a>(&self, neighbours: &mut Neighbours<'a>) -> Option<Value<'a>> {
        let taps = self.0.weighed(neighbours.current());
        let high = self.0.total(&mut neighbours.map(|tap| tap >> 16), &taps);
        Some(Self::joined(high, self.0.total(&mut neighbours.map(|tap| tap & 0xFFFF), &taps)))
    }
}
