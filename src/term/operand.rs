//! What a function takes: a term, or host numbers that have no type yet.

use smallvec::SmallVec;

use super::{Term, formula};
use crate::base::{
    dtype::Ty,
    error::{Result, ensure, error},
    slice,
};

/// Host values have no type until they meet an array.
#[derive(Clone)]
pub(crate) enum Operand {
    Term(Term),
    Scalar(Scalar),
    /// An array of another type, such as a mean, that acts as a fractional scalar. No expression is one.
    Held(Term),
}

/// One number for every element, or a list with one per entry of the last axis.
#[derive(Debug, Clone)]
pub(crate) struct Scalar {
    pub values: SmallVec<[f64; 2]>,
    pub is_list: bool,
}

/// The type that all the arrays among some operands have.
pub(crate) fn common_type(operation: &'static str, operands: &[&Operand]) -> Result<Ty> {
    let mut types = operands.iter().filter_map(|operand| operand.term()).map(|term| term.ty);
    let ty = types.next().ok_or_else(|| error!(Argument, operation, "at least one operand must be an array"))?;
    if let Some(other) = types.find(|&other| other != ty) {
        let keyword = ["add", "subtract", "multiply", "divide", "add_weighted"].contains(&operation);
        let remedy = if keyword { "give the result's dtype, or convert one" } else { "convert one" };
        return Err(error!(Type, operation, "the operands are {ty} and {other}; {remedy}"));
    }
    Ok(ty)
}

/// The operands' common type, once each array of no axes and of another type has become a scalar.
/// Where none has axes, the widest type stays.
pub(crate) fn unify<const N: usize>(operation: &'static str, operands: [&mut Operand; N]) -> Result<Ty> {
    let terms = operands.iter().filter_map(|operand| operand.term());
    let ty = terms.max_by_key(|term| (!term.shape.is_empty(), term.ty.is_float(), term.ty.size())).map(|term| term.ty);
    let demote = |operand: &mut Operand| {
        if let Some(term) = operand.term().filter(|term| term.shape.is_empty() && Some(term.ty) != ty) {
            *operand = Operand::Held(term.clone());
        }
    };
    common_type(
        operation,
        &operands.map(|operand| {
            demote(operand);
            &*operand
        }),
    )
}

/// A term rounded and saturated to a type.
pub(crate) fn cast(operation: &'static str, term: &Term, ty: Ty) -> Result<Term> {
    if term.ty == ty { Ok(term.clone()) } else { formula::map(operation, [term], |[value]| value.cast(ty)) }
}

impl Operand {
    pub fn term(&self) -> Option<&Term> {
        match self {
            Self::Term(term) => Some(term),
            Self::Scalar(_) | Self::Held(_) => None,
        }
    }

    /// An array of this type, or a scalar saturated to it, that broadcasts to a shape.
    pub fn filling(&self, operation: &'static str, ty: Ty, shape: &[usize]) -> Result<Term> {
        let term = match self {
            Self::Term(term) if !term.shape.is_empty() => term.clone(),
            Self::Term(term) | Self::Held(term) => cast(operation, term, ty)?,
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
    pub fn is_whole(&self) -> bool {
        self.values.iter().all(|value| value.fract() == 0.0)
    }

    /// A constant that broadcasts to `shape`.
    pub fn to_term(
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
        let own_shape: &[usize] = if self.is_list { &[len] } else { &[] };
        Term::constant(ty, own_shape, self.values.iter().map(|&value| encode(value)))
    }
}
