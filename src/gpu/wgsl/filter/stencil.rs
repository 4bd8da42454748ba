//! Generates a filter's stencil, which takes one new line of the source in each turn of a sweep.
//!
//! Each step is written out once for every column that needs it. What a step had a row earlier stays in a
//! register.

use super::Form;
use crate::{
    gpu::{
        plan::{Stencil, columns_needed, same_as},
        wgsl::{
            calls::{Calls, Effort},
            lanes::{lane_type, words_in},
            line,
            routine::kernel_of,
        },
    },
    graph::{Func, Step, ancestors},
};

impl Form<'_> {
    /// Declares `start`, which takes the place of the first tap; `descend`, which leaves the next row in `results`;
    /// `fetch_ahead`; and `fetched`, a word that depends on every read of `fetch_ahead`. Returns whether the stencil
    /// has checks, in which case it also declares `doubts`.
    pub(super) fn declare_stencil(&self, stencil: &Stencil) -> bool {
        let (module, name, &Stencil { depth, width, spacing, .. }) = (self.module, &self.name, stencil);
        let count = self.filter.lanes + (width - 1) * spacing;
        // A window of one column is the same for any channels.
        let has_checked_source = self.declare_tap((width > 1).then_some(spacing));
        self.declare_line(count);
        let place = self.declare_private("place", "vec4i");
        let has_running_sum = stencil.routine.steps.iter().any(|step| step.func == Func::ColumnSum);
        let mut start = format!("{place} = {};\n", self.call("first_line", "corner"));
        let (mut body, mut fetches) = (format!("let entering = {};\n", self.call("row_read", &place)), String::new());
        let mut fetched = "0u".to_owned();
        for number in 0..depth + usize::from(has_running_sum) {
            let image = self.declare_private(&format!("image{number}"), "vec2i");
            line!(start, "{image} = {};", self.image_of(&format!("{place} + vec4i(0, {}, 0, 0)", number % depth)));
            let (own, read) = match number < depth {
                true => (place.clone(), "entering".to_owned()),
                false => {
                    let leaving = self.call("leaving_place", &place);
                    (leaving.clone(), self.call("row_read", &leaving))
                }
            };
            line!(
                body,
                "let line{number} = {name}_line({}, {place}.w);",
                module.call("row_of", format!("{image}, {read}"))
            );
            let (addresses, reads) = self.fetching(count, &image, &own);
            line!(fetches, "{{\n{addresses}");
            for (word, read) in reads.into_iter().enumerate() {
                let ahead = self.declare_private(&format!("ahead{number}_{word}"), "u32");
                line!(fetches, "{ahead} = {read};");
                fetched += &format!(" ^ {ahead}");
            }
            line!(fetches, "}}");
        }
        module.procedure(&format!("{name}_start"), "corner: vec4i", &start);
        module.procedure(&format!("{name}_fetch_ahead"), "", &fetches);
        module.formula(&format!("{name}_fetched"), "() -> u32", fetched);

        let (steps, results, has_checked_steps) = self.steps(stencil, count);
        line!(body, "{place}.z++;\n{steps}");
        let is_checked = has_checked_source || has_checked_steps;
        if is_checked {
            let (doubts, height) = (self.declare_private("doubts", "u32"), self.call("height_of", ""));
            line!(body, "{doubts} = {};", module.call("lasting_doubt", format!("{doubts}, {height}")));
        }
        let words = self.declare_private("results", &self.words_type(self.filter.lanes, self.filter.ty));
        line!(body, "{words} = {};", self.packed(&results, self.filter.ty));
        module.procedure(&format!("{name}_descend"), "turn: u32", &body);
        is_checked
    }

    /// Declares a variable of the invocation, and returns its name.
    fn declare_private(&self, part: &str, ty: &str) -> String {
        let name = format!("{}_{part}", self.name);
        self.module.declare(&name, format!("var<private> {name}: {ty};"));
        name
    }

    /// The code that follows `line0`, `line1`... of `count` taps; its results; and whether it has checks.
    fn steps(&self, stencil: &Stencil, count: usize) -> (String, Vec<String>, bool) {
        let (module, own, steps) = (self.module, kernel_of(&stencil.routine), &stencil.routine.steps);
        let calls = Calls {
            routine: Some(stencil.routine.first_constant),
            is_stencil: true,
            ..Calls::new(module, &own, self.calls.behaviour)
        };
        let words_of = |input: &Step| {
            let Func::Input(image) = input.func else { unreachable!("only a line has words") };
            (0..words_in(count, input.ty)).map(|word| format!("line{image}[{word}]")).collect::<Vec<_>>()
        };
        let name_of = |step, column| value_name(steps, step, column, stencil.spacing);
        let (mut code, mut is_checked) = (String::new(), false);
        let needed = columns_needed(steps, self.filter.lanes, stencil.spacing);
        for (index, is_keeping) in schedule(steps) {
            let (step, columns) = (&steps[index], &needed[index]);
            let arg = || usize::from(step.args()[0]);
            for &column in columns.iter().take(if is_uniform(step) { 1 } else { usize::MAX }) {
                let name = name_of(index, column);
                match step.func {
                    Func::Right(_) | Func::Either => {}
                    Func::Bitcast if steps[arg()].ty == step.ty => {
                        line!(code, "let {name} = {};", name_of(arg(), column))
                    }
                    Func::Input(_) => line!(code, "let {name} = {};", module.lane_of(&words_of(step), column, step.ty)),
                    Func::Word => {
                        let words = words_of(&steps[arg()]);
                        let (own, next) = (&words[column / 4], words.get(column / 4 + 1).map_or("0u", String::as_str));
                        line!(code, "let {name} = {};", module.funnel(own, next, &(column % 4).to_string()));
                    }
                    Func::ColumnSum => {
                        let (ty, kept) = (steps[arg()].ty, self.declare_private(&name, "u32"));
                        let left = |word| self.call("leaving_word", &format!("line1[{word}], turn"));
                        let left = module.lane_of(&(0..words_in(count, ty)).map(left).collect::<Vec<_>>(), column, ty);
                        line!(code, "{kept} += {} - {left};\nlet {name} = {kept};", name_of(arg(), column));
                    }
                    Func::Up if is_keeping => line!(code, "{}_{name} = {};", self.name, name_of(arg(), column)),
                    Func::Up => line!(code, "let {name} = {};", self.declare_private(&name, lane_type(step.ty))),
                    _ => {
                        let (call, effort) = calls.lane(index, false);
                        is_checked |= effort == Effort::Checked;
                        line!(code, "let {name} = {};", renamed(&call, |operand| name_of(operand, column)));
                    }
                }
            }
        }
        (code, (0..self.filter.lanes).map(|lane| name_of(steps.len() - 1, lane)).collect(), is_checked)
    }
}

