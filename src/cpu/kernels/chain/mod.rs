//! Chains: a value that some steps change in turn, and that stays in the processor's registers meanwhile.
//!
//! A pass over a block costs a store for every vector, and processors do far more arithmetic than stores. So sums of
//! products, polynomials and the conversions around them are one pass. Its loop picks each link anew for every few vectors, by
//! one jump, which costs little since the choices repeat.

mod floats;
mod lanes;
mod pairs;
mod sums;
mod work;

use std::ops::Range;

use fearless_simd::{dispatch, prelude::*};
use smallvec::SmallVec;

use self::{
    floats::floats_of_integers,
    lanes::{Lanes, Uniform},
    pairs::Pair,
    sums::Sum,
    work::Work,
};
use super::{GROUP, Kernel, Vectors, ahead::Ahead, with_type};
use crate::base::dtype::Ty;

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
    /// See [`Func::DivideSmall`](crate::graph::Func::DivideSmall). Here, dividing by zero gives zero.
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
    /// Halves only. It is `v * x >> 16`, where neither is negative.
    HighProduct,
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

/// Where an operand is.
#[derive(Debug, Clone, Copy)]
pub(in crate::cpu) enum Place {
    Constant([u8; 8]),
    /// The kernel's input of this number.
    Input(usize),
}

#[derive(Debug, Clone)]
pub(in crate::cpu) struct Chain {
    /// U16, U32, I64, F32 or F64.
    pub work: Ty,
    /// The first value, and its type, which is no wider than `work` unless that is a float. A uniform value has none.
    pub start: (Place, Option<Ty>),
    /// Each with `x` and `w`. One that it lacks is uniform.
    pub links: Vec<(Link, [(Place, Form); 2])>,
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

/// A link as the loop takes it.
#[derive(Clone, Copy)]
struct Step<'a> {
    code: u8,
    x: &'a [u8],
    w: &'a [u8],
}

/// One number for a link and the forms of its operands.
const fn code(link: Link, x: Form, w: Form) -> u8 {
    const FORMS: u8 = Form::Uniform as u8 + 1;
    (link as u8 * FORMS + x as u8) * 2 + matches!(w, Form::Uniform) as u8
}

/// Makes a pattern of a constant expression.
struct Code<const NUMBER: u8>;

impl<const NUMBER: u8> Code<NUMBER> {
    const PATTERN: u8 = NUMBER;
}

impl Place {
    #[inline(always)]
    fn bytes<'a>(&'a self, inputs: &[&'a [u8]]) -> &'a [u8] {
        match self {
            Self::Constant(bytes) => bytes,
            Self::Input(number) => inputs[*number],
        }
    }
}

impl Chain {
    pub fn kernel(self, vectors: Vectors) -> Kernel {
        if let Some(pair) = Pair::of(&self) {
            return pair.kernel(vectors, self.kernel_of::<f32>(vectors));
        }
        let own = floats_of_integers(&self, vectors).or_else(|| Sum::of(&self)?.kernel(vectors));
        own.unwrap_or_else(
            || with_type!(self.work, [U16 u16, U32 u32, I64 u64, F32 f32, F64 f64], W => self.kernel_of::<W>(vectors)),
        )
    }

    fn kernel_of<W: Work>(self, vectors: Vectors) -> Kernel {
        let Self { start: (first, ty), links, end, .. } = self;
        let links: Vec<_> = links.into_iter().map(|(link, [x, w])| (code(link, x.1, w.1), x.0, w.0)).collect();
        Box::new(move |out, inputs, ahead| {
            let all = links.iter().map(|(code, x, w)| Step { code: *code, x: x.bytes(inputs), w: w.bytes(inputs) });
            let mut steps = SmallVec::<[_; 32]>::new();
            all.for_each(|step| steps.push(step));
            let course = Course { start: first.bytes(inputs), ty, steps: &steps, end };
            dispatch!(vectors.0, simd => run_chain::<_, W>(simd, &course, out, ahead));
        })
    }
}

/// A chain with the operands of one block.
#[derive(Clone, Copy)]
struct Course<'a> {
    start: &'a [u8],
    ty: Option<Ty>,
    steps: &'a [Step<'a>],
    end: End,
}

impl End {
    #[inline(always)]
    fn size(self) -> usize {
        if let Self::As(ty) = self { ty.size() } else { 1 }
    }
}

#[inline(always)]
fn run_chain<S: Simd, W: Work>(simd: S, &course: &Course, out: &mut [u8], ahead: &mut Ahead) {
    // The vectors that go through a chain together take half of the registers. Of the widest, those are several groups.
    let (mut first, last) = (0, out.len() >> course.end.size().ilog2());
    if const { S::u8s::LEN == 64 && size_of::<W>() < 8 } {
        first = run_lanes::<S, W, 16>(simd, course, 0..last, out, ahead);
        ahead.share = if first > 0 { 0 } else { ahead.share };
    }
    if const { 4 * <W::Vector<S>>::LEN == GROUP } {
        run_lanes::<S, W, 4>(simd, course, first..last, out, ahead);
    } else {
        run_lanes::<S, W, 8>(simd, course, first..last, out, ahead);
    }
}

/// Takes `COUNT` vectors at a time, and returns the first lane that it has left.
#[inline(always)]
fn run_lanes<S: Simd, W: Work, const COUNT: usize>(
    simd: S,
    Course { start, ty, steps, end }: Course,
    lanes: Range<usize>,
    out: &mut [u8],
    ahead: &mut Ahead,
) -> usize {
    let len = Lanes::<S, W, COUNT>::LEN;
    let pace = if lanes.len() < len { 0 } else { ahead.pace(lanes.len() / len) };
    // With so few bits, the compiler sees that no place overflows.
    let (mut first, last) = (lanes.start as u32 as usize, lanes.end as u32 as usize);
    while first + len <= last {
        if pace > 0 {
            ahead.fetch(pace);
        }
        let mut lanes = Lanes::<S, W, COUNT> { simd, values: [W::Vector::splat(simd, W::zeroed()); COUNT], first };
        match ty {
            Some(ty) => W::start(&mut lanes, ty, start),
            None => lanes.load::<Uniform>(start),
        }
        for step in steps {
            W::link(&mut lanes, step);
        }
        W::finish(&lanes, end, out);
        first += len;
    }
    first
}
