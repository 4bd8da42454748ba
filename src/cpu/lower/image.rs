//! The image that a filter or a sample reads: a stretch of a row at a time, or a pixel at any place.

use super::{
    Lowering,
    dag::{Dag, Op, Rate, Value},
};
use crate::{
    base::dtype::Ty,
    cpu::{
        code::{Code, Image, Pixels},
        kernels::Vectors,
        walk::Walk,
    },
    fuse::{Operand, Origin, Source},
    graph::Func,
};

/// The axes of a source's operands.
const IMAGES: usize = 0;
const ROW_BLOCKS: usize = 1;
const BLOCK_ROWS: usize = 2;
const COLUMN_BLOCKS: usize = 3;
const BLOCK_COLUMNS: usize = 4;
const GROUPS: usize = 5;

/// The steps that give a pixel's channels.
fn channels(source: &Source) -> impl Iterator<Item = usize> {
    let program = &source.pixel.program;
    program.steps[usize::from(program.result())].args().iter().map(|&step| step.into())
}

/// The code that gives the packed pixels of a stretch of a row.
pub(super) fn rows_of(source: &Source, vectors: Vectors) -> Image {
    let (shape, ty) = (&source.pixel.operands[0].layout.shape, source.pixel.ty());
    let mut walk = Walk::new(shape, [COLUMN_BLOCKS, ROW_BLOCKS, BLOCK_ROWS, IMAGES, GROUPS].map(Some));
    walk.unrolled.push(BLOCK_COLUMNS);
    let (mut dag, mut lowering) = (Dag::default(), Lowering::new(&source.pixel, &walk, &[], vectors));
    let columns: Vec<_> = (0..shape[BLOCK_COLUMNS]).map(|column| lowering.steps(&mut dag, column, None)).collect();
    let elements = columns.iter().flat_map(|values| channels(source).map(|step| values[step]));
    let elements: Vec<_> = elements.map(|element| dag.spread(element, ty, 1)).collect();
    let pixels = dag.weave(&elements);
    Image {
        code: Code::new(dag, &[pixels], vectors),
        block: [shape[BLOCK_ROWS], shape[BLOCK_COLUMNS]],
        extents: source.extents,
    }
}

/// The buffer that has a source's elements as they are, and their places in it.
pub(super) fn in_memory(source: &Source) -> Option<(usize, Pixels)> {
    let operand = |step: usize| match source.pixel.program.steps[step].func {
        Func::Input(number) => Some(&source.pixel.operands[usize::from(number)]),
        _ => None,
    };
    let all: Vec<_> = channels(source).map(operand).collect::<Option<_>>()?;
    let strides = |own: &Operand| [IMAGES, ROW_BLOCKS, COLUMN_BLOCKS, GROUPS].map(|axis| own.layout.strides[axis]);
    let is_alike = |own: &&Operand| (&own.origin, strides(own)) == (&all[0].origin, strides(all[0]));
    let Origin::Buffer(buffer) = all[0].origin else { return None };
    let pixels = Pixels { channels: all.iter().map(|own| own.layout.offset).collect(), strides: strides(all[0]) };
    (all.iter().all(is_alike) && source.is_paired == [false; 2]).then_some((buffer, pixels))
}

/// The images of a source, and its groups of channels.
pub(super) fn counts(source: &Source) -> [usize; 2] {
    [IMAGES, GROUPS].map(|axis| source.pixel.operands[0].layout.shape[axis])
}

/// The most bytes that one fetch takes.
const WORD: usize = 8;

/// The index of a tap along one axis: this many after a first one, among so many consecutive taps.
#[derive(Clone, Copy)]
pub(super) struct Tap {
    pub first: Value,
    pub number: usize,
    pub count: usize,
}

/// A pixel of a source. One that lies outside has any value.
pub(super) struct Spot<'a> {
    source: &'a Source,
    /// The index of the first taps along each axis of its operands.
    indices: [Value; 6],
    taps: [Tap; 2],
}

impl<'a> Spot<'a> {
    /// Along an axis with blocks, each tap is its own first.
    pub fn new(dag: &mut Dag, source: &'a Source, [image, group]: [Value; 2], taps: [Tap; 2]) -> Self {
        let shape = &source.pixel.operands[0].layout.shape;
        let [image, group] =
            [(image, IMAGES), (group, GROUPS)].map(|(own, axis)| dag.clamp(own, (0, shape[axis] as i128 - 1)));
        let [[row_block, row], [column_block, column]] = [0, 1].map(|side| {
            let index = dag.clamp(taps[side].first, (1 - taps[side].count as i128, source.extents[side] as i128 - 1));
            match source.is_paired[side] {
                true => [dag.shift_right(index, 1), dag.masked(index, 1)],
                false => [index, dag.integer(0)],
            }
        });
        Self { source, indices: [image, row_block, row, column_block, column, group], taps }
    }

    pub fn channels(&self, dag: &mut Dag) -> Vec<Value> {
        let pixel = &self.source.pixel;
        let values = dag.program(&pixel.program, |dag, step, values| match step.func {
            Func::Input(number) => Some(self.element(dag, &pixel.operands[usize::from(number)])),
            Func::Lookup(func, number) => {
                Some(dag.look_up(func, pixel.tables[usize::from(number)].1, values[usize::from(step.args()[0])]))
            }
            _ => None,
        });
        channels(self.source).map(|step| values[step]).collect()
    }

    /// The channels and the taps of a row that lie side by side share their fetches.
    fn element(&self, dag: &mut Dag, operand: &Operand) -> Value {
        let (source, layout, size, [row, column]) = (self.source, &operand.layout, operand.ty.size(), self.taps);
        let Origin::Buffer(buffer) = operand.origin else { unreachable!("a source reads memory alone") };
        let zero = dag.integer(0);
        let add = |total, axis: usize| {
            let term = dag.times(self.indices[axis], layout.strides[axis].into());
            dag.sum(total, term)
        };
        let index = [IMAGES, GROUPS, ROW_BLOCKS, BLOCK_ROWS, COLUMN_BLOCKS, BLOCK_COLUMNS].into_iter().fold(zero, add);
        // Counting from the lowest keeps indices unsigned.
        let lowest = dag[index].bounds.0;
        let bias = dag.integer(-lowest);
        let index = dag.sum(index, bias);

        // In elements: where the window of this row starts, how long it is, and the place of this element in it.
        let (window, step) = (source.window_of(operand), layout.strides[COLUMN_BLOCKS]);
        let sharers = source.pixel.operands.iter().filter(|other| source.window_of(other) == window);
        let start = source.pixel.operands[window].layout.offset;
        let mut len = sharers.map(|other| (other.layout.offset - start + 1) as usize).max().unwrap_or(1);
        let (mut place, mut start) =
            ((layout.offset - start) as usize, start + row.number as i64 * layout.strides[ROW_BLOCKS]);
        if (1..(WORD / size) as i64).contains(&step) {
            (len, place) = (len + (column.count - 1) * step as usize, place + column.number * step as usize);
        } else {
            start += column.number as i64 * step;
        }
        let count = if dag[index].width.is_some() { len.next_power_of_two().min(WORD / size) } else { 1 };
        let origin = (start + lowest as i64 + (place - place % count) as i64) * size as i64;
        let table = dag.leaf(Op::Table(buffer), Ty::U8, Rate::Once, None);
        let word = dag.gather(table, origin, size, index, operand.ty, count);
        dag.pick(word, place % count, count)
    }
}
