//! Plans distances to the nearest zero. `shaders/families/objects/distance.wgsl` tells how they are found.

use super::{Batch, Items, Jobs, QUAD_BYTES, STRIP, Task, WORD_BYTES, an_invocation_each, between, count_of, scaled};
use crate::{
    base::error::Result,
    gpu::plan::{ObjectParams, Planner, WORKGROUP_SIZE},
};

/// The rows of a band, and the factor between the spacings of two searches.
const BAND: usize = 16;
/// The instructions that a search takes for each row, and that a band does.
const ROW_WORK: usize = 32;
const BAND_WORK: usize = 256;

impl Planner<'_> {
    pub(super) fn squared_distances(&mut self, batch: Batch, result: Items) -> Result<()> {
        let (Batch { images, height, .. }, strips, params) = (batch, batch.strips(), batch.params());
        let (bits, bands) = (self.pack_bits(batch)?, height.div_ceil(BAND));
        let gaps = self.items(QUAD_BYTES, batch.all_strips());
        let found = self.items(WORD_BYTES, images * strips * (bands + 1) * STRIP);
        let columns = |[columns, _, images, _]: &Jobs| between(columns, images, strips);
        let own_gaps = |jobs: &Jobs| (gaps, scaled(&columns(jobs), height));
        let own_found = |jobs: &Jobs| (found, scaled(&columns(jobs), (bands + 1) * STRIP));

        let reach = |jobs: &Jobs| vec![own_gaps(jobs), (bits, scaled(&between(&jobs[1], &jobs[2], height), strips))];
        let task =
            Task { entry_point: "gaps_main", params, work: 8 * strips, groups: &an_invocation_each, reach: &reach };
        self.run_task(task, [0..strips, 0..height, 0..images, 0..1])?;

        let groups = &|jobs: &Jobs| (count_of(jobs) * STRIP).div_ceil(WORKGROUP_SIZE);
        let (reach, widest) = (&|jobs: &Jobs| vec![own_found(jobs), own_gaps(jobs)], bands.ilog(BAND));
        for power in (0..=widest).rev() {
            let spacing = BAND.pow(power);
            let params = ObjectParams { spacing: spacing as u32, is_bounded: (power < widest).into(), ..params };
            // On average, a search has the rows between two results of the last.
            let work = STRIP * ROW_WORK * height.min(spacing.saturating_mul(BAND * BAND));
            let task = Task { entry_point: "search_main", params, work, groups, reach };
            self.run_task(task, [0..strips, 0..bands / spacing + 1, 0..images, 0..1])?;
        }

        let reach = &|jobs: &Jobs| {
            vec![(result, batch.span(scaled(&jobs[1], BAND), &jobs[2])), own_gaps(jobs), own_found(jobs)]
        };
        let task = Task { entry_point: "distances_main", params, work: STRIP * BAND * BAND_WORK, groups, reach };
        self.run_task(task, [0..strips, 0..bands, 0..images, 0..1])
    }
}
