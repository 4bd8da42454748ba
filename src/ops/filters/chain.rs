//! Weighted sums of floats, in a given order. Each link adds one product to the total so far, and rounds.

use std::{
    hash::{Hash, Hasher},
    ops::RangeInclusive,
};

use crate::{
    base::dtype::Ty,
    graph::{Func, filter::Window},
    term::{
        filter::{Neighbours, Stage, Turn, down_the_rows},
        formula::Value,
    },
};

/// The magnitudes of everyday weights. Their last digits are 2^-47 or more, and two passes of them stay tame.
const EVERYDAY: RangeInclusive<f64> = 1.0 / (1 << 24) as f64..=(1 << 28) as f64;

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub tap: [usize; 3],
    /// A tap that is first added to that one, or taken from it.
    pub opposite: Option<[usize; 3]>,
    pub weight: f64,
    /// Whether its product is left unrounded.
    pub is_fused: bool,
}

impl Link {
    pub fn new(tap: [usize; 3], weight: f64) -> Self {
        Self { tap, opposite: None, weight, is_fused: true }
    }
}

pub(super) struct Chain {
    pub window: Window,
    /// They are in C order, unless some have pairs.
    pub links: Vec<Link>,
    pub subtracts_pairs: bool,
    /// Without one, the first link gives its product as it is.
    pub start: Option<f64>,
    /// f32 or f64
    pub work: Ty,
    /// Whether its taps are integers of up to 16 bits, or what one everyday chain has made of such.
    pub has_tame_taps: bool,
}

impl Hash for Chain {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { window, links, subtracts_pairs, start, work, has_tame_taps } = self;
        (window, links.len(), subtracts_pairs, start.map(f64::to_bits), work, has_tame_taps).hash(state);
        for Link { tap, opposite, weight, is_fused } in links {
            (tap, opposite, weight.to_bits(), is_fused).hash(state);
        }
    }
}

impl Chain {
    /// Whether it works in f32, with weights that are zero or neither tiny nor huge.
    pub fn is_everyday(&self) -> bool {
        let mut numbers = self.links.iter().map(|link| link.weight).chain(self.start);
        self.work == Ty::F32 && numbers.all(|number| number == 0.0 || EVERYDAY.contains(&number.abs()))
    }

    fn has_pairs(&self) -> bool {
        self.links.iter().any(|link| link.opposite.is_some())
    }

    fn is_unweighted(&self) -> bool {
        self.links.iter().all(|link| link.weight == 1.0)
    }

    /// What brings a tap to the working type.
    fn converter<'a>(&self) -> impl Fn(Value<'a>) -> Value<'a> + use<'a> {
        let (work, is_tame) = (self.work, self.has_tame_taps && self.is_everyday());
        move |tap| if is_tame { tap.cast(work).tame() } else { tap.wild().cast(work) }
    }

    fn pair<'a>(&self, tap: Value<'a>, opposite: Value<'a>) -> Value<'a> {
        if self.subtracts_pairs { tap - opposite } else { tap + opposite }
    }

    fn plus<'a>(&self, total: Option<Value<'a>>, value: Value<'a>, link: &Link) -> Option<Value<'a>> {
        Some(match total {
            Some(total) if self.is_unweighted() => total + value,
            Some(total) if link.is_fused => value.fma(link.weight, total),
            Some(total) => total + value * link.weight,
            None => value * link.weight,
        })
    }

    fn total<'a>(&self, values: &mut Neighbours<'a>) -> Option<Value<'a>> {
        let (start, [depth, height, _]) =
            (self.start.map(|start| values.current().number(self.work, start)), self.window.size);
        if depth == 1 && !self.has_pairs() {
            return Some(down_the_rows(
                height,
                &self.links,
                |link| link.tap[1],
                |above, row| {
                    row.iter().fold(above.or(start), |total, link| self.plus(total, values.at(0, 0, link.tap[2]), link))
                },
            ));
        }
        let mut at = |[image, row, column]: [usize; 3]| values.at(image, height - 1 - row, column);
        self.links.iter().fold(start, |total, link| {
            let value = at(link.tap);
            self.plus(total, link.opposite.map_or(value, |opposite| self.pair(value, at(opposite))), link)
        })
    }
}

impl Stage for Chain {
    fn window(&self) -> Window {
        self.window
    }

    /// Where there are pairs, a turn either joins its tap to the pending value, or else adds that to the total and
    /// holds its own tap back. Both are one fused step, which keeps software floats short.
    fn turns(&self) -> Vec<Turn> {
        let turn = |tap, weight: f64, flag: bool| {
            let bits = self.work.encode(weight);
            Turn::new(tap, &[flag.into(), bits as u32, (bits >> 32) as u32][..1 + self.work.size() / 4])
        };
        if !self.has_pairs() {
            return self.links.iter().map(|link| turn(link.tap, link.weight, link.is_fused)).collect();
        }
        let (sign, first) = (if self.subtracts_pairs { -1.0 } else { 1.0 }, &self.links[0]);
        let turns = self.links.iter().zip(self.links[1..].iter().chain([first])).flat_map(|(link, next)| {
            link.opposite.map(|tap| turn(tap, sign, true)).into_iter().chain([turn(next.tap, link.weight, false)])
        });
        [turn(first.tap, 1.0, false)].into_iter().chain(turns).collect()
    }

    fn start<'a>(&self, image: Value<'a>) -> Vec<Value<'a>> {
        let totals = [self.start.unwrap_or(-0.0)].into_iter().chain(self.has_pairs().then_some(-0.0));
        totals.map(|total| image.number(self.work, total)).collect()
    }

    fn step<'a>(&self, totals: &[Value<'a>], tap: &[Value<'a>], weights: &[Value<'a>]) -> Vec<Value<'a>> {
        let (total, value, flag) = (totals[0], self.converter()(tap[0]), weights[0]);
        let bits = if self.work == Ty::F64 { weights[1].with_high_word(weights[2]) } else { weights[1] };
        let (weight, fused) = (bits.bitcast(self.work), self.links.iter().filter(|link| link.is_fused).count());
        if let Some(&pending) = totals.get(1) {
            let sum = value.when(flag, pending).fma(weight, pending.when(flag, total));
            return vec![total.when(flag, sum), sum.when(flag, value)];
        }
        vec![match fused {
            _ if self.is_unweighted() => total + value,
            0 => total + value * weight,
            _ if fused == self.links.len() => value.fma(weight, total),
            _ => value.fma(weight, total).when(flag, total + value * weight),
        }]
    }

    fn stencil<'a>(&self, neighbours: &mut Neighbours<'a>) -> Option<Value<'a>> {
        if self.has_tame_taps || !self.is_everyday() {
            return self.total(&mut neighbours.map(self.converter()));
        }
        // One check of each tap stands for those of all steps. The cast makes a NaN the canonical one.
        let total =
            self.total(&mut neighbours.map(|tap| tap.cast(Ty::F32).call(Func::Screened, Ty::F32, &[]).tame()))?;
        Some(total.wild().call(Func::Cast, Ty::F32, &[]))
    }
}
