//! Arrays on the CPU engine.

use std::{ops::Deref, sync::Arc};

use parking_lot::RwLock;
use smallvec::SmallVec;

use super::{Storage, memo::Memos};
use crate::{
    base::{error::Result, options::EngineOptions},
    cpu::{Block, Cpu, Plan},
    fuse::Planned,
};

/// A handle to a [`Cpu`].
#[derive(Clone)]
pub(crate) struct CpuDevice(Arc<Shared>);

struct Shared {
    cpu: Cpu,
    memos: Memos,
}

impl CpuDevice {
    pub(super) fn new(options: &EngineOptions) -> Self {
        Self(Arc::new(Shared { cpu: Cpu::new(options), memos: Memos::new() }))
    }

    pub(super) fn memos(&self) -> &Memos {
        &self.0.memos
    }
}

impl Deref for CpuDevice {
    type Target = Cpu;

    fn deref(&self) -> &Cpu {
        &self.0.cpu
    }
}

impl PartialEq for CpuDevice {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for CpuDevice {}

/// Bytes that belong to a caller.
pub type Lent = Box<dyn AsRef<[u8]> + Send + Sync>;

enum Contents {
    Own(Block),
    Lent(Lent),
}

impl Contents {
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Own(block) => block,
            Self::Lent(bytes) => (**bytes).as_ref(),
        }
    }

    /// A caller's bytes are copied first.
    fn bytes_mut(&mut self, cpu: &Cpu) -> Result<&mut [u8]> {
        if let Self::Lent(_) = self {
            let mut copy = cpu.allocate(self.bytes().len())?;
            copy.copy_from_slice(self.bytes());
            *self = Self::Own(copy);
        }
        let Self::Own(block) = self else { unreachable!("it has its own bytes by now") };
        Ok(block)
    }
}

pub(crate) struct CpuStorage {
    pub(super) cpu: CpuDevice,
    pub(super) bytes: u64,
    contents: RwLock<Contents>,
}

impl CpuStorage {
    pub(super) fn allocate(cpu: &CpuDevice, bytes: u64) -> Result<Self> {
        Ok(Self { contents: RwLock::new(Contents::Own(cpu.allocate(bytes as usize)?)), cpu: cpu.clone(), bytes })
    }

    pub(super) fn upload(&self, bytes: &[u8]) -> Result<()> {
        self.contents.write().bytes_mut(&self.cpu).map(|own| own.copy_from_slice(bytes))
    }

    pub(super) fn download(&self, offset: u64, out: &mut [u8]) {
        out.copy_from_slice(&self.contents.read().bytes()[offset as usize..][..out.len()]);
    }
}

impl CpuDevice {
    pub fn borrow(&self, bytes: Lent) -> CpuStorage {
        CpuStorage {
            cpu: self.clone(),
            bytes: (*bytes).as_ref().len() as u64,
            contents: RwLock::new(Contents::Lent(bytes)),
        }
    }

    /// Runs a plan. It writes to one of the buffers, or else to `host`, which is numbered after them.
    pub fn write(&self, planned: &Planned<Plan>, buffers: &[&Storage], host: &mut [u8]) -> Result<()> {
        let written_number = planned.plan.written;
        // Threads that all lock in the order of addresses cannot wait for each other in a circle.
        let mut order: SmallVec<[_; 8]> = buffers.iter().filter_map(|own| own.as_cpu()).enumerate().collect();
        order.sort_unstable_by_key(|&(_, own)| std::ptr::from_ref(own));
        let (mut guards, mut written) = (SmallVec::<[_; 8]>::new(), None);
        for (number, own) in order {
            match number == written_number {
                true => written = Some(own.contents.write()),
                false => guards.push((number, own.contents.read())),
            }
        }
        let mut sources: SmallVec<[&[u8]; 8]> = SmallVec::from_elem(&[][..], buffers.len().max(written_number + 1));
        guards.iter().for_each(|(number, guard)| sources[*number] = guard.bytes());
        let destination = written.as_mut().map_or(Ok(host), |own| own.bytes_mut(self))?;
        self.run(planned, &sources, destination)
    }
}
