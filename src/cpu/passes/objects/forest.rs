//! The union-find behind components and hysteresis. Its nodes are runs, and a parent always comes before its child.

use bytemuck::Pod;

use super::{
    Batch,
    runs::{Runs, STRIP, Strip, columns},
};
use crate::{
    base::error::Result,
    cpu::{kernels::inlined, memory::Block},
    graph::objects::Linking,
};

pub(super) fn label(batch: Batch, linking: Linking, out: &mut [u8]) -> Result<()> {
    let runs = Runs::of(batch, linking)?;
    let (mut block, words) = (forest(batch, &runs, linking.diagonal)?, out.as_chunks_mut::<4>().0);
    let (cells, (labels, counts)) =
        (bytemuck::cast_slice_mut::<u8, u32>(&mut block), words.split_at_mut(words.len() - batch.images));
    // Each parent becomes a label.
    for (image, count) in counts.iter_mut().enumerate() {
        let mut next = 1u32;
        for run in runs.before[image * runs.per_image] + 1..=runs.before[(image + 1) * runs.per_image] {
            let parent = cells[run] as usize;
            cells[run] = if parent == run { next } else { cells[parent] };
            next += u32::from(parent == run);
        }
        *count = next.to_le_bytes();
    }
    paint(batch, &runs, linking, labels, |run| cells[run].to_le_bytes());
    Ok(())
}

pub(super) fn hysteresis(batch: Batch, out: &mut [u8]) -> Result<()> {
    let runs = Runs::of(batch, Linking::BY_BLOCKS)?;
    let mut block = forest(batch, &runs, true)?;
    let cells = bytemuck::cast_slice_mut::<u8, u32>(&mut block);
    // Node 0 is no run, and becomes the root of all strong ones.
    batch.vectors.run(inlined!(|| {
        for line in 0..runs.lines() {
            for strip in runs.line(line) {
                for column in columns(strip.strong & !(strip.strong << 1)) {
                    unite(cells, 0, [0, runs.before[line] + strip.runs_through(column)]);
                }
            }
        }
    }));
    (1..cells.len()).for_each(|run| cells[run] = cells[cells[run] as usize]);
    paint(batch, &runs, Linking::BY_BLOCKS, out, |run| if cells[run] == 0 { u8::MAX } else { 0 });
    Ok(())
}

/// The u32 parent of each run. Each thread links a band of lines, and one then links the bands.
fn forest(batch: Batch, runs: &Runs, diagonal: bool) -> Result<Block> {
    let (lines, each) = (runs.lines(), batch.share_of(runs.lines()));
    let mut block = batch.scratch.take((runs.before[lines] + 1) * size_of::<u32>())?;
    let cells = bytemuck::cast_slice_mut::<u8, u32>(&mut block);
    let bands = || (0..lines).step_by(each).map(|first| first..lines.min(first + each));
    cells[0] = 0;
    let mut rest = &mut cells[1..];
    let parts = bands().map(|band| (rest.split_off_mut(..runs.before[band.end] - runs.before[band.start]), band));
    batch.each(parts, |_, (cells, band)| {
        let (cells, first) = (cells.as_deref_mut().unwrap_or_default(), runs.before[band.start] + 1);
        cells.iter_mut().zip(first as u32..).for_each(|(cell, run)| *cell = run);
        band.skip(1).for_each(|line| batch.vectors.run(inlined!(|| link(runs, line, diagonal, cells, first))));
    });
    bands().for_each(|band| batch.vectors.run(inlined!(|| link(runs, band.start, diagonal, cells, 0))));
    Ok(block)
}

/// Joins the runs of a line to those above that they touch. `cells` start with that of the run `first`.
#[inline(always)]
fn link(runs: &Runs, line: usize, diagonal: bool, cells: &mut [u32], first: usize) {
    const LAST: u32 = STRIP as u32 - 1;
    if line.is_multiple_of(runs.per_image) {
        return;
    }
    let (own, above, none) = (runs.line(line), runs.line(line - 1), Strip::default());
    for (number, (strip, over)) in own.iter().zip(above).enumerate() {
        let (bits, north) = (strip.rows[0], over.rows[1]);
        let beside = inlined!(|strips: &[Strip], row: usize| {
            let [left, right] = [number.wrapping_sub(1), number + 1];
            let (left, right) = (strips.get(left).unwrap_or(&none), strips.get(right).unwrap_or(&none));
            let middle = strips[number].rows[row];
            (middle << 1 | left.rows[row] >> LAST, middle >> 1 | right.rows[row] << LAST)
        });
        let ((west, east), (north_west, north_east)) = (beside(own, 0), beside(above, 1));
        let corners = if diagonal { bits & !north } else { 0 };
        // A link is left out where the neighbour in the row makes it too. One that goes right may reach a run that starts there.
        let back = bits & north & !(west & north_west) | corners & north_west & !west;
        let starts_next = over.starts >> 1 | above.get(number + 1).unwrap_or(&none).starts << LAST;
        for (links, starts) in [(back, 0), (corners & north_east & !east, starts_next)] {
            for column in columns(links) {
                let other = runs.before[line - 1] + over.runs_through(column) + (starts >> column & 1) as usize;
                unite(cells, first, [runs.before[line] + strip.runs_through(column), other]);
            }
        }
    }
}

/// Rem's algorithm, with splicing.
#[inline(always)]
fn unite(cells: &mut [u32], first: usize, [mut a, mut b]: [usize; 2]) {
    while cells[a - first] != cells[b - first] {
        if cells[a - first] < cells[b - first] {
            (a, b) = (b, a);
        }
        let (old, new) = (cells[a - first] as usize, cells[b - first]);
        cells[a - first] = new;
        if old == a {
            return;
        }
        a = old;
    }
}

/// Gives each pixel the value of its run, or zero.
fn paint<T: Pod + Send>(batch: Batch, runs: &Runs, linking: Linking, out: &mut [T], value: impl Fn(usize) -> T + Sync) {
    let (Batch { height, width, .. }, each) = (batch, batch.share_of(batch.images * batch.height));
    batch.each(out.chunks_mut(each * width), |task, rows| {
        for (out, row) in rows.chunks_mut(width).zip(task * each..) {
            let (line, y) = (row / height * runs.per_image + row % height / linking.rows, row % height % linking.rows);
            let (whole, rest) = out.as_chunks_mut::<STRIP>();
            batch.vectors.run(inlined!(|| {
                let (strips, value) = (runs.line(line), inlined!(|run: usize| value(runs.before[line] + run)));
                for (out, strip) in whole.iter_mut().zip(strips) {
                    paint_strip(strip, y, out, value);
                }
                paint_strip(&strips[strips.len() - 1], y, rest, value);
            }));
        }
    });
}

#[inline(always)]
fn paint_strip<T: Pod>(strip: &Strip, row: usize, out: &mut [T], value: impl Fn(usize) -> T) {
    let bits = strip.rows[row];
    if bits == u64::MAX {
        out.fill(value(strip.runs_through(0)));
    } else if !out.is_empty() {
        out.fill(T::zeroed());
        for column in columns(bits) {
            out[column as usize] = value(strip.runs_through(column));
        }
    }
}
