//! The values of a pass, each computed once.
//!
//! An integer here is a number, and not the bits of its step's type. Its node knows the least and the greatest that it
//! can be, and stores it in as few bytes as that allows. A plan belongs to its scalars, so those bounds are tight.

use std::ops::Index;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::{
    base::{dtype::Ty, memory::SharedBytes},
    cpu::{
        code::Feed,
        kernels::{chain::Link, lanewise::Lanewise, linear::Linear, luma::Luma, video::PixelPairs},
        walk::{Access, Offsets},
    },
};

/// The elements of a node, or those some rows earlier and further along the row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::cpu) struct Value {
    pub node: usize,
    pub up: usize,
    pub right: usize,
}

impl Value {
    pub fn of(node: usize) -> Self {
        Self { node, up: 0, right: 0 }
    }
}

/// How often a value is computed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(in crate::cpu) enum Rate {
    Once,
    /// When a walk that goes down starts on a block.
    Strip,
    Row,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(in crate::cpu) enum Memory {
    Buffer(usize),
    List(SharedBytes),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(in crate::cpu) enum Op {
    Constant(u64),
    /// What the code's caller puts in the place of this number.
    Given(usize),
    /// All of a buffer, for a gather.
    Table(usize),
    /// Its access counts bytes, and its offsets elements.
    Load(Memory, Access, Offsets),
    /// The position of a block's first element.
    Position(Access),
    /// How far each element is from that one, with this stride from lane to lane.
    Ramp(i64, Offsets),
    /// What the [`Feed`] of this number gives.
    Feed(usize),
    /// Its operand in the node's type. Integers keep their low bits.
    Convert,
    Bitcast,
    /// A link whose value so far is the first operand, except that an `Fma` has it last.
    Link(Link),
    Lanewise(Lanewise),
    /// The bits of one constant where its operand lies within two others, and else those of a second.
    Within {
        limits: [u64; 2],
        chosen: [u64; 2],
    },
    /// The elements of a table from an index on, which counts steps of `scale` bytes from `origin`.
    Gather {
        origin: i64,
        scale: usize,
    },
    /// These of every so many elements.
    Pick(Offsets, usize),
    /// An element of each operand in turn.
    Weave,
    PixelPairs(PixelPairs),
    Linear(Linear),
    Luma(Luma),
    /// Its operand, written out for every element.
    Spread,
    /// The sum of its first operand over the rows that lie between that and its second.
    RunningSum,
}

impl Op {
    /// Whether each element comes of the same one of each operand, if those have its width.
    pub fn is_of_each_element(&self) -> bool {
        matches!(self, Self::Convert | Self::Bitcast | Self::Link(_) | Self::Lanewise(_) | Self::Within { .. })
    }
}

/// The least and the greatest value of an integer.
pub(in crate::cpu) type Bounds = (i128, i128);

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(in crate::cpu) struct Node {
    pub op: Op,
    pub args: SmallVec<[Value; 3]>,
    /// How it is stored.
    pub ty: Ty,
    pub bounds: Bounds,
    pub rate: Rate,
    /// The elements of a lane, or `None` if all elements of a block are the same.
    pub width: Option<usize>,
}

/// Nodes come after their operands.
#[derive(Default)]
pub(in crate::cpu) struct Dag {
    pub nodes: Vec<Node>,
    pub feeds: Vec<Feed>,
    known: HashMap<Node, usize>,
}

impl Index<Value> for Dag {
    type Output = Node;

    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.node]
    }
}

/// All that a type holds. Those of a float mean nothing.
pub(in crate::cpu) fn bounds_of(ty: Ty) -> Bounds {
    let (low, high) = ty.range();
    (low.into(), high.into())
}

pub(in crate::cpu) fn holds((low, high): Bounds, inner: Bounds) -> bool {
    low <= inner.0 && inner.1 <= high
}

pub(super) fn hull(a: Bounds, b: Bounds) -> Bounds {
    (a.0.min(b.0), a.1.max(b.1))
}

pub(super) fn narrowest(bounds: Bounds) -> Ty {
    let mut types = [Ty::U8, Ty::I8, Ty::U16, Ty::I16, Ty::I32, Ty::U32].into_iter();
    types.find(|&ty| holds(bounds_of(ty), bounds)).unwrap_or(Ty::I64)
}

/// The type that has the bytes of another in memory.
pub(in crate::cpu) fn storage(ty: Ty) -> Ty {
    if ty == Ty::I24 { Ty::I32 } else { ty }
}

