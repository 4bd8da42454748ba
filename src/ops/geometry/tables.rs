//! Packs the taps of an axis into a constant, and gives the formula that finds them there.

use std::{num::NonZeroUsize, sync::LazyLock};

use super::filters::{Filter, Span, Tap};
use crate::{
    base::{
        cache::{Cache, Key},
        dtype::Ty,
        error::{Result, ensure},
        layout::{Layout, count, with_extent},
        memory::{self, SharedBytes},
    },
    fuse::MAX_LIST_BYTES,
    graph::Op,
    term::{
        Term,
        formula::Value,
        sampler::{Found, Places},
    },
};

const MAX_WORDS: usize = 1 << 28;
/// A loop asks for the same few tables again and again, and making one can take longer than its kernel.
const CACHED_TABLES: NonZeroUsize = NonZeroUsize::new(32).unwrap();
const MAX_CACHED_BYTES: usize = 1 << 20;
/// The weight of a float tap that an index lacks.
const NO_TAP: f64 = -0.0;

/// How the taps of a turn are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// One index.
    Index,
    /// See [`pair`].
    Pair,
    /// The first index, and the weights of this many from there on. It is for integer images, where taps of
    /// one pixel can merge, and a tap of no weight adds nothing.
    Run(usize),
    /// This many indices, each with its weight.
    List(usize),
}

/// How a weight is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Coding {
    Whole,
    /// In 11 bits of fraction, as OpenCV's bytes have it.
    Fixed,
    /// That over 2^22, as an f32.
    FixedAsFloat,
    /// In 22 bits of fraction, as Pillow's have it.
    Pillow,
    F32,
    /// Likewise, but zero where it is too small to change an integer.
    TameF32,
    F64,
}

impl Coding {
    fn ty(self) -> Ty {
        match self {
            Self::Whole | Self::Fixed | Self::Pillow => Ty::I32,
            Self::FixedAsFloat | Self::F32 | Self::TameF32 => Ty::F32,
            Self::F64 => Ty::F64,
        }
    }

    fn rounded(self, weight: f64) -> f64 {
        match self {
            Self::Fixed => (weight * 2048.0).round_ties_even(),
            Self::FixedAsFloat => Self::Fixed.rounded(weight) / f64::from(1 << 22),
            Self::Pillow => (weight * f64::from(1 << 22) + 0.5f64.copysign(weight)).trunc(),
            Self::TameF32 if weight.abs() < 2f64.powi(-44) => 0.0,
            // No weight that a tap has is -0.
            Self::F64 => weight + 0.0,
            Self::Whole | Self::F32 | Self::TameF32 => weight,
        }
    }
}

/// One axis of a resize, short of its sizes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Table {
    pub filter: Filter,
    /// 0 for the rows, and 1 for the columns.
    pub side: usize,
    pub form: Form,
    pub coding: Coding,
    /// Whether an index can have more taps than one turn.
    pub has_turns: bool,
    /// Whether its last tap comes first.
    pub is_reversed: bool,
}

impl Table {
    pub fn new(filter: Filter, side: usize, form: Form, coding: Coding) -> Self {
        Self { filter, side, form, coding, has_turns: false, is_reversed: false }
    }

    pub fn in_turns(self) -> Self {
        Self { has_turns: true, ..self }
    }

    /// The taps of a turn.
    fn count(self) -> usize {
        match self.form {
            Form::Index => 1,
            Form::Pair => 2,
            Form::Run(count) | Form::List(count) => count,
        }
    }

    /// The words of each tap of a run or a list.
    fn tap_words(self) -> usize {
        usize::from(matches!(self.form, Form::List(_))) + self.coding.ty().size() / 4
    }

