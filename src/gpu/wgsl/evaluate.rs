//! Generates `evaluate`, which computes one run from the words of its loads.
//!
//! Steps that can work on whole words do. The rest form a function of one lane, which is called
//! once per lane. Where its fast form has checks, an exact form redoes the lanes that fail them.

use super::{
    calls::{Calls, Effort, is_packed},
    lanes::{lane_type, words_in},
    line, list,
    reads::Reads,
    sample,
    statements::{Line, statements},
};
use crate::{
    base::dtype::Ty,
    gpu::plan::{Feed, MAX_UNROLLED, Sample},
    graph::{Func, ancestors},
};

/// The most steps that emulate an fma, summed over lanes, that are written out rather than looped over.
/// One in software floats is as long as four of them.
const MAX_UNROLLED_LONG: usize = 16;
const SOFT_LENGTH: usize = 4;
/// With this many steps on each side of a blend, it pays to branch.
const LONG_PART: usize = 8;

pub(super) fn declare(calls: &Calls, reads: &Reads) {
    let (kernel, last) = (calls.kernel, calls.kernel.evaluated().0);
    let mut body = reads.code.clone() + &sample::descents(calls, reads);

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
    load: usize,
    ty: Ty,
    words: &'a [String],
    lanes: Option<&'a [String]>,
}

/// A mask that is known to be set, or clear, in every lane.
type Known = Option<(usize, bool)>;

