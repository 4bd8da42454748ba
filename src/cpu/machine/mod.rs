//! Runs a pass's code on one thread, a block at a time.

mod across;
mod image;
mod line;

use smallvec::SmallVec;

use self::{across::AcrossRows, line::Lines};
use super::{
    code::{Code, Feed, Instruction, Operand, Reading, Register, Work},
    kernels::{Input, moves::fill, shuffles::within_bounds},
    lower::dag::{Memory, Rate},
    memory::{Block, Pool},
    walk::{Cursor, ROWS},
};
use crate::base::error::Result;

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
    Line(Lines<'a>),
    Across(Box<AcrossRows<'a>>),
}

pub(super) struct Machine<'a> {
    code: &'a Code,
    buffers: &'a [&'a [u8]],
    /// The most lanes of a block.
    lanes: usize,
    registers: Block,
    slots: SmallVec<[Slot<'a>; 8]>,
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
    #[inline]
    fn input(&self, operand: &Operand) -> Input<'m> {
        let bytes = match self.slots[operand.slot] {
            Slot::Register(start) if start < self.after.0 => &self.before[start..],
            Slot::Register(start) => &self.after.1[start - self.after.0..],
            Slot::Memory(bytes) => bytes,
            Slot::Kept { feed, start } => match &self.feeders[feed] {
                Feeder::Across(rows) => &rows.kept()[start..],
                Feeder::Line(_) => unreachable!("it keeps nothing"),
            },
        };
        Input { bytes: &bytes[operand.skipped..], lane_mask: operand.lane_mask }
    }
}

impl<'a> Machine<'a> {
    /// One for blocks of up to so many lanes, which are whole groups.
    pub fn new(code: &'a Code, lanes: usize, supplies: Supplies<'a>) -> Result<Self> {
        let feeder = |(number, feed): (usize, &'a Feed)| {
            Ok(match feed {
                Feed::Line(line) => Feeder::Line(Lines::new(line, supplies)?),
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
            registers: supplies.scratch.take(code.end.start(lanes + code.margin))?,
            slots: code.slots.iter().map(|register| Slot::Register(register.start(lanes + code.margin))).collect(),
            feeders: code.feeds.iter().enumerate().map(feeder).collect::<Result<_>>()?,
        };
        machine.run_section(Rate::Once, &Cursor { lanes, ..Cursor::default() });
        Ok(machine)
    }

    pub fn lanes(&self) -> usize {
        self.lanes
    }

    /// The register for a given value, if the code reads that.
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
            instructions.iter().filter(|own| own.lead >= early).for_each(|own| self.execute(own, &at, None));
        }
    }

    /// Computes a block, and puts its first few results at the starts of some slices. It may overwrite the rest of those.
    pub fn run(&mut self, at: &Cursor, outs: &mut [&mut [u8]]) {
        let mut written = 0u64;
        for instruction in &self.code.sections[Rate::Row as usize] {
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
        &self.readable().input(operand).bytes[..lanes * operand.lane_bytes]
    }

    fn readable(&self) -> Readable<'_, 'a> {
        Readable { slots: &self.slots, feeders: &self.feeders, before: &self.registers, after: (usize::MAX, &[]) }
    }

    fn run_section(&mut self, rate: Rate, at: &Cursor) {
        self.code.sections[rate as usize].iter().for_each(|instruction| self.execute(instruction, at, None));
    }

    /// The start of a slot's register, even if its elements are elsewhere.
    fn register(&self, slot: usize) -> usize {
        match self.slots[slot] {
            Slot::Register(start) => start,
            _ => self.code.slots[slot].start(self.lanes + self.code.margin),
        }
    }

    /// Runs an instruction, which fills `direct` if that is given, and else its register.
    fn execute(&mut self, instruction: &'a Instruction, at: &Cursor, direct: Option<&mut [u8]>) {
        let (slot, len) = (instruction.out.slot, instruction.bytes(at.lanes));
        if instruction.history > 0 {
            self.slots[slot..=slot + instruction.history].rotate_right(1);
        }
        let start = self.register(slot);
        match &instruction.work {
            Work::Kernel(kernel) | Work::RunningSum(kernel) => {
                let (before, out, after) = match direct {
                    Some(out) => (&self.registers[..], out, (usize::MAX, &[][..])),
                    None => {
                        let (before, rest) = self.registers.split_at_mut(start);
                        let (out, after) = rest.split_at_mut(len);
                        (&*before, out, (start + len, &*after))
                    }
                };
                let readable = Readable { slots: &self.slots, feeders: &self.feeders, before, after };
                match &instruction.inputs[..] {
                    [a] => kernel(out, &[readable.input(a)]),
                    [a, b] => kernel(out, &[readable.input(a), readable.input(b)]),
                    [a, b, c] => kernel(out, &[readable.input(a), readable.input(b), readable.input(c)]),
                    many => kernel(out, &many.iter().map(|own| readable.input(own)).collect::<SmallVec<[_; 32]>>()),
                }
            }
            Work::Given(_) => {}
            &Work::Table(buffer) => self.slots[slot] = Slot::Memory(self.buffers[buffer]),
            Work::Load { memory, access, size, reading } => {
                let source: &'a [u8] = match memory {
                    &Memory::Buffer(buffer) => self.buffers[buffer],
                    Memory::List(bytes) => bytes,
                };
                let place = access.at(at) * *size as i64;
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
            }
            Feeder::Across(rows) => {
                let [coordinate, places @ ..] = [0, 1, 2, 3].map(|number| readable.input(&instruction.inputs[number]));
                let starts = rows.find(at, coordinate.bytes, places.map(Input::first));
                (slot..).zip(starts).for_each(|(slot, start)| self.slots[slot] = Slot::Kept { feed, start });
            }
        }
    }
}

impl Register {
    fn start(self, lanes: usize) -> usize {
        self.bytes + lanes * self.lane_bytes
    }
}
