//! Chains: a value that some steps change in turn, and that stays in the processor's registers meanwhile.
//!
//! A pass over a block costs a store for every vector, and processors do far more arithmetic than stores. So sums of
//! products, polynomials and the conversions around them are one pass. Its loop picks each run of like links anew for every
//! few vectors, which costs little, since the choices repeat.

mod work;

use std::ops::Range;

use bytemuck::Pod;
use fearless_simd::{dispatch, prelude::*};
use smallvec::SmallVec;

use self::work::Work;
use super::{
    GROUP, Kernel, Vectors,
    ahead::Ahead,
    inlined, low_bytes,
    widen::{Source, vector},
    with_type,
};
use crate::base::dtype::{Ty, read_bits};

pub(super) use self::work::{BYTE_BIAS, biased_bytes};

/// What becomes of the value so far, `v`, given one operand `x` or a second one `w`. Integers wrap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::cpu) enum Link {
    Add,
    Subtract,
    Multiply,
    /// `v + x * w`, whose product rounds.
    AddProduct,
    /// Floats only, as are the next four.
    Divide,
    /// See [`Func::DivideSmall`](crate::graph::Func::DivideSmall).
    DivideSmall,
    /// `v` without its sign.
    Magnitude,
    /// `x * w + v`, which rounds once.
    Fma,
    /// `v * w + x`, likewise.
    Horner,
    /// Words only, as is the next. It is `v + x * w`, where both fit an i16 and one is not negative.
    AddShortProduct,
    /// `v / max(x, 1)`, rounded down. `v` is below 2^21, so f32 finds that exactly.
    Quotient,
    /// Integers only, as are the rest. All their operands are uniform.
    And,
    ShiftRight,
    ShiftRightSigned,
    /// A signed `v` within `x..=w`.
    Clamp,
}

/// How an operand is stored. `w` is never narrower than the chain's own type.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::cpu) enum Form {
    U8,
    U16,
    I16,
    Own,
    /// In the chain's own type, with one value for all lanes.
    Uniform,
}

impl Form {
    /// How a chain that works in one type can read an operand of another, which is narrower.
    pub fn narrow(ty: Ty, work: Ty) -> Option<Self> {
        match (ty, work.size()) {
            (Ty::U8, 2 | 4) => Some(Self::U8),
            (Ty::U16, 4) => Some(Self::U16),
            (Ty::I16, 4) => Some(Self::I16),
            _ => None,
        }
    }
}

/// Its kernel's inputs are the uniform operands that are no constants, and then all that are not uniform.
#[derive(Debug, Clone)]
pub(in crate::cpu) struct Chain {
    /// U16, U32, I64, F32 or F64.
    pub work: Ty,
    /// The type of the first value, which is no wider than `work` unless that is a float. `None` if it is a uniform operand.
    pub start: Option<Ty>,
    /// Each with the forms of `x` and `w`.
    pub links: Vec<(Link, Form, Form)>,
    /// For each uniform operand in turn, its bits if it is a constant.
    pub uniforms: Vec<Option<u64>>,
    pub end: End,
}

/// How a chain's value is stored.
#[derive(Debug, Clone, Copy)]
pub(in crate::cpu) enum End {
    /// Integers keep their low bits. Floats are rounded and saturated.
    As(Ty),
    /// A signed integer of 16 or 32 bits is clamped to a u8, which is quicker than dropping bits.
    Byte,
}

/// So many links that are alike.
#[derive(Clone, Copy)]
struct Run {
    link: Link,
    x: Form,
    w: Form,
    count: usize,
}

impl Chain {
    pub fn kernel(self, vectors: Vectors) -> Kernel {
        with_type!(self.work, [U16 u16, U32 u32, I64 u64, F32 f32, F64 f64], W => self.kernel_of::<W>(vectors))
    }

