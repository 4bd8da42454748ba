//! Chooses how a register holds each step of a stencil, from the greatest value that the step can have.

use crate::{
    base::dtype::Ty,
    gpu::plan::{Held, Limits},
    graph::{Func, Program, Step},
};

/// Up to this, an f32 has every whole number.
const WHOLE_FLOATS: u64 = 1 << 24;
/// Fewer products than these do not make up for converting to floats and back.
const FEW_PRODUCTS: usize = 7;

/// `height` is that of the stencil's window.
pub(super) fn holding(program: &Program, height: usize, limits: Limits) -> Vec<Held> {
    let (steps, greatest) = (&program.steps, greatest_values(program, height));
    let choose = |form: Held, most: u64, can_hold: &dyn Fn(&Step, &[Held]) -> bool, held: &mut Vec<Held>| {
        for (index, step) in steps.iter().enumerate() {
            if held[index] == Held::Lane && greatest[index].is_some_and(|own| own <= most) && can_hold(step, held) {
                held[index] = form;
            }
        }
        steps.iter().zip(&*held).filter(|&(step, &own)| own == form && is_arithmetic(step)).count()
    };
    let plain: Vec<_> = steps.iter().map(|step| if is_uniform(step) { Held::Uniform } else { Held::Lane }).collect();

    let mut pairs = plain.clone();
    let compares = limits.compares_pairs
        && steps.iter().any(|step| matches!(step.func, Func::Min | Func::Max) && step.ty == Ty::U8);
    let paired = choose(Held::Pair, u16::MAX.into(), &|step, held| can_pair(step, held, compares), &mut pairs);
    let held = if paired > 0 && steps.iter().all(|step| step.func != Func::Word) { pairs } else { plain };

    let mut floats = held.clone();
    let products = choose(Held::Float, WHOLE_FLOATS, &can_float, &mut floats);
    if products >= FEW_PRODUCTS && limits.f32.add_multiply { floats } else { held }
}

fn is_uniform(step: &Step) -> bool {
    matches!(step.func, Func::Const(_) | Func::Literal(_))
}

fn is_arithmetic(step: &Step) -> bool {
    use Func::*;
    matches!(step.func, WrappingAdd | WrappingMultiply | MultiplyAdd | ColumnSum | Min | Max)
}

fn operands(step: &Step, held: &[Held]) -> Vec<Held> {
    step.args().iter().map(|&arg| held[usize::from(arg)]).collect()
}

/// A stencil either `compares` its pairs or adds them, since the two take other bits.
fn can_pair(step: &Step, held: &[Held], compares: bool) -> bool {
    use Held::{Pair, Uniform};
    match (step.func, &operands(step, held)[..]) {
        (Func::Input(_), _) => step.ty == Ty::U8,
        (Func::Cast | Func::Bitcast | Func::Up | Func::Right(_), [Pair]) | (Func::Either, [Pair, Pair]) => true,
        (Func::Min | Func::Max, [Pair, Pair]) => compares,
        (Func::ColumnSum | Func::Byte(1), [Pair])
        | (Func::WrappingAdd, [Pair, Pair | Uniform] | [Uniform, Pair])
        | (Func::WrappingMultiply, [Pair, Uniform])
        | (Func::MultiplyAdd, [Pair, Uniform, Pair | Uniform]) => !compares,
        _ => false,
    }
}

fn can_float(step: &Step, held: &[Held]) -> bool {
    matches!(
        (step.func, &operands(step, held)[..]),
        (Func::Up | Func::Right(_), [Held::Float])
            | (Func::WrappingMultiply | Func::MultiplyAdd, [_, Held::Uniform, ..])
    )
}

/// For each step, if it is known to be an integer that is neither negative nor wrapped nor clamped.
fn greatest_values(program: &Program, height: usize) -> Vec<Option<u64>> {
    let mut greatest = Vec::new();
    for step in &program.steps {
        let args: Vec<_> = step.args().iter().map(|&arg| greatest[usize::from(arg)]).collect();
        let own = match (step.func, &args[..]) {
            _ if step.ty.is_float() || step.ty.size() > 4 => None,
            (Func::Input(_), _) if step.ty == Ty::U8 => Some(u8::MAX.into()),
            (Func::Byte(_), _) => Some(u8::MAX.into()),
            (Func::Const(number), _) => Some(program.constants[usize::from(number)]),
            (Func::Literal(number), _) => Some(number.into()),
            (Func::Cast | Func::Bitcast | Func::Up | Func::Right(_), &[own]) => own,
            (Func::Either | Func::Min | Func::Max, &[Some(a), Some(b)]) => Some(u64::max(a, b)),
            (Func::WrappingAdd, &[Some(a), Some(b)]) => Some(a + b),
            (Func::WrappingMultiply, &[Some(a), Some(b)]) => Some(a * b),
            (Func::MultiplyAdd, &[Some(a), Some(b), Some(total)]) => Some(a * b + total),
            (Func::ColumnSum, &[Some(own)]) => Some(own * height as u64),
            (Func::Dot, &[_, Some(weights), Some(total)]) => {
                Some(weights.to_le_bytes().into_iter().map(|weight| u64::from(weight) * 255).sum::<u64>() + total)
            }
            _ => None,
        };
        greatest.push(own.filter(|&own| own <= step.ty.range().1 as u64));
    }
    greatest
}
