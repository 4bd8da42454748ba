//! Turns a program of one element into a program of one pixel.
//!
//! Where each channel has a value of its own, a program of one element computes them all and keeps
//! one. Unrolled, it computes each once, and the steps that the channels share only once as well.

use foldhash::HashMap;

use super::{Fused, Guards, Operand, Origin};
use crate::{
    base::{dtype::Ty, layout::Layout},
    graph::{Func, MAX_ARITY, Step},
};

/// Steps are numbered by a u8, and [`Func::Channels`] takes one more.
const MAX_STEPS: usize = u8::MAX as usize;
/// Guards know loads by the bits of a u32.
const MAX_LOADS: usize = u32::BITS as usize;

impl Fused {
    /// The program that gives the whole last axis at once, and whose operands have no such axis.
    /// `None` unless this one chooses between values by that axis, and the other fits a kernel.
    pub fn unrolled(&self) -> Option<Self> {
        let is_choice = |operand: &&Operand| {
            matches!(operand.origin, Origin::Range { is_choice: true, .. })
                && varies_by_channel_alone(&operand.layout)
                && operand.layout.strides.last() != Some(&0)
        };
        let channels = *self.operands.iter().find(is_choice)?.layout.shape.last()?;
        (2..=MAX_ARITY).contains(&channels).then(|| self.unrolled_over(channels)).flatten()
    }

    /// Likewise for any program, whose last axis has this many channels.
    pub fn unrolled_over(&self, channels: usize) -> Option<Self> {
        let to = Self { program: Default::default(), operands: Default::default(), ..self.clone() };
        let mut unroller = Unroller { from: self, to, copies: HashMap::default(), known: HashMap::default() };
        let results: Option<Vec<_>> =
            (0..channels).map(|channel| unroller.step(self.program.result(), channel)).collect();
        unroller.to.program.push(Func::Channels, self.ty(), &results?);
        Some(unroller.to).filter(Self::fits_parameters)
    }
}

fn varies_by_channel_alone(layout: &Layout) -> bool {
    layout.strides.iter().rev().skip(1).all(|&stride| stride == 0)
}

/// What makes two new steps the same. Constants count by where they come from and not by their
/// bits, or else a new weight could need a new pipeline.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Step(Step),
    /// An old step's number and, if it loads a list, a position there.
    Constant(u8, i64),
}

struct Unroller<'a> {
    from: &'a Fused,
    to: Fused,
    /// The new step for each old step and channel.
    copies: HashMap<(u8, usize), u8>,
    known: HashMap<Identity, u8>,
}

impl Unroller<'_> {
    /// The new step that has an old one's value in a channel. `None` if there is no room for it.
    fn step(&mut self, number: u8, channel: usize) -> Option<u8> {
        if let Some(&copy) = self.copies.get(&(number, channel)) {
            return Some(copy);
        }
        let from = self.from;
        let step = from.program.steps[usize::from(number)];
        let copy = match step.func {
            Func::Const(constant) => {
                self.constant(number, 0, step.ty, from.program.constants[usize::from(constant)])?
            }
            Func::Input(load) => {
                let operand = &from.operands[usize::from(load)];
                let position = in_channel(&operand.layout, channel).offset;
                match operand.listed(position).filter(|_| varies_by_channel_alone(&operand.layout)) {
                    Some(bits) => self.constant(number, position, step.ty, bits)?,
                    None => {
                        let load = self.load(operand, channel)?;
                        self.push(Step::new(Func::Input(load as u8), step.ty, &[]))?
                    }
                }
            }
            _ => match self.chosen(&step, channel) {
                Some(part) => self.step(part, channel)?,
                None => {
                    step.args().iter().try_for_each(|&arg| self.step(arg, channel).map(drop))?;
                    self.push(step.renumbered(|arg| self.copies[&(arg, channel)]))?
                }
            },
        };
        self.copies.insert((number, channel), copy);
        Some(copy)
    }

    /// The operand that a blend takes, if the channel decides that.
    fn chosen(&self, step: &Step, channel: usize) -> Option<u8> {
        let (Func::Blend, &[mask, a, b]) = (step.func, step.args()) else { return None };
        let Func::Input(load) = self.from.program.steps[usize::from(mask)].func else { return None };
        selects(&self.from.operands[usize::from(load)], channel).map(|selects| if selects { a } else { b })
    }

    fn constant(&mut self, step: u8, position: i64, ty: Ty, bits: u64) -> Option<u8> {
        let program = &mut self.to.program;
        let has_room = program.steps.len() < MAX_STEPS;
        has_room.then(|| {
            *self.known.entry(Identity::Constant(step, position)).or_insert_with(|| program.constant(ty, bits))
        })
    }

    fn push(&mut self, step: Step) -> Option<u8> {
        let program = &mut self.to.program;
        let has_room = program.steps.len() < MAX_STEPS;
        has_room.then(|| *self.known.entry(Identity::Step(step)).or_insert_with(|| program.push_step(step)))
    }

    /// The number of the new load of an operand's channel. The masks that guard it come before it.
    fn load(&mut self, operand: &Operand, channel: usize) -> Option<usize> {
        let mut renumbered = |masks: u32| {
            let all = self.from.operands.iter().enumerate();
            let mut undecided =
                all.filter(|&(number, mask)| masks >> number & 1 != 0 && selects(mask, channel).is_none());
            undecided.try_fold(0, |new, (_, mask)| Some(new | 1 << self.load(mask, channel)?))
        };
        let guards = Guards { set: renumbered(operand.guards.set)?, clear: renumbered(operand.guards.clear)? };
        let new = Operand { layout: in_channel(&operand.layout, channel), guards, ..operand.clone() };
        let operands = &mut self.to.operands;
        let number = operands.iter().position(|known| *known == new).unwrap_or_else(|| {
            operands.push(new);
            operands.len() - 1
        });
        (operands.len() + self.to.tables.len() <= MAX_LOADS).then_some(number)
    }
}

/// One channel of a layout, without that axis.
fn in_channel(layout: &Layout, channel: usize) -> Layout {
    let mut layout = layout.clone();
    layout.shape.pop();
    layout.offset += channel as i64 * layout.strides.pop().unwrap_or(0);
    layout
}

/// Whether a mask selects a channel, if it is a range that depends on nothing else.
fn selects(mask: &Operand, channel: usize) -> Option<bool> {
    let Origin::Range { low, high, .. } = mask.origin else { return None };
    varies_by_channel_alone(&mask.layout).then(|| (low..high).contains(&in_channel(&mask.layout, channel).offset))
}
