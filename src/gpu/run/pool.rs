//! Recycles storage buffers, which are expensive to create.
//!
//! Requests round up to a size class, so a buffer may be longer than its array and hold stale
//! bytes. Kernels therefore write every element of a new array, and take lengths from their
//! parameters.

use std::collections::VecDeque;

use wgpu::BufferUsages;

use super::{Gpu, State};
use crate::base::{
    error::{Error, Result},
    options::EngineOptions,
};

/// Keeps the search for a fitting buffer short.
const MAX_IDLE_BUFFERS: usize = 1024;
/// A kernel that writes more than this fills the device by itself, and gains nothing from running beside another.
const MAX_OVERLAPPING_BYTES: u64 = 8 << 20;

/// A buffer, and a number that no other buffer of the engine ever has.
#[derive(Debug, Clone)]
pub(crate) struct Block {
    pub buffer: wgpu::Buffer,
    pub(super) id: u64,
    /// What it counts for in `live_bytes`: nothing if it is the caller's.
    counted: u64,
}

pub(super) struct Pool {
    /// Oldest first.
    idle: VecDeque<Block>,
    /// How many of the newest came back since the last submission, so that recorded commands may use them.
    recent: usize,
    pub idle_bytes: u64,
    pub live_bytes: u64,
    buffer_limit: u64,
    pub idle_limit: u64,
    pub memory_limit: u64,
    next_id: u64,
}

impl Pool {
    pub fn new(options: &EngineOptions, buffer_limit: u64) -> Self {
        Self {
            idle: VecDeque::new(),
            recent: 0,
            idle_bytes: 0,
            live_bytes: 0,
            buffer_limit,
            idle_limit: options.pool_bytes,
            memory_limit: u64::MAX,
            next_id: 0,
        }
    }

    /// Eight classes per doubling, so that at most an eighth is wasted.
    pub fn size_class(&self, bytes: u64) -> u64 {
        const FINEST_STEP: u64 = 64;
        let power_below = bytes.next_power_of_two() / 2;
        bytes.max(1).next_multiple_of((power_below / 8).max(FINEST_STEP)).min(self.buffer_limit)
    }

    fn block(&mut self, buffer: wgpu::Buffer, counted: u64) -> Block {
        self.next_id += 1;
        Block { buffer, id: self.next_id, counted }
    }

    /// Notes that no recorded command uses an idle buffer.
    pub fn settle(&mut self) {
        self.recent = 0;
    }

    /// The newest idle buffer of a size class. Writing one that a recorded command uses takes a barrier, so others go first.
    fn take_idle(&mut self, size: u64) -> Option<Block> {
        let settled = self.idle.len() - self.recent;
        let newest_of = |count| self.idle.range(..count).rposition(|block| block.counted == size);
        let unused = if size <= MAX_OVERLAPPING_BYTES { newest_of(settled) } else { None };
        let index = unused.or_else(|| newest_of(self.idle.len()))?;
        self.recent -= usize::from(index >= settled);
        self.idle_bytes -= size;
        self.idle.remove(index)
    }

    /// Drops the oldest idle buffers, and returns their numbers.
    pub fn shrink_to(&mut self, bytes: u64) -> Vec<u64> {
        let mut dropped = Vec::new();
        while (self.idle_bytes > bytes || self.idle.len() > MAX_IDLE_BUFFERS)
            && let Some(block) = self.idle.pop_front()
        {
            self.idle_bytes -= block.counted;
            dropped.push(block.id);
        }
        self.recent = self.recent.min(self.idle.len());
        dropped
    }
}

impl Gpu {
    /// A buffer of at least this many bytes, with any contents.
    pub fn allocate(&self, bytes: u64) -> Result<Block> {
        self.take_block(&mut *self.lock()?, bytes)
    }

    /// Takes a block back for reuse.
    pub fn release(&self, block: Block) {
        self.put_block(&mut self.state.lock(), block);
    }

    /// Numbers a caller's buffer.
    pub fn adopt(&self, buffer: wgpu::Buffer) -> Block {
        self.state.lock().pool.block(buffer, 0)
    }

    /// Lets go of a block that the caller may still be using.
    pub fn disown(&self, block: Block) {
        let mut state = self.state.lock();
        state.pool.live_bytes -= block.counted;
        self.forget(&mut state, &[block.id]);
    }

    pub(super) fn take_block(&self, state: &mut State, bytes: u64) -> Result<Block> {
        let pool = &mut state.pool;
        if bytes > pool.buffer_limit {
            return Err(Error::TooLarge { bytes, limit: pool.buffer_limit });
        }
        let size = pool.size_class(bytes);
        let block = if let Some(block) = pool.take_idle(size) {
            state.stats.buffers_reused += 1;
            block
        } else {
            let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
            let buffer = self.create_buffer(state, size, usage)?;
            state.stats.buffers_created += 1;
            state.pool.block(buffer, size)
        };
        state.pool.live_bytes += size;
        Ok(block)
    }

    /// Out of memory, it frees what is idle and tries once more.
    pub(super) fn create_buffer(&self, state: &mut State, size: u64, usage: BufferUsages) -> Result<wgpu::Buffer> {
        let attempt = |pool: &Pool| {
            if usage.contains(BufferUsages::STORAGE) && pool.live_bytes + pool.idle_bytes + size > pool.memory_limit {
                return Err(Error::OutOfMemory { bytes: size });
            }
            let descriptor = wgpu::BufferDescriptor { label: Some("wgpix"), size, usage, mapped_at_creation: false };
            self.guard_memory(|| self.device.create_buffer(&descriptor)).map_err(|error| match error {
                Error::OutOfMemory { .. } => Error::OutOfMemory { bytes: size },
                other => other,
            })
        };
        attempt(&state.pool).or_else(|_| self.free_idle_memory(state).and_then(|()| attempt(&state.pool)))
    }

    pub(super) fn put_block(&self, state: &mut State, block: Block) {
        let pool = &mut state.pool;
        pool.live_bytes -= block.counted;
        let dropped = if block.counted > pool.idle_limit {
            vec![block.id]
        } else {
            pool.idle_bytes += block.counted;
            pool.idle.push_back(block);
            pool.recent += usize::from(!state.batch.commands.is_empty());
            pool.shrink_to(pool.idle_limit)
        };
        self.forget(state, &dropped);
    }

    /// Drops what would keep these buffers alive: bind groups, and commands not yet submitted.
    fn forget(&self, state: &mut State, ids: &[u64]) {
        if ids.is_empty() {
            return;
        }
        let keys = state.groups.iter().map(|(key, _)| key);
        let stale: Vec<_> = keys.filter(|bindings| bindings.iter().any(|[id, ..]| ids.contains(id))).cloned().collect();
        stale.iter().for_each(|key| drop(state.groups.pop(key)));
        // A failure here marks the device lost, which the next call reports.
        let _ = self.flush(state);
    }
}
