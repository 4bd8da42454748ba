//! The run-time parameters of a dispatch. `shaders/families/` has the same structs, and describes
//! their fields. Each is padded to a multiple of 16 bytes, as a uniform buffer requires.

use bytemuck::{Pod, Zeroable};

use crate::base::layout::MAX_RANK;

/// The most bytes of parameters, and the size of their binding.
pub(crate) const PARAMS_BYTES: usize = 8192;
const MAX_GRID_WIDTH: usize = 65535;

/// Declares structs that the shaders also have. A test compares the two.
macro_rules! shared_structs {
    ($($name:ident { $($field:ident: $ty:ty),* $(,)? })*) => {
        $(
            #[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
            #[repr(C)]
            pub(crate) struct $name {
                $(pub $field: $ty,)*
            }
        )*

        /// Each struct's name, size, and fields with their offsets.
        #[cfg(test)]
        pub(crate) const SHARED_STRUCTS: &[(&str, usize, &[(&str, usize)])] = &[$((
            stringify!($name),
            size_of::<$name>(),
            &[$((stringify!($field), std::mem::offset_of!($name, $field))),*],
        )),*];
    };
}

shared_structs! {
    Grid { groups: u32, width: u32, zero: u32, other_zero: u32, reversed: u32, padding: [u32; 3] }
    WalkParams { axes: [[i32; 4]; MAX_RANK], span: i32, row: i32, lead: i32, padding: u32 }
    SourceParams { offset: i32, last: u32, pixel: i32, channel: i32, outer: [i32; MAX_RANK], bounds: [i32; 2] }

    MapParams {
        origin: i32,
        turns: u32,
        tile_pitch: u32,
        tile_shift: u32,
        band: u32,
        band_reciprocal: u32,
        columns: u32,
        columns_reciprocal: u32,
        binding_bytes: u32,
        padding: [u32; 3],
    }
    SweepParams {
        origin: i32,
        row_bytes: i32,
        plane_bytes: i32,
        turns: u32,
        apart: u32,
        step: u32,
        shift: u32,
        columns: u32,
        columns_reciprocal: u32,
        bands: u32,
        bands_reciprocal: u32,
        padding: u32,
    }
    StripParams {
        origin: i32,
        row_bytes: i32,
        plane_bytes: i32,
        images: u32,
        lead: u32,
        turns: u32,
        shift: u32,
        columns: u32,
        edge_groups: u32,
        edge_turns: u32,
        edge_runs: u32,
        stack: u32,
    }
    TransposeParams {
        width: u32,
        height: u32,
        origin: i32,
        row_stride: i32,
        image_stride: i32,
        source_origin: i32,
        source_row_stride: i32,
        source_image_stride: i32,
        band: u32,
        band_reciprocal: u32,
        columns: u32,
        columns_reciprocal: u32,
        bands: u32,
        bands_reciprocal: u32,
        source_last: u32,
        padding: u32,
    }
    ReduceParams { origin: u32, turns: u32, terms: u32, outputs: u32, outputs_reciprocal: u32, slice_bits: u32, padding: [u32; 2] }
    CountParams { origin: u32, turns: u32, first_bin: u32, bins: u32 }
    ScanParams { origin: u32, outer_stride: u32, jobs: u32, columns: u32, terms: u32, block: u32, padding: [u32; 2] }
    ObjectParams {
        first: [u32; 4],
        extents: [u32; 4],
        origins: [u32; 4],
        images: u32,
        height: u32,
        width: u32,
        strips: u32,
        lines: u32,
        row_bits: u32,
        node_bits: u32,
        block_bits: u32,
        diagonal: u32,
        labels: u32,
        spacing: u32,
        is_bounded: u32,
    }
}

/// The parameters that only one family of kernels has.
#[derive(Debug, Clone, Copy)]
pub(crate) enum FamilyParams {
    Map(MapParams),
    Sweep(SweepParams),
    Strips(StripParams),
    Transpose(TransposeParams),
    Reduce(ReduceParams),
    Count(CountParams),
    Scan(ScanParams),
    Objects(ObjectParams),
}

impl FamilyParams {
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Map(params) => bytemuck::bytes_of(params),
            Self::Sweep(params) => bytemuck::bytes_of(params),
            Self::Strips(params) => bytemuck::bytes_of(params),
            Self::Transpose(params) => bytemuck::bytes_of(params),
            Self::Reduce(params) => bytemuck::bytes_of(params),
            Self::Count(params) => bytemuck::bytes_of(params),
            Self::Scan(params) => bytemuck::bytes_of(params),
            Self::Objects(params) => bytemuck::bytes_of(params),
        }
    }
}

impl WalkParams {
    /// The positions from the first lane of the first run to the walk's end.
    pub fn positions(&self) -> usize {
        (self.lead + self.span) as usize
    }
}

impl Grid {
    /// Folds some workgroups into two axes with as few to spare as possible: idle ones cost time.
    pub fn of(groups: usize) -> Self {
        let rows = groups.div_ceil(MAX_GRID_WIDTH);
        Self { groups: groups as u32, width: groups.div_ceil(rows) as u32, ..Self::default() }
    }

    /// The workgroups along each axis.
    pub fn extents(self) -> [u32; 2] {
        [self.width, self.groups.div_ceil(self.width)]
    }
}

/// What `divide_by` in `shaders/families/params.wgsl` needs for quotients up to `most`.
pub(crate) fn reciprocal(divisor: usize, most: usize) -> u32 {
    // Low by this share, so that the roundings of f32 never push an estimate too high.
    const MARGIN: f64 = 1.0 / (1 << 20) as f64;
    // Below this, the margin and those roundings together cost an estimate less than one.
    const MAX_QUOTIENT: usize = 1 << 19;
    if most < MAX_QUOTIENT { (((1.0 - MARGIN) / divisor as f64) as f32).to_bits() } else { 0 }
}
