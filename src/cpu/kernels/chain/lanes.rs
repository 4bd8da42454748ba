//! The few vectors that go through a chain together, and the ways of reading and storing them.

use bytemuck::Pod;
use fearless_simd::prelude::*;

use super::{Step, work::Work};
use crate::cpu::kernels::{
    inlined,
    instructions::low_bytes_of_words,
    widen::{Source, vector},
};

/// Repeats an expression for the number of each vector. A loop that the compiler failed to unroll would put the vectors in
/// memory.
macro_rules! unrolled {
    ($number:ident < $count:expr => $body:expr) => {
        unrolled!([0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15], $number, $count, $body)
    };
    ([$($each:literal)*], $number:ident, $count:expr, $body:expr) => {{
        $(if const { $each < $count } {
            let $number: usize = $each;
            $body;
        })*
    }};
}

/// A [`Form`](super::Form), as a type.
pub(super) trait Reader {
    /// The bytes of an element, if it is narrow.
    const NARROW: usize = 0;

    /// What gives each vector of an operand, for some lanes from a first one on.
    fn reader<S: Simd, W: Work>(simd: S, operand: &[u8], first: usize, len: usize) -> impl Fn(usize) -> W::Vector<S>;
}

pub(super) struct Own;
pub(super) struct Uniform;
/// The operand that a link lacks.
pub(super) struct Unused;

impl<T: Source> Reader for T {
    const NARROW: usize = size_of::<T>();

    #[inline(always)]
    fn reader<S: Simd, W: Work>(simd: S, operand: &[u8], first: usize, len: usize) -> impl Fn(usize) -> W::Vector<S> {
        let part = &operand[first * size_of::<T>()..(first + len) * size_of::<T>()];
        inlined!(move |number| W::read::<S, T>(simd, part, number))
    }
}

impl Reader for Own {
    #[inline(always)]
    fn reader<S: Simd, W: Work>(simd: S, operand: &[u8], first: usize, len: usize) -> impl Fn(usize) -> W::Vector<S> {
        let part = &operand[first * size_of::<W>()..(first + len) * size_of::<W>()];
        inlined!(move |number| vector(simd, part, number))
    }
}

impl Reader for Uniform {
    #[inline(always)]
    fn reader<S: Simd, W: Work>(simd: S, operand: &[u8], _: usize, _: usize) -> impl Fn(usize) -> W::Vector<S> {
        let all = W::Vector::splat(simd, scalar(operand));
        inlined!(move |_| all)
    }
}

impl Reader for Unused {
    #[inline(always)]
    fn reader<S: Simd, W: Work>(simd: S, _: &[u8], _: usize, _: usize) -> impl Fn(usize) -> W::Vector<S> {
        inlined!(move |_| W::Vector::splat(simd, W::zeroed()))
    }
}

#[inline(always)]
pub(super) fn scalar<W: Pod>(operand: &[u8]) -> W {
    bytemuck::pod_read_unaligned(&operand[..size_of::<W>()])
}

/// The values of some lanes on their way through a chain.
pub(super) struct Lanes<S: Simd, W: Work, const COUNT: usize> {
    pub simd: S,
    pub values: [W::Vector<S>; COUNT],
    pub first: usize,
}

impl<S: Simd, W: Work, const COUNT: usize> Lanes<S, W, COUNT> {
    pub const LEN: usize = COUNT * <W::Vector<S>>::LEN;

    #[inline(always)]
    pub fn load<X: Reader>(&mut self, operand: &[u8]) {
        let x = X::reader::<S, W>(self.simd, operand, self.first, Self::LEN);
        unrolled!(number < COUNT => self.values[number] = x(number));
    }

    /// Gives each vector what a function makes of it and of a step's operands.
    #[inline(always)]
    pub fn apply<X: Reader, Second: Reader>(
        &mut self,
        step: &Step,
        new: impl Fn(W::Vector<S>, W::Vector<S>, W::Vector<S>) -> W::Vector<S>,
    ) {
        if const { X::NARROW == 0 || (X::NARROW < size_of::<W>() && size_of::<W>() <= 4) } {
            let x = X::reader::<S, W>(self.simd, step.x, self.first, Self::LEN);
            let w = Second::reader::<S, W>(self.simd, step.w, self.first, Self::LEN);
            unrolled!(number < COUNT => self.values[number] = new(self.values[number], x(number), w(number)));
        } else {
            unreachable!("this type reads no such form");
        }
    }

    /// Stores a vector for every `N` of its own, which `join` makes of those from some number on.
    #[inline(always)]
    pub fn store<const N: usize, V: SimdBase<S, ByteVector = S::u8s>>(
        &self,
        out: &mut [u8],
        join: impl Fn(usize) -> V,
    ) {
        let size = size_of::<W>() / N;
        let out = &mut out[self.first * size..(self.first + Self::LEN) * size];
        unrolled!(number < COUNT / N => join(number * N).to_bytes().store_slice(&mut out[number * S::u8s::LEN..][..S::u8s::LEN]));
    }

    /// Stores the low bytes of some words. `words` gives a vector of those for every `N` of its own.
    #[inline(always)]
    pub fn store_words<const N: usize, const N2: usize, const N4: usize>(
        &self,
        size: usize,
        out: &mut [u8],
        words: impl Fn(usize) -> S::u32s,
    ) {
        let bytes =
            inlined!(|n: usize| low_bytes_of_words::<S>([words(n), words(n + N), words(n + N2), words(n + N2 + N)]));
        match size {
            1 => self.store::<N4, _>(out, bytes),
            2 => self.store::<N2, _>(out, inlined!(|first| low_halves::<S, _>(words(first), words(first + N)))),
            _ => self.store::<N, _>(out, words),
        }
    }
}

/// The lower half of each element. Only the widest vectors are quicker to shuffle than to narrow.
#[inline(always)]
pub(super) fn low_halves<S: Simd, V>(first: V, second: V) -> V::Narrowed
where
    V: SimdNarrow<S, ByteVector = S::u8s, Narrowed: SimdBase<S, ByteVector = S::u8s>>,
{
    if const { S::u8s::LEN == 64 } {
        first.bitcast::<V::Narrowed>().unzip_low(second.bitcast::<V::Narrowed>())
    } else {
        first.narrow(second)
    }
}
