//! Works out what each value has to cover, and gives it a register. One that is no longer needed serves the next value.

use foldhash::HashMap;

use super::{Code, Feed, Instruction, Operand, Reading, Register, Rows, Work, choose::Choice};
use crate::cpu::{
    kernels::{CACHE_LINE, GROUP, Vectors, ahead::WHOLE_SHARE},
    lower::{
        TABLE_LANES,
        dag::{Dag, Memory, Node, Op, Rate, Value},
    },
    walk::LANES,
};

/// Further rows of a ring can wait in the second-level cache.
const HOT_ROWS: usize = 4;
/// A machine keeps changing its slots. So many unused ones at each end keep those out of any line of the cache that
/// another thread uses.
const SPARE_SLOTS: usize = 6;

/// What a node's users need of it.
#[derive(Clone, Copy, Default)]
struct Need {
    extra: usize,
    history: usize,
    lead: usize,
    /// The place in the order of its last user, and how many it has.
    last_use: usize,
    uses: usize,
    /// Whether its register must outlast a run of its own section.
    is_kept: bool,
}

fn needs(dag: &Dag, order: &[(usize, Choice)], results: &[Value]) -> Vec<Need> {
    let mut needs = vec![Need::default(); dag.nodes.len()];
    let add = |needs: &mut [Need], value: Value, user: Need| {
        let own = &mut needs[value.node];
        own.extra = own.extra.max(user.extra + value.right.div_ceil(dag[value].width.unwrap_or(1)));
        own.history = own.history.max(value.up);
        own.lead = own.lead.max(user.lead);
        own.last_use = own.last_use.max(user.last_use);
        own.uses += 1;
        own.is_kept |= user.is_kept || value.up > 0;
    };
    for &result in results {
        add(&mut needs, result, Need { lead: result.up, is_kept: true, ..Need::default() });
    }
    for (place, (number, choice)) in order.iter().enumerate().rev() {
        let node = &dag.nodes[*number];
        if node.op == Op::RunningSum {
            needs[*number].lead += choice.inputs[1].up - 1;
            needs[*number].is_kept = true;
        }
        let Need { extra, lead, .. } = needs[*number];
        for (position, &input) in choice.inputs.iter().enumerate() {
            let is_table = matches!(node.op, Op::Gather { .. }) && position == 0;
            let extra = if dag[input].width.is_none() {
                0
            } else if is_table {
                TABLE_LANES
            } else {
                extra
            };
            let lead = if node.op == Op::RunningSum { lead } else { lead + input.up };
            add(
                &mut needs,
                input,
                Need { extra, lead, last_use: place, is_kept: dag[input].rate < node.rate, ..Need::default() },
            );
        }
    }
    needs
}

/// The registers so far, and those that are free, by their bytes in each lane or else in all.
#[derive(Default)]
struct Registers {
    end: Register,
    free: HashMap<(bool, usize), Vec<Register>>,
}

impl Registers {
    fn fresh(&mut self, (is_uniform, lane_bytes): (bool, usize)) -> Register {
        let start = self.end;
        if is_uniform {
            self.end.bytes += GROUP * lane_bytes
        } else {
            self.end.lane_bytes += lane_bytes
        }
        start
    }

    fn take(&mut self, kind: (bool, usize)) -> Register {
        self.free.get_mut(&kind).and_then(Vec::pop).unwrap_or_else(|| self.fresh(kind))
    }
}

fn kind_of(node: &Node) -> (bool, usize) {
    (node.width.is_none(), node.ty.size() * node.width.unwrap_or(1))
}

