//! Writes a lane's steps as statements.
//!
//! Drivers inline every call, and take minutes over dozens of copies of software floats.
//! Many such steps of one type therefore share one fused multiply-add, in a loop with a pass for each.

use std::collections::BTreeSet;

use super::{
    calls::{Calls, Effort, function_name},
    lanes::lane_type,
    line, list,
};
use crate::{base::dtype::Ty, fuse::MAX_SOFTWARE_COPIES, graph::Func};

/// A step's number, and its call.
pub(super) type Line = (usize, (String, Effort));

/// Code after which `v0`, `v1`... hold the last of these steps, and those that others use.
pub(super) fn statements(calls: &Calls, lines: &[Line]) -> String {
    statements_for(calls, lines, &[])
}

/// The same, after which they hold these `results` too.
pub(super) fn statements_for(calls: &Calls, lines: &[Line], results: &[u8]) -> String {
    let Some(ty) = shared_type(calls, lines).filter(|_| !calls.avoids_loops) else { return in_order(lines) };
    // A software driver may step through a branch that is not taken, and count its loops. So steps
    // with loops of their own stay outside the shared ones.
    let has_loop = |(step, _): &Line| {
        let step = &calls.kernel.steps[*step];
        step.iterates() || matches!(step.func, Func::Fmod | Func::Custom(_) | Func::Sample(_))
    };
    lines.split_inclusive(has_loop).map(|stretch| with_shared_loop(calls, stretch, ty, results)).collect()
}

/// Whether a line is a sum or a product of this type, in software.
fn is_soft_fma(calls: &Calls, (step, (_, effort)): &Line, ty: Ty) -> bool {
    let step = &calls.kernel.steps[*step];
    *effort == Effort::Soft && step.ty == ty && step.fits_fma()
}

/// The type that has the most such lines, if they are too many for each to have its own code.
fn shared_type(calls: &Calls, lines: &[Line]) -> Option<Ty> {
    // A device that is trusted with infinities has no fast math, and so none of the slowest compilers.
    // It keeps f32's copies, which run fewer instructions.
    let types: &[Ty] = if calls.behaviour.specials { &[Ty::F64] } else { &[Ty::F32, Ty::F64] };
    let counts = types.iter().map(|&ty| (ty, lines.iter().filter(|line| is_soft_fma(calls, line, ty)).count()));
    let (ty, count) = counts.max_by_key(|&(_, count)| count)?;
    (count > MAX_SOFTWARE_COPIES).then_some(ty)
}

/// Puts the lines from the first shared step to the last in one loop. Constants go before it.
fn with_shared_loop(calls: &Calls, lines: &[Line], ty: Ty, results: &[u8]) -> String {
    let is_shared = |line: &Line| is_soft_fma(calls, line, ty);
    let (first, last) = match (lines.iter().position(is_shared), lines.iter().rposition(is_shared)) {
        (Some(first), Some(last)) if first < last => (first, last),
        _ => return in_order(lines),
    };
    let has_no_operands = |(step, _): &Line| calls.kernel.steps[*step].args().is_empty();
    let (constants, inner): (Vec<_>, Vec<_>) = lines[first..=last].iter().cloned().partition(has_no_operands);
    let passes: Vec<_> = inner.split_inclusive(is_shared).collect();
    let shared = SharedLoop { calls, ty, results, slots: Vec::new() }.write(&passes);
    [in_order(&lines[..first]), in_order(&constants), shared, in_order(&lines[last + 1..])].concat()
}

fn in_order(lines: &[Line]) -> String {
    lines.iter().map(|(step, (call, _))| format!("let v{step} = {call};\n")).collect()
}

/// A loop whose passes each run some plain steps, and then choose the operands of the shared step.
struct SharedLoop<'a> {
    calls: &'a Calls<'a>,
    /// The type of the shared steps.
    ty: Ty,
    /// Steps that are wanted at the end, though no other may use them.
    results: &'a [u8],
    /// The step that each variable holds from one pass to a later one. They are used again, because
    /// a compiler keeps every one in a register throughout the loop.
    slots: Vec<usize>,
}

