//! Writes the program of one element-wise operation.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::{
    formula::{Value, map},
    operand::Scalar,
};
use crate::{
    base::{
        dtype::Ty,
        error::Result,
        layout::{Shape, broadcast_shapes},
    },
    graph::{Func, Op, Program},
    term::{Term, operand::Operand},
};

/// Values are step numbers. At most three inputs may be arrays or lists, which is what the
/// smallest device can bind.
pub(crate) struct Recipe {
    operation: &'static str,
    program: Program,
    inputs: SmallVec<[Term; 3]>,
    shape: Shape,
}

impl Recipe {
    /// An empty program, whose shape is that of the arrays among the operands together.
    pub fn over(operation: &'static str, operands: &[&Operand]) -> Result<Self> {
        Self::shaped(operation, operands.iter().filter_map(|operand| operand.term()))
    }

    fn shaped<'a>(operation: &'static str, mut terms: impl Iterator<Item = &'a Term>) -> Result<Self> {
        let mut shape = terms.next().map(|term| term.shape.clone()).unwrap_or_default();
        for term in terms {
            if term.shape != shape {
                shape = broadcast_shapes(operation, &shape, &term.shape)?;
            }
        }
        Ok(Self { operation, program: Program::default(), inputs: SmallVec::new(), shape })
    }

    /// The term that `build` computes from some others.
    pub fn of<const N: usize>(
        operation: &'static str,
        terms: [&Term; N],
        build: impl FnOnce(&mut Self, [u8; N]) -> u8,
    ) -> Result<Term> {
        let mut recipe = Self::shaped(operation, terms.into_iter())?;
        let inputs = terms.map(|term| recipe.input(term));
        let result = build(&mut recipe, inputs);
        Ok(recipe.finish(result))
    }

    pub fn ty(&self, value: u8) -> Ty {
        self.program.ty(value)
    }

    pub fn input(&mut self, term: &Term) -> u8 {
        self.inputs.push(term.clone());
        self.program.push(Func::Input(self.inputs.len() as u8 - 1), term.ty, &[])
    }

    pub fn scalar(&mut self, scalar: &Scalar, ty: Ty, encode: impl Fn(f64) -> u64) -> Result<u8> {
        if !scalar.is_list {
            return Ok(self.bits(ty, encode(scalar.values[0])));
        }
        Ok(self.input(&scalar.to_term(self.operation, &self.shape, ty, encode)?))
    }

    /// An array as it is, or a scalar saturated to a type.
    pub fn operand(&mut self, operand: &Operand, ty: Ty) -> Result<u8> {
        match operand {
            Operand::Term(term) => Ok(self.input(term)),
            Operand::Scalar(scalar) => self.scalar(scalar, ty, |value| ty.encode(value)),
            Operand::Held(term) => self.held(term, |[value]| value.cast(ty)),
        }
    }

    /// A formula of a scalar on the device. It is a term of its own, and so can be computed just once.
    pub fn held(&mut self, term: &Term, formula: impl for<'a> FnOnce([Value<'a>; 1]) -> Value<'a>) -> Result<u8> {
        Ok(self.input(&map(self.operation, [term], formula)?))
    }

    pub fn bits(&mut self, ty: Ty, bits: u64) -> u8 {
        self.program.constant(ty, bits)
    }

    pub fn number(&mut self, ty: Ty, value: f64) -> u8 {
        self.bits(ty, ty.encode(value))
    }

    pub fn call(&mut self, func: Func, ty: Ty, args: &[u8]) -> u8 {
        self.program.push(func, ty, args)
    }

    /// The result of a formula of some values.
    pub fn formula<const N: usize>(
        &mut self,
        values: [u8; N],
        formula: impl for<'a> FnOnce([Value<'a>; N]) -> Value<'a>,
    ) -> u8 {
        let program = RefCell::new(std::mem::take(&mut self.program));
        let result = formula(values.map(|step| Value::new(&program, step))).step();
        self.program = program.into_inner();
        result
    }

    /// `func(value, number)`, all of the value's type.
    pub fn with(&mut self, func: Func, value: u8, number: f64) -> u8 {
        let ty = self.ty(value);
        let number = self.number(ty, number);
        self.call(func, ty, &[value, number])
    }

    pub fn cast(&mut self, value: u8, ty: Ty) -> u8 {
        if self.ty(value) == ty { value } else { self.call(Func::Cast, ty, &[value]) }
    }

    /// Halves have no arithmetic of their own.
    pub fn widen_half(&mut self, value: u8) -> u8 {
        if self.ty(value) == Ty::F16 { self.cast(value, Ty::F32) } else { value }
    }

    /// A comparison, as 255 or 0.
    pub fn test(&mut self, func: Func, a: u8, b: u8) -> u8 {
        let args = [self.widen_half(a), self.widen_half(b)];
        self.call(func, Ty::U8, &args)
    }

    pub fn select(&mut self, mask: u8, a: u8, b: u8) -> u8 {
        self.call(Func::Select, self.ty(a), &[mask, a, b])
    }

    pub fn not(&mut self, value: u8) -> u8 {
        let ty = self.ty(value);
        let ones = self.bits(ty, ty.all_bits());
        self.call(Func::Xor, ty, &[value, ones])
    }

    /// A float without its sign.
    pub fn magnitude(&mut self, value: u8) -> u8 {
        let ty = self.ty(value);
        let rest = self.bits(ty, ty.all_bits() >> 1);
        self.call(Func::And, ty, &[value, rest])
    }

    /// 255 where a value is not zero. NaN is not, and -0 is.
    pub fn nonzero(&mut self, value: u8) -> u8 {
        let zero = self.bits(self.ty(value), 0);
        if self.ty(value).is_unsigned() {
            return self.test(Func::Less, zero, value);
        }
        let is_zero = self.test(Func::Equal, value, zero);
        self.not(is_zero)
    }

    pub fn finish(mut self, result: u8) -> Term {
        let ty = self.ty(result);
        if result != self.program.result() {
            self.call(Func::Bitcast, ty, &[result]);
        }
        Term::new(Op::Map(self.program), ty, &self.shape, self.inputs)
    }
}
