//! Runs a pass's code on one thread, a block at a time.

mod across;
mod image;
mod line;

use self::{across::AcrossRows, line::Lines};
use super::{
    code::{Code, Feed, Instruction, Operand, Reading, Register, Work},
    kernels::{ahead::Ahead, elements, moves::fill, shuffles::within_bounds},
    lower::dag::{Memory, Rate},
    memory::{Block, Pool},
    walk::{Cursor, LANES, ROWS},
};
use crate::base::error::Result;

const FEW_INPUTS: usize = 10;
/// Memory brings a byte in about the time that kernels take for so much of their cost.
const COST_PER_BYTE: usize = 2;

/// What a machine reads, and where its registers come from.
#[derive(Clone, Copy)]
pub(super) struct Supplies<'a> {
    pub buffers: &'a [&'a [u8]],
    pub scratch: &'a Pool,
}

/// Where the elements of a slot start just now.
#[derive(Clone, Copy)]
enum Slot<'a> {
    Register(usize),
    Memory(&'a [u8]),
    /// Among the rows that a feed keeps.
    Kept {
        feed: usize,
        start: usize,
    },
}

enum Feeder<'a> {
    Line(Box<Lines<'a>>),
    Across(Box<AcrossRows<'a>>),
}

/// Those of two threads must share no pair of lines of the cache.
#[repr(align(128))]
pub(super) struct Machine<'a> {
    code: &'a Code,
    buffers: &'a [&'a [u8]],
    /// The most lanes of a block.
    lanes: usize,
    /// Whether the results go to another machine.
    is_nested: bool,
    ahead: Ahead,
    registers: Block,
    slots: Vec<Slot<'a>>,
    feeders: Vec<Feeder<'a>>,
}

/// All that an instruction may read: everything but its own register.
struct Readable<'m, 'a> {
    slots: &'m [Slot<'a>],
    feeders: &'m [Feeder<'a>],
    before: &'m [u8],
    /// The registers from some place on.
    after: (usize, &'m [u8]),
}

impl<'m> Readable<'m, '_> {
    #[inline(always)]
    fn input(&self, operand: &Operand) -> &'m [u8] {
        let bytes = match self.slots[operand.slot] {
            Slot::Register(start) if start < self.after.0 => &self.before[start..],
            Slot::Register(start) => &self.after.1[start - self.after.0..],
            Slot::Memory(bytes) => bytes,
            Slot::Kept { feed, start } => match &self.feeders[feed] {
                Feeder::Across(rows) => &rows.kept()[start..],
                Feeder::Line(_) => unreachable!("it keeps nothing"),
            },
        };
        &bytes[operand.skipped..]
    }
}

impl<'a> Machine<'a> {
    /// One for blocks of up to so many lanes, which are whole groups.
    pub fn new(code: &'a Code, lanes: usize, supplies: Supplies<'a>) -> Result<Self> {
        let feeder = |(number, feed): (usize, &'a Feed)| {
            Ok(match feed {
                Feed::Line(line) => Feeder::Line(Box::new(Lines::new(line, supplies)?)),
                Feed::Across(across) => {
                    let is_own = |own: &&Instruction| matches!(own.work, Work::Feed(feed) if feed == number);
                    let rows = code.sections[Rate::Row as usize].iter().filter(is_own).count();
                    Feeder::Across(Box::new(AcrossRows::new(across, lanes, rows, supplies)?))
                }
            })
        };
        let mut machine = Self {
            code,
            buffers: supplies.buffers,
            lanes,
            is_nested: false,
            ahead: Ahead::default(),
            registers: supplies.scratch.take(code.end.start(lanes + code.margin))?,
            slots: code.slots.iter().map(|register| Slot::Register(register.start(lanes + code.margin))).collect(),
            feeders: code.feeds.iter().enumerate().map(feeder).collect::<Result<_>>()?,
        };
        machine.run_section(Rate::Once, &Cursor { lanes, ..Cursor::default() });
        Ok(machine)
    }

    /// One that feeds another, row by row.
    fn nested(code: &'a Code, lanes: usize, supplies: Supplies<'a>) -> Result<Self> {
        Ok(Self { is_nested: true, ..Self::new(code, lanes, supplies)? })
    }

