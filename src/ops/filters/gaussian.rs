//! Gaussian blurs: in fixed point for u8 and u16, and else as a separable filter of floats.

use super::{
    MAX_SIDE, WEIGHED,
    field::{Field, Line, Lined},
    frame::{Axes, Frame, PerAxis, VALUE, border_or, filter_builder, listed},
    linear::Linear,
    sum::{Sum, UpperSum},
};
use crate::{
    api::IntoExpr,
    base::{
        dtype::{
            DType::{F32, I16, U8, U16},
            Ty,
        },
        error::{Result, ensure},
    },
    ops::{
        border::Border,
        declaration::{A, AXES, Body, Example, Kind, Literal, Operation, optional, required},
        image::check_type,
    },
    term::Term,
};

const NAME: &str = "gaussian_blur";

/// Blurs with a Gaussian of an odd size. A size of 0 follows from the [`sigma`](GaussianBlur::sigma).
///
/// # Errors
///
/// Refuses an image other than u8, u16, i16 or floats, a size that is even or above 4095, and a call with neither a size
/// nor a sigma.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[0u8, 10, 40, 90, 160, 250], [1, 6])?;
/// let blurred = wgpix::gaussian_blur(&a, 5).sigma(1.0).eval()?;
/// assert_eq!(blurred.to_vec::<u8>()?, [9, 19, 49, 99, 158, 189]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn gaussian_blur(a: impl IntoExpr, size: impl PerAxis<usize>) -> GaussianBlur {
    GaussianBlur { frame: Frame::new(a, Border::Reflect101), size: listed(size), sigma: None }
}

pub(super) const GAUSSIAN_BLUR: Operation = Operation {
    name: "gaussian_blur",
    doc: "Blurs with a Gaussian. Its odd `size` and its `sigma` are one number, or one for each axis; where either is 0 \
        or left out, it follows from the other. Three `axes` blur a volume.",
    refuses: "an image other than u8, u16, i16 or floats, a size that is even or above 4095, and a call with neither a \
        size nor a sigma",
    parameters: &[
        A,
        required("size", Kind::Sizes).or(Literal::Integer(0)),
        optional("sigma", Kind::Lengths).by_keyword(),
        border_or("reflect_101"),
        VALUE,
        AXES,
    ],
    body: Body::Elements(|x| {
        Ok(GaussianBlur { frame: Frame::of(x)?, size: x.get("size")?, sigma: x.get("sigma")? }.into())
    }),
    example: Example {
        arrays: &[("a", "[[0, 10, 40, 90, 160, 250]]", U8)],
        arguments: "a, 5, sigma=1",
        result: "[[9, 19, 49, 99, 158, 189]]",
    },
    samples: &[
        (&[U8, U16, F32], "a, (3, 5), sigma=1.1"),
        (&[I16], "a, (33, 3), border='replicate'"),
        (&[U8], "a, 3, axes=(0, 1, 2), border='constant'"),
    ],
};

/// A call of [`gaussian_blur`].
#[derive(Debug, Clone)]
#[must_use]
pub struct GaussianBlur {
    frame: Frame,
    size: Vec<usize>,
    sigma: Option<Vec<f64>>,
}

filter_builder!(GaussianBlur);

impl GaussianBlur {
    /// The standard deviation. Where it is 0 or left out, it follows from the size.
    pub fn sigma(self, sigma: impl PerAxis<f64>) -> Self {
        Self { sigma: Some(listed(sigma)), ..self }
    }

    fn build(self) -> Result<Term> {
        ensure!(self.sigma.is_some() || !self.size.contains(&0), Argument, NAME, "it needs a size or a sigma");
        self.frame.apply(NAME, Axes::TwoOrThree, |field| {
            let sigmas = field.per_axis("sigma", self.sigma.as_deref().unwrap_or(&[0.0]), 0.0)?;
            let mut size = field.per_axis("size", &self.size, 1)?;
            for (side, sigma) in size.iter_mut().zip(sigmas) {
                ensure!(sigma.is_finite(), Argument, NAME, "a sigma must be finite, not {sigma}");
                let spread = if field.term.ty == Ty::U8 { 6.0 } else { 8.0 };
                if *side == 0 {
                    *side = (spread * sigma + 1.0).round_ties_even() as usize | 1;
                }
                ensure!(*side % 2 == 1, Argument, NAME, "a size must be odd, not {side}");
            }
            check_type(NAME, "the image", &field.term, WEIGHED)?;
            let size = field.without_flat_axes(field.window(size, None)?.size);
            if size == [1; 3] {
                return Ok(field.term.clone());
            }
            if !field.term.ty.is_unsigned() {
                return blur_in_floats(field, size, sigmas);
            }
            let bits = 8 * field.term.ty.size() as u32;
            let kernel = |line: Line| {
                let whole = in_fixed_point(&weights(line.size, sigmas[line.axis]), bits);
                // Where a sigma chose the zeros, leaving them out would make a new sigma compile a kernel.
                let zeros = whole.iter().take_while(|&&weight| weight == 0 && sigmas[line.axis] <= 0.0).count();
                let line = Line { size: line.size - 2 * zeros, anchor: line.anchor - zeros, ..line };
                (line, whole[zeros..][..line.size].into())
            };
            let lines = field.lines(field.window(size, None)?).filter(|line| line.size > 1);
            blur_in_fixed_point(field, lines.map(kernel).collect())
        })
    }
}

