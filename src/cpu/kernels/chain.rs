//! Chains: a value that some steps change in turn, and that stays in the processor's registers meanwhile.
//!
//! A pass over a block costs a store for every vector, and processors do far more arithmetic than stores. So sums of
//! products, polynomials and the conversions around them are one pass. Its loop picks each run of like links anew for every
//! few vectors, which costs little, since the choices repeat.

use std::ops::Range;

use bytemuck::Pod;
use fearless_simd::{dispatch, prelude::*};
use smallvec::SmallVec;

use super::{
    GROUP, Kernel, Vectors,
    ahead::Ahead,
    inlined, low_bytes,
    widen::{Source, vector},
    with_type,
};
use crate::base::dtype::{Ty, read_bits};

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

/// A type that a chain works in.
trait Work: Pod {
    type Vector<S: Simd>: SimdBase<S, Element = Self, ByteVector = S::u8s>;

    fn read<S: Simd, T: Source>(simd: S, bytes: &[u8], number: usize) -> Self::Vector<S>;
    fn start<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, ty: Ty);
    /// Links that only integers have, or only floats.
    fn own_links<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, run: Run);
    fn finish<S: Simd, const COUNT: usize>(lanes: &Lanes<S, Self, COUNT>, end: End, out: &mut [u8]);
}

macro_rules! integer_work {
    ($($work:ty, $vector:ident, $read:ident, starts $starts:tt, $(links $links:ident,)? $(bytes $bytes:ident,)?
        |$lanes:ident, $size:ident, $out:ident| $finish:expr;)*) => {$(
        impl Work for $work {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn read<S: Simd, T: Source>(simd: S, bytes: &[u8], number: usize) -> S::$vector {
                T::$read(simd, bytes, number).bitcast()
            }

            #[inline(always)]
            fn start<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, ty: Ty) {
                with_type!(if ty.size() == size_of::<Self>() { ty.bits() } else { ty }, $starts, T => lanes.load::<T>())
            }

            #[inline(always)]
            fn own_links<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, run: Run) {
                $(if matches!(run.link, Link::AddShortProduct | Link::Quotient) {
                    return $links(lanes, run);
                })?
                for _ in 0..run.count {
                    let x = lanes.next_scalar();
                    match run.link {
                        Link::And => lanes.update(inlined!(|v| v & x)),
                        Link::ShiftRight => lanes.update(inlined!(|v| v >> x as u32)),
                        Link::ShiftRightSigned => lanes.update(inlined!(|v: S::$vector| (v.cast_signed() >> x as u32).cast_unsigned())),
                        _ => {
                            let (low, high) = (x.cast_signed(), lanes.next_scalar().cast_signed());
                            lanes.update(inlined!(|v: S::$vector| v.cast_signed().max(low).min(high).cast_unsigned()));
                        }
                    }
                }
            }

            #[inline(always)]
            fn finish<S: Simd, const COUNT: usize>($lanes: &Lanes<S, Self, COUNT>, end: End, $out: &mut [u8]) {
                $(if let End::Byte = end {
                    return $bytes($lanes, $out);
                })?
                match end.size() {
                    size if size == size_of::<Self>() => $lanes.store::<1, _>($out, inlined!(|number: usize| $lanes.values[number])),
                    $size => $finish,
                }
            }
        }
    )*};
}

integer_work! {
    u16, u16s, i16s, starts [U8 u8, I8 i8, U16 u16], bytes bytes_of_halves,
        |lanes, _size, out| lanes.store::<2, _>(out, inlined!(|first: usize| low_bytes_of::<S>(lanes.values[first], lanes.values[first + 1])));
    u32, u32s, i32s, starts [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32], links links_of_words, bytes bytes_of_words,
        |lanes, size, out| lanes.store_words::<1, 2, 4>(size, out, inlined!(|number: usize| lanes.values[number]));
    u64, u64s, i64s, starts [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, I64 i64],
        |lanes, size, out| lanes.store_words::<2, 4, 8>(size, out, inlined!(|first: usize| lanes.values[first].narrow(lanes.values[first + 1])));
}

#[inline(always)]
fn links_of_words<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, u32, COUNT>, run: Run) {
    let halves = inlined!(|x: S::u32s| x.bitcast::<S::i16s>());
    match run.link {
        Link::Quotient => lanes.with_one(run, inlined!(|v, x| quotient::<S>(v, x))),
        // One of the high halves is zero.
        _ => lanes
            .with_two(run, inlined!(|v: S::u32s, x, w| v + halves(x).pairwise_dot_product(halves(w)).cast_unsigned())),
    }
}

