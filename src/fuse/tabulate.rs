//! Turns costly steps that depend on one 8-bit value into a table of their 256 results.
//!
//! The steps may also read short lists, such as a gain for each channel; the table then has 256
//! entries for each. A pass fills the table itself, so its scalars stay parameters.

use smallvec::SmallVec;

use super::{Fused, Guards, Operand, Origin};
use crate::{
    base::{
        dtype::{Ty, read_bits},
        layout::Layout,
    },
    graph::{Func, Program, Step, ancestors},
};

const MAX_CHANNELS: usize = 4;
/// What reading a table costs, in instructions. Steps that cost no more are left as they are.
const LOOKUP_COST: usize = 10;

/// The steps that give an entry.
#[derive(Debug, Clone)]
pub(crate) struct Tabulated {
    /// `Input(0)` is the 8-bit value.
    pub steps: SmallVec<[Step; 12]>,
    pub channels: usize,
    /// For each `Const` step in turn, its bits in each channel.
    pub constants: Vec<u64>,
}

/// The axis along which lists vary, and its extent.
type ChannelAxis = (usize, usize);

impl Fused {
    /// Replaces the costliest such steps, if there are any, by a [`Func::Tabulated`].
    /// Without `native_f32`, every float step is costly.
    pub fn tabulate(&mut self, native_f32: bool) {
        let steps = &self.program.steps;
        let costs: Vec<_> = steps.iter().map(|step| cost(&self.program, step, native_f32)).collect();
        if self.tabulated.is_some() || costs.iter().sum::<usize>() <= LOOKUP_COST {
            return;
        }
        let axis = self.operands.iter().find_map(channel_axis);
        let keys = (0..steps.len()).filter(|&key| steps[key].ty.size() == 1 && !self.is_constant(key, axis));
        let saved = |root, key| {
            needed(steps, root, key).into_iter().filter(|&step| step != key).map(|step| costs[step]).sum::<usize>()
        };
        let pairs = keys.flat_map(|key| self.functions_of(key, axis).into_iter().map(move |root| (root, key)));
        let candidates = pairs.map(|(root, key)| (saved(root, key), root, key));
        if let Some((cost, root, key)) = candidates.max()
            && cost > LOOKUP_COST
            && let Some(table) = self.table_of(root, key, axis)
        {
            let mut new = self.clone();
            new.look_up_instead(root, key, axis.filter(|_| table.channels > 1));
            new.tabulated = Some(table);
            if new.fits_parameters() {
                *self = new;
            }
        }
    }

    fn operand_of(&self, step: usize) -> Option<&Operand> {
        if let Func::Input(load) = self.program.steps[step].func {
            Some(&self.operands[usize::from(load)])
        } else {
            None
        }
    }

    /// Whether a step is the same throughout a channel.
    fn is_constant(&self, step: usize, axis: Option<ChannelAxis>) -> bool {
        matches!(self.program.steps[step].func, Func::Const(_))
            || (axis.is_some() && self.operand_of(step).and_then(channel_axis) == axis)
    }

    /// The steps of up to a word that depend on `key`, and otherwise on constants alone.
    fn functions_of(&self, key: usize, axis: Option<ChannelAxis>) -> Vec<usize> {
        // For each step: `None` if it needs more than that, else whether it needs the key.
        let mut needs_key: Vec<Option<bool>> = Vec::new();
        for (index, step) in self.program.steps.iter().enumerate() {
            needs_key.push(match step.func {
                _ if index == key => Some(true),
                Func::Input(_) => self.is_constant(index, axis).then_some(false),
                _ => step.args().iter().try_fold(false, |any, &arg| Some(any | needs_key[usize::from(arg)]?)),
            });
        }
        let fits = |&step: &usize| needs_key[step] == Some(true) && self.program.steps[step].ty.size() <= 4;
        (key + 1..needs_key.len()).filter(fits).collect()
    }

