//! From values to the bytes of a format.

use std::str::FromStr;

use super::{FIXED_ONE, channel, format_of, highest_code, is_plain, reinterpreted, source, srgb};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F32, I32},
            Ty,
        },
        error::{Error, Result, ensure},
        format::{ChannelOrder, ChannelType, Coding, PixelFormat, Slot},
        names::{Named, parse_name},
    },
    graph::{Func, TableFunc},
    ops::{
        declaration::{A, Body, Example, Literal, Operation, named},
        movement::join,
        operators::builder,
    },
    term::{Term, recipe::Recipe},
};

/// How [`pack`] rounds to `HALF_FLOAT`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rounding {
    /// To nearest, ties to even.
    #[default]
    Rte,
    /// Toward zero.
    Rtz,
}

impl Named for Rounding {
    const NAMES: &[(&str, Self)] = &[("rte", Self::Rte), ("rtz", Self::Rtz)];
}

impl FromStr for Rounding {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        parse_name("pack", "rounding", name, Self::NAMES)
    }
}

/// RGBA `[..., 4]`, or RGB `[..., 3]` with alpha 1, as the bytes `[..., pixel bytes]` of a format.
///
/// The source is f32; for the signed and unsigned integer types it may be i32 and u32.
///
/// # Errors
///
/// Refuses another last axis, values of a type that the format does not take, and rounding toward
/// zero except to `HALF_FLOAT`.
///
/// # Examples
///
/// ```
/// use wgpix::{Engine, PixelFormat, pack};
///
/// let pixel = Engine::new()?.upload(&[1.0f32, 0.5, 0.25, 0.75], [4])?;
/// let packed = pack(&pixel, PixelFormat::from_names("sBGRA", "UNORM_INT8")?);
/// assert_eq!(packed.eval()?.to_vec::<u8>()?, [0x89, 0xBC, 0xFF, 0xBF]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn pack(a: impl IntoExpr, format: PixelFormat) -> Pack {
    Pack { a: a.into_expr(), format, rounding: Rounding::Rte }
}

pub(super) const PACK: Operation = Operation {
    name: "pack",
    doc: "RGBA `[..., 4]` or RGB `[..., 3]` as the bytes of an OpenCL pixel format.",
    refuses: "an illegal format, another last axis, values of a type that the format does not take, and rounding \
        toward zero except to `HALF_FLOAT`",
    parameters: &[
        A,
        named::<ChannelOrder>("order"),
        named::<ChannelType>("type"),
        named::<Rounding>("rounding").or(Literal::Name("rte")),
    ],
    body: Body::Elements(|x| Ok(pack(x.expr("a")?, format_of(x)?).rounding(x.named("rounding")?).into())),
    example: Example {
        arrays: &[("a", "[1.0, 0.5, 0.0]", F32)],
        arguments: r#"a, "BGRA", "UNORM_INT8""#,
        result: "[0, 128, 255, 255]",
    },
    samples: &[(&[F32], "a, 'RGBA', 'HALF_FLOAT', 'rtz'"), (&[I32], "a, 'RGB', 'SIGNED_INT8'")],
};

/// A call of [`pack`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Pack {
    a: Expr,
    format: PixelFormat,
    rounding: Rounding,
}

builder!(Pack);

impl Pack {
    /// How to round to `HALF_FLOAT`. Every other type has one rule, and refuses [`Rounding::Rtz`].
    pub fn rounding(self, rounding: Rounding) -> Self {
        Self { rounding, ..self }
    }

    fn build(self) -> Result<Term> {
        let (format, slots) = (self.format, self.format.slots());
        let a = source("pack", &self.a, format)?;
        let rounds = self.rounding == Rounding::Rte || slots[0].coding == Coding::Half;
        ensure!(rounds, Argument, "pack", "only HALF_FLOAT can round toward zero, not {}", format.channel_type());
        let (last, ty) = (a.shape.len() - 1, format.code_type());
        // The channels share one table, and so one binding.
        let thresholds = srgb::thresholds();
        let encoded = |values: &Term, slot: Slot| self.encode(values, slot, &thresholds);
        let codes = if is_plain(format) && slots.len() <= a.shape[last] {
            encoded(&a.range(last, 0, slots.len()), slots[0])?
        } else if let Some(word) =
            [Ty::U8, Ty::U16, Ty::U32].into_iter().find(|word| word.size() == format.pixel_bytes())
        {
            // One lane per pixel, so that each channel is encoded once.
            slots.iter().try_fold(Term::filled(word, &[], 0), |pixel, &slot| {
                Recipe::of("pack", [&encoded(&channel(&a, slot), slot)?, &pixel], |recipe, [code, pixel]| {
                    let code = if ty.is_unsigned() { code } else { recipe.call(Func::Bitcast, ty.bits(), &[code]) };
                    let place = recipe.bits(Ty::U32, 1 << slot.shift);
                    recipe.call(Func::MultiplyAdd, word, &[code, place, pixel])
                })
            })?
        } else {
            join(slots.iter().map(|&slot| encoded(&channel(&a, slot), slot)).collect::<Result<Vec<_>>>()?, last)
        };
        // A format of alpha alone reads nothing of an RGB source.
        reinterpreted(
            "pack",
            &if a.shape[last] == 3 && format.order() == ChannelOrder::A { codes.on_engine_of(&a) } else { codes },
            Ty::U8,
        )
    }

    /// The codes of one slot.
    fn encode(&self, values: &Term, slot: Slot, srgb_thresholds: &Term) -> Result<Term> {
        let (ty, toward_zero) = (self.format.code_type(), self.rounding == Rounding::Rtz);
        match slot.coding {
            Coding::Normalised { signed } => Recipe::of("pack", [values], |recipe, [value]| {
                let clamped = recipe.call(Func::ClampUnit { signed }, Ty::F32, &[value]);
                let highest = recipe.number(Ty::F32, highest_code(slot, signed));
                recipe.call(Func::Quantise, ty, &[clamped, highest])
            }),
            Coding::Srgb => Ok(srgb_thresholds.look_up(TableFunc::SrgbCode, values)),
            Coding::Half => Recipe::of("pack", [values], |recipe, [value]| {
                recipe.call(Func::PackHalf { toward_zero }, ty, &[value])
            }),
            Coding::Float | Coding::Integer => Recipe::of("pack", [values], |recipe, [value]| recipe.cast(value, ty)),
            Coding::Fixed14 => Recipe::of("pack", [values], |recipe, [value]| {
                let scaled = recipe.with(Func::Multiply, value, FIXED_ONE);
                let args = [recipe.cast(scaled, Ty::I32), recipe.number(Ty::I32, FIXED_ONE)];
                recipe.call(Func::Add, ty, &args)
            }),
            Coding::Opaque => Recipe::of("pack", [values], |recipe, _| recipe.bits(ty, 0xFF)),
        }
    }
}
