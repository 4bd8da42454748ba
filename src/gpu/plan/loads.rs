//! Chooses how a kernel reads each operand along its walk.

use smallvec::SmallVec;

use super::{
    Binding, CHUNK_BYTES, Dispatch, FamilyParams, Feed, Grid, Kernel, Load, Planner, Source, SourceParams, Table,
    chunk_bytes,
    walk::{NEAR, RowStrides, Walk, near},
    work,
};
use crate::{
    base::dtype::Ty,
    fuse::{self, Fused, Guards, Operand, Origin, magnitudes},
    graph::{Func, Step, TableFunc},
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
        let (program, table) = (&fused.program, fused.tabulated.as_ref());
        let table_constants =
            table.into_iter().flat_map(|table| constants(&table.steps, &table.constants, table.channels));
        let mut dispatch = Dispatch {
            kernel: Kernel {
                family: walk.family,
                lanes: walk.lanes,
                outer_axes,
                channels,
                phased: channels > 1 && !in_phase,
                bindings: 0,
                source_params: 0,
                sources: SmallVec::new(),
                loads: SmallVec::new(),
                tables: Vec::new(),
                samples: Vec::new(),
                filters: Vec::new(),
                steps: fused.program.steps.clone(),
                magnitudes: magnitudes(program, &fused.operands),
                functions: fused.functions.clone(),
                entries: table.map(|table| (table.steps.to_vec(), table.channels)),
            },
            bindings: smallvec::smallvec![walk.destination],
            grid: Grid::of(groups),
            walk: params,
            family,
            sources: SmallVec::new(),
            data: constants(&program.steps, &program.constants, 1).chain(table_constants).collect(),
            work: walk.layout.count() as u64 * work::per_element(fused, self.limits),
        };
        for index in 0..fused.operands.len() {
            self.add_load(&mut dispatch, fused, index, walk);
        }
        for &(func, table) in &fused.tables {
            self.add_table(&mut dispatch, func, table);
        }
        fused.samples.iter().for_each(|sample| self.add_sample(&mut dispatch, sample));
        dispatch.kernel.source_params = dispatch.sources.len();
        dispatch
    }

    /// Adds a table, and returns its number.
    pub(super) fn add_table(&self, dispatch: &mut Dispatch, func: TableFunc, table: fuse::Table) -> u8 {
        let binding = self.binding(table.buffer, table.ty, (table.offset, table.offset + table.len as i64));
        let (number, params) = (dispatch.bind(binding), dispatch.sources.len());
        dispatch.kernel.tables.push(Table { func, is_window: table.is_window, params, binding: number, ty: table.ty });
        dispatch.sources.push(SourceParams {
            offset: (table.offset * table.ty.size() as i64 - binding.offset as i64) as i32,
            last: (table.len - 1) as u32,
            bounds: halves(table.first as i64),
            ..SourceParams::default()
        });
        dispatch.kernel.tables.len() as u8 - 1
    }

    /// Adds the load of an operand, and its source unless an earlier load has that already.
    fn add_load(&self, dispatch: &mut Dispatch, fused: &Fused, index: usize, walk: &Walk) {
        let operand = &fused.operands[index];
        if let Origin::Filter(number) = operand.origin {
            return dispatch.add_filtered(number, operand.ty);
        }
        let (layout, strides, kernel) = (&operand.layout, walk.row_strides(&operand.layout), &dispatch.kernel);
        // A short stride is compiled into the kernel, and a long one is a parameter.
        let short = |stride: i64, most: i64| (stride.abs() <= most).then_some(stride as i8);
        let step = short(strides.pixel, near(fused, operand).max(kernel.channels as i64));
        let channel_step = short(strides.channel, NEAR);
        let guards = useful_guards(kernel, operand);

        // Loads of different channels of the same pixels share one source, which starts at the first.
        let is_old_value = operand.origin == Origin::Buffer(walk.destination.buffer);
        let can_share = channel_step.is_some() && matches!(operand.origin, Origin::Buffer(_)) && !is_old_value;
        let is_alike = |other: &&Operand| {
            can_share
                && (&other.origin, other.ty, useful_guards(kernel, other)) == (&operand.origin, operand.ty, guards)
                && other.layout.strides == layout.strides
        };
        let pixel_width = step.map_or(1, |step| i64::from(step).abs());
        let first_channel = |offset: i64| {
            let offsets = fused.operands.iter().filter(is_alike).map(|other| other.layout.offset);
            offsets.filter(|first| offset - first < pixel_width).fold(offset, i64::min)
        };
        let first = if is_old_value { walk.layout.offset * walk.group as i64 } else { first_channel(layout.offset) };
        let own_channel = (layout.offset - first) as i8;
        let picks = channel_step.map(|step| std::array::from_fn(|channel| own_channel + channel as i8 * step));
        let shares = |other: &Operand| is_alike(&other) && first_channel(other.layout.offset) == first;
        if let Some(earlier) = fused.operands[..index].iter().position(shares) {
            return dispatch.kernel.loads.push(Load { picks, ..dispatch.kernel.loads[earlier] });
        }

        let (feed, params) = self.feed(dispatch, fused, operand, first, walk);
        // Only a flat walk counts as aligned: in any other, that would depend on the sizes, and a new size
        // would compile a new kernel. Pixels are worth that second kernel, since video nearly always is.
        let kernel = &mut dispatch.kernel;
        let rows = || dispatch.walk.axes[..kernel.outer_axes].iter().zip(params.outer);
        let are_rows_aligned = (walk.group > 1
            || step.is_some_and(|step| i64::from(step) > NEAR.max(kernel.channels as i64)))
            && rows().all(|(axis, stride)| axis[0] % walk.lanes as i32 == 0 && stride % CHUNK_BYTES as i32 == 0);
        let starts_runs = walk.on_grid && dispatch.walk.lead == 0 && (kernel.outer_axes == 0 || are_rows_aligned);
        let may_be_aligned = starts_runs && step.is_some() && params.offset % CHUNK_BYTES as i32 == 0;
        let size = operand.ty.size();
        let alignment = may_be_aligned.then(|| run_alignment(kernel, strides, size)).flatten().unwrap_or(size as u8);
        kernel.loads.push(Load { source: kernel.sources.len(), picks });
        kernel.sources.push(Source { feed, ty: operand.ty, periodic: strides.periodic, step, alignment, guards });
        dispatch.sources.push(params);
    }

    /// Where a new source comes from. In a buffer, it starts at the element `first`.
    fn feed(
        &self,
        dispatch: &mut Dispatch,
        fused: &Fused,
        operand: &Operand,
        first: i64,
        walk: &Walk,
    ) -> (Feed, SourceParams) {
        let (layout, size) = (&operand.layout, operand.ty.size() as i64);
        let (strides, outer) = (walk.row_strides(layout), &layout.strides[..dispatch.kernel.outer_axes]);
        // Memory counts in bytes, and positions and ranges in elements.
        let unit = if matches!(operand.origin, Origin::Buffer(_) | Origin::List(_)) { size } else { 1 };
        let mut params = SourceParams {
            pixel: (strides.pixel * unit) as i32,
            channel: (strides.channel * unit) as i32,
            ..SourceParams::default()
        };
        params.outer.iter_mut().zip(outer).for_each(|(param, stride)| *param = (stride * unit) as i32);
        let varies_by_channel_alone = strides.periodic && strides.pixel == 0 && outer.iter().all(|&stride| stride == 0);
        let feed = match &operand.origin {
            &Origin::Buffer(buffer) if buffer == walk.destination.buffer => Feed::Destination,
            &Origin::Buffer(buffer) => {
                let binding = self.binding(buffer, operand.ty, fused.reach(operand));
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
            Origin::Filter(_) => unreachable!("a filter has no address"),
            Origin::Position => {
                params.bounds = halves(layout.offset);
                Feed::Position
            }
            &Origin::Range { low, high, .. } if varies_by_channel_alone => {
                let position =
                    |lane: u32| layout.offset + i64::from(lane) % dispatch.kernel.channels as i64 * strides.channel;
                params.last = (0..u32::BITS).map(|lane| u32::from((low..high).contains(&position(lane))) << lane).sum();
                Feed::ChannelRange
            }
            &Origin::Range { low, high, .. } => {
                params.bounds =
                    [low, high].map(|bound| (bound - layout.offset).clamp(i32::MIN.into(), i32::MAX.into()) as i32);
                Feed::Range
            }
        };
        (feed, params)
    }
}

