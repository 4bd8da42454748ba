//! Writes out a stencil's steps, each once for every column that needs it. What a step had a row earlier stays in a
//! register.

use super::Form;
use crate::{
    base::dtype::Ty,
    gpu::{
        plan::{Columns, Held, Stencil},
        wgsl::{
            calls::{Calls, Effort},
            lanes::{lane_type, words_in},
            line, list,
            routine::kernel_of,
        },
    },
    graph::{Func, Step, ancestors},
};

struct Writer<'a> {
    form: &'a Form<'a>,
    calls: Calls<'a>,
    columns: Columns<'a>,
    stencil: &'a Stencil,
    /// The taps of a line.
    count: usize,
}

/// The parts of a turn, in their order.
#[derive(Default)]
pub(super) struct Code {
    /// What running sums take of the line that leaves them.
    pub leaving: String,
    /// What both of the next two need.
    pub shared: String,
    /// What only the results need, and the array of words that holds those.
    pub giving: String,
    pub results: String,
    /// What only later rows need.
    pub keeping: String,
    pub is_checked: bool,
}

impl Form<'_> {
    /// The code that follows `line0`, `line1`... of `count` taps.
    pub(super) fn steps(&self, stencil: &Stencil, count: usize) -> Code {
        let (own, steps) = (kernel_of(&stencil.routine), &stencil.routine.steps);
        let calls = Calls {
            routine: Some(stencil.routine.first_constant),
            is_stencil: true,
            ..Calls::new(self.module, &own, self.calls.behaviour)
        };
        let columns = Columns { steps, held: &stencil.held, lanes: self.filter.lanes, spacing: stencil.spacing };
        let (needed, writer) = (columns.needed(), Writer { form: self, calls, columns, stencil, count });
        let mut code = Code { results: writer.results(), ..Code::default() };
        for (index, part) in schedule(steps) {
            let (step, held) = (&steps[index], stencil.held[index]);
            let lines = match part {
                Part::Shared => &mut code.shared,
                Part::Giving => &mut code.giving,
                Part::Keeping => &mut code.keeping,
            };
            for &column in needed[index].iter().take(if held == Held::Uniform { 1 } else { usize::MAX }) {
                let name = writer.name(index, column);
                let arg = || writer.value(step.args()[0].into(), column, held);
                match step.func {
                    Func::Right(_) | Func::Either => {}
                    Func::ColumnSum => {
                        let kept = self.declare_private(&name, "u32");
                        line!(code.leaving, "{kept} -= {};", writer.tap(step.args()[0].into(), column, held, 0));
                        line!(lines, "{kept} += {};\nlet {name} = {kept};", arg());
                    }
                    Func::Up if part == Part::Keeping => line!(lines, "{}_{name} = {};", self.name, arg()),
                    Func::Up => line!(lines, "let {name} = {};", self.declare_private(&name, lane_type(step.ty))),
                    _ => {
                        let (value, effort) = writer.formula(index, column);
                        code.is_checked |= effort == Effort::Checked;
                        line!(lines, "let {name} = {value};");
                    }
                }
            }
        }
        code
    }
}

