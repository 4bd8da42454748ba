//! The image that a sample or a filter reads: a program that gives the pixel at any place, or plain memory.

use std::sync::Arc;

use super::{Fused, Fuser, MAX_SOFTWARE_COPIES, Operand, Origin, Table};
use crate::{
    base::layout::{Layout, View},
    graph::{
        Func, Op, Place,
        filter::{Filter, MAX_STENCIL_SIDE},
        sampler::{Extra, SOURCE, Sampler, group_of},
    },
};

/// Each tap repeats a source's steps, so a longer one is stored.
const MAX_STEPS: usize = 160;
const MAX_CONSTANTS: usize = 40;
/// The stretches of memory that a pixel is made of.
const MAX_WINDOWS: usize = 6;
/// Loads this many elements apart, or more, are read separately.
const WINDOW_ELEMENTS: i64 = 4;
/// The most taps of a source whose float steps may share a loop.
const MAX_LOOPING_TAPS: usize = 64;
/// The most steps of a filter's source: where a stencil computes each pixel about once, and where each tap does.
const MAX_STENCIL_STEPS: usize = 32;
const MAX_TAP_STEPS: usize = 4;

/// One sample of a kernel.
#[derive(Debug, Clone)]
pub(crate) struct Sample {
    pub sampler: Arc<Sampler>,
    pub source: Source,
    /// Each axis's table, if it has one.
    pub tables: [Option<Table>; 2],
}

#[derive(Debug, Clone)]
pub(crate) struct Source {
    /// It ends in the channels of a group. Its operands are buffers, over images, blocks of rows, the rows
    /// of a block, likewise columns, and groups of channels.
    pub pixel: Fused,
    /// Whether rows, and columns, come in blocks of two, as a video frame's do. Otherwise a block has one.
    pub is_paired: [bool; 2],
    /// The image's height and width.
    pub extents: [usize; 2],
    /// If memory holds only a tile of the image: the range of images, of first rows and of first columns
    /// that it serves. Any other result is zero.
    pub served: Option<[[i32; 2]; 3]>,
}

impl Source {
    /// `fused` gives each element of a shape. `None` if it needs more than memory does, or has other blocks.
    fn of(fused: &Fused, shape: &[usize]) -> Option<Self> {
        let (&[images, height, width, channels], group) = (shape, group_of(shape[3])) else { return None };
        [[1, 1], [1, 2], [2, 2]].into_iter().find_map(|[rows, columns]| {
            let fine = [images, height / rows, rows, width / columns, columns, channels / group, group];
            let (mut fused, split) = (fused.clone(), View::Reshape(fine[..].into()));
            let fits = height % rows == 0 && width % columns == 0 && fused.layouts().all(|own| own.apply(&split));
            for layout in fused.layouts() {
                layout
                    .strides
                    .iter_mut()
                    .zip(&layout.shape)
                    .filter(|(_, extent)| **extent == 1)
                    .for_each(|own| *own.0 = 0);
            }
            let pixel = fits.then(|| fused.unrolled_over(group)).flatten()?;
            // The parameters of its first operand have the image's extents, so it needs one.
            let is_buffer = |operand: &Operand| matches!(operand.origin, Origin::Buffer(_));
            let is_in_memory = !pixel.operands.is_empty() && pixel.operands.iter().all(is_buffer);
            let is_paired = [rows == 2, columns == 2];
            is_in_memory.then_some(Self { pixel, is_paired, extents: [height, width], served: None })
        })
    }

    /// Elements of four axes, with any strides.
    pub fn in_memory(place: Place) -> Self {
        let shape = place.layout.shape.clone();
        Self::of(&Fused::copy_of(place), &shape).expect("any strides allow axes of one index")
    }

    /// The operand at which an operand's window starts. Neighbouring channels share one.
    pub fn window_of(&self, operand: &Operand) -> usize {
        let shares = |other: &Operand| {
            (&other.origin, other.ty) == (&operand.origin, operand.ty)
                && other.layout.long_axes().eq(operand.layout.long_axes())
                && (0..WINDOW_ELEMENTS).contains(&(operand.layout.offset - other.layout.offset))
        };
        let sharers = self.pixel.operands.iter().enumerate().filter(|(_, other)| shares(other));
        let (number, first) = sharers.min_by_key(|(_, other)| other.layout.offset).expect("it shares with itself");
        let is_own_start = first.layout.offset == operand.layout.offset;
        if is_own_start || self.window_of(first) == number { number } else { self.number_of(operand) }
    }

    fn number_of(&self, operand: &Operand) -> usize {
        self.pixel.operands.iter().position(|own| own == operand).expect("it is one of them")
    }

    /// The operands at which windows start.
    pub fn windows(&self) -> Vec<usize> {
        let mut starts: Vec<_> = self.pixel.operands.iter().map(|operand| self.window_of(operand)).collect();
        starts.sort_unstable();
        starts.dedup();
        starts
    }

    /// The bytes that its operands span in a buffer, which one binding holds.
    pub fn span(&self, origin: &Origin) -> (i64, i64) {
        let spans = self.pixel.operands.iter().filter(|operand| operand.origin == *origin).map(|operand| {
            let ((low, high), size) = (operand.layout.span(), operand.ty.size() as i64);
            (low * size, high * size)
        });
        spans.fold((i64::MAX, i64::MIN), |(low, high), own| (low.min(own.0), high.max(own.1)))
    }

