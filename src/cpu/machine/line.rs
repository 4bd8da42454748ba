//! Reads the lines that a filter takes, with their border.

use std::ops::Range;

use super::{Supplies, image::ImageRows};
use crate::{
    base::error::Result,
    cpu::{
        code::Line,
        kernels::{ahead::Ahead, moves::fill},
        walk::Cursor,
    },
    graph::border::Border,
};

/// Some consecutive columns of a line that lie beyond an edge.
struct Margin {
    /// Their places in the line.
    places: Range<usize>,
    /// The first of the consecutive columns that they read, unless the border is constant.
    source: Option<usize>,
}

pub(super) struct Lines<'a> {
    line: &'a Line,
    rows: ImageRows<'a>,
    /// The columns of the last line, and its margins.
    columns: Range<i64>,
    margins: Vec<Margin>,
}

/// The index that a position reads; `None` beyond a constant border.
#[inline(always)]
fn bordered(border: Border, position: i64, extent: usize) -> Option<usize> {
    let (last, inside) = (extent as i64 - 1, usize::try_from(position).ok().filter(|&own| own < extent));
    inside.or_else(|| {
        let Some((period, mirror)) = border.period(extent) else {
            return (!border.is_filled()).then_some(position.clamp(0, last) as usize);
        };
        let place = position.rem_euclid(period as i64) as usize;
        Some(if place < extent { place } else { mirror? - place })
    })
}

impl<'a> Lines<'a> {
    pub fn new(line: &'a Line, supplies: Supplies<'a>) -> Result<Self> {
        Ok(Self { line, rows: ImageRows::new(&line.image, supplies)?, columns: 0..0, margins: Vec::new() })
    }

    pub fn ahead(&mut self) -> &mut Ahead {
        self.rows.ahead()
    }

    /// Puts the line of a block at the start of `out`.
    pub fn read(&mut self, at: &Cursor, out: &mut [u8]) {
        let Line { rule, corner, deep, step, group, ty, image } = self.line;
        let ([own_image, row, column], [height, width]) =
            ([corner[0].at(at), corner[1].at(at), corner[2].at(at)], image.extents);
        let in_volume = if rule.depth > 1 { own_image.rem_euclid(rule.depth as i64) } else { 0 };
        let read_image = bordered(rule.border, in_volume + *deep as i64 - rule.window.anchor[0] as i64, rule.depth);
        let filled = |out: &mut [u8]| fill(out, *ty, std::iter::repeat(rule.fill.cast_signed()));
        let Some((read_image, row)) =
            read_image.zip(bordered(rule.border, row + rule.window.margins(1).1 as i64, height))
        else {
            return filled(out);
        };
        let place = [own_image - in_volume + read_image as i64, 0, row as i64];
        let (first, size) = (column - (rule.window.anchor[2] * rule.spacing) as i64, group * ty.size());
        self.find_margins(first..first + (at.lanes * step) as i64);
        let [start, end] = [self.columns.start, self.columns.end].map(|own| own.clamp(0, width as i64) as usize);
        let place_of = |column: usize| (column as i64 - first) as usize * size;
        if start < end {
            self.rows.read(place, start..end, &mut out[place_of(start)..]);
        }
        for Margin { places, source } in &self.margins {
            let bytes = places.start * size..places.end * size;
            match source.map(|source| source..source + places.len()) {
                None => filled(&mut out[bytes]),
                Some(own) if start <= own.start && own.end <= end => {
                    out.copy_within(place_of(own.start)..place_of(own.end), bytes.start)
                }
                Some(own) => self.rows.read(place, own, &mut out[bytes]),
            }
        }
    }

    fn find_margins(&mut self, columns: Range<i64>) {
        if columns == self.columns {
            return;
        }
        let (rule, width) = (&self.line.rule, self.line.image.extents[1]);
        let spacing = rule.spacing as i64;
        self.margins.clear();
        for column in (columns.start..columns.end.min(0)).chain(columns.start.max(width as i64)..columns.end) {
            let pixel = bordered(rule.border, column.div_euclid(spacing), width / rule.spacing);
            let source = pixel.map(|pixel| pixel * rule.spacing + column.rem_euclid(spacing) as usize);
            let place = (column - columns.start) as usize;
            match self.margins.last_mut() {
                Some(last) if last.places.end == place && last.source.map(|own| own + last.places.len()) == source => {
                    last.places.end += 1;
                }
                _ => self.margins.push(Margin { places: place..place + 1, source }),
            }
        }
        self.columns = columns;
    }
}
