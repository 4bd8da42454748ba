//! Saturating arithmetic, in the working types that give OpenCV's bytes.

pub(super) mod pair;
pub(crate) mod product;
pub(crate) mod sum;
pub(crate) mod unary;
pub(crate) mod weighted;

use crate::{base::dtype::Ty, ops::declaration::Group};

pub(crate) const GROUP: Group = Group {
    name: "arithmetic",
    operations: &[
        sum::ADD,
        sum::SUBTRACT,
        sum::ABSDIFF,
        product::MULTIPLY,
        product::DIVIDE,
        weighted::ADD_WEIGHTED,
        weighted::SCALE_ADD,
        unary::ABS,
        unary::SQRT,
    ],
};

/// Beyond any 32-bit integer, and still far from overflowing an i64.
pub(super) const FAR_BEYOND: f64 = (1u64 << 40) as f64;

/// A type for a whole scalar beside integers, and its bits. It is clamped so far beyond the
/// integers' range that no result changes.
pub(super) fn whole_type(narrow: bool) -> (Ty, impl Fn(f64) -> u64) {
    let ty = if narrow { Ty::I24 } else { Ty::I64 };
    (ty, move |value: f64| ty.encode(value.clamp(-FAR_BEYOND, FAR_BEYOND)))
}