    fn kernel_of<W: Work>(self, vectors: Vectors) -> Kernel {
        let run = |same: &[(Link, Form, Form)]| Run { link: same[0].0, x: same[0].1, w: same[0].2, count: same.len() };
        let runs: Vec<_> = self.links.chunk_by(PartialEq::eq).map(run).collect();
        let unknown: Vec<_> = (0..self.uniforms.len()).filter(|&number| self.uniforms[number].is_none()).collect();
        let known: Vec<_> = self.uniforms.iter().map(|bits| bits.unwrap_or(0)).collect();
        let Self { start, end, .. } = self;
        Box::new(move |out, inputs, ahead| {
            let (uniform, inputs) = inputs.split_at(unknown.len());
            let mut all = SmallVec::<[u64; 16]>::new();
            if !unknown.is_empty() {
                all.extend_from_slice(&known);
                unknown.iter().zip(uniform).for_each(|(&number, own)| all[number] = read_bits(&own[..size_of::<W>()]));
            }
            let operands = Operands { inputs, uniforms: if unknown.is_empty() { &known } else { &all } };
            dispatch!(vectors.0, simd => run_chain::<_, W>(simd, (start, &runs, end), operands, out, ahead));
        })
    }
}

/// Those that are still to be read.
#[derive(Clone, Copy)]
struct Operands<'a> {
    inputs: &'a [&'a [u8]],
    uniforms: &'a [u64],
}

/// The type of a chain's start, its links and its end.
type Course<'a> = (Option<Ty>, &'a [Run], End);

impl End {
    #[inline(always)]
    fn size(self) -> usize {
        if let Self::As(ty) = self { ty.size() } else { 1 }
    }
}

#[inline(always)]
fn run_chain<S: Simd, W: Work>(simd: S, course: Course, operands: Operands, out: &mut [u8], ahead: &mut Ahead) {
    // The vectors that go through a chain together take half of the registers. Of the widest, those are several groups.
    let (mut first, last) = (0, out.len() >> course.2.size().ilog2());
    let pace = ahead.pace(last / GROUP);
    if const { S::u8s::LEN == 64 && size_of::<W>() < 8 } {
        first = run_lanes::<S, W, 16>(simd, course, operands, 0..last, out, (ahead, pace));
    }
    if const { 4 * <W::Vector<S>>::LEN == GROUP } {
        run_lanes::<S, W, 4>(simd, course, operands, first..last, out, (ahead, pace));
    } else {
        run_lanes::<S, W, 8>(simd, course, operands, first..last, out, (ahead, pace));
    }
}

/// Takes `COUNT` vectors at a time, and returns the first lane that it has left. It fetches `pace` bytes for each group.
#[inline(always)]
fn run_lanes<S: Simd, W: Work, const COUNT: usize>(
    simd: S,
    (start, runs, end): Course,
    operands: Operands,
    Range { start: mut first, end: last }: Range<usize>,
    out: &mut [u8],
    (ahead, pace): (&mut Ahead, usize),
) -> usize {
    let (len, size) = (Lanes::<S, W, COUNT>::LEN, end.size());
    while last - first >= len {
        if first.is_multiple_of(GROUP) {
            ahead.fetch(pace * len.div_ceil(GROUP));
        }
        let mut lanes =
            Lanes::<S, W, COUNT> { simd, values: [W::Vector::splat(simd, W::zeroed()); COUNT], first, operands };
        match start {
            Some(ty) => W::start(&mut lanes, ty),
            None => lanes.values = [lanes.next_uniform(); COUNT],
        }
        for &run in runs {
            match run.link {
                Link::Add => lanes.with_one(run, inlined!(|v, x| v + x)),
                Link::Subtract => lanes.with_one(run, inlined!(|v, x| v - x)),
                Link::Multiply => lanes.with_one(run, inlined!(|v, x| v * x)),
                Link::AddProduct => lanes.with_two(run, inlined!(|v, x, w| v + x * w)),
                _ => W::own_links(&mut lanes, run),
            }
        }
        W::finish(&lanes, end, &mut out[first * size..]);
        first += len;
    }
    first
}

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

/// The values of some lanes on their way through a chain.
struct Lanes<'a, S: Simd, W: Work, const COUNT: usize> {
    simd: S,
    values: [W::Vector<S>; COUNT],
    first: usize,
    operands: Operands<'a>,
}

impl<'a, S: Simd, W: Work, const COUNT: usize> Lanes<'a, S, W, COUNT> {
    const EACH: usize = <W::Vector<S>>::LEN;
    const LEN: usize = COUNT * Self::EACH;

