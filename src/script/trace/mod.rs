//! Runs statements late, so that they fuse, with the results and errors of running them at once.
//!
//! Inside a [`Scope`], a call only checks its arguments and leaves a *pending* node. That node is
//! *stored*, which computes it into memory of its own, at the first of these moments:
//!
//! - something reads it whole, or writes to a part of it;
//! - memory that it reads is about to be written, by any thread;
//! - its scope ends, and the program still holds it;
//! - the limits in `node.rs` are reached, which keep the time linear in the length of a program.
//!
//! Until then it is *inlined*: computed as a part of whatever needs it. A node that the program
//! lets go before any of those moments never takes memory. Coordinates are pending outside a scope too,
//! and only the first of those moments stores them.

mod call;
mod described;
mod node;
mod scope;
mod tensor;
mod weak_list;

use std::sync::Arc;

use parking_lot::RwLock;
use smallvec::SmallVec;

use self::{call::Call, node::Node, tensor::WeakTensor};
pub use self::{scope::Scope, tensor::Tensor};
use crate::{
    api::{Array, Engine},
    base::error::{Result, ensure, error},
    ops::{
        custom::WgslFunction,
        declaration::{Argument, Arguments, Body, Fields, Operation, PerImage, Record},
    },
};

/// The statements on one engine. Clones are the same trace, and threads can share it.
#[derive(Clone)]
pub struct Trace(Arc<Shared>);

struct Shared {
    engine: Engine,
    /// Every statement holds this. A write that pending nodes depend on holds it alone, so that
    /// no other thread is between finding a node pending and computing it.
    gate: RwLock<()>,
}