/// The function that computes one lane of a step, its root. Its results go to `out0`, `out1`...
struct LaneFunction<'a> {
    calls: &'a Calls<'a>,
    root: usize,
    ty: Ty,
    /// The elements that a lane gives. Several come as an array.
    group: usize,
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
                    let (load, ty) = (usize::from(load), steps[step].ty);
                    parameters.push(Parameter {
                        step,
                        load,
                        ty,
                        words: &reads.loads[load],
                        lanes: reads.lanes[load].as_deref(),
                    });
                }
                _ => computed.push(step),
            }
        }
        Self { calls, root, ty: steps[root].ty, group: calls.kernel.group(), parameters, computed }
    }

    fn result_words(&self) -> usize {
        if self.group == 1 { words_in(self.calls.kernel.lanes, self.ty) } else { self.calls.kernel.run_words() }
    }

    /// One of the elements that a call has returned.
    fn element(&self, returned: &str, channel: usize) -> String {
        if self.group == 1 { returned.to_owned() } else { format!("{returned}[{channel}]") }
    }

    /// A load that chooses whole rows between two long parts, such as the planes of a video frame,
    /// or between a sample and its padding.
    /// The lanes are then written out once for each part, and the compiler drops the other.
    fn row_mask(&self) -> Option<usize> {
        let kernel = self.calls.kernel;
        let is_long = |&part: &u8| ancestors(&kernel.steps, part.into(), |_| true).len() >= LONG_PART;
        let samples = |&part: &u8| {
            let is_sample = |&step: &usize| matches!(kernel.steps[step].func, Func::Sample(_));
            ancestors(&kernel.steps, part.into(), |_| true).iter().any(is_sample)
        };
        let pays = |parts: &[u8]| parts.iter().all(is_long) || parts.iter().any(samples);
        let chooses_rows = |mask: &&Parameter| {
            let source = kernel.sources[kernel.loads[mask.load].source];
            let mut users = kernel.steps.iter().map(|step| step.args());
            (source.feed, source.step, source.periodic) == (Feed::Range, Some(0), false)
                && users.any(|args| args.first() == Some(&(mask.step as u8)) && pays(&args[1..]))
        };
        self.parameters.iter().find(chooses_rows).map(|mask| mask.load)
    }

    /// Whether narrow elements may reach the result unchanged, and in another order. They must then be
    /// inserted: where shifts and sums swap a word's halves, NVIDIA's driver 580 leaves the word as it was.
    fn may_shuffle(&self) -> bool {
        let steps = &self.calls.kernel.steps;
        let may_be_copy = |element: usize| {
            let mut leaves = ancestors(steps, element, |_| true);
            leaves.retain(|&step| steps[step].args().is_empty());
            self.parameters
                .iter()
                .any(|load| leaves == [load.step] && load.ty.size() < 4 && (self.group > 1 || load.lanes.is_some()))
        };
        let has_copy = match self.group {
            1 => may_be_copy(self.root),
            _ => steps[self.root].args().iter().any(|&channel| may_be_copy(channel.into())),
        };
        has_copy && self.ty.size() < 4
    }

    /// Whether lanes must be inserted into their words, not added. A sample may be a copy; and a lane that is going
    /// to be dropped can have any weights, and so a value that would carry into the next. A single
    /// byte of a sum is neither.
    fn needs_inserting(&self) -> bool {
        self.may_shuffle() || (!self.calls.kernel.samples.iter().all(Sample::ends_in_byte) && self.ty.size() < 4)
    }

    /// Adds the code that computes every lane, and returns the names of the result's words.
    fn apply(&self, body: &mut String) -> Vec<String> {
        let (module, lanes) = (self.calls.module, self.calls.kernel.lanes);
        let efforts = self.declare("fast_lane", false);
        let with_effort = |wanted| efforts.iter().filter(|&&effort| effort == wanted).count();
        let steps = self.parameters.len() + self.computed.len();
        let emulated = self.computed.iter().filter(|&&step| self.calls.is_emulated(step)).count();
        let long = emulated + SOFT_LENGTH * with_effort(Effort::Soft);
        let of_samples = self.computed.iter().map(|&step| match self.calls.kernel.steps[step].func {
            Func::Sample(number) => self.calls.samples[usize::from(number)].steps,
            _ => 0,
        });
        let unrolled = (steps + of_samples.sum::<usize>()) * lanes <= MAX_UNROLLED && long * lanes <= MAX_UNROLLED_LONG;

        let words: Vec<_> = (0..self.result_words()).map(|word| format!("out{word}")).collect();
        words.iter().for_each(|word| line!(body, "var {word} = 0u;"));
        let checked = with_effort(Effort::Checked) > 0;
        if checked {
            line!(body, "var doubts = 0u;");
        }
        let write_out = |name, known, body: &mut String| {
            (0..lanes).for_each(|lane| self.call_for_lane(name, lane, known, checked, body));
        };
        if let Some(mask) = self.row_mask().filter(|_| unrolled) {
            line!(body, "if lanes{mask} != 0u {{");
            write_out("fast_lane", Some((mask, true)), body);
            line!(body, "}} else {{");
            write_out("fast_lane", Some((mask, false)), body);
            line!(body, "}}");
        } else if let Some(sample) = self.sample_with_inner_form().filter(|_| unrolled) {
            self.declare_inner(sample);
            let tests: Vec<_> =
                (0..lanes).map(|lane| format!("is_inner_lane({})", self.operands(lane, None))).collect();
            line!(body, "if {} {{", tests.join(" & "));
            write_out("inner_lane", None, body);
            line!(body, "}} else {{");
            self.loop_over_lanes(checked, body);
            line!(body, "}}");
        } else if unrolled {
            write_out("fast_lane", None, body);
        } else {
            self.loop_over_lanes(checked, body);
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

    fn loop_over_lanes(&self, checked: bool, body: &mut String) {
        line!(body, "for (var lane = at.first; lane < at.last; lane++) {{");
        *body += &sample::choices(self.calls, "lane");
        self.call_for_variable_lane("fast_lane", body);
        if checked {
            line!(body, "doubts = {};", self.calls.module.call("with_doubt", "doubts, u32(lane)"));
        }
        line!(body, "}}");
    }

    /// Declares one form of the function, and returns the effort of each of its steps.
    fn declare(&self, name: &str, exact: bool) -> Vec<Effort> {
        let lines = self.lines(exact);
        self.declare_lines(name, &lines, &self.result_type());
        lines.into_iter().map(|(_, (_, effort))| effort).collect()
    }

    fn lines(&self, exact: bool) -> Vec<Line> {
        self.computed.iter().map(|&step| (step, self.calls.lane(step, exact))).collect()
    }

    fn result_type(&self) -> String {
        let ty = lane_type(self.ty);
        if self.group == 1 { ty.to_owned() } else { self.calls.module.array_type(ty, self.group) }
    }

    /// Declares a function of the lane's loads, which returns the last of some lines. Without any, it returns a load.
    fn declare_lines(&self, name: &str, lines: &[Line], result_type: &str) {
        let parameters = list(&self.parameters, |load| format!("v{}: {}", load.step, lane_type(load.ty)));
        let (signature, last) = (format!("({parameters}) -> {result_type}"), lines.last().map(|(step, _)| *step));
        let result = format!("v{}", last.unwrap_or(self.root));
        self.calls.module.function(name, signature, &statements(self.calls, lines), result);
    }

    /// The place among the computed steps of the only one that samples, if that has an inner form.
    fn sample_with_inner_form(&self) -> Option<usize> {
        let mut samples = self.computed.iter().enumerate().filter_map(|(place, &step)| {
            if let Func::Sample(number) = self.calls.kernel.steps[step].func { Some((place, number)) } else { None }
        });
        let (Some((place, number)), None) = (samples.next(), samples.next()) else { return None };
        // Long steps before it would be computed twice.
        let is_direct = self.lines(false)[..place].iter().all(|(_, (_, effort))| *effort == Effort::Plain);
        (is_direct && self.calls.samples[usize::from(number)].has_inner_form).then_some(place)
    }

    /// Declares the function that takes that form, and the test of whether a lane may.
    fn declare_inner(&self, sample: usize) {
        let mut lines = self.lines(false);
        lines[sample].1.0.insert_str(0, "inner_");
        self.declare_lines("inner_lane", &lines, &self.result_type());
        lines[sample].1.0.insert_str(0, "is_");
        self.declare_lines("is_inner_lane", &lines[..=sample], "bool");
    }

    fn operands(&self, lane: usize, known: Known) -> String {
        list(&self.parameters, |own| match (known, own.lanes) {
            (Some((mask, is_set)), _) if mask == own.load => format!("{}({is_set})", lane_type(own.ty)),
            (_, Some(lanes)) => lanes[lane].clone(),
            _ => self.calls.module.lane_of(own.words, lane, own.ty),
        })
    }

    fn call_for_lane(&self, name: &str, lane: usize, known: Known, checked: bool, body: &mut String) {
        let module = self.calls.module;
        *body += &sample::choices(self.calls, &lane.to_string());
        line!(body, "let r{lane} = {name}({});", self.operands(lane, known));
        let needs_inserting = self.needs_inserting();
        for channel in 0..self.group {
            let (value, place) = (self.element(&format!("r{lane}"), channel), self.calls.kernel.place(lane, channel));
            let word = place * self.ty.size() / 4;
            match self.ty.size() {
                8 => line!(body, "out{word} = {value}.x; out{} = {value}.y;", word + 1),
                _ if needs_inserting => {
                    let inserted = module.call_for(self.ty, "inserted", format!("out{word}, {value}, {place}u"));
                    line!(body, "out{word} = {inserted};");
                }
                _ => line!(body, "out{word} += {};", module.call_for(self.ty, "placed", format!("{value}, {place}u"))),
            }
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
        let (kernel, size) = (self.calls.kernel, self.ty.size());
        for word in 0..self.result_words() {
            // The channels that the word has.
            let first = word * 4 / size;
            let has = |&channel: &usize| {
                (0..kernel.lanes).any(|lane| (first..first + (4 / size).max(1)).contains(&kernel.place(lane, channel)))
            };
            for channel in (0..self.group).filter(has) {
                let stride = kernel.place(1, 0);
                let (value, place) =
                    (self.element("r", channel), format!("u32(lane * {stride} + {})", kernel.place(0, channel)));
                let replaced = module.with_variable_lane(&format!("out{word}"), word, &value, &place, self.ty);
                line!(body, "out{word} = {replaced};");
            }
        }
    }
}
