//! Chooses how a kernel walks its indices, and how it reads each operand on the way.

use smallvec::SmallVec;

use super::{
    Binding, CHUNK_BYTES, Dispatch, Family, FamilyParams, Feed, Grid, Kernel, Load, MAX_CHANNELS, Planner, Source,
    SourceParams, Table, WalkParams, reciprocal,
};
use crate::{
    base::{
        dtype::Ty,
        layout::{Layout, Shape},
    },
    fuse::{Fused, Guards, Operand, Origin, magnitudes},
    graph::Func,
};

/// Shaders count elements and bytes in i32. This leaves them room to overshoot.
pub(super) const MAX_POSITIONS: i64 = 1 << 30;
/// The longest stride, in elements, that is worth reading the gaps of.
pub(super) const NEAR: i64 = 4;
/// The most consecutive bytes of a source that one invocation should read.
pub(super) const MAX_STRETCH_BYTES: usize = 32;

/// Rewrites the walked layout and the operands alike, so that the walk has few axes, runs
/// forwards through memory, and ends in an axis of stride 1.
pub(super) fn simplify(walk: &mut Layout, fused: &mut Fused) {
    for axis in 0..walk.shape.len() {
        if walk.strides[axis] < 0 {
            let len = walk.shape[axis];
            fused.layouts().chain([&mut *walk]).for_each(|layout| layout.slice(axis, len as i64 - 1, -1, len));
        }
    }
    let mut order: Shape = (0..walk.shape.len()).filter(|&axis| walk.shape[axis] > 1).collect();
    order.sort_by_key(|&axis| -walk.strides[axis]);
    // Each axis that stays, and the extent of the axes merged into it.
    let (mut axes, mut shape) = (Shape::new(), Shape::new());
    for axis in order {
        let extent = walk.shape[axis];
        let continues = |outer: usize, layout: &Layout| layout.strides[outer] == layout.strides[axis] * extent as i64;
        match axes.last_mut().zip(shape.last_mut()) {
            Some((outer, merged)) if continues(*outer, walk) && fused.layouts().all(|l| continues(*outer, l)) => {
                (*outer, *merged) = (axis, *merged * extent);
            }
            _ => {
                axes.push(axis);
                shape.push(extent);
            }
        }
    }
    let needs_row = axes.last().is_none_or(|&axis| walk.strides[axis] != 1);
    // A single element reads like the start of a packed array, and so shares its pipeline.
    let row_stride = i64::from(axes.is_empty());
    let rewrite = |layout: &mut Layout, row_stride| {
        layout.strides = axes.iter().map(|&axis| layout.strides[axis]).collect();
        layout.shape.clone_from(&shape);
        if needs_row {
            layout.shape.push(1);
            layout.strides.push(row_stride);
        }
    };
    fused.layouts().for_each(|layout| rewrite(layout, row_stride));
    rewrite(walk, 1);
}

/// How one dispatch walks a simplified layout.
pub(super) struct Walk<'a> {
    pub family: Family,
    pub layout: &'a Layout,
    pub lanes: usize,
    /// Whether the last axis may hold up to [`MAX_CHANNELS`] channels, rather than [`NEAR`].
    pub deep_pixels: bool,
    /// Whether every run starts at a multiple of `lanes`, counted from `layout`'s position 0.
    pub on_grid: bool,
    pub destination: Binding,
}

/// The strides of an operand along a row.
#[derive(Clone, Copy)]
struct RowStrides {
    periodic: bool,
    pixel: i64,
    channel: i64,
}

