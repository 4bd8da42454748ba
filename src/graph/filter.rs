//! How a result is made of the window around each element: the one primitive behind blurs and morphology.
//!
//! A filter is defined by its passes, which loop over taps. It may also have a stencil, which gives the same
//! results as straight-line code, and shares work between neighbouring windows.

use std::hash::{Hash, Hasher};

use super::{
    Func,
    border::Border,
    sampler::{Routine, TABLES},
};

/// The places of a filter's inputs. The source and the result are `[N, H, W, G]`: each column has a group of
/// channels that are computed together. Channels that are independent are columns of their own.
pub(crate) const SOURCE: usize = 0;
/// The i32 words of all passes' turns.
pub(crate) const TURNS: usize = TABLES[0];
/// What a [`Func::Lookup`] reads.
pub(crate) const ENTRIES: usize = TABLES[1];

/// The longest side of a window that has a stencil, and the most channels. An invocation holds whole rows of it.
pub(crate) const MAX_STENCIL_SIDE: usize = 31;
pub(crate) const MAX_STENCIL_CHANNELS: usize = 16;
/// The bits of a word that hold a tap's row in its window, and as many for its column. The rest are its image.
const OFFSET_BITS: u32 = 14;

/// The depth, height and width of some taps, and the place of the result among them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Window {
    pub size: [usize; 3],
    pub anchor: [usize; 3],
}

impl Window {
    pub const POINT: Self = Self { size: [1; 3], anchor: [0; 3] };

    /// Some taps along one axis.
    pub fn line(axis: usize, size: usize, anchor: usize) -> Self {
        let mut line = Self::POINT;
        (line.size[axis], line.anchor[axis]) = (size, anchor);
        line
    }

    /// The taps that it reaches, if each of its own is the result of another window.
    pub fn over(self, inner: Self) -> Self {
        Self {
            size: std::array::from_fn(|axis| self.size[axis] + inner.size[axis] - 1),
            anchor: std::array::from_fn(|axis| self.anchor[axis] + inner.anchor[axis]),
        }
    }

    /// The taps before the result on an axis, and those after it.
    pub fn margins(self, axis: usize) -> (usize, usize) {
        (self.anchor[axis], self.size[axis] - 1 - self.anchor[axis])
    }

    /// The place of each tap, in C order.
    pub fn taps(self) -> impl Iterator<Item = [usize; 3]> {
        let [depth, height, width] = self.size;
        (0..depth * height * width).map(move |tap| [tap / width / height, tap / width % height, tap % width])
    }
}

/// A tap's place in its window, as a word of a turn.
pub(crate) fn packed_tap([image, row, column]: [usize; 3]) -> u32 {
    ((image << OFFSET_BITS | row) << OFFSET_BITS | column) as u32
}

pub(crate) fn unpacked_tap(word: u32) -> [usize; 3] {
    [2, 1, 0].map(|field| (word >> (field * OFFSET_BITS)) as usize % (1 << OFFSET_BITS))
}

#[derive(Debug)]
pub(crate) struct Filter {
    /// No other filter has it. It stands for all the rest in a plan's key, which would else be most of a call's work.
    pub serial: u64,
    pub border: Border,
    /// The bits of a tap beyond a constant border.
    pub fill: u64,
    /// The images of each volume. A window does not reach from one volume into the next.
    pub depth: usize,
    /// The columns from one pixel to the next.
    pub spacing: usize,
    /// That of all its passes together.
    pub window: Window,
    /// The first reads the source, and each other the results of the one before.
    pub passes: Vec<Pass>,
    /// Its inputs are the images of the window. It gives the result whose window has the current element at
    /// its bottom left, through [`Func::Up`] and [`Func::Right`].
    pub stencil: Option<Routine>,
    /// Whether it gives the median of its window, for which an engine may have a loop of its own.
    pub is_median: bool,
}

/// Folds the taps of a window into some totals, one in each turn.
#[derive(Debug)]
pub(crate) struct Pass {
    pub size: [usize; 3],
    /// Where its turns start among their words. Each turn has a word for its tap's place, and `weights` more.
    pub first_word: usize,
    pub turns: usize,
    pub weights: usize,
    /// How often it takes all its turns.
    pub rounds: usize,
    /// From the i32 index of the result's image, it gives the totals.
    pub start: Routine,
    /// From the totals, the channels of a tap and the weights, it gives new totals.
    pub step: Routine,
    /// It gives new totals at the end of each round.
    pub renew: Routine,
    /// From the last totals, it gives the channels of the result.
    pub close: Routine,
}

impl Pass {
    pub fn routines(&self) -> [&Routine; 4] {
        [&self.start, &self.step, &self.renew, &self.close]
    }
}

impl Hash for Filter {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.serial.hash(state);
    }
}

impl Filter {
    pub fn routines(&self) -> impl Iterator<Item = &Routine> {
        self.passes.iter().flat_map(Pass::routines).chain(&self.stencil)
    }

    pub fn has_entries(&self) -> bool {
        self.routines().flat_map(|routine| &routine.program.steps).any(|step| matches!(step.func, Func::Lookup(..)))
    }
}
