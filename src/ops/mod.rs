//! The vocabulary: each function checks its arguments, picks its working type and builds a term.

pub(crate) mod arithmetic;
pub(crate) mod bits;
pub(crate) mod compare;
pub(crate) mod custom;
pub(crate) mod extrema;
pub(crate) mod histogram;
pub(crate) mod mapping;
pub(crate) mod movement;
pub(crate) mod norm;
mod operators;
pub(crate) mod pixel;
pub(crate) mod reduce;

use crate::{
    api::{
        Array, Expr,
        expr::{Operand, Scalar},
    },
    base::{
        dtype::{DType, Ty},
        error::{Result, ensure, error},
        layout::Shape,
        slice,
    },
    graph::Func,
    term::{Term, recipe::Recipe},
};

/// The type of a term that a caller sees, which is never an internal one.
pub(crate) fn public_type(term: &Term) -> DType {
    term.ty.dtype().expect("operations end in a public type")
}

/// The one of these options that has a name, in any letter case.
pub(crate) fn parse_name<T: Copy>(operation: &'static str, what: &str, name: &str, options: &[(&str, T)]) -> Result<T> {
    let found = options.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    found.map(|&(_, value)| value).ok_or_else(|| {
        let names: Vec<_> = options.iter().map(|&(name, _)| name).collect();
        error!(Argument, operation, "unknown {what} {name:?}; use one of {}", names.join(", "))
    })
}

/// The type that all the arrays among some operands have.
fn common_type(operation: &'static str, operands: &[&Operand]) -> Result<Ty> {
    let mut types = operands.iter().filter_map(|operand| operand.term()).map(|term| term.ty);
    let ty = types.next().ok_or_else(|| error!(Argument, operation, "at least one operand must be an array"))?;
    if let Some(other) = types.find(|&other| other != ty) {
        let keyword = ["add", "subtract", "multiply", "divide", "add_weighted"].contains(&operation);
        let remedy = if keyword { "give the result's dtype, or convert one" } else { "convert one" };
        return Err(error!(Type, operation, "the operands are {ty} and {other}; {remedy}"));
    }
    Ok(ty)
}

impl Operand {
    pub(crate) fn term(&self) -> Option<&Term> {
        match self {
            Self::Term(term) => Some(term),
            Self::Scalar(_) => None,
        }
    }

    /// An array of this type, or a scalar saturated to it, that broadcasts to a shape.
    fn filling(&self, operation: &'static str, ty: Ty, shape: &[usize]) -> Result<Term> {
        let term = match self {
            Self::Term(term) => term.clone(),
            Self::Scalar(scalar) => scalar.to_term(operation, shape, ty, |value| ty.encode(value))?,
        };
        ensure!(
            term.ty == ty,
            Type,
            operation,
            "the value is {}, but the array is {ty}; use convert(value, \"{ty}\")",
            term.ty
        );
        if term.shape[..] == *shape {
            return Ok(term);
        }
        slice::broadcast(operation, &term.shape, shape).map(|_| term)
    }
}

impl Scalar {
    fn is_whole(&self) -> bool {
        self.values.iter().all(|value| value.fract() == 0.0)
    }

    /// A constant that broadcasts to `shape`.
    pub(crate) fn to_term(
        &self,
        operation: &'static str,
        shape: &[usize],
        ty: Ty,
        encode: impl Fn(f64) -> u64,
    ) -> Result<Term> {
        let len = self.values.len();
        ensure!(
            !self.is_list || shape.last() == Some(&len),
            Shape,
            operation,
            "a list needs one value per entry of the last axis, but it has {len} and the shape is {shape:?}"
        );
        Ok(Term::constant(ty, &[len][..usize::from(self.is_list)], self.values.iter().map(|&value| encode(value))))
    }
}

/// A mask for a result of this shape, with axes added so that it broadcasts to it.
fn aligned_mask(operation: &'static str, mask: &Expr, shape: &[usize]) -> Result<Term> {
    let mask = mask.term(operation)?;
    ensure!(
        matches!(mask.ty, Ty::U8 | Ty::I8),
        Type,
        operation,
        "a mask must be u8 or i8, not {}; use not_equal(mask, 0)",
        mask.ty
    );
    let leads = mask.shape.len() <= shape.len()
        && mask.shape.iter().zip(shape).all(|(&own, &extent)| own == extent || own == 1);
    ensure!(leads, Shape, operation, "a mask's shape must be the leading axes of {shape:?}, not {:?}", &mask.shape[..]);
    let padded: Shape = (0..shape.len()).map(|axis| mask.shape.get(axis).copied().unwrap_or(1)).collect();
    Ok(mask.clone().reshape(&padded))
}

/// `mask != 0 ? a : b`, for terms that broadcast together.
fn choose(operation: &'static str, mask: &Term, a: &Term, b: &Term) -> Result<Term> {
    Recipe::of(operation, [mask, a, b], |recipe, inputs| recipe.call(Func::Select, a.ty, &inputs))
}

/// A value, with these bits wherever a mask is zero.
fn masked_with(operation: &'static str, value: &Term, mask: Option<&Expr>, bits: u64) -> Result<Term> {
    let Some(mask) = mask else { return Ok(value.clone()) };
    choose(operation, &aligned_mask(operation, mask, &value.shape)?, value, &Term::constant(value.ty, &[], [bits]))
}

pub(crate) fn masked(value: &Term, mask: &Expr) -> Result<Term> {
    masked_with("mask", value, Some(mask), 0)
}

/// What an array holds after an assignment.
pub(crate) fn assigned(operation: &'static str, array: &Array, mask: Option<Expr>, value: Expr) -> Result<Term> {
    let value = value.operand()?.filling(operation, array.dtype.into(), array.shape())?;
    match mask {
        Some(mask) => choose(operation, &aligned_mask(operation, &mask, array.shape())?, &value, &Term::array(array)),
        None => Ok(value.broadcast(array.shape())),
    }
}
