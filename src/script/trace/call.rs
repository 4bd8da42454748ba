//! A call with the values that its arrays had when it was made.

use std::{hash::Hash, sync::Arc};

use smallvec::{SmallVec, smallvec};

use super::{
    Tensor,
    described::{Described, Moment, Storages},
    node::{Node, Value, Visited},
    tensor::Window,
};
use crate::{
    api::{Array, Expr, evaluate},
    base::{
        cache::Key,
        dtype::DType,
        error::{Result, error},
        layout::{Layout, View},
    },
    device::Storage,
    ops::{
        custom::WgslFunction,
        declaration::{Argument, FromArgument, Operation},
    },
    term::Term,
};

/// A call that reads more memories than these is not remembered, since each has to be searched for.
const MAX_STORAGES: usize = 16;

/// A view of a node. Unlike a [`Tensor`], it does not follow its variable to another node.
#[derive(Clone)]
pub(super) struct Input {
    pub node: Arc<Node>,
    /// `None` for all of the node.
    pub window: Option<Arc<Window>>,
}

impl Input {
    /// Where it lies, now that its node is this array.
    fn layout<'a>(&'a self, stored: &'a Array) -> &'a Layout {
        self.window.as_ref().map_or(&stored.layout, |window| &window.layout)
    }

    /// How to reach it while its node is pending.
    fn views(&self) -> &[View] {
        self.window.as_ref().map_or(&[], |window| &window.views)
    }

    /// It is right to evaluate only after [`Node::prepare`].
    pub fn expr(&self) -> Expr {
        let term = self.node.term(
            |array| Term::in_memory(array.storage.clone(), array.dtype.into(), self.layout(array).clone()),
            |pending| self.views().iter().cloned().fold(pending.clone(), Term::view),
        );
        Expr::new(|| term)
    }

    /// Adds all that tells it apart to a key. `None` if its device does not remember it.
    fn add_to(&self, key: &mut Key, storages: &mut Storages) -> Option<()> {
        self.node.inspect(|value| match value {
            Value::Stored(array) => {
                (false, array.dtype, self.layout(array), number_of(&array.storage, storages)?).hash(key);
                Some(())
            }
            Value::Pending(described) => {
                let own = described.storages.as_ref()?;
                (true, described.memo.serial, self.views()).hash(key);
                own.iter().try_for_each(|storage| number_of(storage, storages).map(|number| number.hash(key)))
            }
        })
    }

    /// The memory of the view, which is computed now if the node is pending.
    pub fn store(&self) -> Result<Array> {
        let whole = self.node.store()?;
        Ok(match &self.window {
            Some(window) => Array { layout: window.layout.clone(), ..whole },
            None => whole,
        })
    }
}

#[derive(Clone)]
enum Callee {
    Operation(&'static Operation),
    Function(WgslFunction),
    /// Gives its only argument.
    Copy,
    /// Has no arguments. The box keeps every call small, and so quick to move.
    Formula(Box<Expr>),
}

#[derive(Clone)]
pub(super) struct Call {
    callee: Callee,
    /// Each array of these two is a place among the inputs.
    arguments: Vec<Argument<usize>>,
    mask: Argument<usize>,
    inputs: SmallVec<[Input; 3]>,
}

impl Call {
    /// It takes the arrays, so that those which the program has let go no longer count as held.
    fn of(callee: Callee, arguments: Vec<Argument<Tensor>>, mask: Argument<Tensor>) -> Self {
        let mut inputs = SmallVec::new();
        let mut place = |tensor: &Tensor| {
            inputs.push(tensor.input());
            inputs.len() - 1
        };
        let arguments = arguments.into_iter().map(|argument| argument.map(&mut place)).collect();
        Self { callee, arguments, mask: mask.map(&mut place), inputs }
    }

    pub fn new(operation: &'static Operation, arguments: Vec<Argument<Tensor>>, mask: Argument<Tensor>) -> Self {
        Self::of(Callee::Operation(operation), arguments, mask)
    }

    pub fn function(function: &WgslFunction, operands: Vec<Argument<Tensor>>, mask: Argument<Tensor>) -> Self {
        Self::of(Callee::Function(function.clone()), operands, mask)
    }

    pub fn copy(value: Argument<Tensor>, mask: Argument<Tensor>) -> Self {
        Self::of(Callee::Copy, vec![value], mask)
    }

    pub fn copy_of(input: Input) -> Self {
        Self {
            callee: Callee::Copy,
            arguments: vec![Argument::Array(0)],
            mask: Argument::None,
            inputs: smallvec![input],
        }
    }

    pub fn formula(value: Expr) -> Self {
        Self::of(Callee::Formula(Box::new(value)), Vec::new(), Argument::None)
    }

    /// Whether its result is cheaper to compute again than to read.
    pub fn is_formula(&self) -> bool {
        matches!(self.callee, Callee::Formula(_))
    }

