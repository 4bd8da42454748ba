//! An array as a program sees it: a view of a variable, whose value is a node.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::{
    Trace,
    call::{Call, Input},
    node::Node,
};
use crate::{
    api::Array,
    base::{
        dtype::DType,
        error::Result,
        layout::{Layout, View},
        slice::{self, Slice, Views},
    },
};

/// The most views that are kept of a pending node. Beyond that it is stored, and they become strides.
const MAX_VIEWS: usize = 32;

/// An array of a [`Trace`]. Clones and views share its elements, stored or not.
#[derive(Clone)]
pub struct Tensor {
    pub(super) variable: Arc<Variable>,
    /// `None` if it has all of its variable's elements, in their order.
    window: Option<Arc<Window>>,
}

/// What an array and its views have in common. Its node changes only while it is pending.
pub(super) struct Variable {
    pub trace: Trace,
    dtype: DType,
    /// The layout of the node's memory, now or once it is stored.
    whole: Arc<Layout>,
    node: Mutex<Arc<Node>>,
}

/// Which elements of a node a view has.
pub(super) struct Window {
    /// Where they lie once the node is stored.
    pub layout: Layout,
    /// How to reach them while it is pending.
    pub views: Vec<View>,
}

/// All of a variable, without holding it.
pub(super) struct WeakTensor(Weak<Variable>);

impl Variable {
    pub fn node(&self) -> Arc<Node> {
        self.node.lock().clone()
    }

    pub fn is_pending(&self) -> bool {
        self.node.lock().is_pending()
    }
}

impl Drop for Variable {
    fn drop(&mut self) {
        self.node.get_mut().set_held(false);
    }
}

impl WeakTensor {
    pub fn upgrade(&self) -> Option<Tensor> {
        self.0.upgrade().map(|variable| Tensor { variable, window: None })
    }
}

impl Tensor {
    pub(super) fn new(trace: &Trace, node: Arc<Node>, dtype: DType, whole: Arc<Layout>) -> Self {
        node.set_held(true);
        let variable = Variable { trace: trace.clone(), dtype, whole, node: Mutex::new(node) };
        Self { variable: Arc::new(variable), window: None }
    }

    fn layout(&self) -> &Layout {
        self.window.as_ref().map_or(&self.variable.whole, |window| &window.layout)
    }

    /// The trace that it belongs to.
    pub fn trace(&self) -> &Trace {
        &self.variable.trace
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.variable.dtype
    }

    /// The extent of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.layout().shape
    }

    /// A number that only this array and its views have, for as long as one of them is alive.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.variable).addr()
    }

    /// A view of some indices.
    pub fn slice(&self, slices: &[Slice]) -> Result<Self> {
        self.view(slice::slice(self.shape(), slices)?)
    }

    /// A view with the axes in reverse order.
    pub fn transposed(&self) -> Result<Self> {
        self.view(smallvec::smallvec![View::Permute((0..self.shape().len()).rev().collect())])
    }

    /// The elements as they are now, for reading only.
    pub fn read(&self) -> Result<Array> {
        let _shared = self.trace().0.gate.read();
        let input = self.input();
        if input.node.is_pending() && !self.is_whole() { Call::copy_of(input).eval() } else { input.store() }
    }

    /// On the CPU engine, computes its elements straight into some bytes that fit them, and leaves it as pending as it was.
    /// Returns whether it did.
    pub fn compute_into(&self, bytes: &mut [u8]) -> Result<bool> {
        let _shared = self.trace().0.gate.read();
        Call::copy_of(self.input()).eval_to_host(bytes)
    }

    /// It works on the layout alone, so it fails just as it would on a stored array.
    pub(super) fn view(&self, new: Views) -> Result<Self> {
        let layout = slice::viewed(self.layout(), &new)?;
        if layout.coincides(&self.variable.whole) {
            return Ok(Self { variable: self.variable.clone(), window: None });
        }
        let old = self.window.as_ref().map_or(&[][..], |window| &window.views);
        if old.len() + new.len() > MAX_VIEWS {
            let _shared = self.trace().0.gate.read();
            self.variable.node.lock().store()?;
        }
        let is_pending = self.variable.is_pending();
        let views = if is_pending { [old, &new[..]].concat() } else { Vec::new() };
        Ok(Self { variable: self.variable.clone(), window: Some(Arc::new(Window { layout, views })) })
    }

    /// Whether it has all of its variable's elements, in their order.
    pub(super) fn is_whole(&self) -> bool {
        self.window.is_none()
    }

    /// Its present value.
    pub(super) fn input(&self) -> Input {
        Input { node: self.variable.node(), window: self.window.clone() }
    }

    pub(super) fn downgrade(&self) -> WeakTensor {
        WeakTensor(Arc::downgrade(&self.variable))
    }

    /// Gives the variable a new value, unless the old one has memory by now.
    pub(super) fn replace_if_pending(&self, new: Arc<Node>) -> bool {
        let mut node = self.variable.node.lock();
        let old = node.clone();
        old.while_pending(|| {
            old.set_held(false);
            new.set_held(true);
            *node = new;
        })
    }
}
