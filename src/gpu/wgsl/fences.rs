//! Hides the operands of native float instructions from the driver's compiler.
//!
//! Compilers treat floats as real numbers. They fuse `a * b + c`, turn `a * x + a * y` into
//! `a * (x + y)`, and fold `a - a` and `0 * a`. Each such rewrite needs to know an operand's value,
//! or the instruction that made it, or that two operands are equal. A fence denies all three, so
//! every operand gets one, unless [`Calls::origin`] shows that there is nothing to know.

use super::calls::Calls;
use crate::{
    base::dtype::Ty,
    fuse::Magnitude,
    graph::{Func, Step},
};

/// Where a value comes from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// A parameter of the dispatch, or as good as that. Two steps never share one.
    Parameter,
    /// Memory, with no float arithmetic since, or as good as that. Two loads may turn out to be of the same element.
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
        // That one takes a fence of its own. Nothing can be made of `a * a`, and `a / a` is
        // indeed 1 for an integer that is not zero.
        let may_cancel =
            is_last && !matches!(step.func, Func::Multiply | Func::DivideSmall) && earlier.iter().any(may_equal);
        let value = format!("v{arg}");
        match self.origin(arg) {
            _ if self.is_plain_link(step, number) => value,
            Origin::Computed if is_last => self.fence("other_fence", value, step.ty),
            _ if may_cancel => self.fence("other_fence", value, step.ty),
            _ => self.hidden(arg, value, step.ty),
        }
    }

    /// Whether an operand of a stencil's product or fused sum is safe as it is. Each such step has a tap and a
    /// weight of its own, so nothing can be factored out. A compiler that has the instruction, and no fast math,
    /// could only regroup a product of products.
    fn is_plain_link(&self, step: &Step, number: usize) -> bool {
        let is_product = self.kernel.steps[usize::from(step.args()[number])].func == Func::Multiply;
        self.is_stencil
            && (step.ty == Ty::F32 && self.behaviour.specials && self.behaviour.f32.fma)
            && matches!(step.func, Func::Fma | Func::Multiply)
            && (number == 2 || !is_product)
    }

    /// A step's value as `ty`, for an instruction whose other operands are constants.
    pub(super) fn hidden(&self, step: u8, value: String, ty: Ty) -> String {
        if self.origin(step) == Origin::Computed { self.fence("fence", value, ty) } else { value }
    }

    fn fence(&self, name: &str, value: String, ty: Ty) -> String {
        self.module.call(&if ty == Ty::F64 { format!("{name}_f64") } else { name.to_owned() }, value)
    }

    fn origin(&self, index: u8) -> Origin {
        let step = &self.kernel.steps[usize::from(index)];
        match step.func {
            Func::Const(_) => Origin::Parameter,
            // No compiler can know the sign of its operand, and so must not look inside.
            Func::NotNegative => Origin::Parameter,
            // A screened value has a fence, if it needs one.
            Func::Input(_) | Func::Up | Func::Screened if self.is_stencil => Origin::Parameter,
            Func::Right(_) => self.origin(step.args()[0]),
            Func::Input(_) if self.routine.is_none() => Origin::Load,
            // A sample's tame steps end as integers, to which the sign of a zero is nothing. A difference of two
            // taps is like neither of them.
            Func::Cast if step.is_tame && self.routine.is_some() && self.is_difference(step.args()[0]) => {
                Origin::Parameter
            }
            Func::Cast if step.is_tame && step.ty == Ty::F32 && self.routine.is_some() => Origin::Load,
            // An integer of up to 16 bits converts in one exact instruction. A compiler may know the
            // value of one that was computed, and then it can fold `0 * a`, but nothing else.
            Func::Cast if self.ty(step.args()[0]).is_narrow() && step.ty == Ty::F32 => {
                let is_loaded = self.routine.is_none()
                    && matches!(self.kernel.steps[usize::from(step.args()[0])].func, Func::Input(_));
                if is_loaded || self.only_becomes_an_integer(index) { Origin::Load } else { Origin::Computed }
            }
            _ => Origin::Computed,
        }
    }

    fn is_difference(&self, index: u8) -> bool {
        self.kernel.steps[usize::from(index)].func == Func::WrappingSubtract
    }

    /// Whether a value meets only normal ones, in sums and products that end as integers. Folding
    /// `0 * a` there changes the sign of a zero at most, which no integer has.
    fn only_becomes_an_integer(&self, index: u8) -> bool {
        let mut is_reached = vec![false; self.kernel.steps.len()];
        is_reached[usize::from(index)] = true;
        for (user, step) in self.kernel.steps.iter().enumerate() {
            if !step.args().iter().any(|&arg| is_reached[usize::from(arg)]) {
                continue;
            }
            match step.func {
                Func::Cast if !step.ty.is_float() => {}
                Func::Add | Func::Subtract | Func::Multiply | Func::Fma | Func::DivideSmall | Func::Select
                    if self.kernel.magnitudes[user] >= Magnitude::Normal =>
                {
                    is_reached[user] = true;
                }
                _ => return false,
            }
        }
        !is_reached[self.kernel.steps.len() - 1]
    }
}
