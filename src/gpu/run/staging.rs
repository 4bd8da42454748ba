//! Reuses the host-visible buffers that transfers go through.
//!
//! Uploads use buffers of our own rather than `write_buffer`, which is slower and loses the
//! device when memory runs out.

use std::sync::{Arc, OnceLock};

use wgpu::{BufferUsages, MapMode};

use super::{Gpu, State, raw, tally::TALLY_BYTES};
use crate::base::error::Result;

/// A card fetches a long piece from the host's memory faster than the host can write it to the card's.
const LEAST_FETCHED_BYTES: u64 = 2 << 20;
const MIN_BYTES: usize = 16 << 10;
/// What is kept for reuse. Transfers under way can hold more.
const MAX_BYTES: u64 = 128 << 20;
const MAX_BUFFERS: usize = 256;

struct Spare {
    buffer: wgpu::Buffer,
    /// Whether it is ready for use; unset while the device is still reading it.
    ready: Arc<OnceLock<bool>>,
}

#[derive(Default)]
pub(super) struct Staging {
    spare: Vec<Spare>,
    /// Upload buffers whose copy is recorded. They cannot be mapped until it is submitted.
    sent: Vec<wgpu::Buffer>,
    /// Of both lists.
    pub bytes: u64,
    /// Whether anything has been uploaded since the last wait for the device.
    pub is_streaming: bool,
}

impl Staging {
    pub fn clear(&mut self) {
        self.bytes -= self.spare.drain(..).map(|spare| spare.buffer.size()).sum::<u64>();
    }

    /// Takes back an upload buffer whose copy is about to be recorded.
    pub fn send(&mut self, buffer: wgpu::Buffer) {
        self.bytes += buffer.size();
        self.sent.push(buffer);
    }

    pub fn remap_sent(&mut self) {
        for buffer in self.sent.drain(..) {
            let ready = map_for_writing(&buffer);
            self.spare.push(Spare { buffer, ready });
        }
    }

    /// Takes back an unmapped download buffer.
    pub fn put(&mut self, buffer: wgpu::Buffer) {
        if self.has_room(buffer.size()) {
            self.bytes += buffer.size();
            self.spare.push(Spare { buffer, ready: Arc::new(OnceLock::from(true)) });
        }
    }

    fn has_room(&self, size: u64) -> bool {
        self.bytes + size <= MAX_BYTES && self.spare.len() + self.sent.len() < MAX_BUFFERS
    }

    fn take(&mut self, wanted: impl Fn(&wgpu::Buffer) -> bool) -> Option<wgpu::Buffer> {
        let index = self.spare.iter().position(|spare| spare.ready.get() == Some(&true) && wanted(&spare.buffer))?;
        let buffer = self.spare.remove(index).buffer;
        self.bytes -= buffer.size();
        Some(buffer)
    }
}

fn map_for_writing(buffer: &wgpu::Buffer) -> Arc<OnceLock<bool>> {
    let ready = Arc::new(OnceLock::new());
    let flag = ready.clone();
    buffer.map_async(MapMode::Write, .., move |outcome| _ = flag.set(outcome.is_ok()));
    ready
}

impl Gpu {
    /// A buffer for one piece: mapped if it is for writing, unmapped if it is for reading.
    pub(super) fn staging_buffer(&self, state: &mut State, mode: MapMode, bytes: usize) -> Result<wgpu::Buffer> {
        let room_for_tally = if mode == MapMode::Read && state.tally.is_some() { TALLY_BYTES } else { 0 };
        let size = bytes.max(MIN_BYTES).next_power_of_two() as u64 + room_for_tally;
        let usage = match mode {
            MapMode::Read => BufferUsages::MAP_READ | BufferUsages::COPY_DST,
            MapMode::Write => BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC,
        };
        loop {
            if let Some(buffer) = state.staging.take(|buffer| (buffer.size(), buffer.usage()) == (size, usage)) {
                return Ok(buffer);
            }
            if state.staging.has_room(size) {
                break;
            }
            if state.staging.take(|_| true).is_none() {
                self.flush(state)?;
                if !self.wait_for_oldest(state)? {
                    state.staging.clear();
                }
            }
        }
        let is_fetched = mode == MapMode::Write && self.discrete && size >= LEAST_FETCHED_BYTES;
        let in_host_memory = is_fetched.then(|| raw::upload_buffer_in_host_memory(&self.device, size)).flatten();
        let buffer = in_host_memory.map_or_else(|| self.create_buffer(state, size, usage), Ok)?;
        state.stats.staging_buffers_created += 1;
        if mode == MapMode::Write {
            // Nothing has used the buffer, so the next poll maps it.
            let ready = self
                .faults
                .guard(&self.device, || map_for_writing(&buffer))
                .map_err(|error| self.faults.lose(error))?;
            while ready.get().is_none() {
                self.faults
                    .catch(|| self.device.poll(wgpu::PollType::Poll))?
                    .map_err(|error| self.faults.lose(error))?;
                self.check()?;
                std::thread::yield_now();
            }
            if ready.get() != Some(&true) {
                return Err(self.faults.lose("a buffer could not be mapped for upload"));
            }
        }
        Ok(buffer)
    }
}