    /// The places of the taps, with a span for each result, or one for all.
    pub fn places(self, operation: &'static str, spans: &[Span]) -> Result<Places> {
        let shape = with_extent(&[spans.len(), 1, 1, 1], 1 + self.side, spans[0].to);
        let most = spans.iter().map(|&span| self.filter.most_taps(span)).max().unwrap_or(1);
        let (entries, turns) = (count(&shape), most.div_ceil(self.count()));
        let fields = match self.form {
            Form::Index => 1,
            Form::Pair => 2,
            Form::Run(count) | Form::List(count) => 2 + turns * count * self.tap_words(),
        };
        let words = entries.saturating_mul(fields);
        ensure!(
            words <= MAX_WORDS,
            Shape,
            operation,
            "a table of {words} taps and weights exceeds the limit of {MAX_WORDS}"
        );
        let bytes = self.cached(spans, entries, fields)?;
        let places = match self.form {
            Form::Index => Places::single(in_buffer(bytes, Ty::I32, &shape), |index| index),
            Form::Pair => pair(in_buffer(bytes, Ty::I64, &shape), self.side),
            Form::Run(_) | Form::List(_) => {
                let numbers = Term::positions(Ty::I32, Layout::contiguous(&shape));
                let places = Places::new(numbers, |entry, turn| self.find(entry, turn, entries, turns));
                let table = Term::new(Op::Constant(bytes.clone()), Ty::I32, &[bytes.len() / 4], []);
                places.with_table(table).consecutive(matches!(self.form, Form::Run(_))).reversed(self.is_reversed)
            }
        };
        Ok(places.around((spans.len() == 1 && spans[0].start == 0).then(|| self.filter.centres(spans[0]))))
    }

    /// A table has a row for each field, so that neighbours read neighbouring words: the turns, a run's first
    /// index, and then each tap's words.
    fn find<'a>(self, entry: Value<'a>, turn: Value<'a>, entries: usize, turns: usize) -> Found<'a> {
        let (count, words) = (self.count(), self.tap_words());
        let of_turn = if self.has_turns { entry + turn * (count * words * entries) as f64 } else { entry };
        let word = |tap: usize, word: usize| (of_turn + ((2 + tap * words + word) * entries) as f64).entry();
        let indices = if let Form::List(_) = self.form {
            (0..count).map(|tap| word(tap, 0)).collect()
        } else {
            let first = (entry + entries as f64).entry();
            let first = if self.has_turns { first + turn * count as f64 } else { first };
            (0..count).map(|tap| if tap == 0 { first } else { first + tap as f64 }).collect()
        };
        let weight = |tap: usize| match self.coding.ty() {
            Ty::F64 => word(tap, words - 2).with_high_word(word(tap, words - 1)).bitcast(Ty::F64),
            ty => word(tap, words - 1).bitcast(ty),
        };
        // Padding evaluates entries that do not exist, whose loops must end too.
        let own_turns = || entry.entry().bitcast(Ty::U32).min(turns as f64).bitcast(Ty::I32);
        Found {
            indices,
            weights: (0..count).map(weight).collect(),
            turns: self.has_turns.then(|| (own_turns(), turns)),
        }
    }

    fn cached(self, spans: &[Span], entries: usize, fields: usize) -> Result<SharedBytes> {
        static CACHE: LazyLock<Cache<SharedBytes>> = LazyLock::new(|| Cache::new(CACHED_TABLES));
        let make = || self.packed(spans, entries, fields).map(SharedBytes::new);
        CACHE.get(Key::of((self, spans)), make, |bytes| bytes.len() <= MAX_CACHED_BYTES)
    }

    fn packed(self, spans: &[Span], entries: usize, fields: usize) -> Result<Vec<u8>> {
        let mut bytes = long_enough(4 * entries * fields)?;
        let (mut entry, mut words) = (0, Vec::new());
        for &span in spans {
            self.filter.for_each(span, self.side == 1, |taps| {
                taps.iter_mut().for_each(|tap| *tap = (span.start + tap.0, self.coding.rounded(tap.1)));
                if self.is_reversed {
                    taps.reverse();
                }
                words.clear();
                self.write_entry(taps, fields, &mut words);
                for (field, word) in words.iter().enumerate() {
                    let place = if self.form == Form::Pair { 2 * entry + field } else { field * entries + entry };
                    bytes[4 * place..][..4].copy_from_slice(&word.to_le_bytes());
                }
                entry += 1;
            });
        }
        Ok(bytes)
    }

