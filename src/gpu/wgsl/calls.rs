//! Names the function in `shaders/` that does each step on this device.

use super::{Behaviour, Module, lanes::lane_type, list, sample::Declared};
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

pub(super) fn function_name(func: Func) -> &'static str {
    match func {
        Func::Add => "add",
        Func::Subtract => "subtract",
        Func::AbsDiff => "absdiff",
        Func::Multiply => "multiply",
        Func::Divide | Func::DivideSmall => "divide",
        Func::Fma => "fma",
        Func::Sqrt => "sqrt",
        Func::Fmod => "fmod",
        Func::Quotient => "quotient",
        Func::WrappingAdd => "wrapping_add",
        Func::WrappingSubtract => "wrapping_subtract",
        Func::WrappingMultiply => "wrapping_multiply",
        Func::ShiftLeft => "shift_left",
        Func::Min => "min",
        Func::Max => "max",
        Func::Less => "less",
        Func::LessEqual => "less_equal",
        Func::Equal => "equal",
        Func::MultiplyAdd => "multiply_add",
        Func::Field => "field",
        Func::Dot => "dot_of_bytes",
        Func::WithHighWord => "with_high_word",
        Func::UnpackHalf => "unpack_half",
        Func::SrgbCurve => "srgb_curve",
        other => unreachable!("{other:?} has no function of its own name"),
    }
}

pub(super) struct Calls<'a> {
    pub module: &'a Module,
    pub kernel: &'a Kernel,
    pub behaviour: Behaviour,
    /// Rounding to u8 or u16 starts by dividing by 256 or 65,536. Where the value is a weighted sum,
    /// the kernel divides the weights instead, once for all lanes. This has the rounding's step for
    /// each such weight and for the rounding itself.
    pub scaled_for: Vec<Option<usize>>,
    /// For the steps of a table: where their constants start, and the channels that each has.
    pub by_channel: Option<(usize, usize)>,
    /// For the steps of a routine: where their constants start. Its inputs may be the results of other steps.
    pub routine: Option<usize>,
    /// Whether that routine finds taps. It makes indices and fractions, to which the sign of a zero is nothing.
    pub finds_taps: bool,
    /// Whether it is a stencil. Its inputs and what it keeps are then all different, for all that a compiler knows.
    pub is_stencil: bool,
    /// Whether it runs at each of a filter's many taps, where a loop of its own would exceed some drivers' limit.
    pub avoids_loops: bool,
    pub samples: Vec<Declared>,
}

