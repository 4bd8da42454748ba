//! Describes a kernel's samples, and the images that they read.

use super::{
    CHUNK_BYTES, Dispatch, Image, Planner, Routine, Sample, SourceParams, Taps, Window, loads::constants, walk::NEAR,
};
use crate::{
    base::dtype::Ty,
    fuse::{self, Origin, magnitudes},
    graph::{Func, Program, TableFunc},
};

/// The axis of a source's operands that has blocks of columns.
const COLUMNS: usize = 3;

impl Planner<'_> {
    /// Adds a sample to a dispatch that has all its loads and its own tables.
    pub(super) fn add_sample(&self, dispatch: &mut Dispatch, sample: &fuse::Sample) {
        let axes = [0, 1].map(|axis| {
            let taps = &sample.sampler.axes[axis];
            let table = sample.tables[axis].map(|table| self.add_table(dispatch, TableFunc::Entry, table));
            let [find, combine] = [&taps.find, &taps.combine]
                .map(|routine| add_routine(dispatch, &routine.program, &routine.results, table.as_slice()));
            Taps { count: taps.count, find, combine, has_turns: taps.turns.is_some() }
        });
        let served = sample.source.served.map(|ranges| {
            dispatch.data.extend([0, 1].map(|end| [0, 1, 2, 0].map(|axis| ranges[axis][end] as u32)));
            dispatch.data.len() - 2
        });
        let image = self.add_image(dispatch, &sample.source, sample.sampler.axes[1].are_consecutive);
        dispatch.kernel.samples.push(Sample { axes, extra: sample.sampler.extra, image, served, kept_rows: None });
    }

    /// Adds a source. If its taps `are_consecutive`, several may be read at once.
    pub(super) fn add_image(&self, dispatch: &mut Dispatch, source: &fuse::Source, are_consecutive: bool) -> Image {
        let (pixel, starts) = (&source.pixel, source.windows());
        let tables: Vec<_> = pixel.tables.iter().map(|&(func, table)| self.add_table(dispatch, func, table)).collect();
        let channels = pixel.program.steps[usize::from(pixel.program.result())];
        let loads = pixel.operands.iter().map(|operand| {
            let start = source.window_of(operand);
            let elements = operand.layout.offset - pixel.operands[start].layout.offset;
            (starts.partition_point(|&other| other < start), elements as usize * operand.ty.size())
        });
        Image {
            pixel: add_routine(dispatch, &pixel.program, channels.args(), &tables),
            loads: loads.collect(),
            first_window: dispatch.sources.len(),
            windows: starts.iter().map(|&start| self.add_window(dispatch, source, start, are_consecutive)).collect(),
            is_paired: source.is_paired,
        }
    }

    /// Adds the window that starts at an operand of a source.
    fn add_window(
        &self,
        dispatch: &mut Dispatch,
        source: &fuse::Source,
        start: usize,
        are_consecutive: bool,
    ) -> Window {
        let operand = &source.pixel.operands[start];
        let Origin::Buffer(buffer) = operand.origin else { unreachable!("a source reads only buffers") };
        let (layout, size) = (&operand.layout, operand.ty.size() as i64);
        let binding = self.binding(buffer, Ty::U8, source.span(&operand.origin));
        dispatch.sources.push(SourceParams {
            offset: (layout.offset * size - binding.offset as i64) as i32,
            last: (binding.size / CHUNK_BYTES as u64 - 1) as u32,
            outer: std::array::from_fn(|axis| (layout.strides[axis] * size) as i32),
            bounds: source.extents.map(|extent| extent as i32),
            ..SourceParams::default()
        });
        let stride = layout.strides[COLUMNS];
        let is_dense = are_consecutive && !source.is_paired[1] && (1..=NEAR).contains(&stride);
        let step = is_dense.then(|| (stride * size) as usize);
        Window { binding: dispatch.bind(binding), ty: operand.ty, step, alignment: None }
    }
}

/// Adds a routine's constants to a dispatch. `tables` has the kernel's number for each of its own.
pub(super) fn add_routine(dispatch: &mut Dispatch, program: &Program, results: &[u8], tables: &[u8]) -> Routine {
    let (mut steps, first_constant) = (program.steps.clone(), dispatch.data.len());
    for step in &mut steps {
        if let Func::Lookup(_, table) = &mut step.func {
            *table = tables[usize::from(*table)];
        }
    }
    dispatch.data.extend(constants(&program.steps, &program.constants, 1));
    Routine { steps, magnitudes: magnitudes(program, &[]), results: results.to_vec(), first_constant }
}
