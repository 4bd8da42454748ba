//! Saturating arithmetic, in the working types that give OpenCV's bytes.

use super::operators::builder;
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{DType, Ty},
        error::{Result, ensure},
    },
    graph::Func,
    term::{
        Term,
        operand::{Operand, Scalar, common_type},
        recipe::Recipe,
    },
};

/// `a + b`, saturated.
pub fn add(a: impl IntoExpr, b: impl IntoExpr) -> Sum {
    Sum { func: Func::Add, operands: [a.into_expr(), b.into_expr()], dtype: None }
}

/// `a - b`, saturated.
pub fn subtract(a: impl IntoExpr, b: impl IntoExpr) -> Sum {
    Sum { func: Func::Subtract, ..add(a, b) }
}

/// `|a - b|`, saturated.
pub fn absdiff(a: impl IntoExpr, b: impl IntoExpr) -> Expr {
    Sum { func: Func::AbsDiff, ..add(a, b) }.into()
}

/// `a * b`, rounded to even and saturated.
pub fn multiply(a: impl IntoExpr, b: impl IntoExpr) -> Product {
    Product { func: Func::Multiply, operands: [a.into_expr(), b.into_expr()], scale: None, dtype: None }
}

/// `a / b`, rounded to even and saturated. An integer divided by zero gives 0.
pub fn divide(a: impl IntoExpr, b: impl IntoExpr) -> Product {
    Product { func: Func::Divide, ..multiply(a, b) }
}

/// `a * alpha + b * beta + gamma`, as two fused multiply-adds, rounded to even and saturated.
pub fn add_weighted(a: impl IntoExpr, alpha: f64, b: impl IntoExpr, beta: f64, gamma: f64) -> AddWeighted {
    AddWeighted {
        operation: "add_weighted",
        operands: [a.into_expr(), b.into_expr()],
        weights: [alpha, beta, gamma],
        dtype: None,
    }
}

/// `a * alpha + b`, as one fused multiply-add.
pub fn scale_add(a: impl IntoExpr, alpha: f64, b: impl IntoExpr) -> Expr {
    AddWeighted { operation: "scale_add", ..add_weighted(a, alpha, b, 1.0, 0.0) }.into()
}

/// `|a|`. Integers saturate, and floats lose their sign bit.
pub fn abs(a: impl IntoExpr) -> Expr {
    Expr::new(|| {
        Recipe::of("abs", [a.into_expr().term("abs")?], |recipe, [a]| {
            if recipe.ty(a).is_float() { recipe.magnitude(a) } else { recipe.with(Func::AbsDiff, a, 0.0) }
        })
    })
}

/// The correctly rounded square root of floats.
pub fn sqrt(a: impl IntoExpr) -> Expr {
    let a = a.into_expr();
    Expr::new(|| {
        let a = a.term("sqrt")?;
        ensure!(a.ty.is_float(), Type, "sqrt", "the array is {}, but must be a float; use convert(a, \"f32\")", a.ty);
        Recipe::of("sqrt", [a], |recipe, [value]| {
            let value = recipe.widen_half(value);
            let root = recipe.call(Func::Sqrt, recipe.ty(value), &[value]);
            recipe.cast(root, a.ty)
        })
    })
}

/// A call of [`add`] or [`subtract`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Sum {
    func: Func,
    operands: [Expr; 2],
    dtype: Option<DType>,
}

/// A call of [`multiply`] or [`divide`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Product {
    func: Func,
    operands: [Expr; 2],
    scale: Option<f64>,
    dtype: Option<DType>,
}

/// A call of [`add_weighted`].
#[derive(Debug, Clone)]
#[must_use]
pub struct AddWeighted {
    operation: &'static str,
    operands: [Expr; 2],
    weights: [f64; 3],
    dtype: Option<DType>,
}

macro_rules! with_dtype {
    ($($name:ident),*) => {$(
        builder!($name);

        impl $name {
            /// The type of the result, which operands of different types need.
            /// The operands alone choose the type that the arithmetic is done in.
            pub fn dtype(self, dtype: DType) -> Self {
                Self { dtype: Some(dtype), ..self }
            }
        }
    )*};
}

with_dtype!(Sum, Product, AddWeighted);

/// Two operands, at least one of them an array.
struct Pair {
    operands: [Operand; 2],
    /// The arrays' types; the same twice if there is one array.
    types: [Ty; 2],
    result: Ty,
    recipe: Recipe,
}

impl Pair {
    fn new(operation: &'static str, [a, b]: [Expr; 2], dtype: Option<DType>) -> Result<Self> {
        let (a, b) = (a.operand()?, b.operand()?);
        let types = match (&a, &b, dtype) {
            (Operand::Term(a), Operand::Term(b), Some(_)) => [a.ty, b.ty],
            _ => [common_type(operation, &[&a, &b])?; 2],
        };
        let recipe = Recipe::over(operation, &[&a, &b])?;
        Ok(Self { operands: [a, b], types, result: dtype.map_or(types[0], Ty::from), recipe })
    }

    fn scalar(&self) -> Option<&Scalar> {
        self.operands.iter().find_map(|operand| match operand {
            Operand::Scalar(scalar) => Some(scalar),
            Operand::Term(_) => None,
        })
    }

    fn is_fractional(&self) -> bool {
        self.scalar().is_some_and(|scalar| !scalar.is_whole())
    }

    fn any(&self, test: impl Fn(Ty) -> bool) -> bool {
        self.types.into_iter().any(test)
    }

    /// The widest float among the arrays, as a working type.
    fn float(&self) -> Option<Ty> {
        self.any(Ty::is_float).then(|| if self.any(|ty| ty == Ty::F64) { Ty::F64 } else { Ty::F32 })
    }