    pub fn lanes(&self) -> usize {
        self.lanes
    }

    /// The register for a given value, if the code reads that.
    #[inline]
    pub fn given(&mut self, number: usize) -> Option<&mut [u8]> {
        let operand = (*self.code.given.get(number)?)?;
        let start = self.register(operand.slot);
        Some(&mut self.registers[start..][..(self.lanes + self.code.margin) * operand.lane_bytes])
    }

    /// Gets ready to go down from a block, if the walk does that.
    pub fn start_strip(&mut self, first: &Cursor) {
        self.run_section(Rate::Strip, first);
        let instructions = &self.code.sections[Rate::Row as usize];
        for feeder in &mut self.feeders {
            if let Feeder::Across(rows) = feeder {
                rows.forget();
            }
        }
        for own in instructions.iter().filter(|own| matches!(own.work, Work::RunningSum(_))) {
            let [newest, oldest] = [own.inputs[0], own.inputs[1]];
            let ring = (newest.slot..=oldest.slot).map(|slot| (slot, newest.lane_bytes));
            for (slot, lane_bytes) in ring.chain([(own.out.slot, own.out.lane_bytes)]) {
                let start = self.register(slot);
                self.registers[start..][..(self.lanes + self.code.margin) * lane_bytes].fill(0);
            }
        }
        for early in (1..=self.code.lead()).rev() {
            let mut at = *first;
            at.index[ROWS] -= early as i64;
            instructions.iter().filter(|own| own.lead >= early).for_each(|own| self.execute_seldom(own, &at));
        }
    }

    /// Computes a block, and puts its first few results at the starts of some slices. It may overwrite the rest of those.
    pub fn run(&mut self, at: &Cursor, outs: &mut [&mut [u8]]) {
        self.ahead.clear();
        if self.code.prefetches && !self.is_nested {
            outs.iter().for_each(|out| self.ahead.add(out));
        }
        let mut written = 0u64;
        for instruction in &self.code.sections[Rate::Row as usize] {
            match instruction.share {
                Some(share) => self.ahead.share = share,
                None if self.code.prefetches => self.ahead.fetch_many(instruction.cost * at.lanes / COST_PER_BYTE),
                None => {}
            }
            let direct = instruction.result.and_then(|result| {
                let out = outs.get_mut(result)?.get_mut(..instruction.bytes(at.lanes))?;
                written |= 1u64.checked_shl(result as u32)?;
                Some(out)
            });
            self.execute(instruction, at, direct);
        }
        for (result, out) in
            outs.iter_mut().enumerate().filter(|(result, _)| written.unbounded_shr(*result as u32) & 1 == 0)
        {
            let bytes = self.result(result, at.lanes);
            out[..bytes.len()].copy_from_slice(bytes);
        }
    }

    /// So many lanes of a result that has not been put elsewhere.
    pub fn result(&self, number: usize, lanes: usize) -> &[u8] {
        let operand = &self.code.results[number];
        &self.readable().input(operand)[..lanes * operand.lane_bytes]
    }

    fn readable(&self) -> Readable<'_, 'a> {
        Readable { slots: &self.slots, feeders: &self.feeders, before: &self.registers, after: (usize::MAX, &[]) }
    }

    fn run_section(&mut self, rate: Rate, at: &Cursor) {
        self.code.sections[rate as usize].iter().for_each(|instruction| self.execute_seldom(instruction, at));
    }

    #[inline(never)]
    fn execute_seldom(&mut self, instruction: &'a Instruction, at: &Cursor) {
        self.execute(instruction, at, None);
    }

    /// The start of a slot's register, even if its elements are elsewhere.
    #[inline(always)]
    fn register(&self, slot: usize) -> usize {
        match self.slots[slot] {
            Slot::Register(start) => start,
            _ => self.code.slots[slot].start(self.lanes + self.code.margin),
        }
    }