    /// The words of an index that has these taps.
    fn write_entry(self, taps: &mut Vec<Tap>, fields: usize, words: &mut Vec<u32>) {
        let (first, ty) = (taps.iter().map(|&(index, _)| index).min().unwrap_or(0), self.coding.ty());
        let is_run = matches!((self.form, self.side), (Form::Run(_), _) | (Form::Pair, 1));
        if is_run {
            let last = taps.iter().map(|&(index, _)| index).max().unwrap_or(0);
            let mut run: Vec<_> = (first..=last).map(|index| (index, 0.0)).collect();
            taps.iter().for_each(|&(index, weight)| run[index - first].1 += weight);
            *taps = run;
        }
        let tap = |number: usize| taps.get(number).copied().unwrap_or((first, NO_TAP));
        match self.form {
            Form::Index => words.push(first as u32),
            Form::Pair => {
                // A row of no weight is not worth a trip to memory.
                let step = if tap(1).1 == 0.0 { 0 } else { tap(1).0 - first };
                let place = if is_run { first } else { first << 1 | step };
                words.extend([place as u32, tap(0).1 as u32 | (tap(1).1 as u32) << 16]);
            }
            Form::Run(count) | Form::List(count) => {
                words.extend([taps.len().div_ceil(count) as u32, first as u32]);
                for (index, weight) in (0..(fields - 2) / self.tap_words()).map(tap) {
                    let bits = ty.encode(weight);
                    words.extend((!is_run).then_some(index as u32));
                    words.extend(&[bits as u32, (bits >> 32) as u32][..ty.size() / 4]);
                }
            }
        }
    }
}

/// Two taps in an i64, whose high word has their weights, in 16 bits each. For columns its low word is the
/// first index. For rows it is twice that, plus the distance to the second.
pub(super) fn pair(coordinate: Term, side: usize) -> Places {
    let places = Places::new(coordinate, |pair, _| {
        let (place, weights) = (pair.word(0), pair.word(1));
        let indices = if side == 1 { vec![place, place + 1] } else { vec![place >> 1, (place + 1) >> 1] };
        Found { indices, weights: vec![weights & 0xFFFF, weights >> 16], turns: None }
    });
    places.consecutive(side == 1)
}

/// The test of whether a float weight is that of a tap which an index lacks.
pub(super) fn is_no_tap(weight: Value<'_>) -> Value<'_> {
    let bits = if weight.ty() == Ty::F64 { weight.bitcast(Ty::I64).word(1) } else { weight.bitcast(Ty::I32) };
    bits.equals(i32::MIN)
}

/// Zeros, too many to travel as a list. So a small size takes the same kernel as a large one.
fn long_enough(bytes: usize) -> Result<Vec<u8>> {
    memory::allocate(bytes.max(MAX_LIST_BYTES + 8))
}

/// The first elements of such bytes.
fn in_buffer(bytes: SharedBytes, ty: Ty, shape: &[usize]) -> Term {
    let len = bytes.len() / ty.size();
    Term::new(Op::Constant(bytes), ty, &[len], []).range(0, 0, count(shape)).reshape(shape)
}

/// Rows of words as `[K, 1, 1, len]`, one for each result. A single row travels with the kernel, as its scalars.
pub(super) fn per_result(ty: Ty, len: usize, words: &[u32]) -> Result<Term> {
    let shape = [words.len() / len, 1, 1, len];
    if shape[0] == 1 {
        return Term::constant(ty, &shape, words.iter().map(|&word| word.into()));
    }
    let mut bytes = long_enough(4 * words.len())?;
    bytes.chunks_mut(4).zip(words).for_each(|(slot, word)| slot.copy_from_slice(&word.to_le_bytes()));
    Ok(in_buffer(bytes.into(), ty, &shape))
}
