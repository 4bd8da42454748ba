//! Tables that elements look themselves up in.

use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{I8, U8},
            Ty,
        },
        error::ensure,
    },
    graph::{Func, TableFunc},
    ops::declaration::{A, Body, Example, Kind, Operation, required},
    term::{Term, operand::Operand, recipe::Recipe},
};

/// The entry of `table` that each element's bits, read as unsigned, number.
///
/// The table is `[256]` for 8-bit elements or `[65536]` for 16-bit ones, and sets the result's
/// type; a second axis gives each channel its own. A list is a table of `a`'s type.
///
/// # Errors
///
/// Refuses wider elements, and a table of another shape.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[10u8, 100, 250], [3])?;
/// let result = wgpix::lut(&a, (0..=255).rev().collect::<Vec<u8>>()).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [245, 155, 5]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn lut(a: impl IntoExpr, table: impl IntoExpr) -> Expr {
    let a = a.into_expr();
    Expr::new(|| {
        let a = a.term("lut")?;
        ensure!(
            a.ty.size() <= 2,
            Type,
            "lut",
            "the array is {}, but only 8- and 16-bit elements can number a table",
            a.ty
        );
        let table = match table.into_expr().operand()? {
            Operand::Term(table) | Operand::Held(table) => table,
            Operand::Scalar(list) => list.to_term("lut", &[list.values.len()], a.ty, |value| a.ty.encode(value))?,
        };
        let (entries, last) = (1 << (8 * a.ty.size()), a.shape.last().copied().unwrap_or(1));
        let channels = table.shape.get(1).copied().unwrap_or(1);
        ensure!(
            table.shape.first() == Some(&entries) && table.shape.len() <= 2 && (channels == 1 || channels == last),
            Shape,
            "lut",
            "the table for {} must be [{entries}] or [{entries}, {last}], not {:?}",
            a.ty,
            &table.shape[..]
        );
        let index = |recipe: &mut Recipe, value| recipe.call(Func::Bitcast, a.ty.bits(), &[value]);
        let positions = if channels == 1 {
            Recipe::of("lut", [a], |recipe, [value]| index(recipe, value))?
        } else {
            ensure!(channels <= 1 << 16, Shape, "lut", "a table can have 65,536 channels at most, not {channels}");
            Recipe::of(
                "lut",
                [a, &Term::constant(Ty::U32, &[channels], 0..channels as u64)?],
                |recipe, [value, channel]| {
                    let args = [index(recipe, value), recipe.bits(Ty::U32, channels as u64), channel];
                    recipe.call(Func::MultiplyAdd, Ty::U32, &args)
                },
            )?
        };
        Ok(table.look_up(TableFunc::Entry, &positions))
    })
}

pub(super) const LUT: Operation = Operation {
    name: "lut",
    doc: "Looks 8- or 16-bit elements up in 256 or 65,536 entries. A second axis gives each channel its own.",
    refuses: "wider elements, and a table of another shape",
    parameters: &[A, required("table", Kind::Table)],
    body: Body::Elements(|x| Ok(lut(x.expr("a")?, x.expr("table")?))),
    example: Example {
        arrays: &[("a", "[10, 100, 250]", U8)],
        arguments: "a, list(range(255, -1, -1))",
        result: "[245, 155, 5]",
    },
    samples: &[(&[U8, I8], "a, stack([t, t[::-1], ~t], 1)")],
};
