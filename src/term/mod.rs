//! The typed, shared nodes that an expression is made of.

pub(crate) mod filter;
pub(crate) mod formula;
pub(crate) mod gather;
pub(crate) mod mask;
pub(crate) mod numbering;
pub(crate) mod operand;
pub(crate) mod recipe;
pub(crate) mod sampler;
pub(crate) mod window;

use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use crate::{
    base::{
        dtype::{DType, Ty},
        error::Result,
        layout::{Layout, Shape, View, count},
        memory,
    },
    device::Storage,
    graph::{Op, TableFunc},
};

/// A typed value whose operations have all passed their checks.
#[derive(Clone)]
pub(crate) struct Term(pub Arc<TermNode>);

pub(crate) struct TermNode {
    pub op: Op,
    pub ty: Ty,
    pub shape: Shape,
    pub inputs: SmallVec<[Term; 3]>,
    /// The memory of an [`Op::Array`]. Any other node with one only takes its engine from it.
    pub storage: Option<Arc<Storage>>,
}

/// Unlinks the inputs one by one, so that a long chain cannot overflow the stack.
impl Drop for TermNode {
    fn drop(&mut self) {
        while let Some(mut input) = self.inputs.pop() {
            if let Some(node) = Arc::get_mut(&mut input.0).filter(|node| !node.inputs.is_empty()) {
                self.inputs.append(&mut node.inputs);
            }
        }
    }
}

impl std::ops::Deref for Term {
    type Target = TermNode;

    fn deref(&self) -> &TermNode {
        &self.0
    }
}

impl Term {
    pub fn new(op: Op, ty: Ty, shape: &[usize], inputs: impl IntoIterator<Item = Term>) -> Self {
        Self(Arc::new(TermNode {
            op,
            ty,
            shape: Shape::from_slice(shape),
            inputs: inputs.into_iter().collect(),
            storage: None,
        }))
    }

    pub fn in_memory(storage: Arc<Storage>, ty: Ty, layout: Layout) -> Self {
        let shape = layout.shape.clone();
        Self(Arc::new(TermNode { op: Op::Array(layout), ty, shape, inputs: smallvec![], storage: Some(storage) }))
    }

    /// The type of a term that a caller sees, which is never an internal one.
    pub fn dtype(&self) -> DType {
        self.ty.dtype().expect("operations end in a public type")
    }

    /// The bytes of the elements, packed.
    pub fn bytes(&self) -> u64 {
        count(&self.shape) as u64 * self.ty.size() as u64
    }

    /// Elements from the host, in C order.
    pub fn constant(ty: Ty, shape: &[usize], elements: impl IntoIterator<Item = u64>) -> Result<Self> {
        Ok(Self::new(Op::Constant(memory::packed(ty.size(), count(shape), elements)?.into()), ty, shape, []))
    }

    /// One value throughout a shape.
    pub fn filled(ty: Ty, shape: &[usize], bits: u64) -> Self {
        Self::new(Op::Constant(bits.to_le_bytes()[..ty.size()].to_vec().into()), ty, &[], []).broadcast(shape)
    }

    /// A function of each element of `operand` that reads this as its table.
    pub fn look_up(&self, func: TableFunc, operand: &Self) -> Self {
        let ty = match func {
            TableFunc::Entry => self.ty,
            TableFunc::SrgbCode => Ty::U8,
        };
        Self::new(Op::Lookup(func), ty, &operand.shape, [self.clone(), operand.clone()])
    }

    /// Whether this is a constant, or a view of one.
    pub fn is_constant(&self) -> bool {
        let mut term = self;
        while let (Op::View(_), None) = (&term.op, &term.storage) {
            term = &term.inputs[0];
        }
        matches!(term.op, Op::Constant(_))
    }

    /// Some memory that this is computed from, which tells its engine.
    fn any_storage(&self) -> Option<&Arc<Storage>> {
        let (mut pending, mut seen) = (vec![self], foldhash::HashSet::default());
        while let Some(term) = pending.pop() {
            if term.storage.is_some() {
                return term.storage.as_ref();
            }
            pending.extend(term.inputs.iter().filter(|input| seen.insert(Arc::as_ptr(&input.0))));
        }
        None
    }

    /// Only a choice between ways to the same result may depend on this.
    pub fn is_on_cpu_engine(&self) -> bool {
        self.any_storage().is_some_and(|storage| storage.as_cpu().is_some())
    }

    /// This value, on the engine of `other`, for a result that does not depend on its operand.
    pub fn on_engine_of(self, other: &Self) -> Self {
        let storage = other.any_storage().cloned();
        let (ty, shape) = (self.ty, self.shape.clone());
        Self(Arc::new(TermNode {
            op: Op::View(View::Broadcast(shape.clone())),
            ty,
            shape,
            inputs: smallvec![self],
            storage,
        }))
    }

    /// A view of an array is an array again, wherever its strides allow.
    pub fn view(self, view: View) -> Self {
        if let (Op::Array(layout), Some(storage)) = (&self.op, &self.storage) {
            let mut layout = layout.clone();
            if layout.apply(&view) {
                return Self::in_memory(storage.clone(), self.ty, layout);
            }
        }
        let shape = view.shape(&self.shape);
        Self::new(Op::View(view), self.ty, &shape, [self])
    }

    pub fn broadcast(self, shape: &[usize]) -> Self {
        if self.shape[..] == *shape { self } else { self.view(View::Broadcast(shape.into())) }
    }

    pub fn reshape(self, shape: &[usize]) -> Self {
        if self.shape[..] == *shape { self } else { self.view(View::Reshape(shape.into())) }
    }

    /// The same elements, with a new axis of one index.
    pub fn with_axis(self, axis: usize) -> Self {
        let mut shape = self.shape.clone();
        shape.insert(axis, 1);
        self.reshape(&shape)
    }

    /// The same value, which is computed apart from what uses it. A kernel computes every part of a concatenation
    /// at every index, so that suits a part that is small or costly.
    pub fn stored(self) -> Self {
        Self::new(Op::Reinterpret, self.ty, &self.shape, [self.clone()])
    }

    /// Running sums along an axis, in this term's own type of 32 or 64 bits.
    pub fn scan(self, axis: usize) -> Self {
        if count(&self.shape) == 0 { self } else { Self::new(Op::Scan(axis), self.ty, &self.shape, [self.clone()]) }
    }

    /// Indices `start..start + len` of an axis.
    pub fn range(&self, axis: usize, start: usize, len: usize) -> Self {
        self.clone().view(View::range(axis, start, len))
    }

    /// One index of the last axis, which keeps an extent of 1.
    pub fn channel(&self, index: usize) -> Self {
        self.range(self.shape.len() - 1, index, 1)
    }
}