/// What a call gives.
pub enum Outcome {
    /// A new array, a view, or the call's `out`.
    Array(Tensor),
    /// What a query found, if anything.
    Record(&'static Record, Option<Fields>),
    /// A host number.
    Number(f64),
    /// What a query found in each image of a batch.
    Records(&'static Record, Vec<Fields>),
    /// New arrays.
    Arrays(Vec<Tensor>),
}

impl Trace {
    /// A trace with no arrays yet.
    pub fn new(engine: Engine) -> Self {
        Self(Arc::new(Shared { engine, gate: RwLock::new(()) }))
    }

    /// The engine that it runs on.
    pub fn engine(&self) -> &Engine {
        &self.0.engine
    }

    /// Takes an array of its engine in. From then on it may be written only through the trace.
    pub fn hold(&self, array: Array) -> Tensor {
        let (dtype, layout) = (array.dtype, Arc::new(array.layout.clone()));
        Tensor::new(self, Node::stored(array), dtype, layout)
    }

    /// Calls an operation, with an argument for each of [`Operation::all_parameters`].
    /// Without a scope, a result is computed at once.
    pub fn call(
        &self,
        operation: &'static Operation,
        mut arguments: Vec<Argument<Tensor>>,
        scope: Option<&mut Scope>,
    ) -> Result<Outcome> {
        let (name, wanted, given) = (operation.name, operation.all_parameters().count(), arguments.len());
        ensure!(given == wanted, Argument, name, "it takes {wanted} arguments, not {given}");
        arguments.iter().flat_map(Argument::arrays).try_for_each(|tensor| self.check_own(name, tensor))?;
        let mut added = arguments.drain(operation.parameters.len()..);
        let (mask, out) = (added.next().unwrap_or(Argument::None), added.next().unwrap_or(Argument::None));
        drop(added);
        if let Argument::Array(_) = out
            && let Some(place) = operation.reads_out_as(&arguments)
        {
            arguments[place] = out.clone();
        }

        let call = match operation.body {
            Body::Elements(_) | Body::Reduction(_) => Call::new(operation, arguments, mask),
            Body::View(views) => {
                let Argument::Array(source) = &arguments[0] else {
                    return Err(error!(Argument, name, "expected an array, not a number or a list"));
                };
                // A view needs its source's shape alone, so no expression is made of that.
                let others = arguments[1..].iter().map(|argument| argument.map(&mut |tensor| tensor.input().expr()));
                let exprs: SmallVec<[_; 2]> = [Argument::None].into_iter().chain(others).collect();
                let view = source.view(views(source.shape(), &Arguments::new(operation, &exprs))?)?;
                if let (Argument::None, Argument::None) = (&mask, &out) {
                    return Ok(Outcome::Array(view));
                }
                drop(arguments);
                Call::copy(Argument::Array(view), mask)
            }
            Body::Creation(create) => {
                let array = self.run_now(operation, arguments, |arguments| create(arguments, self.engine()))?;
                return Ok(Outcome::Array(self.hold(array)));
            }
            Body::Formula(formula) => {
                let value = self.run_now(operation, arguments, |arguments| formula(arguments, self.engine()))?;
                return self.pending(Call::formula(value)).map(Outcome::Array);
            }
            Body::Number(find) => return self.run_now(operation, arguments, find).map(Outcome::Number),
            Body::PerImage(record, query) => {
                return Ok(match self.run_now(operation, arguments, query)? {
                    PerImage::One(fields) => Outcome::Record(record, Some(fields)),
                    PerImage::Batch(each) => Outcome::Records(record, each),
                });
            }
            Body::Table(make) => return Ok(Outcome::Array(self.hold(self.run_now(operation, arguments, make)?))),
            Body::Arrays(_, make) => {
                let arrays = self.run_now(operation, arguments, make)?;
                return Ok(Outcome::Arrays(arrays.into_iter().map(|array| self.hold(array)).collect()));
            }
            Body::Search(record, _, read) => {
                let _shared = self.0.gate.read();
                let call = Call::new(operation, arguments, Argument::None);
                let found = call.eval()?;
                return Ok(Outcome::Record(record, read(&Arguments::new(operation, &call.argument_exprs()), &found)?));
            }
            Body::Query(record, query) => {
                return Ok(Outcome::Record(record, self.run_now(operation, arguments, query)?));
            }
        };
        self.deliver(call, out, scope).map(Outcome::Array)
    }

    /// Likewise for a caller's own function.
    pub fn apply(
        &self,
        function: &WgslFunction,
        operands: Vec<Argument<Tensor>>,
        [mask, out]: [Argument<Tensor>; 2],
        scope: Option<&mut Scope>,
    ) -> Result<Tensor> {
        operands
            .iter()
            .chain([&mask, &out])
            .flat_map(Argument::arrays)
            .try_for_each(|own| self.check_own("apply", own))?;
        self.deliver(Call::function(function, operands, mask), out, scope)
    }

    /// A call's result, in `out` if there is one.
    fn deliver(&self, call: Call, out: Argument<Tensor>, scope: Option<&mut Scope>) -> Result<Tensor> {
        match out {
            Argument::None => self.result(call, scope),
            Argument::Array(out) => self.write(&out, call, None, scope).map(|()| out),
            _ => Err(error!(Type, call.name(), "`out` must be an array")),
        }
    }

    /// Writes an array, a number or a list to an array, broadcasting it.
    pub fn assign(&self, out: &Tensor, value: Argument<Tensor>, scope: Option<&mut Scope>) -> Result<()> {
        value.arrays().chain([out]).try_for_each(|tensor| self.check_own("assign", tensor))?;
        let fills_out = |tensor: &&Tensor| tensor.is_whole() && tensor.shape() == out.shape();
        let same_afterwards = value.arrays().next().filter(fills_out).map(Tensor::downgrade);
        self.write(out, Call::copy(value, Argument::None), same_afterwards, scope)
    }

    fn check_own(&self, operation: &'static str, tensor: &Tensor) -> Result<()> {
        self.engine().0.check_same(operation, &tensor.trace().engine().0)
    }

    /// Runs a body that cannot be postponed.
    fn run_now<T>(
        &self,
        operation: &'static Operation,
        arguments: Vec<Argument<Tensor>>,
        body: impl FnOnce(&Arguments) -> Result<T>,
    ) -> Result<T> {
        let _shared = self.0.gate.read();
        let call = Call::new(operation, arguments, Argument::None);
        call.prepare_inputs()?;
        body(&Arguments::new(operation, &call.argument_exprs()))
    }

    /// A call's result as a new array.
    fn result(&self, call: Call, scope: Option<&mut Scope>) -> Result<Tensor> {
        let _shared = self.0.gate.read();
        let Some(scope) = scope else { return call.eval().map(|array| self.hold(array)) };
        self.pending(call).inspect(|tensor| scope.add(tensor))
    }

    fn pending(&self, call: Call) -> Result<Tensor> {
        let (node, dtype, layout) = Node::pending(call, self.engine())?;
        Ok(Tensor::new(self, node, dtype, layout))
    }

    /// Writes a call's result to `out`. `same_afterwards` is an array that `out` will then equal.
    fn write(
        &self,
        out: &Tensor,
        call: Call,
        same_afterwards: Option<WeakTensor>,
        mut scope: Option<&mut Scope>,
    ) -> Result<()> {
        let shared = self.0.gate.read();
        if let Some(scope) = &mut scope
            && self.replace_pending(out, &call, scope)?
        {
            return Ok(());
        }
        let target = out.input();
        let destination = target.store()?;
        if let Some(written) = target.node.while_unread(|| call.write_to(&destination)) {
            return written;
        }
        drop(shared);

        let _alone = self.0.gate.write();
        // In `a[...] = ~a` the caller still holds the value, which reads `a`. It need not be
        // stored to outlive the write, because `a` will have it.
        let spared = same_afterwards.and_then(|tensor| tensor.upgrade()).zip(scope);
        let mut dependants = target.node.held_dependants();
        let spared = spared.filter(|(tensor, _)| {
            let node = tensor.variable.node();
            dependants.extract_if(.., |dependant| Arc::ptr_eq(dependant, &node)).count() > 0
        });
        dependants.into_iter().try_for_each(|node| node.store().map(drop))?;
        call.write_to(&destination)?;
        if let Some((tensor, scope)) = spared {
            self.replace_pending(&tensor, &Call::copy_of(target), scope)?;
        }
        Ok(())
    }

    /// Makes a call the new value of `out`, if that has no memory yet and the call overwrites it all.
    fn replace_pending(&self, out: &Tensor, call: &Call, scope: &mut Scope) -> Result<bool> {
        if !out.variable.is_pending() || !out.is_whole() || !call.gives(out.dtype(), out.shape()) {
            return Ok(false);
        }
        let (new, ..) = Node::pending(call.clone(), self.engine())?;
        scope.add(out);
        Ok(out.replace_if_pending(new))
    }
}
