//! Arrays on the CPU engine.

use std::{ops::Deref, sync::Arc};

use parking_lot::{RwLock, RwLockReadGuard};
use smallvec::SmallVec;

use crate::{
    base::{error::Result, options::EngineOptions},
    cpu::{Block, Cpu},
    graph::{Node, Place},
};

/// A handle to a [`Cpu`].
#[derive(Clone)]
pub(crate) struct CpuDevice(Arc<Cpu>);

impl CpuDevice {
    pub(super) fn new(options: &EngineOptions) -> Self {
        Self(Arc::new(Cpu::new(options)))
    }
}

impl Deref for CpuDevice {
    type Target = Cpu;

    fn deref(&self) -> &Cpu {
        &self.0
    }
}

impl PartialEq for CpuDevice {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for CpuDevice {}

pub(crate) struct CpuStorage {
    pub(super) cpu: CpuDevice,
    pub(super) bytes: u64,
    pub(super) contents: RwLock<Block>,
}

impl CpuStorage {
    pub(super) fn allocate(cpu: &CpuDevice, bytes: u64) -> Result<Self> {
        Ok(Self { contents: RwLock::new(cpu.allocate(bytes as usize)?), cpu: cpu.clone(), bytes })
    }

    /// Writes a graph's last node to a place in this memory, which is among `buffers`.
    pub(super) fn evaluate(&self, nodes: &[Node], buffers: &[&Self], place: Place, fresh: bool) -> Result<()> {
        // Threads that all lock in the order of addresses cannot wait for each other in a circle.
        let mut order: SmallVec<[usize; 8]> = (0..buffers.len()).collect();
        order.sort_unstable_by_key(|&number| std::ptr::from_ref(buffers[number]));
        let (mut guards, mut destination) = (SmallVec::<[(usize, RwLockReadGuard<Block>); 8]>::new(), None);
        for number in order {
            match number == place.buffer {
                true => destination = Some(self.contents.write()),
                false => guards.push((number, buffers[number].contents.read())),
            }
        }
        let mut sources: SmallVec<[&[u8]; 8]> = SmallVec::from_elem(&[][..], buffers.len());
        guards.iter().for_each(|(number, guard)| sources[*number] = guard);
        self.cpu.evaluate(nodes, &sources, &mut destination.expect("it is among the buffers"), place, fresh)
    }
}
