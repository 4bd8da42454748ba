//! Passes that store every element that they compute.

use smallvec::SmallVec;

use super::{Context, Job, arrange::arrange, pieces::pieces, shared::Shared};
use crate::{
    base::{
        dtype::Ty,
        error::Result,
        layout::Layout,
        threads::{TASKS_PER_THREAD, Threads},
    },
    cpu::{
        code::Code,
        kernels::{GROUP, Vectors, lanewise::Lanewise, moves::Strided, shuffles::MAX_WOVEN},
        lower::{
            Lowering,
            dag::{Dag, Node, Op, Rate, Value},
        },
        machine::{Machine, Supplies},
        walk::{Access, Cursor, LANES, ROWS, Walk},
    },
    fuse::{Fused, Origin},
    graph::{Func, Place},
};

/// With more steps than these, looking up a function of one byte may be quicker than computing it.
const FEW_STEPS: usize = 24;
/// A strip has at least this many rows for each that leads up to them.
const ROWS_PER_LEAD: usize = 8;
/// Without lead, it still has this many to make up for its start.
const FEW_ROWS: usize = 32;
/// Between two blocks a processor waits for its stores, so a pass of one step stores this many bytes in each.
const DIRECT_BYTES: usize = 128 << 10;
/// A task that goes along costs next to nothing to start, and short ones end more nearly together.
const TASKS_ALONG: usize = 4 * TASKS_PER_THREAD;

pub(in crate::cpu) struct Map {
    pub(super) job: Job,
    /// Where each result's first element goes, in bytes. A result's old elements are the given value of its number.
    stores: Vec<Access>,
    lanes: Strided,
    /// Set if the first result is a mask, which says which elements of the second to store. Old ones then need no copy.
    masked: Option<(Ty, Vectors)>,
}

impl Map {
    /// The pieces that store a program, which reads its destination only where it writes. `None` if it has filters that
    /// have to be stored first.
    pub fn plan(context: Context, fused: Fused, destination: &Place) -> Option<Vec<Self>> {
        assert!(destination.layout.is_nested(), "threads would share a part of the destination");
        let mut tabulated = (fused.program.steps.len() > FEW_STEPS && fused.samples.is_empty()).then(|| fused.clone());
        tabulated.iter_mut().for_each(|own| own.tabulate(true));
        let saves_much = |own: &Fused| own.tabulated.as_ref().is_some_and(|table| table.steps.len() > FEW_STEPS);
        let fused = tabulated.filter(saves_much).unwrap_or(fused);
        let piece = |(mut fused, mut layout): (Fused, Layout)| {
            fused.follow(&mut layout);
            let walk = arrange(&fused, &layout)?;
            Some(Self::new(context, &fused, walk, &Place { layout, ..*destination }))
        };
        pieces(fused, destination.layout.clone()).into_iter().map(piece).collect()
    }

    fn new(context: Context, fused: &Fused, walk: Walk, &Place { buffer, ty, ref layout }: &Place) -> Self {
        let (access, sites, joined) = (walk.access(layout), walk.unrolled_offsets(layout), walk.joined_offsets(layout));
        // The results that lie side by side in memory are woven together.
        let stride = if walk.extents[LANES] > 1 { access.strides[LANES] } else { i64::MAX };
        let side_by_side =
            (0..).zip(&sites).take_while(|&(number, &offset)| offset == number && offset < stride).count();
        let woven = if joined.len() == 1 && side_by_side <= MAX_WOVEN { side_by_side } else { 1 };
        let offsets = if woven > 1 { &sites[..woven] } else { &joined[..] };

        let (mut dag, mut lowering) = (Dag::default(), Lowering::new(fused, &walk, context.nodes, context.vectors));
        let mut result = |number: usize| {
            let old = dag.leaf(Op::Given(number), ty, Rate::Row, Some(offsets.len()));
            let mut channel = |channel: usize| {
                let old = dag.pick(old, channel, woven);
                let value = lowering.result(&mut dag, number * woven + channel, Some((buffer, old)));
                dag.spread(value, ty, joined.len())
            };
            let channels: Vec<_> = (0..woven).map(&mut channel).collect();
            let pixels = dag.weave(&channels);
            dag.shuffled_last(pixels).unwrap_or(pixels)
        };
        let results: Vec<_> = (0..sites.len() / woven).map(&mut result).collect();
        let stride = if walk.extents[LANES] > 1 { stride } else { offsets[offsets.len() - 1] + 1 };
        let lanes = Strided::new(ty.size(), stride, offsets);
        let masked = (results.len() == 1 && lanes.is_packed()).then(|| masked(&mut dag, results[0])).flatten();

        let store = |&site: &i64| access.advanced(site).scaled(ty.size());
        let is_transpose = walk.goes_down
            && !fused.program.steps.iter().any(|step| matches!(step.func, Func::Sample(_)))
            && !fused.operands.iter().any(|own| matches!(own.origin, Origin::Filter(_)));
        let mut job = Job::new(Code::new(dag, masked.as_ref().map_or(&results, |own| own), context.vectors), walk);
        // Each lane of a transpose has a line of the cache to itself.
        job.lanes = if is_transpose { GROUP } else { job.lanes };
        if job.code.is_one_step() && lanes.is_packed() && masked.is_none() && !job.walk.goes_down {
            job.lengthen(DIRECT_BYTES / lanes.lane_bytes());
        }
        Self {
            job,
            stores: sites.iter().step_by(woven).map(store).collect(),
            lanes,
            masked: masked.map(|_| (ty, context.vectors)),
        }
    }

