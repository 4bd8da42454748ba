//! Plans the steps from pixels to objects. Their kernels evaluate no program: each takes a box of jobs, and reads packed arrays.

mod distance;
mod forest;
mod tables;

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::{Dispatch, Family, FamilyParams, Grid, Kernel, ObjectParams, Planner, WORKGROUP_SIZE, WalkParams};
use crate::{
    base::{
        dtype::Ty,
        error::{Result, ensure},
    },
    graph::{Func, Place, Step, objects::Objects},
};

/// The columns of a strip, and the bytes of its bits.
const STRIP: usize = 32;
const QUAD_BYTES: usize = 16;
const WORD_BYTES: usize = 4;

/// An entry point of `shaders/families/objects/`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ObjectKernel(pub &'static str);

/// A range on each axis, innermost first. The last only says which results are wanted, and adds no work.
type Jobs = [Range<usize>; 4];

fn flat(jobs: Range<usize>) -> Jobs {
    [jobs, 0..1, 0..1, 0..1]
}

fn count_of(jobs: &Jobs) -> usize {
    jobs[..3].iter().map(Range::len).product()
}

/// What lies side by side in a buffer.
#[derive(Clone, Copy)]
struct Items {
    buffer: usize,
    /// The bytes of each, and the items before the first.
    size: usize,
    offset: usize,
}

/// Some of those.
type Span = (Items, Range<usize>);

/// A kernel, and what its jobs cost.
#[derive(Clone, Copy)]
struct Task<'a> {
    entry_point: &'static str,
    params: ObjectParams,
    /// The instructions of a job, at worst.
    work: usize,
    /// The workgroups of some jobs, and what they reach: the destination first.
    groups: &'a dyn Fn(&Jobs) -> usize,
    reach: &'a dyn Fn(&Jobs) -> Vec<Span>,
}

fn an_invocation_each(jobs: &Jobs) -> usize {
    count_of(jobs).div_ceil(WORKGROUP_SIZE)
}

/// Packed images, as lines of strips.
#[derive(Clone, Copy)]
struct Batch {
    pixels: Items,
    images: usize,
    height: usize,
    width: usize,
    /// Those of a line.
    rows: usize,
}

impl Batch {
    fn strips(self) -> usize {
        self.width.div_ceil(STRIP)
    }

    fn lines(self) -> usize {
        self.height.div_ceil(self.rows)
    }

    fn all_strips(self) -> usize {
        self.images * self.lines() * self.strips()
    }

    fn params(self) -> ObjectParams {
        ObjectParams {
            images: self.images as u32,
            height: self.height as u32,
            width: self.width as u32,
            strips: self.strips() as u32,
            lines: self.lines() as u32,
            row_bits: self.rows.ilog2(),
            ..ObjectParams::default()
        }
    }

    /// The pixels of some whole rows of some images, and all between them.
    fn span(self, rows: Range<usize>, images: &Range<usize>) -> Range<usize> {
        let rows = between(&rows, images, self.height);
        rows.start * self.width..rows.end * self.width
    }
}

/// The positions from the first to the last of a box, whose inner axis has an extent.
fn between(inner: &Range<usize>, outer: &Range<usize>, extent: usize) -> Range<usize> {
    outer.start * extent + inner.start..(outer.end - 1) * extent + inner.end.min(extent)
}

fn scaled(range: &Range<usize>, factor: usize) -> Range<usize> {
    range.start * factor..range.end * factor
}

