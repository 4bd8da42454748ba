//! The reference for [`Op::Filter`](crate::graph::Op::Filter): each pass over a bordered image, tap by tap.
//!
//! It never looks at a stencil, and so checks that too.

use super::{
    Packed,
    sample::{Values, call},
};
use crate::{
    base::{
        error::Result,
        layout::count,
        memory::{allocate, packed},
    },
    graph::{
        Node,
        border::Border,
        filter::{ENTRIES, Filter, Pass, SOURCE, TURNS, unpacked_tap},
    },
};

/// The images that the windows of one image reach, as `[D, H, W, G]`.
struct Block {
    shape: [usize; 4],
    elements: Vec<u64>,
}

impl Block {
    fn of(shape: [usize; 4], mut group_at: impl FnMut([usize; 3], &mut [u64])) -> Result<Self> {
        let (mut elements, [_, height, width, group]) = (allocate(count(&shape))?, shape);
        for (place, channels) in elements.chunks_exact_mut(group).enumerate() {
            group_at([place / width / height, place / width % height, place % width], channels);
        }
        Ok(Self { shape, elements })
    }

    fn group_at(&self, [image, row, column]: [usize; 3]) -> &[u64] {
        let [_, height, width, group] = self.shape;
        &self.elements[((image * height + row) * width + column) * group..][..group]
    }
}

pub(super) fn filter(node: &Node, filter: &Filter, inputs: &[Packed]) -> Result<Vec<u8>> {
    let mut out = allocate(count(node.shape) * node.ty.size())?;
    for (image, slot) in out.chunks_exact_mut(count(&node.shape[1..]) * node.ty.size()).enumerate() {
        let mut block = bordered(filter, inputs[SOURCE], image)?;
        for pass in &filter.passes {
            block = apply(pass, &block, filter.spacing, image, inputs)?;
        }
        slot.copy_from_slice(&packed(node.ty.size(), block.elements.len(), block.elements)?);
    }
    Ok(out)
}

fn bordered(filter: &Filter, source: Packed, image: usize) -> Result<Block> {
    let ([height, width, group], &Filter { window, spacing, depth, .. }) =
        ([1, 2, 3].map(|axis| source.shape[axis]), filter);
    let index = |axis: usize, place: usize, extent: usize| {
        let position = place as i64 - window.anchor[axis] as i64;
        let is_filled = filter.border == Border::Constant && !(0..extent as i64).contains(&position);
        (!is_filled).then(|| filter.border.host_index(position, extent))
    };
    let first_element = |[deep, row, column]: [usize; 3]| {
        let own_image = image - image % depth + index(0, image % depth + deep, depth)?;
        let own_column = index(2, column / spacing, width / spacing)? * spacing + column % spacing;
        Some(((own_image * height + index(1, row, height)?) * width + own_column) * group)
    };
    let shape = [window.size[0], height + window.size[1] - 1, width + (window.size[2] - 1) * spacing, group];
    Block::of(shape, |place, channels| match first_element(place) {
        Some(first) => (first..).zip(channels).for_each(|(position, channel)| *channel = source.get(position)),
        None => channels.fill(filter.fill),
    })
}

fn apply(pass: &Pass, block: &Block, spacing: usize, image: usize, inputs: &[Packed]) -> Result<Block> {
    let (entries, each) = (Some(inputs[ENTRIES]), 1 + pass.weights);
    let words: Vec<_> = inputs[TURNS].elements().skip(pass.first_word).take(pass.turns * each).collect();
    let (start, [depth, height, width, group]) = (call(&pass.start, &[image as u64], entries), block.shape);
    let shape = [depth + 1 - pass.size[0], height + 1 - pass.size[1], width - (pass.size[2] - 1) * spacing, group];
    Block::of(shape, |[image, row, column], channels| {
        let step = |mut operands: Values, turn: &[u64]| {
            let [deep, down, across] = unpacked_tap(turn[0] as u32);
            operands.extend_from_slice(block.group_at([image + deep, row + down, column + across * spacing]));
            operands.extend_from_slice(&turn[1..]);
            call(&pass.step, &operands, entries)
        };
        let round = |totals, _| call(&pass.renew, &words.chunks_exact(each).fold(totals, step), entries);
        channels.copy_from_slice(&call(&pass.close, &(0..pass.rounds).fold(start.clone(), round), entries));
    })
}