impl Writer<'_> {
    fn name(&self, step: usize, column: usize) -> String {
        if self.stencil.held[step] == Held::Uniform { format!("v{step}") } else { format!("v{step}_{column}") }
    }

    /// A step at a column, as another step wants to have it.
    fn value(&self, step: usize, column: usize, wanted: Held) -> String {
        let (module, held) = (self.form.module, self.stencil.held[step]);
        let entry = |number: u8| format!("params.data[{}]", self.stencil.routine.first_constant + usize::from(number));
        match (self.columns.steps[step].func, held, wanted) {
            (Func::Const(number), _, Held::Float) => entry(number) + ".z",
            (Func::Const(number), _, Held::Pair) => entry(number) + ".w",
            (_, Held::Uniform, Held::Pair) => self.joined([0; 2].map(|half| (format!("v{step}"), half))),
            (_, Held::Uniform | Held::Lane | Held::Pair, Held::Float) => {
                module.call("float_of_whole", self.value(step, column, Held::Lane))
            }
            (_, Held::Float, Held::Lane) => module.call("whole_of_float", self.value(step, column, held)),
            (_, Held::Pair, Held::Lane) => {
                let (first, half) = self.columns.pair_of(column);
                module.call("half_of", format!("{}, {half}u", self.plain_pair(step, first)))
            }
            _ => match self.columns.same_as(step, column) {
                Some((other, column)) => self.value(other, column, wanted),
                None => self.name(step, column),
            },
        }
    }

    /// The word that has one half of each of two others.
    fn joined(&self, [(first, half), (second, other)]: [(String, usize); 2]) -> String {
        self.form.module.call(["with_low_half", "with_high_half"][other], format!("{first}, {half}u, {second}"))
    }

    /// Whether its pairs are those that `comparable` makes.
    fn compares_pairs(&self) -> bool {
        let mut steps = self.columns.steps.iter().zip(&self.stencil.held);
        steps.any(|(step, &held)| held == Held::Pair && matches!(step.func, Func::Min | Func::Max))
    }

    /// A step's pair, with nothing but its two integers.
    fn plain_pair(&self, step: usize, column: usize) -> String {
        let pair = self.value(step, column, Held::Pair);
        if self.compares_pairs() { self.form.module.call("byte_of_each", format!("{pair}, 0u")) } else { pair }
    }

    /// A word of the line of some number, whose taps are those of an input. Zeros lie beyond it.
    fn word(&self, input: usize, line: usize, word: usize) -> String {
        let is_read = word < words_in(self.count, self.columns.steps[input].ty);
        if is_read { format!("line{line}[{word}]") } else { "0u".to_owned() }
    }

    /// A tap of such a line, or a pair of them.
    fn tap(&self, input: usize, column: usize, held: Held, line: usize) -> String {
        let (module, ty) = (self.form.module, self.columns.steps[input].ty);
        let word = |word: usize| self.word(input, line, word);
        if held != Held::Pair {
            return module.lane_of(&(0..words_in(self.count, ty)).map(word).collect::<Vec<_>>(), column, ty);
        }
        let halves = self.joined([column, column + self.columns.apart()].map(|own| (word(own / 4), own / 2 % 2)));
        let pair = module.call("byte_of_each", format!("{halves}, {}u", column % 2));
        if self.compares_pairs() { module.call("comparable", pair) } else { pair }
    }

    /// A step that keeps nothing from row to row.
    fn formula(&self, index: usize, column: usize) -> (String, Effort) {
        let (module, step, held) = (self.form.module, &self.columns.steps[index], self.stencil.held[index]);
        let place = |number: usize| usize::from(step.args()[number]);
        let arg = |number: usize| {
            // A pair's weight serves both its halves as it is.
            let is_weight = number == 1 && matches!(step.func, Func::WrappingMultiply | Func::MultiplyAdd);
            self.value(place(number), column, if is_weight && held == Held::Pair { Held::Lane } else { held })
        };
        let call = |function: &str| module.call(function, list(0..step.args().len(), arg));
        let value = match (step.func, held) {
            (Func::Input(line), _) => self.tap(index, column, held, line.into()),
            (Func::Word, _) => {
                let Func::Input(line) = self.columns.steps[place(0)].func else {
                    unreachable!("only a line has words")
                };
                let [own, next] = [0, 1].map(|word| self.word(place(0), line.into(), column / 4 + word));
                module.funnel(&own, &next, &(column % 4).to_string())
            }
            (Func::Bitcast, _) if self.columns.steps[place(0)].ty == step.ty => arg(0),
            (Func::Bitcast | Func::Cast, Held::Pair) => arg(0),
            (Func::Byte(_), Held::Pair) => module.call("byte_of_each", format!("{}, 1u", arg(0))),
            (Func::Min, Held::Pair) => call("min_of_each"),
            (Func::Max, Held::Pair) => call("max_of_each"),
            (Func::WrappingAdd, Held::Pair) => call("wrapping_add32"),
            (Func::WrappingMultiply, Held::Pair) => call("wrapping_multiply32"),
            (Func::MultiplyAdd, Held::Pair) => call("multiply_add"),
            (Func::WrappingMultiply, Held::Float) => call("multiply_wholes"),
            (Func::MultiplyAdd, Held::Float) => call("multiply_add_wholes"),
            _ => {
                let (call, effort) = self.calls.lane(index, false);
                return (renamed(&call, |operand| self.value(operand, column, Held::Lane)), effort);
            }
        };
        (value, Effort::Plain)
    }

    /// The array of words that holds the last step's lanes.
    fn results(&self) -> String {
        let (form, module, last) = (self.form, self.form.module, self.columns.steps.len() - 1);
        let (lanes, ty) = (form.filter.lanes, form.filter.ty);
        if (self.stencil.held[last], ty) != (Held::Pair, Ty::U8) {
            return form.packed(&(0..lanes).map(|lane| self.value(last, lane, Held::Lane)).collect::<Vec<_>>(), ty);
        }
        let two_lanes = |lane: usize| {
            let (first, half) = self.columns.pair_of(lane);
            let both = module.call("bytes_of_each", list([first, first + 1], |own| self.plain_pair(last, own)));
            (both, half)
        };
        let words = list(0..words_in(lanes, ty), |word| self.joined([4 * word, 4 * word + 2].map(two_lanes)));
        format!("{}({words})", form.words_type(lanes, ty))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Shared,
    Giving,
    Keeping,
}

/// The order of the steps. Each [`Func::Up`] comes twice: to give its old value, and then to keep a new one. What
/// takes the old value comes before what makes the new, so that one register serves both.
fn schedule(steps: &[Step]) -> Vec<(usize, Part)> {
    let of_func = |func: Func| (0..steps.len()).rev().filter(move |&index| steps[index].func == func);
    let needs = |root: usize| {
        let all = ancestors(steps, root, |index| steps[index].func != Func::Up);
        all.into_iter().filter(|&index| steps[index].func != Func::Up)
    };
    let operand = |up: usize| usize::from(steps[up].args()[0]);
    let lasting: Vec<_> = of_func(Func::Up).map(operand).chain(of_func(Func::ColumnSum)).flat_map(needs).collect();
    let mut order: Vec<_> = of_func(Func::Up).map(|up| (up, Part::Shared)).collect();
    let part = |index: usize| if lasting.contains(&index) { Part::Shared } else { Part::Giving };
    order.extend(needs(steps.len() - 1).map(|index| (index, part(index))));
    for up in of_func(Func::Up) {
        let missing: Vec<_> = needs(operand(up)).filter(|&index| order.iter().all(|own| own.0 != index)).collect();
        order.extend(missing.into_iter().chain([up]).map(|index| (index, Part::Keeping)));
    }
    order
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