/// The constants through which a step can be scaled: multiplying them all by a power of two
/// multiplies the step by it exactly, and changes no other step. `None` if there are none.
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
    pub fn new(module: &'a Module, kernel: &'a Kernel, behaviour: Behaviour) -> Self {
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
        Self {
            module,
            kernel,
            behaviour,
            scaled_for,
            by_channel: None,
            routine: None,
            finds_taps: false,
            is_stencil: false,
            avoids_loops: false,
            samples: Vec::new(),
        }
    }

    pub fn ty(&self, step: u8) -> Ty {
        self.kernel.steps[usize::from(step)].ty
    }

    /// A constant's entry among the parameters.
    fn constant(&self, number: u8) -> usize {
        self.routine.unwrap_or(0) + usize::from(number)
    }

    /// One word of a step for which [`is_packed`] holds, given the words of earlier steps.
    pub fn packed(&self, index: usize, word: usize, words: &[Vec<String>]) -> String {
        let (module, step) = (self.module, &self.kernel.steps[index]);
        let arg = |number: usize| words[usize::from(step.args()[number])][word].clone();
        let args = list(0..step.args().len(), arg);
        match step.func {
            Func::Const(number) => module.splat(&format!("params.data[{number}]"), word, step.ty),
            Func::Bitcast => arg(0),
            Func::And => format!("{} & {}", arg(0), arg(1)),
            Func::Or => format!("{} | {}", arg(0), arg(1)),
            Func::Xor => format!("{} ^ {}", arg(0), arg(1)),
            Func::Blend => module.call("blend", args),
            Func::Select => module.call_for(step.ty, "select_packed", args),
            Func::Less => module.call_for(step.ty, "greater_packed", list([1, 0], arg)),
            Func::LessEqual => format!("~{}", module.call_for(step.ty, "greater_packed", args)),
            func => module.call_for(step.ty, &format!("{}_packed", function_name(func)), args),
        }
    }

    /// One lane of a step, from the lanes `v0`, `v1`... of earlier ones. An `exact` call is
    /// never [`Effort::Checked`].
    pub fn lane(&self, index: usize, exact: bool) -> (String, Effort) {
        let (module, step) = (self.module, &self.kernel.steps[index]);
        let arg = |number: usize| format!("v{}", step.args()[number]);
        let wide = |number: usize| module.widened(arg(number), self.ty(step.args()[number]));
        let (args, ty) = (list(0..step.args().len(), arg), step.ty);
        let float_args = || list(0..step.args().len(), |number| self.operand(step, number));
        let call = match step.func {
            Func::Input(_) | Func::Total => unreachable!("{:?} is a parameter of the generated function", step.func),
            Func::Const(number) => match self.scaled_for[index] {
                Some(rounding) => {
                    let rounded_to = self.kernel.steps[rounding].ty;
                    let weight = format!("params.data[{}].x", self.constant(number));
                    module.call("fence", module.call_for(rounded_to, "native_fraction_of_range", weight))
                }
                None => {
                    let of_channel =
                        |(first, channels)| format!("{}u + channel", first + usize::from(number) * channels);
                    let place = self.by_channel.map_or(self.constant(number).to_string(), of_channel);
                    format!("params.data[{place}].{}", if ty.size() == 8 { "xy" } else { "x" })
                }
            },
            Func::Up | Func::Right(_) | Func::Either | Func::Word | Func::ColumnSum => {
                unreachable!("a stencil places {:?}", step.func)
            }
            Func::Literal(number) => format!("{number}u"),
            Func::Cast if self.scaled_for[index].is_some() => module.call_for(ty, "native_unsigned_of_fraction", args),
            Func::Cast => return self.cast(index, exact),
            Func::DivideSmall if self.behaviour.f32.add_multiply && self.divides_bytes(step) => {
                module.call("native_divide_bytes", float_args())
            }
            Func::DivideSmall if self.behaviour.f32.add_multiply => module.call("native_divide_small", float_args()),
            Func::Multiply | Func::Divide | Func::DivideSmall | Func::Fma | Func::Sqrt | Func::Fmod => {
                return self.float(index, exact);
            }
            Func::Screened => {
                return (module.call("screened", self.hidden(step.args()[0], arg(0), ty)), Effort::Checked);
            }
            Func::NotNegative => module.call("native_magnitude", args),
            Func::Round(direction) if step.is_tame && self.behaviour.f32.add_multiply => {
                let value = self.hidden(step.args()[0], arg(0), ty);
                module.call(
                    if self.finds_taps { "native_whole" } else { "native_round" },
                    format!("{value}, {}u", direction as u8),
                )
            }
            Func::Round(direction) => module.call(&format!("round_{ty}"), format!("{args}, {}u", direction as u8)),
            Func::WrappingAdd if ty == Ty::I64 => module.call("add64", args),
            Func::WrappingSubtract if ty == Ty::I64 => module.call("subtract64", args),
            Func::WrappingAdd | Func::WrappingSubtract | Func::WrappingMultiply | Func::ShiftLeft => {
                module.call(&format!("{}{}", function_name(step.func), 8 * ty.size()), args)
            }
            Func::ShiftRight if ty == Ty::I64 => module.call("shift_right_i64", args),
            Func::ShiftRight => module.call_for(ty, "shift_right32", args),
            Func::Channels | Func::Bundle => {
                format!("{}({args})", module.array_type(lane_type(self.ty(step.args()[0])), step.args().len()))
            }
            Func::Part(part) => format!("{args}[{part}]"),
            Func::Byte(byte) => module.call_for(ty, "element", format!("{args}, {byte}u")),
            Func::Sample(number) => return self.samples[usize::from(number)].call(step.args(), exact),
            Func::Add | Func::Subtract if ty.is_float() => return self.float(index, exact),
            Func::Add | Func::Subtract | Func::AbsDiff => match function_name(step.func) {
                name if ty.is_unsigned() && step.args().iter().all(|&arg| self.ty(arg) == ty) => {
                    module.call_for(ty, &format!("{name}_unsigned"), args)
                }
                name if step.args().iter().all(|&arg| self.ty(arg).is_narrow()) && ty.size() <= 4 => {
                    module.call_for(ty, &format!("{name}_narrow"), args)
                }
                name => self.saturated(module.call(&format!("{name}64"), list([0, 1], wide)), ty),
            },
            Func::Min | Func::Max if ty.is_narrow() || ty == Ty::I32 => {
                module.call(&format!("{}_i32", function_name(step.func)), args)
            }
            Func::Min | Func::Max if ty == Ty::U32 => module.call(&format!("{}_u32", function_name(step.func)), args),
            Func::Min => format!("select({}, {}, {})", arg(1), arg(0), self.compare(Func::Less, step, [0, 1])),
            Func::Max => format!("select({}, {}, {})", arg(1), arg(0), self.compare(Func::Less, step, [1, 0])),
            Func::Less | Func::LessEqual | Func::Equal => module.call("truth", self.compare(step.func, step, [0, 1])),
            Func::Bitcast if ty.size() == 8 => arg(0),
            Func::Bitcast => module.call_for(ty, "element", format!("{args}, 0u")),
            Func::And => format!("{} & {}", arg(0), arg(1)),
            Func::Or => format!("{} | {}", arg(0), arg(1)),
            Func::Xor => format!("{} ^ {}", arg(0), arg(1)),
            Func::Select | Func::Blend => {
                format!("select({}, {}, !{})", arg(2), arg(1), module.call("is_zero64", wide(0)))
            }
            Func::CountOnes => format!("countOneBits({args})"),
            Func::OrderKey => module.call(&format!("order_key{}", 8 * ty.size()), args),
            Func::ClampUnit { signed } => module.call("clamp_unit", format!("{args}, {signed}")),
            Func::Quantise if self.behaviour.f32.add_multiply => {
                module.call("native_quantise", format!("{}, {}", self.hidden(step.args()[0], arg(0), Ty::F32), arg(1)))
            }
            Func::Quantise => return (module.call("soft_quantise", args), Effort::Soft),
            Func::PackHalf { toward_zero } => module.call("pack_half", format!("{args}, {toward_zero}")),
            Func::UlpError { half } => return (module.call("ulp_error", format!("{args}, {half}")), Effort::Soft),
            Func::Lookup(TableFunc::Entry, table) => format!("look_up{table}({})", wide(0)),
            Func::Lookup(TableFunc::SrgbCode, table) => format!("look_up{table}({args})"),
            Func::Tabulated if step.args().len() == 1 => module.call("tabulated", format!("{args}, 0u")),
            Func::Tabulated => module.call("tabulated", args),
            Func::Custom(number) => {
                let function = &self.kernel.functions[usize::from(number)];
                let args = list(function.parameters.iter().enumerate(), |(number, ty)| {
                    format!("bitcast<{ty}>({})", module.call("fence", arg(number)))
                });
                module.call("fence", format!("bitcast<u32>({}({args}))", function.name))
            }
            Func::MultiplyAdd
            | Func::Dot
            | Func::Quotient
            | Func::Field
            | Func::WithHighWord
            | Func::UnpackHalf
            | Func::SrgbCurve => module.call(function_name(step.func), args),
        };
        (call, Effort::Plain)
    }

    /// An i64 clamped to a type.
    pub fn saturated(&self, value: String, ty: Ty) -> String {
        if ty == Ty::I64 { value } else { self.module.call_for(ty, "saturate_i64", value) }
    }

    /// A comparison of a step's operands, in this order, as a WGSL bool.
    fn compare(&self, func: Func, step: &Step, order: [usize; 2]) -> String {
        let (module, name, args) = (self.module, function_name(func), order.map(|number| step.args()[number]));
        let lane = |arg: u8| format!("v{arg}");
        match args.map(|arg| self.ty(arg)) {
            [ty, _] if ty.is_float() => module.call(&format!("{name}_{ty}"), list(args, lane)),
            types if types.iter().all(|&ty| ty.is_narrow() || ty == Ty::I32) => {
                module.call(&format!("{name}_i32"), list(args, lane))
            }
            _ => module.call(&format!("{name}_i64"), list(args, |arg| module.widened(lane(arg), self.ty(arg)))),
        }
    }
}