/// The order of the steps. Each [`Func::Up`] comes twice: to give its old value, and then to keep a new one. What
/// takes the old value comes before what makes the new, so that one register serves both.
fn schedule(steps: &[Step]) -> Vec<(usize, bool)> {
    let ups: Vec<_> = (0..steps.len()).rev().filter(|&index| steps[index].func == Func::Up).collect();
    let mut order: Vec<_> = ups.iter().map(|&up| (up, false)).collect();
    for up in [None].into_iter().chain(ups.into_iter().map(Some)) {
        let root = up.map_or(steps.len() - 1, |up| steps[up].args()[0].into());
        let mut missing = ancestors(steps, root, |index| steps[index].func != Func::Up);
        missing.retain(|&index| !order.contains(&(index, false)));
        order.extend(missing.into_iter().map(|index| (index, false)).chain(up.map(|up| (up, true))));
    }
    order
}

/// Whether a step is the same in every column.
fn is_uniform(step: &Step) -> bool {
    matches!(step.func, Func::Const(_) | Func::Literal(_))
}

fn value_name(steps: &[Step], step: usize, column: usize, spacing: usize) -> String {
    match same_as(&steps[step], column, spacing) {
        Some((other, column)) => value_name(steps, other, column, spacing),
        None if is_uniform(&steps[step]) => format!("v{step}"),
        None => format!("v{step}_{column}"),
    }
}

/// A call with other names for the steps `v0`, `v1`...
fn renamed(call: &str, name_of: impl Fn(usize) -> String) -> String {
    let is_separator = |c: char| !c.is_alphanumeric() && c != '_';
    let rename = |piece: &str| {
        let (word, rest) = piece.split_at(piece.trim_end_matches(is_separator).len());
        word.strip_prefix('v').and_then(|step| step.parse().ok()).map_or_else(|| word.to_owned(), &name_of) + rest
    };
    call.split_inclusive(is_separator).map(rename).collect()
}
