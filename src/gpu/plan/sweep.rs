//! Plans sweeps, in which an invocation keeps to its columns and goes down. Kernels that sample or filter are such.

use super::{
    CHUNK_BYTES, Dispatch, Family, FamilyParams, Grid, KeptRows, Planner, Sample, SweepParams, WORKGROUP_SIZE,
    WalkParams,
    map::BUSY_INVOCATIONS,
    reciprocal,
    walk::{NEAR, Walk, packed_channels, simplify},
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
/// With more lanes, a few spare ones cost less than a barrier.
const MAX_HELPED_LANES: usize = 8;
/// A run that starts with a word starts up to this many lanes before its own first.
const MAX_EARLY_LANES: usize = 3;
/// The taps of a linear sampler: two rows of two.
const LINEAR_TAPS: usize = 4;

/// A simplified program and its destination, whose last two axes a sweep goes down and along.
pub(super) struct Rows {
    pub fused: Fused,
    /// It counts in lanes.
    pub layout: Layout,
    /// The elements that a lane stores side by side.
    pub packed: usize,
    /// If a lane stores to several planes: how many, and the elements from each to the next.
    pub planes: Option<(usize, i64)>,
}

impl Rows {
    /// The bytes that a lane has in one plane.
    pub fn lane_bytes(&self) -> usize {
        self.packed * self.fused.ty().size()
    }

    fn group(&self) -> usize {
        self.planes.map_or(self.packed, |(planes, _)| planes)
    }

    /// The destination, with a last axis for the elements of a lane.
    pub fn elements(&self) -> Layout {
        let mut layout = self.layout.clone();
        layout.strides.iter_mut().chain([&mut layout.offset]).for_each(|lanes| *lanes *= self.packed as i64);
        layout.shape.push(self.group());
        layout.strides.push(self.planes.map_or(1, |(_, stride)| stride));
        layout
    }

    /// The fewest lanes that fill whole words.
    pub fn least_advance(&self) -> usize {
        4 >> self.lane_bytes().trailing_zeros().min(2)
    }

    fn is_skewed(&self, advance: usize) -> bool {
        let (layout, last) = (&self.layout, self.layout.shape.len() - 1);
        let starts = [layout.offset, self.planes.map_or(0, |(_, stride)| stride), layout.shape[last] as i64];
        layout.strides[..last].iter().chain(&starts).any(|lanes| lanes % advance as i64 != 0)
    }

    /// Whether a row's whole words may end within the next run.
    fn has_cut_words(&self, advance: usize) -> bool {
        self.is_skewed(advance) && !self.lane_bytes().is_multiple_of(4)
    }

    /// Whether each run then gets the rest of such a word from the next. That suits the costly lanes of filters.
    pub fn has_helpers(&self, advance: usize) -> bool {
        self.has_cut_words(advance)
            && !self.fused.filters.is_empty()
            && self.planes.is_none()
            && advance <= MAX_HELPED_LANES
    }

    /// Whether its neighbours may read in any direction.
    fn is_warp(&self) -> bool {
        self.fused.samples.iter().any(|sample| sample.sampler.axes[0].find.program.steps[0].ty.is_float())
    }

    /// Whether it has so few taps, so far apart, that a row of results shares little with the next.
    fn shares_few_rows(&self) -> bool {
        let ([only], [.., height, _]) = (&self.fused.samples[..], &self.layout.shape[..]) else { return false };
        only.sampler.taps() <= LINEAR_TAPS && 3 * only.source.extents[0] > 4 * height
    }

    /// Whether its runs start a few lanes early instead, with a word. An invocation's rows then have to start alike,
    /// and so it can keep none for the next.
    fn starts_early(&self, advance: usize) -> bool {
        let meets_words = self.lane_bytes() % 2 == 1 || self.fused.ty().size() > 1;
        self.has_cut_words(advance)
            && (self.is_warp() || self.shares_few_rows())
            && self.planes.is_none()
            && meets_words
    }

    /// The lanes of runs that start so many apart. A row's first whole word can start with a word's last element.
    pub fn lanes(&self, advance: usize) -> usize {
        let has_spare = self.has_cut_words(advance) && !self.has_helpers(advance) && !self.starts_early(advance);
        advance + if has_spare { (4 - self.fused.ty().size()).div_ceil(self.lane_bytes()) } else { 0 }
    }
}

/// How a sweep's invocations share its rows.
struct Pace {
    /// A workgroup is up to `1 << shift` invocations wide.
    shift: u32,
    /// The turns of each, which are as many as leave a device busy.
    least: usize,
    most: usize,
    /// Whether each has to take consecutive rows.
    keeps_rows: bool,
}

impl Pace {
    /// Gives a sweep of a layout its workgroups.
    fn apply(&self, dispatch: &mut Dispatch, layout: &Layout) {
        let (Family::Sweep { advance, .. }, FamilyParams::Sweep(params), [images @ .., height, row]) =
            (dispatch.kernel.family, &mut dispatch.family, &layout.shape[..])
        else {
            unreachable!("it is a sweep")
        };
        let early = if dispatch.kernel.starts_early() { MAX_EARLY_LANES } else { 0 };
        let (images, runs) = (count(images), (row + early).div_ceil(advance));
        let shift = self.shift.min(runs.next_power_of_two().ilog2());
        let (lines, columns) = (WORKGROUP_SIZE >> shift, runs.div_ceil(1 << shift));
        let bands = height.div_ceil(lines * (images * height * runs / BUSY_INVOCATIONS).clamp(self.least, self.most));
        let turns = height.div_ceil(lines * bands);
        let [apart, step] = if self.keeps_rows { [turns, 1] } else { [1, lines] };
        *params = SweepParams {
            turns: turns as u32,
            apart: apart as u32,
            step: step as u32,
            shift,
            columns: columns as u32,
            columns_reciprocal: reciprocal(columns, images * bands),
            bands: bands as u32,
            bands_reciprocal: reciprocal(bands, images),
            ..*params
        };
        dispatch.grid = Grid::of(images * bands * columns);
    }
}

impl Planner<'_> {
    /// The dispatch of a simplified program that samples. `None` if it reads what it overwrites, or has no rows.
    pub(super) fn sweep(&self, fused: &Fused, destination: &Place) -> Option<Dispatch> {
        let &Place { buffer, ty, .. } = destination;
        if fused.samples.is_empty() || fused.operands.iter().any(|operand| operand.origin == Origin::Buffer(buffer)) {
            return None;
        }
        let (mut fused, mut layout) = (fused.clone(), destination.layout.clone());
        let packed = self.unroll(&mut fused, &mut layout);
        let planar = planar_choice(&fused).filter(|_| packed == 1);
        let planes = planar.and_then(|axis| self.unroll_planes(&mut fused, &mut layout, axis, Fused::unrolled));
        // What an invocation keeps must not depend on the row that it was read in.
        fused.operands.iter_mut().for_each(|operand| operand.guards = Guards::default());
        let rows = Rows { fused, layout, packed, planes };

        let has_few_taps = rows.fused.samples.iter().all(|sample| sample.sampler.taps() <= FEW_TAPS);
        let most = if rows.group() * ty.size() == 1 && has_few_taps { 2 * MAX_SAMPLE_LANES } else { MAX_SAMPLE_LANES };
        let advance = 1 << (CHUNK_BYTES / rows.lane_bytes()).clamp(1, most).ilog2();
        let has_long_loops = self.limits.short_loops
            && !has_few_taps
            && rows.lanes(advance) * rows.group() > MAX_SAMPLE_LANES * MAX_GROUP;
        let has_rows =
            rows.layout.shape.len() > 1 && packed_channels(&rows.layout).is_none_or(|own| own > NEAR as usize);
        if has_long_loops || !has_rows || advance < rows.least_advance() {
            return None;
        }
        let mut dispatch = self.describe_sweep(&rows, destination, advance);
        if !rows.starts_early(advance) {
            mark_kept_rows(&mut dispatch, &rows.fused);
        }
        self.pace_of_samples(&dispatch.kernel.samples, has_few_taps, rows.is_warp()).apply(&mut dispatch, &rows.layout);
        Some(dispatch)
    }

    /// The sweep of some rows of a buffer, whose runs start so many lanes apart. It still lacks its workgroups.
    pub(super) fn describe_sweep(&self, rows: &Rows, &Place { buffer, ty, .. }: &Place, advance: usize) -> Dispatch {
        let (layout, elements, lane_bytes) = (&rows.layout, rows.elements(), rows.lane_bytes());
        let (binding, is_skewed) = (self.binding(buffer, ty, elements.span()), rows.is_skewed(advance));
        let (&row, outer) = layout.shape.split_last().expect("it has rows");
        let walk = Walk {
            family: Family::Sweep { advance, is_skewed, is_planar: rows.planes.is_some() },
            layout,
            lanes: rows.lanes(advance),
            group: rows.group(),
            deep_pixels: false,
            on_grid: !is_skewed,
            destination: binding,
        };
        let params = SweepParams {
            origin: binding.element(elements.offset, ty) * ty.size() as i32,
            row_bytes: (row * lane_bytes) as i32,
            plane_bytes: rows.planes.map_or(0, |(_, stride)| stride * ty.size() as i64) as i32,
            ..SweepParams::default()
        };
        let mut dispatch = self.describe(&rows.fused, &walk, FamilyParams::Sweep(params), 1);
        dispatch.walk = WalkParams { span: layout.count() as i32, row: row as i32, ..WalkParams::default() };
        for (axis, &extent) in outer.iter().enumerate() {
            dispatch.walk.axes[axis] = [extent as i32, 0, (layout.strides[axis] * lane_bytes as i64) as i32, 0];
        }
        dispatch
    }

    fn pace_of_samples(&self, samples: &[Sample], has_few_taps: bool, is_warp: bool) -> Pace {
        let keeps_rows = samples.iter().any(|sample| sample.kept_rows.is_some());
        let (least, most) = match (self.limits.short_loops, keeps_rows) {
            (true, true) if has_few_taps => (FEW_TURNS, FEW_TURNS),
            (true, _) => (1, 1),
            (false, true) => (FEW_TURNS, MAX_TURNS),
            (false, false) => (1, FEW_TURNS),
        };
        Pace { shift: if is_warp { NARROW_SHIFT } else { WIDE_SHIFT }, least, most, keeps_rows }
    }

    /// Makes each lane a whole pixel, where an axis has a plane for each channel and `whole` gives a pixel's program.
    /// The layout is then that of the first plane. Returns the planes, and the elements from each to the next.
    pub(super) fn unroll_planes(
        &self,
        fused: &mut Fused,
        layout: &mut Layout,
        axis: usize,
        whole: impl Fn(&Fused) -> Option<Fused>,
    ) -> Option<(usize, i64)> {
        let order: Vec<_> = (0..layout.shape.len()).filter(|&other| other != axis).chain([axis]).collect();
        let mut moved = fused.clone();
        moved.layouts().for_each(|layout| layout.permute(&order));
        *fused = whole(&moved).filter(|_| !self.has_spread_channels(&moved))?;
        let planes = (layout.shape.remove(axis), layout.strides.remove(axis));
        simplify(layout, fused);
        Some(planes)
    }
}

/// The axis, other than the last, by which a program chooses between the values of channels.
fn planar_choice(fused: &Fused) -> Option<usize> {
    let choice = fused.operands.iter().find(|own| matches!(own.origin, Origin::Range { is_choice: true, .. }))?;
    (0..choice.layout.shape.len() - 1).find(|&axis| choice.layout.strides[axis] != 0)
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
