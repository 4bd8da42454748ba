//! Scaling an array to a range or a norm.

use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{self, F32, U8, U16},
            Ty,
        },
        error::Result,
        names::named_options,
    },
    graph::Fold,
    ops::{
        declaration::{A, AXIS, Body, DTYPE, Example, Given, Literal, Operation, named, number},
        mapping::convert::scaling_type,
        operators::{builder, options},
        reduce::{
            norm::{Norm, norm},
            scope::Scope,
        },
    },
    term::{Term, formula::map, operand::cast},
};

const NAME: &str = "normalize";

/// What [`normalize`] sets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Normalization {
    /// The least and greatest element become the lesser and greater of alpha and beta.
    MinMax,
    /// The sum of magnitudes becomes alpha.
    L1,
    /// The root of the sum of squares becomes alpha.
    L2,
    /// The greatest magnitude becomes alpha.
    Inf,
}

named_options!(Normalization, NAME, "type": "minmax" MinMax, "l1" L1, "l2" L2, "inf" Inf);

/// Scales `a` so that its norm is `alpha`, or with minmax so that it spans `alpha` to `beta`, as OpenCV does and with
/// no wait. It measures along `axis`, by default all of them, and only where `mask` is set.
///
/// # Errors
///
/// Refuses an axis that is out of range or named twice.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[10u8, 20, 60], [3])?;
/// let result = wgpix::normalize(&a).kind(wgpix::Normalization::MinMax).alpha(255.0).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [0, 51, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn normalize(a: impl IntoExpr) -> Normalize {
    Normalize { a: a.into_expr(), kind: Normalization::L2, alpha: 1.0, beta: 0.0, dtype: None, scope: Scope::default() }
}

pub(super) const NORMALIZE: Operation = Operation {
    name: "normalize",
    doc: "Scales `a` so that its norm is `alpha`, or with minmax so that it spans `alpha` to `beta`, as OpenCV \
        does and with no wait. It measures along `axis`, by default all of them, and only where `mask` is \
        set.",
    refuses: "an axis that is out of range or named twice",
    parameters: &[
        A,
        named::<Normalization>("type").or(Literal::Name("l2")).by_keyword(),
        number("alpha", 1.0),
        number("beta", 0.0),
        DTYPE,
        AXIS.by_keyword(),
    ],
    body: Body::Elements(|x| {
        let call = normalize(x.expr("a")?).kind(x.named("type")?).alpha(x.get("alpha")?).beta(x.get("beta")?);
        let scope = Scope { axes: x.get("axis")?, mask: x.get("mask")?, ..Scope::default() };
        Ok(Normalize { scope, ..call.given(x.named_if_given("dtype")?, Normalize::dtype) }.into())
    }),
    example: Example {
        arrays: &[("a", "[10, 20, 60]", U8)],
        arguments: r#"a, type="minmax", alpha=255"#,
        result: "[0, 51, 255]",
    },
    samples: &[
        (&[U16], "a, type='minmax', alpha=255, dtype='u8', mask=m"),
        (&[U8], "a, axis=2, dtype='f32'"),
        (&[F32], "clamp(a, -9, 9), type='minmax'"),
    ],
};

/// A call of [`normalize`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Normalize {
    a: Expr,
    kind: Normalization,
    alpha: f64,
    beta: f64,
    dtype: Option<DType>,
    scope: Scope,
}

builder!(Normalize, without mask);
options! { Normalize:
    /// What is set; the L2 norm by default.
    kind: Normalization,
    /// The norm, or one end of the range; 1 by default.
    alpha: f64,
    /// The other end of the range; 0 by default.
    beta: f64,
    /// The result's type, if it is not the array's.
    dtype: DType,
}

impl Normalize {
    /// Measures along these axes only, so that each index of the others has a scale of its own.
    pub fn axis(mut self, axes: &[isize]) -> Self {
        self.scope.axes = Some(axes.to_vec());
        self
    }

    /// Measures only the elements where a mask is not zero, and gives zero elsewhere.
    pub fn mask(mut self, mask: impl IntoExpr) -> Self {
        self.scope.mask = Some(mask.into_expr());
        self
    }

    fn build(self) -> Result<Term> {
        let a = self.a.term(NAME)?;
        self.scope.axes(NAME, a.shape.len())?;
        let result = self.dtype.map_or(a.ty, Ty::from);
        let (work, (scale, offset)) = (
            scaling_type(a.ty, result),
            match self.kind {
                Normalization::MinMax => self.to_range(a, result)?,
                Normalization::L1 => self.to_norm(Norm::L1)?,
                Normalization::L2 => self.to_norm(Norm::L2)?,
                Normalization::Inf => self.to_norm(Norm::Inf)?,
            },
        );
        let (scale, offset) = (cast(NAME, &scale, work)?, cast(NAME, &offset, work)?);
        let scaled =
            map(NAME, [a, &scale, &offset], |[value, scale, offset]| value.cast(work).fma(scale, offset).cast(result))?;
        self.scope.masked(NAME, &scaled, 0)
    }

    /// The scale and the offset, as floats that broadcast to the array.
    fn to_norm(&self, kind: Norm) -> Result<(Term, Term)> {
        let mut measure = norm(&self.a, kind);
        measure.scope = Scope { keepdims: true, ..self.scope.clone() };
        let scale = map(NAME, [Expr::from(measure).term(NAME)?], |[norm]| {
            (self.alpha / norm).when(norm.greater(f64::EPSILON), 0)
        })?;
        Ok((scale, Term::filled(Ty::F32, &[], 0)))
    }

    fn to_range(&self, a: &Term, result: Ty) -> Result<(Term, Term)> {
        let extreme =
            |fold, empty| cast(NAME, &self.scope.beside(NAME, a, self.scope.extreme(NAME, fold, a, empty)?)?, Ty::F64);
        let (least, greatest) = (extreme(Fold::Min, f64::INFINITY)?, extreme(Fold::Max, f64::NEG_INFINITY)?);
        let (low, width) = (self.alpha.min(self.beta), (self.beta - self.alpha).abs());
        // Into f32, OpenCV rounds the scale and both terms of the offset first.
        let rounding = if result == Ty::F32 { result } else { Ty::F64 };
        let scale = map(NAME, [&least, &greatest], |[least, greatest]| {
            let span = greatest - least;
            ((1 / span).when(span.greater(f64::EPSILON), 0) * width).cast(rounding).cast(Ty::F64)
        })?;
        let offset = map(NAME, [&least, &scale], |[least, scale]| low - (least * scale).cast(rounding))?;
        Ok((scale, offset))
    }
}
