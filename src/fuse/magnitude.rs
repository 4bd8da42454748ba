//! Finds the f32 steps that can meet no denormal, infinity or NaN.
//!
//! Such steps need none of the checks that keep a device's own instructions exact. Integer
//! images with everyday weights have no other kind. Scalars count by class, not by value, so
//! that a new weight needs no new pipeline.

use smallvec::SmallVec;

use super::fused::{Operand, Origin};
use crate::{
    base::dtype::{Ty, read_bits},
    graph::{Func, Program, Step},
};

/// What is known of the magnitudes of an f32 step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Magnitude {
    Unknown,
    /// Zero or a normal number: never denormal, infinite or NaN.
    Normal,
    /// Normal, and either zero or at least 2^-24.
    NotTiny,
}

/// Every value is a multiple of `2^grain`, and at most `2^top` in magnitude.
#[derive(Debug, Clone, Copy)]
struct Bound {
    grain: i32,
    top: i32,
}

/// Zero, and every f32 from 2^-24 to 2^32. The least of those has its last digit at 2^-47.
const EVERYDAY: Bound = Bound { grain: -47, top: 32 };

/// Normal f32s start at 2^-126. The margin lets a kernel divide a value by the range of a u16.
const FINEST_GRAIN: i32 = -126 + 16;
/// f32 overflows at 2^128.
const HIGHEST_TOP: i32 = 126;
/// A quotient of 16-bit integers is zero or about 2^-16 at least, and an f32 has 24 digits.
const SMALL_QUOTIENT: Bound = Bound { grain: -16 - 24, top: 16 };

impl Bound {
    fn of_scalar(bits: u64) -> Option<Self> {
        let magnitude = Ty::F32.decode(bits).abs();
        (magnitude == 0.0 || (2f64.powi(-24)..=2f64.powi(32)).contains(&magnitude)).then_some(EVERYDAY)
    }

    fn either(self, other: Self) -> Self {
        Self { grain: self.grain.min(other.grain), top: self.top.max(other.top) }
    }

    fn plus(self, other: Self) -> Self {
        let either = self.either(other);
        Self { top: either.top + 1, ..either }
    }

    fn times(self, other: Self) -> Self {
        Self { grain: self.grain + other.grain, top: self.top + other.top }
    }
}

/// What is known of each step of a program. A routine has no operands.
pub(crate) fn magnitudes(program: &Program, operands: &[Operand]) -> SmallVec<[Magnitude; 16]> {
    let mut bounds: SmallVec<[Option<Bound>; 16]> = SmallVec::new();
    for step in &program.steps {
        let arg = |number: usize| bounds[usize::from(step.args()[number])];
        let bound = || match step.func {
            _ if step.ty != Ty::F32 => None,
            Func::Const(number) => Bound::of_scalar(program.constants[usize::from(number)]),
            Func::Input(number) => match &operands.get(usize::from(number))?.origin {
                Origin::List(bytes) => bytes.chunks(4).try_fold(EVERYDAY, |_, item| Bound::of_scalar(read_bits(item))),
                _ => None,
            },
            Func::Cast => {
                let from = program.ty(step.args()[0]);
                (!from.is_float()).then_some(Bound { grain: 0, top: 8 * from.size() as i32 })
            }
            Func::Add | Func::Subtract => Some(arg(0)?.plus(arg(1)?)),
            Func::Multiply => Some(arg(0)?.times(arg(1)?)),
            Func::DivideSmall => Some(SMALL_QUOTIENT),
            Func::Fma => Some(arg(0)?.times(arg(1)?).plus(arg(2)?)),
            Func::Min | Func::Max => Some(arg(0)?.either(arg(1)?)),
            Func::Select | Func::Blend => Some(arg(1)?.either(arg(2)?)),
            _ => None,
        };
        bounds.push(bound().filter(|bound| bound.grain >= FINEST_GRAIN && bound.top <= HIGHEST_TOP));
    }
    let magnitude = |(bound, step): (&Option<Bound>, &Step)| match (bound, step.func) {
        (None, _) if step.is_tame && step.ty == Ty::F32 => Magnitude::Normal,
        (None, _) => Magnitude::Unknown,
        (_, Func::Const(_) | Func::Input(_) | Func::Cast) => Magnitude::NotTiny,
        _ => Magnitude::Normal,
    };
    bounds.iter().zip(&program.steps).map(magnitude).collect()
}
