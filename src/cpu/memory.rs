//! Recycles the host's memory, whose first use of each page is slow.
//!
//! Requests round up to a size class, and a block holds stale bytes, so passes write every element of a new array.

use std::{
    collections::VecDeque,
    ops::{Deref, DerefMut},
    sync::Arc,
};

use parking_lot::Mutex;

use crate::base::{error::Result, info::Stats, memory::allocate};

/// Vectors that straddle two lines of the cache take twice as long.
const ALIGNMENT: usize = 64;
const HUGE_PAGE_BYTES: usize = 2 << 20;
/// Large blocks start at one of so many places, which are so many bytes apart. The operands of a pass would otherwise meet in the
/// same sets of the caches, and the same banks of memory.
const STARTS: usize = 16;
const STAGGER: usize = 21 * ALIGNMENT;
/// Keeps the search for a fitting block short.
const MAX_IDLE_BLOCKS: usize = 1024;

#[derive(Clone)]
pub(super) struct Pool(Arc<Mutex<State>>);

struct State {
    /// Oldest first.
    idle: VecDeque<Memory>,
    idle_limit: u64,
    stats: Stats,
}

/// Aligned bytes, which go back to their pool.
pub(crate) struct Block {
    memory: Memory,
    start: usize,
    end: usize,
    pool: Pool,
}

enum Memory {
    Heap(Vec<u8>),
    /// With small pages, a pass over a frame spends a good part of its time in looking those up.
    #[cfg(target_os = "linux")]
    HugePages(memmap2::MmapMut, std::ops::Range<usize>),
}

impl Memory {
    fn new(bytes: usize) -> Result<Self> {
        #[cfg(target_os = "linux")]
        if bytes >= HUGE_PAGE_BYTES {
            let refusal = |_| crate::base::error::Error::OutOfMemory { bytes: bytes as u64 };
            // A huge page starts at a multiple of its size. What lies around the block is never touched, and takes no memory.
            let memory = memmap2::MmapMut::map_anon(bytes.saturating_add(HUGE_PAGE_BYTES)).map_err(refusal)?;
            let start = memory.as_ptr().addr().wrapping_neg() % HUGE_PAGE_BYTES;
            // A system without huge pages refuses the advice.
            _ = memory.advise_range(memmap2::Advice::HugePage, start, bytes);
            return Ok(Self::HugePages(memory, start..start + bytes));
        }
        allocate(bytes).map(Self::Heap)
    }
}

impl Deref for Memory {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Heap(bytes) => bytes,
            #[cfg(target_os = "linux")]
            Self::HugePages(bytes, own) => &bytes[own.clone()],
        }
    }
}

impl DerefMut for Memory {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        match self {
            Self::Heap(bytes) => bytes,
            #[cfg(target_os = "linux")]
            Self::HugePages(bytes, own) => &mut bytes[own.clone()],
        }
    }
}

/// Eight classes per doubling, so that at most an eighth is wasted.
fn size_class(bytes: usize) -> usize {
    bytes.next_multiple_of((1 << bytes.max(1).ilog2() >> 3usize).max(ALIGNMENT))
}

impl Pool {
    pub fn new(idle_limit: u64) -> Self {
        Self(Arc::new(Mutex::new(State { idle: VecDeque::new(), idle_limit, stats: Stats::default() })))
    }

    /// A block with any contents.
    pub fn take(&self, len: usize) -> Result<Block> {
        let starts = if size_class(len) >= HUGE_PAGE_BYTES { STARTS } else { 1 };
        let (size, mut state) = (size_class(len) + ALIGNMENT + (starts - 1) * STAGGER, self.0.lock());
        let place = state.idle.iter().rposition(|memory| memory.len() == size);
        let memory = match place.and_then(|place| state.idle.remove(place)) {
            Some(memory) => {
                state.stats.pooled_bytes -= size as u64;
                state.stats.buffers_reused += 1;
                memory
            }
            None => {
                let memory = Memory::new(size).or_else(|_| {
                    state.shrink_to(0);
                    Memory::new(size)
                })?;
                state.stats.buffers_created += 1;
                memory
            }
        };
        state.stats.live_bytes += size as u64;
        let number = (state.stats.buffers_created + state.stats.buffers_reused) as usize;
        let start = memory.as_ptr().addr().wrapping_neg() % ALIGNMENT + number % starts * STAGGER;
        Ok(Block { memory, start, end: start + len, pool: self.clone() })
    }

    pub fn trim(&self) {
        self.0.lock().shrink_to(0);
    }

    pub fn stats(&self) -> Stats {
        self.0.lock().stats
    }
}

impl State {
    fn shrink_to(&mut self, bytes: u64) {
        while (self.stats.pooled_bytes > bytes || self.idle.len() > MAX_IDLE_BLOCKS)
            && let Some(oldest) = self.idle.pop_front()
        {
            self.stats.pooled_bytes -= oldest.len() as u64;
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let memory = std::mem::replace(&mut self.memory, Memory::Heap(Vec::new()));
        let (size, mut state) = (memory.len() as u64, self.pool.0.lock());
        state.stats.live_bytes -= size;
        if size <= state.idle_limit {
            state.stats.pooled_bytes += size;
            state.idle.push_back(memory);
            let limit = state.idle_limit;
            state.shrink_to(limit);
        }
    }
}

impl Deref for Block {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        &self.memory[self.start..self.end]
    }
}

impl DerefMut for Block {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.memory[self.start..self.end]
    }
}
