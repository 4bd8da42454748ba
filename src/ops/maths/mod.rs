//! Powers, angles, whole numbers, remainders and shifts.

pub(crate) mod division;
mod elementary;
pub(crate) mod polar;
pub(crate) mod powers;
pub(crate) mod rounding;
pub(crate) mod shifts;

use crate::{
    base::{
        dtype::Ty,
        error::{Result, ensure},
    },
    ops::declaration::Group,
};

pub(crate) const GROUP: Group = Group {
    name: "maths",
    operations: &[
        powers::EXP,
        powers::LOG,
        powers::POWER,
        polar::MAGNITUDE,
        polar::PHASE,
        rounding::FLOOR,
        rounding::CEIL,
        rounding::ROUND,
        division::FLOOR_DIVIDE,
        division::REMAINDER,
        shifts::SHIFT_LEFT,
        shifts::SHIFT_RIGHT,
    ],
};

/// The type that floats are worked in. Refuses integers.
fn float_work(operation: &'static str, ty: Ty) -> Result<Ty> {
    ensure!(ty.is_float(), Type, operation, "the array is {ty}, but must be a float; use convert(a, \"f32\")");
    Ok(if ty == Ty::F64 { ty } else { Ty::F32 })
}
