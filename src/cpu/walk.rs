//! The order in which a pass visits the indices of its shape.
//!
//! One axis gives the *lanes* of a block. A few short axes may be *joined*, so that a lane has several elements side by
//! side, or *unrolled*, so that the program is written out for each of their indices. The rest are loops.

use std::ops::Range;

use smallvec::SmallVec;

use crate::base::layout::{Layout, MAX_RANK, Shape};

/// The lanes and the rows may each be an axis that the shape lacks.
const LOOPS: usize = MAX_RANK + 2;
pub(super) const LANES: usize = 0;
pub(super) const ROWS: usize = 1;

/// A block: the index of each loop, innermost first, and how many lanes follow.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cursor {
    pub index: [i64; LOOPS],
    pub lanes: usize,
    /// Whether the next block is likely to be further along, rather than in the next row.
    pub goes_along: bool,
}

/// The position that a layout has at any cursor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Access {
    pub offset: i64,
    pub strides: [i64; LOOPS],
}

impl Access {
    pub fn advanced(self, distance: i64) -> Self {
        Self { offset: self.offset + distance, ..self }
    }

    /// The same in units that are so many times smaller.
    pub fn scaled(self, size: usize) -> Self {
        Self { offset: self.offset * size as i64, strides: self.strides.map(|stride| stride * size as i64) }
    }

    #[inline(always)]
    pub fn at(&self, cursor: &Cursor) -> i64 {
        self.strides.iter().zip(cursor.index).fold(self.offset, |position, (stride, index)| position + stride * index)
    }
}

/// The positions of a lane's elements, from that of its first.
pub(super) type Offsets = SmallVec<[i64; 4]>;

#[derive(Debug, Clone)]
pub(super) struct Walk {
    /// The axis of the shape that each loop is, and its extent.
    pub axes: [Option<usize>; LOOPS],
    pub extents: [usize; LOOPS],
    pub joined: Shape,
    pub unrolled: Shape,
    /// Whether it takes the rows of one block before the next block, and so can keep things from row to row.
    pub goes_down: bool,
}

impl Walk {
    /// One with these loops, innermost first.
    pub fn new(shape: &[usize], loops: impl IntoIterator<Item = Option<usize>>) -> Self {
        let mut loops = loops.into_iter().fuse();
        let axes = [(); LOOPS].map(|()| loops.next().flatten());
        let extents = axes.map(|axis| axis.map_or(1, |axis| shape[axis]));
        Self { axes, extents, joined: Shape::new(), unrolled: Shape::new(), goes_down: false }
    }

    /// That of the first element of a lane, at the first index of the unrolled axes.
    pub fn access(&self, layout: &Layout) -> Access {
        let stride = |axis: usize| if layout.shape[axis] > 1 { layout.strides[axis] } else { 0 };
        Access { offset: layout.offset, strides: self.axes.map(|axis| axis.map_or(0, stride)) }
    }

    pub fn joined_offsets(&self, layout: &Layout) -> Offsets {
        offsets(layout, &self.joined)
    }

    pub fn unrolled_offsets(&self, layout: &Layout) -> Offsets {
        offsets(layout, &self.unrolled)
    }

    /// The lanes of all its blocks.
    pub fn lanes(&self) -> usize {
        self.extents.iter().product()
    }

    /// The cursor of the lane that has this number, when rows are taken whole.
    pub fn cursor(&self, mut number: usize) -> Cursor {
        let mut cursor = Cursor::default();
        for (index, extent) in cursor.index.iter_mut().zip(self.extents) {
            if number > 0 {
                (*index, number) = ((number % extent) as i64, number / extent);
            }
        }
        cursor
    }

    /// The blocks of up to `most` lanes that cover some of those numbers.
    pub fn blocks(&self, numbers: Range<usize>, most: usize) -> impl Iterator<Item = Cursor> {
        let (mut next, mut left) = (self.cursor(numbers.start), numbers.len());
        std::iter::from_fn(move || {
            let lanes = most.min(left).min(self.extents[LANES] - next.index[LANES] as usize);
            let block = Cursor { lanes, goes_along: lanes < self.extents[LANES], ..next };
            left -= lanes;
            next.index[LANES] += lanes as i64;
            for axis in 0..LOOPS - 1 {
                if next.index[axis] < self.extents[axis] as i64 {
                    break;
                }
                (next.index[axis], next.index[axis + 1]) = (0, next.index[axis + 1] + 1);
            }
            (lanes > 0).then_some(block)
        })
    }
}

/// What each index of some axes adds to a position, in C order.
fn offsets(layout: &Layout, axes: &[usize]) -> Offsets {
    axes.iter().fold(smallvec::smallvec![0], |outer: Offsets, &axis| {
        let along = |start: i64| (0..layout.shape[axis] as i64).map(move |index| start + index * layout.strides[axis]);
        outer.into_iter().flat_map(along).collect()
    })
}
