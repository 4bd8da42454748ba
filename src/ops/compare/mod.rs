//! Operations that depend on the order of values.

pub(crate) mod extremes;
pub(crate) mod relations;

use crate::ops::declaration::Group;

pub(crate) const GROUP: Group = Group {
    name: "comparisons",
    operations: &[
        extremes::MINIMUM,
        extremes::MAXIMUM,
        extremes::CLAMP,
        relations::EQUAL,
        relations::NOT_EQUAL,
        relations::LESS,
        relations::LESS_EQUAL,
        relations::GREATER,
        relations::GREATER_EQUAL,
        relations::IN_RANGE,
    ],
};