impl Dag {
    pub fn add_node(&mut self, node: Node) -> Value {
        Value::of(*self.known.entry(node).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() - 1
        }))
    }

    /// A node without operands, which may have any value of a type.
    pub fn leaf(&mut self, op: Op, ty: Ty, rate: Rate, width: Option<usize>) -> Value {
        self.add_node(Node { op, args: SmallVec::new(), ty: storage(ty), bounds: bounds_of(storage(ty)), rate, width })
    }

    /// A node that changes as its operands do.
    pub fn node(&self, op: Op, args: &[Value], ty: Ty) -> Node {
        let rate = args.iter().map(|&arg| self[arg].rate).max().unwrap_or(Rate::Once);
        let width = args.iter().filter_map(|&arg| self[arg].width).max();
        Node { op, args: args.into(), ty, bounds: bounds_of(ty), rate, width }
    }

    pub fn push(&mut self, op: Op, args: &[Value], ty: Ty) -> Value {
        self.push_within(op, args, ty, bounds_of(ty))
    }

    /// The neighbours of one operand share a function of it.
    pub fn push_within(&mut self, op: Op, args: &[Value], ty: Ty, bounds: Bounds) -> Value {
        let &[only] = args else { return self.add_node(Node { bounds, ..self.node(op, args, ty) }) };
        let own = self.add_node(Node { bounds, ..self.node(op, &[Value { up: 0, right: 0, ..only }], ty) });
        self.moved(own, only.up, only.right)
    }

    /// The low bits of a number, as a type.
    pub fn constant(&mut self, ty: Ty, bits: u64) -> Value {
        let (ty, bits) = (storage(ty), bits & ty.all_bits());
        let number = ty.decode_int(bits).into();
        self.add_node(Node { bounds: (number, number), ..self.node(Op::Constant(bits), &[], ty) })
    }

    pub fn integer(&mut self, number: i128) -> Value {
        self.constant(narrowest((number, number)), number as u64)
    }

    /// A scalar of a program.
    pub fn scalar(&mut self, ty: Ty, bits: u64) -> Value {
        if ty.is_float() { self.constant(ty, bits) } else { self.integer(ty.decode_int(bits).into()) }
    }

    /// The number that an integer always is, or the bits of a constant float.
    pub fn known(&self, value: Value) -> Option<i128> {
        matches!(self[value].op, Op::Constant(_)).then_some(self[value].bounds.0)
    }

    /// An integer in another type, which holds it or else has its low bits.
    pub fn stored(&mut self, value: Value, ty: Ty) -> Value {
        match self.known(value) {
            _ if self[value].ty == ty => value,
            Some(number) => self.constant(ty, number as u64),
            None if self.is_choice_of_size(value, ty) => {
                let Node { op, args, bounds, .. } = self[value].clone();
                let tested = self.moved(args[0], value.up, value.right);
                self.push_within(op, &[tested], ty, bounds)
            }
            None => self.push_within(Op::Convert, &[value], ty, self[value].bounds),
        }
    }

    /// Whether a value is one of two bytes, which its test could as well give in a wider type.
    fn is_choice_of_size(&self, value: Value, ty: Ty) -> bool {
        let Node { op, args, ty: own, .. } = &self[value];
        matches!(op, Op::Within { .. }) && *own == Ty::U8 && self[args[0]].ty.size() == ty.size()
    }

    /// The integer that another is made of by conversions that keep its value.
    pub fn unconverted(&self, value: Value) -> Value {
        match self[value] {
            Node { op: Op::Convert, ref args, bounds, .. }
                if bounds == self[args[0]].bounds && !self[args[0]].ty.is_float() =>
            {
                self.unconverted(args[0])
            }
            _ => value,
        }
    }

    /// Those of a value's node, if it has that operation and the value is of this row and column.
    pub fn operands_of(&self, value: Value, op: &Op) -> Option<&[Value]> {
        (self[value].op == *op && value == Value::of(value.node)).then(|| &self[value].args[..])
    }

    /// A value so many rows earlier, and elements further on.
    pub fn moved(&self, value: Value, up: usize, right: usize) -> Value {
        let up = if self[value].rate == Rate::Row { value.up + up } else { 0 };
        Value { up, right: self[value].width.map_or(0, |_| value.right + right), ..value }
    }

    /// A value as a pass stores it: in a type, and with so many elements in each lane.
    pub fn spread(&mut self, value: Value, ty: Ty, width: usize) -> Value {
        let value = self.stored(value, storage(ty));
        let node = Node { width: Some(width), ..self.node(Op::Spread, &[value], storage(ty)) };
        if self[value].width.is_some() { value } else { self.add_node(node) }
    }
}
