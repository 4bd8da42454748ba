//! Norms of an array, or of a difference.

use super::scope::{Scope, scoped};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{I16, U8},
            Ty,
        },
        error::{Result, ensure},
        names::named_options,
    },
    graph::{Fold, Func},
    ops::{
        declaration::{
            AXIS, Body, DTYPE, Example, Given, KEEPDIMS, Kind, Literal, MASK, Operation, named, optional, required,
        },
        operators::builder,
    },
    term::{
        Term,
        operand::{Operand, common_type},
        recipe::Recipe,
    },
};

const LOW_OF_EACH_PAIR: u8 = 0b0101_0101;

/// A norm, as f64.
///
/// # Errors
///
/// Refuses what `sum` refuses, arrays of two types, and a Hamming norm of anything but u8.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[3u8, 0], [2])?;
/// let b = engine.upload(&[0u8, 4], [2])?;
/// let result = wgpix::norm(&a, wgpix::Norm::L2).minus(&b).eval()?;
/// assert_eq!(result.to_vec::<f64>()?, [5.0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn norm(a: impl IntoExpr, norm: Norm) -> NormOf {
    NormOf { a: a.into_expr(), norm, subtrahend: None, scope: Scope::default() }
}

pub(super) const NORM: Operation = Operation {
    name: "norm",
    doc: "A norm of `a`, or of `a - minus` without saturation, as f64.",
    refuses: "what `sum` refuses, arrays of two types, and a Hamming norm of anything but u8",
    parameters: &[
        required("a", Kind::ArrayLike),
        named::<Norm>("type").or(Literal::Name("l2")),
        AXIS,
        MASK,
        optional("minus", Kind::Array).by_keyword(),
        KEEPDIMS,
        DTYPE,
    ],
    body: Body::Reduction(|x| {
        let call = norm(x.expr("a")?, x.named("type")?).given(x.get::<Option<Expr>>("minus")?, NormOf::minus);
        Ok(call.scoped_by(x)?.into())
    }),
    example: Example {
        arrays: &[("a", "[3, 0]", U8), ("b", "[0, 4]", U8)],
        arguments: r#"a, "l2", minus=b"#,
        result: "5.0",
    },
    samples: &[(&[U8], "a, 'hamming2', minus=b"), (&[I16], "a, 'inf', mask=m, minus=b")],
};

/// A kind of [`norm`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Norm {
    /// The greatest magnitude, skipping NaN.
    Inf,
    /// The sum of magnitudes.
    L1,
    /// The root of the sum of squares.
    L2,
    /// The sum of squares.
    L2Sqr,
    /// The set bits of u8.
    Hamming,
    /// The pairs of bits of u8 that are not zero.
    Hamming2,
}

named_options!(Norm, "norm", "norm":
    "inf" Inf, "l1" L1, "l2" L2, "l2sqr" L2Sqr, "hamming" Hamming, "hamming2" Hamming2);

/// A call of [`norm`].
#[derive(Debug, Clone)]
#[must_use]
pub struct NormOf {
    a: Expr,
    norm: Norm,
    subtrahend: Option<Expr>,
    pub(crate) scope: Scope,
}

scoped!(NormOf);

impl NormOf {
    /// Takes the norm of `a - b`, which does not saturate; for the Hamming norms, of `a ^ b`.
    pub fn minus(self, b: impl IntoExpr) -> Self {
        Self { subtrahend: Some(b.into_expr()), ..self }
    }

    fn build(self) -> Result<Term> {
        let a = Operand::Term(self.a.term("norm")?.clone());
        let subtracts = self.subtrahend.is_some();
        let b = self.subtrahend.unwrap_or_else(|| 0.into()).operand()?;
        let ty = common_type("norm", &[&a, &b])?;
        let mut recipe = Recipe::over("norm", &[&a, &b])?;
        let args = [recipe.operand(&a, ty)?, recipe.operand(&b, ty)?];
        let magnitude = if matches!(self.norm, Norm::Hamming | Norm::Hamming2) {
            ensure!(ty == Ty::U8, Type, "norm", "the Hamming norms take u8, not {ty}");
            let mut bits = recipe.call(Func::Xor, ty, &args);
            if self.norm == Norm::Hamming2 {
                let field = [bits, recipe.bits(ty, 1), recipe.bits(ty, LOW_OF_EACH_PAIR.into())];
                let halves =
                    [recipe.call(Func::Field, ty, &field), recipe.with(Func::And, bits, LOW_OF_EACH_PAIR.into())];
                bits = recipe.call(Func::Or, ty, &halves);
            }
            recipe.call(Func::CountOnes, ty, &[bits])
        } else if ty.is_float() {
            let args = args.map(|arg| recipe.widen_half(arg));
            let value = if subtracts { recipe.call(Func::Subtract, recipe.ty(args[0]), &args) } else { args[0] };
            recipe.magnitude(value)
        } else {
            recipe.call(Func::AbsDiff, ty.bits(), &args)
        };
        let term = match self.norm {
            Norm::L2 | Norm::L2Sqr if ty.is_narrow() => {
                let zero = recipe.bits(Ty::U32, 0);
                recipe.call(
                    Func::MultiplyAdd,
                    if ty.size() == 1 { Ty::U16 } else { Ty::U32 },
                    &[magnitude, magnitude, zero],
                )
            }
            Norm::L2 | Norm::L2Sqr => {
                let wide = recipe.cast(magnitude, Ty::F64);
                recipe.call(Func::Multiply, Ty::F64, &[wide, wide])
            }
            _ => magnitude,
        };
        let terms = recipe.finish(term);
        let total = match self.norm {
            Norm::Inf => self.scope.extreme("norm", Fold::Max, &terms, 0.0)?,
            _ => self.scope.sum("norm", &terms)?,
        };
        let norm = Recipe::of("norm", [&total], |recipe, [total]| match self.norm {
            Norm::L2 => recipe.call(Func::Sqrt, Ty::F64, &[total]),
            _ => recipe.cast(total, Ty::F64),
        })?;
        self.scope.deliver("norm", &terms, norm)
    }
}
