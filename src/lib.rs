//! Exact image and array kernels at memory speed on any GPU.
//!
//! An [`Engine`] holds [`Array`]s on a device. The functions of this crate and the operators
//! `+ - * / % & | ^ ! << >>` build an [`Expr`], and evaluating it runs the whole chain as one kernel.
//! Integer arithmetic saturates, and results have OpenCV's bytes on every back end.
//!
//! ```
//! use wgpix::{Engine, add_weighted, s};
//!
//! let engine = Engine::new()?;
//! let a = engine.upload(&[100u8; 4 * 6 * 3], [4, 6, 3])?;
//! let b = engine.full([4, 6, 3], [200, 0, 50], a.dtype())?;
//!
//! let blend = (add_weighted(&a, 0.7, b.flip(&[1])?, 0.3, 0.0) - [10, 0, 0]).eval()?;
//! blend.slice(s![1.., 2..5])?.assign(0)?;
//! assert_eq!(blend.to_vec::<u8>()?[..3], [120, 70, 85]);
//! # Ok::<(), wgpix::Error>(())
//! ```
//!
//! Either operand of a two-operand function may be a number, or a list with one value per entry
//! of the last axis. Arrays broadcast and axes count as in NumPy. Functions with keywords return
//! a [builder], which works wherever an expression does. What a function refuses is returned when
//! its expression is evaluated.

#![warn(missing_docs)]
#![deny(unsafe_code)]
// wgpu's handles are not `Send` in a browser, where there is one thread.
#![cfg_attr(target_family = "wasm", allow(clippy::arc_with_non_send_sync))]

mod api;
mod base;
mod cpu;
mod device;
mod fuse;
mod gpu;
mod graph;
pub mod interop;
mod ops;
mod reference;
#[doc(hidden)]
pub mod script;
mod term;
#[cfg(test)]
mod tests;

pub use half::f16;

pub use self::{
    api::{Array, Engine, Expr, IntoExpr},
    base::{
        dtype::{DType, Element},
        error::{Error, Result},
        format::{ChannelOrder, ChannelType, PixelFormat},
        info::{AdapterInfo, ExactFloats, Info, Stats},
        options::{Backend, EngineOptions},
        slice::Slice,
    },
    ops::{
        arithmetic::{
            product::{divide, multiply},
            sum::{absdiff, add, subtract},
            unary::{abs, sqrt},
            weighted::{add_weighted, scale_add},
        },
        bits::{bitwise_and, bitwise_not, bitwise_or, bitwise_xor},
        border::Border,
        colour::{
            convert::{IntoPlanes, convert_color},
            names::{ColorMatrix, ColorRange, ColorSpace, Plane},
            transform::transform,
        },
        compare::{
            extremes::{clamp, maximum, minimum},
            relations::{equal, greater, greater_equal, in_range, less, less_equal, not_equal},
        },
        compositing::{
            blend::{alpha_blend, blend_linear},
            composite::{CompositeOp, alpha_composite},
            premultiply::{premultiply, unpremultiply},
        },
        custom::WgslFunction,
        filters::{
            adaptive::adaptive_threshold,
            bilateral::bilateral_filter,
            correlate::{correlate, correlate_separable},
            derivatives::{laplacian, scharr, sobel},
            element::ElementShape,
            frame::PerAxis,
            gaussian::gaussian_blur,
            mean::box_filter,
            median::median_blur,
            morphology::{MorphologyOp, dilate, erode, morphology},
        },
        geometry::{
            Interpolation,
            crop::{crop_resize, crop_resize_by},
            letterbox::{LetterboxGeometry, letterbox, letterbox_geometry},
            pyramid::{pyr_down, pyr_up},
            remap::remap,
            resize::resize,
            warp::{warp_affine, warp_perspective},
        },
        mapping::{
            convert::{convert, convert_scale_abs},
            lut::lut,
            select::{copy, select},
            threshold::{Threshold, threshold, threshold_by},
        },
        maths::{
            division::{floor_divide, remainder},
            polar::{magnitude, phase},
            powers::{exp, log, power},
            rounding::{ceil, floor, round},
            shifts::{shift_left, shift_right},
        },
        movement::{
            pad::pad,
            reverse::reverse,
            shift::{roll, shift, shift_carry},
            stack::{concatenate, stack},
            take::{take, take_by},
        },
        objects::{
            canny::canny,
            components::{Components, connected_components},
            distance::distance_transform,
            moments::{Moments, moments},
            stats::component_stats,
        },
        pixel::{
            pack::{Rounding, pack},
            pack_error::pack_error,
            unpack::unpack,
        },
        reduce::{
            cumsum::cumsum,
            extrema::{Extrema, min_max_loc},
            histogram::histogram,
            norm::{Norm, norm},
            percentile::percentile,
            totals::{argmax, argmin, count_nonzero, max, mean, min, std, sum},
        },
        tone::{
            accumulate::accumulate_weighted,
            clahe::clahe,
            equalize::equalize_hist,
            integral::integral,
            levels::{otsu, triangle},
            normalize::{Normalization, normalize},
        },
    },
};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// What functions with keywords return. Each converts into an [`Expr`].
pub mod builder {
    pub use crate::ops::{
        arithmetic::{product::Product, sum::Sum, weighted::AddWeighted},
        colour::convert::ConvertColor,
        compositing::composite::AlphaComposite,
        filters::{
            adaptive::AdaptiveThreshold, bilateral::BilateralFilter, correlate::Correlate, derivatives::Derivative,
            gaussian::GaussianBlur, mean::BoxFilter, median::MedianBlur, morphology::Morphology,
        },
        geometry::{
            crop::CropResize,
            letterbox::Letterbox,
            pyramid::{PyrDown, PyrUp},
            remap::Remap,
            resize::Resize,
            warp::Warp,
        },
        mapping::convert::{Convert, ConvertScaleAbs},
        maths::polar::Phase,
        movement::{
            pad::Pad,
            reverse::Reverse,
            shift::{Shift, ShiftCarry},
        },
        objects::{
            canny::Canny, components::ConnectedComponents, distance::DistanceTransform, moments::MomentsOf,
            stats::ComponentStats,
        },
        pixel::{pack::Pack, unpack::Unpack},
        reduce::{
            cumsum::Cumsum, extrema::MinMaxLoc, histogram::Histogram, norm::NormOf, percentile::Percentile,
            totals::Reduction,
        },
        tone::{clahe::Clahe, equalize::EqualizeHist, integral::Integral, levels::Level, normalize::Normalize},
    };
}
