//! Plain nodes with numbered inputs: what the planner and the reference both evaluate.

pub(crate) mod border;
pub(crate) mod filter;
pub(crate) mod objects;
mod program;
pub(crate) mod sampler;

pub(crate) use self::program::{Direction, Func, MAX_ARITY, PixelProgram, Program, Step, TAME, TableFunc, ancestors};
use std::sync::Arc;

use smallvec::SmallVec;

use crate::base::{
    dtype::Ty,
    layout::{Layout, Shape, View},
    memory::SharedBytes,
};

/// A caller's validated WGSL function, with every name made unique to it.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct UserFunction {
    pub name: String,
    pub source: String,
    pub parameters: Vec<Ty>,
    pub result: Ty,
}

/// How a reduction combines elements.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Fold {
    /// Integers exactly; floats in f64, by [`SUM_RADIX`].
    Sum,
    /// Integers only, as is `Max`.
    Min,
    Max,
}

/// A float sum adds each run of this many terms from left to right, starting at +0, then does
/// the same to those sums until one is left.
pub(crate) const SUM_RADIX: usize = 16;

/// What a node does with its inputs.
#[derive(Debug, Clone, Hash)]
pub(crate) enum Op {
    /// Elements of a buffer; [`Node::buffer`] says which.
    Array(Layout),
    /// Packed elements from the host.
    Constant(SharedBytes),
    /// The position of each index in this layout, as an integer of 32 or 64 bits.
    Position(Layout),
    /// A program over inputs that broadcast to the node's shape.
    Map(Program),
    /// A program over the pixels of inputs whose other axes broadcast likewise. Channels are the last axis.
    Pixel(Box<PixelProgram>),
    /// A caller's function of inputs that broadcast to the node's shape.
    Custom(Arc<UserFunction>),
    View(View),
    /// The inputs end to end along an axis. None is empty.
    Concat(usize),
    /// The second input if this entry of the first, a list of u8, is non-zero; else the third.
    Choose(usize),
    /// A function of each element of the second input. The first input is its table.
    Lookup(TableFunc),
    /// Pixels of an image at computed places, combined. [`sampler`] names its inputs.
    Sample(Arc<sampler::Sampler>),
    /// The window around each element of an image, combined. [`filter`] names its inputs.
    Filter(Arc<filter::Filter>),
    /// The input's bytes as the node's type, which rescales the last axis.
    Reinterpret,
    /// Folds the given axes (ascending) of a non-empty input, into i64 or f64.
    Reduce(Fold, Shape),
    /// How often each position of the node occurs in a u32 input. Other values are skipped.
    Count,
    /// Running sums along an axis of a non-empty input, whose type has 32 or 64 bits. Integers wrap,
    /// and floats are added one by one, in order.
    Scan(usize),
    /// A step from the pixels of images that are not empty to their objects.
    Objects(objects::Objects),
}

/// An operation whose inputs are earlier nodes.
#[derive(Debug, Hash)]
pub(crate) struct Node<'a> {
    pub op: &'a Op,
    pub ty: Ty,
    pub shape: &'a [usize],
    pub inputs: SmallVec<[usize; 3]>,
    /// For [`Op::Array`], the number of its buffer.
    pub buffer: usize,
}

/// Elements in a numbered buffer.
#[derive(Debug, Clone, Hash)]
pub(crate) struct Place {
    pub buffer: usize,
    pub ty: Ty,
    pub layout: Layout,
}
