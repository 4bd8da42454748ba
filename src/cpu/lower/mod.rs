//! Turns a fused program into values over the lanes of a walk.

mod channels;
mod choices;
pub(super) mod dag;
mod filter;
mod image;
mod integers;
mod linear;
mod luma;
mod sample;
mod steps;
mod video;

use foldhash::HashMap;

use self::dag::{Dag, Memory, Node, Op, Rate, Value, storage};
use super::{
    kernels::{Vectors, shuffles::MAX_PICKED},
    walk::{Access, LANES, Offsets, ROWS, Walk},
};
use crate::{
    base::{
        dtype::{Ty, read_bits},
        layout::Layout,
    },
    fuse::{Fused, Operand, Origin, Tabulated},
    graph::{self, Func, Program, Step},
};

pub(super) use self::filter::{FilterAxes, filter_axes, suits_filters};

/// The lanes of a table that a pass fills for itself.
pub(super) const TABLE_LANES: usize = 256;

pub(super) struct Lowering<'a> {
    fused: &'a Fused,
    walk: &'a Walk,
    nodes: &'a [graph::Node<'a>],
    vectors: Vectors,
    /// The channels of each filter so far, by its number and the results that it gives.
    filtered: HashMap<(usize, Access), Vec<Value>>,
    /// The channels of each sample so far, by its number and its operands.
    sampled: HashMap<(usize, Vec<Value>), Vec<Value>>,
}

impl<'a> Lowering<'a> {
    pub fn new(fused: &'a Fused, walk: &'a Walk, nodes: &'a [graph::Node<'a>], vectors: Vectors) -> Self {
        Self { fused, walk, nodes, vectors, filtered: HashMap::default(), sampled: HashMap::default() }
    }

    /// The value of each step, at one index of the unrolled axes. Loads of the buffer that `old` names have its value.
    pub fn steps(&mut self, dag: &mut Dag, site: usize, old: Option<(usize, Value)>) -> Vec<Value> {
        let fused = self.fused;
        dag.program(&fused.program, |dag, step, values| {
            let arg = |number: usize| values[usize::from(step.args()[number])];
            Some(match step.func {
                Func::Input(number) => match (&fused.operands[usize::from(number)], old) {
                    (own, Some((buffer, old))) if own.origin == Origin::Buffer(buffer) => dag.bitcast(old, own.ty),
                    (own, _) => self.operand(dag, own, site),
                },
                Func::Lookup(func, number) => dag.look_up(func, fused.tables[usize::from(number)].1, arg(0)),
                Func::Tabulated => {
                    let channel = if step.args().len() > 1 { arg(1) } else { dag.integer(0) };
                    tabulated(dag, fused, step.ty, arg(0), channel)
                }
                Func::Part(channel) => {
                    let whole = &fused.program.steps[usize::from(step.args()[0])];
                    let Func::Sample(number) = whole.func else { return None };
                    let (bundle, places) = whole.args().split_last()?;
                    let operands = places.iter().chain(fused.program.steps[usize::from(*bundle)].args());
                    self.sample(dag, number.into(), operands.map(|&own| values[usize::from(own)]).collect())
                        [usize::from(channel)]
                }
                _ => return None,
            })
        })
    }

    /// The program's result there.
    pub fn result(&mut self, dag: &mut Dag, site: usize, old: Option<(usize, Value)>) -> Value {
        self.steps(dag, site, old)[usize::from(self.fused.program.result())]
    }

    /// A layout at one index of the unrolled axes.
    fn at_site(&self, layout: &Layout, site: usize) -> Layout {
        let mut own = layout.clone();
        own.offset += self.walk.unrolled_offsets(layout)[site];
        self.walk.unrolled.iter().for_each(|&axis| own.shape[axis] = 1);
        own
    }

    fn rate(&self, access: &Access) -> Rate {
        match access.strides {
            strides if strides.iter().all(|&stride| stride == 0) => Rate::Once,
            strides if strides[ROWS] == 0 && self.walk.goes_down => Rate::Strip,
            _ => Rate::Row,
        }
    }

    fn operand(&mut self, dag: &mut Dag, operand: &Operand, site: usize) -> Value {
        let (layout, ty) = (self.at_site(&operand.layout, site), operand.ty);
        let (access, offsets) = (self.walk.access(&layout), self.walk.joined_offsets(&layout));
        let (rate, width) = (self.rate(&access), width_of(&access, &offsets));
        match &operand.origin {
            &Origin::Buffer(buffer) => {
                // Channels are read from the start of their pixel, which is more often aligned.
                let (step, is_pairs) =
                    (access.strides[LANES], ty.size() == 1 && matches!(access.strides[LANES], 6 | 8));
                let is_picked = offsets.len() == 1 && (is_pairs || (2..=MAX_PICKED as i64).contains(&step));
                let channel = if is_picked { access.offset.rem_euclid(step) } else { 0 };
                let pixel = access.advanced(-channel).scaled(ty.size());
                let load = |offsets| Op::Load(Memory::Buffer(buffer), pixel, offsets);
                if is_picked && is_pairs {
                    let pairs = dag.leaf(load(smallvec::smallvec![channel / 2]), Ty::U16, rate, width);
                    return dag.byte_of_pair(pairs, channel as usize % 2, ty);
                }
                dag.leaf(load(offsets.iter().map(|offset| offset + channel).collect()), ty, rate, width)
            }
            Origin::List(bytes) => {
                let mut entries = bytes.chunks(ty.size()).map(read_bits);
                if layout.is_uniform() {
                    return dag.scalar(ty, entries.nth(layout.offset as usize).unwrap_or(0));
                }
                let numbers = entries.map(|bits| i128::from(ty.decode_int(bits)));
                let bounds = numbers.fold((i128::MAX, i128::MIN), |(low, high), own| (low.min(own), high.max(own)));
                let load = dag.node(
                    Op::Load(Memory::List(bytes.clone()), access.scaled(ty.size()), offsets),
                    &[],
                    storage(ty),
                );
                let list = dag.add_node(Node { bounds, rate, width, ..load });
                if ty.is_float() { list } else { dag.narrowed(list) }
            }
            Origin::Position => {
                let position = self.position(dag, &layout);
                dag.wrap(position, ty)
            }
            &Origin::Range { low, high, .. } => {
                let position = self.position(dag, &layout);
                dag.is_within(position, (low.into(), i128::from(high) - 1))
            }
            &Origin::Filter(number) => self.filter(dag, number, &layout),
        }
    }

    /// That of the block, which is one number, plus that within the block, which never changes.
    fn position(&self, dag: &mut Dag, layout: &Layout) -> Value {
        let (access, offsets) = (self.walk.access(layout), self.walk.joined_offsets(layout));
        let part = |dag: &mut Dag, op: Op, (low, high): (i64, i64), rate: Rate, width: Option<usize>| {
            let bounds = (low.into(), high.into());
            let node = Node { bounds, rate, width, ..dag.node(op, &[], dag::narrowest(bounds)) };
            if low == high { dag.integer(low.into()) } else { dag.add_node(node) }
        };
        let (low, end) = layout.span();
        let first = part(dag, Op::Position(access), (low, end - 1), self.rate(&access), None);
        let reach = access.strides[LANES] * (self.walk.extents[LANES] as i64 - 1);
        let (least, most) = offsets.iter().fold((0, 0), |(least, most), &own| (own.min(least), own.max(most)));
        let (width, ramp) = (width_of(&access, &offsets), Op::Ramp(access.strides[LANES], offsets));
        let further = part(dag, ramp, (least + reach.min(0), most + reach.max(0)), Rate::Once, width);
        let first = if self.rate(&access) == Rate::Once { dag.integer(access.offset.into()) } else { first };
        dag.sum_within(first, further, (low.into(), (end - 1).into()))
    }
}

