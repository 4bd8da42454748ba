//! Moves bytes between the host and a device.

use std::{collections::VecDeque, time::Duration};

use futures_intrusive::channel::shared::{OneshotReceiver, oneshot_channel};
use wgpu::{BufferAsyncError, MapMode, SubmissionIndex, WriteOnly};

use super::{Block, Gpu, batch::Command, tally::TALLY_BYTES};
use crate::base::error::Result;

/// Copies between buffers go in whole words.
const WORD: usize = wgpu::COPY_BUFFER_ALIGNMENT as usize;
/// A long transfer goes in pieces, so that the host copies one while the device copies another.
const PIECE_BYTES: usize = 8 << 20;
/// A piece of an upload that has this many bytes is submitted at once.
const URGENT_BYTES: u64 = 2 << 20;
/// Pieces of one download that are under way at once.
const PIECES_AHEAD: usize = 4;
/// How long a blocked thread polls a discrete card before it sleeps. Waking can take 0.3 ms.
#[cfg_attr(target_family = "wasm", expect(dead_code))]
const SPIN: Duration = Duration::from_millis(30);

/// How a future gets its result on a native target, where someone has to poll the device.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waiting {
    /// This thread polls, so the future is ready when it is first polled.
    Block,
    /// Another thread polls.
    Yield,
}

/// A piece of an upload in its staging buffer, and its place in a block.
struct Filled {
    buffer: wgpu::Buffer,
    offset: u64,
    size: u64,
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

/// Each piece costs the device a pause, but one side waits for those at the ends.
fn piece_bytes(is_at_an_end: bool) -> usize {
    if is_at_an_end { PIECE_BYTES / 2 } else { PIECE_BYTES }
}

fn mapped_bytes(size: u64, passes: Option<u32>) -> u64 {
    size + passes.map_or(0, |_| TALLY_BYTES)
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
        let (mut filled, mut offset) = (None, 0);
        let send = |filled: Option<_>| filled.map_or(Ok(()), |own| self.send(own, block));
        while offset < bytes.len() {
            let mut state = self.lock()?;
            let is_first = !std::mem::replace(&mut state.staging.is_streaming, true);
            let piece = &bytes[offset..][..piece_bytes(is_first).min(bytes.len() - offset)];
            let size = piece.len().next_multiple_of(WORD);
            let buffer = self.staging_buffer(&mut state, MapMode::Write, size)?;
            drop(state);
            let mut view = buffer.get_mapped_range_mut(..size as u64).map_err(|error| self.faults.lose(error))?;
            view.slice(piece.len()..).fill(0);
            self.copier.copy(view.slice(..piece.len()), piece, || send(filled.take()))?;
            drop(view);
            filled = Some(Filled { buffer, offset: offset as u64, size: size as u64 });
            offset += piece.len();
        }
        send(filled)
    }

    /// Records the copy of a piece to its block.
    fn send(&self, Filled { buffer, offset, size }: Filled, block: &Block) -> Result<()> {
        self.faults.guard(&self.device, || buffer.unmap())?;
        let mut state = self.lock()?;
        state.staging.send(buffer.clone());
        let copy = Command::Copy { from: buffer, from_offset: 0, to: block.buffer.clone(), to_offset: offset, size };
        if size < URGENT_BYTES {
            return self.push(&mut state, copy, size);
        }
        if self.discrete {
            state.batch.pace.uploading(size);
        }
        self.submit_with(&mut state, [copy])
    }

    /// Fills `out` from a byte offset of a block, once everything recorded so far has run.
    pub async fn download(&self, block: &Block, offset: u64, mut out: &mut [u8], waiting: Waiting) -> Result<()> {
        self.lock()?.stats.downloaded_bytes += out.len() as u64;
        let mut skip = offset as usize % WORD;
        let end = (offset + out.len() as u64).next_multiple_of(WORD as u64);
        let first = offset - skip as u64;
        let (mut start, mut pieces) = (first, VecDeque::new());
        loop {
            while start < end && pieces.len() < PIECES_AHEAD {
                let is_at_an_end = start == first || end - start <= PIECE_BYTES as u64;
                let size = (end - start).min(piece_bytes(is_at_an_end) as u64);
                pieces.push_back(self.request(&block.buffer, start, size)?);
                start += size;
            }
            let Some(piece) = pieces.pop_front() else { return Ok(()) };
            let (filled, rest) = out.split_at_mut(out.len().min(piece.size as usize - skip));
            if self.discrete && waiting == Waiting::Block {
                self.copier.announce(filled.len());
            }
            let range = skip..skip + filled.len();
            self.receive(piece, waiting, |bytes| self.copier.copy(WriteOnly::from_mut(filled), &bytes[range], || ()))
                .await?;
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
        state.staging.is_streaming = false;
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
