//! The code of a pass: a list of kernels, each of which fills a *register* with one value for all lanes of a block.
//!
//! An instruction names its operands by their *slots*. A slot mostly has one register for good. But packed elements are
//! read where they lie in memory, and a value that later rows need has a ring of slots, around which its registers go.

mod chains;
mod choose;
mod reading;
mod registers;

use std::sync::Arc;

use self::choose::{Choice, choose};
use super::{
    kernels::{GROUP, Kernel, Vectors},
    lower::dag::{Dag, Memory, Value},
    walk::{Access, Offsets},
};
use crate::{base::dtype::Ty, graph::filter::Filter};

pub(super) use self::reading::Reading;

/// The bytes that a block's registers may take. Not all are alive at once, and those that are mostly fit a first-level cache.
const CACHE_BYTES: usize = 56 << 10;
/// With fewer lanes than these, starting a kernel takes too much of its time.
const FEW_LANES: usize = 4 * GROUP;
const MAX_LANES: usize = 256 * GROUP;

pub(super) enum Work {
    Kernel(Kernel),
    /// A slow kernel, such as a chain, which fetches memory as it goes.
    Paced(Kernel),
    /// A kernel that changes its register, which starts each strip at zero. So does the ring of its operand.
    RunningSum(Kernel),
    Given(usize),
    Table(usize),
    /// Its access counts bytes. If it leads the others that read the same memory, it has that of the next block fetched.
    Load {
        memory: Memory,
        access: Access,
        reading: Reading,
        leads: bool,
    },
    Position(Access, Ty),
    Feed(usize),
}

/// Where the elements of an operand or of a result are.
#[derive(Debug, Clone, Copy)]
pub(super) struct Operand {
    pub slot: usize,
    /// The bytes before its first element.
    pub skipped: usize,
    pub is_uniform: bool,
    pub lane_bytes: usize,
}

pub(super) struct Instruction {
    pub work: Work,
    pub inputs: Vec<Operand>,
    pub out: Operand,
    /// The lanes beyond the block's that later instructions read.
    pub extra: usize,
    /// The slots after its own, which have its value in the rows before.
    pub history: usize,
    /// The rows before a strip's first that it runs for.
    pub lead: usize,
    /// The result that it gives, if nothing else reads it. It can then write straight to the destination.
    pub result: Option<usize>,
    /// See [`Choice::cost`]. It is zero for one that only finds its elements.
    pub cost: usize,
    /// If the code has paced kernels, which then do all its fetching: its [share](super::kernels::ahead::Ahead::share).
    pub share: Option<usize>,
}

impl Instruction {
    /// The bytes that it fills for a block.
    pub fn bytes(&self, lanes: usize) -> usize {
        let lanes = if self.out.is_uniform { GROUP } else { (lanes + self.extra).next_multiple_of(GROUP) };
        lanes * self.out.lane_bytes
    }
}

/// Where a register starts: after so many bytes, and so many more for each lane that registers have.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Register {
    pub bytes: usize,
    pub lane_bytes: usize,
}

#[derive(Default)]
pub(super) struct Code {
    /// The instructions of each [`Rate`](super::lower::dag::Rate).
    pub sections: [Vec<Instruction>; 3],
    pub results: Vec<Operand>,
    /// The register that each slot starts with, and the end of the last.
    pub slots: Vec<Register>,
    pub end: Register,
    /// The lanes that registers have beyond a block's.
    pub margin: usize,
    /// The slot of each given value, if it is used.
    pub given: Vec<Option<Operand>>,
    pub feeds: Vec<Feed>,
    /// Whether it fetches memory ahead of time, as it should if some of its kernels leave that idle.
    pub prefetches: bool,
    /// The bytes of each lane that should stay in the cache from one instruction to the next.
    hot_bytes: usize,
    /// See [`Choice::cost`].
    pub cost: usize,
}

/// What brings values from an image, by code of its own.
pub(super) enum Feed {
    Line(Box<Line>),
    Across(Box<Across>),
}

/// A source's rows. Its cursor has a block of columns, one of rows, a row of that, an image and a group of channels.
pub(super) struct Image {
    pub code: Code,
    /// The rows and the columns of a block, and of the image.
    pub block: [usize; 2],
    pub extents: [usize; 2],
}