fn width_of(access: &Access, offsets: &Offsets) -> Option<usize> {
    (access.strides[LANES] != 0 || offsets.iter().any(|&offset| offset != 0)).then_some(offsets.len())
}

/// The entry of a pass's own table for an 8-bit key and a channel.
fn tabulated(dag: &mut Dag, fused: &Fused, ty: Ty, key: Value, channel: Value) -> Value {
    let Some(Tabulated { steps, channels, constants }) = &fused.tabulated else { unreachable!("it has a table") };
    let bytes = dag.leaf(Op::Ramp(1, smallvec::smallvec![0]), Ty::U8, Rate::Once, Some(1));
    let entries = |channel: usize| {
        let program = Program {
            steps: steps.clone(),
            constants: constants[channel.min(constants.len())..].iter().step_by(*channels).copied().collect(),
        };
        let values = dag.program(&program, |dag, step: &Step, values| match step.func {
            Func::Input(_) => Some(dag.wrap(bytes, step.ty)),
            Func::Lookup(func, number) => {
                Some(dag.look_up(func, fused.tables[usize::from(number)].1, values[usize::from(step.args()[0])]))
            }
            _ => None,
        });
        dag.spread(values[usize::from(program.result())], ty, 1)
    };
    let entries: Vec<_> = (0..*channels).map(entries).collect();
    let (table, key) = (dag.weave(&entries), dag.wrap(key, Ty::U8));
    let first = dag.times(key, *channels as i128);
    let index = dag.sum(first, channel);
    dag.gather(table, 0, ty.size(), index, ty, 1)
}
