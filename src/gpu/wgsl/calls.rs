//! Names the function in `shaders/` that does each step on this device.

use super::{Behaviour, list};
use crate::{
    base::dtype::Ty,
    fuse::Magnitude,
    gpu::plan::Kernel,
    graph::{Func, Step, TableFunc},
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    /// A few instructions, and exact.
    Plain,
    /// A few instructions, which may set `doubtful`.
    Checked,
    /// Software floats.
    Soft,
}

/// Whether a step can work on whole words of packed elements.
pub(super) fn is_packed(kernel: &Kernel, step: usize) -> bool {
    let step = &kernel.steps[step];
    let mut operands = step.args().iter().map(|&arg| kernel.steps[usize::from(arg)].ty);
    match step.func {
        Func::Input(_) | Func::Const(_) | Func::Bitcast | Func::And | Func::Or | Func::Xor | Func::Blend => true,
        Func::Select => step.ty.size() <= 4 && operands.all(|ty| ty.size() == step.ty.size()),
        Func::Add | Func::Subtract | Func::AbsDiff | Func::Min | Func::Max | Func::Less | Func::LessEqual => {
            matches!(step.ty, Ty::U8 | Ty::U16) && operands.all(|ty| ty == step.ty)
        }
        _ => false,
    }
}

/// One word of a run whose lanes all hold `value`, a vector.
pub(super) fn splat(value: &str, word: usize, step: usize, ty: Ty) -> String {
    if ty.size() == 8 { format!("{value}[{}]", word % 2) } else { format!("splat({value}.x, TYPE{step})") }
}

/// An integer lane as an i64.
pub(super) fn widened(lane: String, step: usize, ty: Ty) -> String {
    if ty.size() == 8 { lane } else { format!("widen({lane}, TYPE{step})") }
}

/// A lane in the unpacked form of `shaders/arithmetic/soft_float.wgsl`.
fn real(lane: String, step: usize, ty: Ty) -> String {
    if ty.is_float() { format!("real_of_{ty}({lane})") } else { format!("real_of_i64({})", widened(lane, step, ty)) }
}

fn function_name(func: Func) -> &'static str {
    match func {
        Func::Add => "add",
        Func::Subtract => "subtract",
        Func::AbsDiff => "absdiff",
        Func::Multiply => "multiply",
        Func::Divide | Func::DivideSmall => "divide",
        Func::Fma => "fma",
        Func::Sqrt => "sqrt",
        Func::Min => "min",
        Func::Max => "max",
        Func::Less => "less",
        Func::LessEqual => "less_equal",
        Func::Equal => "equal",
        Func::MultiplyAdd => "multiply_add",
        Func::Field => "field",
        Func::CountOnes => "countOneBits",
        Func::UnpackHalf => "unpack_half",
        Func::SrgbCurve => "srgb_curve",
        other => unreachable!("{other:?} has no function of its own name"),
    }
}

pub(super) struct Calls<'a> {
    pub kernel: &'a Kernel,
    pub behaviour: Behaviour,
    /// For a weight that carries the scale of a later rounding, and for that rounding: its step.
    scaled_for: Vec<Option<usize>>,
}

/// Constants that scale a step exactly if they are all scaled, and change nothing else.
fn weights(kernel: &Kernel, index: u8) -> Option<Vec<u8>> {
    let uses = kernel.steps.iter().flat_map(Step::args).filter(|&&arg| arg == index).count();
    if uses > 1 || kernel.magnitudes[usize::from(index)] < Magnitude::Normal {
        return None;
    }
    let step = &kernel.steps[usize::from(index)];
    let of = |number: usize| weights(kernel, step.args()[number]);
    match step.func {
        Func::Const(_) => Some(vec![index]),
        Func::Multiply => of(1).or_else(|| of(0)),
        Func::Fma => Some([of(1)?, of(2)?].concat()),
        _ => None,
    }
}

impl<'a> Calls<'a> {
    pub fn new(kernel: &'a Kernel, behaviour: Behaviour) -> Self {
        let mut scaled_for = vec![None; kernel.steps.len()];
        for (index, step) in kernel.steps.iter().enumerate() {
            if step.func == Func::Cast
                && matches!(step.ty, Ty::U8 | Ty::U16)
                && behaviour.f32.add_multiply
                && let Some(weights) = weights(kernel, step.args()[0])
            {
                weights.into_iter().map(usize::from).chain([index]).for_each(|step| scaled_for[step] = Some(index));
            }
        }
        Self { kernel, behaviour, scaled_for }
    }

