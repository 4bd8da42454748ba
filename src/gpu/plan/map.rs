//! Plans kernels that store every element that they evaluate.

use super::{
    CHUNK_BYTES, Dispatch, Family, FamilyParams, Feed, Grid, MapParams, Planner, WORKGROUP_SIZE,
    binding::halve,
    reciprocal,
    walk::{MAX_STRETCH_BYTES, NEAR, Walk, simplify},
};
use crate::{
    base::layout::Layout,
    fuse::{Fused, Guards, Origin},
    graph::{Func, Place},
};

/// Enough to keep the largest devices busy.
const BUSY_INVOCATIONS: usize = 1 << 19;
/// A row longer than this, in bytes, may have left the cache by the time the next one wants it.
const LONG_ROW_BYTES: usize = 1 << 20;
/// What a GPU fetches from memory at the least.
const SECTOR_BYTES: u32 = 32;

impl Planner<'_> {
    /// Stores a program's values, in as many dispatches as the limits on bindings and on work take.
    pub(super) fn map(&mut self, mut fused: Fused, mut destination: Place) {
        let deep_pixels = destination.layout.shape.len() >= 3;
        simplify(&mut destination.layout, &mut fused);
        let too_long = self.exceeds_binding(destination.buffer, destination.ty, &destination.layout)
            || destination.layout.count() > self.most_elements(&fused);
        if let Some(misfit) = too_long.then_some(&destination.layout).or_else(|| self.misfit(&fused)) {
            for (fused, layout) in halve(misfit, &fused, &destination.layout) {
                self.map(fused, Place { layout, ..destination });
            }
            return;
        }
        if let Some(dispatch) = self.transpose(&fused, &destination) {
            return self.dispatches.push(dispatch);
        }
        fused.tabulate(self.limits.f32.add_multiply);
        self.bridge_gaps(&mut fused, &mut destination);

        let Place { buffer, ty, layout } = &destination;
        let mut walk = Walk {
            family: Family::Map,
            layout,
            lanes: CHUNK_BYTES / ty.size(),
            deep_pixels,
            on_grid: true,
            destination: self.binding(*buffer, *ty, layout.span()),
        };
        // A warp whose invocations each read a long stretch touches too many cache lines at once.
        let lane_bytes = fused.operands.iter().map(|operand| walk.lane_bytes(operand)).max().unwrap_or(0);
        // Three channels are the exception: half a run of them would start in the middle of a chunk.
        let longest = if lane_bytes == 3 { 3 * CHUNK_BYTES } else { MAX_STRETCH_BYTES };
        while walk.lanes * lane_bytes > longest && walk.lanes * ty.size() > 4 && walk.lanes > 2 {
            walk.lanes /= 2;
        }
        // Launching an invocation costs as much as a short run, but small arrays need them all.
        let (most_turns, busy) = match walk.outer_axes() {
            // Each workgroup fills the table anew.
            _ if fused.tabulated.is_some() => (16, BUSY_INVOCATIONS / 2),
            0 => (2, BUSY_INVOCATIONS),
            _ => (4, BUSY_INVOCATIONS),
        };
        let turns = (layout.count() / walk.lanes / busy).clamp(1, most_turns);
        let origin = walk.destination.element(layout.offset, *ty);
        let params = MapParams { origin, turns: turns as u32, ..MapParams::default() };
        let groups = walk.params().positions().div_ceil(walk.lanes * WORKGROUP_SIZE * turns);
        let mut dispatch = self.describe(&fused, &walk, FamilyParams::Map(params), groups);
        if let Some((params, grid)) = tiled(&dispatch, params) {
            (dispatch.family, dispatch.grid) = (FamilyParams::Map(params), grid);
        }
        self.dispatches.push(dispatch);
    }

    /// Turns some channels of packed pixels into all of them, the others keeping their values.
    /// Rows are then as long as the image's, not as short as the channels written.
    fn bridge_gaps(&self, fused: &mut Fused, destination: &mut Place) {
        let ([.., _, written], [.., pixel, _]) = (&destination.layout.shape[..], &destination.layout.strides[..])
        else {
            return;
        };
        let (written, pixel, last) = (*written as i64, *pixel, destination.layout.shape.len() - 1);
        if pixel > NEAR || pixel == written {
            return;
        }
        // The extra channels follow the written ones, or precede them at the buffer's end.
        let capacity = self.buffer_bytes(destination.buffer) / destination.ty.size() as u64;
        let fits_after = destination.layout.span().1 + pixel - written <= capacity as i64;
        let start = if fits_after { 0 } else { written - pixel };
        let mut whole = destination.layout.clone();
        whole.slice(last, start, 1, pixel as usize);
        if whole.offset < 0 || !whole.is_nested() {
            return;
        }
        fused.layouts().for_each(|layout| layout.slice(last, start, 1, pixel as usize));
        destination.layout = whole;
        let mut channel = Layout { offset: start, ..destination.layout.clone() };
        channel.strides.fill(0);
        channel.strides[last] = 1;
        let (ty, value) = (destination.ty, fused.program.result());
        let mask = fused.load(Origin::Range { low: 0, high: written }, ty.bits(), channel, Guards::default());
        let old = fused.read(destination.clone());
        fused.program.push(Func::Blend, ty, &[mask, value, old]);
    }
}

/// Hands chunks to invocations by tiles, where neighbouring rows read the same part of a source.
fn tiled(dispatch: &Dispatch, untiled: MapParams) -> Option<(MapParams, Grid)> {
    let Tiles { pitch, shift, band } = choose_tiles(dispatch)?;
    let tiles = dispatch.walk.positions().div_ceil(pitch).div_ceil(1 << shift);
    let bands = tiles.div_ceil(band);
    let band = tiles.div_ceil(bands);
    let columns = pitch.div_ceil(dispatch.kernel.lanes).div_ceil((WORKGROUP_SIZE >> shift) * untiled.turns as usize);
    let groups = bands * band * columns;
    let params = MapParams {
        tile_pitch: pitch as u32,
        tile_shift: shift,
        band: band as u32,
        band_reciprocal: reciprocal(band, bands * columns),
        columns: columns as u32,
        columns_reciprocal: reciprocal(columns, bands),
        ..untiled
    };
    // Short rows would leave most of each tile idle.
    (groups <= 2 * dispatch.grid.groups as usize).then(|| (params, Grid::of(groups)))
}

/// Tiles are `1 << shift` lines of `pitch` positions high, and up to `band` of them go down at a time.
struct Tiles {
    pitch: usize,
    shift: u32,
    band: usize,
}

/// Looks for an outer axis along which a source moves less than it does along a row.
fn choose_tiles(dispatch: &Dispatch) -> Option<Tiles> {
    let kernel = &dispatch.kernel;
    let size = kernel.evaluated().1.size();
    let mut best = None;
    for (source, params) in kernel.sources.iter().zip(&dispatch.sources) {
        for axis in (0..kernel.outer_axes).filter(|_| matches!(source.feed, Feed::Storage(_))) {
            let (across, pitch) = (params.outer[axis].unsigned_abs(), dispatch.walk.axes[axis][0] as usize);
            if across >= params.pixel.unsigned_abs() {
                continue;
            }
            if source.step.is_none() && across != 0 {
                // A transpose: a warp's rows together read whole sectors.
                let lines = (SECTOR_BYTES / across).clamp(8, 16);
                best = Some(Tiles { pitch, shift: lines.ilog2(), band: 16 });
            } else if pitch * size >= LONG_ROW_BYTES {
                best = best.or(Some(Tiles { pitch, shift: 0, band: 64 }));
            }
        }
    }
    best
}