    pub fn name(&self) -> &'static str {
        match self.callee {
            Callee::Operation(operation) => operation.name,
            Callee::Function(_) => "apply",
            Callee::Copy | Callee::Formula(_) => "copy",
        }
    }

    /// The nodes that it reads, once for each time that it names them.
    pub fn nodes(&self) -> impl Iterator<Item = &Arc<Node>> {
        self.inputs.iter().map(|input| &input.node)
    }

    fn expr_of(&self, argument: &Argument<usize>) -> Argument<Expr> {
        argument.map(&mut |&place| self.inputs[place].expr())
    }

    /// The arguments, and the mask if there is one.
    pub fn argument_exprs(&self) -> SmallVec<[Argument<Expr>; 6]> {
        let mask = Some(&self.mask).filter(|mask| !matches!(mask, Argument::None));
        self.arguments.iter().chain(mask).map(|argument| self.expr_of(argument)).collect()
    }

    /// Its key, with any destination. It lists the storages that this names. `None` if no device can remember it.
    pub fn key(&self, destination: Option<&Array>, storages: &mut Storages) -> Option<Key> {
        let callee = match &self.callee {
            Callee::Operation(operation) => Some(operation.name),
            Callee::Function(function) => Some(function.unique_name()),
            Callee::Copy => None,
            Callee::Formula(_) => return None,
        };
        let mut key = Key::of(callee);
        self.arguments.len().hash(&mut key);
        self.arguments.iter().chain([&self.mask]).for_each(|argument| argument.add_to(&mut key));
        self.inputs.iter().try_for_each(|input| input.add_to(&mut key, storages))?;
        if let Some(array) = destination {
            (array.dtype, &array.layout, number_of(&array.storage, storages)?).hash(&mut key);
        }
        Some(key)
    }

    fn unmasked(&self) -> Result<Expr> {
        let arguments = self.argument_exprs();
        match &self.callee {
            Callee::Operation(operation) => operation.expr(&arguments),
            Callee::Function(function) => {
                let operands = arguments[..self.arguments.len()].iter().map(|own| operand(self.name(), own));
                Ok(function.apply(operands.collect::<Result<Vec<_>>>()?))
            }
            Callee::Copy => operand("assign", &arguments[0]),
            Callee::Formula(value) => Ok(Expr::clone(value)),
        }
    }

    fn mask(&self) -> Result<Option<Expr>> {
        if let Argument::None = self.mask { Ok(None) } else { operand("assign", &self.expr_of(&self.mask)).map(Some) }
    }

    /// The result as a new array has it, with zeros outside the mask.
    pub fn term(&self) -> Result<Term> {
        let value = self.unmasked()?;
        let masked = match self.mask()? {
            Some(mask) => value.mask(mask),
            None => value,
        };
        masked.term(self.name()).cloned()
    }

    /// What a destination has afterwards.
    pub fn assigned_to(&self, destination: &Array) -> Result<Term> {
        let (value, mask) = (self.unmasked()?, self.mask()?);
        destination.assigned(if mask.is_some() { "assign_where" } else { "assign" }, mask, value)
    }

    /// Whether it has no mask, and its result is of this type and shape.
    pub fn gives(&self, dtype: DType, shape: &[usize]) -> bool {
        matches!(self.mask, Argument::None)
            && Described::of(self, None).is_ok_and(|own| own.memo.dtype == dtype && own.memo.layout.shape[..] == *shape)
    }

    /// Readies its pending inputs to be inlined.
    pub fn prepare_inputs(&self) -> Result<()> {
        let mut visited = Visited::default();
        self.nodes().try_for_each(|node| node.prepare(&mut visited, false))
    }

    pub fn eval(&self) -> Result<Array> {
        let start = Moment::now();
        self.prepare_inputs()?;
        Described::of(self, None)?.eval(self, start)
    }

    /// See [`evaluate::to_host`].
    pub fn eval_to_host(&self, bytes: &mut [u8]) -> Result<bool> {
        self.prepare_inputs()?;
        evaluate::to_host(&self.term()?, bytes)
    }

    pub fn write_to(&self, destination: &Array) -> Result<()> {
        let start = Moment::now();
        self.prepare_inputs()?;
        Described::of(self, Some(destination))?.write(self, destination, start)
    }
}

/// The place of a storage among some, which it joins if it is new.
fn number_of(storage: &Arc<Storage>, storages: &mut Storages) -> Option<usize> {
    storages.iter().position(|own| Arc::ptr_eq(own, storage)).or_else(|| {
        storages.push(storage.clone());
        (storages.len() <= MAX_STORAGES).then_some(storages.len() - 1)
    })
}

fn operand(operation: &'static str, argument: &Argument<Expr>) -> Result<Expr> {
    Expr::read(argument)
        .ok_or_else(|| error!(Type, operation, "expected an array, a number or a list, not {}", argument.shown()))
}
