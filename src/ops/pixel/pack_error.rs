//! The distance between packed bytes and their source.

use super::{FIXED_ONE, channel, code, format_of, highest_code, source, stored};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{F32, U8},
            Ty,
        },
        error::{Result, ensure},
        format::{ChannelOrder, ChannelType, Coding, PixelFormat, Slot},
        layout::with_extent,
    },
    graph::Func,
    ops::{
        declaration::{A, Body, Example, Kind, Operation, named, required},
        movement::join,
    },
    term::{Term, recipe::Recipe},
};

/// How far each stored channel of `bytes` is from its source in `a`, as f32 `[..., 4]` in stored
/// order. The unit is a code, or for the float types an ulp.
///
/// # Errors
///
/// Refuses what `pack` and `unpack` refuse, and arrays with different pixels.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[0.5f32, 0.0, 0.0], [3])?;
/// let b = engine.upload(&[128u8], [1])?;
/// let result = wgpix::pack_error(&a, &b, wgpix::PixelFormat::from_names("R", "UNORM_INT8")?).eval()?;
/// assert_eq!(result.to_vec::<f32>()?, [0.5, 0.0, 0.0, 0.0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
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
        Ok(join((0..4).map(error).collect::<Result<Vec<_>>>()?, last))
    })
}

pub(super) const PACK_ERROR: Operation = Operation {
    name: "pack_error",
    doc: "How far each stored channel is from its source, in codes or ulps, as f32 `[..., 4]`.",
    refuses: "what `pack` and `unpack` refuse, and arrays with different pixels",
    parameters: &[A, required("bytes", Kind::Bytes), named::<ChannelOrder>("order"), named::<ChannelType>("type")],
    body: Body::Elements(|x| Ok(pack_error(x.expr("a")?, x.expr("bytes")?, format_of(x)?))),
    example: Example {
        arrays: &[("a", "[0.5, 0.0, 0.0]", F32), ("b", "[128]", U8)],
        arguments: r#"a, b, "R", "UNORM_INT8""#,
        result: "[0.5, 0.0, 0.0, 0.0]",
    },
    samples: &[(&[F32], "a, m[..., None], 'R', 'UNORM_INT8'")],
};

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