    fn ty(&self, step: u8) -> Ty {
        self.kernel.steps[usize::from(step)].ty
    }

    /// One word of a step for which [`is_packed`] holds, given the words of earlier steps.
    pub fn packed(&self, index: usize, word: usize, words: &[Vec<String>]) -> String {
        let step = &self.kernel.steps[index];
        let arg = |number: usize| &words[usize::from(step.args()[number])][word];
        match step.func {
            Func::Const(number) => splat(&format!("params.data[{number}]"), word, index, step.ty),
            Func::Bitcast => arg(0).clone(),
            Func::And => format!("{} & {}", arg(0), arg(1)),
            Func::Or => format!("{} | {}", arg(0), arg(1)),
            Func::Xor => format!("{} ^ {}", arg(0), arg(1)),
            Func::Blend => format!("blend({}, {}, {})", arg(0), arg(1), arg(2)),
            Func::Select => format!("select_packed({}, {}, {}, TYPE{index})", arg(0), arg(1), arg(2)),
            Func::Less => format!("greater_packed({}, {}, TYPE{index})", arg(1), arg(0)),
            Func::LessEqual => format!("~greater_packed({}, {}, TYPE{index})", arg(0), arg(1)),
            func => format!("{}_packed({}, {}, TYPE{index})", function_name(func), arg(0), arg(1)),
        }
    }

    /// One lane of a step, from the lanes `v0`, `v1`... of earlier ones. An `exact` call is
    /// never [`Effort::Checked`].
    pub fn lane(&self, index: usize, exact: bool) -> (String, Effort) {
        let step = &self.kernel.steps[index];
        let arg = |number: usize| format!("v{}", step.args()[number]);
        let wide = |number: usize| widened(arg(number), step.args()[number].into(), self.ty(step.args()[number]));
        let args = list(0..step.args().len(), arg);
        let call = match step.func {
            Func::Input(_) => unreachable!("loads are parameters of the lane function"),
            Func::Const(number) => match self.scaled_for[index] {
                Some(rounding) => format!("native_fraction_of_range(params.data[{number}].x, TYPE{rounding})"),
                None => format!("params.data[{number}].{}", if step.ty.size() == 8 { "xy" } else { "x" }),
            },
            Func::Cast if self.scaled_for[index].is_some() => {
                format!("native_unsigned_of_fraction({args}, TYPE{index})")
            }
            Func::Cast => return self.cast(index, exact),
            Func::DivideSmall if self.behaviour.f32.fma => format!("native_divide_small({args})"),
            Func::Add | Func::Subtract | Func::Multiply | Func::Divide | Func::DivideSmall | Func::Fma | Func::Sqrt
                if step.ty.is_float() =>
            {
                return self.float(index, exact);
            }
            func @ (Func::Add | Func::Subtract | Func::AbsDiff) => match function_name(func) {
                name if step.ty.is_unsigned() && step.args().iter().all(|&arg| self.ty(arg) == step.ty) => {
                    format!("{name}_unsigned({args}, TYPE{index})")
                }
                name if step.args().iter().all(|&arg| self.ty(arg).is_narrow()) && step.ty.size() <= 4 => {
                    format!("{name}_narrow({args}, TYPE{index})")
                }
                name => self.saturated(format!("{name}64({}, {})", wide(0), wide(1)), index),
            },
            Func::Min | Func::Max if step.ty.is_narrow() || step.ty == Ty::I32 => {
                format!("{}_i32({args})", function_name(step.func))
            }
            Func::Min => format!("select({}, {}, {})", arg(1), arg(0), self.compare(Func::Less, step, [0, 1])),
            Func::Max => format!("select({}, {}, {})", arg(1), arg(0), self.compare(Func::Less, step, [1, 0])),
            Func::Less | Func::LessEqual | Func::Equal => format!("truth({})", self.compare(step.func, step, [0, 1])),
            Func::Bitcast if step.ty.size() == 8 => arg(0),
            Func::Bitcast => format!("element({args}, 0u, TYPE{index})"),
            Func::And => format!("{} & {}", arg(0), arg(1)),
            Func::Or => format!("{} | {}", arg(0), arg(1)),
            Func::Xor => format!("{} ^ {}", arg(0), arg(1)),
            Func::Select | Func::Blend => format!("select({}, {}, !is_zero64({}))", arg(2), arg(1), wide(0)),
            Func::OrderKey => format!("order_key{}({args})", 8 * step.ty.size()),
            Func::ClampUnit { signed } => format!("clamp_unit({args}, {signed})"),
            Func::Quantise if self.behaviour.f32.add_multiply => format!("native_quantise({args})"),
            Func::Quantise => return (format!("soft_quantise({args})"), Effort::Soft),
            Func::PackHalf { toward_zero } => format!("pack_half({args}, {toward_zero})"),
            Func::UlpError { half } => return (format!("ulp_error({args}, {half})"), Effort::Soft),
            Func::Lookup(TableFunc::Entry, table) => format!("look_up{table}({})", wide(0)),
            Func::Lookup(TableFunc::SrgbCode, table) => format!("look_up{table}({args})"),
            Func::Custom(number) => {
                let function = &self.kernel.functions[usize::from(number)];
                let args = list(function.parameters.iter().enumerate(), |(number, ty)| {
                    format!("bitcast<{ty}>(fence({}))", arg(number))
                });
                format!("fence(bitcast<u32>({}({args})))", function.name)
            }
            func => format!("{}({args})", function_name(func)),
        };
        (call, Effort::Plain)
    }

