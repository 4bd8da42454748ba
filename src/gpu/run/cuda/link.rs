//! One GPU, as Vulkan and CUDA both have it.

use std::sync::Arc;

use super::{
    driver::{Context, Mapping},
    vulkan,
};
use crate::base::error::{Error, Result};

pub(crate) struct Link {
    device: wgpu::Device,
    context: Arc<Context>,
}

/// The same bytes on both sides.
pub(crate) struct Memory {
    /// It is dropped first.
    _mapping: Mapping,
    pub address: u64,
    pub buffer: wgpu::Buffer,
}

impl Link {
    pub(super) fn open(device: &wgpu::Device) -> Result<Self> {
        let wgpu::AdapterInfo { name, backend, .. } = device.adapter_info();
        let refusal = |cause| Error::Device(format!("{name} ({backend}) cannot share memory with CUDA: {cause}"));
        let context = Context::of(vulkan::uuid(device)).map_err(refusal)?;
        Ok(Self { device: device.clone(), context: Arc::new(context) })
    }

    /// CUDA's number for the device.
    pub fn ordinal(&self) -> i32 {
        self.context.ordinal
    }

    pub(super) fn allocate(&self, bytes: u64) -> Result<Memory> {
        let vulkan::Exported { buffer, file, allocated } = vulkan::exported_buffer(&self.device, bytes)?;
        let mapping = self.context.map(file, allocated).map_err(Error::Device)?;
        Ok(Memory { address: mapping.address, _mapping: mapping, buffer })
    }

    /// Waits for all of CUDA's work on the device.
    pub(super) fn wait(&self) -> Result<()> {
        self.context.wait().map_err(Error::Device)
    }

    /// Copies bytes from an address of CUDA's, after the work so far on its default stream, and waits for that.
    pub fn copy(&self, to: &Memory, from: u64, bytes: u64) -> Result<()> {
        assert!(bytes <= to.buffer.size());
        self.context.copy(to.address, from, bytes).map_err(Error::Device)
    }
}
