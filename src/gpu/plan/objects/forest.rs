//! Plans the union-find behind components and hysteresis. `shaders/families/objects/forest.wgsl` tells how it works.

use std::ops::Range;

use super::{
    Batch, Items, Jobs, QUAD_BYTES, STRIP, Span, Task, WORD_BYTES, an_invocation_each, count_of, flat, scaled,
};
use crate::{
    base::error::{Result, ensure},
    gpu::plan::{ObjectParams, Planner, WORKGROUP_SIZE},
    graph::objects::Linking,
};

/// One workgroup adds up a block's tallies, in a loop that this keeps short.
const MAX_BLOCK_STRIPS: usize = 1 << 21;
/// The instructions of a strip that has the most runs, each with a long path.
const STRIP_WORK: usize = 1 << 13;
/// The pixels that an invocation paints.
const QUAD: usize = 4;

#[derive(Clone, Copy)]
struct Forest {
    batch: Batch,
    params: ObjectParams,
    bits: Items,
    cells: Items,
    /// The nodes of a strip, and the strips of a block.
    nodes: usize,
    block: usize,
}

impl Forest {
    fn blocks(self) -> impl DoubleEndedIterator<Item = Range<usize>> {
        let all = self.batch.all_strips();
        (0..all.div_ceil(self.block)).map(move |block| block * self.block..all.min((block + 1) * self.block))
    }

    /// The bits of some strips, and of those that they touch.
    fn bits_around(self, strips: &Range<usize>) -> Span {
        (self.bits, strips.start.saturating_sub(self.batch.strips() + 1)..strips.end + 1)
    }

    fn nodes_of(self, strips: &Range<usize>) -> Range<usize> {
        scaled(strips, self.nodes)
    }

    /// The nodes of a block and of the one before.
    fn nodes_up_to(self, block: &Range<usize>) -> Range<usize> {
        self.nodes_of(&(block.start.saturating_sub(self.block)..block.end))
    }

    /// A kernel whose jobs are strips.
    fn task<'a>(self, entry_point: &'static str, reach: &'a dyn Fn(&Jobs) -> Vec<Span>) -> Task<'a> {
        Task { entry_point, params: self.params, work: STRIP_WORK, groups: &an_invocation_each, reach }
    }
}

fn groups_of(strips: &Range<usize>) -> Range<usize> {
    strips.start / WORKGROUP_SIZE..strips.end.div_ceil(WORKGROUP_SIZE)
}

/// The tallies and carries of some workgroups of strips.
fn tallies_of(groups: &Range<usize>) -> Range<usize> {
    scaled(groups, WORKGROUP_SIZE + 1)
}

