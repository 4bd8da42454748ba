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
    pub(super) fn cast(&self, step: &Step, exact: bool) -> (String, Effort) {
        let (module, arg) = (self.module, step.args()[0]);
        let (native_f32, native_f64) = (self.behaviour.f32.add_multiply, self.behaviour.f64.add_multiply);
        // Halves convert through f32, in both directions.
        let (from, value) = match self.ty(arg) {
            Ty::F16 => (Ty::F32, module.call("f32_of_f16", format!("v{arg}"))),
            from => (from, format!("v{arg}")),
        };
        let to = if step.ty == Ty::F16 { Ty::F32 } else { step.ty };
        let hidden = |value| self.hidden(arg, value, from);
        let mut effort = Effort::Plain;
        let call = match (from, to) {
            (Ty::F32, Ty::F32) => value,
            (Ty::F32, Ty::F64) if native_f64 => module.call("canonical", module.call("native_f64_of_f32", value)),
            (Ty::F32, Ty::F64) if !exact => {
                effort = Effort::Checked;
                module.call("checked_f64_of_f32", value)
            }
            (Ty::F32, _) if native_f32 && to.is_narrow() => {
                let may_be_nan = self.magnitude(arg) < Magnitude::Normal;
                let value = match (may_be_nan, to.is_unsigned()) {
                    (true, _) => hidden(module.call("zero_if_nan", value)),
                    // Its first instruction scales by a power of two, which is exact in any order.
                    (false, true) => value,
                    (false, false) => hidden(value),
                };
                module.call_for(to, "native_narrow_of_f32", value)
            }
            (Ty::F32, Ty::I32 | Ty::U32) if native_f32 => module.call_for(to, "native_word_of_f32", hidden(value)),
            (Ty::F64, Ty::F64) => module.call("canonical", value),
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
            _ if from.is_unsigned() && from.size() < to.size() && to.size() <= 4 => value,
            _ if from.is_narrow() && to != Ty::I64 => module.call_for(to, "saturate_i32", value),
            _ => self.saturated(module.widened(value, from), to),
        };
        (if step.ty == Ty::F16 { module.call("f16_of_f32", call) } else { call }, effort)
    }

    /// One lane of a step of float arithmetic.
    pub(super) fn float(&self, index: usize, exact: bool) -> (String, Effort) {
        let step = &self.kernel.steps[index];
        let (module, name, ty) = (self.module, function_name(step.func), step.ty);
        let device = if ty == Ty::F32 { self.behaviour.f32 } else { self.behaviour.f64 };
        let native = match step.func {
            Func::Fma => device.fma,
            Func::Divide | Func::DivideSmall => device.divide,
            Func::Sqrt => device.sqrt,
            _ => device.add_multiply,
        };
        let args = || list(0..step.args().len(), |number| self.operand(step, number));
        let not_tiny = |number: usize| self.magnitude(step.args()[number]) == Magnitude::NotTiny;
        let iterates = matches!(step.func, Func::Divide | Func::DivideSmall | Func::Sqrt);
        // The checked quotient and root correct an estimate, which takes a fused fma and no more.
        let has_checked_form = if iterates { device.fma } else { native };
        match ty {
            Ty::F64 if native => (module.call(&format!("native_{name}_f64"), args()), Effort::Plain),
            Ty::F32 if native && self.magnitude(index as u8) >= Magnitude::Normal => {
                (module.call(&format!("native_{name}"), args()), Effort::Plain)
            }
            Ty::F32 if !exact && native && step.func == Func::Fma && not_tiny(1) => {
                (module.call("checked_weighted", format!("{}, {}", args(), not_tiny(2))), Effort::Checked)
            }
            Ty::F32 if !exact && has_checked_form => (module.call(&format!("checked_{name}"), args()), Effort::Checked),
            Ty::F32 if !exact && native => (module.call(&format!("checked_native_{name}"), args()), Effort::Checked),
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
