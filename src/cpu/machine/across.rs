//! Combines the rows of a sample's image across, and keeps the last few, which the next rows of the result mostly share.

use std::ops::Range;

use super::{Machine, Supplies, image::ImageRows};
use crate::{
    base::error::Result,
    cpu::{
        code::{Across, Rows},
        kernels::{CACHE_LINE, GROUP, ahead::Ahead, elements, scattered::Shuffle, shuffles::within_bounds},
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

enum Source<'a> {
    Memory(&'a [u8]),
    /// With room for a row.
    Computed(Box<ImageRows<'a>>, Block),
}

pub(super) struct AcrossRows<'a> {
    across: &'a Across,
    machine: Machine<'a>,
    source: Source<'a>,
    /// The coordinates of the strip that it is ready for, and whether a new one has started since.
    coordinates: Vec<u8>,
    is_new_strip: bool,
    /// The columns that this strip's taps read, and what takes each given value from those.
    columns: Range<usize>,
    shuffles: Vec<Shuffle>,
    entries: Vec<Option<Entry>>,
    /// Those of each entry.
    totals: Block,
    /// The last two rows that it has read.
    recent: [i64; 2],
    ahead: Ahead,
}

impl<'a> AcrossRows<'a> {
    /// One for results that each read so many rows.
    pub fn new(across: &'a Across, lanes: usize, rows: usize, supplies: Supplies<'a>) -> Result<Self> {
        let source = match &across.rows {
            &Rows::Buffer(buffer) => Source::Memory(supplies.buffers[buffer]),
            Rows::Computed(image) => {
                let elements = (image.extents[1] + 4 * GROUP) * across.pixels.channels.len();
                Source::Computed(
                    Box::new(ImageRows::new(image, supplies)?),
                    supplies.scratch.take(elements * across.size)?,
                )
            }
        };
        Ok(Self {
            across,
            machine: Machine::nested(&across.code, lanes, supplies)?,
            source,
            coordinates: Vec::new(),
            is_new_strip: true,
            columns: 0..0,
            shuffles: Vec::new(),
            entries: vec![None; rows],
            totals: supplies.scratch.take(rows * lanes * across.code.results[0].lane_bytes)?,
            recent: [0; 2],
            ahead: Ahead::default(),
        })
    }

    /// What a row that is soon needed will read.
    pub fn ahead(&mut self) -> &mut Ahead {
        &mut self.ahead
    }

    pub fn kept(&self) -> &[u8] {
        &self.totals
    }

    pub fn forget(&mut self) {
        self.is_new_strip = true;
        self.entries.fill(None);
    }

    /// Where the totals of a row start, among those that are kept.
    pub fn find(&mut self, at: &Cursor, coordinates: &[u8], place: [i32; 3]) -> usize {
        if std::mem::take(&mut self.is_new_strip) && self.coordinates != coordinates {
            self.start_strip(at, coordinates);
        }
        let (user, count) = (at.index[ROWS], self.entries.len());
        let numbers = || (0..count).map(|tried| (place[2] as usize % count + tried) % count);
        let is_free = |&number: &usize| self.entries[number].is_none_or(|own| own.user != user);
        let kept = numbers().find(|&number| self.entries[number].is_some_and(|own| own.place == place));
        let number =
            kept.or_else(|| numbers().find(is_free)).expect("there is an entry for each row that a result reads");
        let bytes = self.machine.lanes() * self.across.code.results[0].lane_bytes;
        self.entries[number] = Some(Entry { place, user });
        if kept.is_none() {
            self.read_taps(at, place.map(i64::from));
            self.machine.run(at, &mut [&mut self.totals[number * bytes..][..bytes]]);
        }
        number * bytes
    }

    fn start_strip(&mut self, at: &Cursor, coordinates: &[u8]) {
        let Across { code, together, rows, pixels, size, vectors } = self.across;
        coordinates.clone_into(&mut self.coordinates);
        if let Some(given) = self.machine.given(0) {
            given[..coordinates.len()].copy_from_slice(coordinates);
        }
        self.machine.start_strip(at);
        let indices = |result: usize| elements::<i32>(self.machine.result(result, at.lanes)).collect();
        let taps: Vec<Vec<_>> = (1..code.results.len()).map(indices).collect();
        let (low, high) = taps.iter().flatten().fold((i32::MAX, 0), |(low, high), &own| (own.min(low), own.max(high)));
        let block = if let Rows::Computed(image) = rows { image.block[1] } else { 1 };
        self.columns = low as usize / block * block..(high as usize + 1).next_multiple_of(block);
        let shuffle = |taps: &[Vec<i32>]| {
            let mut positions = Vec::with_capacity(at.lanes * pixels.channels.len() * taps.len());
            for lane in 0..at.lanes {
                for channel in &pixels.channels {
                    positions.extend(taps.iter().map(|tap| channel + i64::from(tap[lane]) * pixels.strides[2]));
                }
            }
            Shuffle::new(*vectors, *size, &positions)
        };
        self.shuffles = taps.chunks(*together).map(shuffle).collect();
    }

    /// Gives the code the taps of a row.
    fn read_taps(&mut self, at: &Cursor, [image, group, row]: [i64; 3]) {
        let Across { together, pixels, size, .. } = self.across;
        let [of_image, of_row, of_column, of_group] = pixels.strides.map(|stride| stride * *size as i64);
        let [first, end] = [self.columns.start, self.columns.end].map(|column| column as i64 * of_column);
        let (source, place): (&[u8], _) = match &mut self.source {
            Source::Memory(memory) => {
                let place = image * of_image + group * of_group + row * of_row;
                // Rows come at even distances, singly or in pairs. So the next but one is as far on as the last but one is back.
                let later = place + (row - self.recent[0]) * of_row + pixels.channels[0] * *size as i64;
                self.recent = [self.recent[1], row];
                let stretch = within_bounds(memory, later + first.min(end), first.abs_diff(end) as usize);
                self.ahead.add(stretch.filter(|_| of_column.unsigned_abs() <= CACHE_LINE as u64).unwrap_or_default());
                (memory, place)
            }
            Source::Computed(rows, line) => {
                rows.read([image, group, row], self.columns.clone(), line);
                self.ahead.take_over(rows.ahead());
                (line, -first)
            }
        };
        let len = (at.lanes + GROUP) * together * pixels.channels.len() * size;
        for (number, shuffle) in (1..).zip(&self.shuffles) {
            if let Some(out) = self.machine.given(number) {
                shuffle.run(source, place, &mut out[..len]);
            }
        }
    }
}
