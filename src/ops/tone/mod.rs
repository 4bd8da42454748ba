//! Operations that adapt to an image's levels, or accumulate them.

pub(crate) mod accumulate;
pub(crate) mod clahe;
pub(crate) mod equalize;
pub(crate) mod integral;
pub(crate) mod levels;
pub(crate) mod normalize;

use crate::ops::declaration::Group;

pub(crate) const GROUP: Group = Group {
    name: "tone",
    operations: &[
        normalize::NORMALIZE,
        #[cfg(not(target_family = "wasm"))]
        levels::OTSU,
        #[cfg(not(target_family = "wasm"))]
        levels::TRIANGLE,
        equalize::EQUALIZE_HIST,
        clahe::CLAHE,
        accumulate::ACCUMULATE_WEIGHTED,
        integral::INTEGRAL,
    ],
};
