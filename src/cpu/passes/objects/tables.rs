//! The small tables that measure objects and images.

use bytemuck::{Pod, Zeroable};

use super::Batch;
use crate::{
    base::{error::Result, memory::allocate},
    cpu::kernels::inlined,
    graph::objects::{MOMENT_TILE, POWERS},
};

/// A row of [`Objects::Extents`](crate::graph::objects::Objects::Extents), at any address.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Extent {
    greatest: [u32; 4],
    sums: [u64; 3],
}

impl Extent {
    #[inline(always)]
    fn add(&mut self, other: Self) {
        let (greatest, sums) = (self.greatest, self.sums);
        self.greatest = std::array::from_fn(|side| greatest[side].max({ other.greatest }[side]));
        self.sums = std::array::from_fn(|sum| sums[sum] + { other.sums }[sum]);
    }
}

pub(super) fn extents(batch: Batch, out: &mut [u8]) -> Result<()> {
    let (table, rows) = (bytemuck::cast_slice_mut::<u8, Extent>(out), batch.images * batch.height);
    table.fill(Extent::zeroed());
    // Each further thread has a table of its own, which is worth its bytes only if it is much smaller than the labels.
    let workers = batch.workers().min(batch.pixels.len() / size_of_val(table) / 4).max(1);
    let mut others = (1..workers).map(|_| allocate(table.len())).collect::<Result<Vec<_>>>()?;
    let (labels, each) = (table.len() / batch.images, batch.share_of(rows));
    let mut tables: Vec<_> = others.iter_mut().map(Vec::as_mut_slice).chain([&mut *table]).collect();
    let pixels = batch.pixels.as_chunks::<4>().0;
    batch.each_with(&mut tables, pixels.chunks(each * batch.width), |table, task, rows| {
        for (row, number) in rows.chunks(batch.width).zip(task * each..) {
            let (table, y) = (&mut table[number / batch.height * labels..][..labels], number % batch.height);
            batch.vectors.run(inlined!(|| add_row(row, y, batch.height, table)));
        }
    });
    others.iter().for_each(|other| table.iter_mut().zip(other).for_each(|(own, &other)| own.add(other)));
    Ok(())
}

#[inline(always)]
fn add_row(row: &[[u8; 4]], y: usize, height: usize, table: &mut [Extent]) {
    const STEP: usize = 32;
    let mut start = 0;
    let mut add = inlined!(|end: usize| {
        let (first, len) = (std::mem::replace(&mut start, end), |first: usize| (end - first) as u64);
        if let Some(own) = table.get_mut(u32::from_le_bytes(row[first]) as usize) {
            let greatest = [(row.len() - first) as u32, (height - y) as u32, end as u32, y as u32 + 1];
            let sums = [len(first), len(first) * (first + end - 1) as u64 / 2, len(first) * y as u64];
            own.add(Extent { greatest, sums });
        }
    });
    let pairs = row.as_chunks::<STEP>().0.iter().zip(row[1..].as_chunks::<STEP>().0);
    let whole = pairs.len() * STEP;
    for ((own, next), first) in pairs.zip((1..).step_by(STEP)) {
        let mut ends = 0;
        for lane in 0..STEP {
            ends |= u32::from(u32::from_le_bytes(own[lane]) != u32::from_le_bytes(next[lane])) << lane;
        }
        for lane in super::runs::columns(ends.into()) {
            add(first + lane as usize);
        }
    }
    for end in whole + 1..=row.len() {
        if row.get(end) != Some(&row[end - 1]) {
            add(end);
        }
    }
}

pub(super) fn tile_moments(batch: Batch, out: &mut [u8]) -> Result<()> {
    let ([height, width], tiles) = (MOMENT_TILE, bytemuck::cast_slice_mut::<u8, [[u8; 8]; POWERS.len()]>(out));
    let (rows, columns) = (batch.height.div_ceil(height), batch.width.div_ceil(width));
    let each = batch.share_of(tiles.len());
    batch.each(tiles.chunks_mut(each), |task, tiles| {
        for (out, tile) in tiles.iter_mut().zip(task * each..) {
            let (y, x) = (tile / columns % rows * height, tile % columns * width);
            let pixels = &batch.pixels[(tile / columns / rows * batch.height + y) * batch.width + x..];
            let sides = [height.min(batch.height - y), width.min(batch.width - x)];
            *out = batch.vectors.run(inlined!(|| moments_of_tile(pixels, batch.width, sides))).map(u64::to_le_bytes);
        }
    });
    Ok(())
}

#[inline(always)]
fn moments_of_tile(pixels: &[u8], stride: usize, [height, width]: [usize; 2]) -> [u64; POWERS.len()] {
    const ROWS: usize = 4;
    // The sums down each column, with the weights 1, y, y² and y³.
    let (mut sums, zeros) = ([[0u32; MOMENT_TILE[1]]; 4], [0; MOMENT_TILE[1]]);
    for top in (0..height).step_by(ROWS) {
        let row = inlined!(|y: usize| if y < height { &pixels[y * stride..][..width] } else { &zeros[..width] });
        let ([a, b, c, d], top) = ([row(top), row(top + 1), row(top + 2), row(top + 3)], top as u32);
        for x in 0..width {
            // Within four rows, all weights are small.
            let (b, c, d) = (u16::from(b[x]), u16::from(c[x]), u16::from(d[x]));
            let (own0, own1) = (u32::from(u16::from(a[x]) + b + c + d), u32::from(b + 2 * c + 3 * d));
            let (own2, own3) = (u32::from(b + 4 * c + 9 * d), u32::from(b + 8 * c + 27 * d));
            let first = own1 + top * own0;
            let partial = own2 + top * own1;
            let second = partial + top * first;
            sums[0][x] += own0;
            sums[1][x] += first;
            sums[2][x] += second;
            sums[3][x] += own3 + top * (own2 + partial + second);
        }
    }
    let mut moments = [0; POWERS.len()];
    for (moment, [p, q]) in moments.iter_mut().zip(POWERS) {
        for (&sum, &power) in sums[q][..width].iter().zip(&COLUMN_POWERS[p]) {
            *moment += u64::from(sum) * u64::from(power);
        }
    }
    moments
}

/// Each column of a tile, to the powers 0 to 3.
static COLUMN_POWERS: [[u32; MOMENT_TILE[1]]; 4] = {
    let (mut powers, mut place) = ([[0; MOMENT_TILE[1]]; 4], 0);
    while place < 4 * MOMENT_TILE[1] {
        powers[place % 4][place / 4] = (place as u32 / 4).pow(place as u32 % 4);
        place += 1;
    }
    powers
};