impl Walk<'_> {
    /// The extent of the last axis, if it is short and rows can run through it.
    fn channels(&self) -> Option<usize> {
        let ([.., _, channels], [.., pixel, _]) = (&self.layout.shape[..], &self.layout.strides[..]) else {
            return None;
        };
        let most = if self.deep_pixels { MAX_CHANNELS } else { NEAR as usize };
        (*channels <= most && *pixel == *channels as i64).then_some(*channels)
    }

    pub fn outer_axes(&self) -> usize {
        self.layout.shape.len() - 1 - usize::from(self.channels().is_some())
    }

    fn row_strides(&self, layout: &Layout) -> RowStrides {
        let last = layout.strides[layout.strides.len() - 1];
        let pixel = layout.strides[self.outer_axes()];
        match self.channels() {
            Some(channels) if pixel != last * channels as i64 => RowStrides { periodic: true, pixel, channel: last },
            _ => RowStrides { periodic: false, pixel: last, channel: 0 },
        }
    }

    /// The bytes of memory that an operand moves on by from lane to lane, if it is read in stretches.
    pub fn lane_bytes(&self, operand: &Operand) -> usize {
        let strides = self.row_strides(&operand.layout);
        let channels = if strides.periodic { self.channels().unwrap_or(1) } else { 1 };
        let stretches = matches!(operand.origin, Origin::Buffer(_)) && strides.pixel.abs() <= NEAR;
        if stretches { (strides.pixel.unsigned_abs() as usize * operand.ty.size()).div_ceil(channels) } else { 0 }
    }

    /// Numbers the elements as the layout does, but with every long gap cut short by whole
    /// runs. Runs then hold the same elements as in memory, and few of them are empty.
    pub fn params(&self) -> WalkParams {
        let (layout, lanes, outer) = (self.layout, self.lanes as i64, self.outer_axes());
        let row = layout.shape[outer..].iter().product::<usize>() as i64;
        let mut params = WalkParams { row: row as i32, lead: (layout.offset % lanes) as i32, ..WalkParams::default() };
        let (mut span, mut short_span) = (row, row);
        for axis in (0..outer).rev() {
            let (steps, stride) = (layout.shape[axis] as i64 - 1, layout.strides[axis]);
            let gap = stride - span;
            let short_stride = short_span + gap.min(lanes + gap % lanes);
            params.axes[axis] = [
                short_stride as i32,
                short_span as i32,
                stride as i32,
                reciprocal(short_stride as usize, layout.shape[axis]) as i32,
            ];
            span += steps * stride;
            short_span += steps * short_stride;
        }
        params.span = short_span as i32;
        params
    }
}

