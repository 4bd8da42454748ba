//! Components by flooding, distances by searching, and sums pixel by pixel.

use super::Packed;
use crate::{
    base::{
        error::Result,
        layout::count,
        memory::{allocate, packed},
    },
    graph::{
        Node,
        objects::{EXTENT_WORDS, Linking, MOMENT_TILE, Objects, POWERS, STRONG},
    },
};

struct Image<'a> {
    all: Packed<'a>,
    first: usize,
    height: usize,
    width: usize,
}

pub(super) fn objects(node: &Node, step: Objects, all: Packed) -> Result<Vec<u8>> {
    let [images, height, width] = all.shape[..] else { unreachable!("it is a batch") };
    let (mut results, pixels) = (allocate::<u64>(count(node.shape))?, height * width);
    let (each, counts) = match step {
        Objects::Label(_) => (pixels, images),
        _ => (count(&node.shape[1..]), 0),
    };
    let (own, counts) = results.split_at_mut(count(node.shape) - counts);
    for (number, out) in own.chunks_mut(each).enumerate() {
        let image = Image { all, first: number * pixels, height, width };
        match step {
            Objects::Label(linking) => counts[number] = image.label(linking, out),
            Objects::Hysteresis => {
                let strong = image.pixels().filter(|&(y, x)| image.at(y, x) >= STRONG.into());
                strong.for_each(|start| image.flood(start, true, 255, out));
            }
            Objects::SquaredDistance => image.squared_distances(out)?,
            Objects::Extents => image.extents(out),
            Objects::TileMoments => image.tile_moments(out),
        }
    }
    packed(node.ty.size(), results.len(), results)
}

impl Image<'_> {
    fn at(&self, y: usize, x: usize) -> u64 {
        self.all.get(self.first + y * self.width + x)
    }

    fn pixels(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.height).flat_map(|y| (0..self.width).map(move |x| (y, x)))
    }

    /// Marks all that a pixel reaches, unless it has a mark.
    fn flood(&self, start: (usize, usize), diagonal: bool, mark: u64, marks: &mut [u64]) {
        let steps = [(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)];
        let mut pending = vec![start];
        while let Some((y, x)) = pending.pop() {
            if y < self.height && x < self.width && self.at(y, x) != 0 && marks[y * self.width + x] == 0 {
                marks[y * self.width + x] = mark;
                let steps = steps.iter().take(if diagonal { 8 } else { 4 });
                pending.extend(steps.map(|&(down, right)| (y.wrapping_add_signed(down), x.wrapping_add_signed(right))));
            }
        }
    }

    /// Returns the number of labels.
    fn label(&self, Linking { diagonal, rows }: Linking, labels: &mut [u64]) -> u64 {
        let mut next = 1;
        for (top, x) in self.pixels().filter(|(y, _)| y % rows == 0) {
            for y in top..self.height.min(top + rows) {
                if self.at(y, x) != 0 && labels[y * self.width + x] == 0 {
                    self.flood((y, x), diagonal, next, labels);
                    next += 1;
                }
            }
        }
        next
    }

    fn squared_distances(&self, out: &mut [u64]) -> Result<()> {
        out.iter_mut().zip(self.pixels()).for_each(|(own, (y, x))| *own = self.at(y, x).min(1) * u64::from(u32::MAX));
        let mut before = allocate::<u64>(out.len())?;
        for (len, stride) in [(self.width, 1), (self.height, self.width)] {
            before.copy_from_slice(out);
            for (place, least) in out.iter_mut().enumerate() {
                let (index, mut steps) = (place / stride % len, 1);
                while steps < len && (steps as u64).pow(2) < *least {
                    let others = [index.wrapping_sub(steps), index + steps].into_iter().filter(|&other| other < len);
                    let others = others.map(|other| before[place - index * stride + other * stride]);
                    *least = others.map(|own| own + (steps as u64).pow(2)).fold(*least, u64::min);
                    steps += 1;
                }
            }
        }
        Ok(())
    }

    fn extents(&self, table: &mut [u64]) {
        for (y, x) in self.pixels() {
            let Some(row) = table.chunks_exact_mut(EXTENT_WORDS).nth(self.at(y, x) as usize) else { continue };
            let (greatest, sums) = row.split_at_mut(4);
            for (greatest, own) in greatest.iter_mut().zip([self.width - x, self.height - y, x + 1, y + 1]) {
                *greatest = (own as u64).max(*greatest);
            }
            for (words, own) in sums.chunks_mut(2).zip([1, x, y]) {
                words[0] += own as u64;
                words[1] = words[0] >> u32::BITS;
            }
        }
    }

    fn tile_moments(&self, tiles: &mut [u64]) {
        let [height, width] = MOMENT_TILE;
        for (y, x) in self.pixels() {
            let tile = y / height * self.width.div_ceil(width) + x / width;
            for (sum, [p, q]) in tiles[tile * POWERS.len()..].iter_mut().zip(POWERS) {
                *sum += self.at(y, x) * ((x % width).pow(p as u32) * (y % height).pow(q as u32)) as u64;
            }
        }
    }
}
