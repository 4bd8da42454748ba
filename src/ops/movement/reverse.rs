//! Reversal of axes that may be named on the device.

use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{DType::U8, Ty},
        error::{Result, ensure},
        layout::{View, resolve_axis},
    },
    graph::{Func, Op},
    ops::{
        declaration::{A, Body, Example, Kind, Literal, Operation, required},
        operators::builder,
        reduce::scope::fold_tests,
    },
    term::{Term, operand::Operand, recipe::Recipe},
};

/// Runs a set of axes backwards. An axis that is named twice is reversed once.
///
/// `axes` is a list, or an i32 array of one axis whose values are read on the device when the
/// expression runs. Entries of an array that name no axis are ignored.
///
/// # Errors
///
/// Refuses a listed axis that the array lacks, and an array of axes that is not i32 with one axis.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 3, 4, 5, 6], [2, 3])?;
/// let result = wgpix::reverse(&a, [0]).innermost_first(true).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [3, 2, 1, 6, 5, 4]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn reverse(a: impl IntoExpr, axes: impl IntoExpr) -> Reverse {
    Reverse { a: a.into_expr(), axes: axes.into_expr(), innermost_first: false }
}

pub(super) const REVERSE: Operation = Operation {
    name: "reverse",
    doc: "Runs a set of axes backwards. `axes` may be an i32 array, which is read on the device.",
    refuses: "a listed axis that the array lacks, and an array of axes that is not i32 with one axis",
    parameters: &[
        A,
        required("axes", Kind::AxesOrArray),
        required("innermost_first", Kind::Flag).or(Literal::Flag(false)),
    ],
    body: Body::Elements(|x| {
        Ok(reverse(x.expr("a")?, x.expr("axes")?).innermost_first(x.get("innermost_first")?).into())
    }),
    example: Example {
        arrays: &[("a", "[[1, 2, 3], [4, 5, 6]]", U8)],
        arguments: "a, [0], innermost_first=True",
        result: "[[3, 2, 1], [6, 5, 4]]",
    },
    samples: &[(&[U8], "a, [0, 1], True")],
};

/// A call of [`reverse`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Reverse {
    a: Expr,
    axes: Expr,
    innermost_first: bool,
}

builder!(Reverse);

impl Reverse {
    /// Numbers the axes from the last, as the Arm Compute Library does, instead of as NumPy does.
    pub fn innermost_first(self, innermost_first: bool) -> Self {
        Self { innermost_first, ..self }
    }

    fn build(self) -> Result<Term> {
        let a = self.a.term("reverse")?;
        let rank = a.shape.len();
        let flipped = |term: Term, number: usize| {
            let axis = if self.innermost_first { rank - 1 - number } else { number };
            (a.shape[axis] > 1).then(|| term.view(View::flip(axis, a.shape[axis])))
        };
        let list = match self.axes.operand()? {
            Operand::Term(list) | Operand::Held(list) => list,
            Operand::Scalar(list) => {
                ensure!(list.is_whole(), Argument, "reverse", "the axes {:?} are not whole numbers", &list.values[..]);
                let named = list
                    .values
                    .iter()
                    .map(|&axis| resolve_axis("reverse", axis as isize, rank))
                    .collect::<Result<Vec<_>>>()?;
                let numbers = (0..rank).filter(|number| named.contains(number));
                return Ok(numbers.fold(a.clone(), |term, number| flipped(term.clone(), number).unwrap_or(term)));
            }
        };
        ensure!(list.ty == Ty::I32, Type, "reverse", "an array of axes must be i32, not {}", list.ty);
        ensure!(
            list.shape.len() == 1,
            Shape,
            "reverse",
            "an array of axes must have one axis, not {:?}",
            &list.shape[..]
        );
        let numbers = Term::constant(Ty::I32, &[rank, 1], 0..rank as u64)?;
        let named = Recipe::of("reverse", [&list, &numbers], |recipe, [entry, number]| {
            let from_end = recipe.with(Func::Subtract, number, rank as f64);
            let tests = [recipe.test(Func::Equal, entry, number), recipe.test(Func::Equal, entry, from_end)];
            recipe.call(Func::Or, Ty::U8, &tests)
        })?;
        let flags = fold_tests("reverse", Func::Or, &named, 1)?;
        Ok((0..rank).fold(a.clone(), |term, number| match flipped(term.clone(), number) {
            Some(backwards) => Term::new(Op::Choose(number), a.ty, &a.shape, [flags.clone(), backwards, term]),
            None => term,
        }))
    }
}
