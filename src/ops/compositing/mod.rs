//! Laying one image over another.

pub(crate) mod blend;
pub(crate) mod composite;
pub(crate) mod premultiply;

use crate::{ops::declaration::Group, term::formula::Value};

pub(crate) const GROUP: Group = Group {
    name: "compositing",
    operations: &[
        blend::ALPHA_BLEND,
        blend::BLEND_LINEAR,
        composite::ALPHA_COMPOSITE,
        premultiply::PREMULTIPLY,
        premultiply::UNPREMULTIPLY,
    ],
};

/// An i32 from 0 to 65,279 over 255, rounded down. The factor is 2^23 / 255, rounded up.
fn over_255(value: Value) -> Value {
    (value * 32897) >> 23
}
