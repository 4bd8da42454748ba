//! Engines whose arrays lie in wgpu buffers, some of which the caller has too.

use std::{
    ops::Deref,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::Mutex;

use super::{Storage, memo::Memos};
use crate::{
    base::error::Result,
    gpu::{
        plan::CHUNK_BYTES,
        run::{Block, Gpu},
    },
};

/// A handle to a [`Gpu`].
#[derive(Clone)]
pub(crate) struct GpuDevice(Arc<Shared>);

struct Shared {
    gpu: Gpu,
    memos: Memos,
    /// The storage of each buffer that the caller also has, so that aliases are known as such.
    lent: Mutex<Vec<Weak<Storage>>>,
}

impl GpuDevice {
    pub(super) fn new(gpu: Gpu) -> Self {
        Self(Arc::new(Shared { gpu, memos: Memos::new(), lent: Mutex::default() }))
    }

    pub(super) fn memos(&self) -> &Memos {
        &self.0.memos
    }

    /// The storage of a buffer that the caller has; `new` makes it if there is none yet.
    pub fn lend(&self, buffer: &wgpu::Buffer, new: impl FnOnce() -> Arc<Storage>) -> Arc<Storage> {
        let holds = |storage: &Arc<Storage>| storage.as_gpu().is_some_and(|own| own.block.buffer == *buffer);
        let mut known = self.0.lent.lock();
        known.retain(|storage| storage.strong_count() > 0);
        known.iter().filter_map(Weak::upgrade).find(holds).unwrap_or_else(|| {
            let storage = new();
            if let Some(own) = storage.as_gpu() {
                own.lent.store(true, Ordering::Relaxed);
            }
            known.push(Arc::downgrade(&storage));
            storage
        })
    }
}

impl Deref for GpuDevice {
    type Target = Gpu;

    fn deref(&self) -> &Gpu {
        &self.0.gpu
    }
}

impl PartialEq for GpuDevice {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for GpuDevice {}

pub(crate) struct GpuStorage {
    pub gpu: GpuDevice,
    pub block: Block,
    /// The bytes that hold elements. A pooled buffer has more.
    pub bytes: u64,
    /// Whether the caller has the buffer too. It is then never recycled.
    lent: AtomicBool,
    /// What has to outlive its use of the buffer.
    _owner: Option<Arc<dyn Send + Sync>>,
}

impl GpuStorage {
    pub(super) fn allocate(gpu: &GpuDevice, bytes: u64) -> Result<Self> {
        Ok(Self { block: gpu.allocate(bytes)?, gpu: gpu.clone(), bytes, lent: AtomicBool::new(false), _owner: None })
    }

    /// Storage over the first bytes of a caller's buffer.
    pub fn adopt(gpu: &GpuDevice, buffer: &wgpu::Buffer, bytes: u64) -> Self {
        Self { block: gpu.adopt(buffer.clone()), gpu: gpu.clone(), bytes, lent: AtomicBool::new(true), _owner: None }
    }

    /// Likewise, over memory that CUDA can reach.
    #[cfg(not(target_family = "wasm"))]
    pub fn leased(gpu: &GpuDevice, lease: Arc<crate::gpu::run::cuda::Lease>, bytes: u64) -> Self {
        let mut own = Self::adopt(gpu, &lease.memory().buffer, bytes);
        own._owner = Some(lease);
        own
    }

    /// The bytes that kernels may bind. The caller can wrap any part of a lent buffer, so all of it counts.
    pub(super) fn bound_bytes(&self) -> u64 {
        let chunk = CHUNK_BYTES as u64;
        if self.lent.load(Ordering::Relaxed) { self.block.buffer.size() / chunk * chunk } else { self.bytes }
    }
}

impl Drop for GpuStorage {
    fn drop(&mut self) {
        if *self.lent.get_mut() { self.gpu.disown(self.block.clone()) } else { self.gpu.release(self.block.clone()) }
    }
}
