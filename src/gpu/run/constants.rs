//! Keeps long constants, such as tables, on the device, so that using one again uploads nothing.

use std::sync::Arc;

use foldhash::fast::RandomState;
use lru::LruCache;

use super::{Block, Gpu, State};
use crate::base::{error::Result, memory::SharedBytes};

const MAX_BYTES: u64 = 32 << 20;
const MAX_CONSTANTS: usize = 256;

/// The most recently used constants, by their contents.
///
/// A plan that is being recorded shares a constant's block, which may be evicted meanwhile.
/// Whoever lets go of it last returns it to the pool.
pub(super) struct Constants {
    blocks: LruCache<SharedBytes, Arc<Block>, RandomState>,
    pub bytes: u64,
}

impl Constants {
    pub fn new() -> Self {
        Self { blocks: LruCache::unbounded_with_hasher(RandomState::default()), bytes: 0 }
    }
}

impl Gpu {
    /// A block that holds these bytes. It goes back through [`Self::put_shared_block`].
    pub(super) fn constant(&self, contents: &SharedBytes) -> Result<Arc<Block>> {
        if let Some(block) = self.lock()?.constants.blocks.get(contents) {
            return Ok(block.clone());
        }
        let block = Arc::new(self.allocate(contents.len() as u64)?);
        let uploaded = self.upload(&block, contents);
        let mut state = self.state.lock();
        if let Err(error) = uploaded {
            self.put_shared_block(&mut state, block);
            return Err(error);
        }
        // Another thread may have uploaded the same bytes meanwhile.
        if block.buffer.size() <= MAX_BYTES && !state.constants.blocks.contains(contents) {
            state.constants.bytes += block.buffer.size();
            state.constants.blocks.put(contents.clone(), block.clone());
            self.evict_constants(&mut state, MAX_BYTES);
        }
        Ok(block)
    }

    /// Lets go of the least recently used constants, until at most this many bytes are kept.
    pub(super) fn evict_constants(&self, state: &mut State, bytes: u64) {
        while (state.constants.bytes > bytes || state.constants.blocks.len() > MAX_CONSTANTS)
            && let Some((_, block)) = state.constants.blocks.pop_lru()
        {
            state.constants.bytes -= block.buffer.size();
            self.put_shared_block(state, block);
        }
    }

    pub(super) fn put_shared_block(&self, state: &mut State, block: Arc<Block>) {
        if let Some(block) = Arc::into_inner(block) {
            self.put_block(state, block);
        }
    }
}
