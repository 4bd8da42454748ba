//! The steps of a Gaussian pyramid.

use super::{
    check_sides,
    filters::{Filter, Span},
    rules::Job,
    separable::sparse_sum,
    tables::{Coding, Form, Table},
    through_f32,
};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F32, I16, U8, U16},
            Ty,
        },
        error::{Result, ensure},
    },
    ops::{
        border::Border,
        declaration::{A, AXES, Body, Example, Literal, Operation, Parameter, named},
        image::{Images, check_type},
        operators::{builder, options},
    },
    term::{Term, formula::Value, sampler::Turn},
};

const SHAPE: Parameter = super::OPTIONAL_SHAPE.by_keyword();

/// Blurs each image with a Gaussian of 5 × 5, and drops every other row and column. Odd sides round up.
///
/// # Errors
///
/// Refuses an empty image, a constant or transparent border, a shape that is over a pixel from half the image's,
/// and integers of other types than u8, u16 and i16.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[0u8, 100, 255, 7, 50], [1, 5])?;
/// assert_eq!(wgpix::pyr_down(&a).eval()?.to_vec::<u8>()?, [82, 126, 54]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn pyr_down(a: impl IntoExpr) -> PyrDown {
    PyrDown { a: a.into_expr(), shape: None, border: Border::Reflect101, axes: None }
}

pub(super) const PYR_DOWN: Operation = Operation {
    name: "pyr_down",
    doc: "Blurs each image with a Gaussian of 5 × 5, and drops every other row and column. Odd sides round up, unless \
        `shape` says otherwise.",
    refuses: "an empty image, a constant or transparent border, a shape that is over a pixel from half the image's, and \
        integers of other types than u8, u16 and i16",
    parameters: &[A, SHAPE, named::<Border>("border").or(Literal::Name("reflect_101")).by_keyword(), AXES],
    body: Body::Elements(|x| {
        Ok(PyrDown { a: x.expr("a")?, shape: x.get("shape")?, border: x.named("border")?, axes: x.get("axes")? }.into())
    }),
    example: Example { arrays: &[("a", "[[0, 100, 255, 7, 50]]", U8)], arguments: "a", result: "[[82, 126, 54]]" },
    samples: &[(&[U8, F32], "a"), (&[I16], "a, border='reflect'")],
};

/// A call of [`pyr_down`].
#[derive(Debug, Clone)]
#[must_use]
pub struct PyrDown {
    a: Expr,
    shape: Option<[usize; 2]>,
    border: Border,
    axes: Option<[isize; 2]>,
}

builder!(PyrDown);
options! { PyrDown:
    /// The result's height and width.
    shape: [usize; 2],
    /// [`Border::Reflect101`], unless this says otherwise.
    border: Border,
    /// The axes of the rows and columns, such as `[1, 2]` for planes.
    axes: [isize; 2],
}

impl PyrDown {
    fn build(self) -> Result<Term> {
        let name = PYR_DOWN.name;
        let images = checked(name, &self.a, self.axes)?;
        let (from, border) = (images.sides(), self.border);
        let to = self.shape.unwrap_or(from.map(|side| side.div_ceil(2)));
        check_sides(name, "the result", to)?;
        ensure!(!border.is_filled(), Argument, name, "the border cannot be constant or transparent");
        ensure!(
            (0..2).all(|side| from[side].abs_diff(2 * to[side]) <= 2),
            Shape,
            name,
            "{to:?} is not half of {from:?}"
        );
        images.transformed(to, |source| {
            // The taps of a pixel then lie together.
            let widths = if border == Border::Wrap { (2, 3) } else { (0, 0) };
            let source = border.extend(name, source, &[(0, 0), widths, widths, (0, 0)])?;
            filtered(name, &source, Filter::PyramidDown(border), [from, to], 8, |side, turn| {
                let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|tap| turn.values[tap]);
                if side == 1 { 6 * c + (4 * (b + d) + (a + e)) } else { 4 * (b + d + c) + ((a + e) + 2 * c) }
            })
        })
    }
}

