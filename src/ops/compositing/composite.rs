//! Porter and Duff's operators, on images that carry their own alpha.

use super::{
    over_255,
    premultiply::{Rgba, premultiplied, scaled, straight},
};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{DType::U8, Ty},
        error::{Result, ensure},
        names::named_options,
    },
    ops::{
        declaration::{Body, Example, Kind, Literal, Operation, flag, named, required},
        image::{check_channels, check_type},
        operators::{builder, options},
    },
    term::{
        Term,
        formula::{Value, map_pixels},
    },
};

const NAME: &str = "alpha_composite";

/// What [`alpha_composite`] keeps of the overlay, which is the source, and of the background.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CompositeOp {
    /// Neither.
    Clear,
    /// The overlay.
    Source,
    /// The background.
    Dest,
    /// The overlay, and the background where it shows through.
    Over,
    /// The background, and the overlay where it shows through.
    DestOver,
    /// The overlay where the background is.
    In,
    /// The background where the overlay is.
    DestIn,
    /// The overlay where the background is not.
    Out,
    /// The background where the overlay is not.
    DestOut,
    /// `Over`, within the background.
    Atop,
    /// `DestOver`, within the overlay.
    DestAtop,
    /// Each where the other is not.
    Xor,
    /// Their sum.
    Plus,
}

named_options!(CompositeOp, NAME, "operator":
    "clear" Clear, "source" Source, "dest" Dest, "over" Over, "dest_over" DestOver, "in" In, "dest_in" DestIn,
    "out" Out, "dest_out" DestOut, "atop" Atop, "dest_atop" DestAtop, "xor" Xor, "plus" Plus);

/// `overlay` combined with `background` by its own alpha, with the bytes of OpenCV's `alphaComposite`. Both are u8 with
/// alpha last; a background of three channels is opaque. `pillow` gives the bytes of Pillow's `alpha_composite`
/// instead, which keep faint colours better.
///
/// # Errors
///
/// Refuses other types or numbers of channels, shapes that do not broadcast, and `pillow` with premultiplied alpha or
/// another operator than over.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[10u8, 20, 30, 100], [1, 1, 4])?;
/// let b = engine.upload(&[200u8, 100, 50, 128], [1, 1, 4])?;
/// let result = wgpix::alpha_composite(&a, &b).eval()?;
/// assert_eq!(result.to_vec::<u8>()?, [146, 77, 44, 178]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn alpha_composite(background: impl IntoExpr, overlay: impl IntoExpr) -> AlphaComposite {
    let (background, overlay) = (background.into_expr(), overlay.into_expr());
    AlphaComposite { background, overlay, premultiplied: false, op: CompositeOp::Over, pillow: false }
}

pub(super) const ALPHA_COMPOSITE: Operation = Operation {
    name: "alpha_composite",
    doc: "`overlay` combined with `background` by its own alpha, with the bytes of OpenCV's `alphaComposite`. \
        Both are u8 with alpha last; a background of three channels is opaque. `pillow` gives the bytes of \
        Pillow's `alpha_composite` instead, which keep faint colours better.",
    refuses: "other types or numbers of channels, shapes that do not broadcast, and `pillow` with premultiplied \
        alpha or another operator than over",
    parameters: &[
        required("background", Kind::Array),
        required("overlay", Kind::Array),
        flag("premultiplied"),
        named::<CompositeOp>("op").or(Literal::Name("over")).by_keyword(),
        flag("pillow"),
    ],
    body: Body::Elements(|x| {
        let call = alpha_composite(x.expr("background")?, x.expr("overlay")?).premultiplied(x.get("premultiplied")?);
        Ok(call.op(x.named("op")?).pillow(x.get("pillow")?).into())
    }),
    example: Example {
        arrays: &[("a", "[[[10, 20, 30, 100]]]", U8), ("b", "[[[200, 100, 50, 128]]]", U8)],
        arguments: "a, b",
        result: "[[[146, 77, 44, 178]]]",
    },
    samples: &[
        (&[U8], "a, take(b, [0, 1, 2, 0], 2)"),
        (&[U8], "take(a, [0, 1, 2, 1], 2), take(b, [0, 1, 2, 0], 2), op='xor'"),
        (&[U8], "take(a, [0, 1, 2, 1], 2), take(b, [0, 1, 2, 0], 2), pillow=True"),
    ],
};

