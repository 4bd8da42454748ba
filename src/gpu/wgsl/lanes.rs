//! WGSL expressions for the lanes of a run, which is held as packed words.

use super::Module;
use crate::base::dtype::Ty;

pub(super) fn words_in(lanes: usize, ty: Ty) -> usize {
    (lanes * ty.size()).div_ceil(4)
}

pub(super) fn lane_type(ty: Ty) -> &'static str {
    if ty.size() == 8 { "vec2u" } else { "u32" }
}

impl Module {
    /// One lane of a run's words.
    pub(super) fn lane_of(&self, words: &[String], lane: usize, ty: Ty) -> String {
        let word = lane * ty.size() / 4;
        match ty.size() {
            8 => format!("vec2u({}, {})", words[word], words[word + 1]),
            _ => self.call_for(ty, "element", format!("{}, {lane}u", words[word])),
        }
    }

    /// Likewise for the lane that the WGSL variable `lane` holds. The word is picked by
    /// selections, because indexing an array would send the run through memory.
    pub(super) fn variable_lane_of(&self, words: &[String], ty: Ty) -> String {
        let pick = |first: usize, every: usize, lanes_per_word: usize| {
            let later = words.iter().skip(first).step_by(every).enumerate().skip(1);
            later.fold(words[first].clone(), |earlier, (index, word)| {
                format!("select({earlier}, {word}, lane >= {})", index * lanes_per_word)
            })
        };
        match ty.size() {
            8 => format!("vec2u({}, {})", pick(0, 2, 1), pick(1, 2, 1)),
            size => self.call_for(ty, "element", format!("{}, u32(lane)", pick(0, 1, 4 / size))),
        }
    }

    /// A run's word of some number, with a value in place of a variable lane, if that lies there.
    pub(super) fn with_variable_lane(&self, word: &str, number: usize, value: &str, lane: &str, ty: Ty) -> String {
        match ty.size() {
            8 => format!("select({word}, {value}[{}], {lane} == {}u)", number % 2, number / 2),
            _ => self.call_for(ty, "with_lane", format!("{word}, {number}u, {value}, {lane}")),
        }
    }

    /// One word of a run whose lanes all hold `value`, a vector.
    pub(super) fn splat(&self, value: &str, word: usize, ty: Ty) -> String {
        if ty.size() == 8 { format!("{value}[{}]", word % 2) } else { self.call_for(ty, "splat", format!("{value}.x")) }
    }

    /// An integer lane as an i64.
    pub(super) fn widened(&self, lane: String, ty: Ty) -> String {
        if ty.size() == 8 { lane } else { self.call_for(ty, "widen", lane) }
    }
}
