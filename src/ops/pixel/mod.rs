//! Packing pixels into OpenCL's formats, and back.

pub(crate) mod pack;
pub(crate) mod pack_error;
mod srgb;
pub(crate) mod unpack;

use crate::{
    api::Expr,
    base::{
        dtype::Ty,
        error::{Result, ensure},
        format::{Coding, PixelFormat, Slot},
        layout::{check_shape, with_extent},
    },
    graph::{Func, Op},
    ops::declaration::{Arguments, Group},
    term::{Term, recipe::Recipe},
};

pub(crate) const GROUP: Group =
    Group { name: "pixels", operations: &[pack::PACK, unpack::UNPACK, pack_error::PACK_ERROR] };

/// SFIXED14 stores `x * FIXED_ONE + FIXED_ONE`.
const FIXED_ONE: f64 = 16384.0;

/// The format that a call names.
fn format_of(x: &Arguments) -> Result<PixelFormat> {
    PixelFormat::new(x.named("order")?, x.named("type")?)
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