    fn table_of(&self, root: usize, key: usize, axis: Option<ChannelAxis>) -> Option<Tabulated> {
        let all = &self.program.steps;
        let own = needed(all, root, key);
        let has_lists = own.iter().any(|&step| step != key && self.operand_of(step).is_some());
        let (axis, channels) = axis.filter(|_| has_lists).unwrap_or((0, 1));
        let mut table = Tabulated { steps: SmallVec::new(), channels, constants: Vec::new() };
        for &index in &own {
            let (step, constant) = (all[index], Func::Const((table.constants.len() / channels) as u8));
            table.steps.push(match (step.func, self.operand_of(index)) {
                _ if index == key => Step::new(Func::Input(0), step.ty, &[]),
                (Func::Const(number), _) => {
                    table.constants.extend(std::iter::repeat_n(self.program.constants[usize::from(number)], channels));
                    Step::new(constant, step.ty, &[])
                }
                (_, Some(list)) => {
                    for channel in 0..channels as i64 {
                        table.constants.push(list.listed(list.layout.offset + channel * list.layout.strides[axis])?);
                    }
                    Step::new(constant, step.ty, &[])
                }
                _ => step.renumbered(|arg| own.partition_point(|&earlier| earlier < usize::from(arg)) as u8),
            });
        }
        Some(table)
    }

    /// Writes the program again, with a look-up for `root`, and without the steps that only it needed.
    fn look_up_instead(&mut self, root: usize, key: usize, axis: Option<ChannelAxis>) {
        let result = self.program.result();
        let channel = axis.map(|(axis, channels)| {
            let layout = Layout::of_axis(&self.operands[0].layout.shape, axis);
            // As words, the lanes of one channel are one value, with nothing to extract.
            let numbers: Vec<_> = (0..channels as u32).flat_map(u32::to_le_bytes).collect();
            self.load(Origin::List(numbers.into()), Ty::U32, layout, Guards::default())
        });
        let args: Vec<_> = [key as u8].into_iter().chain(channel).collect();
        self.program.steps[root] = Step::new(Func::Tabulated, self.program.steps[root].ty, &args);
        self.keep(result);
    }
}

impl Operand {
    /// The bits at a position of a list; `None` if it is no list, or has no such position.
    pub(super) fn listed(&self, position: i64) -> Option<u64> {
        let Origin::List(bytes) = &self.origin else { return None };
        bytes.chunks(self.ty.size()).nth(position.try_into().ok()?).map(read_bits)
    }
}

/// The one axis along which a list varies, if it is short.
fn channel_axis(operand: &Operand) -> Option<ChannelAxis> {
    let Layout { shape, strides, .. } = &operand.layout;
    let mut varying = (0..shape.len()).filter(|&axis| shape[axis] > 1 && strides[axis] != 0);
    let axis = varying.next().filter(|_| matches!(operand.origin, Origin::List(_)) && varying.next().is_none())?;
    (shape[axis] <= MAX_CHANNELS).then_some((axis, shape[axis]))
}

/// `root` and the steps that it needs, back to `key`, in order.
fn needed(steps: &[Step], root: usize, key: usize) -> Vec<usize> {
    ancestors(steps, root, |step| step != key)
}

/// A step's instructions on everyday data, roughly. Integer steps count as nothing, since they
/// often work on four lanes at once.
fn cost(program: &Program, step: &Step, native_f32: bool) -> usize {
    const COSTLY: usize = 2 * LOOKUP_COST;
    let has = |ty: Ty| step.ty == ty || step.args().iter().any(|&arg| program.ty(arg) == ty);
    match step.func {
        Func::Lookup(..) | Func::Custom(_) | Func::Divide | Func::DivideSmall | Func::Sqrt => COSTLY,
        Func::Fmod | Func::Quotient => COSTLY,
        Func::Cast | Func::Add | Func::Subtract | Func::Multiply | Func::Fma => {
            if has(Ty::F64) || has(Ty::F16) || (has(Ty::F32) && !native_f32) {
                COSTLY
            } else {
                2 * usize::from(has(Ty::F32))
            }
        }
        _ => 0,
    }
}
