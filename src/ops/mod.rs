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
    api::{Array, Expr},
    base::{
        dtype::{DType, Ty},
        error::{Result, ensure},
        layout::Shape,
    },
    graph::Func,
    term::{Term, recipe::Recipe},
};

/// The type of a term that a caller sees, which is never an internal one.
pub(crate) fn public_type(term: &Term) -> DType {
    term.ty.dtype().expect("operations end in a public type")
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