/// `a * b + c`, rounded once. Narrow vectors other than Arm's do that in software, which is too long to repeat in each link.
#[inline(always)]
fn fused<S: Simd, V: SimdFloat<S>>(a: V, b: V, c: V) -> V {
    #[inline(never)]
    fn in_software<S: Simd, V: SimdFloat<S>>(a: V, b: V, c: V) -> V {
        a.token().vectorize(inlined!(|| a.mul_add_precise(b, c)))
    }
    if const { S::u8s::LEN > 16 || cfg!(target_arch = "aarch64") } {
        a.mul_add_precise(b, c)
    } else {
        in_software(a, b, c)
    }
}

/// AVX-512 divides slowly, but guesses a reciprocal to 14 bits.
const fn guesses_quotients<S: Simd>() -> bool {
    S::u8s::LEN == 64
}

/// See [`Link::Quotient`].
#[inline(always)]
fn quotient<S: Simd>(dividend: S::u32s, divisor: S::u32s) -> S::u32s {
    let (dividend, divisor): (S::f32s, S::f32s) =
        (dividend.cast_signed().to_float(), divisor.cast_signed().max(1).to_float());
    let quotient = if const { guesses_quotients::<S>() } {
        // After one step of Newton's, the product is within 2^-22 of its value, and the added half keeps that value further
        // than this from any integer.
        let guess = divisor.approximate_recip();
        (dividend + 0.5) * guess.mul_add_precise((-divisor).mul_add_precise(guess, 1.0), guess)
    } else {
        dividend / divisor
    };
    quotient.to_int::<S::i32s>().cast_unsigned()
}

/// A u8 is this much more than the i8 with its top bit flipped. Vectors can only be narrowed to their own signedness.
pub(super) const BYTE_BIAS: i16 = 128;

/// The bytes of integers that lack [`BYTE_BIAS`], clamped.
#[inline(always)]
pub(super) fn biased_bytes<S: Simd>(low: S::i16s, high: S::i16s) -> S::i8s {
    low.saturating_narrow(high) ^ i8::MIN
}

#[inline(always)]
fn bytes_of_halves<S: Simd, const COUNT: usize>(lanes: &Lanes<S, u16, COUNT>, out: &mut [u8]) {
    let half = inlined!(|number: usize| lanes.values[number].cast_signed().saturating_sub(BYTE_BIAS));
    lanes.store::<2, _>(out, inlined!(|first| biased_bytes::<S>(half(first), half(first + 1))));
}

#[inline(always)]
fn bytes_of_words<S: Simd, const COUNT: usize>(lanes: &Lanes<S, u32, COUNT>, out: &mut [u8]) {
    let word = inlined!(|number: usize| lanes.values[number].cast_signed());
    let half = inlined!(|first: usize| word(first).saturating_narrow(word(first + 1)).saturating_sub(BYTE_BIAS));
    lanes.store::<4, _>(out, inlined!(|first| biased_bytes::<S>(half(first), half(first + 2))));
}

#[inline(always)]
fn bytes_of_floats<S: Simd, const COUNT: usize>(lanes: &Lanes<S, f32, COUNT>, out: &mut [u8]) {
    // From here on, floats are whole and their bits count them.
    const ROUNDER: f32 = (1 << 23) as f32;
    let word = inlined!(|number: usize| {
        let value: S::f32s = lanes.values[number];
        let positive = value.simd_gt(0.0).select(value, SimdBase::splat(lanes.simd, 0.0));
        (positive + ROUNDER).to_bits().cast_signed() - (ROUNDER.to_bits().cast_signed() + i32::from(BYTE_BIAS))
    });
    let half = inlined!(|first: usize| word(first).saturating_narrow(word(first + 1)));
    lanes.store::<4, _>(out, inlined!(|first| biased_bytes::<S>(half(first), half(first + 2))));
}

/// The bits of a result, whose NaN is always the positive quiet one. A compiler takes all NaNs to be the same, so the
/// test is on integers.
macro_rules! canonical {
    ($value:expr, $float:ty) => {{
        let (bits, infinity) = ($value.to_bits().cast_signed(), <$float>::INFINITY.to_bits().cast_signed());
        let magnitude = bits & !(-0.0 as $float).to_bits().cast_signed();
        magnitude.simd_gt(infinity).select(SimdBase::splat(bits.token(), infinity | infinity >> 1), bits)
    }};
}

