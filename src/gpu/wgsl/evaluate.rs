//! Generates `evaluate`, which computes one run from the words of its loads.
//!
//! Steps that can work on whole words do. The rest form a function of one lane, which is called
//! once per lane. Where its fast form has checks, an exact form redoes the lanes that fail them.

use super::{
    calls::{Calls, Effort, is_packed},
    lanes::{lane_type, words_in},
    line, list,
    reads::Reads,
};
use crate::{
    base::dtype::Ty,
    graph::{Func, ancestors},
};

/// The most steps, summed over lanes, that are written out rather than looped over.
const MAX_UNROLLED: usize = 1024;
/// Likewise for steps that emulate an fma. One in software floats is as long as four of them.
const MAX_UNROLLED_LONG: usize = 16;
const SOFT_LENGTH: usize = 4;

pub(super) fn declare(calls: &Calls, reads: &Reads) {
    let (kernel, last) = (calls.kernel, calls.kernel.evaluated().0);
    let mut body = reads.code.clone();

    // Packed steps can follow one step that needs lanes. If two need them, every step uses lanes.
    let tail = ancestors(&kernel.steps, last, |step| is_packed(kernel, step));
    let all_by_lanes = tail.iter().filter(|&&step| !is_packed(kernel, step)).count() > 1;
    let mut words = vec![Vec::new(); kernel.steps.len()];
    for step in if all_by_lanes { vec![last] } else { tail } {
        words[step] = match kernel.steps[step].func {
            Func::Input(load) => reads.loads[usize::from(load)].clone(),
            _ if all_by_lanes || !is_packed(kernel, step) => LaneFunction::new(calls, step, reads).apply(&mut body),
            _ => (0..words_in(kernel.lanes, kernel.steps[step].ty))
                .map(|word| {
                    line!(body, "let p{step}_{word} = {};", calls.packed(step, word, &words));
                    format!("p{step}_{word}")
                })
                .collect(),
        };
    }
    let signature = format!("(at: {}, old: Run) -> Run", calls.module.need("Cursor"));
    calls.module.function("evaluate", signature, &body, format!("Run({})", words[last].join(", ")));
}

/// A load that a lane function takes one lane of.
struct Parameter<'a> {
    step: usize,
    ty: Ty,
    words: &'a [String],
}

/// The function that computes one lane of a step, its root. Its results go to `out0`, `out1`...
struct LaneFunction<'a> {
    calls: &'a Calls<'a>,
    root: usize,
    ty: Ty,
    parameters: Vec<Parameter<'a>>,
    /// The other steps, in order.
    computed: Vec<usize>,
}

impl<'a> LaneFunction<'a> {
    fn new(calls: &'a Calls, root: usize, reads: &'a Reads) -> Self {
        let steps = &calls.kernel.steps;
        let (mut parameters, mut computed) = (Vec::new(), Vec::new());
        for step in ancestors(steps, root, |_| true) {
            match steps[step].func {
                Func::Input(load) => {
                    parameters.push(Parameter { step, ty: steps[step].ty, words: &reads.loads[usize::from(load)] });
                }
                _ => computed.push(step),
            }
        }
        Self { calls, root, ty: steps[root].ty, parameters, computed }
    }

    fn result_words(&self) -> usize {
        words_in(self.calls.kernel.lanes, self.ty)
    }

    /// Adds the code that computes every lane, and returns the names of the result's words.
    fn apply(&self, body: &mut String) -> Vec<String> {
        let (module, lanes) = (self.calls.module, self.calls.kernel.lanes);
        let efforts = self.declare("fast_lane", false);
        let with_effort = |wanted| efforts.iter().filter(|&&effort| effort == wanted).count();
        let steps = self.parameters.len() + self.computed.len();
        let emulated = self.computed.iter().filter(|&&step| self.calls.is_emulated(step)).count();
        let long = emulated + SOFT_LENGTH * with_effort(Effort::Soft);
        let unrolled = steps * lanes <= MAX_UNROLLED && long * lanes <= MAX_UNROLLED_LONG;

        let words: Vec<_> = (0..self.result_words()).map(|word| format!("out{word}")).collect();
        words.iter().for_each(|word| line!(body, "var {word} = 0u;"));
        let checked = with_effort(Effort::Checked) > 0;
        if checked {
            line!(body, "var doubts = 0u;");
        }
        if unrolled {
            (0..lanes).for_each(|lane| self.call_for_lane(lane, checked, body));
        } else {
            line!(body, "for (var lane = at.first; lane < at.last; lane++) {{");
            self.call_for_variable_lane("fast_lane", body);
            if checked {
                line!(body, "doubts = {};", module.call("with_doubt", "doubts, u32(lane)"));
            }
            line!(body, "}}");
        }
        if checked {
            self.declare("exact_lane", true);
            line!(body, "for (doubts &= {}; doubts != 0u; doubts &= doubts - 1u) {{", module.call("lanes_of", "at"));
            line!(body, "let lane = i32(firstTrailingBit(doubts));");
            self.call_for_variable_lane("exact_lane", body);
            line!(body, "}}");
        }
        words
    }

    /// Declares one form of the function, and returns the effort of each of its steps.
    fn declare(&self, name: &str, exact: bool) -> Vec<Effort> {
        let (mut lines, mut efforts) = (String::new(), Vec::new());
        for &step in &self.computed {
            let (call, effort) = self.calls.lane(step, exact);
            line!(lines, "let v{step} = {call};");
            efforts.push(effort);
        }
        let parameters = list(&self.parameters, |load| format!("v{}: {}", load.step, lane_type(load.ty)));
        let signature = format!("({parameters}) -> {}", lane_type(self.ty));
        self.calls.module.function(name, signature, &lines, format!("v{}", self.root));
        efforts
    }

    fn call_for_lane(&self, lane: usize, checked: bool, body: &mut String) {
        let module = self.calls.module;
        let operands = list(&self.parameters, |load| module.lane_of(load.words, lane, load.ty));
        line!(body, "let r{lane} = fast_lane({operands});");
        let word = lane * self.ty.size() / 4;
        match self.ty.size() {
            8 => line!(body, "out{word} = r{lane}.x; out{} = r{lane}.y;", word + 1),
            _ => line!(body, "out{word} += {};", module.call_for(self.ty, "placed", format!("r{lane}, {lane}u"))),
        }
        if checked {
            line!(body, "doubts = {};", module.call("with_doubt", format!("doubts, {lane}u")));
        }
    }

    /// Replaces the lane that the WGSL variable `lane` holds.
    fn call_for_variable_lane(&self, name: &str, body: &mut String) {
        let module = self.calls.module;
        let operands = list(&self.parameters, |load| module.variable_lane_of(load.words, load.ty));
        line!(body, "let r = {name}({operands});");
        for word in 0..self.result_words() {
            if self.ty.size() == 8 {
                line!(body, "out{word} = select(out{word}, r[{}], lane == {});", word % 2, word / 2);
            } else {
                let replaced = module.call_for(self.ty, "with_lane", format!("out{word}, {word}u, r, u32(lane)"));
                line!(body, "out{word} = {replaced};");
            }
        }
    }
}
