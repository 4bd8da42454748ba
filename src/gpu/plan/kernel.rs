//! What the planner hands to a device: kernels, and dispatches of them.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{FamilyParams, Grid, ObjectKernel, SourceParams, WalkParams};
use crate::{
    base::dtype::Ty,
    fuse::{Guards, Magnitude},
    graph::{Fold, Func, Step, TableFunc, UserFunction, sampler::Extra},
};

/// The most bytes that one instruction reads or stores.
pub(crate) const CHUNK_BYTES: usize = 16;
pub(crate) const WORKGROUP_SIZE: usize = 256;
/// A read brings at least so many bytes into the cache.
pub(crate) const SECTOR_BYTES: usize = 32;
/// The longest last axis that a kernel treats as the channels of a pixel.
pub(crate) const MAX_CHANNELS: usize = 16;

/// The most steps, summed over lanes, that a shader writes out rather than loops over.
pub(crate) const MAX_UNROLLED: usize = 1024;

/// The most results that one workgroup of [`Family::ReduceAlong`] folds together: the channels of a pixel.
pub(crate) const MAX_GROUP_RESULTS: usize = 4;

/// Everything that a pipeline depends on. Sizes, offsets and scalars are not here.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
    pub family: Family,
    /// Elements in a run: what an invocation evaluates at once. Pixels, if the last step is [`Func::Channels`].
    pub lanes: usize,
    /// Axes outside the row that runs lie along.
    pub outer_axes: usize,
    /// Elements per pixel of a row; 1 where no source needs to know.
    pub channels: usize,
    /// Whether a run can start in the middle of a pixel.
    pub phased: bool,
    /// Read-only storage bindings.
    pub bindings: usize,
    /// How many [`SourceParams`] it has. Those of `sources` come first.
    pub source_params: usize,
    pub sources: SmallVec<[Source; 4]>,
    pub loads: SmallVec<[Load; 4]>,
    pub tables: Vec<Table>,
    pub samples: Vec<Sample>,
    pub filters: Vec<Filter>,
    pub steps: SmallVec<[Step; 12]>,
    /// What is known of each step's values.
    pub magnitudes: SmallVec<[Magnitude; 16]>,
    pub functions: Vec<Arc<UserFunction>>,
    /// The steps of its [`Tabulated`](crate::fuse::Tabulated) if it has one, and that table's channels.
    /// Their constants follow those of `steps`.
    pub entries: Option<(Vec<Step>, usize)>,
}

impl Kernel {
    /// Whether it is a skewed sweep whose lanes are cut by words, and that has none to spare.
    fn lacks_spare_lanes(&self) -> bool {
        let Family::Sweep { advance, is_skewed: true, is_planar: false } = self.family else { return false };
        self.lanes == advance && !(self.group() * self.evaluated().1.size()).is_multiple_of(4)
    }

    /// Whether its runs then get the end of their last word from the next run.
    pub fn has_helpers(&self) -> bool {
        self.lacks_spare_lanes() && !self.filters.is_empty()
    }

    /// Whether they start a few lanes early instead, with a word.
    pub fn starts_early(&self) -> bool {
        self.lacks_spare_lanes() && self.filters.is_empty()
    }

    /// The size of a workgroup of strips. With helpers, all of it waits at a barrier in each turn, and so it is small.
    pub fn strip_threads(&self) -> usize {
        const FEW: usize = 64;
        let needs_all = self.entries.is_some() || self.filters.iter().any(|filter| filter.is_deep);
        if self.has_helpers() && !needs_all { FEW } else { WORKGROUP_SIZE }
    }

    /// The step that runs hold, and its type: the last one, or the terms of a reduction.
    pub fn evaluated(&self) -> (usize, Ty) {
        let total = self.steps.iter().find(|step| step.func == Func::Total);
        let step = total.map_or(self.steps.len() - 1, |total| total.args()[0].into());
        (step, self.steps[step].ty)
    }

    /// The elements that each lane gives.
    pub fn group(&self) -> usize {
        self.steps.last().filter(|step| step.func == Func::Channels).map_or(1, |step| step.args().len())
    }

    /// Where a channel of a lane lies among the elements of its run.
    pub fn place(&self, lane: usize, channel: usize) -> usize {
        match self.family {
            Family::Sweep { is_planar: true, .. } => channel * self.plane_lanes() + lane,
            _ => lane * self.group() + channel,
        }
    }

    /// The lanes, and the padding that fills their last word.
    fn plane_lanes(&self) -> usize {
        self.lanes.next_multiple_of(4usize.div_ceil(self.evaluated().1.size()))
    }

    pub fn run_words(&self) -> usize {
        ((self.place(self.lanes - 1, self.group() - 1) + 1) * self.evaluated().1.size()).div_ceil(4)
    }

