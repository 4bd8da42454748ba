//! Chooses the cheapest exact form of each conversion and float step on this device: the native
//! instruction, that instruction with a check, or software.

use super::{
    calls::{Calls, Effort, function_name},
    list,
};
use crate::{
    base::dtype::Ty,
    fuse::Magnitude,
    graph::{Func, Step},
};

/// The bits of a quotient or root that software computes: the type's digits and at least two more
/// to round by, as a multiple of four.
fn quotient_bits(ty: Ty) -> usize {
    if ty == Ty::F64 { 56 } else { 28 }
}

impl Calls<'_> {
    /// One lane of a [`Func::Cast`].
    pub(super) fn cast(&self, index: usize, exact: bool) -> (String, Effort) {
        let (module, step) = (self.module, &self.kernel.steps[index]);
        let (arg, native_halves) = (step.args()[0], self.behaviour.halves);
        let (native_f32, native_f64) = (self.behaviour.f32.add_multiply, self.behaviour.f64.add_multiply);
        // Halves convert through f32, in both directions.
        let (from, value) = match self.ty(arg) {
            Ty::F16 if native_halves => {
                (Ty::F32, module.call("native_f32_of_f16", self.hidden(arg, format!("v{arg}"), Ty::F16)))
            }
            Ty::F16 => (Ty::F32, module.call("f32_of_f16", format!("v{arg}"))),
            from => (from, format!("v{arg}")),
        };
        let to = if step.ty == Ty::F16 { Ty::F32 } else { step.ty };
        let hidden = |value| self.hidden(arg, value, from);
        let mut effort = Effort::Plain;
        let call = match (from, to) {
            (Ty::F32, Ty::F32) if step.ty == Ty::F32 && (native_halves || self.ty(arg) == Ty::F32) => {
                self.canonical(index, value)
            }
            (Ty::F32, Ty::F32) => value,
            (Ty::F32, Ty::F64) if native_f64 => self.canonical(index, module.call("native_f64_of_f32", value)),
            (Ty::F32, Ty::F64) if !exact => {
                effort = Effort::Checked;
                module.call("checked_f64_of_f32", value)
            }
            (Ty::F32, Ty::I32) if native_f32 && step.is_tame => module.call("native_i32_of_whole", value),
            (Ty::I32, Ty::F32) if native_f32 && step.is_tame => module.call("native_f32_of_narrow", value),
            (Ty::F32, _) if native_f32 && to.is_narrow() => {
                let may_be_nan = self.magnitude(arg) < Magnitude::Normal;
                let value = match (may_be_nan, to.is_unsigned()) {
                    (true, _) => {
                        hidden(module.call(if self.behaviour.specials { "zero_if_nan" } else { "bounded" }, value))
                    }
                    // Its first instruction scales by a power of two, which is exact in any order.
                    (false, true) => value,
                    (false, false) => hidden(value),
                };
                module.call_for(to, "native_narrow_of_f32", value)
            }
            (Ty::F32, Ty::I32 | Ty::U32) if native_f32 => module.call_for(to, "native_word_of_f32", hidden(value)),
            (Ty::F64, Ty::F64) => module.call("canonical_f64", value),
            (Ty::F64, _) if native_f64 && to.is_narrow() => module.call_for(to, "native_narrow_of_f64", hidden(value)),
            (Ty::F64, _) if native_f64 && !to.is_float() => {
                self.saturated(module.call("native_i64_of_f64", hidden(value)), to)
            }
            (_, Ty::F32) if native_f32 && from.is_narrow() => module.call("native_f32_of_narrow", value),
            (Ty::I32 | Ty::U32, Ty::F32) if native_f32 => module.call_for(from, "native_f32_of_word", value),
            (_, Ty::F64) if native_f64 && !from.is_float() && from != Ty::I64 => {
                module.call_for(from, "native_f64_of_word", value)
            }
            _ if from.is_float() || to.is_float() => {
                effort = Effort::Soft;
                self.rounded(self.real(value, from), to)
            }
            _ if step.is_tame || (from.is_unsigned() && from.size() < to.size() && to.size() <= 4) => value,
            _ if (from.is_narrow() || from == Ty::I32) && to != Ty::I64 => module.call_for(to, "saturate_i32", value),
            _ => self.saturated(module.widened(value, from), to),
        };
        let call = match step.ty {
            Ty::F16 if native_halves => module.call("native_f16_of_f32", module.call("fence", call)),
            Ty::F16 => module.call("f16_of_f32", call),
            _ => call,
        };
        (call, effort)
    }

    /// One lane of a step of float arithmetic.
    pub(super) fn float(&self, index: usize, exact: bool) -> (String, Effort) {
        let step = &self.kernel.steps[index];
        let (module, name, ty) = (self.module, function_name(step.func), step.ty);
        let iterates = step.iterates();
        let args = || list(0..step.args().len(), |number| self.operand(step, number));
        let not_tiny = |number: usize| self.magnitude(step.args()[number]) == Magnitude::NotTiny;
        let f64_is_native = match step.func {
            Func::Fma => self.behaviour.f64.fma,
            Func::Divide => self.behaviour.f64.divide,
            Func::Sqrt => self.behaviour.f64.sqrt,
            Func::Fmod => false,
            _ => self.behaviour.f64.add_multiply,
        };
        // Every f32 step but a remainder can be built from exact sums and products.
        let is_native = ty == Ty::F32 && self.behaviour.f32.add_multiply && step.func != Func::Fmod;
        let is_normal = is_native && !iterates && self.magnitude(index as u8) >= Magnitude::Normal;
        let checked =
            |call| (if self.behaviour.specials { self.canonical(index, call) } else { call }, Effort::Checked);
        match step.func {
            _ if ty == Ty::F64 && f64_is_native => {
                (self.canonical(index, module.call(&format!("native_{name}_f64"), args())), Effort::Plain)
            }
            // Only the outer step of a split blend is used, and that has the checks.
            Func::Fma if is_normal && !exact && self.is_within_split_blend(index) => {
                (module.call("exact_fma", args()), Effort::Plain)
            }
            Func::Fma if is_normal => match self.split_fma(index).filter(|_| !exact) {
                Some(call) => (call, Effort::Checked),
                None => (module.call("exact_fma", args()), Effort::Plain),
            },
            _ if is_normal => (module.call(&format!("native_{name}"), args()), Effort::Plain),
            _ if is_native && self.stays_clear_of_denormals(step) => {
                (self.canonical(index, module.call(&format!("native_{name}"), args())), Effort::Plain)
            }
            Func::Fma if is_native && !exact && not_tiny(1) => {
                checked(module.call("checked_weighted", format!("{}, {}", args(), not_tiny(2))))
            }
            _ if is_native && !exact && iterates => (module.call(&format!("checked_{name}"), args()), Effort::Checked),
            _ if is_native && !exact => checked(module.call(&format!("checked_{name}"), args())),
            _ => {
                let reals = list(step.args(), |arg| self.real(format!("v{arg}"), ty));
                let call = match step.func {
                    Func::Fma => module.call(&format!("fma_real{}", 8 * ty.size()), reals),
                    _ if iterates => module.call(&format!("{name}_real"), format!("{reals}, {}", quotient_bits(ty))),
                    _ => module.call(&format!("{name}_real"), reals),
                };
                (self.rounded(call, ty), Effort::Soft)
            }
        }
    }

    /// Whether a step's operands are halves or everyday numbers, on a device that needs no help with
    /// infinities. Their last digits are 2^-47 or more, and so those of a product are normal too.
    fn stays_clear_of_denormals(&self, step: &Step) -> bool {
        let is_coarse = |&arg: &u8| {
            let operand = &self.kernel.steps[usize::from(arg)];
            self.magnitude(arg) == Magnitude::NotTiny
                || (operand.func == Func::Cast && self.ty(operand.args()[0]) == Ty::F16)
        };
        let has_instruction = match step.func {
            Func::Fma => self.behaviour.f32.fma,
            func => matches!(func, Func::Add | Func::Subtract | Func::Multiply),
        };
        self.behaviour.specials && has_instruction && step.args().iter().all(is_coarse)
    }

    /// Whether a step builds a fused multiply-add from other instructions, of which it takes dozens.
    pub(super) fn is_emulated(&self, index: usize) -> bool {
        let (step, f32) = (&self.kernel.steps[index], self.behaviour.f32);
        let needs_fma = match step.func {
            Func::Fma => self.weighted_byte(index as u8).is_none(),
            Func::DivideSmall => !self.divides_bytes(step),
            func => matches!(func, Func::Divide | Func::Sqrt),
        };
        needs_fma && step.ty == Ty::F32 && f32.add_multiply && !f32.fma
    }

    /// A weighted sum of one or two bytes, by the split weights of `shaders/arithmetic/fma.wgsl`.
    fn split_fma(&self, index: usize) -> Option<String> {
        let operands = self.weighted_byte(index as u8).filter(|_| !self.behaviour.f32.fma)?;
        let function = if operands.len() == 3 { "split_fma" } else { "split_blend" };
        Some(self.module.call(function, list(operands, |arg| format!("v{arg}"))))
    }

    fn is_within_split_blend(&self, index: usize) -> bool {
        let steps = &self.kernel.steps;
        let mut users = (index + 1..steps.len()).filter(|&user| steps[user].args().contains(&(index as u8))).peekable();
        users.peek().is_some() && users.all(|user| self.weighted_byte(user as u8).is_some())
    }

    /// The bytes and weights of `b * beta + gamma` or `a * alpha + (b * beta + gamma)`, in that order.
    fn weighted_byte(&self, index: u8) -> Option<Vec<u8>> {
        let step = |index: u8| &self.kernel.steps[usize::from(index)];
        let is_weight = |arg: u8| matches!(step(arg).func, Func::Const(_));
        let (Func::Fma, &[value, weight, rest]) = (step(index).func, step(index).args()) else { return None };
        if !(self.is_byte(value) && is_weight(weight) && self.magnitude(index) >= Magnitude::Normal) {
            return None;
        }
        let rest =
            if is_weight(rest) { vec![rest] } else { self.weighted_byte(rest).filter(|inner| inner.len() == 3)? };
        Some([&[value, weight], &rest[..]].concat())
    }

    /// Whether a step is an integer of 8 bits, as a float.
    fn is_byte(&self, index: u8) -> bool {
        let step = &self.kernel.steps[usize::from(index)];
        step.func == Func::Cast && self.ty(step.args()[0]).size() == 1
    }

    /// Whether both operands of a [`Func::DivideSmall`] have 8 bits.
    pub(super) fn divides_bytes(&self, step: &Step) -> bool {
        step.args().iter().all(|&arg| self.is_byte(arg))
    }

    /// A step's value with its NaN made the canonical one, unless no later step can tell NaNs apart.
    fn canonical(&self, index: usize, value: String) -> String {
        let ty = self.kernel.steps[index].ty;
        if self.is_unseen(index) { value } else { self.module.call(&format!("canonical_{ty}"), value) }
    }

    fn is_unseen(&self, index: usize) -> bool {
        use Func::*;
        let steps = &self.kernel.steps;
        let mut users = (index + 1..steps.len()).filter(|&user| steps[user].args().contains(&(index as u8)));
        let is_blind = |user: usize| match steps[user].func {
            Add | Subtract | Multiply | Divide | Fma | Sqrt | Cast | Less | LessEqual | Equal | Total => true,
            Up | Right(_) | Screened => self.is_unseen(user),
            _ => false,
        };
        index + 1 < steps.len() && users.all(is_blind)
    }

    fn magnitude(&self, step: u8) -> Magnitude {
        self.kernel.magnitudes[usize::from(step)]
    }

    /// A lane as a `Real`, the unpacked form of `shaders/arithmetic/soft_float.wgsl`.
    fn real(&self, lane: String, ty: Ty) -> String {
        if ty.is_float() {
            self.module.call(&format!("real_of_{ty}"), lane)
        } else {
            self.module.call("real_of_i64", self.module.widened(lane, ty))
        }
    }

    /// A `Real` as a lane of a type.
    fn rounded(&self, real: String, ty: Ty) -> String {
        if ty.is_float() {
            self.module.call(&format!("{ty}_of_real"), real)
        } else {
            self.saturated(self.module.call("i64_of_real", real), ty)
        }
    }
}
