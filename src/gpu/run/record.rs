//! Turns a plan into commands, with buffers for its temporaries.

use std::sync::Arc;

use parking_lot::MutexGuard;
use smallvec::SmallVec;

use super::{
    Block, Gpu, State,
    batch::Command,
    pipelines::{Pipeline, bind_group},
};
use crate::{
    base::error::Result,
    fuse::Planned,
    gpu::plan::{Binding, Dispatch, PARAMS_BYTES, Plan, plan},
    graph::{Node, Place},
};

/// A longer plan is not kept for the next call.
const MAX_KEPT_DISPATCHES: usize = 32;

/// A plan that is being recorded.
struct Recording<'a> {
    planned: &'a Planned<Plan>,
    /// The plan's first buffers.
    given: &'a [&'a Block],
    /// The rest. Each has a block from its first dispatch to its last.
    temporaries: Vec<Option<Arc<Block>>>,
}

impl Gpu {
    /// Plans a graph over buffers of these sizes.
    pub fn plan(&self, nodes: &[Node], sizes: &[u64], place: &Place, fresh: bool) -> Result<Planned<Plan>> {
        let make = || plan(nodes, sizes, place.clone(), fresh, self.limits);
        self.plans.plan(nodes, (sizes, place, fresh), make, |plan| plan.dispatches.len() <= MAX_KEPT_DISPATCHES)
    }

    /// Records a plan's dispatches over the `given` buffers. A refusal comes before any of those changes.
    pub fn run(&self, planned: &Planned<Plan>, given: &[&Block]) -> Result<()> {
        let pipelines = self.compile(&planned.plan)?;
        let temporaries = vec![None; planned.plan.buffers.len() - given.len()];
        let mut recording = Recording { planned, given, temporaries };
        let mut state = self.lock()?;
        let outcome = self.record(&mut state, &mut recording, &pipelines);
        recording.temporaries.into_iter().flatten().for_each(|block| self.put_shared_block(&mut state, block));
        outcome
    }

    fn record(
        &self,
        state: &mut MutexGuard<State>,
        recording: &mut Recording,
        pipelines: &[Arc<Pipeline>],
    ) -> Result<()> {
        let Recording { planned, given, temporaries } = recording;
        let plan = &*planned.plan;
        let temporary = |binding: &Binding| binding.buffer.checked_sub(given.len());
        let mut last_use = vec![0; temporaries.len()];
        for (index, dispatch) in plan.dispatches.iter().enumerate() {
            dispatch.bindings.iter().filter_map(temporary).for_each(|slot| last_use[slot] = index);
        }
        for (index, (dispatch, pipeline)) in plan.dispatches.iter().zip(pipelines).enumerate() {
            for slot in dispatch.bindings.iter().filter_map(temporary) {
                if temporaries[slot].is_none() {
                    let buffer = &plan.buffers[given.len() + slot];
                    temporaries[slot] = Some(match planned.contents(buffer) {
                        Some(contents) => MutexGuard::unlocked(state, || self.constant(contents))?,
                        None => Arc::new(self.take_block(state, buffer.bytes)?),
                    });
                }
            }
            let block = |binding: &Binding| match temporary(binding) {
                Some(slot) => temporaries[slot].as_deref(),
                None => Some(given[binding.buffer]),
            };
            self.dispatch(
                state,
                dispatch,
                pipeline,
                &dispatch.bindings.iter().filter_map(block).collect::<SmallVec<[_; 4]>>(),
            )?;
            for slot in dispatch.bindings.iter().filter_map(temporary).filter(|&slot| last_use[slot] == index) {
                if let Some(block) = temporaries[slot].take() {
                    self.put_shared_block(state, block);
                }
            }
        }
        Ok(())
    }

    /// Records some workgroups of a pipeline that binds one block, before any other dispatch.
    /// Its parameters are all zero, as a new arena's are.
    pub(super) fn dispatch_alone(&self, pipeline: Arc<Pipeline>, block: &Block, groups: u32) -> Result<()> {
        let group = self.bind_alone(&pipeline, &block.buffer)?;
        self.push(&mut *self.lock()?, Command::Dispatch { pipeline, group, params: 0, grid: [groups, 1] }, 0)
    }

    /// Records one dispatch, given the block of each of its bindings.
    fn dispatch(
        &self,
        state: &mut State,
        dispatch: &Dispatch,
        pipeline: &Arc<Pipeline>,
        blocks: &[&Block],
    ) -> Result<()> {
        self.reserve_work(state, dispatch.work)?;
        let bound = || dispatch.bindings.iter().zip(blocks);
        let key = bound().map(|(binding, block)| [block.id, binding.offset, binding.size]).collect();
        let State { groups, batch, stats, .. } = state;
        let group = groups.try_get_or_insert(key, || {
            let ranges = [(&batch.arena, 0, PARAMS_BYTES as u64)]
                .into_iter()
                .chain(bound().map(|(binding, block)| (&block.buffer, binding.offset, binding.size)));
            stats.bind_groups_created += 1;
            self.faults.guard(&self.device, || bind_group(&self.device, &pipeline.layout, ranges))
        })?;
        let params = batch.push_params(dispatch);
        let grid = dispatch.grid.extents();
        let command = Command::Dispatch { pipeline: pipeline.clone(), group: group.clone(), params, grid };
        stats.dispatches += 1;
        self.push(state, command, dispatch.bytes())
    }
}