impl Planner<'_> {
    pub(super) fn label(&mut self, batch: Batch, linking: Linking, result: Items) -> Result<()> {
        let forest = self.forest(batch, linking, "seed_main")?;
        let (Forest { batch, cells, .. }, all) = (forest, 0..forest.batch.all_strips());
        let tallies = self.items(WORD_BYTES, tallies_of(&groups_of(&all)).len());
        let labels = self.items(WORD_BYTES, forest.nodes_of(&all).len());
        for block in forest.blocks() {
            let (bits, nodes, groups) = (forest.bits_around(&block), forest.nodes_of(&block), groups_of(&block));
            let (own_cells, own_tallies) = ((cells, nodes), (tallies, tallies_of(&groups)));
            let reach = |_: &Jobs| vec![own_cells.clone(), bits.clone()];
            self.run_task(forest.task("least_main", &reach), flat(block.clone()))?;

            let reach = |_: &Jobs| vec![own_tallies.clone(), bits.clone(), own_cells.clone()];
            let (task, work) = (forest.task("tally_firsts_main", &reach), WORKGROUP_SIZE * STRIP_WORK);
            self.run_task(Task { groups: &count_of, work, ..task }, flat(groups.clone()))?;

            let reach = |_: &Jobs| vec![(tallies, tallies_of(&(groups.start.saturating_sub(1)..groups.end)))];
            self.run_task(Task { groups: &|_| 1, ..forest.task("carry_main", &reach) }, flat(groups.clone()))?;

            let known = (labels, forest.nodes_up_to(&block));
            let reach = |_: &Jobs| vec![known.clone(), bits.clone(), own_cells.clone(), own_tallies.clone()];
            self.run_task(forest.task("number_main", &reach), flat(block))?;
        }
        self.paint(forest, "paint_labels_main", labels, Items { size: QUAD_BYTES, ..result })?;

        let counts = Items { offset: batch.images * batch.height * batch.width, ..result };
        let reach = |[images, ..]: &Jobs| {
            let strips = scaled(images, batch.lines() * batch.strips());
            let last_strips = strips.start + batch.lines() * batch.strips() - 1..strips.end;
            vec![(counts, images.clone()), (tallies, tallies_of(&groups_of(&last_strips)))]
        };
        self.run_task(forest.task("count_labels_main", &reach), flat(0..batch.images))
    }

    pub(super) fn hysteresis(&mut self, batch: Batch, result: Items) -> Result<()> {
        let forest = self.forest(batch, Linking::BY_BLOCKS, "seed_strong_main")?;
        let kept = self.items(WORD_BYTES, forest.batch.all_strips() * forest.nodes);
        for block in forest.blocks() {
            let (known, cells) = ((kept, forest.nodes_up_to(&block)), (forest.cells, forest.nodes_of(&block)));
            let reach = |[strips, ..]: &Jobs| vec![known.clone(), (forest.bits, strips.clone()), cells.clone()];
            self.run_task(forest.task("keep_main", &reach), flat(block))?;
        }
        self.paint(forest, "paint_bytes_main", kept, result)
    }

    /// Links the runs of some images, which a kernel has first made a tree each.
    fn forest(&mut self, batch: Batch, linking: Linking, seed: &'static str) -> Result<Forest> {
        let (batch, nodes) =
            (Batch { rows: linking.rows, ..batch }, batch.width.min(STRIP).div_ceil(2).next_power_of_two());
        let (all, fitting) = (batch.all_strips(), self.reachable_bytes() / QUAD_BYTES.max(nodes * WORD_BYTES));
        let block = if all <= fitting { all.next_power_of_two() } else { 1 << (fitting / 2).ilog2() };
        let block = block.clamp(WORKGROUP_SIZE, MAX_BLOCK_STRIPS);
        let (width, most) = (batch.width, (block - 1) * STRIP);
        let fits = width <= most || all <= block;
        ensure!(fits, Shape, "eval", "a row of {width} pixels is too long to label; this device's limit is {most}");

        let params = ObjectParams {
            node_bits: nodes.ilog2(),
            block_bits: (block * nodes).ilog2(),
            diagonal: if linking.diagonal { u32::MAX } else { 0 },
            ..batch.params()
        };
        let (bits, cells) = (self.pack_bits(batch)?, self.items(WORD_BYTES, all * nodes));
        let forest = Forest { batch, params, bits, cells, nodes, block };
        let reach = |[strips, ..]: &Jobs| vec![(cells, forest.nodes_of(strips)), (bits, strips.clone())];
        self.run_task(forest.task(seed, &reach), flat(0..all))?;
        for block in forest.blocks().rev() {
            let reach = |[strips, ..]: &Jobs| vec![(cells, forest.nodes_up_to(&block)), forest.bits_around(strips)];
            self.run_task(forest.task("link_main", &reach), flat(block.clone()))?;
        }
        Ok(forest)
    }

    /// Gives each pixel the value of its run. An item of the result has four pixels.
    fn paint(&mut self, forest: Forest, entry_point: &'static str, values: Items, result: Items) -> Result<()> {
        let (batch, pixels) = (forest.batch, forest.batch.images * forest.batch.height * forest.batch.width);
        let line_of = |pixel: usize| {
            let row = pixel.min(pixels - 1) / batch.width;
            row / batch.height * batch.lines() + row % batch.height / batch.rows
        };
        let reach = |[quads, ..]: &Jobs| {
            let strips = scaled(&(line_of(quads.start * QUAD)..line_of(quads.end * QUAD - 1) + 1), batch.strips());
            vec![(result, quads.clone()), (forest.bits, strips.clone()), (values, forest.nodes_of(&strips))]
        };
        self.run_task(Task { work: QUAD * STRIP, ..forest.task(entry_point, &reach) }, flat(0..pixels.div_ceil(QUAD)))
    }
}
