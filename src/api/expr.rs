//! Expressions, and what converts into one.

use std::fmt;

use smallvec::SmallVec;

use crate::{
    api::{Array, evaluate},
    base::{
        dtype::{DType, Element},
        error::{Error, Result, error},
        slice::{self, Slice, Views},
    },
    term::{
        Term,
        mask::masked_with,
        operand::{Operand, Scalar},
    },
};

/// A recipe over arrays and scalars.
///
/// Building one does no work. [`eval`](Self::eval) and [`Array::assign`] read its arrays as they
/// then are, and run the whole chain as one kernel, which gives the same bytes as its steps run
/// one by one. A mistake in it surfaces there too, naming its operation.
///
/// ```
/// use wgpix::{Engine, add_weighted};
///
/// let engine = Engine::new()?;
/// let a = engine.upload(&[0u8, 100, 200], [3])?;
/// let blend = 255 - add_weighted(&a, 0.5, a.flip(&[0])?, 0.25, 0.0);
/// assert_eq!(blend.eval()?.to_vec::<u8>()?, [205, 180, 155]);
/// # Ok::<(), wgpix::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "an expression does nothing until it is evaluated or assigned"]
pub struct Expr(pub(crate) Result<Operand, Box<Error>>);

impl Expr {
    pub(crate) fn new(build: impl FnOnce() -> Result<Term>) -> Self {
        Self(build().map(Operand::Term).map_err(Box::new))
    }

    pub(crate) fn operand(self) -> Result<Operand> {
        self.0.map_err(|error| *error)
    }

    /// The value, which has to be an array's.
    pub(crate) fn term(&self, operation: &'static str) -> Result<&Term> {
        match &self.0 {
            Ok(Operand::Term(term) | Operand::Held(term)) => Ok(term),
            Ok(Operand::Scalar(_)) => Err(error!(Argument, operation, "expected an array, not a number or a list")),
            Err(error) => Err(Error::clone(error)),
        }
    }

    /// Runs the recipe into a new, packed array. It does not wait for the device.
    ///
    /// # Errors
    ///
    /// Returns the first mistake in the recipe. Fails too if its arrays belong to two engines,
    /// or the engine has no room.
    pub fn eval(&self) -> Result<Array> {
        evaluate::to_array(self.term("eval")?, &mut |_, _| ())
    }

    /// Compiles the kernels that [`eval`](Self::eval) would run, and runs nothing.
    ///
    /// They serve other sizes and scalars too, so small stand-in arrays can warm an engine up.
    /// A reduction is the exception: a long one has other kernels than a short one.
    pub fn prepare(&self) -> Result<()> {
        evaluate::prepare(self.term("prepare")?)
    }

    /// The shape of the result, or the first mistake in the recipe.
    pub fn shape(&self) -> Result<&[usize]> {
        Ok(&self.term("shape")?.shape)
    }

    /// The type of the result, or the first mistake in the recipe.
    pub fn dtype(&self) -> Result<DType> {
        self.term("dtype").map(Term::dtype)
    }

    /// Whether writing to `array`, or to any view of its memory, could change the result.
    pub fn reads(&self, array: &Array) -> bool {
        matches!(&self.0, Ok(Operand::Term(term)) if evaluate::reads(term, array))
    }

    /// Zero wherever a mask is zero. The mask is u8 or i8, and its shape is the leading axes of
    /// the result's. To keep a destination's values there, use [`Array::assign_where`].
    pub fn mask(&self, mask: impl IntoExpr) -> Self {
        Self::new(|| masked_with("mask", self.term("mask")?, mask.into_expr().term("mask")?, 0))
    }

    /// See [`Array::slice`].
    pub fn slice(&self, slices: &[Slice]) -> Self {
        self.view("slice", |shape| slice::slice(shape, slices))
    }

    /// See [`Array::flip`].
    pub fn flip(&self, axes: &[isize]) -> Self {
        self.view("flip", |shape| slice::flip(shape, axes))
    }

    /// See [`Array::permute`].
    pub fn permute(&self, axes: &[isize]) -> Self {
        self.view("permute", |shape| slice::permute(shape, axes))
    }

