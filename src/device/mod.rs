//! The three kinds of engine behind one enum, and the memory of their arrays.

mod cpu;
mod gpu;
mod host;
mod memo;
mod storage;

use std::{fmt, sync::Arc};

use self::{
    cpu::{CpuDevice, CpuStorage},
    host::{HostDevice, HostStorage},
};
use crate::{
    base::{
        error::{Error, Result, ensure},
        info::{Info, Stats},
        options::{Backend, EngineOptions},
    },
    gpu::run::{Gpu, Waiting},
};

pub(crate) use self::{
    cpu::Lent,
    gpu::{GpuDevice, GpuStorage},
    memo::{Memo, Memos},
    storage::{Steps, Storage},
};

/// What an engine runs on. Clones are the same device, and equal.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Device {
    Gpu(GpuDevice),
    Cpu(CpuDevice),
    /// The oracle that the other two are checked against.
    Reference(HostDevice),
}

impl Device {
    pub fn cpu(options: &EngineOptions) -> Self {
        Self::Cpu(CpuDevice::new(options))
    }

    pub fn reference() -> Self {
        Self::Reference(HostDevice::default())
    }

    /// The device that the options ask for.
    pub async fn open(options: &EngineOptions, waiting: Waiting) -> Result<Self> {
        if let (Some(backend @ (Backend::Cpu | Backend::Reference)), Some(index @ 1..)) =
            (options.backend, options.index)
        {
            return Err(Error::NoAdapter(format!("the {backend} back end has no index {index}")));
        }
        Ok(match options.backend {
            Some(Backend::Cpu) => Self::cpu(options),
            Some(Backend::Reference) => Self::reference(),
            _ => Gpu::open(options, waiting).await?.into(),
        })
    }

    pub fn as_gpu(&self) -> Option<&GpuDevice> {
        match self {
            Self::Gpu(gpu) => Some(gpu),
            Self::Cpu(_) | Self::Reference(_) => None,
        }
    }

    pub fn info(&self) -> Info {
        match self {
            Self::Gpu(gpu) => gpu.info(),
            Self::Cpu(cpu) => host::info(Backend::Cpu, &format!("CPU with {}", cpu.vectors()), cpu.threads()),
            Self::Reference(_) => host::info(Backend::Reference, "CPU reference", "wgpix".into()),
        }
    }

    pub fn stats(&self) -> Stats {
        match self {
            Self::Gpu(gpu) => gpu.stats(),
            Self::Cpu(cpu) => cpu.stats(),
            Self::Reference(_) => Stats::default(),
        }
    }

    /// Frees idle memory and the caches.
    pub fn trim(&self) -> Result<()> {
        match self {
            Self::Gpu(gpu) => {
                gpu.memos().clear();
                gpu.trim()?;
            }
            Self::Cpu(cpu) => {
                cpu.memos().clear();
                cpu.trim();
            }
            Self::Reference(_) => {}
        }
        Ok(())
    }

    /// Refuses to mix the arrays of two devices.
    pub fn check_same(&self, operation: &'static str, other: &Self) -> Result<()> {
        ensure!(
            self == other,
            Argument,
            operation,
            "the arrays belong to two engines, {self:?} and {other:?}; download one and upload it to the other"
        );
        Ok(())
    }

    /// Refuses an array that no buffer could hold, and any array on a lost device.
    pub fn check_size(&self, bytes: u64) -> Result<()> {
        let limit = match self {
            Self::Gpu(gpu) => gpu.check().map(|()| gpu.buffer_limit)?,
            Self::Cpu(_) | Self::Reference(_) => host::BUFFER_LIMIT,
        };
        if bytes > limit { Err(Error::TooLarge { bytes, limit }) } else { Ok(()) }
    }

    /// Memory with any contents.
    pub fn allocate(&self, bytes: u64) -> Result<Arc<Storage>> {
        self.check_size(bytes)?;
        Ok(Arc::new(match self {
            Self::Gpu(gpu) => Storage::Gpu(GpuStorage::allocate(gpu, bytes)?),
            Self::Cpu(cpu) => Storage::Cpu(CpuStorage::allocate(cpu, bytes)?),
            Self::Reference(_) => Storage::Host(HostStorage::allocate(self, bytes)?),
        }))
    }
}

impl From<Gpu> for Device {
    fn from(gpu: Gpu) -> Self {
        Self::Gpu(GpuDevice::new(gpu))
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let adapter = self.info().adapter;
        write!(f, "Engine({}, {})", adapter.name, adapter.backend)
    }
}
