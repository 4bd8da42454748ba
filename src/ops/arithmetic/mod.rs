//! Saturating arithmetic, in the working types that give OpenCV's bytes.

mod pair;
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

/// A type for a whole scalar beside integers, and its bits. It is clamped so far beyond the
/// integers' range that no result changes.
pub(super) fn whole_type(narrow: bool) -> (Ty, impl Fn(f64) -> u64) {
    let ty = if narrow { Ty::I24 } else { Ty::I64 };
    (ty, move |value: f64| ty.encode(value.clamp(-2f64.powi(40), 2f64.powi(40))))
}
