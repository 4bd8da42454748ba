//! What the planner hands to a device: kernels, and the parameters of each run of one.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use smallvec::SmallVec;

use crate::{
    base::{dtype::Ty, layout::MAX_RANK},
    fuse::{Guards, Magnitude},
    graph::{Fold, Func, Step, TableFunc, UserFunction},
};

/// The bytes of the destination that one invocation owns.
pub(crate) const CHUNK_BYTES: usize = 16;
pub(crate) const WORKGROUP_SIZE: usize = 256;
const MAX_GRID_WIDTH: usize = 65535;
/// The longest last axis that a kernel treats as the channels of a pixel.
pub(crate) const MAX_CHANNELS: usize = 16;
/// The most bytes of parameters, and the size of their binding.
pub(crate) const PARAMS_BYTES: usize = 8192;

/// Everything that a pipeline depends on. Sizes, offsets and scalars are not here.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Kernel {
    pub family: Family,
    /// Elements in a run: what an invocation evaluates at once.
    pub lanes: usize,
    /// Axes outside the row that runs lie along.
    pub outer_axes: usize,
    /// Elements per pixel of a row; 1 where no source needs to know.
    pub channels: usize,
    /// Whether a run can start in the middle of a pixel.
    pub phased: bool,
    /// Read-only storage bindings.
    pub bindings: usize,
    pub sources: SmallVec<[Source; 4]>,
    pub loads: SmallVec<[Load; 4]>,
    /// Their parameters follow the sources'.
    pub tables: Vec<Table>,
    pub steps: SmallVec<[Step; 12]>,
    /// What is known of each step's values.
    pub magnitudes: SmallVec<[Magnitude; 16]>,
    pub functions: Vec<Arc<UserFunction>>,
}

impl Kernel {
    /// The step that runs hold, and its type: the last one, or the terms of a reduction.
    pub fn evaluated(&self) -> (usize, Ty) {
        let total = self.steps.iter().find(|step| step.func == Func::Total);
        let step = total.map_or(self.steps.len() - 1, |total| total.args()[0].into());
        (step, self.steps[step].ty)
    }
}

/// What a kernel does with the runs that it evaluates.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) enum Family {
    /// Stores them.
    #[default]
    Map,
    /// Has no steps to evaluate: it copies tiles of pixels, swapping two axes.
    Transpose,
    /// Folds the lanes of many runs into this many results per workgroup, which they go to in turn.
    ReduceAlong(Fold, usize),
    /// Folds many runs into one, lane by lane.
    ReduceAcross(Fold),
    /// Counts each value, first in workgroup memory if it is `local`.
    Count { local: bool },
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
    /// The chunk that the invocation is about to overwrite.
    Destination,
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
    pub binding: usize,
    pub ty: Ty,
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

#[derive(Debug)]
pub(crate) struct Dispatch {
    pub kernel: Kernel,
    /// The destination, then the kernel's read-only bindings.
    pub bindings: SmallVec<[Binding; 4]>,
    pub header: Header,
    pub sources: SmallVec<[SourceParams; 4]>,
    /// One entry per constant, then the lists.
    pub data: SmallVec<[[u32; 4]; 6]>,
}

/// What `divide_by` in `shaders/families/params.wgsl` needs for quotients up to `most`.
pub(crate) fn reciprocal(divisor: usize, most: usize) -> u32 {
    if most < 1 << 19 { (((1.0 - 2f64.powi(-20)) / divisor as f64) as f32).to_bits() } else { 0 }
}

impl Header {
    /// Folds the workgroups into a grid with as few to spare as possible: idle ones cost time.
    pub fn set_groups(&mut self, groups: usize) {
        (self.groups, self.grid_width) = (groups as u32, groups.div_ceil(groups.div_ceil(MAX_GRID_WIDTH)) as u32);
    }
}

/// Declares a struct that `shaders/families/params.wgsl` also has. A test compares the two.
macro_rules! shared_struct {
    ($(#[$doc:meta])* $name:ident { $($field:ident: $ty:ty,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
        #[repr(C)]
        pub(crate) struct $name {
            $(pub $field: $ty,)*
        }

        #[cfg(test)]
        impl $name {
            pub const OFFSETS: &[(&str, usize)] = &[$((stringify!($field), std::mem::offset_of!(Self, $field)),)*];
        }
    };
}

shared_struct! {
    /// The fields are described in `shaders/families/params.wgsl`.
    Header {
        axes: [[i32; 4]; MAX_RANK],
        span: i32,
        row: i32,
        lead: i32,
        origin: i32,
        tile_pitch: u32,
        tile_shift: u32,
        tile_band: u32,
        tile_columns: u32,
        tile_reciprocals: [u32; 2],
        terms: u32,
        outputs: u32,
        first_bin: u32,
        groups: u32,
        grid_width: u32,
        zero: u32,
        turns: u32,
        padding: [u32; 3],
    }
}

shared_struct! {
    /// The fields are described in `shaders/families/params.wgsl`.
    SourceParams {
        offset: i32,
        last: u32,
        pixel: i32,
        channel: i32,
        outer: [i32; MAX_RANK],
        bounds: [i32; 2],
    }
}