/// Doubles the sides of each image, and blurs it with the Gaussian of [`pyr_down`].
///
/// # Errors
///
/// Refuses an empty image, a shape that is over a pixel from twice the image's, and integers of other types than
/// u8, u16 and i16.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[0u8, 80], [1, 2])?;
/// assert_eq!(wgpix::pyr_up(&a).shape([1, 4]).eval()?.to_vec::<u8>()?, [20, 40, 70, 80]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn pyr_up(a: impl IntoExpr) -> PyrUp {
    PyrUp { a: a.into_expr(), shape: None, axes: None }
}

pub(super) const PYR_UP: Operation = Operation {
    name: "pyr_up",
    doc: "Doubles the sides of each image, and blurs it with the Gaussian of `pyr_down`. `shape` can make a side odd.",
    refuses: "an empty image, a shape that is over a pixel from twice the image's, and integers of other types than u8, \
        u16 and i16",
    parameters: &[A, SHAPE, AXES],
    body: Body::Elements(|x| Ok(PyrUp { a: x.expr("a")?, shape: x.get("shape")?, axes: x.get("axes")? }.into())),
    example: Example { arrays: &[("a", "[[0, 80]]", U8)], arguments: "a, shape=(1, 4)", result: "[[20, 40, 70, 80]]" },
    samples: &[(&[U16, F32], "a")],
};

/// A call of [`pyr_up`].
#[derive(Debug, Clone)]
#[must_use]
pub struct PyrUp {
    a: Expr,
    shape: Option<[usize; 2]>,
    axes: Option<[isize; 2]>,
}

builder!(PyrUp);
options! { PyrUp:
    /// The result's height and width.
    shape: [usize; 2],
    /// The axes of the rows and columns, such as `[1, 2]` for planes.
    axes: [isize; 2],
}

impl PyrUp {
    fn build(self) -> Result<Term> {
        let name = PYR_UP.name;
        let images = checked(name, &self.a, self.axes)?;
        let from = images.sides();
        let to = self.shape.unwrap_or(from.map(|side| 2 * side));
        check_sides(name, "the result", to)?;
        ensure!((0..2).all(|side| to[side].abs_diff(2 * from[side]) <= 1), Shape, name, "{to:?} is not twice {from:?}");
        images.transformed(to, |source| {
            // Between two pixels the sum comes before the product.
            filtered(name, source, Filter::PyramidUp, [from, to], 6, |_, turn| {
                (4 * (turn.values[0] + turn.values[1])).when(turn.weights[0].equals(4), sparse_sum(turn))
            })
        })
    }
}

fn checked(operation: &'static str, a: &Expr, axes: Option<[isize; 2]>) -> Result<Images> {
    let images = Images::of(operation, a.term(operation)?, axes)?;
    check_type(operation, "the image", &images.term, &[Ty::U8, Ty::U16, Ty::I16, Ty::F16, Ty::F32, Ty::F64])?;
    check_sides(operation, "the image", images.sides())?;
    Ok(images)
}

/// Applies a filter whose weights add up to `2^bits`. `of_floats` sums the taps of a side in OpenCV's order.
fn filtered(
    operation: &'static str,
    source: &Term,
    filter: Filter,
    [from, to]: [[usize; 2]; 2],
    bits: u32,
    of_floats: impl for<'a> Fn(usize, &Turn<'a, '_>) -> Value<'a>,
) -> Result<Term> {
    let spans = [0, 1].map(|side| Span::new(0, from[side], to[side]));
    let count = filter.most_taps(spans[0]);
    through_f32(operation, source, |source| {
        let (job, ty) = (Job { operation, source, images: None, spans: &[spans] }, source.ty);
        if !ty.is_float() {
            let table = |side, form| Table::new(filter, side, form, Coding::Whole);
            let axes = job.integer_sums([table(0, Form::List(count)), table(1, Form::Run(count))], Ty::I32)?;
            return job.finished(axes, |total| total.descale(bits).narrow(ty));
        }
        let axis = |side| {
            let table =
                Table::new(filter, side, Form::List(count), if ty == Ty::F32 { Coding::F32 } else { Coding::F64 });
            Ok(job.places(table)?.combined([ty; 2], |turn| of_floats(side, &turn)))
        };
        job.finished([axis(0)?, axis(1)?], |total| total * 0.5f64.powi(bits as i32))
    })
}