    /// Runs an instruction, which fills `direct` if that is given, and else its register.
    #[inline(always)]
    fn execute(&mut self, instruction: &'a Instruction, at: &Cursor, direct: Option<&mut [u8]>) {
        let (slot, len) = (instruction.out.slot, instruction.bytes(at.lanes));
        if instruction.history > 0 {
            self.slots[slot..=slot + instruction.history].rotate_right(1);
        }
        let start = self.register(slot);
        match &instruction.work {
            Work::Kernel(kernel) | Work::Paced(kernel) | Work::RunningSum(kernel) => {
                let (before, out, after) = match direct {
                    Some(out) => (&self.registers[..], out, (usize::MAX, &[][..])),
                    None => {
                        let (before, rest) = self.registers.split_at_mut(start);
                        let (out, after) = rest.split_at_mut(len);
                        (&*before, out, (start + len, &*after))
                    }
                };
                let readable = Readable { slots: &self.slots, feeders: &self.feeders, before, after };
                let (input, ahead) = (|own| readable.input(own), &mut self.ahead);
                match &instruction.inputs[..] {
                    [a] => kernel(out, &[input(a)], ahead),
                    [a, b] => kernel(out, &[input(a), input(b)], ahead),
                    few if few.len() <= FEW_INPUTS => {
                        let mut inputs = [&[][..]; FEW_INPUTS];
                        for (input, own) in inputs.iter_mut().zip(few) {
                            *input = readable.input(own);
                        }
                        kernel(out, &inputs[..few.len()], ahead);
                    }
                    many => kernel(out, &many.iter().map(input).collect::<Vec<_>>(), ahead),
                }
            }
            Work::Given(_) => {}
            &Work::Table(buffer) => self.slots[slot] = Slot::Memory(self.buffers[buffer]),
            Work::Load { memory, access, reading, leads } => {
                let source: &'a [u8] = match memory {
                    &Memory::Buffer(buffer) => self.buffers[buffer],
                    Memory::List(bytes) => bytes,
                };
                let place = access.at(at);
                if *leads {
                    let span = access.strides[LANES] * at.lanes as i64;
                    let next = place + span.min(0) + if at.goes_along { span } else { access.strides[ROWS] };
                    self.ahead.add(within_bounds(source, next, span.unsigned_abs() as usize).unwrap_or_default());
                }
                let is_in_place = matches!(reading, Reading::Packed) && direct.is_none();
                let in_place = within_bounds(source, place, len).filter(|_| is_in_place);
                self.slots[slot] = in_place.map_or(Slot::Register(start), Slot::Memory);
                if in_place.is_none() {
                    reading.copy(source, place, direct.unwrap_or_else(|| &mut self.registers[start..][..len]));
                }
            }
            Work::Position(access, ty) => {
                fill(&mut self.registers[start..][..len], *ty, std::iter::repeat(access.at(at)))
            }
            &Work::Feed(feed) => self.feed(feed, instruction, at),
        }
    }

    fn feed(&mut self, feed: usize, instruction: &Instruction, at: &Cursor) {
        let (slot, start) = (instruction.out.slot, self.register(instruction.out.slot));
        // No feed's operand is the value of another.
        let readable = Readable { slots: &self.slots, feeders: &[], before: &self.registers, after: (usize::MAX, &[]) };
        match &mut self.feeders[feed] {
            Feeder::Line(lines) => {
                let at = Cursor { lanes: at.lanes + instruction.extra, ..*at };
                lines.read(&at, &mut self.registers[start..][..instruction.bytes(at.lanes - instruction.extra)]);
                self.ahead.take_over(lines.ahead());
            }
            Feeder::Across(rows) => {
                let [coordinate, places @ ..] = [0, 1, 2, 3].map(|number| readable.input(&instruction.inputs[number]));
                let coordinates = &coordinate[..at.lanes * instruction.inputs[0].lane_bytes];
                let place = places.map(|own| elements::<i32>(&own[..size_of::<i32>()]).sum());
                self.slots[slot] = Slot::Kept { feed, start: rows.find(at, coordinates, place) };
                self.ahead.take_over(rows.ahead());
            }
        }
    }
}

impl Register {
    fn start(self, lanes: usize) -> usize {
        self.bytes + lanes * self.lane_bytes
    }
}
