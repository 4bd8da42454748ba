//! Plans kernels that filter. They are sweeps, which go along the rows of their filters and down the columns.

pub(super) mod columns;
mod describe;
mod forms;
mod holding;
mod strips;
mod tiles;

pub(super) use self::forms::may_doubt;
use super::{Planner, binding::halve, sweep::Rows, walk::simplify};
use crate::{
    base::layout::MAX_RANK,
    fuse::{Fused, Guards, Operand, Origin},
    graph::{Place, sampler::MAX_GROUP},
};

/// The rows that a strip takes, however small the image.
const FEW_TURNS: usize = 4;
/// The most columns from one lane to the next, and between two loads of a lane.
const MAX_STEP: i64 = 4;

/// How a sweep's lanes lie among the results of a filter.
struct Course {
    /// The image, row and column of its first lane's first load, and what each axis of the walk adds to them.
    start: [i64; 3],
    strides: Vec<[i64; 3]>,
    /// The columns that the loads of a lane span.
    columns: usize,
}

impl Course {
    /// `None` if the loads are too far apart to share a run, or go across the channels of a group.
    fn of(fused: &Fused, number: usize) -> Option<Self> {
        let (part, mut loads) = (fused.filters[number].part, loads_of(fused, number));
        let strides = |load: &Operand| {
            let axes = load.layout.shape.iter().zip(&load.layout.strides);
            axes.map(|(&extent, &stride)| part.coordinates(if extent > 1 { stride } else { 0 })).collect::<Vec<_>>()
        };
        let first = loads.clone().min_by_key(|load| load.layout.offset)?;
        let ([image, row, column, _], all) = (part.coordinates(first.layout.offset), strides(first));
        let columns = loads.try_fold(1, |columns, load| {
            let own = part.coordinates(load.layout.offset);
            let is_beside = own[..2] == [image, row] && own[2] - column < MAX_STEP && strides(load) == all;
            (is_beside && part.has_within_reach(&load.layout)).then(|| columns.max((own[2] - column) as usize + 1))
        })?;
        let strides = all.iter().map(|&[image, row, column, channel]| (channel == 0).then_some([image, row, column]));
        Some(Self { start: [image, row, column], strides: strides.collect::<Option<_>>()?, columns })
    }

    /// The columns from one lane to the next.
    fn step(&self) -> usize {
        self.strides[self.strides.len() - 1][2].max(1) as usize
    }

    /// The columns of a run with so many lanes.
    fn span(&self, lanes: usize) -> usize {
        (lanes - 1) * self.step() + self.columns
    }
}

fn loads_of(fused: &Fused, number: usize) -> impl Iterator<Item = &Operand> + Clone {
    fused.operands.iter().filter(move |operand| operand.origin == Origin::Filter(number))
}

fn courses(fused: &Fused) -> Option<Vec<Course>> {
    (0..fused.filters.len()).map(|number| Course::of(fused, number)).collect()
}

impl Rows {
    /// Adds an axis of one index, some places before the end.
    fn add_axis(&mut self, from_end: usize, stride: i64) {
        for layout in self.fused.layouts().chain([&mut self.layout]) {
            let axis = layout.shape.len() - from_end;
            layout.shape.insert(axis, 1);
            layout.strides.insert(axis, stride);
        }
    }

    /// Whether the last axis goes along every filter's rows, and the one before it down their columns.
    fn directions(&self) -> Option<[bool; 2]> {
        let (courses, rank) = (courses(&self.fused)?, self.layout.shape.len());
        let goes_along = |course: &Course| matches!(course.strides[rank - 1], [0, 0, 1..=MAX_STEP]);
        let goes_down = |course: &Course| rank > 1 && course.strides[rank - 2] == [0, 1, 0];
        Some([courses.iter().all(goes_along), courses.iter().all(goes_down)])
    }
}

