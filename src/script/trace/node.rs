//! One value of a program: stored in memory, or pending as the call that gives it.
//!
//! A node's inputs are older than it is. States are locked from a node towards its inputs, never
//! the other way, and no list of users is locked inside a state. So threads cannot deadlock.

use std::sync::{
    Arc,
    atomic::{
        AtomicBool, AtomicUsize,
        Ordering::{Relaxed, SeqCst},
    },
};

use foldhash::HashSet;
use parking_lot::Mutex;
use smallvec::SmallVec;

use super::{
    call::Call,
    described::{Described, Moment},
    weak_list::WeakList,
};
use crate::{
    api::{Array, Engine},
    base::{
        dtype::DType,
        error::{Error, Result},
        layout::Layout,
    },
    term::Term,
};

/// A node that this many kernels have inlined is stored instead. That bounds the work that is done
/// twice, and still lets the four channels of a pixel each fuse with what they share.
const MAX_INLININGS: usize = 4;
/// The longest chain of pending nodes, which bounds recursion. A kernel holds about as many steps.
pub(super) const MAX_DEPTH: usize = 128;

/// The nodes that one evaluation has prepared.
pub(super) type Visited = HashSet<*const Node>;

pub(super) struct Node {
    state: Mutex<State>,
    /// Counts the changes to what [`Self::term`] gives.
    version: AtomicUsize,
    /// More than that of any pending input; 0 unless the node is pending.
    depth: AtomicUsize,
    /// Whether a variable of the program has it as its value. Relaxed accesses suffice: a node with inputs becomes held under
    /// the trace's gate, which a write takes before it reads this.
    is_held: AtomicBool,
    /// The pending nodes that read it directly.
    users: Mutex<WeakList<Node>>,
}

enum State {
    Stored(Array),
    Pending(Pending),
    /// Its scope ended, and it could not be stored.
    Failed(Error),
}

struct Pending {
    call: Call,
    /// The call as it was when the versions of its inputs added up to `inputs_version`.
    described: Described,
    inputs_version: usize,
    inlinings: usize,
}

