//! From the bytes of a format to values.

use super::{FIXED_ONE, check_value_type, code, format_of, highest_code, is_plain, srgb, stored};
use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::{
            DType::{self, U8},
            Ty,
        },
        error::Result,
        format::{ChannelOrder, ChannelType, Coding, PixelFormat, Slot},
        layout::with_extent,
    },
    graph::{Func, TableFunc},
    ops::{
        declaration::{Body, Example, Kind, Literal, Operation, named, required},
        movement::join,
        operators::builder,
    },
    term::{Term, recipe::Recipe},
};

/// The bytes `[..., pixel bytes]` of a format as RGBA `[..., 4]`.
///
/// # Errors
///
/// Refuses bytes that are not u8 with one pixel as their last axis, and a `dtype` that the format
/// does not give.
///
/// # Examples
///
/// ```
/// let a = wgpix::Engine::cpu().upload(&[255u8, 0], [2])?;
/// let result = wgpix::unpack(&a, wgpix::PixelFormat::from_names("RG", "UNORM_INT8")?).eval()?;
/// assert_eq!(result.to_vec::<f32>()?, [1.0, 0.0, 0.0, 1.0]);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn unpack(bytes: impl IntoExpr, format: PixelFormat) -> Unpack {
    Unpack { bytes: bytes.into_expr(), format, dtype: DType::F32 }
}

pub(super) const UNPACK: Operation = Operation {
    name: "unpack",
    doc: "The bytes of an OpenCL pixel format as RGBA `[..., 4]`.",
    refuses: "an illegal format, bytes that are not u8 with one pixel as their last axis, and a `dtype` that the \
        format does not give",
    parameters: &[
        required("bytes", Kind::Bytes),
        named::<ChannelOrder>("order"),
        named::<ChannelType>("type"),
        required("dtype", Kind::DType).or(Literal::Name("f32")),
    ],
    body: Body::Elements(|x| Ok(unpack(x.expr("bytes")?, format_of(x)?).dtype(x.named("dtype")?).into())),
    example: Example {
        arrays: &[("a", "[255, 0]", U8)],
        arguments: r#"a, "RG", "UNORM_INT8""#,
        result: "[1.0, 0.0, 0.0, 1.0]",
    },
    samples: &[(&[U8], "a, 'RGB', 'UNSIGNED_INT8', 'u32'")],
};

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
        Ok(join((0..4).map(part).collect::<Result<Vec<_>>>()?, last))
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