    pub fn run(&self, supplies: Supplies, threads: &Threads, destination: &mut [u8]) -> Result<()> {
        let (Job { walk, lanes, code }, destination) = (&self.job, Shared::new(destination));
        let count = self.job.threads(threads, self.stores.len() * self.lanes.lane_bytes());
        let each_has = if walk.goes_down { TASKS_PER_THREAD } else { TASKS_ALONG };
        let (mut machines, tasks) = (self.job.machines(count, supplies)?, if count > 1 { count * each_has } else { 1 });
        if !walk.goes_down {
            let each = walk.lanes().div_ceil(tasks).next_multiple_of(*lanes);
            threads.share(&mut machines, walk.lanes().div_ceil(each), |machine, task| {
                let numbers = task * each..walk.lanes().min((task + 1) * each);
                walk.blocks(numbers, *lanes).for_each(|at| self.store(machine, &at, &destination));
            });
            return Ok(());
        }
        let ([width, height], strips) =
            ([LANES, ROWS].map(|axis| walk.extents[axis]), walk.extents[LANES].div_ceil(*lanes));
        let images = walk.lanes() / width / height;
        let least = FEW_ROWS.max(ROWS_PER_LEAD * code.lead()).min(height.div_ceil(count));
        let rows = height.div_ceil(tasks.div_ceil(images * strips)).max(least);
        let bands = height.div_ceil(rows);
        threads.share(&mut machines, images * bands * strips, |machine, task| {
            let (image, top, left) = (task / bands / strips, task % bands * rows, task / bands % strips * lanes);
            let mut at =
                Cursor { lanes: (width - left).min(*lanes), ..walk.cursor((image * height + top) * width + left) };
            machine.start_strip(&at);
            for row in top..height.min(top + rows) {
                at.index[ROWS] = row as i64;
                self.store(machine, &at, &destination);
            }
        });
        Ok(())
    }

    /// Computes one block, which no other call does.
    #[expect(unsafe_code, reason = "threads write to parts of one buffer that are interleaved")]
    fn store(&self, machine: &mut Machine, at: &Cursor, destination: &Shared) {
        let (strided, lane_bytes) = (&self.lanes, self.lanes.lane_bytes());
        let len =
            (at.lanes - 1) * strided.stride as usize + strided.starts[strided.starts.len() - 1] as usize + strided.len;
        // SAFETY: the destination is nested, and the lanes are its innermost loop. So what a block spans holds no element
        // of another block. Below, the parts of one block are alive together only if they are packed, and so apart.
        let part = |store: &Access| unsafe { destination.part(store.at(at) as usize, len) };
        for (number, store) in self.stores.iter().enumerate() {
            if let Some(old) = machine.given(number) {
                strided.gather(part(store), 0, &mut old[..at.lanes * lane_bytes]);
            }
        }
        if let Some((ty, vectors)) = self.masked {
            machine.run(at, &mut []);
            return vectors.blend(ty, machine.result(0, at.lanes), machine.result(1, at.lanes), part(&self.stores[0]));
        }
        if strided.is_packed() {
            if let [only] = &self.stores[..] {
                return machine.run(at, &mut [part(only)]);
            }
            return machine.run(at, &mut self.stores.iter().map(part).collect::<SmallVec<[_; 4]>>());
        }
        machine.run(at, &mut []);
        for (number, store) in self.stores.iter().enumerate() {
            strided.scatter(machine.result(number, at.lanes), part(store));
        }
    }
}

/// The mask and the new elements of a result that keeps its old ones elsewhere.
fn masked(dag: &mut Dag, result: Value) -> Option<[Value; 2]> {
    let Node { op: Op::Lanewise(Lanewise::Of(Func::Select)), ref args, ty, width: Some(width), .. } = dag[result]
    else {
        return None;
    };
    let [mask, new, old] = [0, 1, 2].map(|number| dag.moved(args[number], result.up, result.right));
    matches!(dag[old].op, Op::Given(_)).then(|| [dag.spread(mask, dag[mask].ty, width), dag.spread(new, ty, width)])
}
