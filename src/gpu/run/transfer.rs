//! Moves bytes between the host and a device.

use std::{collections::VecDeque, time::Duration};

use futures_intrusive::channel::shared::{OneshotReceiver, oneshot_channel};
use wgpu::{BufferAsyncError, MapMode, SubmissionIndex, WriteOnly};

use super::{Block, Gpu, batch::Command, staging::PIECE_BYTES, tally::TALLY_BYTES};
use crate::base::error::Result;

/// Copies between buffers go in whole words.
const WORD: usize = wgpu::COPY_BUFFER_ALIGNMENT as usize;
/// Pieces of one download that are under way at once.
const PIECES_AHEAD: usize = 4;
/// How long a blocked thread polls a discrete card before it sleeps. Waking can take 0.3 ms.
#[cfg_attr(target_family = "wasm", expect(dead_code))]
const SPIN: Duration = Duration::from_millis(30);

/// How a future gets its result on a native target, where someone has to poll the device.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waiting {
    /// This thread polls, so the future is ready when it is first polled.
    #[cfg_attr(target_family = "wasm", expect(dead_code))]
    Block,
    /// Another thread polls.
    Yield,
}

/// A piece of a download on its way to a staging buffer.
struct Piece {
    buffer: wgpu::Buffer,
    size: u64,
    /// What the device's tally should be. Its bytes follow the piece's own.
    passes: Option<u32>,
    submission: Option<SubmissionIndex>,
    mapped: OneshotReceiver<Result<(), BufferAsyncError>>,
}

fn mapped_bytes(size: u64, passes: Option<u32>) -> u64 {
    size + passes.map_or(0, |_| TALLY_BYTES)
}

/// One core cannot saturate the bus, so long copies are shared out, in parts small enough that
/// threads which wake late hold nothing up.
fn copy_in_parallel(mut to: WriteOnly<'_, [u8]>, from: &[u8]) {
    #[cfg(not(target_family = "wasm"))]
    if from.len() > longest_part() {
        const PAGE_BYTES: usize = 4096;
        let half = (from.len() / 2).next_multiple_of(PAGE_BYTES);
        let (to, from) = (to.split_at(half), from.split_at(half));
        rayon::join(|| copy_in_parallel(to.0, from.0), || copy_in_parallel(to.1, from.1));
        return;
    }
    to.copy_from_slice(from);
}

/// The most bytes that one thread copies. Waking the other threads is worth it only for more.
#[cfg(not(target_family = "wasm"))]
fn longest_part() -> usize {
    let others_are_awake = rayon::current_thread_index().is_some();
    if others_are_awake { 128 << 10 } else { 512 << 10 }
}

impl Gpu {
    /// Writes to the start of a block, after everything recorded so far.
    pub fn upload(&self, block: &Block, bytes: &[u8]) -> Result<()> {
        self.lock()?.stats.uploaded_bytes += bytes.len() as u64;
        if cfg!(target_family = "wasm") {
            // A browser cannot wait for a mapping. This write lands before unsubmitted commands.
            self.submit_pending()?;
            let (words, tail) = bytes.split_at(bytes.len() / WORD * WORD);
            self.queue.write_buffer(&block.buffer, 0, words);
            if !tail.is_empty() {
                self.queue.write_buffer(&block.buffer, words.len() as u64, &[tail, &[0; WORD][tail.len()..]].concat());
            }
            return Ok(());
        }
        for (index, piece) in bytes.chunks(PIECE_BYTES).enumerate() {
            let size = piece.len().next_multiple_of(WORD);
            let from = self.staging_buffer(&mut *self.lock()?, MapMode::Write, size)?;
            {
                let mut view = from.get_mapped_range_mut(..size as u64).map_err(|error| self.faults.lose(error))?;
                copy_in_parallel(view.slice(..piece.len()), piece);
                view.slice(piece.len()..).fill(0);
            }
            self.faults.guard(&self.device, || from.unmap())?;
            let mut state = self.lock()?;
            state.staging.send(from.clone());
            let (to, to_offset, size) = (block.buffer.clone(), (index * PIECE_BYTES) as u64, size as u64);
            self.push(&mut state, Command::Copy { from, from_offset: 0, to, to_offset, size }, size)?;
            if bytes.len() > PIECE_BYTES {
                self.flush(&mut state)?;
            }
        }
        Ok(())
    }