    fn has_wide_integer(&self) -> bool {
        self.any(|ty| matches!(ty, Ty::I32 | Ty::U32))
    }

    /// An operand in the working type. A scalar beside floats is first rounded to their type.
    fn load(&mut self, side: usize, work: Ty) -> Result<u8> {
        let image = self.types[side];
        let value = match &self.operands[side] {
            Operand::Term(term) => self.recipe.input(term),
            Operand::Scalar(scalar) => self.recipe.scalar(scalar, work, |value| {
                work.encode(if image.is_float() { image.decode(image.encode(value)) } else { value })
            })?,
        };
        Ok(self.recipe.cast(value, work))
    }

    fn finish(mut self, value: u8) -> Result<Term> {
        let value = self.recipe.cast(value, self.result);
        Ok(self.recipe.finish(value))
    }
}

/// A type for a whole scalar beside integers, and its bits. It is clamped so far beyond the
/// integers' range that no result changes.
pub(super) fn whole_type(narrow: bool) -> (Ty, impl Fn(f64) -> u64) {
    let ty = if narrow { Ty::I24 } else { Ty::I64 };
    (ty, move |value: f64| ty.encode(value.clamp(-2f64.powi(40), 2f64.powi(40))))
}

impl Sum {
    fn build(self) -> Result<Term> {
        let operation = match self.func {
            Func::Add => "add",
            Func::Subtract => "subtract",
            _ => "absdiff",
        };
        let mut pair = Pair::new(operation, self.operands, self.dtype)?;
        let (result, wide) = (pair.result, pair.has_wide_integer());
        let work = pair.float().or(match pair.scalar() {
            Some(_) if pair.is_fractional() => Some(if wide || result == Ty::F64 { Ty::F64 } else { Ty::F32 }),
            // f64 holds the exact sum, whatever the scalar's size.
            Some(_) if result.is_float() => Some(Ty::F64),
            _ => None,
        });
        let value = if let Some(work) = work {
            let args = [pair.load(0, work)?, pair.load(1, work)?];
            let value = pair.recipe.call(if self.func == Func::Add { Func::Add } else { Func::Subtract }, work, &args);
            if self.func == Func::AbsDiff { pair.recipe.magnitude(value) } else { value }
        } else {
            let (whole, encode) = whole_type(!wide && (result.is_narrow() || result.is_float()));
            let mut args = [0; 2];
            for (arg, operand) in args.iter_mut().zip(&pair.operands) {
                *arg = match operand {
                    Operand::Term(term) => pair.recipe.input(term),
                    Operand::Scalar(scalar) => pair.recipe.scalar(scalar, whole, &encode)?,
                };
            }
            pair.recipe.call(self.func, if result.is_float() { whole } else { result }, &args)
        };
        pair.finish(value)
    }
}

impl Product {
    /// Multiplies the first operand, or the scalar of a product, by this first.
    pub fn scale(self, scale: f64) -> Self {
        Self { scale: Some(scale), ..self }
    }

    fn build(self) -> Result<Term> {
        let divides = self.func == Func::Divide;
        let mut pair = Pair::new(if divides { "divide" } else { "multiply" }, self.operands, self.dtype)?;
        let alike = pair.types[0] == pair.types[1] || !pair.any(|ty| ty.size() > 1);
        let single = alike && !pair.has_wide_integer() && !pair.is_fractional();
        let work = pair.float().unwrap_or(if single { Ty::F32 } else { Ty::F64 });
        if !divides && matches!(pair.operands[1], Operand::Scalar(_)) {
            pair.operands.swap(0, 1);
        }
        let (mut a, b) = (pair.load(0, work)?, pair.load(1, work)?);
        if let Some(scale) = self.scale {
            a = pair.recipe.with(Func::Multiply, a, scale);
        }
        let ieee = pair.float().is_some() || (pair.is_fractional() && pair.result.is_float());
        let recipe = &mut pair.recipe;
        if !divides || ieee {
            let value = recipe.call(self.func, work, &[a, b]);
            return pair.finish(value);
        }
        // Dividing by one instead keeps zeros off the slow path for infinities.
        let nonzero = match &pair.operands[1] {
            Operand::Term(term) => recipe.input(term),
            Operand::Scalar(scalar) => recipe.scalar(scalar, Ty::U8, |value| u64::from(value != 0.0))?,
        };
        let one = recipe.number(work, 1.0);
        let divisor = recipe.select(nonzero, b, one);
        let small = work == Ty::F32
            && self.scale.is_none()
            && !pair.result.is_float()
            && pair.operands.iter().all(|operand| operand.term().is_some());
        let quotient = recipe.call(if small { Func::DivideSmall } else { Func::Divide }, work, &[a, divisor]);
        let zero = recipe.bits(work, 0);
        let value = recipe.select(nonzero, quotient, zero);
        pair.finish(value)
    }
}

impl AddWeighted {
    fn build(self) -> Result<Term> {
        let mut pair = Pair::new(self.operation, self.operands, self.dtype)?;
        let mixed_signs = pair.any(|ty| ty == Ty::U16) && pair.any(|ty| matches!(ty, Ty::I8 | Ty::I16));
        let work = if pair.has_wide_integer() || mixed_signs { Ty::F64 } else { pair.float().unwrap_or(Ty::F32) };
        let (a, mut b) = (pair.load(0, work)?, pair.load(1, work)?);
        let [alpha, beta, gamma] = self.weights;
        let recipe = &mut pair.recipe;
        if self.operation != "scale_add" || pair.result != work {
            let args = [b, recipe.number(work, beta), recipe.number(work, gamma)];
            b = recipe.call(Func::Fma, work, &args);
        }
        let alpha = recipe.number(work, alpha);
        let value = recipe.call(Func::Fma, work, &[a, alpha, b]);
        pair.finish(value)
    }
}
