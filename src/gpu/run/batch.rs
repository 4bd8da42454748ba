//! Gathers commands into few submissions, and bounds the work in flight.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use wgpu::{PollError, PollType, SubmissionIndex};

use super::{Gpu, State, pace::Pace, pipelines::Pipeline, raw, tally::Tally};
use crate::{
    base::error::Result,
    gpu::plan::{Dispatch, PARAMS_BYTES},
};

/// A submission costs as much as a dozen small dispatches.
const MAX_COMMANDS: usize = 256;
const MAX_IN_FLIGHT: usize = 8;
const WAIT_SLICE: Duration = Duration::from_millis(200);
/// The parameters of one submission.
const ARENA_BYTES: usize = 128 << 10;
/// The largest uniform offset alignment that any device has.
const PARAMS_ALIGNMENT: usize = 256;

pub(super) enum Command {
    Dispatch {
        pipeline: Arc<Pipeline>,
        group: wgpu::BindGroup,
        params: u32,
        grid: [u32; 2],
    },
    /// A dispatch of nothing, which has a pass opened if none is.
    Mark,
    Copy {
        from: wgpu::Buffer,
        from_offset: u64,
        to: wgpu::Buffer,
        to_offset: u64,
        size: u64,
    },
}

impl Command {
    pub fn is_dispatch(&self) -> bool {
        matches!(self, Self::Dispatch { .. } | Self::Mark)
    }
}

pub(super) struct Batch {
    pub commands: Vec<Command>,
    bytes: u64,
    pub pace: Pace,
    work: u64,
    params: Vec<u8>,
    /// Whether the last dispatch of this submission went forwards.
    went_forwards: bool,
    /// Rewritten for a submission with other parameters. The queue orders that write after the earlier ones' reads.
    pub arena: wgpu::Buffer,
    /// What it starts with. A steady loop repeats that, and the device would idle during a copy.
    uploaded: Vec<u8>,
    in_flight: VecDeque<SubmissionIndex>,
}

impl Batch {
    pub fn new(device: &wgpu::Device, discrete: bool) -> Self {
        let arena = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("wgpix parameters"),
            size: (ARENA_BYTES + 2 * PARAMS_BYTES) as u64,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: false,
        });
        Self {
            commands: Vec::new(),
            bytes: 0,
            work: 0,
            pace: Pace::new(discrete),
            params: Vec::new(),
            went_forwards: false,
            arena,
            uploaded: Vec::new(),
            in_flight: VecDeque::new(),
        }
    }

    /// Takes the commands to submit, and their parameters unless the arena has those already.
    pub fn take(&mut self) -> (Vec<Command>, Option<Vec<u8>>) {
        let is_new = !self.uploaded.starts_with(&self.params);
        if is_new {
            std::mem::swap(&mut self.uploaded, &mut self.params);
        }
        self.params.clear();
        self.pace.submitted();
        (self.bytes, self.work, self.went_forwards) = (0, 0, false);
        let next = Vec::with_capacity(self.commands.len());
        (std::mem::replace(&mut self.commands, next), is_new.then(|| self.uploaded.clone()))
    }

    /// Appends a dispatch's parameters, and returns their offset. Dispatches go forwards and backwards by turns, so that each
    /// starts with what the last has left in the cache. A submission starts forwards, so a steady loop repeats its parameters.
    pub fn push_params(&mut self, dispatch: &Dispatch) -> u32 {
        let offset = self.params.len();
        let is_reversed = self.went_forwards && dispatch.may_reverse();
        self.went_forwards = !is_reversed;
        dispatch.write_params(is_reversed, &mut self.params);
        self.params.resize(self.params.len().next_multiple_of(PARAMS_ALIGNMENT), 0);
        offset as u32
    }

    /// The last submission, for a caller who is about to wait for it.
    pub fn awaited(&mut self) -> Option<SubmissionIndex> {
        self.pace.restart();
        self.in_flight.back().cloned()
    }
}

pub(super) fn encode(
    device: &wgpu::Device,
    commands: &[Command],
    mut tally: Option<&mut Tally>,
) -> wgpu::CommandBuffer {
    let mut encoder = device.create_command_encoder(&Default::default());
    for run in commands.chunk_by(|a, b| a.is_dispatch() && b.is_dispatch()) {
        if let [Command::Copy { from, from_offset, to, to_offset, size }] = run {
            encoder.copy_buffer_to_buffer(from, *from_offset, to, *to_offset, *size);
            continue;
        }
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for command in run {
            if let Command::Dispatch { pipeline, group, params, grid } = command {
                pass.set_pipeline(&pipeline.pipeline);
                pass.set_bind_group(0, group, &[*params]);
                pass.dispatch_workgroups(grid[0], grid[1], 1);
            }
        }
        if let Some(tally) = &mut tally {
            tally.end_pass(&mut pass);
        }
    }
    encoder.finish()
}

impl Gpu {
    /// Counts a dispatch's work, in a new submission if the present one has no room for it.
    pub(super) fn reserve_work(&self, state: &mut State, work: u64) -> Result<()> {
        if state.batch.work + work > self.limits.work {
            self.flush(state)?;
        }
        state.batch.work += work;
        Ok(())
    }