    pub fn bindings(&self) -> usize {
        let operands = &self.pixel.operands;
        let is_first = |&number: &usize| operands[..number].iter().all(|other| other.origin != operands[number].origin);
        (0..operands.len()).filter(is_first).count() + self.pixel.tables.len()
    }

    /// The entries that it and a sampler take of a kernel's parameters. A tile takes two.
    pub(super) fn constants(&self, sampler: &Sampler) -> usize {
        let of_sampler: usize = sampler.routines().map(|routine| routine.program.constants.len()).sum();
        self.pixel.program.constants.len() + of_sampler + self.served.map_or(0, |_| 2)
    }

    /// Whether a kernel can afford its steps at each tap of a sampler.
    fn is_light(&self, sampler: &Sampler) -> bool {
        self.is_within(MAX_STEPS) && (self.has_few_floats() || sampler.taps() <= MAX_LOOPING_TAPS)
    }

    /// Likewise for a filter, which reads consecutive taps together.
    fn is_light_for(&self, filter: &Filter) -> bool {
        let most = if filter.stencil.is_some() { MAX_STENCIL_STEPS } else { MAX_TAP_STEPS };
        // Each channel has a load, and one step joins them.
        let channels = self.pixel.program.steps[usize::from(self.pixel.program.result())].args().len();
        self.is_within(most + channels + 1)
            && self.has_few_floats()
            && self.is_paired == [false; 2]
            && (filter.window.size[1] <= MAX_STENCIL_SIDE || !self.is_transposed())
            && super::Filter::constants(filter, self) <= super::region::MAX_FILTER_CONSTANTS
    }

    /// Whether its rows lie closer together than its columns. A high window is quicker on a packed copy.
    fn is_transposed(&self) -> bool {
        let mut strides = self.pixel.operands.iter().map(|own| [1, 3].map(|axis| own.layout.strides[axis].abs()));
        strides.any(|[rows, columns]| 0 < rows && rows < columns)
    }

    fn is_within(&self, steps: usize) -> bool {
        let program = &self.pixel.program;
        let loops =
            program.steps.iter().any(|step| step.iterates() || matches!(step.func, Func::Fmod | Func::Custom(_)));
        !loops
            && program.steps.len() <= steps
            && program.constants.len() <= MAX_CONSTANTS
            && self.windows().len() + self.pixel.tables.len() <= MAX_WINDOWS
    }

    fn has_few_floats(&self) -> bool {
        self.pixel.program.steps.iter().filter(|step| step.fits_fma()).count() <= MAX_SOFTWARE_COPIES
    }
}

impl Fuser<'_> {
    /// Decides how each sample and filter reads its image. One that no binding holds is left without a source.
    pub(super) fn choose_sources(&mut self) {
        for (index, node) in self.nodes.iter().enumerate() {
            let computed = match node.op {
                // The coordinates take a binding each.
                Op::Sample(sampler) => {
                    let others = 2 + usize::from(sampler.extra != Extra::Unused);
                    self.computed_source(node.inputs[SOURCE], others, |source| source.is_light(sampler))
                }
                Op::Filter(filter) => {
                    let others = 1 + usize::from(filter.has_entries());
                    self.computed_source(node.inputs[SOURCE], others, |source| source.is_light_for(filter))
                }
                _ => continue,
            };
            let image = node.inputs[SOURCE];
            let source = computed.or_else(|| self.reaches(image).then(|| Source::in_memory(self.packed(image))));
            self.sources.extend(source.map(|source| (index, source)));
        }
    }

    /// A temporary with an image. If that only reshapes a value that is stored anyway, or that has other users, they share it.
    fn packed(&mut self, image: usize) -> Place {
        let nodes = self.nodes;
        let reshaped =
            |&node: &usize| matches!(nodes[node].op, Op::View(View::Reshape(_))).then(|| nodes[node].inputs[0]);
        let is_shared = |&node: &usize| match nodes[node].op {
            Op::Reinterpret => true,
            Op::Array(_) | Op::Constant(_) | Op::Position(_) => false,
            _ => nodes[node..].iter().filter(|user| user.inputs.contains(&node)).count() > 1,
        };
        let place =
            self.temporary(std::iter::successors(Some(image), reshaped).filter(is_shared).last().unwrap_or(image));
        Place { layout: Layout::contiguous(self.nodes[image].shape), ..place }
    }

    /// An image as it is computed from arrays that are already in memory, if that is light work and leaves room
    /// for some other bindings.
    fn computed_source(&mut self, image: usize, others: usize, is_light: impl Fn(&Source) -> bool) -> Option<Source> {
        let before = (self.temporaries.clone(), self.buffers.len());
        let fused = self.fuse_source(image);
        let awaits = (0..self.nodes.len()).any(|node| before.0[node].is_none() && self.is_awaited(node));
        let spare = self.capacity.sources.saturating_sub(others).max(1);
        let is_in_reach = |source: &Source| {
            source.pixel.operands.iter().all(|operand| {
                let (low, high) = source.span(&operand.origin);
                let is_oversized = matches!(operand.origin, Origin::Buffer(buffer) if self.oversized(buffer));
                !is_oversized || (high - low) as u64 <= self.capacity.window_bytes
            })
        };
        let source = Source::of(&fused, self.nodes[image].shape)
            .filter(|source| !awaits && is_light(source) && source.bindings() <= spare && is_in_reach(source));
        if source.is_none() {
            self.temporaries = before.0;
            self.buffers.truncate(before.1);
        }
        source
    }
}