impl Planner<'_> {
    /// The whole buffer if a binding holds it, else the part with these elements.
    pub(super) fn binding(&self, buffer: usize, ty: Ty, (low, high): (i64, i64)) -> Binding {
        let bytes = self.buffer_bytes(buffer);
        if !self.fuser.oversized(buffer) {
            return Binding { buffer, offset: 0, size: bytes };
        }
        // A stretched part of a concatenation may reach beyond its buffer, or miss it.
        let chunk = CHUNK_BYTES as u64;
        let clamp = |position: i64| (position.max(0) as u64).saturating_mul(ty.size() as u64).min(bytes);
        let offset = clamp(low).min(bytes - chunk) / self.limits.offset_alignment * self.limits.offset_alignment;
        Binding { buffer, offset, size: (clamp(high) - offset).next_multiple_of(chunk).max(chunk) }
    }

    /// The layout that is furthest from fitting one dispatch, if any does not fit.
    pub(super) fn misfit<'b>(&self, fused: &'b Fused) -> Option<&'b Layout> {
        let too_long = |operand: &&Operand| match operand.origin {
            Origin::Buffer(buffer) => self.exceeds_binding(buffer, operand.ty, &operand.layout),
            _ => operand.layout.span().1 - operand.layout.span().0 > MAX_POSITIONS,
        };
        fused.operands.iter().find(too_long).map(|operand| &operand.layout)
    }

    pub(super) fn exceeds_binding(&self, buffer: usize, ty: Ty, layout: &Layout) -> bool {
        let span = layout.span().1 - layout.span().0;
        span > MAX_POSITIONS || (self.fuser.oversized(buffer) && span > self.fuser.window(ty) as i64)
    }

    /// The dispatch that evaluates a program along a walk.
    pub(super) fn describe(&self, fused: &Fused, walk: &Walk, family: FamilyParams, groups: usize) -> Dispatch {
        let params = walk.params();
        let (outer_axes, channels) = (walk.outer_axes(), walk.channels().unwrap_or(1));
        let whole_pixels = |elements: i32| elements % channels as i32 == 0;
        let in_phase = walk.on_grid
            && whole_pixels(walk.lanes as i32)
            && whole_pixels(params.lead)
            && params.axes.iter().all(|axis| whole_pixels(axis[0]));
        let constant = |step: &crate::graph::Step| match step.func {
            Func::Const(number) => {
                let bits = fused.program.constants[usize::from(number)];
                let bits = if step.ty.is_float() { bits } else { step.ty.decode_int(bits) as u64 };
                Some([bits as u32, (bits >> 32) as u32, 0, 0])
            }
            _ => None,
        };
        let mut dispatch = Dispatch {
            kernel: Kernel {
                family: walk.family,
                lanes: walk.lanes,
                outer_axes,
                channels,
                phased: channels > 1 && !in_phase,
                bindings: 0,
                sources: SmallVec::new(),
                loads: SmallVec::new(),
                tables: Vec::new(),
                steps: fused.program.steps.clone(),
                magnitudes: magnitudes(fused),
                functions: fused.functions.clone(),
            },
            bindings: smallvec::smallvec![walk.destination],
            grid: Grid::of(groups),
            walk: params,
            family,
            sources: SmallVec::new(),
            data: fused.program.steps.iter().filter_map(constant).collect(),
        };
        for index in 0..fused.operands.len() {
            self.add_load(&mut dispatch, fused, index, walk);
        }
        for &(func, table) in &fused.tables {
            let binding = self.binding(table.buffer, table.ty, (table.offset, table.offset + table.len as i64));
            let number = dispatch.bind(binding);
            dispatch.kernel.tables.push(Table { func, binding: number, ty: table.ty });
            dispatch.sources.push(SourceParams {
                offset: (table.offset * table.ty.size() as i64 - binding.offset as i64) as i32,
                last: (table.len - 1) as u32,
                bounds: halves(table.first as i64),
                ..SourceParams::default()
            });
        }
        dispatch
    }

    fn add_load(&self, dispatch: &mut Dispatch, fused: &Fused, index: usize, walk: &Walk) {
        let operand = &fused.operands[index];
        let (layout, size) = (&operand.layout, operand.ty.size() as i64);
        let (strides, kernel) = (walk.row_strides(layout), &dispatch.kernel);
        let near = |stride: i64, most: i64| (stride.abs() <= most).then_some(stride as i8);
        let step = near(strides.pixel, NEAR.max(kernel.channels as i64));
        let channel = near(strides.channel, NEAR);
        let picks = |first: i64| channel.map(|by| std::array::from_fn(|c| first as i8 + c as i8 * by));

        // A mask that changes with the channel selects some lane of every run.
        let feeds = kernel.loads.iter().map(|load| kernel.sources[load.source].feed).enumerate();
        let idle: u32 = feeds.map(|(number, feed)| u32::from(feed == Feed::ChannelRange) << number).sum();
        let guards_of =
            |operand: &Operand| Guards { set: operand.guards.set & !idle, clear: operand.guards.clear & !idle };
        let guards = guards_of(operand);

        // The channels of the same pixels come out of the same reads, which start at the first.
        let shareable = channel.is_some()
            && matches!(operand.origin, Origin::Buffer(buffer) if !self.fuser.oversized(buffer) && buffer != walk.destination.buffer);
        let akin = |other: &Operand| {
            shareable
                && (&other.origin, other.ty, guards_of(other)) == (&operand.origin, operand.ty, guards)
                && other.layout.strides == layout.strides
        };
        let first_channel = |offset: i64| {
            let offsets = fused.operands.iter().filter(|other| akin(other)).map(|other| other.layout.offset);
            offsets.filter(|first| offset - first < step.map_or(1, |step| i64::from(step).abs())).fold(offset, i64::min)
        };
        let first = first_channel(layout.offset);
        let picks = picks(layout.offset - first);
        let shares = |other: &Operand| akin(other) && first_channel(other.layout.offset) == first;
        if let Some(earlier) = fused.operands[..index].iter().position(shares) {
            return dispatch.kernel.loads.push(Load { picks, ..dispatch.kernel.loads[earlier] });
        }

        let scale = if matches!(operand.origin, Origin::Buffer(_) | Origin::List(_)) { size } else { 1 };
        let mut params = SourceParams {
            pixel: (strides.pixel * scale) as i32,
            channel: (strides.channel * scale) as i32,
            ..SourceParams::default()
        };
        let outer = &layout.strides[..kernel.outer_axes];
        params.outer.iter_mut().zip(outer).for_each(|(param, stride)| *param = (stride * scale) as i32);
        let feed = match &operand.origin {
            &Origin::Buffer(buffer) if buffer == walk.destination.buffer => Feed::Destination,
            &Origin::Buffer(buffer) => {
                let binding = self.binding(buffer, operand.ty, layout.span());
                params.offset = (first * size - binding.offset as i64) as i32;
                params.last = (binding.size / CHUNK_BYTES as u64 - 1) as u32;
                Feed::Storage(dispatch.bind(binding))
            }
            Origin::List(bytes) => {
                let start = dispatch.data.len();
                dispatch.data.resize(start + bytes.len().div_ceil(CHUNK_BYTES), [0; 4]);
                bytemuck::cast_slice_mut(&mut dispatch.data[start..])[..bytes.len()].copy_from_slice(bytes);
                params.offset = ((start * CHUNK_BYTES) as i64 + layout.offset * size) as i32;
                params.last = dispatch.data.len() as u32 - 1;
                Feed::Params
            }
            Origin::Position => {
                params.bounds = halves(layout.offset);
                Feed::Position
            }
            &Origin::Range { low, high } if strides.periodic && strides.pixel == 0 && outer.iter().all(|&s| s == 0) => {
                let position = |lane: usize| layout.offset + (lane % kernel.channels) as i64 * strides.channel;
                params.last = (0..32).map(|lane| u32::from((low..high).contains(&position(lane))) << lane).sum();
                Feed::ChannelRange
            }
            &Origin::Range { low, high } => {
                params.bounds =
                    [low, high].map(|bound| (bound - layout.offset).clamp(i32::MIN.into(), i32::MAX.into()) as i32);
                Feed::Range
            }
        };

        // Only a flat walk gets an aligned class: in any other, it would depend on the sizes.
        let kernel = &mut dispatch.kernel;
        let flat = walk.on_grid && kernel.outer_axes == 0 && dispatch.walk.lead == 0;
        let mut alignment = size as u8;
        if flat
            && strides.pixel >= 0
            && step.is_some()
            && !(strides.periodic && kernel.phased)
            && params.offset % 16 == 0
        {
            let pixels = kernel.lanes / if strides.periodic { kernel.channels } else { 1 };
            alignment = 1 << (pixels as i64 * strides.pixel * size).trailing_zeros().min(4);
        }
        kernel.loads.push(Load { source: kernel.sources.len(), picks });
        kernel.sources.push(Source { feed, ty: operand.ty, periodic: strides.periodic, step, alignment, guards });
        dispatch.sources.push(params);
    }
}

