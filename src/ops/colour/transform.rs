//! A matrix times each pixel.

use super::{dot, fixed};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F32, I16, U8, U16},
            Ty,
        },
        error::{Result, ensure},
        layout::{check_shape, with_extent},
    },
    ops::{
        declaration::{A, Body, Example, Kind, Operation, required},
        image::{channels_of, delivered, with_channels},
    },
    term::{
        Term,
        formula::{Value, map, map_pixels},
        operand::cast,
    },
};

const NAME: &str = "transform";

/// A matrix times each pixel, saturated. It has a row for each channel of the result, and a column for each of `a`'s;
/// one more column is added to the result.
///
/// # Errors
///
/// Refuses rows of another length, and weights that are not finite.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[10u8, 20], [1, 1, 2])?;
/// let result = wgpix::transform(&a, &[[0.0, 1.0, 5.0], [0.5, 0.5, 0.0]]).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [25, 15]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn transform(a: impl IntoExpr, matrix: &[impl AsRef<[f64]>]) -> Expr {
    let a = a.into_expr();
    Expr::new(|| {
        let image = with_channels(NAME, a.term(NAME)?)?;
        Matrix::new(&image, matrix)?.apply(&image).map(delivered)
    })
}

pub(super) const TRANSFORM: Operation = Operation {
    name: "transform",
    doc: "A matrix times each pixel, saturated. It has a row for each channel of the result, and a column for \
        each of `a`'s; one more column is added to the result.",
    refuses: "rows of another length, and weights that are not finite",
    parameters: &[A, required("matrix", Kind::Matrix)],
    body: Body::Elements(|x| Ok(transform(x.expr("a")?, &x.get::<Vec<Vec<f64>>>("matrix")?))),
    example: Example {
        arrays: &[("a", "[[[10, 20]]]", U8)],
        arguments: "a, [[0, 1, 5], [0.5, 0.5, 0]]",
        result: "[[[25, 15]]]",
    },
    samples: &[
        (&[U8, U16, F32], "a, [[0.4, 0.8, 0.2, 1], [0.3, 0.7, 0.1, 0], [1, 0, -1, 9]]"),
        (&[I16], "a, [[1, 0.5, 0], [0, 2, 3]]"),
    ],
};

/// Weights that have been rounded to the type that the sums are worked in.
struct Matrix {
    rows: Vec<Vec<f64>>,
    offsets: Vec<f64>,
    work: Ty,
}

impl Matrix {
    fn new(image: &Term, given: &[impl AsRef<[f64]>]) -> Result<Self> {
        let (channels, lengths) = (channels_of(image), given.iter().map(|row| row.as_ref().len()).collect::<Vec<_>>());
        let fits = channels > 0 && [channels, channels + 1].iter().any(|&len| lengths.iter().all(|&own| own == len));
        ensure!(
            fits && !given.is_empty(),
            Shape,
            NAME,
            "an image of {channels} channels needs rows that all have {channels} weights, or one more, not {lengths:?}"
        );
        check_shape(NAME, &with_extent(&image.shape, image.shape.len() - 1, given.len()))?;
        let work = if matches!(image.ty, Ty::I32 | Ty::U32 | Ty::F64) { Ty::F64 } else { Ty::F32 };
        let rounded = |row: &[f64]| row.iter().map(|&weight| work.decode(work.encode(weight))).collect::<Vec<_>>();
        let mut rows: Vec<_> = given.iter().map(|row| rounded(row.as_ref())).collect();
        ensure!(
            rows.iter().flatten().all(|weight| weight.is_finite()),
            Argument,
            NAME,
            "a weight is not finite in {work}"
        );
        let offsets = rows.iter_mut().map(|row| row.drain(channels..).next().unwrap_or(0.0)).collect();
        Ok(Self { rows, offsets, work })
    }

    fn list(&self, values: impl Iterator<Item = f64>) -> Result<Term> {
        Term::constant(self.work, &[self.rows.len()], values.map(|value| self.work.encode(value)))
    }

    /// OpenCV orders the arithmetic by the matrix's shape.
    fn apply(&self, image: &Term) -> Result<Term> {
        let (shape, ty, work) = ((channels_of(image), self.rows.len()), image.ty, self.work);
        let offsets = self.list(self.offsets.iter().copied())?;
        let is_scaling = |(own, row): (usize, &Vec<f64>)| {
            (0..row.len()).all(|other| other == own || row[other].abs() <= f32::EPSILON.into())
        };
        if shape.0 == shape.1 && work == Ty::F32 && self.rows.iter().enumerate().all(is_scaling) {
            let gains = self.list(self.rows.iter().enumerate().map(|(own, row)| row[own]))?;
            return map(NAME, [image, &gains, &offsets], |[value, gain, offset]| {
                value.cast(work).fma(gain, offset).cast(ty)
            });
        }
        if matches!(shape, (2, 2) | (3, 1) | (3, 3) | (4, 4)) {
            let is_fixed = shape == (3, 3) && ty == Ty::U8 && self.fits_fixed_point();
            return map_pixels(NAME, [image], |[pixel]| {
                let c: Vec<_> = (0..shape.0)
                    .map(|channel| pixel.channel(channel).cast(if is_fixed { Ty::I32 } else { work }))
                    .collect();
                self.rows
                    .iter()
                    .zip(&self.offsets)
                    .map(|(row, &offset)| self.channel(&c, row, offset, ty).cast(ty))
                    .collect()
            });
        }
        let sums = (0..shape.0).try_fold(offsets, |sums, channel| {
            let column = self.list(self.rows.iter().map(|row| row[channel]))?;
            map(NAME, [&sums, &image.channel(channel), &column], |[sum, value, weight]| match ty {
                Ty::F32 => value.fma(weight, sum),
                _ => sum + value.cast(work) * weight,
            })
        })?;
        cast(NAME, &sums, ty)
    }

    /// OpenCV's limits on a matrix in 10 bits, and that no sum of bytes overflows.
    fn fits_fixed_point(&self) -> bool {
        self.rows.iter().zip(&self.offsets).all(|(row, offset)| {
            let reach = 255.0 * row.iter().map(|weight| weight.abs()).sum::<f64>() + offset.abs();
            row[0].abs().max(row[1].abs()) < 32.0
                && row[2].abs().max(offset.abs()) < 8192.0
                && fixed(reach + 1.0, 10) < i32::MAX.into()
        })
    }

    /// One channel of the result for a small matrix, from channels `c` that were of type `ty`.
    fn channel<'a>(&self, c: &[Value<'a>], k: &[f64], offset: f64, ty: Ty) -> Value<'a> {
        let nested = |offset: f64| c[0].fma(k[0], c[1].fma(k[1], c[2].fma(k[2], offset)));
        match (c.len(), self.rows.len(), ty) {
            _ if c[0].ty() == Ty::I32 => {
                let short = |weight| fixed(weight, 10).min(i16::MAX.into());
                (dot(c, &[short(k[0]), short(k[1]), fixed(k[2], 10)]) + fixed(offset, 10)).descale(10)
            }
            (3, 3, Ty::F32) => nested(offset),
            (3, 3, Ty::U16) => nested(offset - 32768.0).cast(Ty::I16).cast(Ty::I32) + 32768,
            (4, 4, Ty::F32) => (c[0] * k[0] + c[1] * k[1]) + (c[2] * k[2] + c[3] * k[3]) + offset,
            _ => (2..c.len()).fold(c[0].fma(k[0], c[1] * k[1]), |sum, next| c[next].fma(k[next], sum)) + offset,
        }
    }
}
