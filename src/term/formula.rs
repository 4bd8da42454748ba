//! Steps written as formulas, with Rust's operators.
//!
//! Operators on floats round once. On integers they wrap, so those must have 32 or 64 bits; `/` is
//! for those of 32 that are not negative. A number takes the type of the value beside it.

use std::{cell::RefCell, ops};

use crate::{
    base::{
        dtype::Ty,
        error::Result,
        layout::{Shape, broadcast_shapes, with_extent},
    },
    graph::{Direction, Func, Op, PixelProgram, Program, Step, sampler::Routine},
    term::{Term, recipe::Recipe},
};

/// A step of a program that is being written.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    program: &'a RefCell<Program>,
    step: u8,
    is_tame: bool,
}

/// A value, or a number.
pub(crate) trait Beside<'a> {
    fn beside(self, other: Value<'a>) -> Value<'a>;
}

impl<'a> Beside<'a> for Value<'a> {
    fn beside(self, _: Value<'a>) -> Value<'a> {
        self
    }
}

impl<'a> Beside<'a> for f64 {
    fn beside(self, other: Value<'a>) -> Value<'a> {
        other.number(other.ty(), self)
    }
}

impl<'a> Beside<'a> for i32 {
    fn beside(self, other: Value<'a>) -> Value<'a> {
        f64::from(self).beside(other)
    }
}

impl<'a> Value<'a> {
    pub(super) fn new(program: &'a RefCell<Program>, step: u8) -> Self {
        Self { program, step, is_tame: false }
    }

    pub(super) fn step(self) -> u8 {
        self.step
    }

    pub fn ty(self) -> Ty {
        self.program.borrow().ty(self.step)
    }

    /// Promises that all f32 arithmetic on this value is [tame](Step::is_tame), and so on its results,
    /// until they change type. Debug builds of the reference check that.
    pub fn tame(self) -> Self {
        Self { is_tame: self.ty() == Ty::F32, ..self }
    }

    /// Ends that promise.
    pub fn wild(self) -> Self {
        Self { is_tame: false, ..self }
    }

    /// A constant of the same program, saturated to a type.
    pub fn number(self, ty: Ty, number: f64) -> Self {
        self.bits(ty, ty.encode(number))
    }

    pub fn bits(self, ty: Ty, bits: u64) -> Self {
        Self::new(self.program, self.program.borrow_mut().constant(ty, bits))
    }

    /// A step of this value and some others.
    pub fn call(self, func: Func, ty: Ty, others: &[Self]) -> Self {
        let operands = || [&self].into_iter().chain(others);
        let mut step = Step::new(func, ty, &operands().map(|value| value.step).collect::<Vec<_>>());
        step.is_tame = ty == Ty::F32 && operands().any(|value| value.is_tame);
        Self { program: self.program, step: self.program.borrow_mut().push_step(step), is_tame: step.is_tame }
    }

    /// Adds a routine of some values to this value's program, and returns its results.
    pub(super) fn append(self, routine: &Routine, inputs: &[Self]) -> Vec<Self> {
        let inputs: Vec<_> = inputs.iter().map(|input| input.step).collect();
        let steps = self.program.borrow_mut().append_steps(&routine.program, &inputs);
        routine.results.iter().map(|&result| Self::new(self.program, steps[usize::from(result)])).collect()
    }

    /// A u32 that is a part of the kernel, rather than one of its constants.
    pub fn literal(self, number: u8) -> Self {
        Self::new(self.program, self.program.borrow_mut().push(Func::Literal(number), Ty::U32, &[]))
    }

    fn with(self, func: Func, other: impl Beside<'a>) -> Self {
        self.call(func, self.ty(), &[other.beside(self)])
    }

    /// Rounded to even, and saturated.
    pub fn cast(self, ty: Ty) -> Self {
        if self.ty() == ty { self } else { self.call(Func::Cast, ty, &[]) }
    }