impl Planner<'_> {
    /// Whether a program that filters is a good sweep. If it is not, its filters should be stored first.
    pub(super) fn suits_filters(&self, fused: &Fused, destination: &Place) -> bool {
        let reads_old = fused.operands.iter().any(|operand| operand.origin == Origin::Buffer(destination.buffer));
        let is_good = |(rows, are_idle): (Rows, bool)| !are_idle && self.fits_loop_limit(&rows);
        fused.samples.is_empty() && !reads_old && self.arranged(fused.clone(), destination).is_some_and(is_good)
    }

    /// Stores a program that [suits](Self::suits_filters), or one that is a filter alone in packed pixels.
    pub(super) fn filter(&mut self, fused: Fused, destination: &Place) {
        let (rows, _) = self.arranged(fused, destination).expect("its loads share their runs");
        self.filter_rows(rows, destination);
    }

    /// A program as rows that a sweep can take, and whether that leaves most of each run or turn idle.
    fn arranged(&self, mut fused: Fused, destination: &Place) -> Option<(Rows, bool)> {
        let mut layout = destination.layout.clone();
        simplify(&mut layout, &mut fused);
        fused.tabulate(self.limits.f32.add_multiply);
        let mut rows = Rows { fused, layout, packed: 1, planes: None };
        self.unroll_channels(&mut rows, destination);
        rows.fused.operands.iter_mut().for_each(|operand| operand.guards = Guards::default());
        let shapes: Vec<_> = rows.fused.filters.iter().map(|filter| filter.part.shape).collect();
        let mut are_idle = false;
        if !rows.directions()?[0] {
            are_idle |= shapes.iter().any(|shape| shape[2] > MAX_GROUP);
            if rows.layout.shape.last() != Some(&1) {
                rows.add_axis(0, 1);
            }
        }
        if !rows.directions()?[1] {
            are_idle |= shapes.iter().any(|shape| shape[1] > 1);
            rows.add_axis(1, 0);
        }
        (rows.layout.shape.len() <= MAX_RANK).then_some((rows, are_idle))
    }

    /// Makes each lane a whole pixel, if a short axis of the walk has kept apart from the others.
    fn unroll_channels(&self, rows: &mut Rows, destination: &Place) {
        if let [channels @ 2..=MAX_GROUP] = rows.layout.shape[..] {
            rows.add_axis(1, channels as i64);
        }
        let Rows { fused, layout, .. } = rows;
        let is_short = |&axis: &usize| (2..=MAX_GROUP).contains(&layout.shape[axis]);
        let is_of_channels = |&axis: &usize| {
            let part = |operand: &Operand| {
                if let Origin::Filter(own) = operand.origin { Some(fused.filters[own].part) } else { None }
            };
            let mut strides =
                fused.operands.iter().filter_map(|own| Some(part(own)?.coordinates(own.layout.strides[axis])));
            strides.all(|stride| matches!(stride, [0, 0, -1..=1, _]))
        };
        let last = layout.shape.len() - 1;
        let planar =
            (0..last).filter(is_short).find(is_of_channels).filter(|_| !self.fuser.oversized(destination.buffer));
        let whole = |fused: &Fused| fused.unrolled_over(fused.operands[0].layout.shape[last]);
        if is_short(&last) && is_of_channels(&last) {
            rows.packed = self.unroll_by(fused, layout, whole);
        } else if let Some(axis) = planar {
            rows.planes = self.unroll_planes(fused, layout, axis, whole);
        }
    }

    /// Plans as many sweeps as the limits on bindings and on work take.
    fn filter_rows(&mut self, rows: Rows, destination: &Place) {
        let elements = rows.elements();
        let too_long = self.exceeds_binding(destination.buffer, destination.ty, &elements)
            || elements.count() > self.most_elements(&rows.fused);
        if let Some(misfit) = too_long.then_some(&rows.layout).or_else(|| self.misfit(&rows.fused)) {
            for (fused, layout) in halve(misfit, &rows.fused, &rows.layout) {
                self.filter_rows(Rows { fused, layout, ..rows }, destination);
            }
            return;
        }
        let courses = courses(&rows.fused).expect("the halves of a sweep are like it");
        let forms = self.forms(&rows, &courses);
        let mut dispatch = self.describe_sweep(&rows, destination, forms.advance);
        for (number, course) in courses.iter().enumerate() {
            self.add_filter(&mut dispatch, &rows.fused, number, course, forms.kinds[number]);
        }
        strips::deal(&mut dispatch, &rows, &courses, &forms);
        self.dispatches.push(dispatch);
    }
}
