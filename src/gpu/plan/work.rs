//! Estimates how long a dispatch can take, so that no submission outlasts a driver's watchdog.
//!
//! Work is counted in instructions of one lane, for the worst data: a checked float step counts as
//! software, which is what an array of NaNs gets.

use super::{Limits, Planner, filter::may_doubt};
use crate::{
    base::dtype::Ty,
    fuse::{Filter, Fused, Magnitude, Operand, Origin, Sample, magnitudes},
    graph::{
        Func, Program, Step,
        sampler::{Routine, Taps},
    },
};

/// The work of one submission. Windows's watchdog allows two seconds, which is enough for an
/// integrated GPU that does 2³² instructions a second, and for a card that does 2³⁷. Cards with f16 are newer, and
/// do 2³⁹. The difference matters: a fast card idles for some 20 µs between submissions.
pub(crate) const INTEGRATED_BUDGET: u64 = 1 << 33;
pub(crate) const DISCRETE_BUDGET: u64 = 1 << 38;
pub(crate) const RECENT_BUDGET: u64 = 1 << 40;

/// Finding an element and storing it, which is all that a copy does.
pub(super) const ELEMENT: u64 = 4;
const NATIVE_STEP: u64 = 2;
/// An element that is read on its own costs a trip to memory.
const LOOKUP_STEP: u64 = 32;
/// A filter's tap is read with its neighbours.
const TAP: u64 = 8;
/// Native f64 counts as this too, since many GPUs run it at 1/64 of the rate.
const SOFTWARE_STEP: u64 = 160;
/// Software finds a quotient or a root digit by digit.
const ITERATING_STEP: u64 = 4 * SOFTWARE_STEP;
/// A guess at a caller's function, whose loops are beyond any estimate.
const CUSTOM_STEP: u64 = 256;
/// Two blocks of a float sum, which cannot be split.
const LEAST_ELEMENTS: u64 = 1 << 13;

/// The work of evaluating a program at one index.
pub(super) fn per_element(fused: &Fused, limits: Limits) -> u64 {
    let of_sample = |sample: &Sample| {
        let pixel = &sample.source.pixel;
        let of_axis = |taps: &Taps, each: u64| {
            let routines = [&taps.find, &taps.combine].map(|routine| of_steps(&routine.program, &[], limits));
            taps.turns.unwrap_or(1) as u64 * (routines[0] + routines[1] + taps.count as u64 * each)
        };
        let [rows, columns] = &sample.sampler.axes;
        of_axis(rows, of_axis(columns, LOOKUP_STEP + of_steps(&pixel.program, &pixel.operands, limits)))
    };
    let of_samples = fused.program.steps.iter().map(|step| match step.func {
        Func::Sample(number) => of_sample(&fused.samples[usize::from(number)]),
        _ => 0,
    });
    let of_filters = fused.operands.iter().map(|operand| match operand.origin {
        Origin::Filter(number) => of_filter(&fused.filters[number], limits),
        _ => 0,
    });
    ELEMENT + of_steps(&fused.program, &fused.operands, limits) + of_samples.chain(of_filters).sum::<u64>()
}

fn of_filter(filter: &Filter, limits: Limits) -> u64 {
    let (rule, pixel) = (&filter.rule, &filter.source.pixel);
    let of_tap = of_steps(&pixel.program, &pixel.operands, limits);
    let of = |routine: &Routine| of_steps(&routine.program, &[], limits);
    match &rule.stencil {
        // The rows above an invocation's first, and the columns beside its own, cost about as much again.
        Some(stencil) if limits.f32.add_multiply && !may_doubt(filter, limits) => 2 * (of(stencil) + of_tap),
        _ => rule.passes.iter().fold(of_tap + TAP, |inner, pass| {
            let turn = inner + of(&pass.step);
            pass.rounds as u64 * (pass.turns as u64 * turn + of(&pass.renew)) + of(&pass.close)
        }),
    }
}

fn of_steps(program: &Program, operands: &[Operand], limits: Limits) -> u64 {
    let magnitudes = magnitudes(program, operands);
    let cost = |(index, step): (usize, &Step)| {
        let values = || step.args().iter().map(|&arg| usize::from(arg)).chain([index]);
        let mut floats = values().filter(|&value| program.steps[value].ty.is_float()).peekable();
        let has_instruction = if step.func == Func::Fma { limits.f32.fma } else { limits.f32.add_multiply };
        let is_native = floats.peek().is_none()
            || (has_instruction && (step.is_tame || floats.all(|value| magnitudes[value] >= Magnitude::Normal)));
        match step.func {
            Func::Const(_) | Func::Right(_) | Func::Either => 0,
            Func::Custom(_) => CUSTOM_STEP,
            Func::Lookup(..) => LOOKUP_STEP,
            Func::Divide | Func::Sqrt => ITERATING_STEP,
            Func::Fmod => {
                if step.ty == Ty::F64 {
                    32 * ITERATING_STEP
                } else {
                    4 * ITERATING_STEP
                }
            }
            Func::Quotient | Func::Round(_) => LOOKUP_STEP,
            _ if is_native => NATIVE_STEP,
            Func::DivideSmall | Func::UlpError { .. } => ITERATING_STEP,
            Func::Add | Func::Subtract | Func::Multiply | Func::Fma | Func::Cast | Func::Quantise => SOFTWARE_STEP,
            Func::Total if step.ty == Ty::F64 => SOFTWARE_STEP,
            _ => NATIVE_STEP,
        }
    };
    // The steps after a total run once per result, not per element.
    let steps = program.steps.iter().position(|step| step.func == Func::Total).map_or(usize::MAX, |total| total + 1);
    program.steps.iter().enumerate().take(steps).map(cost).sum::<u64>()
}

impl Planner<'_> {
    /// The most indices that one dispatch of a program may walk.
    pub(super) fn most_elements(&self, fused: &Fused) -> usize {
        self.elements_within_budget(per_element(fused, self.limits))
    }

    /// The same, where the values are then folded or counted.
    pub(super) fn most_terms(&self, fused: &Fused) -> usize {
        // A term of f16 is converted first.
        let folding = if fused.ty().is_float() { 2 * SOFTWARE_STEP } else { NATIVE_STEP };
        self.elements_within_budget(per_element(fused, self.limits) + folding)
    }

    fn elements_within_budget(&self, each: u64) -> usize {
        (self.limits.work / each).max(LEAST_ELEMENTS).try_into().unwrap_or(usize::MAX)
    }
}