pub(super) fn blur_in_floats(field: &Field, size: [usize; 3], sigmas: [f64; 3]) -> Result<Term> {
    let linear = Linear::new(field, None, 0.0)?;
    let kernel = |axis: usize| weights(size[axis], sigmas[axis]).into_iter().map(|weight| linear.rounded(weight));
    let kernels: [Vec<_>; 3] = [0, 1, 2].map(|axis| kernel(axis).collect());
    linear.separable(field, kernels.each_ref().map(Vec::as_slice), None)
}

/// The weights of each kernel add up to the range of the image's type. Only the last sum is rounded.
fn blur_in_fixed_point(field: &Field, mut kernels: Vec<(Line, Vec<i32>)>) -> Result<Term> {
    let (ty, passes) = (field.term.ty, kernels.len() as u32);
    let fraction = 8 * ty.size() as u32 * passes;
    if ty == Ty::U8 {
        let fraction = fraction - drop_low_byte(&mut kernels);
        let stages = Sum::separable(kernels, 1 << (fraction - 1), Ty::U32);
        return field.separably(&stages, &|total| total.byte(fraction as u8 / 8));
    }
    // Small binomials leave most bits of their weights zero, and without those every sum fits a word.
    let needed = fraction - kernels.iter().map(|(_, weights)| common_zeros(weights)).sum::<u32>();
    if passes > 1 && (1..=16).contains(&needed) {
        for (_, weights) in &mut kernels {
            let zeros = common_zeros(weights);
            weights.iter_mut().for_each(|weight| *weight >>= zeros);
        }
        let sum = |(line, weights)| -> Lined { (line, Box::new(Sum::along(line, weights, 0, Ty::U32))) };
        return field.separably(&kernels.into_iter().map(sum).collect::<Vec<_>>(), &|total| {
            total.descale(needed).narrow(Ty::U16)
        });
    }
    let stage = |(number, (line, weights)): (u32, (Line, Vec<i32>))| -> Lined {
        let sum = |start, work| Sum::along(line, weights, start, work);
        match (number, passes) {
            (1, _) => (line, Box::new(sum(0, Ty::U32))),
            (_, 2) => (line, Box::new(UpperSum(sum(0, Ty::U32)))),
            _ => (line, Box::new(sum(0, Ty::I64))),
        }
    };
    field.separably(&(1..).zip(kernels).map(stage).collect::<Vec<_>>(), &|total| {
        let upper = if total.ty() == Ty::I64 { total.word(1).bitcast(Ty::U32) } else { total };
        upper.descale(16).narrow(Ty::U16)
    })
}

/// The low bits that are zero in all of some weights.
fn common_zeros(weights: &[i32]) -> u32 {
    weights.iter().fold(0, |all, own| all | own).trailing_zeros()
}

/// Divides the weights of two kernels by 256 in all, if they stay whole as small binomials do. Returns the bits dropped.
fn drop_low_byte(kernels: &mut [(Line, Vec<i32>)]) -> u32 {
    let [(_, first), (_, second)] = kernels else { return 0 };
    let of_first = common_zeros(first);
    if of_first + common_zeros(second) < 8 {
        return 0;
    }
    first.iter_mut().for_each(|weight| *weight >>= of_first);
    second.iter_mut().for_each(|weight| *weight >>= 8 - of_first);
    8
}

/// OpenCV's `getGaussianKernel`. A sigma that is not positive follows from the size.
///
/// # Errors
///
/// Refuses a size of 0 or above 4095, and a sigma that is not finite.
pub fn gaussian_kernel(size: usize, sigma: f64) -> Result<Vec<f64>> {
    const NAME: &str = "getGaussianKernel";
    ensure!((1..=MAX_SIDE).contains(&size), Argument, NAME, "the size must be from 1 to {MAX_SIDE}, not {size}");
    ensure!(sigma.is_finite(), Argument, NAME, "the sigma must be finite, not {sigma}");
    Ok(weights(size, sigma))
}

fn weights(size: usize, sigma: f64) -> Vec<f64> {
    /// The kernels of the first odd sizes, from the edge to the centre.
    const IN_256THS: [&[u16]; 5] = [&[256], &[64, 128], &[16, 64, 96], &[8, 28, 56, 72], &[4, 13, 30, 51, 60]];
    let from_edge = |index: usize| index.min(size - 1 - index);
    if let Some(half) = IN_256THS.get(size / 2).filter(|_| sigma <= 0.0 && size % 2 == 1) {
        return (0..size).map(|index| f64::from(half[from_edge(index)]) / 256.0).collect();
    }
    let sigma = if sigma > 0.0 { sigma } else { libm::fma(size as f64, 0.15, 0.35) };
    let height = |index: usize| libm::exp((index as f64 - (size - 1) as f64 / 2.0).powi(2) * (-0.5 / (sigma * sigma)));
    let side: Vec<_> = (0..(size - 1) / 2).map(height).collect();
    // Both middle weights of an even size are as high as the peak.
    let total = 2.0 * side.iter().sum::<f64>() + 1.0 + if size % 2 == 1 { 0.0 } else { 1.0 };
    (0..size).map(|index| side.get(from_edge(index)).unwrap_or(&1.0) * (1.0 / total)).collect()
}

/// Whole weights that add up to `2^bits`. Each rounding's error is carried towards the centre.
fn in_fixed_point(kernel: &[f64], bits: u32) -> Vec<i32> {
    let mut error = 0.0;
    let rounded = |weight: &f64| {
        let wanted = weight * f64::from(1 << bits) + error;
        error = wanted - wanted.round_ties_even();
        wanted.round_ties_even() as i32
    };
    let side: Vec<_> = kernel[..kernel.len() / 2].iter().map(rounded).collect();
    let centre = (1 << bits) - 2 * side.iter().sum::<i32>();
    side.iter().chain([&centre]).chain(side.iter().rev()).copied().collect()
}
