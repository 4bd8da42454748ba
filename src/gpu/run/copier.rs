//! Copies on the host, to and from staging buffers. One core cannot saturate the bus, so long copies are shared out.

use parking_lot::Mutex;
use wgpu::WriteOnly;

use crate::base::threads::Threads;

/// So many copy faster than a card's bus moves the bytes.
const MAX_THREADS: usize = 16;
const LEAST_BYTES_PER_THREAD: usize = 256 << 10;
/// Parts are small, so that a thread which is slow or late holds nothing up.
const PART_BYTES: usize = 32 << 10;

pub(super) struct Copier(Threads);

impl Copier {
    /// Zero stands for a thread on each core.
    pub fn new(threads: usize) -> Self {
        Self(Threads::new(threads).at_most(MAX_THREADS))
    }

    /// Whether the engine may use a thread besides its caller's.
    #[cfg(not(target_family = "wasm"))]
    pub fn has_threads(&self) -> bool {
        self.0.count() > 1
    }

    fn threads_for(&self, bytes: usize) -> usize {
        (bytes / LEAST_BYTES_PER_THREAD).min(self.0.count())
    }

    /// Has the threads ready for a copy of so many bytes, which the caller is about to wait for.
    pub fn announce(&self, bytes: usize) {
        self.0.announce(self.threads_for(bytes));
    }

    /// Copies some bytes. The caller runs `meanwhile`, once any other threads have been set to work.
    pub fn copy<T>(&self, mut to: WriteOnly<'_, [u8]>, from: &[u8], meanwhile: impl FnOnce() -> T) -> T {
        let count = self.threads_for(from.len());
        if count <= 1 {
            let outcome = meanwhile();
            to.copy_from_slice(from);
            return outcome;
        }
        let mut destination = |len: usize| Mutex::new(to.split_off(..len).expect("both are as long"));
        let parts: Vec<_> = from.chunks(PART_BYTES).map(|from| (destination(from.len()), from)).collect();
        let copy = |(): &mut (), number: usize| {
            let (to, from) = &parts[number];
            to.lock().copy_from_slice(from);
        };
        self.0.share_after(meanwhile, &mut vec![(); count], parts.len(), copy)
    }
}
