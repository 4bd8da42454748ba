//! Reductions, whose results stay on the device.

mod binning;
pub(crate) mod cumsum;
pub(crate) mod extrema;
pub(crate) mod histogram;
pub(crate) mod norm;
pub(crate) mod percentile;
pub(crate) mod scope;
pub(crate) mod totals;

use crate::ops::declaration::Group;

pub(crate) const GROUP: Group = Group {
    name: "reductions",
    operations: &[
        totals::SUM,
        totals::MEAN,
        totals::STD,
        totals::MIN,
        totals::MAX,
        totals::ARGMIN,
        totals::ARGMAX,
        percentile::PERCENTILE,
        totals::COUNT_NONZERO,
        norm::NORM,
        histogram::HISTOGRAM,
        cumsum::CUMSUM,
        #[cfg(not(target_family = "wasm"))]
        extrema::MIN_MAX_LOC,
    ],
};
