//! Between straight and premultiplied alpha.

use super::over_255;
use crate::{
    api::{Expr, IntoExpr},
    base::dtype::{DType::U8, Ty},
    ops::{
        declaration::{A, Body, Example, Operation},
        image::{check_channels, check_type},
    },
    term::formula::{Value, map_pixels},
};

/// Three colours and alpha, as i32.
pub(super) type Rgba<'a> = [Value<'a>; 4];

/// Scales the colours of u8 pixels by their alpha, which is the last of four channels.
///
/// # Errors
///
/// Refuses anything but u8 with four channels.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[200u8, 100, 50, 128], [1, 1, 4])?;
/// let result = wgpix::premultiply(&a).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [100, 50, 25, 128]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn premultiply(a: impl IntoExpr) -> Expr {
    of_pixels("premultiply", a.into_expr(), premultiplied)
}

pub(super) const PREMULTIPLY: Operation = Operation {
    name: "premultiply",
    doc: "Scales the colours of u8 pixels by their alpha, which is the last of four channels.",
    refuses: "anything but u8 with four channels",
    parameters: &[A],
    body: Body::Elements(|x| Ok(premultiply(x.expr("a")?))),
    example: Example {
        arrays: &[("a", "[[[200, 100, 50, 128]]]", U8)],
        arguments: "a",
        result: "[[[100, 50, 25, 128]]]",
    },
    samples: &[(&[U8], "take(a, [0, 1, 2, 0], 2)")],
};

/// Undoes `premultiply`, as far as its rounding allows. A transparent pixel becomes black.
///
/// # Errors
///
/// Refuses anything but u8 with four channels.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[100u8, 50, 25, 128], [1, 1, 4])?;
/// let result = wgpix::unpremultiply(&a).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [199, 100, 50, 128]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn unpremultiply(a: impl IntoExpr) -> Expr {
    of_pixels("unpremultiply", a.into_expr(), straight)
}

pub(super) const UNPREMULTIPLY: Operation = Operation {
    name: "unpremultiply",
    doc: "Undoes `premultiply`, as far as its rounding allows. A transparent pixel becomes black.",
    refuses: "anything but u8 with four channels",
    parameters: &[A],
    body: Body::Elements(|x| Ok(unpremultiply(x.expr("a")?))),
    example: Example {
        arrays: &[("a", "[[[100, 50, 25, 128]]]", U8)],
        arguments: "a",
        result: "[[[199, 100, 50, 128]]]",
    },
    samples: &[(&[U8], "take(a, [0, 1, 2, 0], 2)")],
};

fn of_pixels(operation: &'static str, a: Expr, function: fn(Rgba) -> Rgba) -> Expr {
    Expr::new(|| {
        let image = check_channels(operation, "the image", a.term(operation)?, &[4])?;
        check_type(operation, "the image", &image, &[Ty::U8])?;
        map_pixels(operation, [&image], |[pixel]| {
            function(pixel.first().map(|value| value.cast(Ty::I32))).map(|value| value.cast(Ty::U8)).into()
        })
    })
}

/// A byte times a share of 255, as OpenCV rounds it: not quite to the nearest.
pub(super) fn scaled<'a>(byte: Value<'a>, share: Value<'a>) -> Value<'a> {
    over_255(byte * share + 128)
}

pub(super) fn premultiplied([r, g, b, alpha]: Rgba) -> Rgba {
    [scaled(r, alpha), scaled(g, alpha), scaled(b, alpha), alpha]
}

pub(super) fn straight([r, g, b, alpha]: Rgba) -> Rgba {
    let half = alpha >> 1;
    let [r, g, b] = [r, g, b].map(|colour| ((colour * 255 + half) / alpha).when(alpha, 0));
    [r, g, b, alpha]
}
