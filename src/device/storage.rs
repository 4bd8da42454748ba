//! The memory behind an array and its views.

use smallvec::SmallVec;

use super::{Device, GpuStorage, cpu::CpuStorage, host::HostStorage};
use crate::{
    base::error::Result,
    gpu::run::Waiting,
    graph::{Node, Place},
};

pub(crate) enum Storage {
    Gpu(GpuStorage),
    Cpu(CpuStorage),
    Host(HostStorage),
}

impl Storage {
    pub fn device(&self) -> Device {
        match self {
            Self::Gpu(own) => Device::Gpu(own.gpu.clone()),
            Self::Cpu(own) => Device::Cpu(own.cpu.clone()),
            Self::Host(own) => own.device.clone(),
        }
    }

    pub fn as_gpu(&self) -> Option<&GpuStorage> {
        if let Self::Gpu(own) = self { Some(own) } else { None }
    }

    pub(super) fn as_cpu(&self) -> Option<&CpuStorage> {
        if let Self::Cpu(own) = self { Some(own) } else { None }
    }

    fn as_host(&self) -> Option<&HostStorage> {
        if let Self::Host(own) = self { Some(own) } else { None }
    }

    /// The bytes that kernels may reach.
    pub fn bound_bytes(&self) -> u64 {
        match self {
            Self::Gpu(own) => own.bound_bytes(),
            Self::Cpu(own) => own.bytes,
            Self::Host(own) => own.bytes,
        }
    }

    /// Whether [`Self::download`] works. A caller's buffer need not allow copies.
    pub fn can_download(&self) -> bool {
        self.as_gpu().is_none_or(|own| own.block.buffer.usage().contains(wgpu::BufferUsages::COPY_SRC))
    }

    /// Fills the memory, which has exactly this many bytes.
    pub fn upload(&self, bytes: &[u8]) -> Result<()> {
        match self {
            Self::Gpu(own) => own.gpu.upload(&own.block, bytes)?,
            Self::Cpu(own) => own.upload(bytes)?,
            Self::Host(own) => own.contents.write().copy_from_slice(bytes),
        }
        Ok(())
    }

    /// Fills `out` from a byte offset, once all work so far has run.
    pub async fn download(&self, offset: u64, out: &mut [u8], waiting: Waiting) -> Result<()> {
        match self {
            Self::Gpu(own) => own.gpu.download(&own.block, offset, out, waiting).await?,
            Self::Cpu(own) => own.download(offset, out),
            Self::Host(own) => out.copy_from_slice(&own.contents.read()[offset as usize..][..out.len()]),
        }
        Ok(())
    }

    /// Writes a graph's last node to a place in this memory, which is among `buffers`. They are
    /// all on one device. A `fresh` place is packed, and no node reads it.
    pub fn evaluate(&self, nodes: &[Node], buffers: &[&Self], place: Place, fresh: bool) -> Result<()> {
        let is_empty = place.layout.count() == 0;
        match self {
            Self::Gpu(own) if is_empty => own.gpu.check(),
            Self::Gpu(own) => {
                let on_gpu = || buffers.iter().filter_map(|buffer| buffer.as_gpu());
                let sizes: SmallVec<[_; 8]> = on_gpu().map(GpuStorage::bound_bytes).collect();
                let blocks: SmallVec<[_; 8]> = on_gpu().map(|buffer| &buffer.block).collect();
                own.gpu.evaluate(nodes, &sizes, &blocks, place, fresh)
            }
            Self::Cpu(_) | Self::Host(_) if is_empty => Ok(()),
            Self::Cpu(own) => own.cpu.write(nodes, buffers, place, fresh, &mut []),
            Self::Host(own) => {
                let buffers: SmallVec<[_; 8]> = buffers.iter().filter_map(|buffer| buffer.as_host()).collect();
                own.evaluate(nodes, &buffers, &place)
            }
        }
    }
}
