//! Packing pixels into OpenCL's formats, and back.

mod srgb;

use std::str::FromStr;

use super::{movement::concatenate, operators::builder};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{DType, Ty},
        error::{Error, Result, ensure},
        format::{ChannelOrder, Coding, PixelFormat, Slot},
        layout::{check_shape, with_extent},
        names::parse_name,
    },
    graph::{Func, Op, TableFunc},
    term::{Term, recipe::Recipe},
};

/// SFIXED14 stores `x * FIXED_ONE + FIXED_ONE`.
const FIXED_ONE: f64 = 16384.0;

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

impl FromStr for Rounding {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        parse_name("pack", "rounding", name, &[("rte", Self::Rte), ("rtz", Self::Rtz)])
    }
}

/// RGBA `[..., 4]`, or RGB `[..., 3]` with alpha 1, as the bytes `[..., pixel bytes]` of a format.
///
/// The source is f32; for the signed and unsigned integer types it may be i32 and u32.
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

/// The bytes `[..., pixel bytes]` of a format as RGBA `[..., 4]`.
pub fn unpack(bytes: impl IntoExpr, format: PixelFormat) -> Unpack {
    Unpack { bytes: bytes.into_expr(), format, dtype: DType::F32 }
}

/// How far each stored channel of `bytes` is from its source in `a`, as f32 `[..., 4]` in stored
/// order. The unit is a code, or for the float types an ulp.
pub fn pack_error(a: impl IntoExpr, bytes: impl IntoExpr, format: PixelFormat) -> Expr {
    const NAME: &str = "pack_error";
    Expr::new(|| {
        let (a, codes) = (source(NAME, &a.into_expr(), format)?, stored(NAME, &bytes.into_expr(), format)?);
        let last = a.shape.len() - 1;
        let pixels = [&a.shape[..last], &codes.shape[..codes.shape.len() - 1]];
        ensure!(
            pixels[0] == pixels[1],
            Shape,
            NAME,
            "the source has {:?} pixels, but the bytes have {:?}",
            pixels[0],
            pixels[1]
        );
        let slots = format.slots();
        let error = |index: usize| match slots.get(index).filter(|slot| slot.read) {
            Some(&slot) => {
                Recipe::of(NAME, [&channel(&a, slot), &code(NAME, &codes, slot, format)?], |recipe, [value, code]| {
                    measure(recipe, value, code, slot, format.code_type())
                })
            }
            None => Ok(Term::filled(Ty::F32, &with_extent(&a.shape, last, 1), 0)),
        };
        Ok(concatenate((0..4).map(error).collect::<Result<Vec<_>>>()?, last))
    })
}

/// Refuses a type that a format's pixels cannot be packed from or unpacked to.
fn check_value_type(operation: &'static str, ty: Ty, format: PixelFormat) -> Result<()> {
    let integer = if format.code_type().is_unsigned() { Ty::U32 } else { Ty::I32 };
    let integer = (format.slots()[0].coding == Coding::Integer).then_some(integer);
    let others = integer.map(|integer| format!(" or {integer}")).unwrap_or_default();
    ensure!(ty == Ty::F32 || Some(ty) == integer, Type, operation, "the pixels of {format} are f32{others}, not {ty}");
    Ok(())
}

fn source(operation: &'static str, a: &Expr, format: PixelFormat) -> Result<Term> {
    let a = a.term(operation)?;
    ensure!(
        matches!(a.shape.last(), Some(3 | 4)),
        Shape,
        operation,
        "the last axis must be RGB or RGBA, but the shape is {:?}",
        &a.shape[..]
    );
    check_value_type(operation, a.ty, format).map(|()| a.clone())
}