    /// A value as another type that holds it exactly: an integer of a word as a narrower one, an integer
    /// as a tame f32, or a whole f32 as an i32.
    pub fn narrow(self, ty: Ty) -> Self {
        let mut step = Step::new(Func::Cast, ty, &[self.step]);
        step.is_tame = true;
        Self { is_tame: ty == Ty::F32, ..Self::new(self.program, self.program.borrow_mut().push_step(step)) }
    }

    /// The low word of an i64, or its high one.
    pub fn word(self, number: u8) -> Self {
        self.call(Func::Part(number), Ty::I32, &[])
    }

    /// One byte of a word, counted from the lowest.
    pub fn byte(self, number: u8) -> Self {
        self.call(Func::Byte(number), Ty::U8, &[])
    }

    /// The i64 of two i32 words.
    pub fn with_high_word(self, high: Self) -> Self {
        self.cast(Ty::I64).call(Func::WithHighWord, Ty::I64, &[high])
    }

    pub fn bitcast(self, ty: Ty) -> Self {
        if self.ty() == ty { self } else { self.call(Func::Bitcast, ty, &[]) }
    }

    /// `self * b + c`, which rounds once.
    pub fn fma(self, b: impl Beside<'a>, c: impl Beside<'a>) -> Self {
        self.call(Func::Fma, self.ty(), &[b.beside(self), c.beside(self)])
    }

    /// The polynomial in this value with some coefficients, highest first, by Horner's rule.
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        coefficients[1..].iter().fold(coefficients[0].beside(self), |total, &next| total.fma(self, next))
    }

    pub fn sqrt(self) -> Self {
        self.call(Func::Sqrt, self.ty(), &[])
    }

    pub fn round(self, direction: Direction) -> Self {
        self.call(Func::Round(direction), self.ty(), &[])
    }

    /// A float without its sign.
    pub fn abs(self) -> Self {
        self & self.bits(self.ty(), self.ty().all_bits() >> 1)
    }

    /// Promises that a tame value is not negative, in a way that no compiler could work out. That saves a fence.
    pub fn not_negative(self) -> Self {
        self.call(Func::NotNegative, Ty::F32, &[])
    }

    /// Zero, with a float's sign.
    pub fn sign(self) -> Self {
        self & self.number(self.ty(), -0.0)
    }

    /// An integer over `2^bits`, with ties rounded up.
    pub fn descale(self, bits: u32) -> Self {
        (self + f64::from(1 << (bits - 1))) >> bits
    }

    pub fn min(self, other: impl Beside<'a>) -> Self {
        self.with(Func::Min, other)
    }

    pub fn max(self, other: impl Beside<'a>) -> Self {
        self.with(Func::Max, other)
    }

    /// A test, which gives u8 255 or 0; as do the next four.
    pub fn less(self, other: impl Beside<'a>) -> Self {
        self.call(Func::Less, Ty::U8, &[other.beside(self)])
    }

    pub fn at_most(self, other: impl Beside<'a>) -> Self {
        self.call(Func::LessEqual, Ty::U8, &[other.beside(self)])
    }

    pub fn greater(self, other: impl Beside<'a>) -> Self {
        other.beside(self).less(self)
    }

    pub fn at_least(self, other: impl Beside<'a>) -> Self {
        other.beside(self).at_most(self)
    }

    pub fn equals(self, other: impl Beside<'a>) -> Self {
        self.call(Func::Equal, Ty::U8, &[other.beside(self)])
    }

    /// This value where a test holds, and another elsewhere.
    pub fn when(self, test: Self, otherwise: impl Beside<'a>) -> Self {
        test.call(Func::Select, self.ty(), &[self, otherwise.beside(self)])
    }

    /// This value, except where a test holds.
    pub fn unless(self, test: Self, instead: impl Beside<'a>) -> Self {
        instead.beside(self).when(test, self)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident: $float:ident, $integer:ident;)*) => {$(
        impl<'a, T: Beside<'a>> ops::$trait<T> for Value<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.with(if self.ty().is_float() { Func::$float } else { Func::$integer }, other)
            }
        }

