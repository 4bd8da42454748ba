//! Copies on the host, to and from staging buffers. One core cannot saturate the bus, so long copies are shared out.

use parking_lot::Mutex;
use wgpu::WriteOnly;

use crate::base::threads::Threads;

/// These fill any bus.
const MAX_THREADS: usize = 16;
const LEAST_BYTES_PER_THREAD: usize = 256 << 10;
/// Parts are small, so that a thread which is slow or late holds nothing up.
const PART_BYTES: usize = 32 << 10;

pub(super) struct Copier(Threads);

impl Copier {
    /// Zero stands for a thread on each core.
    pub fn new(threads: usize) -> Self {
        Self(Threads::new(threads))
    }

    /// Copies some bytes. The caller runs `meanwhile`, once any other threads have been set to work.
    pub fn copy<T>(&self, mut to: WriteOnly<'_, [u8]>, from: &[u8], meanwhile: impl FnOnce() -> T) -> T {
        let count = (from.len() / LEAST_BYTES_PER_THREAD).min(self.0.count()).min(MAX_THREADS);
        if count <= 1 {
            let outcome = meanwhile();
            to.copy_from_slice(from);
            return outcome;
        }
        let part = |from: &[u8]| Mutex::new(to.split_off(..from.len()).expect("both are as long"));
        let parts: Vec<_> = from.chunks(PART_BYTES).map(part).collect();
        let copy = |(): &mut (), number: usize| {
            let mut to = parts[number].lock();
            let len = to.len();
            to.copy_from_slice(&from[number * PART_BYTES..][..len]);
        };
        self.0.share_after(meanwhile, &mut vec![(); count], parts.len(), copy)
    }
}