/// The bytes of a format as its codes.
fn stored(operation: &'static str, bytes: &Expr, format: PixelFormat) -> Result<Term> {
    let (bytes, size) = (bytes.term(operation)?, format.pixel_bytes());
    ensure!(bytes.ty == Ty::U8, Type, operation, "packed pixels are u8, not {}", bytes.ty);
    ensure!(
        bytes.shape.last() == Some(&size),
        Shape,
        operation,
        "a pixel of {format} has {size} bytes, but the shape is {:?}",
        &bytes.shape[..]
    );
    check_shape(operation, &with_extent(&bytes.shape, bytes.shape.len() - 1, 4))?;
    reinterpreted(operation, bytes, format.code_type())
}

fn reinterpreted(operation: &'static str, term: &Term, ty: Ty) -> Result<Term> {
    if term.ty.size() == ty.size() {
        return Recipe::of(operation, [term], |recipe, [value]| recipe.call(Func::Bitcast, ty, &[value]));
    }
    let last = term.shape.len() - 1;
    let shape = with_extent(&term.shape, last, term.shape[last] * term.ty.size() / ty.size());
    check_shape(operation, &shape).map(|()| Term::new(Op::Reinterpret, ty, &shape, [term.clone()]))
}

/// The source of a slot, `[..., 1]`.
fn channel(a: &Term, slot: Slot) -> Term {
    let last = a.shape.len() - 1;
    if slot.channel < a.shape[last] {
        a.channel(slot.channel)
    } else {
        Term::filled(a.ty, &with_extent(&a.shape, last, 1), a.ty.encode(1.0))
    }
}

/// The code of a slot, `[..., 1]`.
fn code(operation: &'static str, codes: &Term, slot: Slot, format: PixelFormat) -> Result<Term> {
    if !format.is_packed() {
        return Ok(codes.channel(slot.shift / slot.bits));
    }
    Recipe::of(operation, [codes], |recipe, [word]| {
        let args = [word, recipe.bits(Ty::U32, slot.shift as u64), recipe.bits(Ty::U32, (1 << slot.bits) - 1)];
        recipe.call(Func::Field, Ty::U16, &args)
    })
}

/// Whether the slots are the first channels in order, all coded alike.
fn is_plain(format: PixelFormat) -> bool {
    let slots = format.slots();
    !format.is_packed()
        && slots.iter().enumerate().all(|(index, slot)| slot.channel == index && slot.coding == slots[0].coding)
}

fn highest_code(slot: Slot, signed: bool) -> f64 {
    f64::from((1u32 << (slot.bits - usize::from(signed))) - 1)
}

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
            slots.iter().try_fold(Term::constant(word, &[], [0]), |pixel, &slot| {
                Recipe::of("pack", [&encoded(&channel(&a, slot), slot)?, &pixel], |recipe, [code, pixel]| {
                    let code = if ty.is_unsigned() { code } else { recipe.call(Func::Bitcast, ty.bits(), &[code]) };
                    let place = recipe.bits(Ty::U32, 1 << slot.shift);
                    recipe.call(Func::MultiplyAdd, word, &[code, place, pixel])
                })
            })?
        } else {
            concatenate(slots.iter().map(|&slot| encoded(&channel(&a, slot), slot)).collect::<Result<Vec<_>>>()?, last)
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

/// A call of [`unpack`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Unpack {
    bytes: Expr,
    format: PixelFormat,
    dtype: DType,
}

builder!(Unpack);

impl Unpack {
    /// The result's type: f32 by default, or i32 and u32 for the signed and unsigned integer types.
    pub fn dtype(self, dtype: DType) -> Self {
        Self { dtype, ..self }
    }

