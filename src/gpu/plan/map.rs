//! Plans kernels that store every element that they evaluate.

use super::{
    CHUNK_BYTES, Dispatch, Family, FamilyParams, Feed, Grid, MAX_UNROLLED, MapParams, Planner, WORKGROUP_SIZE,
    binding::halve,
    chunk_bytes, reciprocal,
    sweep::MAX_SAMPLE_LANES,
    walk::{MAX_STRETCH_BYTES, NEAR, Walk, simplify},
};
use crate::{
    base::layout::Layout,
    fuse::{Fused, Guards, Origin},
    graph::{Func, Place},
};

/// Enough to keep the largest devices busy.
pub(super) const BUSY_INVOCATIONS: usize = 1 << 19;
/// A row longer than this, in bytes, may have left the cache by the time the next one wants it.
const LONG_ROW_BYTES: usize = 1 << 20;
/// The widest pixel that one lane stores, and the longest run of them.
const MAX_PIXEL_BYTES: usize = 2 * CHUNK_BYTES;
const MAX_RUN_BYTES: usize = 3 * CHUNK_BYTES;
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
        if let Some(dispatch) = self.sweep(&fused, &destination) {
            return self.dispatches.push(dispatch);
        }

        let Place { buffer, ty, mut layout } = destination;
        let destination = self.binding(buffer, ty, layout.span());
        let origin = destination.element(layout.offset, ty);
        let group = self.unroll(&mut fused, &mut layout);
        let (layout, deep_pixels) = (&layout, deep_pixels && group == 1);
        let mut walk = Walk { family: Family::Map, layout, lanes: 1, group, deep_pixels, on_grid: true, destination };
        walk.lanes = self.lanes(&fused, &walk);
        // Launching an invocation costs as much as a short run, but small arrays need them all.
        let (most_turns, busy) = match walk.outer_axes() {
            _ if self.limits.short_loops && !fused.samples.is_empty() => (1, BUSY_INVOCATIONS),
            _ if self.limits.short_loops => (2, BUSY_INVOCATIONS),
            // Each workgroup fills the table anew.
            _ if fused.tabulated.is_some() => (16, BUSY_INVOCATIONS / 2),
            0 => (2, BUSY_INVOCATIONS),
            _ => (4, BUSY_INVOCATIONS),
        };
        let turns = (layout.count() / walk.lanes / busy).clamp(1, most_turns);
        let params =
            MapParams { origin, turns: turns as u32, binding_bytes: destination.size as u32, ..MapParams::default() };
        let groups = walk.params().positions().div_ceil(walk.lanes * WORKGROUP_SIZE * turns);
        let mut dispatch = self.describe(&fused, &walk, FamilyParams::Map(params), groups);
        if let Some((params, grid)) = tiled(&dispatch, params) {
            (dispatch.family, dispatch.grid) = (FamilyParams::Map(params), grid);
        }
        self.dispatches.push(dispatch);
    }

    /// Makes each lane a whole pixel, if its channels have values of their own and the destination has
    /// packed pixels. The layout then counts in pixels. Returns their channels, or else 1.
    pub(super) fn unroll(&self, fused: &mut Fused, layout: &mut Layout) -> usize {
        self.unroll_by(fused, layout, Fused::unrolled)
    }

    /// Likewise for any program of which `whole` gives that of a pixel.
    pub(super) fn unroll_by(
        &self,
        fused: &mut Fused,
        layout: &mut Layout,
        whole: impl Fn(&Fused) -> Option<Fused>,
    ) -> usize {
        let (&[.., _, channels], [outer @ .., pixel, _]) = (&layout.shape[..], &layout.strides[..]) else { return 1 };
        let group = channels as i64;
        let is_packed = *pixel == group && outer.iter().chain([&layout.offset]).all(|elements| elements % group == 0);
        let fits = is_packed && channels * fused.ty().size() <= MAX_PIXEL_BYTES && !self.has_spread_channels(fused);
        let Some(unrolled) = fits.then(|| whole(fused)).flatten() else { return 1 };
        *fused = unrolled;
        layout.shape.pop();
        layout.strides.pop();
        layout.strides.iter_mut().chain([&mut layout.offset]).for_each(|elements| *elements /= group);
        simplify(layout, fused);
        channels
    }

    /// Whether an operand's channels lie so far apart that each could need a binding.
    pub(super) fn has_spread_channels(&self, fused: &Fused) -> bool {
        fused.operands.iter().any(|operand| {
            matches!(operand.origin, Origin::Buffer(buffer) if self.fuser.oversized(buffer))
                && operand.layout.strides.last().is_some_and(|stride| stride.abs() > NEAR)
        })
    }

    /// The lanes of a run: the fewest that fill whole chunks, or else whole words.
    fn lanes(&self, fused: &Fused, walk: &Walk) -> usize {
        let (stored_bytes, steps) = (walk.group * fused.ty().size(), &fused.program.steps);
        // A warp whose invocations each read a long stretch touches too many cache lines at once.
        let read_bytes = fused.operands.iter().map(|operand| walk.lane_bytes(fused, operand)).max().unwrap_or(0);
        // Three channels are the exception: half a run of them would start in the middle of a chunk.
        // Not so where each lane stores half as much, whose staged run would be made of narrow chunks.
        let is_halved = read_bytes == 2 * stored_bytes && walk.group == 3;
        let longest = if matches!(read_bytes, 3 | 6 | 12) && !is_halved { MAX_RUN_BYTES } else { MAX_STRETCH_BYTES };
        // A workgroup stages its runs, with a word for the place of each, beside its table.
        let table_words = fused.tabulated.as_ref().map_or(0, |table| table.channels);
        let room = (self.limits.workgroup_bytes / WORKGROUP_SIZE - 4 * (1 + table_words)).min(MAX_RUN_BYTES);
        // Narrow steps mostly work on whole words, and need no code for each lane.
        let lane_steps = if steps.iter().any(|step| step.ty.size() >= 4) { steps.len() } else { 0 };
        let most = if fused.samples.is_empty() { MAX_UNROLLED / lane_steps.max(1) } else { MAX_SAMPLE_LANES };
        let is_too_long = |lanes| lanes * read_bytes > longest || lanes * stored_bytes > room || lanes > most;
        let mut lanes = CHUNK_BYTES / chunk_bytes(stored_bytes);
        while is_too_long(lanes) && lanes > 1 && lanes * walk.group > 2 && (lanes * stored_bytes).is_multiple_of(8) {
            lanes /= 2;
        }
        lanes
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
        let channel = Layout { offset: start, ..Layout::of_axis(&destination.layout.shape, last) };
        let (ty, value) = (destination.ty, fused.program.result());
        let mask = fused.load(
            Origin::Range { low: 0, high: written, is_choice: false },
            ty.bits(),
            channel,
            Guards::default(),
        );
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
