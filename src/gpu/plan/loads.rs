//! Chooses how a kernel reads each operand along its walk.

use smallvec::SmallVec;

use super::{
    Binding, CHUNK_BYTES, Dispatch, FamilyParams, Feed, Grid, Kernel, Load, Planner, Source, SourceParams, Table,
    walk::{NEAR, Walk},
};
use crate::{
    fuse::{Fused, Guards, Operand, Origin, magnitudes},
    graph::Func,
};

impl Planner<'_> {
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