    /// These lanes of the next input.
    #[inline(always)]
    fn next_input<T: Pod>(&mut self) -> &'a [u8] {
        let input = self.operands.inputs.split_off_first().expect("each link has its operands");
        &input[self.first * size_of::<T>()..(self.first + Self::LEN) * size_of::<T>()]
    }

    #[inline(always)]
    fn next_scalar(&mut self) -> W {
        let bits = self.operands.uniforms.split_off_first().expect("each link has its operands");
        low_bytes(*bits)
    }

    #[inline(always)]
    fn next_uniform(&mut self) -> W::Vector<S> {
        W::Vector::splat(self.simd, self.next_scalar())
    }

    #[inline(always)]
    fn update(&mut self, new: impl Fn(W::Vector<S>) -> W::Vector<S>) {
        unrolled!(number < COUNT => self.values[number] = new(self.values[number]));
    }

    #[inline(always)]
    fn load<T: Source>(&mut self) {
        let input = self.next_input::<T>();
        unrolled!(number < COUNT => self.values[number] = W::read::<S, T>(self.simd, input, number));
    }

    #[inline(always)]
    fn with_one(&mut self, run: Run, new: impl Fn(W::Vector<S>, W::Vector<S>) -> W::Vector<S>) {
        self.with_x(run, inlined!(|_: &mut Self| ()), inlined!(|_: &Self, v, x, (), _| new(v, x)));
    }

    #[inline(always)]
    fn with_two(&mut self, run: Run, new: impl Fn(W::Vector<S>, W::Vector<S>, W::Vector<S>) -> W::Vector<S>) {
        match run.w {
            Form::Uniform => self.with_x(run, Self::next_uniform, inlined!(|_: &Self, v, x, w, _| new(v, x, w))),
            _ => self.with_x(
                run,
                Self::next_input::<W>,
                inlined!(|own: &Self, v, x, w, number| new(v, x, vector(own.simd, w, number))),
            ),
        }
    }

    /// Applies a run of links. `new` takes a vector of `v`, one of `x`, what `next_w` has given, and that vector's number.
    #[inline(always)]
    fn with_x<Second: Copy>(
        &mut self,
        run: Run,
        next_w: impl Fn(&mut Self) -> Second,
        new: impl Fn(&Self, W::Vector<S>, W::Vector<S>, Second, usize) -> W::Vector<S>,
    ) {
        macro_rules! links {
            ($next_x:expr, |$x:ident, $number:ident| $vector:expr) => {
                for _ in 0..run.count {
                    let ($x, w) = ($next_x, next_w(self));
                    unrolled!($number < COUNT => self.values[$number] = new(self, self.values[$number], $vector, w, $number));
                }
            };
            ($narrow:ty) => {
                links!(self.next_input::<$narrow>(), |x, number| W::read::<S, $narrow>(self.simd, x, number))
            };
        }
        match run.x {
            Form::U8 if const { size_of::<W>() <= 4 } => links!(u8),
            Form::U16 if const { size_of::<W>() == 4 } => links!(u16),
            Form::I16 if const { size_of::<W>() == 4 } => links!(i16),
            Form::Uniform => links!(self.next_uniform(), |x, _number| x),
            _ => links!(self.next_input::<W>(), |x, number| vector(self.simd, x, number)),
        }
    }

    /// Stores a vector for every `N` of its own, which `join` makes of those from some number on.
    #[inline(always)]
    fn store<const N: usize, V: SimdBase<S, ByteVector = S::u8s>>(&self, out: &mut [u8], join: impl Fn(usize) -> V) {
        let out = &mut out[..COUNT / N * S::u8s::LEN];
        unrolled!(number < COUNT / N => join(number * N).to_bytes().store_slice(&mut out[number * S::u8s::LEN..][..S::u8s::LEN]));
    }

    /// Stores the low bytes of some words. `words` gives a vector of those for every `N` of its own.
    #[inline(always)]
    fn store_words<const N: usize, const N2: usize, const N4: usize>(
        &self,
        size: usize,
        out: &mut [u8],
        words: impl Fn(usize) -> S::u32s,
    ) {
        let halves =
            inlined!(|first: usize| words(first).bitcast::<S::u16s>().unzip_low(words(first + N).bitcast::<S::u16s>()));
        match size {
            1 => self.store::<N4, _>(out, inlined!(|first| low_bytes_of::<S>(halves(first), halves(first + N2)))),
            2 => self.store::<N2, _>(out, halves),
            _ => self.store::<N, _>(out, &words),
        }
    }
}

/// One shuffle of two vectors is quicker than narrowing each.
#[inline(always)]
fn low_bytes_of<S: Simd>(first: S::u16s, second: S::u16s) -> S::u8s {
    first.to_bytes().unzip_low(second.to_bytes())
}
