//! A thread that encodes and submits a batch of small dispatches while the caller records the next.
//!
//! That is about half of what such a dispatch costs the host. The thread has one batch at most, and whatever else uses
//! the queue first waits for it. So submissions keep their order.

use std::{
    sync::mpsc::{Receiver, Sender, channel},
    thread::{Builder, JoinHandle},
};

use wgpu::SubmissionIndex;

use super::{
    Gpu, State,
    batch::{Command, encode},
};
use crate::base::error::Result;

/// Fewer commands are submitted sooner than a thread wakes.
const LEAST_COMMANDS: usize = 16;

struct Job {
    commands: Vec<Command>,
    /// `None` if the arena has them already.
    params: Option<Vec<u8>>,
}

pub(super) struct Submitter {
    /// The thread ends when its sender is dropped.
    running: Option<(Sender<Job>, JoinHandle<()>)>,
    outcomes: Receiver<Result<Option<SubmissionIndex>>>,
    has_job: bool,
}

impl Submitter {
    fn start(gpu: &Gpu, arena: wgpu::Buffer) -> std::io::Result<Self> {
        let ((sender, jobs), (answer, outcomes)) = (channel(), channel());
        let (device, queue, faults) = (gpu.device.clone(), gpu.queue.clone(), gpu.faults.clone());
        let thread = Builder::new().name("wgpix submitter".into()).spawn(move || {
            for Job { commands, params } in jobs {
                let submitted = faults.guard(&device, || {
                    params.inspect(|params| queue.write_buffer(&arena, 0, params));
                    queue.submit([encode(&device, &commands, None)])
                });
                // Whoever waits for this may want their buffers freed.
                drop(commands);
                _ = answer.send(submitted);
            }
        })?;
        Ok(Self { running: Some((sender, thread)), outcomes, has_job: false })
    }
}

impl Drop for Submitter {
    /// A driver may be unloaded with its device, so no thread may still be inside it.
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.running.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}

impl Gpu {
    /// Submits what is recorded, on the submitter's thread if that is worthwhile.
    pub(super) fn flush_in_background(&self, state: &mut State) -> Result<()> {
        // A copy has its staging buffer mapped afterwards, and a tally is counted by the thread that holds the state.
        let commands = &state.batch.commands;
        let is_suitable = commands.len() >= LEAST_COMMANDS && commands.iter().all(Command::is_dispatch);
        // The owner of a device may need its queue at rest between our calls, as configuring a surface does.
        if !is_suitable || state.tally.is_some() || self.is_shared || !self.copier.has_threads() {
            return self.flush(state);
        }
        self.wait_for_submitter(state)?;
        if state.submitter.is_none() {
            state.submitter = Submitter::start(self, state.batch.arena.clone()).ok();
        }
        let Some(Submitter { running: Some((sender, _)), has_job, .. }) = &mut state.submitter else {
            return self.flush(state);
        };
        let (commands, params) = state.batch.take();
        state.pool.settle();
        state.stats.submissions += 1;
        *has_job = true;
        sender.send(Job { commands, params }).map_err(|error| self.faults.lose(error))
    }

    /// Returns once the queue has all that the submitter was given.
    pub(super) fn wait_for_submitter(&self, state: &mut State) -> Result<()> {
        let Some(submitter) = state.submitter.as_mut().filter(|own| own.has_job) else { return Ok(()) };
        submitter.has_job = false;
        let submitted = submitter.outcomes.recv().map_err(|error| self.faults.lose(error))?;
        self.note_in_flight(state, submitted)
    }
}
