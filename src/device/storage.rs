//! The memory behind an array and its views.

use smallvec::SmallVec;

use super::{Device, GpuStorage, Memos, cpu::CpuStorage, host::HostStorage};
use crate::{
    base::error::Result,
    cpu,
    fuse::Planned,
    gpu::{plan::Plan, run::Waiting},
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

    /// What its device remembers. The reference remembers nothing.
    pub fn memos(&self) -> Option<&Memos> {
        match self {
            Self::Gpu(own) => Some(own.gpu.memos()),
            Self::Cpu(own) => Some(own.cpu.memos()),
            Self::Host(_) => None,
        }
    }

    pub fn as_gpu(&self) -> Option<&GpuStorage> {
        if let Self::Gpu(own) = self { Some(own) } else { None }
    }

    pub fn as_cpu(&self) -> Option<&CpuStorage> {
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
    ///
    /// It returns the steps that it took, if those are worth keeping.
    pub fn evaluate(&self, nodes: &[Node], buffers: &[&Self], place: Place, fresh: bool) -> Result<Option<Steps>> {
        let is_empty = place.layout.count() == 0;
        let steps = match self {
            Self::Gpu(own) if is_empty => return own.gpu.check().map(|()| None),
            Self::Gpu(own) => {
                let sizes: SmallVec<[_; 8]> = buffers.iter().map(|buffer| buffer.bound_bytes()).collect();
                Steps::Gpu(own.gpu.plan(nodes, &sizes, &place, fresh)?)
            }
            Self::Cpu(_) | Self::Host(_) if is_empty => return Ok(None),
            Self::Cpu(own) => Steps::Cpu(own.cpu.plan(nodes, buffers.len(), &place, fresh)?),
            Self::Host(own) => {
                let buffers: SmallVec<[_; 8]> = buffers.iter().filter_map(|buffer| buffer.as_host()).collect();
                return own.evaluate(nodes, &buffers, &place).map(|()| None);
            }
        };
        self.follow(&steps, buffers)?;
        Ok(Some(steps).filter(Steps::is_small))
    }

    /// Takes the steps of an evaluation, on buffers of the same device and sizes.
    pub(super) fn follow(&self, steps: &Steps, buffers: &[&Self]) -> Result<()> {
        match (self, steps) {
            (Self::Gpu(own), Steps::Gpu(planned)) => {
                let blocks: SmallVec<[_; 8]> = buffers.iter().filter_map(|own| Some(&own.as_gpu()?.block)).collect();
                own.gpu.run(planned, &blocks)
            }
            (Self::Cpu(own), Steps::Cpu(planned)) => own.cpu.write(planned, buffers, &mut []),
            _ => unreachable!("a device follows its own steps"),
        }
    }
}

/// How a device evaluates a graph.
pub(crate) enum Steps {
    Gpu(Planned<Plan>),
    Cpu(Planned<cpu::Plan>),
}

impl Steps {
    fn is_small(&self) -> bool {
        matches!(self, Self::Gpu(Planned { is_small: true, .. }) | Self::Cpu(Planned { is_small: true, .. }))
    }
}
