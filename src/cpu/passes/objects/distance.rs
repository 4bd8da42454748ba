//! Squared distances to the nearest zero: along the columns in two sweeps, and then along each row by its lower envelope.

use super::Batch;
use crate::{
    base::{error::Result, memory::allocate},
    cpu::kernels::inlined,
};

/// From here on, a square is saturated.
const FAR: u32 = 1 << 16;
/// A task has at least so many columns, or it would read memory in pieces that are too short.
const LEAST_COLUMNS: usize = 512;

type Word = [u8; 4];

pub(super) fn squared_distances(batch: Batch, out: &mut [u8]) -> Result<()> {
    let (Batch { images, height, width, .. }, out) = (batch, out.as_chunks_mut::<4>().0);
    let pieces = batch.workers().div_ceil(images).min(width.div_ceil(LEAST_COLUMNS));
    let (columns, each) = (width.div_ceil(pieces), batch.share_of(images) * height);
    let mut parts: Vec<(usize, Vec<&mut [Word]>)> = Vec::new();
    for (rows, first) in out.chunks_mut(each * width).zip((0..).step_by(each * width)) {
        let known = parts.len();
        parts.extend((0..width).step_by(columns).map(|x| (first + x, Vec::new())));
        for row in rows.chunks_mut(width) {
            parts[known..].iter_mut().zip(row.chunks_mut(columns)).for_each(|((_, rows), piece)| rows.push(piece));
        }
    }
    batch.each(parts, |_, (first, rows)| {
        for (rows, first) in rows.chunks_mut(height).zip((*first..).step_by(height * width)) {
            batch.vectors.run(inlined!(|| along_columns(&batch.pixels[first..], width, rows)));
        }
    });

    let mut hulls = (0..batch.workers()).map(|_| allocate(width + 2)).collect::<Result<Vec<_>>>()?;
    batch.each_with(&mut hulls, out.chunks_mut(batch.share_of(images * height) * width), |hull, _, rows| {
        rows.chunks_mut(width).for_each(|row| batch.vectors.run(inlined!(|| along_row(row, hull))));
    });
    Ok(())
}

/// The distances within some columns of an image, whose rows of pixels are `stride` apart.
#[inline(always)]
fn along_columns(pixels: &[u8], stride: usize, rows: &mut [&mut [Word]]) {
    for (out, &pixel) in rows[0].iter_mut().zip(pixels) {
        *out = if pixel == 0 { 0 } else { FAR }.to_le_bytes();
    }
    for y in 1..rows.len() {
        let [above, row, ..] = &mut rows[y - 1..] else { return };
        for ((out, &above), &pixel) in row.iter_mut().zip(above.iter()).zip(&pixels[y * stride..]) {
            *out = if pixel == 0 { 0 } else { FAR.min(u32::from_le_bytes(above) + 1) }.to_le_bytes();
        }
    }
    for y in (1..rows.len()).rev() {
        let [row, below, ..] = &mut rows[y - 1..] else { return };
        for (out, &below) in row.iter_mut().zip(below.iter()) {
            *out = u32::from_le_bytes(*out).min(u32::from_le_bytes(below) + 1).to_le_bytes();
        }
    }
}

/// No pixel looks past a zero, so each stretch between two is taken alone.
#[inline(always)]
fn along_row(row: &mut [Word], hull: &mut [[i64; 2]]) {
    let mut start = 0;
    while let Some(skipped) = row[start..].iter().position(|&own| own != [0; 4]) {
        let first = start + skipped;
        start = row[first..].iter().position(|&own| own == [0; 4]).map_or(row.len(), |len| first + len);
        let with_zeros = first.saturating_sub(1)..row.len().min(start + 1);
        along_stretch(&mut row[with_zeros], hull);
    }
}

/// The hull gets the column and the squared height of each parabola that is the lowest somewhere.
#[inline(always)]
fn along_stretch(row: &mut [Word], hull: &mut [[i64; 2]]) {
    // Columns that are further apart than this serve no pixel together, and their products could overflow.
    const APART: i64 = 1 << 18;
    let mut len = 0;
    for (x, own) in (0..).zip(row.iter()).map(|(x, &own)| (x, u32::from_le_bytes(own))).filter(|&(_, own)| own < FAR) {
        let square = i64::from(own).pow(2);
        while let [.., [left, left_square], [middle, middle_square]] = hull[..len] {
            let (before, after) = ((middle - left).min(APART), (x - middle).min(APART));
            if before * (square - middle_square)
                + after * (left_square - middle_square)
                + before * after * (before + after)
                > 0
            {
                break;
            }
            len -= 1;
        }
        hull[len] = [x, square];
        len += 1;
    }
    let mut lowest = 0;
    for (x, out) in (0i64..).zip(row) {
        let at = inlined!(|number: usize| (x - hull[number][0]).pow(2) + hull[number][1]);
        while lowest + 1 < len && at(lowest + 1) <= at(lowest) {
            lowest += 1;
        }
        *out = if len == 0 { u32::MAX } else { at(lowest).try_into().unwrap_or(u32::MAX) }.to_le_bytes();
    }
}
