//! Plans kernels that sample as sweeps, in which an invocation keeps to its columns and goes down.

use super::{
    CHUNK_BYTES, Dispatch, Family, FamilyParams, Grid, KeptRows, Planner, SweepParams, WORKGROUP_SIZE, WalkParams,
    map::BUSY_INVOCATIONS,
    reciprocal,
    walk::{Walk, simplify},
};
use crate::{
    base::layout::{Layout, count},
    fuse::{Fused, Guards, Origin},
    graph::{
        Func, Place,
        sampler::{CHANNEL, COORDINATES, Extra, IMAGE, MAX_GROUP},
    },
};

/// With more lanes, a warp's taps would lie in too many cache lines. Single bytes take twice as many.
pub(super) const MAX_SAMPLE_LANES: usize = 4;
/// A workgroup's width, as a power of two: where neighbours read along a row, and where they may read in any direction.
const WIDE_SHIFT: u32 = 6;
const NARROW_SHIFT: u32 = 3;
/// The turns that are worth taking however small the image, if rows are kept. They are the most for other kernels.
const FEW_TURNS: usize = 4;
const MAX_TURNS: usize = 16;
/// With up to this many taps, an invocation's loops are short however many lanes and turns it has.
const FEW_TAPS: usize = 25;

impl Planner<'_> {
    /// The dispatch of a simplified program that samples. `None` if it reads what it overwrites, or has no rows.
    pub(super) fn sweep(&self, fused: &Fused, destination: &Place) -> Option<Dispatch> {
        let &Place { buffer, ty, .. } = destination;
        if fused.samples.is_empty() || fused.operands.iter().any(|operand| operand.origin == Origin::Buffer(buffer)) {
            return None;
        }
        let (mut fused, mut layout) = (fused.clone(), destination.layout.clone());
        let binding = self.binding(buffer, ty, layout.span());
        let packed = self.unroll(&mut fused, &mut layout);
        let planes = (packed == 1).then(|| self.unroll_planes(&mut fused, &mut layout)).flatten();
        let (group, plane) = planes.unwrap_or((packed, 0));
        // What an invocation keeps must not depend on the row that it was read in.
        fused.operands.iter_mut().for_each(|operand| operand.guards = Guards::default());

        let (lane_bytes, (&row, outer)) = (packed * ty.size(), layout.shape.split_last()?);
        let has_few_taps = fused.samples.iter().all(|sample| sample.sampler.taps() <= FEW_TAPS);
        let most = if group * ty.size() == 1 && has_few_taps { 2 * MAX_SAMPLE_LANES } else { MAX_SAMPLE_LANES };
        let advance = 1 << (CHUNK_BYTES / lane_bytes).clamp(1, most).ilog2();
        let starts = [layout.offset, plane, row as i64];
        let is_skewed = layout.strides[..outer.len()].iter().chain(&starts).any(|lanes| lanes % advance as i64 != 0);
        // A row's first whole word can start with a word's last element.
        let spare = if is_skewed && lane_bytes % 4 != 0 { (4 - ty.size()).div_ceil(lane_bytes) } else { 0 };
        let walk = Walk {
            family: Family::Sweep { advance, is_skewed, is_planar: planes.is_some() },
            layout: &layout,
            lanes: advance + spare,
            group,
            deep_pixels: false,
            on_grid: !is_skewed,
            destination: binding,
        };
        let has_long_loops =
            self.limits.short_loops && !has_few_taps && walk.lanes * group > MAX_SAMPLE_LANES * MAX_GROUP;
        if has_long_loops || outer.is_empty() || walk.channels().is_some() || !(advance * lane_bytes).is_multiple_of(4)
        {
            return None;
        }
        let mut dispatch = self.describe(&fused, &walk, FamilyParams::Sweep(SweepParams::default()), 1);
        mark_kept_rows(&mut dispatch, &fused);

        let (params, groups) = self.workgroups(&dispatch, outer, row.div_ceil(advance), has_few_taps);
        dispatch.grid = Grid::of(groups);
        dispatch.family = FamilyParams::Sweep(SweepParams {
            origin: binding.element(destination.layout.offset, ty) * ty.size() as i32,
            row_bytes: (row * lane_bytes) as i32,
            plane_bytes: (plane * ty.size() as i64) as i32,
            ..params
        });
        dispatch.walk = WalkParams { span: layout.count() as i32, row: row as i32, ..WalkParams::default() };
        for (axis, &extent) in outer.iter().enumerate() {
            dispatch.walk.axes[axis] = [extent as i32, 0, (layout.strides[axis] * lane_bytes as i64) as i32, 0];
        }
        Some(dispatch)
    }

    /// How workgroups share some outer axes, whose rows have so many runs, and how many workgroups that takes.
    fn workgroups(
        &self,
        dispatch: &Dispatch,
        outer: &[usize],
        runs: usize,
        has_few_taps: bool,
    ) -> (SweepParams, usize) {
        let (samples, (images, height)) = (&dispatch.kernel.samples, outer.split_at(outer.len() - 1));
        let (images, height) = (count(images), height[0]);
        let keeps_rows = samples.iter().any(|sample| sample.kept_rows.is_some());
        let is_warp = samples.iter().any(|sample| sample.axes[0].find.steps[0].ty.is_float());
        let shift = if is_warp { NARROW_SHIFT } else { WIDE_SHIFT }.min(runs.next_power_of_two().ilog2());
        let (least, most) = match (self.limits.short_loops, keeps_rows) {
            (true, true) if has_few_taps => (FEW_TURNS, FEW_TURNS),
            (true, _) => (1, 1),
            (false, true) => (FEW_TURNS, MAX_TURNS),
            (false, false) => (1, FEW_TURNS),
        };
        let (lines, columns) = (WORKGROUP_SIZE >> shift, runs.div_ceil(1 << shift));
        let bands = height.div_ceil(lines * (images * height * runs / BUSY_INVOCATIONS).clamp(least, most));
        let turns = height.div_ceil(lines * bands);
        let [apart, step] = if keeps_rows { [turns, 1] } else { [1, lines] };
        let params = SweepParams {
            turns: turns as u32,
            apart: apart as u32,
            step: step as u32,
            shift,
            columns: columns as u32,
            columns_reciprocal: reciprocal(columns, images * bands),
            bands: bands as u32,
            bands_reciprocal: reciprocal(bands, images),
            ..SweepParams::default()
        };
        (params, images * bands * columns)
    }

    /// Makes each lane a whole pixel, if the destination has a plane for each channel. The layout is then
    /// that of the first plane. Returns the planes, and the elements from each to the next.
    fn unroll_planes(&self, fused: &mut Fused, layout: &mut Layout) -> Option<(usize, i64)> {
        let choice = fused.operands.iter().find(|own| matches!(own.origin, Origin::Range { is_choice: true, .. }))?;
        let rank = layout.shape.len();
        let axis = (0..rank - 1).find(|&axis| choice.layout.strides[axis] != 0)?;
        let order: Vec<_> = (0..rank).filter(|&other| other != axis).chain([axis]).collect();
        let mut moved = fused.clone();
        moved.layouts().for_each(|layout| layout.permute(&order));
        *fused = moved.unrolled().filter(|_| !self.has_spread_channels(&moved))?;
        let planes = (layout.shape.remove(axis), layout.strides.remove(axis));
        simplify(layout, fused);
        Some(planes)
    }
}