/// A call of [`alpha_composite`].
#[derive(Debug, Clone)]
#[must_use]
pub struct AlphaComposite {
    background: Expr,
    overlay: Expr,
    premultiplied: bool,
    op: CompositeOp,
    pillow: bool,
}

builder!(AlphaComposite);
options! { AlphaComposite:
    /// Whether the colours of both images, and so of the result, are already scaled by their alpha.
    premultiplied: bool,
    /// The operator; over by default.
    op: CompositeOp,
    /// Rounds as Pillow does, which has only straight alpha and over.
    pillow: bool,
}

/// How much of an image counts, by the other's alpha.
#[derive(Clone, Copy)]
enum Share {
    Nothing,
    All,
    Covered,
    Uncovered,
}

impl CompositeOp {
    /// Of the overlay, and of the background.
    fn shares(self) -> [Share; 2] {
        use Share::*;
        match self {
            Self::Clear => [Nothing, Nothing],
            Self::Source => [All, Nothing],
            Self::Dest => [Nothing, All],
            Self::Over => [All, Uncovered],
            Self::DestOver => [Uncovered, All],
            Self::In => [Covered, Nothing],
            Self::DestIn => [Nothing, Covered],
            Self::Out => [Uncovered, Nothing],
            Self::DestOut => [Nothing, Uncovered],
            Self::Atop => [Covered, Uncovered],
            Self::DestAtop => [Uncovered, Covered],
            Self::Xor => [Uncovered, Uncovered],
            Self::Plus => [All, All],
        }
    }
}

impl Share {
    fn of<'a>(self, pixel: Rgba<'a>, other_alpha: Value<'a>) -> Rgba<'a> {
        let share = match self {
            Self::Nothing => return [other_alpha.number(Ty::I32, 0.0); 4],
            Self::All => return pixel,
            Self::Covered => other_alpha,
            Self::Uncovered => 255 - other_alpha,
        };
        pixel.map(|value| scaled(value, share))
    }
}

impl AlphaComposite {
    fn build(self) -> Result<Term> {
        let under = check_channels(NAME, "the background", self.background.term(NAME)?, &[3, 4])?;
        let over = check_channels(NAME, "the overlay", self.overlay.term(NAME)?, &[4])?;
        check_type(NAME, "the background", &under, &[Ty::U8])?;
        check_type(NAME, "the overlay", &over, &[Ty::U8])?;
        let is_plain = self.op == CompositeOp::Over && !self.premultiplied;
        ensure!(is_plain || !self.pillow, Argument, NAME, "Pillow has only straight alpha, and only the operator over");
        map_pixels(NAME, [&under, &over], |[under, over]| {
            let (channels, over) = (under.channels, over.first().map(|value| value.cast(Ty::I32)));
            let under = [0, 1, 2, 3].map(|own| {
                if own < channels { under.channel(own).cast(Ty::I32) } else { over[0].number(Ty::I32, 255.0) }
            });
            let result = if self.pillow { pillows_over(under, over) } else { self.combine(under, over, channels == 4) };
            result[..channels].iter().map(|value| value.cast(Ty::U8)).collect()
        })
    }

    fn combine<'a>(&self, under: Rgba<'a>, over: Rgba<'a>, has_alpha: bool) -> Rgba<'a> {
        let (is_straight, [of_over, of_under]) = (!self.premultiplied, self.op.shares());
        let over = if is_straight { premultiplied(over) } else { over };
        let under = if is_straight && has_alpha { premultiplied(under) } else { under };
        let parts = [of_over.of(over, under[3]), of_under.of(under, over[3])];
        let sum = [0, 1, 2, 3].map(|channel| (parts[0][channel] + parts[1][channel]).min(255));
        if is_straight && has_alpha { straight(sum) } else { sum }
    }
}

/// The overlay's weight has 7 bits of fraction.
fn pillows_over<'a>(under: Rgba<'a>, over: Rgba<'a>) -> Rgba<'a> {
    let cover = over[3] * 255 + under[3] * (255 - over[3]);
    let weight = over[3] * ((255 * 255) << 7) / cover;
    let rest = (255 << 7) - weight;
    let [r, g, b] = [0, 1, 2].map(|channel| {
        let mixed = over[channel] * weight + under[channel] * rest + (128 << 7);
        (mixed + (mixed >> 8)) >> 15
    });
    [r, g, b, over_255(cover + 127)]
}
