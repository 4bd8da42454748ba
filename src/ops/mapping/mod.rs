//! Conversions, thresholds, selections and tables.

pub(crate) mod convert;
pub(crate) mod lut;
pub(crate) mod select;
pub(crate) mod threshold;

use crate::ops::declaration::Group;

pub(crate) const GROUP: Group = Group {
    name: "mapping",
    operations: &[
        convert::CONVERT,
        convert::CONVERT_SCALE_ABS,
        threshold::THRESHOLD,
        select::COPY,
        select::SELECT,
        lut::LUT,
    ],
};