/// The parameters of some steps' constants, of which each step has `each`. An integer is extended by its sign.
pub(super) fn constants<'a>(steps: &'a [Step], bits: &'a [u64], each: usize) -> impl Iterator<Item = [u32; 4]> + 'a {
    let types = steps
        .iter()
        .filter(|step| matches!(step.func, Func::Const(_)))
        .flat_map(move |step| std::iter::repeat_n(step.ty, each));
    types.zip(bits).map(|(ty, &bits)| {
        let bits = if ty.is_float() { bits } else { ty.decode_int(bits) as u64 };
        [bits as u32, (bits >> 32) as u32, 0, 0]
    })
}

/// An operand's guards without those that always hold: a mask that changes with the channel
/// selects some lane of every run, and leaves some out.
fn useful_guards(kernel: &Kernel, operand: &Operand) -> Guards {
    let by_channel = |load: &Load| kernel.sources[load.source].feed == Feed::ChannelRange;
    let useless: u32 =
        kernel.loads.iter().enumerate().map(|(number, load)| u32::from(by_channel(load)) << number).sum();
    Guards { set: operand.guards.set & !useless, clear: operand.guards.clear & !useless }
}

/// What the address of every run is a multiple of, if each row's first starts a chunk.
fn run_alignment(kernel: &Kernel, strides: RowStrides, size: usize) -> Option<u8> {
    if strides.pixel < 0 || (strides.periodic && kernel.phased) {
        return None;
    }
    let pixels = if strides.periodic { kernel.lanes / kernel.channels } else { kernel.lanes };
    Some(chunk_bytes(pixels * strides.pixel as usize * size) as u8)
}

impl Dispatch {
    /// Adds a load of a filter's results. Where its lanes lie among them is settled with that filter.
    fn add_filtered(&mut self, number: usize, ty: Ty) {
        let (kernel, feed) = (&mut self.kernel, Feed::Filter(number));
        kernel.loads.push(Load { source: kernel.sources.len(), picks: None });
        kernel.sources.push(Source { feed, ty, periodic: false, step: None, alignment: 1, guards: Guards::default() });
        self.sources.push(SourceParams::default());
    }

    /// The number of a read-only binding, which is added if it is new.
    pub(super) fn bind(&mut self, binding: Binding) -> usize {
        self.bindings[1..].iter().position(|known| *known == binding).unwrap_or_else(|| {
            self.bindings.push(binding);
            self.kernel.bindings += 1;
            self.kernel.bindings - 1
        })
    }
}

/// The low word, then the high one.
fn halves(value: i64) -> [i32; 2] {
    [value as i32, (value >> 32) as i32]
}