pub(super) fn allocate(dag: Dag, order: Vec<(usize, Choice)>, results: &[Value], vectors: Vectors) -> Code {
    let (needs, mut code, mut registers) = (needs(&dag, &order, results), Code::default(), Registers::default());
    let mut passing_bytes = 0;
    code.slots.resize(SPARE_SLOTS, Register::default());
    let mut first_slots = vec![0; dag.nodes.len()];
    let operand = |first_slots: &[usize], value: Value| Operand {
        slot: first_slots[value.node] + value.up,
        skipped: value.right * dag[value].ty.size(),
        is_uniform: dag[value].width.is_none(),
        lane_bytes: kind_of(&dag[value]).1,
    };
    for (place, (number, Choice { work, mut inputs, cost })) in order.into_iter().enumerate() {
        let (node, need, work) = (&dag.nodes[number], needs[number], work.expect("only work is scheduled"));
        let (kind, before) = (kind_of(node), registers.end.lane_bytes);
        // Such a register is written before its place in the order, or has a value from the row before.
        let is_apart = need.history > 0 || matches!(work, Work::Given(_) | Work::RunningSum(_) | Work::Feed(_));
        // One that is kept for a later section may have served its own, but no register serves an earlier section.
        first_slots[number] = code.slots.len();
        let new = |_| if is_apart { registers.fresh(kind) } else { registers.take(kind) };
        code.slots.extend((0..=need.history).map(new));

        let out = operand(&first_slots, Value::of(number));
        let is_direct = node.rate == Rate::Row && need.uses == 1 && need.history + need.extra == 0 && !is_apart;
        let result = results.iter().position(|&result| result == Value::of(number)).filter(|_| is_direct);
        code.hot_bytes += if node.rate < Rate::Row && need.is_kept && !kind.0 { kind.1 } else { 0 };
        if node.rate == Rate::Row {
            let is_in_place = result.is_some() || matches!(work, Work::Load { reading: Reading::Packed, .. });
            if is_in_place {
                passing_bytes += kind.1;
            } else {
                code.hot_bytes += (registers.end.lane_bytes - before).min(HOT_ROWS * kind.1);
            }
            code.cost += cost;
        }
        if let Work::Given(given) = work {
            code.given.resize(code.given.len().max(given + 1), None);
            code.given[given] = Some(out);
        }
        let operands = inputs.iter().map(|&input| operand(&first_slots, input)).collect();
        let Need { extra, history, lead, .. } = need;
        let is_found = matches!(work, Work::Given(_) | Work::Load { reading: Reading::Packed, .. }) && result.is_none();
        let own_cost = if is_found { 0 } else { cost };
        code.sections[node.rate as usize].push(Instruction {
            work,
            inputs: operands,
            out,
            extra,
            history,
            lead,
            result,
            cost: own_cost,
            share: None,
        });
        code.margin = code.margin.max(extra.next_multiple_of(GROUP) + GROUP);

        inputs.sort_by_key(|input| input.node);
        inputs.dedup_by_key(|input| input.node);
        for input in inputs {
            let own = needs[input.node];
            if own.last_use == place && !own.is_kept && !matches!(dag[input].op, Op::Feed(_) | Op::Given(_)) {
                registers.free.entry(kind_of(&dag[input])).or_default().push(code.slots[first_slots[input.node]]);
            }
        }
    }
    code.results = results.iter().map(|&result| operand(&first_slots, result)).collect();
    code.end = registers.end;
    code.slots.extend([Register::default(); SPARE_SLOTS]);
    // What only passes through the cache still pushes registers out of it.
    if code.hot_bytes > 0 || !dag.feeds.is_empty() {
        code.hot_bytes += passing_bytes;
    }
    let instructions = &mut code.sections[Rate::Row as usize];
    // A processor's own prefetching does badly with rows that are read backwards.
    let is_backwards = |own: &Instruction| matches!(own.work, Work::Load { access, reading: Reading::Shuffle(..), .. } if access.strides[LANES] < 0);
    // Beside narrower vectors, the fetches of a lone kernel take more time than they save.
    let gains_by_fetches = |own: &Instruction| matches!(own.work, Work::Paced(_)) && vectors.is_widest();
    code.prefetches = instructions.iter().filter(|own| own.cost > 0).count() > 1
        || instructions.iter().any(|own| gains_by_fetches(own) || is_backwards(own));
    mark_leading_loads(instructions);
    if code.prefetches {
        share_out_fetches(instructions);
    }
    for feed in &dag.feeds {
        code.cost += match feed {
            Feed::Line(line) => line.image.code.cost * line.step,
            Feed::Across(across) => {
                across.code.cost + if let Rows::Computed(image) = &across.rows { image.code.cost } else { 0 }
            }
        };
    }
    code.feeds = dag.feeds;
    code
}

/// Each paced kernel fetches as much of what is left as it takes of the time of those that remain.
fn share_out_fetches(instructions: &mut [Instruction]) {
    let time = |own: &Instruction| if let Work::Paced(_) = own.work { own.cost } else { 0 };
    if instructions.iter().any(|own| time(own) > 0) {
        let mut left = 0;
        for own in instructions.iter_mut().rev() {
            left += time(own);
            own.share = Some(WHOLE_SHARE * time(own) / left.max(1));
        }
    }
}

/// Marks the first load of each stretch of memory that is read straight through.
fn mark_leading_loads(instructions: &mut [Instruction]) {
    let mut known = Vec::new();
    for instruction in instructions {
        if let Work::Load { memory: Memory::Buffer(buffer), access, reading, leads } = &mut instruction.work {
            let is_near = |&(other, offset): &(usize, i64)| {
                other == *buffer && offset.abs_diff(access.offset) < CACHE_LINE as u64
            };
            *leads = !matches!(reading, Reading::Uniform(_) | Reading::Strided(_)) && !known.iter().any(is_near);
            known.push((*buffer, access.offset));
        }
    }
}