    /// Fills `out` from a byte offset of a block, once everything recorded so far has run.
    pub async fn download(&self, block: &Block, offset: u64, mut out: &mut [u8], waiting: Waiting) -> Result<()> {
        self.lock()?.stats.downloaded_bytes += out.len() as u64;
        let mut skip = offset as usize % WORD;
        let end = (offset + out.len() as u64).next_multiple_of(WORD as u64);
        let mut starts = (offset - skip as u64..end).step_by(PIECE_BYTES);
        let mut pieces = VecDeque::new();
        loop {
            for start in starts.by_ref().take(PIECES_AHEAD - pieces.len()) {
                pieces.push_back(self.request(&block.buffer, start, (end - start).min(PIECE_BYTES as u64))?);
            }
            let Some(piece) = pieces.pop_front() else { return Ok(()) };
            let (filled, rest) = out.split_at_mut(out.len().min(piece.size as usize - skip));
            let range = skip..skip + filled.len();
            self.receive(piece, waiting, |bytes| copy_in_parallel(WriteOnly::from_mut(filled), &bytes[range])).await?;
            (out, skip) = (rest, 0);
        }
    }

    /// Waits for everything recorded so far. A readback is the one wait that every platform has,
    /// and the only sign of a shared device's loss.
    pub async fn synchronize(&self, waiting: Waiting) -> Result<()> {
        let marker = self.lock()?.batch.arena.clone();
        self.receive(self.request(&marker, 0, WORD as u64)?, waiting, |_| {}).await
    }

    fn request(&self, from: &wgpu::Buffer, from_offset: u64, size: u64) -> Result<Piece> {
        let mut state = self.lock()?;
        let buffer = self.staging_buffer(&mut state, MapMode::Read, size as usize)?;
        let copy = |from: &wgpu::Buffer, from_offset, to_offset, size| Command::Copy {
            from: from.clone(),
            from_offset,
            to: buffer.clone(),
            to_offset,
            size,
        };
        let own = copy(from, from_offset, 0, size);
        match state.tally.as_ref().map(|tally| copy(&tally.buffer, 0, size, TALLY_BYTES)) {
            // The mark raises the count, so that a staging buffer's old contents cannot pass.
            Some(count) => self.submit_with(&mut state, [Command::Mark, own, count])?,
            None => self.submit_with(&mut state, [own])?,
        }
        let passes = state.tally.as_ref().map(|tally| tally.passes);
        let (sender, mapped) = oneshot_channel();
        let map =
            || buffer.map_async(MapMode::Read, ..mapped_bytes(size, passes), move |outcome| _ = sender.send(outcome));
        self.faults.guard(&self.device, map).map_err(|error| self.faults.lose(error))?;
        Ok(Piece { buffer, size, passes, submission: state.batch.awaited(), mapped })
    }

    async fn receive(&self, piece: Piece, waiting: Waiting, read: impl FnOnce(&[u8])) -> Result<()> {
        let wait = self.waiter(piece.submission);
        #[cfg(not(target_family = "wasm"))]
        if waiting == Waiting::Yield {
            let (sender, waited) = oneshot_channel();
            let spawned = std::thread::Builder::new()
                .name("wgpix wait".into())
                .spawn(move || _ = sender.send(wait(Duration::ZERO)));
            spawned.map_err(|error| crate::base::error::Error::Device(format!("no thread to wait on: {error}")))?;
            waited.receive().await.transpose()?;
        } else {
            wait(if self.discrete { SPIN } else { Duration::ZERO })?;
        }
        // A browser polls by itself.
        #[cfg(target_family = "wasm")]
        drop((wait, waiting));
        if !matches!(piece.mapped.receive().await, Some(Ok(()))) {
            return Err(self.faults.lose("a buffer could not be mapped for download"));
        }
        self.check()?;
        {
            let view = piece.buffer.get_mapped_range(..mapped_bytes(piece.size, piece.passes));
            let view = view.map_err(|error| self.faults.lose(error))?;
            let (bytes, tally) = view.split_at(piece.size as usize);
            if piece.passes.is_some_and(|passes| tally != passes.to_le_bytes()) {
                return Err(self
                    .faults
                    .lose("the driver ended some work early, as a watchdog does, so arrays are incomplete"));
            }
            read(bytes);
        }
        self.faults.guard(&self.device, || piece.buffer.unmap())?;
        self.lock()?.staging.put(piece.buffer);
        Ok(())
    }
}