    /// An i64 clamped to the type of a step.
    fn saturated(&self, value: String, index: usize) -> String {
        if self.kernel.steps[index].ty == Ty::I64 { value } else { format!("saturate_i64({value}, TYPE{index})") }
    }

    fn compare(&self, func: Func, step: &Step, order: [usize; 2]) -> String {
        let (name, args) = (function_name(func), order.map(|number| step.args()[number]));
        match args.map(|arg| self.ty(arg)) {
            [ty, _] if ty.is_float() => format!("{name}_{ty}(v{}, v{})", args[0], args[1]),
            types if types.iter().all(|&ty| ty.is_narrow() || ty == Ty::I32) => {
                format!("{name}_i32(v{}, v{})", args[0], args[1])
            }
            _ => format!("{name}_i64({})", list(args, |arg| widened(format!("v{arg}"), arg.into(), self.ty(arg)))),
        }
    }

    fn cast(&self, index: usize, exact: bool) -> (String, Effort) {
        let (to, arg) = (self.kernel.steps[index].ty, usize::from(self.kernel.steps[index].args()[0]));
        let (from, value) = (self.kernel.steps[arg].ty, format!("v{arg}"));
        let (singles, doubles) = (self.behaviour.f32.add_multiply, self.behaviour.f64.add_multiply);
        // Halves convert through f32.
        let (from, value) = if from == Ty::F16 { (Ty::F32, format!("f32_of_f16({value})")) } else { (from, value) };
        let via = if to == Ty::F16 { Ty::F32 } else { to };
        let mut effort = Effort::Plain;
        let call = match (from, via) {
            (Ty::F32, Ty::F32) => value,
            (Ty::F32, Ty::F64) if doubles => format!("canonical(native_f64_of_f32({value}))"),
            (Ty::F32, Ty::F64) if !exact => {
                effort = Effort::Checked;
                format!("checked_f64_of_f32({value})")
            }
            (Ty::F32, _) if singles && to.is_narrow() => {
                let value = if self.kernel.magnitudes[arg] >= Magnitude::Normal {
                    value
                } else {
                    format!("zero_if_nan({value})")
                };
                format!("native_narrow_of_f32({value}, TYPE{index})")
            }
            (Ty::F32, Ty::I32 | Ty::U32) if singles => format!("native_word_of_f32({value}, TYPE{index})"),
            (Ty::F64, Ty::F64) => format!("canonical({value})"),
            (Ty::F64, _) if doubles && !via.is_float() => self.saturated(format!("native_i64_of_f64({value})"), index),
            (_, Ty::F32) if singles && from.is_narrow() => format!("native_f32_of_narrow({value})"),
            (Ty::I32 | Ty::U32, Ty::F32) if singles => format!("native_f32_of_word({value}, TYPE{arg})"),
            (_, Ty::F64) if doubles && !from.is_float() && from != Ty::I64 => {
                format!("native_f64_of_word({value}, TYPE{arg})")
            }
            _ if via.is_float() || from.is_float() => {
                effort = Effort::Soft;
                match real(value, arg, from) {
                    value if via.is_float() => format!("{via}_of_real({value})"),
                    value => self.saturated(format!("i64_of_real({value})"), index),
                }
            }
            _ if from.is_unsigned() && from.size() < to.size() && to.size() <= 4 => value,
            _ if from.is_narrow() && to != Ty::I64 => format!("saturate_i32({value}, TYPE{index})"),
            _ => self.saturated(widened(value, arg, from), index),
        };
        (if to == Ty::F16 { format!("f16_of_f32({call})") } else { call }, effort)
    }