/// Floats rounded to even within the range of a type, with NaN as 0. The integers are the results' low bits, because around
/// `$rounder` the floats are the integers.
macro_rules! rounded {
    ($value:expr, $ty:expr, $float:ty, $rounder:expr) => {{
        let ((low, high), value) = ($ty.range(), $value);
        let value =
            if low < 0 { value.simd_eq(value).select(value, SimdBase::splat(value.token(), 0.0)) } else { value };
        let value = value.simd_gt(low as $float).select(value, SimdBase::splat(value.token(), low as $float));
        (value.min(high as $float) + $rounder as $float).to_bits()
    }};
}

macro_rules! float_work {
    ($($work:ty, $vector:ident, starts $starts:tt, $finish:ident;)*) => {$(
        impl Work for $work {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn read<S: Simd, T: Source>(simd: S, bytes: &[u8], number: usize) -> S::$vector {
                T::$vector(simd, bytes, number)
            }

            #[inline(always)]
            fn start<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, ty: Ty) {
                with_type!(ty, $starts, T => lanes.load::<T>())
            }

            #[inline(always)]
            fn own_links<S: Simd, const COUNT: usize>(lanes: &mut Lanes<S, Self, COUNT>, run: Run) {
                match run.link {
                    Link::Fma => lanes.with_two(run, inlined!(|v, x: S::$vector, w| fused(x, w, v))),
                    Link::Horner => lanes.with_two(run, inlined!(|v: S::$vector, x, w| fused(v, w, x))),
                    Link::Magnitude => lanes.update(inlined!(|v: S::$vector| v.abs())),
                    // From a guess of 14 bits, one correction is within an ulp, and exact wherever the quotient is a tie.
                    Link::DivideSmall if const { guesses_quotients::<S>() && size_of::<Self>() == 4 } => {
                        lanes.with_one(run, inlined!(|v: S::$vector, x: S::$vector| {
                            let inverse = x.approximate_recip();
                            let guess = v * inverse;
                            (-guess).mul_add_precise(x, v).mul_add_precise(inverse, guess)
                        }))
                    }
                    _ => lanes.with_one(run, inlined!(|v, x| v / x)),
                }
            }

            #[inline(always)]
            fn finish<S: Simd, const COUNT: usize>(lanes: &Lanes<S, Self, COUNT>, end: End, out: &mut [u8]) {
                $finish(lanes, if let End::As(ty) = end { ty } else { Ty::U8 }, out);
            }
        }
    )*};
}

float_work! {
    f32, f32s, starts [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, F32 f32], finish_f32;
    f64, f64s, starts [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, I64 i64, F32 f32, F64 f64], finish_f64;
}

#[inline(always)]
fn finish_f32<S: Simd, const COUNT: usize>(lanes: &Lanes<S, f32, COUNT>, ty: Ty, out: &mut [u8]) {
    macro_rules! narrow {
        ($ty:expr) => {
            lanes.store_words::<1, 2, 4>(
                $ty.size(),
                out,
                inlined!(|own: usize| rounded!(lanes.values[own], $ty, f32, 3 << 22)),
            )
        };
    }
    let whole = inlined!(|number: usize| -> S::f32s { lanes.values[number].round_ties_even() });
    match ty {
        Ty::U8 => bytes_of_floats(lanes, out),
        Ty::I8 => narrow!(Ty::I8),
        Ty::U16 => narrow!(Ty::U16),
        Ty::I16 => narrow!(Ty::I16),
        Ty::U32 => lanes.store::<1, S::u32s>(out, inlined!(|number| whole(number).to_int_precise())),
        Ty::I32 => lanes.store::<1, S::i32s>(out, inlined!(|number| whole(number).to_int_precise())),
        _ => lanes.store::<1, S::i32s>(out, inlined!(|number: usize| canonical!(lanes.values[number], f32))),
    }
}

#[inline(always)]
fn finish_f64<S: Simd, const COUNT: usize>(lanes: &Lanes<S, f64, COUNT>, ty: Ty, out: &mut [u8]) {
    let values = &lanes.values;
    let whole = inlined!(|number: usize| rounded!(values[number], ty, f64, 3u64 << 51));
    match ty {
        Ty::F64 => lanes.store::<1, S::i64s>(out, inlined!(|number: usize| canonical!(values[number], f64))),
        Ty::F32 => lanes.store::<2, S::i32s>(
            out,
            inlined!(|first: usize| canonical!(values[first].narrow(values[first + 1]), f32)),
        ),
        _ => lanes.store_words::<2, 4, 8>(ty.size(), out, inlined!(|first| whole(first).narrow(whole(first + 1)))),
    }
}
