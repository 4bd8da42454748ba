//! Conversions, thresholds, selections and tables.

pub(crate) mod convert;
pub(crate) mod lut;
pub(crate) mod select;
pub(crate) mod threshold;
