//! Reductions, whose results stay on the device.

pub(crate) mod extrema;
pub(crate) mod histogram;
pub(crate) mod norm;
pub(crate) mod scope;
pub(crate) mod totals;