/// What a node that has not failed is just now.
pub(super) enum Value<'a> {
    Stored(&'a Array),
    Pending(&'a Described),
}

impl Node {
    fn new(state: State, depth: usize) -> Arc<Self> {
        Arc::new(Self {
            state: Mutex::new(state),
            version: AtomicUsize::new(0),
            depth: AtomicUsize::new(depth),
            is_held: AtomicBool::new(false),
            users: Mutex::default(),
        })
    }

    pub fn stored(array: Array) -> Arc<Self> {
        Self::new(State::Stored(array), 0)
    }

    /// A call that is checked but not run, and the type and layout of its result.
    pub fn pending(call: Call, engine: &Engine) -> Result<(Arc<Self>, DType, Arc<Layout>)> {
        for input in call.nodes().filter(|input| input.depth() >= MAX_DEPTH) {
            // What the program holds will take memory anyway, and leaves short kernels between.
            held_among(reachable(input, Self::pending_inputs))
                .into_iter()
                .try_for_each(|node| node.store().map(drop))?;
            input.store()?;
        }
        let (inputs_version, described) = (version_of_inputs(&call), Described::of(&call, None)?);
        let (dtype, layout) = (described.memo.dtype, described.memo.layout.clone());
        engine.0.check_size(if call.is_formula() { 0 } else { layout.count() as u64 * dtype.size() as u64 })?;
        let inputs: SmallVec<[_; 4]> = call.nodes().cloned().collect();
        let depth = 1 + inputs.iter().map(|input| input.depth()).max().unwrap_or(0);
        let pending = Pending { call, described, inputs_version, inlinings: 0 };
        let node = Self::new(State::Pending(pending), depth);
        inputs.iter().for_each(|input| input.users.lock().push(&node, Self::is_pending));
        Ok((node, dtype, layout))
    }

    pub fn depth(&self) -> usize {
        self.depth.load(SeqCst)
    }

    pub fn is_pending(&self) -> bool {
        self.depth() > 0
    }

    pub fn set_held(&self, is_held: bool) {
        self.is_held.store(is_held, Relaxed);
    }

    /// Does something only if the node is pending, and keeps it so meanwhile.
    pub fn while_pending(&self, action: impl FnOnce()) -> bool {
        let state = self.state.lock();
        matches!(*state, State::Pending(_)).then(action).is_some()
    }

    /// A term from its memory, or from its pending term.
    pub fn term(&self, stored: impl FnOnce(&Array) -> Term, pending: impl FnOnce(&Term) -> Term) -> Result<Term> {
        match &mut *self.state.lock() {
            State::Stored(array) => Ok(stored(array)),
            State::Pending(own) => own.described.term(&own.call).map(pending),
            State::Failed(error) => Err(error.clone()),
        }
    }

    /// Looks at the stored array or the pending call while neither can change. A node that failed gives nothing.
    pub fn inspect<T>(&self, look: impl FnOnce(Value) -> Option<T>) -> Option<T> {
        match &*self.state.lock() {
            State::Stored(array) => look(Value::Stored(array)),
            State::Pending(own) => look(Value::Pending(&own.described)),
            State::Failed(_) => None,
        }
    }

    /// Readies the node to be read by a kernel: brings its description up to date, or stores it if it has
    /// been inlined often enough. A `last_use` is not counted, because the node goes with it.
    pub fn prepare(self: &Arc<Self>, visited: &mut Visited, last_use: bool) -> Result<()> {
        // Only one way leads to a node with one owner.
        if !self.is_pending() || (Arc::strong_count(self) > 1 && !visited.insert(Arc::as_ptr(self))) {
            return Ok(());
        }
        let mut state = self.state.lock();
        let State::Pending(pending) = &mut *state else { return Ok(()) };
        if pending.inlinings >= MAX_INLININGS && !last_use && !pending.call.is_formula() {
            return self.store_locked(&mut state).map(drop);
        }
        pending.inlinings += 1;
        self.refresh(pending, visited, last_use)
    }

    /// Prepares the inputs, and describes the call again if any of them has changed.
    fn refresh(&self, pending: &mut Pending, visited: &mut Visited, last_use: bool) -> Result<()> {
        for input in pending.call.nodes() {
            input.prepare(visited, last_use && Arc::strong_count(input) == 1)?;
        }
        let inputs_version = version_of_inputs(&pending.call);
        if inputs_version != pending.inputs_version {
            (pending.described, pending.inputs_version) = (Described::of(&pending.call, None)?, inputs_version);
            self.version.fetch_add(1, SeqCst);
        }
        Ok(())
    }

    /// Its memory, which is computed now if it is pending. After an error it is still pending.
    pub fn store(&self) -> Result<Array> {
        self.store_locked(&mut self.state.lock())
    }

    /// Like [`Self::store`], but an error becomes the node's value.
    pub fn store_or_fail(&self) -> Result<()> {
        let mut state = self.state.lock();
        let stored = self.store_locked(&mut state);
        stored.map(drop).inspect_err(|error| self.settle(&mut state, State::Failed(error.clone())))
    }

    fn store_locked(&self, state: &mut State) -> Result<Array> {
        let pending = match state {
            State::Stored(array) => return Ok(array.clone()),
            State::Failed(error) => return Err(error.clone()),
            State::Pending(pending) => pending,
        };
        let start = Moment::now();
        self.refresh(pending, &mut Visited::default(), true)?;
        let array = pending.described.eval(&pending.call, start)?;
        self.settle(state, State::Stored(array.clone()));
        Ok(array)
    }

    fn settle(&self, state: &mut State, new: State) {
        *state = new;
        Moment::advance();
        self.version.fetch_add(1, SeqCst);
        self.depth.store(0, SeqCst);
    }

    fn pending_inputs(&self) -> Vec<Arc<Self>> {
        let State::Pending(pending) = &*self.state.lock() else { return Vec::new() };
        pending.call.nodes().filter(|input| input.is_pending()).cloned().collect()
    }

    fn pending_users(&self) -> Vec<Arc<Self>> {
        self.users.lock().sweep(Self::is_pending)
    }

    /// Does something only if no pending node reads this one, and lets none start to meanwhile.
    pub fn while_unread<T>(&self, action: impl FnOnce() -> T) -> Option<T> {
        let mut users = self.users.lock();
        users.sweep(Self::is_pending).is_empty().then(action)
    }

    /// The pending nodes that the program holds and that a write to this one would change.
    pub fn held_dependants(&self) -> Vec<Arc<Self>> {
        held_among(reachable(self, Self::pending_users))
    }
}

/// Versions only grow, so the sum changes whenever one of them does.
fn version_of_inputs(call: &Call) -> usize {
    call.nodes().map(|input| input.version.load(SeqCst)).sum()
}

/// The nodes that one step or more lead to, each once.
fn reachable(start: &Node, step: fn(&Node) -> Vec<Arc<Node>>) -> Vec<Arc<Node>> {
    let (mut found, mut seen, mut next) = (Vec::new(), Visited::default(), step(start));
    while let Some(node) = next.pop() {
        if seen.insert(Arc::as_ptr(&node)) {
            next.extend(step(&node));
            found.push(node);
        }
    }
    found
}

/// Those that the program holds, each after its inputs. Stored in that order, none inlines another.
fn held_among(mut nodes: Vec<Arc<Node>>) -> Vec<Arc<Node>> {
    nodes.retain(|node| node.is_held.load(Relaxed));
    nodes.sort_by_cached_key(|node| node.depth());
    nodes
}