    /// See [`Array::reshape`]. It needs no packed source, though it may then take a pass of its own.
    pub fn reshape(&self, shape: impl AsRef<[usize]>) -> Self {
        self.view("reshape", |old| slice::reshape(old, shape.as_ref()))
    }

    /// See [`Array::broadcast`].
    pub fn broadcast(&self, shape: impl AsRef<[usize]>) -> Self {
        self.view("broadcast", |old| slice::broadcast("broadcast", old, shape.as_ref()))
    }

    /// See [`Array::rot90`].
    pub fn rot90(&self, turns: isize) -> Self {
        self.view("rot90", |shape| slice::rot90(shape, turns))
    }

    pub(crate) fn view(&self, operation: &'static str, views: impl FnOnce(&[usize]) -> Result<Views>) -> Self {
        Self::new(|| {
            let term = self.term(operation)?;
            Ok(views(&term.shape)?.into_iter().fold(term.clone(), Term::view))
        })
    }
}

impl fmt::Debug for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Ok(Operand::Term(term) | Operand::Held(term)) => write!(f, "Expr({}, {:?})", term.ty, &term.shape[..]),
            Ok(Operand::Scalar(scalar)) => write!(f, "Expr({:?})", &scalar.values[..]),
            Err(error) => write!(f, "Expr({error})"),
        }
    }
}

pub(crate) mod sealed {
    pub trait IntoExpr {}

    pub trait Number: Copy {
        fn to_f64(self) -> f64;
    }
}

/// An operand: an array, an expression, a number, or a list of numbers with one per entry of the
/// last axis. Sealed.
pub trait IntoExpr: sealed::IntoExpr {
    /// The operand as an expression.
    fn into_expr(self) -> Expr;
}

impl<T: Into<Expr> + sealed::IntoExpr> IntoExpr for T {
    fn into_expr(self) -> Expr {
        self.into()
    }
}

/// Makes `$from` an operand.
macro_rules! into_expr {
    ($([$($generics:tt)*] $from:ty, |$value:ident| $body:expr;)*) => {$(
        impl<$($generics)*> $crate::api::expr::sealed::IntoExpr for $from {}

        impl<$($generics)*> From<$from> for $crate::api::Expr {
            fn from($value: $from) -> Self {
                $body
            }
        }
    )*};
}
pub(crate) use into_expr;

impl sealed::IntoExpr for Expr {}

fn scalar<T: sealed::Number>(values: &[T], is_list: bool) -> Expr {
    let mut own = SmallVec::new();
    if own.try_reserve_exact(values.len()).is_err() {
        return Expr::new(|| Err(Error::OutOfMemory { bytes: values.len() as u64 * size_of::<f64>() as u64 }));
    }
    own.extend(values.iter().map(|value| value.to_f64()));
    Expr(Ok(Operand::Scalar(Scalar { values: own, is_list })))
}

into_expr! {
    [] &Expr, |expr| expr.clone();
    [] &Array, |array| Expr(Ok(Operand::Term(array.term())));
    [] Array, |array| Expr::from(&array);
    [T: sealed::Number] &[T], |list| scalar(list, true);
    [T: sealed::Number] Vec<T>, |list| scalar(&list, true);
    [T: sealed::Number] &Vec<T>, |list| scalar(list, true);
    [T: sealed::Number, const N: usize] [T; N], |list| scalar(&list, true);
    [T: sealed::Number, const N: usize] &[T; N], |list| scalar(list, true);
}

macro_rules! numbers {
    ($($number:ty),* => $widen:expr) => {$(
        impl sealed::Number for $number {
            fn to_f64(self) -> f64 {
                $widen(self)
            }
        }

        into_expr! { [] $number, |number| scalar(&[number], false); }
    )*};
}

fn widen<T: Element>(value: T) -> f64 {
    value.widen()
}

numbers!(u8, i8, u16, i16, u32, i32, half::f16, f32, f64 => widen);
numbers!(i64, u64, isize, usize => |number| number as f64);