impl Dispatch {
    /// The number of a read-only binding, which is added if it is new.
    fn bind(&mut self, binding: Binding) -> usize {
        self.bindings[1..].iter().position(|known| *known == binding).unwrap_or_else(|| {
            self.bindings.push(binding);
            self.kernel.bindings += 1;
            self.kernel.bindings - 1
        })
    }
}

fn halves(value: i64) -> [i32; 2] {
    [value as i32, (value >> 32) as i32]
}

/// Cuts the walk and the operands in two, across the axis on which `misfit` reaches furthest.
pub(super) fn halve(misfit: &Layout, fused: &Fused, walk: &Layout) -> [(Fused, Layout); 2] {
    let reach = |&axis: &usize| (misfit.shape[axis] as i64 - 1) * misfit.strides[axis].abs();
    let axis = (0..misfit.shape.len()).max_by_key(reach).unwrap_or(0);
    let extent = walk.shape[axis];
    let half = if extent > 64 { (extent / 2).next_multiple_of(CHUNK_BYTES) } else { extent / 2 };
    [(0, half), (half, extent - half)].map(|(start, len)| {
        let (mut fused, mut walk) = (fused.clone(), walk.clone());
        fused.layouts().chain([&mut walk]).for_each(|layout| layout.slice(axis, start as i64, 1, len));
        (fused, walk)
    })
}
