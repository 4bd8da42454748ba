//! Masks: u8 or i8 arrays over the leading axes of a value, which select where they are not zero.

use super::{Term, recipe::Recipe};
use crate::{
    base::{
        dtype::Ty,
        error::{Result, ensure},
        layout::Shape,
    },
    graph::Func,
};

/// A mask for a result of this shape, with axes added so that it broadcasts to it.
pub(crate) fn aligned_mask(operation: &'static str, mask: &Term, shape: &[usize]) -> Result<Term> {
    ensure!(
        matches!(mask.ty, Ty::U8 | Ty::I8),
        Type,
        operation,
        "a mask must be u8 or i8, not {}; use not_equal(mask, 0)",
        mask.ty
    );
    over_leading_axes(operation, "a mask's", mask, shape)
}

/// Likewise for any array with a value for each pixel. `whose` names it in an error.
pub(crate) fn over_leading_axes(operation: &'static str, whose: &str, term: &Term, shape: &[usize]) -> Result<Term> {
    let own = &term.shape[..];
    let leads = own.len() <= shape.len() && own.iter().zip(shape).all(|(&own, &extent)| own == extent || own == 1);
    ensure!(leads, Shape, operation, "{whose} shape must be the leading axes of {shape:?}, not {own:?}");
    let padded: Shape = (0..shape.len()).map(|axis| own.get(axis).copied().unwrap_or(1)).collect();
    Ok(term.clone().reshape(&padded))
}

/// `mask != 0 ? a : b`, for terms that broadcast together.
pub(crate) fn choose(operation: &'static str, mask: &Term, a: &Term, b: &Term) -> Result<Term> {
    Recipe::of(operation, [mask, a, b], |recipe, inputs| recipe.call(Func::Select, a.ty, &inputs))
}

/// A value, with these bits wherever a mask is zero.
pub(crate) fn masked_with(operation: &'static str, value: &Term, mask: &Term, bits: u64) -> Result<Term> {
    choose(operation, &aligned_mask(operation, mask, &value.shape)?, value, &Term::filled(value.ty, &[], bits))
}
