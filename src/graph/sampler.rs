//! How a result is made of an image's pixels at computed places: the one primitive behind resizes and warps.

use std::hash::{Hash, Hasher};

use super::{Func, Program};
use crate::base::dtype::Ty;

/// The most channels that share their taps. An image with more has each computed on its own.
pub(crate) const MAX_GROUP: usize = 4;
/// The most taps of one element. Some drivers end an invocation's loops after 65,535 iterations.
pub(crate) const MAX_TAPS: usize = 1024;

/// The places of a sample's inputs. The source is `[N, H, W, C]`, and is followed by each axis's table.
pub(crate) const SOURCE: usize = 0;
pub(crate) const TABLES: [usize; 2] = [1, 2];
/// The rest have four axes, and broadcast to the result: the i32 indices of an image and of a channel, a
/// coordinate for each axis, and the [`Extra`] value.
pub(crate) const IMAGE: usize = 3;
pub(crate) const CHANNEL: usize = 4;
pub(crate) const COORDINATES: [usize; 2] = [5, 6];
pub(crate) const EXTRA: usize = 7;

/// Combines taps across each of some rows, and then combines those rows.
#[derive(Debug, Hash)]
pub(crate) struct Sampler {
    /// The rows, then the columns.
    pub axes: [Taps; 2],
    pub extra: Extra,
}

/// What a sample's last input is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Extra {
    /// Nothing. A tap outside the image may have any value, and so must have no weight.
    Unused,
    /// It is the value of a tap outside the image, and the result where all are. Each axis's taps are consecutive,
    /// and take one turn.
    Fill,
    /// It is the total before the first turn of the rows.
    Start,
}

/// Straight-line code with several results.
#[derive(Debug, Clone, Hash)]
pub(crate) struct Routine {
    pub program: Program,
    pub results: Vec<u8>,
}

/// The taps of one axis. They come a few at a time, in one turn or in several.
#[derive(Debug, Clone, Hash)]
pub(crate) struct Taps {
    /// The taps of a turn.
    pub count: usize,
    /// From a coordinate and the number of a turn, it gives each tap's index, then any weights, and last the
    /// turns, if there can be several. All but weights are i32. A [`Func::Lookup`] reads the axis's table.
    pub find: Routine,
    /// From the taps' values and the weights, it gives their total. If there can be several turns, its last
    /// input is the total so far, which starts at zero, or -0.
    pub combine: Routine,
    /// The most turns, if there can be several.
    pub turns: Option<usize>,
    /// Whether each index of a turn follows the one before.
    pub are_consecutive: bool,
    /// Whether later taps mostly have lower indices.
    pub is_reversed: bool,
    /// How far from the first any other index of a coordinate can be.
    pub reach: usize,
    /// Known where all images' results have the same taps, in order.
    pub centres: Option<Centres>,
    pub shortcut: Option<Shortcut>,
}

/// Names the routines of a common sample of u8 with two taps along each axis. An engine may have a quicker way to its bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Shortcut {
    /// Weights have 11 bits of fraction. A total across is `(a * v + b * w) >> 4`, and a result is
    /// `((upper * v >> 16) + (lower * w >> 16) + 2) >> 2`.
    Resize,
    /// A coordinate is an f32 within 2^30, whose taps are its floor and the next index. Outside the image those are the
    /// fill, or without one the nearest pixel. Between two values lies `fma(fraction, b - a, a)`, and the result is rounded.
    Warp,
}

/// The taps of a result's index `i` lie around the source's `(i + offset) * step`: no further than there are
/// taps, and two more.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Centres {
    pub offset: f64,
    pub step: f64,
}

impl Hash for Centres {
    fn hash<H: Hasher>(&self, state: &mut H) {
        [self.offset, self.step].map(f64::to_bits).hash(state);
    }
}

impl Taps {
    /// The steps of `find` that give weights.
    pub fn weights(&self) -> &[u8] {
        &self.find.results[self.count..self.find.results.len() - usize::from(self.turns.is_some())]
    }

    /// The type of a total.
    pub fn ty(&self) -> Ty {
        self.combine.program.ty(self.combine.results[0])
    }

    /// The most taps of one coordinate.
    pub fn most(&self) -> usize {
        self.count * self.turns.unwrap_or(1)
    }

    pub fn has_table(&self) -> bool {
        self.find.program.steps.iter().any(|step| matches!(step.func, Func::Lookup(..)))
    }
}

impl Sampler {
    /// The most taps of one element.
    pub fn taps(&self) -> usize {
        self.axes[0].most() * self.axes[1].most()
    }

    pub fn routines(&self) -> impl Iterator<Item = &Routine> {
        self.axes.iter().flat_map(|taps| [&taps.find, &taps.combine])
    }
}

/// The channels that are computed together, of an image that has this many.
pub(crate) fn group_of(channels: usize) -> usize {
    if channels <= MAX_GROUP { channels } else { 1 }
}
