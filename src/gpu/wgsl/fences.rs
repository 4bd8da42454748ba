//! Hides the operands of native float instructions from the driver's compiler.
//!
//! Compilers treat floats as real numbers. They fuse `a * b + c`, turn `a * x + a * y` into
//! `a * (x + y)`, and fold `a - a` and `0 * a`. Each such rewrite needs to know an operand's value,
//! or the instruction that made it, or that two operands are equal. A fence denies all three, so
//! every operand gets one, unless [`Calls::origin`] shows that there is nothing to know.

use super::calls::Calls;
use crate::{
    base::dtype::Ty,
    graph::{Func, Step},
};

/// Where a value comes from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// A parameter of the dispatch. Two steps never share one.
    Parameter,
    /// Memory, with no float arithmetic since. Two loads may turn out to be of the same element.
    Load,
    Computed,
}

impl Calls<'_> {
    /// An operand of a step, for a native instruction.
    pub(super) fn operand(&self, step: &Step, number: usize) -> String {
        let (arg, earlier) = (step.args()[number], &step.args()[..number]);
        let is_last = !earlier.is_empty() && number + 1 == step.args().len();
        let may_equal = |&other: &u8| other == arg || [other, arg].map(|own| self.origin(own)) == [Origin::Load; 2];
        // Equal operands cancel or factor only if one is the last: `a - a`, `a / a`, `a * b + a`.
        // That one takes a fence of its own. Nothing can be made of `a * a`.
        let may_cancel = is_last && step.func != Func::Multiply && earlier.iter().any(may_equal);
        let value = format!("v{arg}");
        match self.origin(arg) {
            Origin::Computed if is_last => self.fence("other_fence", value, step.ty),
            _ if may_cancel => self.fence("other_fence", value, step.ty),
            _ => self.hidden(arg, value, step.ty),
        }
    }

    /// A step's value as `ty`, for an instruction whose other operands are constants.
    pub(super) fn hidden(&self, step: u8, value: String, ty: Ty) -> String {
        if self.origin(step) == Origin::Computed { self.fence("fence", value, ty) } else { value }
    }

    fn fence(&self, name: &str, value: String, ty: Ty) -> String {
        self.module.call(&if ty == Ty::F64 { format!("{name}_f64") } else { name.to_owned() }, value)
    }

    fn origin(&self, step: u8) -> Origin {
        let step = &self.kernel.steps[usize::from(step)];
        match step.func {
            Func::Const(_) => Origin::Parameter,
            Func::Input(_) => Origin::Load,
            // An integer of up to 16 bits converts in one exact instruction.
            Func::Cast if self.ty(step.args()[0]).is_narrow() && step.ty == Ty::F32 => {
                let is_loaded = matches!(self.kernel.steps[usize::from(step.args()[0])].func, Func::Input(_));
                if is_loaded { Origin::Load } else { Origin::Computed }
            }
            _ => Origin::Computed,
        }
    }
}
