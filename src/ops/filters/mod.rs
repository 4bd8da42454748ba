//! Neighbourhood filters. Each is a few stages, which say how the taps of a window are combined.

pub(crate) mod adaptive;
pub(crate) mod bilateral;
mod chain;
pub(crate) mod correlate;
pub(crate) mod derivatives;
pub(crate) mod element;
mod extremes;
mod field;
pub(crate) mod frame;
pub(crate) mod gaussian;
mod likeness;
mod linear;
mod long_sums;
pub(crate) mod mean;
pub(crate) mod median;
pub(crate) mod morphology;
mod sum;

use crate::{
    base::dtype::Ty,
    ops::declaration::{Group, Kind, Parameter, number, optional},
};

pub(crate) const GROUP: Group = Group {
    name: "filters",
    operations: &[
        gaussian::GAUSSIAN_BLUR,
        mean::BOX_FILTER,
        correlate::CORRELATE,
        correlate::CORRELATE_SEPARABLE,
        derivatives::SOBEL,
        derivatives::SCHARR,
        derivatives::LAPLACIAN,
        morphology::ERODE,
        morphology::DILATE,
        morphology::MORPHOLOGY,
        median::MEDIAN_BLUR,
        bilateral::BILATERAL_FILTER,
        adaptive::ADAPTIVE_THRESHOLD,
    ],
};

const ANCHOR: Parameter = optional("anchor", Kind::Sizes).by_keyword();
const DELTA: Parameter = number("delta", 0.0);

/// The types that sums and blurs take.
const WEIGHED: &[Ty] = &[Ty::U8, Ty::U16, Ty::I16, Ty::F16, Ty::F32, Ty::F64];
/// The longest side of a window.
const MAX_SIDE: usize = 4095;
/// The most taps of a window that is neither separable nor a rectangle.
const MAX_TAPS: usize = 4096;