    fn float(&self, index: usize, exact: bool) -> (String, Effort) {
        let step = &self.kernel.steps[index];
        let (name, ty) = (function_name(step.func), step.ty);
        let device = if ty == Ty::F32 { self.behaviour.f32 } else { self.behaviour.f64 };
        let native = match step.func {
            Func::Fma => device.fma,
            Func::Divide | Func::DivideSmall => device.divide,
            Func::Sqrt => device.sqrt,
            _ => device.add_multiply,
        };
        let args = list(0..step.args().len(), |number| self.fenced(step, number));
        let not_tiny = |number: usize| self.kernel.magnitudes[usize::from(step.args()[number])] == Magnitude::NotTiny;
        let iterates = matches!(step.func, Func::Divide | Func::DivideSmall | Func::Sqrt);
        match ty {
            Ty::F64 if native => (format!("native_{name}_f64({args})"), Effort::Plain),
            Ty::F32 if self.is_sealed(index) => (format!("native_sealed_multiply({args})"), Effort::Plain),
            Ty::F32 if native && self.kernel.magnitudes[index] >= Magnitude::Normal => {
                (format!("native_{name}({args})"), Effort::Plain)
            }
            Ty::F32 if !exact && native && step.func == Func::Fma && not_tiny(1) => {
                (format!("checked_weighted({args}, {})", not_tiny(2)), Effort::Checked)
            }
            Ty::F32 if !exact && (if iterates { device.fma } else { native }) => {
                (format!("checked_{name}({args})"), Effort::Checked)
            }
            Ty::F32 if !exact && native => (format!("checked_native_{name}({args})"), Effort::Checked),
            _ => {
                let args = list(step.args(), |arg| format!("real_of_{ty}(v{arg})"));
                let call = match step.func {
                    Func::Fma => format!("fma_real{}({args})", 8 * ty.size()),
                    _ if iterates => format!("{name}_real({args}, {})", 7 * ty.size()),
                    _ => format!("{name}_real({args})"),
                };
                (format!("{ty}_of_real({call})"), Effort::Soft)
            }
        }
    }

    /// Whether a step is a product of normal values that another product takes up.
    fn is_sealed(&self, index: usize) -> bool {
        let steps = &self.kernel.steps;
        let takes_it = |step: &Step| step.func == Func::Multiply && step.args().contains(&(index as u8));
        self.behaviour.f32.fma
            && steps[index].func == Func::Multiply
            && self.kernel.magnitudes[index] >= Magnitude::Normal
            && steps.iter().any(takes_it)
    }

    /// An operand of a native instruction, hidden from the compiler wherever it could fuse or
    /// reorder the two, or cancel a value against itself.
    fn fenced(&self, step: &Step, number: usize) -> String {
        let arg = step.args()[number];
        let harmless = match self.kernel.steps[usize::from(arg)].func {
            // An f64 result has already been through integer instructions.
            _ if step.ty == Ty::F64 => true,
            Func::Input(_) | Func::Const(_) => true,
            Func::Cast => self.ty(self.kernel.steps[usize::from(arg)].args()[0]).is_narrow(),
            Func::Fma => step.func == Func::Fma,
            Func::Multiply => step.func == Func::Multiply && self.is_sealed(arg.into()),
            _ => false,
        };
        match (harmless && !step.args()[..number].contains(&arg), step.ty) {
            (true, _) => format!("v{arg}"),
            (false, Ty::F64) => format!("vec2u(v{arg}.x, fence(v{arg}.y))"),
            (false, _) => format!("fence(v{arg})"),
        }
    }
}