/// Finds the samples whose totals across a row serve the next row of results too: those whose columns are the
/// same all the way down, and whose rows are the same all along a run.
fn mark_kept_rows(dispatch: &mut Dispatch, fused: &Fused) {
    let Dispatch { kernel, sources, .. } = dispatch;
    let swept = kernel.outer_axes - 1;
    for (number, sample) in fused.samples.iter().enumerate() {
        let mut calls = (0..kernel.steps.len()).filter(|&step| kernel.steps[step].func == Func::Sample(number as u8));
        let (Some(step), None) = (calls.next(), calls.next()) else { continue };
        // Whether an input is known to stay the same along the row, and downwards.
        let stays = |input: usize| match kernel.steps[usize::from(kernel.steps[step].args()[input - IMAGE])].func {
            Func::Const(_) => [true; 2],
            Func::Input(load) => {
                let source = kernel.loads[usize::from(load)].source;
                [kernel.sources[source].step == Some(0), sources[source].outer[swept] == 0]
            }
            _ => [false; 2],
        };
        let is_kept = [IMAGE, CHANNEL].map(stays) == [[true; 2]; 2]
            && stays(COORDINATES[0])[0]
            && stays(COORDINATES[1])[1]
            && sample.sampler.extra == Extra::Unused
            && sample.sampler.axes.iter().all(|taps| taps.turns.is_none())
            && sample.source.served.is_none();
        let are_reversed = sample.sampler.axes[0].is_reversed;
        kernel.samples[number].kept_rows = is_kept.then_some(KeptRows { step, are_reversed });
    }
}
