//! Finds the bin of each element, for a histogram.

use std::{num::NonZeroUsize, sync::LazyLock};

use foldhash::fast::RandomState;
use lru::LruCache;
use parking_lot::Mutex;

use super::histogram::{NAME, NOWHERE};
use crate::{
    base::{
        dtype::Ty,
        error::{Result, ensure},
        memory::{self, SharedBytes},
    },
    graph::{Func, Op, TableFunc},
    term::{Term, recipe::Recipe},
};

/// Working a method out takes longer than counting a large image, so a few are kept, unless their
/// tables are longer than this.
const MAX_KEPT_BINS: usize = 1 << 16;
const KEPT_METHODS: NonZeroUsize = NonZeroUsize::new(8).unwrap();

/// Equal bins from `low` to `high`.
#[derive(Clone, Copy)]
pub(super) struct Binning {
    pub bins: usize,
    pub low: f64,
    pub high: f64,
}

/// How to find a bin. Its tables are bytes, because on wasm a static cannot hold a [`Term`].
#[derive(Clone)]
enum Method {
    /// An unsigned element's bin is what remains without this many low bits.
    Shift(u32),
    /// The bin of each element of 8 or 16 bits, as u32.
    Table(SharedBytes),
    /// The outer edges, and a key for the start of each bin.
    Search { first: f64, last: f64, starts: SharedBytes },
}

/// The type that values are compared in, and the integers that have its order.
fn compared_types(ty: Ty) -> (Ty, Ty) {
    if matches!(ty, Ty::F16 | Ty::F32) { (Ty::F32, Ty::I32) } else { (Ty::F64, Ty::I64) }
}

/// The place of an edge in that order, in which NaNs lie beyond the infinities.
fn key_of(ty: Ty, edge: f64) -> u64 {
    let (exact, key) = compared_types(ty);
    exact.encode(edge) ^ if edge.is_sign_negative() { key.all_bits() >> 1 } else { 0 }
}

/// Of the zeros, -0 comes first there, so it stands for a zero that starts a bin.
fn key_of_start(ty: Ty, edge: f64) -> u64 {
    key_of(ty, if edge == 0.0 { -0.0 } else { edge })
}

impl Binning {
    /// Each element's bin as u32, or [`NOWHERE`].
    pub fn bins_of(self, a: &Term) -> Result<Term> {
        let table = |ty: Ty, bytes: SharedBytes| {
            let len = bytes.len() / ty.size();
            Term::new(Op::Constant(bytes), ty, &[len], [])
        };
        match self.kept_method(a.ty)? {
            Method::Shift(0) => Recipe::of(NAME, [a], |recipe, [value]| recipe.cast(value, Ty::U32)),
            Method::Shift(bits) => Recipe::of(NAME, [a], |recipe, [value]| {
                let args = [value, recipe.bits(Ty::U32, bits.into()), recipe.bits(Ty::U32, a.ty.all_bits())];
                recipe.call(Func::Field, Ty::U32, &args)
            }),
            Method::Table(bins) => {
                let index = Recipe::of(NAME, [a], |recipe, [value]| recipe.call(Func::Bitcast, a.ty.bits(), &[value]))?;
                Ok(table(Ty::U32, bins).look_up(TableFunc::Entry, &index))
            }
            Method::Search { first, last, starts } => {
                self.search(a, first, last, &table(compared_types(a.ty).1, starts))
            }
        }
    }

    fn kept_method(self, ty: Ty) -> Result<Method> {
        type Kept = LruCache<(Ty, usize, [u64; 2]), Method, RandomState>;
        static KEPT: LazyLock<Mutex<Kept>> =
            LazyLock::new(|| Mutex::new(LruCache::with_hasher(KEPT_METHODS, RandomState::default())));
        let key = (ty, self.bins, [self.low, self.high].map(f64::to_bits));
        if let Some(method) = KEPT.lock().get(&key) {
            return Ok(method.clone());
        }
        let method = self.method(ty)?;
        if self.bins <= MAX_KEPT_BINS {
            KEPT.lock().put(key, method.clone());
        }
        Ok(method)
    }

