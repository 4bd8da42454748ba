//! Computes stretches of the rows of a filter's or a sample's source.

use std::ops::Range;

use super::{Machine, Supplies};
use crate::{
    base::error::Result,
    cpu::{
        code::{Image, Instruction, Reading, Work},
        kernels::{ahead::Ahead, shuffles::within_bounds},
        lower::dag::{Memory, Rate},
        walk::{Access, Cursor, LANES, ROWS},
    },
};

pub(super) struct ImageRows<'a> {
    image: &'a Image,
    machine: Machine<'a>,
    /// The memory and the places in it, if the code only copies rows.
    plain: Option<(&'a [u8], Access)>,
}

impl<'a> ImageRows<'a> {
    pub fn new(image: &'a Image, supplies: Supplies<'a>) -> Result<Self> {
        let lanes = image.code.lanes(image.extents[1] / image.block[1]);
        let plain = match &image.code.sections[Rate::Row as usize][..] {
            &[
                Instruction {
                    work: Work::Load { memory: Memory::Buffer(buffer), access, reading: Reading::Packed, .. },
                    result: Some(_),
                    ..
                },
            ] => Some((supplies.buffers[buffer], access)),
            _ => None,
        };
        Ok(Self { image, machine: Machine::nested(&image.code, lanes, supplies)?, plain })
    }

    /// What the next row will read, unless that has been fetched.
    pub fn ahead(&mut self) -> &mut Ahead {
        &mut self.machine.ahead
    }

    /// Puts some columns, which are whole blocks, at the start of `out`. It may overwrite the rest.
    pub fn read(&mut self, [image, group, row]: [i64; 3], columns: Range<usize>, out: &mut [u8]) {
        let ([down, across], most) = (self.image.block.map(usize::ilog2), self.machine.lanes());
        let (first, end, mut at) = (columns.start >> across, columns.end >> across, Cursor::default());
        at.index[1..5].copy_from_slice(&[row >> down, row & i64::from(down), image, group]);
        (at.index[LANES], at.lanes) = (first as i64, end - first);
        if let Some((memory, access)) = &self.plain {
            let (place, len) = (access.at(&at), at.lanes * self.image.code.results[0].lane_bytes);
            self.machine.ahead.clear();
            self.machine.ahead.add(within_bounds(memory, place + access.strides[ROWS], len).unwrap_or_default());
            return out[..len].copy_from_slice(&memory[place as usize..][..len]);
        }
        if at.lanes <= most {
            return self.machine.run(&at, &mut [out]);
        }
        for start in (first..end).step_by(most) {
            (at.index[LANES], at.lanes) = (start as i64, most.min(end - start));
            let skipped = (start - first) * self.image.code.results[0].lane_bytes;
            self.machine.run(&at, &mut [&mut out[skipped..]]);
        }
    }
}
