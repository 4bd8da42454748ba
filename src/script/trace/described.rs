//! A call that has passed its checks. If its device remembers it, no term is written until one is needed.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::SeqCst},
};

use smallvec::SmallVec;

use super::call::Call;
use crate::{
    api::{Array, Engine, evaluate},
    base::error::Result,
    device::{Memo, Storage},
    term::Term,
};

/// The distinct memories of a call, in the order that its key names them.
pub(super) type Storages = SmallVec<[Arc<Storage>; 4]>;

/// How many nodes had been stored at some time. Another thread can store one after a key has named it as pending, and the
/// term would then read other memory than the key says. So steps are remembered only if none was.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Moment(u64);

static STORED_NODES: AtomicU64 = AtomicU64::new(0);

impl Moment {
    pub fn now() -> Self {
        Self(STORED_NODES.load(SeqCst))
    }

    /// Starts a new moment, because a node is being stored.
    pub fn advance() {
        STORED_NODES.fetch_add(1, SeqCst);
    }
}

/// It holds until an input of its call changes.
pub(super) struct Described {
    pub memo: Arc<Memo>,
    /// The memories to repeat it on, if its device keeps the memo.
    pub storages: Option<Storages>,
    term: Option<Term>,
}

impl Described {
    /// The call as a new array has it, or as it is assigned to a destination.
    pub fn of(call: &Call, destination: Option<&Array>) -> Result<Self> {
        let mut term = None;
        let mut check = || {
            let own = term.insert(destination.map_or_else(|| call.term(), |own| call.assigned_to(own))?);
            Ok(Memo::new(own.dtype(), &own.shape))
        };
        let mut storages = Storages::new();
        if let Some(key) = call.key(destination, &mut storages)
            && let Some(memos) = storages.first().and_then(|storage| storage.memos())
        {
            return Ok(Self { memo: memos.get(key, check)?, storages: Some(storages), term });
        }
        Ok(Self { memo: Arc::new(check()?), storages: None, term })
    }

    /// The term of the call as a new array.
    pub fn term(&mut self, call: &Call) -> Result<&Term> {
        let term = self.term.take().map_or_else(|| call.term(), Ok)?;
        Ok(self.term.insert(term))
    }

    /// Runs the call into a new array. Its inputs have been prepared since some moment.
    pub fn eval(&mut self, call: &Call, since: Moment) -> Result<Array> {
        if let Some(storages) = self.storages.as_ref().filter(|_| self.memo.can_repeat()) {
            let array = Engine(storages[0].device()).allocate(&self.memo.layout.shape, self.memo.dtype)?;
            if self.memo.repeat(&listed(storages, Some(&array.storage)))? {
                return Ok(array);
            }
        }
        let term = self.term(call)?.clone();
        evaluate::to_array(&term, &mut |steps, buffers| {
            if let Some(storages) = self.storages.as_ref().filter(|_| since == Moment::now()) {
                self.memo.remember(steps, buffers, &listed(storages, buffers.last().copied()));
            }
        })
    }

    /// Likewise for a call that was described with this destination.
    pub fn write(self, call: &Call, destination: &Array, since: Moment) -> Result<()> {
        let storages = self.storages.as_ref().map(|storages| listed(storages, None));
        if let Some(storages) = &storages
            && self.memo.repeat(storages)?
        {
            return Ok(());
        }
        let term = self.term.map_or_else(|| call.assigned_to(destination), Ok)?;
        evaluate::write("assign", &term, destination, &mut |steps, buffers| {
            if let Some(storages) = storages.as_ref().filter(|_| since == Moment::now()) {
                self.memo.remember(steps, buffers, storages);
            }
        })
    }
}

/// Some storages, and then that of a new array.
fn listed<'a>(storages: &'a Storages, new: Option<&'a Storage>) -> SmallVec<[&'a Storage; 8]> {
    storages.iter().map(|own| &**own).chain(new).collect()
}