    fn method(self, ty: Ty) -> Result<Method> {
        let edges = self.edges(if ty.is_float() { ty } else { Ty::F64 })?;
        let (first, last) = (edges[0], edges[self.bins]);
        if let Some(bits) = dropped_bits(ty, &edges) {
            return Ok(Method::Shift(bits));
        }
        if !ty.is_narrow() {
            let starts = edges.iter().map(|&edge| key_of_start(ty, edge));
            let starts = memory::packed(compared_types(ty).1.size(), self.bins, starts)?.into();
            return Ok(Method::Search { first, last, starts });
        }
        let bin = |bits: u64| match ty.decode(bits) {
            value if (first..=last).contains(&value) => {
                edges[1..self.bins].partition_point(|&edge| edge <= value) as u64
            }
            _ => NOWHERE,
        };
        let bins = memory::packed(Ty::U32.size(), ty.all_bits() as usize + 1, (0..=ty.all_bits()).map(bin))?;
        Ok(Method::Table(bins.into()))
    }

    /// `numpy.linspace`, rounded to a type.
    fn edges(self, ty: Ty) -> Result<Vec<f64>> {
        let width = (self.high - self.low) / self.bins as f64;
        let exact = (0..self.bins).map(|bin| bin as f64 * width + self.low).chain([self.high]);
        let edges = memory::collect(self.bins + 1, exact.map(|edge| ty.decode(ty.encode(edge))))?;
        let distinct =
            edges.is_sorted_by(|a, b| a < b) && edges.iter().all(|edge| edge.is_finite()) && width.is_normal();
        ensure!(distinct, Argument, NAME, "{ty} cannot tell {} bins apart in [{}, {}]", self.bins, self.low, self.high);
        Ok(edges)
    }

    /// Estimates the nearest edge, and compares with it exactly.
    fn search(self, a: &Term, first: f64, last: f64, starts: &Term) -> Result<Term> {
        let (bins, density) = (self.bins as f64, self.bins as f64 / (self.high - self.low));
        let (exact, key) = compared_types(a.ty);
        // An estimate in f32 is within half a bin, unless the bins are many or the density extreme.
        let f32_will_do = bins <= 65536.0 && (1e-30..1e30).contains(&density);
        let work = if f32_will_do { exact } else { Ty::F64 };
        let nearest = Recipe::of(NAME, [a], |recipe, [value]| {
            let value = recipe.cast(value, work);
            let distance = recipe.with(Func::Subtract, value, first);
            let args = [distance, recipe.number(work, density), recipe.number(work, (first - self.low) * density)];
            let estimate = recipe.call(Func::Fma, work, &args);
            // Rounding to 16 bits takes fewer instructions.
            let nearest = recipe.cast(estimate, if self.bins <= 1 << 16 { Ty::U16 } else { Ty::U32 });
            // The last bin includes its upper edge, so that one is never compared with.
            recipe.with(Func::Min, nearest, bins - 1.0)
        })?;
        let start = starts.look_up(TableFunc::Entry, &nearest);
        Recipe::of(NAME, [a, &nearest, &start], |recipe, [value, nearest, start]| {
            let (value, nearest) = (recipe.cast(value, exact), recipe.cast(nearest, Ty::U32));
            let value = recipe.call(Func::OrderKey, key, &[value]);
            let (below, previous) = (recipe.test(Func::Less, value, start), recipe.with(Func::Subtract, nearest, 1.0));
            let bin = recipe.select(below, previous, nearest);
            // Adding zero makes a last edge of -0 take in +0 too.
            let (first, last) =
                (recipe.bits(key, key_of_start(a.ty, first)), recipe.bits(key, key_of(a.ty, last + 0.0)));
            let (nowhere, is_low) = (recipe.bits(Ty::U32, NOWHERE), recipe.test(Func::Less, value, first));
            let (bin, is_high) = (recipe.select(is_low, nowhere, bin), recipe.test(Func::Less, last, value));
            recipe.select(is_high, nowhere, bin)
        })
    }
}

/// The `n` for which the bin of every u8 or u16 is `value >> n`, if there is one.
fn dropped_bits(ty: Ty, edges: &[f64]) -> Option<u32> {
    let (bins, highest) = (edges.len() - 1, matches!(ty, Ty::U8 | Ty::U16).then(|| ty.all_bits() as usize)?);
    let bits = ((highest + 1) / bins).checked_ilog2()?;
    let starts_agree = (1..bins).all(|bin| edges[bin].ceil() == (bin << bits) as f64);
    (bins << bits > highest && starts_agree && edges[0] <= 0.0 && edges[bins] >= highest as f64).then_some(bits)
}