impl Planner<'_> {
    pub(super) fn objects(&mut self, index: usize, step: Objects, destination: Place) -> Result<()> {
        let (nodes, result) = (self.nodes, Items { buffer: destination.buffer, size: WORD_BYTES, offset: 0 });
        let (node, input) = (&nodes[index], self.fuser.table(nodes[index].inputs[0]));
        let [images, height, width] = nodes[node.inputs[0]].shape[..] else { unreachable!("it is a batch") };
        let pixels = Items { buffer: input.buffer, size: input.ty.size(), offset: input.offset as usize };
        let batch = Batch { pixels, images, height, width, rows: 1 };
        match step {
            Objects::Label(linking) => self.label(batch, linking, result),
            Objects::Hysteresis => self.hysteresis(batch, result),
            Objects::SquaredDistance => self.squared_distances(batch, result),
            Objects::Extents => self.extents(batch, destination, result),
            Objects::TileMoments => self.tile_moments(batch, result),
        }
    }

    fn items(&mut self, size: usize, len: usize) -> Items {
        Items { buffer: self.fuser.scratch(Ty::U8, &[len, size]).buffer, size, offset: 0 }
    }

    /// The bits of each strip.
    fn pack_bits(&mut self, batch: Batch) -> Result<Items> {
        let (bits, lines) = (self.items(QUAD_BYTES, batch.all_strips()), batch.lines());
        let start = |line: usize| (line / lines * batch.height + line % lines * batch.rows) * batch.width;
        let reach = |[strips, ..]: &Jobs| {
            let pixels = start(strips.start / batch.strips())..start(strips.end.div_ceil(batch.strips()));
            vec![(bits, strips.clone()), (batch.pixels, pixels)]
        };
        let (params, groups) = (batch.params(), &an_invocation_each);
        let task = Task { entry_point: "pack_bits_main", params, work: 8 * STRIP, groups, reach: &reach };
        self.run_task(task, flat(0..batch.all_strips())).map(|()| bits)
    }

    /// The most bytes that a binding is sure to reach.
    fn reachable_bytes(&self) -> usize {
        (self.limits.binding_bytes - 2 * self.limits.offset_alignment) as usize
    }

    /// Plans some jobs in their order, in as many dispatches as the limits on bindings and on work take.
    fn run_task(&mut self, task: Task, jobs: Jobs) -> Result<()> {
        let excess = |jobs: &Jobs| {
            let oversized = (task.reach)(jobs).into_iter().filter(|(items, _)| self.fuser.oversized(items.buffer));
            let bytes =
                oversized.map(|(items, range)| (range.len() * items.size).saturating_sub(self.reachable_bytes()));
            (
                bytes.sum::<usize>(),
                (count_of(jobs) as u64).saturating_mul(task.work as u64).saturating_sub(self.limits.work),
            )
        };
        let halves = |axis: usize| {
            let (mut halves, middle) = ([jobs.clone(), jobs.clone()], jobs[axis].start + jobs[axis].len().div_ceil(2));
            (halves[0][axis].end, halves[1][axis].start) = (middle, middle);
            halves
        };
        let long_axes = (0..jobs.len()).rev().filter(|&axis| jobs[axis].len() > 1);
        if excess(&jobs) != (0, 0)
            && let Some(halves) = long_axes.map(halves).min_by_key(|[first, _]| excess(first))
        {
            return halves.into_iter().try_for_each(|half| self.run_task(task, half));
        }
        ensure!(
            excess(&jobs).0 == 0,
            Shape,
            "eval",
            "an image of {} × {} has too long a side for this device, whose bindings have {} bytes",
            task.params.height,
            task.params.width,
            self.limits.binding_bytes
        );
        self.dispatches.push(self.describe_task(task, &jobs));
        Ok(())
    }

    fn describe_task(&self, task: Task, jobs: &Jobs) -> Dispatch {
        let (mut params, mut bindings, spans) = (task.params, SmallVec::new(), (task.reach)(jobs));
        (params.first, params.extents) =
            (jobs.clone().map(|own| own.start as u32), jobs.clone().map(|own| own.len() as u32));
        for ((items, range), origin) in spans.iter().zip(&mut params.origins) {
            let [start, end] = [range.start, range.end].map(|item| ((items.offset + item) * items.size) as i64);
            let binding = self.binding(items.buffer, Ty::U8, (start, end));
            // Indices wrap, which changes no difference between two of them.
            *origin = (binding.offset / items.size as u64).wrapping_sub(items.offset as u64) as u32;
            bindings.push(binding);
        }
        let kernel = Kernel {
            family: Family::Objects(ObjectKernel(task.entry_point)),
            bindings: bindings.len() - 1,
            steps: smallvec![Step::new(Func::Input(0), Ty::U8, &[])],
            ..Kernel::default()
        };
        Dispatch {
            kernel,
            bindings,
            grid: Grid::of((task.groups)(jobs)),
            walk: WalkParams { span: (spans[0].1.len() * spans[0].0.size) as i32, ..WalkParams::default() },
            family: FamilyParams::Objects(params),
            sources: SmallVec::new(),
            data: SmallVec::new(),
            work: count_of(jobs) as u64 * task.work as u64,
        }
    }
}
