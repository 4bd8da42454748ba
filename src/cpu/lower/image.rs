//! The image that a filter or a sample reads: a stretch of a row at a time, or a pixel at any place.

use super::{
    Lowering,
    dag::{Dag, Op, Rate, Value},
};
use crate::{
    base::dtype::Ty,
    cpu::{
        code::{Code, Image},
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

/// The code that gives each channel of a stretch of a row, or else its packed pixels.
pub(super) fn rows_of(source: &Source, vectors: Vectors, is_packed: bool) -> Image {
    let (shape, ty) = (&source.pixel.operands[0].layout.shape, source.pixel.ty());
    let mut walk = Walk::new(shape, [COLUMN_BLOCKS, ROW_BLOCKS, BLOCK_ROWS, IMAGES, GROUPS].map(Some));
    walk.unrolled.push(BLOCK_COLUMNS);
    let (mut dag, mut lowering) = (Dag::default(), Lowering::new(&source.pixel, &walk, &[], vectors));
    let columns: Vec<_> = (0..shape[BLOCK_COLUMNS]).map(|column| lowering.steps(&mut dag, column, None)).collect();
    let plane = |step: usize| {
        let own: Vec<_> = columns.iter().map(|values| dag.spread(values[step], ty, 1)).collect();
        dag.weave(&own)
    };
    let mut results: Vec<_> = channels(source).map(plane).collect();
    if is_packed {
        results = vec![dag.weave(&results)];
    }
    Image {
        code: Code::new(dag, &results, vectors),
        block: [shape[BLOCK_ROWS], shape[BLOCK_COLUMNS]],
        extents: source.extents,
    }
}

/// A place in a source, as what it adds to the addresses of operands with any strides.
pub(super) struct Spot {
    /// The index along each axis.
    indices: [Value; 6],
}

impl Spot {
    /// One that is moved into the image, if it lies outside.
    pub fn new(dag: &mut Dag, source: &Source, [image, group, row, column]: [Value; 4]) -> Self {
        let shape = &source.pixel.operands[0].layout.shape;
        let mut within = |value, extent: usize| dag.clamp(value, (0, extent as i128 - 1));
        let [image, group] = [(image, IMAGES), (group, GROUPS)].map(|(value, axis)| within(value, shape[axis]));
        let places = [(row, 0), (column, 1)].map(|(value, side)| (within(value, source.extents[side]), side));
        let [[row_block, row], [column_block, column]] = places.map(|(value, side)| {
            let last = dag.integer(source.is_paired[side].into());
            [dag.shift_right(value, source.is_paired[side].into()), dag.bitwise(Func::And, value, last)]
        });
        Self { indices: [image, row_block, row, column_block, column, group] }
    }

    /// The channels of the pixel there.
    pub fn pixel(&self, dag: &mut Dag, source: &Source) -> Vec<Value> {
        let pixel = &source.pixel;
        let values = dag.program(&pixel.program, |dag, step, values| match step.func {
            Func::Input(number) => Some(self.element(dag, source, &pixel.operands[usize::from(number)])),
            Func::Lookup(func, number) => {
                Some(dag.look_up(func, pixel.tables[usize::from(number)].1, values[usize::from(step.args()[0])]))
            }
            _ => None,
        });
        channels(source).map(|step| values[step]).collect()
    }

    /// Narrow channels that lie side by side are fetched as one word.
    fn element(&self, dag: &mut Dag, source: &Source, operand: &Operand) -> Value {
        let (size, first) = (operand.ty.size() as i64, source.pixel.operands[source.window_of(operand)].layout.offset);
        let is_shared = size < 4 && source.windows().len() < source.pixel.operands.len();
        let skipped = if is_shared { (operand.layout.offset - first) * size % 4 } else { 0 };
        let value = self.fetch(dag, operand, skipped, if is_shared { Ty::U32 } else { operand.ty });
        if !is_shared {
            return value;
        }
        let shifted = dag.shift_right(value, 8 * skipped as u32);
        let bits = dag.wrap(shifted, operand.ty.bits());
        dag.bitcast(bits, operand.ty)
    }

    /// The value of a type that starts some bytes before an operand's element.
    fn fetch(&self, dag: &mut Dag, operand: &Operand, skipped: i64, ty: Ty) -> Value {
        let (Origin::Buffer(buffer), layout, size) = (&operand.origin, &operand.layout, operand.ty.size()) else {
            unreachable!("a source reads memory alone")
        };
        // Counting from the lowest element keeps indices unsigned. Taps of one row, and of one column, share a part.
        let (low, _) = layout.span();
        let start = dag.integer((layout.offset - low).into());
        let mut part = |start: Value, axes: &[usize]| {
            axes.iter().fold(start, |total, &axis| {
                let term = dag.times(self.indices[axis], layout.strides[axis].into());
                dag.sum(total, term)
            })
        };
        let row = part(start, &[IMAGES, GROUPS, ROW_BLOCKS, BLOCK_ROWS]);
        let index = part(row, &[COLUMN_BLOCKS, BLOCK_COLUMNS]);
        let table = dag.leaf(Op::Table(*buffer), Ty::U8, Rate::Once, None);
        dag.gather(table, low * size as i64 - skipped, size, index, ty)
    }
}
