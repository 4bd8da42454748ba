//! Operations that depend on the order of values.

pub(crate) mod extremes;
pub(crate) mod relations;
