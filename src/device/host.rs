//! The reference's arrays, and what it has in common with the CPU engine.

use std::sync::Arc;

use parking_lot::RwLock;

use super::Device;
use crate::{
    base::{
        error::Result,
        info::{AdapterInfo, ExactFloats, Info},
        memory::allocate,
        options::Backend,
    },
    graph::{Node, Place},
    reference,
};

/// The bytes of the largest array.
pub(super) const BUFFER_LIMIT: u64 = if usize::BITS < 64 { isize::MAX as u64 } else { 1 << 38 };

/// It has no state, only an identity: the arrays of two engines do not mix.
#[derive(Clone, Default)]
pub(crate) struct HostDevice(Arc<()>);

impl PartialEq for HostDevice {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for HostDevice {}

pub(super) fn info(backend: Backend, name: &str, driver: String) -> Info {
    let exact = ExactFloats { add_multiply: true, fma: true, divide: true, sqrt: true };
    Info {
        adapter: AdapterInfo { name: name.into(), backend, index: 0, driver, software: true },
        buffer_limit: BUFFER_LIMIT,
        binding_limit: BUFFER_LIMIT,
        bindings: usize::MAX,
        f32: exact,
        f64: exact,
    }
}

pub(crate) struct HostStorage {
    pub(super) device: Device,
    pub(super) bytes: u64,
    pub(super) contents: RwLock<Vec<u8>>,
}

impl HostStorage {
    pub(super) fn allocate(device: &Device, bytes: u64) -> Result<Self> {
        Ok(Self { device: device.clone(), bytes, contents: RwLock::new(allocate(bytes as usize)?) })
    }

    /// Writes a graph's last node to a place in this memory.
    pub(super) fn evaluate(&self, nodes: &[Node], buffers: &[&Self], place: &Place) -> Result<()> {
        let read = |buffer: usize, ty, layout: &_| reference::gather(&buffers[buffer].contents.read(), ty, layout);
        let packed = reference::evaluate(nodes, read)?;
        reference::scatter(&mut self.contents.write(), place.ty, &place.layout, &packed);
        Ok(())
    }
}