impl SharedLoop<'_> {
    /// Each pass ends with a shared step.
    fn write(mut self, passes: &[&[Line]]) -> String {
        let (module, ty) = (self.calls.module, self.ty);
        // A function may have several loops, so their variables are named for their first step.
        let id = passes[0][0].0;
        let (mut branches, mut previous) = (Vec::new(), None);
        for pass in passes {
            let ((shared, _), plain) = pass.split_last().expect("no pass is empty");
            branches.push(self.pass(id, previous.replace(*shared), plain, *shared));
        }
        let mut text: String = (0..self.slots.len()).map(|slot| format!("var slot{id}_{slot}: vec2u;\n")).collect();
        line!(text, "var result{id}: {};", lane_type(ty));
        // A count that the compiler knew would let it unroll the loop.
        let count = module.call("fence", format!("{}u", passes.len()));
        line!(text, "for (var number = 0u; number < {count}; number++) {{");
        line!(text, "var operands: {};", module.need(&format!("Operands_{ty}")));
        text += &chosen_by_number(&branches, 0);
        line!(text, "result{id} = {};\n}}", module.call(&format!("shared_fma_{ty}"), "operands"));
        let last = previous.expect("there are passes");
        line!(text, "let v{last} = result{id};");
        text + &self.loads(id, |step| self.is_used_after(step, last))
    }

    /// The code between two shared steps.
    fn pass(&mut self, id: usize, previous: Option<usize>, plain: &[Line], shared: usize) -> String {
        let (module, steps) = (self.calls.module, &self.calls.kernel.steps);
        let own = || plain.iter().map(|(step, _)| *step);
        let read: BTreeSet<_> = own().chain([shared]).flat_map(|step| steps[step].args()).collect();
        let mut text = self.loads(id, |step| read.contains(&(step as u8)));
        previous.inspect(|previous| line!(text, "let v{previous} = result{id};"));
        text += &in_order(plain);
        let function = format!("operands_of_{}_{}", function_name(steps[shared].func), self.ty);
        line!(text, "operands = {};", module.call(&function, list(steps[shared].args(), |arg| format!("v{arg}"))));
        for step in previous.into_iter().chain(own()) {
            if self.is_used_after(step, shared) {
                line!(text, "slot{id}_{} = vec2u(v{step});", self.slot_for(step, shared));
            }
        }
        text
    }

    /// Names the wanted ones of the steps that slots hold.
    fn loads(&self, id: usize, is_wanted: impl Fn(usize) -> bool) -> String {
        let load = |(slot, &step): (usize, &usize)| {
            let part = if lane_type(self.calls.kernel.steps[step].ty) == "u32" { ".x" } else { "" };
            format!("let v{step} = slot{id}_{slot}{part};\n")
        };
        self.slots.iter().enumerate().filter(|&(_, &step)| is_wanted(step)).map(load).collect()
    }

    /// Gives a step a slot whose value is not needed after the step `now`.
    fn slot_for(&mut self, step: usize, now: usize) -> usize {
        let free = self.slots.iter().position(|&held| !self.is_used_after(held, now));
        match free {
            Some(slot) => self.slots[slot] = step,
            None => self.slots.push(step),
        }
        free.unwrap_or(self.slots.len() - 1)
    }

    fn is_used_after(&self, step: usize, now: usize) -> bool {
        let operands = self.calls.kernel.steps[now + 1..].iter().flat_map(|user| user.args());
        operands.chain(self.results).any(|&used| usize::from(used) == step)
    }
}

/// Runs the branch that the WGSL variable `number` names, by bisection. They count from `first`.
fn chosen_by_number(branches: &[String], first: usize) -> String {
    if let [only] = branches {
        return only.clone();
    }
    let (low, high) = branches.split_at(branches.len() / 2);
    let middle = first + low.len();
    format!(
        "if number < {middle}u {{\n{}}} else {{\n{}}}\n",
        chosen_by_number(low, first),
        chosen_by_number(high, middle)
    )
}