    /// The steps that run, in all its functions.
    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        let routines =
            self.samples.iter().flat_map(Sample::routines).chain(self.filters.iter().flat_map(Filter::routines));
        self.steps
            .iter()
            .chain(self.entries.iter().flat_map(|(steps, _)| steps))
            .chain(routines.flat_map(|routine| &routine.steps))
    }

    /// The bytes of a run's values.
    pub fn run_bytes(&self) -> usize {
        self.lanes * self.group() * self.evaluated().1.size()
    }
}

/// What a kernel does with the runs that it evaluates.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    /// Stores them.
    #[default]
    Map,
    /// Stores them, going down. Runs start `advance` lanes apart, and overlap if rows may start within a word.
    /// If it is planar, the elements of a lane go to as many planes, rather than side by side.
    Sweep { advance: usize, is_skewed: bool, is_planar: bool },
    /// Has no steps to evaluate: it copies tiles of pixels, swapping two axes. If it is `skewed`,
    /// rows may start and end at any byte.
    Transpose { skewed: bool },
    /// Folds the lanes of many runs into this many results per workgroup, which they go to in turn.
    ReduceAlong(Fold, usize),
    /// Folds many runs into one, lane by lane.
    ReduceAcross(Fold),
    /// Counts each value.
    Count(Counters),
    /// Adds them up one by one, starting from its last table if it `has_starts`.
    Scan { sums: Sums, has_starts: bool },
    /// Has no steps either: it is one of the stages that go from pixels to objects.
    Objects(ObjectKernel),
}

/// What a scan stores.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Sums {
    /// The sum through each term.
    Inclusive,
    /// The sum before each term.
    Exclusive,
    /// The sum of each block.
    Totals,
}

/// The widest chunks that a run of this many bytes is made of. A run of several is staged in workgroup memory.
pub(crate) fn chunk_bytes(run_bytes: usize) -> usize {
    1 << run_bytes.trailing_zeros().min(CHUNK_BYTES.ilog2())
}

/// Where a kernel counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Counters {
    /// In this many words of workgroup memory, which hold all the bins and one more.
    Local(usize),
    /// Likewise for a window of the bins; other dispatches take the rest.
    Window(usize),
    /// In the destination.
    Global,
}

/// A way of reading a run, which loads from neighbouring channels share.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Source {
    pub feed: Feed,
    pub ty: Ty,
    /// Whether it steps by pixel and by channel, rather than evenly along the row.
    pub periodic: bool,
    /// Elements from one pixel (or element) to the next, if few; otherwise a parameter.
    pub step: Option<i8>,
    /// What the byte address of a run's first element is a multiple of.
    pub alignment: u8,
    pub guards: Guards,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Feed {
    Storage(usize),
    /// A short list among the parameters.
    Params,
    /// The run that the invocation is about to overwrite.
    Destination,
    /// The results of the filter of this number.
    Filter(usize),
    /// No memory: the position itself.
    Position,
    /// No memory: all bits set where the position lies between two bounds.
    Range,
    /// A range that depends on the channel alone, as a repeating pattern of bits.
    ChannelRange,
}

/// Packed elements that steps read at any position.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Table {
    pub func: TableFunc,
    /// Whether it is a part of a longer table, and so gives zero at the positions that it lacks.
    pub is_window: bool,
    /// The number of its parameters.
    pub params: usize,
    pub binding: usize,
    pub ty: Ty,
}

/// What a [`Sample`](crate::fuse::Sample) is to a pipeline.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Sample {
    /// The rows, then the columns.
    pub axes: [Taps; 2],
    pub extra: Extra,
    pub image: Image,
    /// If it reads a tile: the first of the two constants that bound what the tile serves.
    pub served: Option<usize>,
    pub kept_rows: Option<KeptRows>,
}

/// What a [`Source`](crate::fuse::Source) is to a pipeline.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Image {
    /// It gives the channels of a tap, from its loads.
    pub pixel: Routine,
    /// For each load: its window, and its distance in bytes from that window's start.
    pub loads: Vec<(usize, usize)>,
    pub windows: Vec<Window>,
    /// The number of its first window's parameters.
    pub first_window: usize,
    pub is_paired: [bool; 2],
}

/// Says that a sweep can keep a sample's totals across rows from one turn to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct KeptRows {
    /// The step that calls the sample.
    pub step: usize,
    /// Whether its first tap is the lowest.
    pub are_reversed: bool,
}

impl Sample {
    /// Whether its result is a [`Func::Byte`].
    pub fn ends_in_byte(&self) -> bool {
        let combine = &self.axes[0].combine;
        matches!(combine.steps[usize::from(combine.results[0])].func, Func::Byte(_))
    }

    pub fn routines(&self) -> impl Iterator<Item = &Routine> {
        self.axes.iter().flat_map(|taps| [&taps.find, &taps.combine]).chain([&self.image.pixel])
    }
}

/// See [`Taps`](crate::graph::sampler::Taps).
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Taps {
    pub count: usize,
    pub find: Routine,
    pub combine: Routine,
    pub has_turns: bool,
}

