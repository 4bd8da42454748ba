//! Combines the rows of a sample's image across, and keeps the last few, which the next rows of the result mostly share.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Machine, Supplies, image::ImageRows};
use crate::{
    base::error::Result,
    cpu::{
        code::Across,
        kernels::{GROUP, ahead::Ahead, elements, scattered::Shuffle},
        memory::Block,
        walk::{Cursor, ROWS},
    },
};

/// A row that is kept.
#[derive(Clone, Copy)]
struct Entry {
    /// Its image, channel and row.
    place: [i32; 3],
    /// The last row of the result that has needed it.
    user: i64,
}

pub(super) struct AcrossRows<'a> {
    across: &'a Across,
    machine: Machine<'a>,
    rows: ImageRows<'a>,
    /// The columns that this strip's taps read, and what takes each tap from those. A new strip has none yet.
    columns: Range<usize>,
    taps: Vec<Shuffle>,
    /// Each channel of those columns.
    planes: Block,
    entries: Vec<Option<Entry>>,
    /// Each channel's totals, for each entry.
    totals: Block,
}

impl<'a> AcrossRows<'a> {
    /// One for results that each read so many rows.
    pub fn new(across: &'a Across, lanes: usize, rows: usize, supplies: Supplies<'a>) -> Result<Self> {
        let (channels, plane) =
            (across.channels, (across.image.extents[1].next_multiple_of(GROUP) + 2 * GROUP) * across.size);
        Ok(Self {
            across,
            machine: Machine::nested(&across.code, lanes, supplies)?,
            rows: ImageRows::new(&across.image, supplies)?,
            columns: 0..0,
            taps: Vec::new(),
            planes: supplies.scratch.take(channels * plane)?,
            entries: vec![None; rows],
            totals: supplies.scratch.take(rows * channels * lanes * across.code.results[0].lane_bytes)?,
        })
    }

    pub fn ahead(&mut self) -> &mut Ahead {
        self.rows.ahead()
    }

    pub fn kept(&self) -> &[u8] {
        &self.totals
    }

    pub fn forget(&mut self) {
        self.taps.clear();
        self.entries.fill(None);
    }

    /// Where the totals of each channel of a row start, among those that are kept.
    pub fn find(&mut self, at: &Cursor, coordinate: &[u8], place: [i32; 3]) -> impl Iterator<Item = usize> + use<> {
        if self.taps.is_empty() {
            self.start_strip(at, coordinate);
        }
        let (user, count) = (at.index[ROWS], self.entries.len());
        let mut numbers = (0..count).map(|tried| (place[2] as usize % count + tried) % count);
        let serves = |&number: &usize| self.entries[number].is_none_or(|own| own.place == place || own.user != user);
        let number = numbers.find(serves).expect("there is an entry for each row that a result reads");
        let (channels, bytes) = (self.across.channels, self.machine.lanes() * self.across.code.results[0].lane_bytes);
        if self.entries[number].replace(Entry { place, user }).is_none_or(|old| old.place != place) {
            self.read_taps(at, place);
            let outs = self.totals.chunks_exact_mut(bytes).skip(number * channels).take(channels);
            self.machine.run(at, &mut outs.collect::<SmallVec<[_; 4]>>());
        }
        (0..channels).map(move |channel| (number * channels + channel) * bytes)
    }

    fn start_strip(&mut self, at: &Cursor, coordinate: &[u8]) {
        let Across { code, image, channels, size, vectors } = self.across;
        if let Some(given) = self.machine.given(0) {
            let len = given.len().min(coordinate.len());
            given[..len].copy_from_slice(&coordinate[..len]);
        }
        self.machine.start_strip(at);
        let indices = |result: usize| elements::<i32>(self.machine.result(result, at.lanes)).map(i64::from);
        let (taps, block) = (*channels..code.results.len(), image.block[1]);
        let (low, high) =
            taps.clone().flat_map(indices).fold((i64::MAX, 0), |(low, high), own| (own.min(low), own.max(high)));
        self.columns = low as usize / block * block..(high as usize + 1).next_multiple_of(block);
        self.taps.extend(taps.map(|tap| Shuffle::new(*vectors, *size, &indices(tap).collect::<Vec<_>>())));
    }

    /// Gives the code each channel of each tap in a row.
    fn read_taps(&mut self, at: &Cursor, [image, channel, row]: [i32; 3]) {
        let Across { channels, size, .. } = *self.across;
        let row = i64::from(row).clamp(0, self.across.image.extents[0] as i64 - 1);
        let plane = (self.columns.len().next_multiple_of(GROUP) + 2 * GROUP) * size;
        let mut planes: SmallVec<[_; 4]> = self.planes.chunks_exact_mut(plane).take(channels).collect();
        self.rows.read([image.into(), channel.into(), row], self.columns.clone(), &mut planes);
        let first = -((self.columns.start * size) as i64);
        for (tap, shuffle) in self.taps.iter().enumerate() {
            for (channel, plane) in planes.iter().enumerate() {
                if let Some(out) = self.machine.given(1 + tap * channels + channel) {
                    shuffle.run(plane, first, &mut out[..(at.lanes + GROUP) * size]);
                }
            }
        }
    }
}