        operators!($trait $method: f64);
        operators!($trait $method: i32);
    )*};
    ($trait:ident $method:ident: $number:ty) => {
        impl<'a> ops::$trait<Value<'a>> for $number {
            type Output = Value<'a>;

            fn $method(self, other: Value<'a>) -> Value<'a> {
                ops::$trait::$method(self.beside(other), other)
            }
        }
    };
}

operators! {
    Add add: Add, WrappingAdd;
    Sub sub: Subtract, WrappingSubtract;
    Mul mul: Multiply, WrappingMultiply;
    Div div: Divide, Quotient;
    BitAnd bitand: And, And;
    BitOr bitor: Or, Or;
    BitXor bitxor: Xor, Xor;
}

impl ops::Shl<u32> for Value<'_> {
    type Output = Self;

    fn shl(self, bits: u32) -> Self {
        self.with(Func::ShiftLeft, self.literal(bits as u8))
    }
}

impl ops::Shr<u32> for Value<'_> {
    type Output = Self;

    fn shr(self, bits: u32) -> Self {
        self.with(Func::ShiftRight, self.literal(bits as u8))
    }
}

impl ops::Neg for Value<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.ty().is_float() { self ^ -0.0 } else { 0 - self }
    }
}

impl ops::Not for Value<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ self.bits(self.ty(), self.ty().all_bits())
    }
}

/// The term that a formula gives of each element of up to three others, which broadcast together.
pub(crate) fn map<const N: usize>(
    operation: &'static str,
    terms: [&Term; N],
    formula: impl for<'a> FnOnce([Value<'a>; N]) -> Value<'a>,
) -> Result<Term> {
    Recipe::of(operation, terms, |recipe, inputs| recipe.formula(inputs, formula))
}

/// One pixel of an input of [`map_pixels`].
#[derive(Clone, Copy)]
pub(crate) struct Pixel<'a> {
    program: &'a RefCell<Program>,
    reads: &'a RefCell<Vec<(usize, usize)>>,
    input: usize,
    pub ty: Ty,
    pub channels: usize,
}

impl<'a> Pixel<'a> {
    /// Only the channels that are asked for are read.
    pub fn channel(self, channel: usize) -> Value<'a> {
        let mut reads = self.reads.borrow_mut();
        reads.push((self.input, channel));
        Value::new(self.program, self.program.borrow_mut().push(Func::Input(reads.len() as u8 - 1), self.ty, &[]))
    }

    /// The first few channels.
    pub fn first<const N: usize>(self) -> [Value<'a>; N] {
        std::array::from_fn(|channel| self.channel(channel))
    }
}

/// The term whose channels a formula gives of each pixel of up to three others. Channels are the last
/// axis, and the other axes broadcast together.
pub(crate) fn map_pixels<const N: usize>(
    operation: &'static str,
    terms: [&Term; N],
    formula: impl for<'a> FnOnce([Pixel<'a>; N]) -> Vec<Value<'a>>,
) -> Result<Term> {
    let last = |term: &Term| term.shape.len() - 1;
    let pixels =
        |shape: Shape, term: &&Term| broadcast_shapes(operation, &shape, &with_extent(&term.shape, last(term), 1));
    let shape = terms.iter().try_fold(Shape::new(), pixels)?;
    let (program, reads) = (RefCell::default(), RefCell::default());
    let pixel = |input: usize| {
        let term = terms[input];
        Pixel { program: &program, reads: &reads, input, ty: term.ty, channels: term.shape[last(term)] }
    };
    let results: Vec<_> = formula(std::array::from_fn(pixel)).into_iter().map(Value::step).collect();
    let pixel = PixelProgram { program: program.into_inner(), reads: reads.into_inner(), results };
    let (ty, shape) = (pixel.program.ty(pixel.results[0]), with_extent(&shape, shape.len() - 1, pixel.results.len()));
    Ok(Term::new(Op::Pixel(Box::new(pixel)), ty, &shape, terms.map(Term::clone)))
}
