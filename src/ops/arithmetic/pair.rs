//! The two operands of an arithmetic operation, and the types that they call for.

use crate::{
    api::Expr,
    base::{
        dtype::{DType, Ty},
        error::Result,
    },
    term::{
        Term,
        operand::{Operand, Scalar, unify},
        recipe::Recipe,
    },
};

/// Two operands, at least one of them an array.
pub(crate) struct Pair {
    pub operands: [Operand; 2],
    /// The arrays' types; the same twice if there is one array.
    pub types: [Ty; 2],
    pub result: Ty,
    pub recipe: Recipe,
}

impl Pair {
    pub fn new(operation: &'static str, [a, b]: [Expr; 2], dtype: Option<DType>) -> Result<Self> {
        let (mut a, mut b) = (a.operand()?, b.operand()?);
        let types = match (&a, &b, dtype) {
            (Operand::Term(a), Operand::Term(b), Some(_)) => [a.ty, b.ty],
            _ => [unify(operation, [&mut a, &mut b])?; 2],
        };
        let recipe = Recipe::over(operation, &[&a, &b])?;
        Ok(Self { operands: [a, b], types, result: dtype.map_or(types[0], Ty::from), recipe })
    }

    pub fn scalar(&self) -> Option<&Scalar> {
        self.operands.iter().find_map(|operand| match operand {
            Operand::Scalar(scalar) => Some(scalar),
            Operand::Term(_) | Operand::Held(_) => None,
        })
    }

    pub fn is_fractional(&self) -> bool {
        self.scalar().is_some_and(|scalar| !scalar.is_whole())
            || self.operands.iter().any(|operand| matches!(operand, Operand::Held(_)))
    }

    pub fn any(&self, test: impl Fn(Ty) -> bool) -> bool {
        self.types.into_iter().any(test)
    }

    /// The widest float among the arrays, as a working type.
    pub fn float(&self) -> Option<Ty> {
        self.any(Ty::is_float).then(|| if self.any(|ty| ty == Ty::F64) { Ty::F64 } else { Ty::F32 })
    }

    pub fn has_wide_integer(&self) -> bool {
        self.any(|ty| matches!(ty, Ty::I32 | Ty::U32))
    }

    /// An operand in the working type. A scalar beside floats is first rounded to their type.
    pub fn load(&mut self, side: usize, work: Ty) -> Result<u8> {
        let image = self.types[side];
        let value = match &self.operands[side] {
            Operand::Term(term) => self.recipe.input(term),
            Operand::Scalar(scalar) => self.recipe.scalar(scalar, work, |value| {
                work.encode(if image.is_float() { image.decode(image.encode(value)) } else { value })
            })?,
            Operand::Held(term) => {
                self.recipe.held(term, |[value]| value.cast(if image.is_float() { image } else { work }).cast(work))?
            }
        };
        Ok(self.recipe.cast(value, work))
    }

    pub fn finish(mut self, value: u8) -> Result<Term> {
        let value = self.recipe.cast(value, self.result);
        Ok(self.recipe.finish(value))
    }
}

macro_rules! with_dtype {
    ($name:ident) => {
        builder!($name);

        impl $name {
            /// The type of the result, which operands of different types need.
            /// The operands alone choose the type that the arithmetic is done in.
            pub fn dtype(self, dtype: DType) -> Self {
                Self { dtype: Some(dtype), ..self }
            }
        }
    };
}
pub(super) use with_dtype;
