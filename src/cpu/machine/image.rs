//! Computes stretches of the rows of a filter's or a sample's source.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Machine, Supplies};
use crate::{
    base::error::Result,
    cpu::{
        code::Image,
        kernels::ahead::Ahead,
        walk::{Cursor, LANES},
    },
};

pub(super) struct ImageRows<'a> {
    image: &'a Image,
    machine: Machine<'a>,
}

impl<'a> ImageRows<'a> {
    pub fn new(image: &'a Image, supplies: Supplies<'a>) -> Result<Self> {
        let lanes = image.code.lanes(image.extents[1] / image.block[1]);
        Ok(Self { image, machine: Machine::nested(&image.code, lanes, supplies)? })
    }

    /// What the next row will read, unless that has been fetched.
    pub fn ahead(&mut self) -> &mut Ahead {
        &mut self.machine.ahead
    }

    /// Puts some columns, which are whole blocks, at the start of a slice for each result. It may overwrite the rest of those.
    pub fn read(&mut self, [image, group, row]: [i64; 3], columns: Range<usize>, outs: &mut [&mut [u8]]) {
        let ([down, across], most) = (self.image.block.map(usize::ilog2), self.machine.lanes());
        let (first, end, mut at) = (columns.start >> across, columns.end >> across, Cursor::default());
        at.index[1..5].copy_from_slice(&[row >> down, row & i64::from(down), image, group]);
        if end - first <= most {
            (at.index[LANES], at.lanes) = (first as i64, end - first);
            return self.machine.run(&at, outs);
        }
        for start in (first..end).step_by(most) {
            (at.index[LANES], at.lanes) = (start as i64, most.min(end - start));
            let skipped = (start - first) * self.image.code.results[0].lane_bytes;
            self.machine.run(&at, &mut outs.iter_mut().map(|out| &mut out[skipped..]).collect::<SmallVec<[_; 4]>>());
        }
    }
}