/// What a [`Filter`](crate::fuse::Filter) is to a pipeline.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Filter {
    /// The type of its results, and the consecutive columns of them that a run takes.
    pub ty: Ty,
    pub lanes: usize,
    pub image: Image,
    /// Whether its window has several images.
    pub is_deep: bool,
    /// The first of the [`SourceParams`] of its coordinates, and the first of its entries among the constants.
    pub first_source: usize,
    pub first_entry: usize,
    pub core: Core,
    /// Empty if a stencil is sure not to need them.
    pub passes: Vec<Pass>,
}

impl Filter {
    /// The channels of each column.
    pub fn group(&self) -> usize {
        self.image.pixel.results.len()
    }

    fn routines(&self) -> impl Iterator<Item = &Routine> {
        let stencil = if let Core::Stencil(stencil) = &self.core { Some(&stencil.routine) } else { None };
        self.passes.iter().flat_map(|pass| &pass.routines).chain(stencil).chain([&self.image.pixel])
    }
}

/// How a filter computes a run.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Core {
    Stencil(Box<Stencil>),
    /// By its passes, for all lanes at once.
    Runs,
    /// By its passes, in a loop over the lanes.
    Lanes,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Stencil {
    /// The entry of each constant has it as a float in its third word, and as a pair in its fourth.
    pub routine: Routine,
    pub held: Vec<Held>,
    pub depth: usize,
    pub width: usize,
    pub spacing: usize,
}

/// How a register holds a step of a stencil.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Held {
    /// As any lane does, at one column or for all.
    Lane,
    Uniform,
    /// The integers at two columns, in its halves.
    Pair,
    /// An integer as an f32.
    Float,
}

/// See [`Pass`](crate::graph::filter::Pass).
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Pass {
    /// The table that has its turns.
    pub table: u8,
    pub weights: usize,
    /// `start`, `step`, `renew` and `close`.
    pub routines: [Routine; 4],
}

/// Steps that are a function of their own. Their tables have the kernel's numbers.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Routine {
    pub steps: SmallVec<[Step; 12]>,
    pub magnitudes: SmallVec<[Magnitude; 16]>,
    pub results: Vec<u8>,
    /// Where its constants start among the kernel's.
    pub first_constant: usize,
}

/// A stretch of memory that has some loads of a tap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Window {
    pub binding: usize,
    pub ty: Ty,
    /// If one read covers all the taps of a turn: the bytes from each to the next.
    pub step: Option<usize>,
    /// If all lines of a stencil start alike within a word or a chunk: the bytes of that, and those before a line.
    pub alignment: Option<(usize, usize)>,
}

/// One operand of the steps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Load {
    pub source: usize,
    /// Elements from the source's position to each channel, if few; otherwise they are
    /// multiples of a parameter.
    pub picks: Option<[i8; MAX_CHANNELS]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Binding {
    pub buffer: usize,
    pub offset: u64,
    pub size: u64,
}

impl Binding {
    /// Where an element of the buffer lies in the binding.
    pub fn element(self, in_buffer: i64, ty: Ty) -> i32 {
        (in_buffer - (self.offset / ty.size() as u64) as i64) as i32
    }
}

#[derive(Debug)]
pub(crate) struct Dispatch {
    pub kernel: Kernel,
    /// The destination, then the kernel's read-only bindings.
    pub bindings: SmallVec<[Binding; 4]>,
    pub grid: Grid,
    pub walk: WalkParams,
    pub family: FamilyParams,
    pub sources: SmallVec<[SourceParams; 4]>,
    /// One entry per constant, then the lists.
    pub data: SmallVec<[[u32; 4]; 6]>,
    /// Its instructions at worst, over all lanes.
    pub work: u64,
}

impl Dispatch {
    /// The bytes of all the values that it evaluates or copies.
    pub fn bytes(&self) -> u64 {
        self.walk.span as u64 * (self.kernel.group() * self.kernel.evaluated().1.size()) as u64
    }

    /// Whether it pays to run its workgroups from last to first. Their order never changes a result.
    pub fn may_reverse(&self) -> bool {
        use FamilyParams::*;
        match self.family {
            Map(_) | Sweep(_) | Transpose(_) | Reduce(_) | Count(_) => true,
            // A filter's slow strips at the edges have to start first.
            Strips(_) | Scan(_) | Objects(_) => false,
        }
    }

    /// Appends the parameters, as `Params` in `shaders/families/params.wgsl` has them.
    pub fn write_params(&self, is_reversed: bool, out: &mut Vec<u8>) {
        // WGSL has no empty arrays.
        let none = [SourceParams::default()];
        let sources = if self.sources.is_empty() { &none } else { &self.sources[..] };
        let grid = Grid { reversed: if is_reversed { self.grid.groups } else { 0 }, ..self.grid };
        out.extend_from_slice(bytemuck::bytes_of(&grid));
        out.extend_from_slice(bytemuck::bytes_of(&self.walk));
        out.extend_from_slice(self.family.bytes());
        out.extend_from_slice(bytemuck::cast_slice(sources));
        out.extend_from_slice(bytemuck::cast_slice(&self.data));
    }
}