/// The last line of the windows of a block, with their border.
pub(super) struct Line {
    pub image: Arc<Image>,
    pub rule: Arc<Filter>,
    /// The image, the row and the column of the first result.
    pub corner: [Access; 3],
    /// Which of the window's images it is in.
    pub deep: usize,
    /// The columns of a lane, the channels of a column, and their type.
    pub step: usize,
    pub group: usize,
    pub ty: Ty,
}

/// One row of a sample's image, combined across. Its operands are the columns' coordinate, an image, a channel and a row.
pub(super) struct Across {
    /// It is given that coordinate, and then the pixels of each few taps. Its results are the totals, and then each tap's index.
    pub code: Code,
    /// The taps whose elements lie side by side in a given value.
    pub together: usize,
    pub rows: Rows,
    /// Where its elements are, in memory or else in a row that has been computed.
    pub pixels: Pixels,
    /// The bytes of an element.
    pub size: usize,
    pub vectors: Vectors,
}

pub(super) enum Rows {
    Buffer(usize),
    Computed(Box<Image>),
}

/// The positions of the elements of some images.
pub(super) struct Pixels {
    /// That of each channel in the first pixel.
    pub channels: Offsets,
    /// Those of images, rows, columns and groups of channels.
    pub strides: [i64; 4],
}

impl Code {
    /// The results are not uniform.
    pub fn new(mut dag: Dag, results: &[Value], vectors: Vectors) -> Self {
        let (order, results) = schedule(&mut dag, results, vectors);
        registers::allocate(dag, order, &results, vectors)
    }

    /// The lanes of a block, in rows of so many.
    pub fn lanes(&self, row: usize) -> usize {
        let most = (CACHE_BYTES / self.hot_bytes.max(1)).clamp(FEW_LANES, MAX_LANES).next_multiple_of(FEW_LANES);
        if row <= most {
            row.next_multiple_of(GROUP)
        } else {
            row.div_ceil(row.div_ceil(most)).next_multiple_of(FEW_LANES)
        }
    }

    /// Whether it only finds its results in memory.
    pub fn computes_nothing(&self) -> bool {
        self.sections.iter().flatten().all(|own| matches!(own.work, Work::Load { reading: Reading::Packed, .. }))
    }

    /// Whether it goes straight from memory to its results, and leaves all fetching to the processor.
    pub fn is_one_step(&self) -> bool {
        self.hot_bytes == 0 && !self.prefetches
    }

    /// The rows that come before a strip's first.
    pub fn lead(&self) -> usize {
        self.sections[2].iter().map(|instruction| instruction.lead).max().unwrap_or(0)
    }
}

/// The nodes that are computed, each after its inputs, and the results. No value is left that only stands for another.
fn schedule(dag: &mut Dag, results: &[Value], vectors: Vectors) -> (Vec<(usize, Choice)>, Vec<Value>) {
    let mut roles = chains::roles(dag, results);
    // For each node that is done, the value that has its bytes.
    let mut done = foldhash::HashMap::<usize, Value>::default();
    let resolved = |dag: &Dag, done: &foldhash::HashMap<usize, Value>, value: Value| {
        dag.moved(done[&value.node], value.up, value.right)
    };
    let mut order = Vec::new();
    let mut stack: Vec<(usize, Option<Choice>)> = results.iter().rev().map(|result| (result.node, None)).collect();
    while let Some((node, choice)) = stack.pop() {
        match choice {
            None if done.contains_key(&node) => {}
            None => {
                let choice = choose(dag, &mut roles, Value::of(node), vectors);
                let inputs: Vec<_> = choice.inputs.iter().rev().map(|input| (input.node, None)).collect();
                stack.push((node, Some(choice)));
                stack.extend(inputs);
            }
            Some(mut choice) => {
                choice.inputs.iter_mut().for_each(|input| *input = resolved(dag, &done, *input));
                done.insert(node, if choice.work.is_some() { Value::of(node) } else { choice.inputs[0] });
                order.extend(choice.work.is_some().then_some((node, choice)));
            }
        }
    }
    // What is read in place is found first, so that every kernel can fetch it for the next block.
    let is_found = |choice: &Choice| matches!(choice.work, Some(Work::Load { reading: Reading::Packed, .. }));
    order.sort_by_key(|(node, choice)| (dag.nodes[*node].rate, !is_found(choice)));
    (order, results.iter().map(|&result| resolved(dag, &done, result)).collect())
}
