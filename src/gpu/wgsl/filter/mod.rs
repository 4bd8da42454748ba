//! Generates the function of a filter, which gives the packed results of one run.
//!
//! That takes the filter's stencil or its passes, as the planner has chosen. Where those have checks, the passes
//! redo a doubtful run lane by lane, in their exact form.

mod lines;
mod passes;
mod stencil;
mod steps;

use super::{
    Module,
    calls::Calls,
    lanes::{lane_type, words_in},
    line, list,
    routine::{self, result_type},
};
use crate::{
    base::dtype::Ty,
    gpu::plan::{Core, Filter},
};

/// The fast or the exact functions of a filter, whose names start alike.
struct Form<'a> {
    calls: &'a Calls<'a>,
    module: &'a Module,
    filter: &'a Filter,
    name: String,
    exact: bool,
}

/// The function that gives a filter's results, from a cursor.
pub(super) fn name(number: usize) -> String {
    format!("filter{number}")
}

/// The place of the first tap of a filter's run at a cursor.
fn corner(module: &Module, filter: &Filter) -> String {
    module.call("corner_of", format!("at, {}u, {}u", filter.first_source, filter.first_entry))
}

/// Declares the functions that `shaders/families/strips.wgsl` calls before and after it evaluates a run.
pub(super) fn declare_strip_hooks(calls: &Calls) {
    let (module, kernel) = (calls.module, calls.kernel);
    module.constant("STRIP_THREADS", "u32", kernel.strip_threads());
    let [mut starts, mut descents, mut fetches] = [const { String::new() }; 3];
    for (number, filter) in kernel.filters.iter().enumerate().filter(|(_, own)| matches!(own.core, Core::Stencil(_))) {
        line!(starts, "{}_start({});", name(number), corner(module, filter));
        line!(descents, "{}_descend(turn);", name(number));
        line!(fetches, "{}_fetch_ahead(thread, turn);", name(number));
    }
    module.procedure("fetch_ahead", "thread: u32, turn: u32", &fetches);
    module.procedure("start_filters", "at: Cursor", &starts);
    module.procedure("descend_filters", "turn: u32", &descents);
    let next = if kernel.has_helpers() { module.call("word_of_next", "run[0], thread, turn") } else { "0u".to_owned() };
    module.formula("follower", "(run: Run, thread: u32, turn: u32) -> u32", next);
}

/// Declares the function of a filter.
pub(super) fn declare(calls: &Calls, number: usize) {
    let (module, filter, name) = (calls.module, &calls.kernel.filters[number], name(number));
    let calls = &Calls { avoids_loops: true, ..Calls::new(module, calls.kernel, calls.behaviour) };
    let form = |name, exact| Form { calls, module, filter, name, exact };
    let (fast, exact, corner) =
        (form(name.clone(), false), form(format!("exact_{name}"), true), corner(module, filter));
    let (mut body, mut doubt) = (format!("var words: {};\n", fast.words_type(filter.lanes, filter.ty)), None);
    match &filter.core {
        Core::Stencil(stencil) => {
            let is_checked = fast.declare_stencil(stencil);
            line!(body, "words = {name}_results;");
            doubt = is_checked.then(|| format!("{name}_doubts != 0u"));
        }
        Core::Runs => {
            let is_checked = fast.declare_passes(filter.lanes);
            line!(body, "let results = {}({corner});", fast.last_pass());
            let results: Vec<_> = (0..filter.lanes * filter.group()).map(|own| format!("results[{own}]")).collect();
            line!(body, "words = {};", fast.packed(&results, filter.ty));
            doubt = is_checked.then(|| module.call("lasting_doubt", "0u, 1u") + " != 0u");
        }
        Core::Lanes => body += &exact.by_lanes(&corner),
    }
    if let Some(doubt) = doubt {
        line!(body, "if {doubt} {{\n{}}}", exact.by_lanes(&corner));
    }
    let signature = format!("(at: Cursor) -> {}", fast.words_type(filter.lanes, filter.ty));
    module.function(&name, signature, &body, "words");
}

impl Form<'_> {
    /// Declares the passes of one lane, and returns the loop that fills `words` with their results.
    fn by_lanes(&self, corner: &str) -> String {
        self.declare_passes(1);
        let Filter { lanes, ty, .. } = *self.filter;
        // A count that the compiler knew would let it unroll the loop.
        let mut lines =
            format!("for (var lane = 0u; lane < {}; lane++) {{\n", self.module.call("fence", format!("{lanes}u")));
        line!(lines, "let pixel = {}({corner} + vec4i(0, 0, 0, i32(lane)));", self.last_pass());
        lines + &self.replacing(lanes, ty, "lane") + "}\n"
    }

    /// Lines that put `pixel` in a variable one of the lanes of `words`.
    fn replacing(&self, lanes: usize, ty: Ty, lane: &str) -> String {
        let (group, mut lines) = (self.filter.group(), String::new());
        for word in 0..words_in(lanes * group, ty) {
            for channel in 0..group {
                let (value, place) = (format!("pixel[{channel}]"), format!("{lane} * {group}u + {channel}u"));
                let old = format!("words[{word}]");
                line!(lines, "{old} = {};", self.module.with_variable_lane(&old, word, &value, &place, ty));
            }
        }
        lines
    }

    /// Declares a routine, and returns whether it has checks.
    fn declare_routine(&self, part: &str, routine: &crate::gpu::plan::Routine) -> bool {
        routine::declare(self.calls, &format!("{}_{part}", self.name), routine, self.exact, false).is_checked
    }

    /// A call of a function in `shaders/` whose last parameter is the filter's first entry.
    fn call(&self, function: &str, arguments: &str) -> String {
        let entry = format!("{}u", self.filter.first_entry);
        self.module.call(function, if arguments.is_empty() { entry } else { format!("{arguments}, {entry}") })
    }

    fn source_type(&self) -> Ty {
        result_type(&self.filter.image.pixel, 0)
    }

    fn words_type(&self, lanes: usize, ty: Ty) -> String {
        self.module.array_type("u32", words_in(lanes * self.filter.group(), ty))
    }

    fn lanes_type(&self, lanes: usize, ty: Ty) -> String {
        self.module.array_type(lane_type(ty), lanes * self.filter.group())
    }

    /// The array of words that holds some elements.
    fn packed(&self, elements: &[String], ty: Ty) -> String {
        let insert = |word: String, (place, element): (usize, &String)| {
            self.module.call_for(ty, "inserted", format!("{word}, {element}, {place}u"))
        };
        let words = list(elements.chunks(4usize.div_ceil(ty.size())), |own| match ty.size() {
            8 => format!("{0}.x, {0}.y", own[0]),
            _ => own.iter().enumerate().skip(1).fold(own[0].clone(), insert),
        });
        format!("{}({words})", self.module.array_type("u32", words_in(elements.len(), ty)))
    }
}
