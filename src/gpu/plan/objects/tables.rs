//! Plans the small tables that measure objects and images.

use super::{Batch, Items, Jobs, Task, between, count_of, scaled};
use crate::{
    base::error::Result,
    fuse::Fused,
    gpu::plan::{ObjectParams, Planner, WORKGROUP_SIZE},
    graph::{
        Place,
        objects::{EXTENT_WORDS, MOMENT_TILE, POWERS},
    },
};

/// The rows of a workgroup's tile of labels.
const TILE_ROWS: usize = 32;
/// The instructions of a pixel that has a label of its own, and of one that adds to moments.
const LABEL_WORK: usize = 256;
const MOMENT_WORK: usize = 16;

impl Planner<'_> {
    pub(super) fn extents(&mut self, batch: Batch, destination: Place, table: Items) -> Result<()> {
        let (mut zero, labels) = (Fused::default(), destination.layout.shape[1]);
        zero.program.constant(destination.ty, 0);
        self.map(zero, destination);
        let reach = |[columns, rows, images, own]: &Jobs| {
            let pixels = between(columns, &between(rows, images, batch.height), batch.width);
            vec![(table, scaled(&between(own, images, labels), EXTENT_WORDS)), (batch.pixels, pixels)]
        };
        let groups = |[columns, rows, images, _]: &Jobs| {
            columns.len().div_ceil(WORKGROUP_SIZE) * rows.len().div_ceil(TILE_ROWS) * images.len()
        };
        let params = ObjectParams { labels: labels as u32, ..batch.params() };
        let task = Task { entry_point: "extents_main", params, work: LABEL_WORK, groups: &groups, reach: &reach };
        self.run_task(task, [0..batch.width, 0..batch.height, 0..batch.images, 0..labels])
    }

    pub(super) fn tile_moments(&mut self, batch: Batch, table: Items) -> Result<()> {
        let [height, width] = MOMENT_TILE;
        let (all_rows, all_columns) = (batch.height.div_ceil(height), batch.width.div_ceil(width));
        let reach = |[columns, rows, images, _]: &Jobs| {
            let tiles = between(columns, &between(rows, images, all_rows), all_columns);
            let pixels =
                between(&scaled(columns, width), &between(&scaled(rows, height), images, batch.height), batch.width);
            vec![(table, scaled(&tiles, 2 * POWERS.len())), (batch.pixels, pixels)]
        };
        let (params, work) = (batch.params(), height * width * MOMENT_WORK);
        let task = Task { entry_point: "moments_main", params, work, groups: &count_of, reach: &reach };
        self.run_task(task, [0..all_columns, 0..all_rows, 0..batch.images, 0..1])
    }
}
