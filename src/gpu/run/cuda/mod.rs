//! Memory that CUDA can reach too.
//!
//! Ordinary buffers are parts of larger allocations, which cannot be exported. These have a pool of their own, since making one
//! takes a millisecond or more.

#[cfg(target_os = "linux")]
mod driver;
#[cfg_attr(not(target_os = "linux"), path = "no_link.rs")]
mod link;
#[cfg(target_os = "linux")]
mod vulkan;

use std::{collections::VecDeque, sync::Arc};

use parking_lot::Mutex;

use self::link::{Link, Memory};
use super::Gpu;
use crate::base::error::{Error, Result};

/// Smaller allocations take as much of a device anyway.
const LEAST_BYTES: u64 = 1 << 16;

pub(crate) struct Cuda {
    pub link: Link,
    idle_limit: u64,
    state: Mutex<State>,
    /// A forked child has neither driver.
    process: u32,
}

#[derive(Default)]
struct State {
    /// Oldest first. CUDA may still be working on these.
    idle: VecDeque<Memory>,
    /// Those of all memory, idle or not.
    bytes: u64,
}

/// Some of that memory, which goes back to its pool when nothing on either side holds it.
pub(crate) struct Lease {
    memory: Option<Memory>,
    pool: Arc<Cuda>,
}

impl Gpu {
    /// The way to CUDA, which is opened when it is first needed.
    pub fn cuda(&self) -> Result<&Arc<Cuda>> {
        let pool = |link| {
            let (idle_limit, process) = (self.state.lock().pool.idle_limit, std::process::id());
            Arc::new(Cuda { link, idle_limit, state: Mutex::default(), process })
        };
        self.cuda.get_or_init(|| Link::open(&self.device).map(pool)).as_ref().map_err(Clone::clone)
    }

    /// The same, if it is open.
    pub(super) fn open_cuda(&self) -> Option<&Arc<Cuda>> {
        self.cuda.get()?.as_ref().ok()
    }

    /// At least so many bytes with any contents, on which CUDA has no work left.
    pub fn lease(&self, bytes: u64) -> Result<Lease> {
        let (pool, limit) = (self.cuda()?.clone(), self.buffer_limit);
        if bytes > limit {
            return Err(Error::TooLarge { bytes, limit });
        }
        let size = self.lock()?.pool.size_class(bytes.max(LEAST_BYTES));
        let idle = {
            let idle = &mut pool.state.lock().idle;
            idle.iter().rposition(|memory| memory.buffer.size() == size).and_then(|place| idle.remove(place))
        };
        if idle.is_some() {
            let lease = Lease { memory: idle, pool };
            return lease.pool.link.wait().map(|()| lease);
        }
        let memory = pool.link.allocate(size).or_else(|_| {
            pool.shrink_to(0);
            self.free_idle_memory(&mut *self.lock()?)?;
            pool.link.allocate(size)
        })?;
        pool.state.lock().bytes += size;
        Ok(Lease { memory: Some(memory), pool })
    }
}

impl Cuda {
    pub(super) fn bytes(&self) -> u64 {
        self.state.lock().bytes
    }

    /// Frees the oldest idle memory.
    pub(super) fn shrink_to(&self, most: u64) {
        let (mut state, mut freed) = (self.state.lock(), Vec::new());
        let mut idle_bytes: u64 = state.idle.iter().map(|memory| memory.buffer.size()).sum();
        while idle_bytes > most
            && let Some(oldest) = state.idle.pop_front()
        {
            idle_bytes -= oldest.buffer.size();
            state.bytes -= oldest.buffer.size();
            freed.push(oldest);
        }
        // Freeing waits for CUDA.
        drop(state);
    }
}

impl Lease {
    pub fn memory(&self) -> &Memory {
        self.memory.as_ref().expect("it is taken only when dropped")
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.pool.process != std::process::id() {
            return std::mem::forget((self.memory.take(), self.pool.clone()));
        }
        self.pool.state.lock().idle.extend(self.memory.take());
        self.pool.shrink_to(self.pool.idle_limit);
    }
}