    fn build(self) -> Result<Term> {
        let (format, slots, ty) = (self.format, self.format.slots(), Ty::from(self.dtype));
        check_value_type("unpack", ty, format)?;
        let codes = stored("unpack", &self.bytes, format)?;
        let last = codes.shape.len() - 1;
        // The channels share one table, and so one binding.
        let srgb_values = srgb::values();
        let decoded = |codes: &Term, slot: Slot| decode(codes, slot, ty, &srgb_values);
        if is_plain(format) && slots.get(3).is_some_and(|alpha| alpha.read) {
            return decoded(&codes, slots[0]);
        }
        let part = |channel: usize| {
            let grey =
                format.order() == ChannelOrder::Intensity || (format.order() == ChannelOrder::Luminance && channel < 3);
            match slots.iter().find(|slot| slot.read && (grey || slot.channel == channel)) {
                Some(&slot) => decoded(&code("unpack", &codes, slot, format)?, slot),
                None => Ok(Term::filled(ty, &with_extent(&codes.shape, last, 1), ty.encode(f64::from(channel == 3)))),
            }
        };
        Ok(concatenate((0..4).map(part).collect::<Result<Vec<_>>>()?, last))
    }
}

/// The values of one slot's codes.
fn decode(codes: &Term, slot: Slot, ty: Ty, srgb_values: &Term) -> Result<Term> {
    match slot.coding {
        Coding::Normalised { signed } => Recipe::of("unpack", [codes], |recipe, [code]| {
            let highest = highest_code(slot, signed);
            let code = if signed { recipe.with(Func::Max, code, -highest) } else { code };
            let code = recipe.cast(code, ty);
            recipe.with(Func::Divide, code, highest)
        }),
        Coding::Srgb => Ok(srgb_values.look_up(TableFunc::Entry, codes)),
        Coding::Half => Recipe::of("unpack", [codes], |recipe, [code]| recipe.call(Func::UnpackHalf, ty, &[code])),
        Coding::Fixed14 => Recipe::of("unpack", [codes], |recipe, [code]| {
            let args = [recipe.cast(code, ty), recipe.number(ty, 1.0 / FIXED_ONE), recipe.number(ty, -1.0)];
            recipe.call(Func::Fma, ty, &args)
        }),
        Coding::Float | Coding::Integer | Coding::Opaque => {
            Recipe::of("unpack", [codes], |recipe, [code]| recipe.cast(code, ty))
        }
    }
}

/// The error of one code against its source value.
fn measure(recipe: &mut Recipe, value: u8, code: u8, slot: Slot, code_type: Ty) -> u8 {
    let clamped = |recipe: &mut Recipe, signed| recipe.call(Func::ClampUnit { signed }, Ty::F32, &[value]);
    let (stored, ideal) = match slot.coding {
        Coding::Normalised { signed } => {
            let clamped = clamped(recipe, signed);
            (recipe.cast(code, Ty::F32), recipe.with(Func::Multiply, clamped, highest_code(slot, signed)))
        }
        Coding::Srgb => {
            let clamped = clamped(recipe, false);
            (recipe.cast(code, Ty::F32), recipe.call(Func::SrgbCurve, Ty::F32, &[clamped]))
        }
        Coding::Fixed14 => {
            // Without the bias both sides are exact, so the difference rounds once.
            let (is_number, zero) = (recipe.test(Func::Equal, value, value), recipe.bits(Ty::F32, 0));
            let value = recipe.select(is_number, value, zero);
            let value = recipe.with(Func::Max, value, -1.0);
            let value = recipe.with(Func::Min, value, 3.0 - 1.0 / FIXED_ONE);
            let code = recipe.cast(code, Ty::F32);
            (recipe.with(Func::Subtract, code, FIXED_ONE), recipe.with(Func::Multiply, value, FIXED_ONE))
        }
        Coding::Half | Coding::Float => {
            let half = slot.coding == Coding::Half;
            let stored = if half { recipe.call(Func::UnpackHalf, Ty::F32, &[code]) } else { code };
            return recipe.call(Func::UlpError { half }, Ty::F32, &[stored, value]);
        }
        Coding::Integer | Coding::Opaque => {
            let ideal = recipe.cast(value, code_type);
            let difference = recipe.call(Func::Subtract, Ty::I64, &[code, ideal]);
            return recipe.cast(difference, Ty::F32);
        }
    };
    recipe.call(Func::Subtract, Ty::F32, &[stored, ideal])
}