    /// Records commands that have to share a submission, and submits them.
    pub(super) fn submit_with(&self, state: &mut State, commands: impl IntoIterator<Item = Command>) -> Result<()> {
        state.batch.commands.extend(commands);
        self.flush(state)
    }

    /// Records a command that moves about this many bytes.
    pub(super) fn push(&self, state: &mut State, command: Command, bytes: u64) -> Result<()> {
        let batch = &mut state.batch;
        batch.commands.push(command);
        batch.bytes += bytes;
        let is_full = batch.commands.len() >= MAX_COMMANDS || batch.params.len() >= ARENA_BYTES;
        if batch.pace.is_due(batch.bytes) || is_full { self.flush_in_background(state) } else { Ok(()) }
    }

    /// Submits what is recorded.
    pub fn submit_pending(&self) -> Result<()> {
        self.flush(&mut *self.lock()?)
    }

    /// Returns once the queue has every recorded command.
    pub(super) fn flush(&self, state: &mut State) -> Result<()> {
        #[cfg(not(target_family = "wasm"))]
        self.wait_for_submitter(state)?;
        if state.batch.commands.is_empty() {
            return Ok(());
        }
        let (commands, params) = state.batch.take();
        state.pool.settle();
        self.submit(state, |state| {
            params.inspect(|params| self.queue.write_buffer(&state.batch.arena, 0, params));
            let mut rest = &commands[..];
            // On an old OpenGL context, a barrier can be put only between submissions.
            while self.is_old_gl
                && let Some(dispatch) = rest.iter().position(Command::is_dispatch)
            {
                let (first, later) = rest.split_at(dispatch + 1);
                self.queue.submit([encode(&self.device, first, state.tally.as_mut())]);
                raw::gl::memory_barrier(&self.device);
                rest = later;
            }
            encode(&self.device, rest, state.tally.as_mut())
        })
    }

    /// A browser has no other thread to submit on.
    #[cfg(target_family = "wasm")]
    fn flush_in_background(&self, state: &mut State) -> Result<()> {
        self.flush(state)
    }

    /// Does to the recorded commands what a watchdog does: they count as submitted, and never run.
    #[cfg(test)]
    pub fn kill_recorded_work(&self) {
        let State { batch, tally, .. } = &mut *self.state.lock();
        drop(encode(&self.device, &std::mem::take(&mut batch.commands), tally.as_mut()));
    }

    /// Submits some commands, after a flush or as one.
    pub(super) fn submit(
        &self,
        state: &mut State,
        commands: impl FnOnce(&mut State) -> wgpu::CommandBuffer,
    ) -> Result<()> {
        let submitted = self.guard_memory(|| {
            let index = self.queue.submit([commands(state)]);
            state.staging.remap_sent();
            index
        });
        state.stats.submissions += 1;
        self.note_in_flight(state, submitted)
    }

    /// A submission that failed leaves arrays unwritten, so the engine then counts as lost.
    pub(super) fn note_in_flight(&self, state: &mut State, submitted: Result<Option<SubmissionIndex>>) -> Result<()> {
        match submitted.map_err(|error| self.faults.lose(error))? {
            Some(index) => state.batch.in_flight.push_back(index),
            None if cfg!(target_family = "wasm") => {}
            None => return Err(self.faults.lose("the queue refused a submission")),
        }
        if state.batch.in_flight.len() > MAX_IN_FLIGHT {
            self.wait_for_oldest(state)?;
        }
        Ok(())
    }

    /// Returns whether anything was in flight.
    pub(super) fn wait_for_oldest(&self, state: &mut State) -> Result<bool> {
        state
            .batch
            .in_flight
            .pop_front()
            .map_or(Ok(false), |oldest| self.waiter(Some(oldest))(Duration::ZERO).map(|()| true))
    }

    /// Submits everything, and waits for it where the platform can.
    pub(super) fn drain(&self, state: &mut State) -> Result<()> {
        self.flush(state)?;
        state.batch.in_flight.clear();
        self.waiter(None)(Duration::ZERO)
    }

    /// A call that waits for a submission, or for all of them, and runs the callbacks then due.
    /// It waits in slices, because OpenGL holds a lock meanwhile and panics if that takes long.
    pub(super) fn waiter(
        &self,
        submission_index: Option<SubmissionIndex>,
    ) -> impl FnOnce(Duration) -> Result<()> + use<> {
        let (device, faults) = (self.device.clone(), self.faults.clone());
        move |spin| {
            // A browser has no clock here, and never spins.
            let deadline = (!spin.is_zero()).then(|| Instant::now() + spin);
            loop {
                let spinning = deadline.is_some_and(|deadline| Instant::now() < deadline);
                let timeout = Some(if spinning { Duration::ZERO } else { WAIT_SLICE });
                let wait = PollType::Wait { submission_index: submission_index.clone(), timeout };
                match faults.catch(|| device.poll(wait))? {
                    Ok(_) | Err(PollError::CantWait) => return faults.check(),
                    Err(PollError::Timeout) => faults.check()?,
                    Err(error) => return Err(faults.lose(error)),
                }
                std::thread::yield_now();
            }
        }
    }
}
