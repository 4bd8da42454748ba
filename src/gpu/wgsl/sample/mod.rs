//! Generates the function of a sample: it finds the taps, reads them, and calls the routines that combine them.
//!
//! Its usual form writes out every channel and every tap of a turn. Where floats are in software, a
//! compact form loops over channels and rows instead, so that each routine is compiled once. With a filled
//! border there is also an inner form, which tests no tap, for runs that lie well inside the image.

mod kept;

use smallvec::{SmallVec, smallvec};

use self::kept::Kept;
pub(super) use self::kept::{choices, declare_sweep_hooks, descents};
use super::{
    calls::{Calls, Effort},
    image::Reader,
    lanes::lane_type,
    line, list,
    routine::{self, Cost, result, result_type},
};
use crate::{
    base::dtype::Ty,
    fuse::Magnitude,
    gpu::plan::{MAX_UNROLLED, Routine, Sample, Taps},
    graph::{
        Func, Step,
        sampler::{COORDINATES, Extra, IMAGE},
    },
};

/// With more taps than this, over all channels, a sample's lanes take too long to compile unless they share a loop.
const MAX_UNROLLED_TAPS: usize = 32;

/// The functions that a sample has.
pub(super) struct Declared {
    name: String,
    /// Whether a step of it may set `doubtful`. It then has an exact form too.
    is_checked: bool,
    /// Present if its fast form takes its rows from those that a sweep keeps.
    kept: Option<Kept>,
    /// Whether a call may have the prefix `inner_`, where the same call with `is_inner_` is true.
    pub has_inner_form: bool,
    /// The steps that a call of it amounts to, when they are written out.
    pub steps: usize,
}

impl Declared {
    /// `args` are the steps of its inputs.
    pub fn call(&self, args: &[u8], exact: bool) -> (String, Effort) {
        let arguments = list(args, |arg| format!("v{arg}"));
        if self.kept.is_some() && !exact {
            let effort = if self.is_checked { Effort::Checked } else { Effort::Plain };
            return (format!("kept_{}(v{})", self.name, args[COORDINATES[0] - IMAGE]), effort);
        }
        match (self.is_checked, exact) {
            (true, true) => (format!("exact_{}({arguments})", self.name), Effort::Soft),
            (true, false) => (format!("{}({arguments})", self.name), Effort::Checked),
            (false, _) => (format!("{}({arguments})", self.name), Effort::Plain),
        }
    }
}

pub(super) fn declare(calls: &Calls, number: usize) -> Declared {
    let (kernel, name) = (calls.kernel, format!("sample{number}"));
    let sample = &kernel.samples[number];
    let form = |name, exact| Form { calls, sample, name, exact, is_inner: false, is_compact: false, is_checked: false };
    let mut fast = form(name.clone(), false);
    fast.declare();
    if fast.is_checked {
        form(format!("exact_{name}"), true).declare();
    }
    let steps = |routine: &Routine| routine.steps.iter().filter(|step| !step.args().is_empty()).count();
    let ([rows, columns], group) = (&sample.axes, sample.image.pixel.results.len());
    let of_line = columns.count * steps(&sample.image.pixel) + group * steps(&columns.combine);
    let written_out = rows.count * of_line + group * steps(&rows.combine) + steps(&rows.find) + steps(&columns.find);
    let loops = fast.is_compact || rows.has_turns || columns.has_turns;
    // Kept rows that slide share the code of one line.
    let when_kept = if rows.count > 2 { written_out - (rows.count - 1) * of_line } else { written_out };
    let is_short = (when_kept + kernel.steps.len()) * kernel.lanes <= MAX_UNROLLED;
    let kept = sample.kept_rows.filter(|_| is_short && !loops).map(|kept| fast.declare_kept(kept));
    let tests_taps = fast.is_filled() && rows.count > 1;
    // An inner form makes the shader too long for such a compiler, which then gives whole runs the border's value.
    let is_unsafe_to_unroll = tests_taps && calls.behaviour.inlines_little;
    let is_long = loops || is_unsafe_to_unroll || rows.count * columns.count * group > MAX_UNROLLED_TAPS;
    let steps = match kept {
        Some(_) => when_kept,
        None if is_long => MAX_UNROLLED,
        None => written_out,
    };
    let has_inner_form = tests_taps && !is_long;
    if has_inner_form {
        Form { is_inner: true, ..form(format!("inner_{name}"), false) }.declare();
        fast.declare_inner_test();
    }
    Declared { name, is_checked: fast.is_checked, kept, has_inner_form, steps }
}

/// One of the two functions of a sample. Those of its routines have its name as a prefix.
struct Form<'a> {
    calls: &'a Calls<'a>,
    sample: &'a Sample,
    name: String,
    exact: bool,
    is_inner: bool,
    is_compact: bool,
    is_checked: bool,
}

impl Form<'_> {
    fn declare(&mut self) {
        let sample = self.sample;
        for (axis, taps) in ["rows", "columns"].into_iter().zip(&sample.axes) {
            self.declare_routine(&format!("find_{axis}"), &taps.find);
            self.declare_routine(&format!("combine_{axis}"), &taps.combine);
        }
        self.declare_routine("pixel", &sample.image.pixel);
        if self.is_filled() {
            self.declare_routine("fill", &conversion(result_type(&sample.image.pixel, 0), total_type(&sample.axes[0])));
        }
        self.declare_line();
        self.declare_whole();
    }

    /// Whether it gives a tap outside the image another value.
    fn is_filled(&self) -> bool {
        self.sample.extra == Extra::Fill && !self.is_inner
    }

    /// What follows the name of a function of the sample's inputs.
    fn signature(&self, result: &str) -> String {
        let ([y, x], extras) = (self.sample.axes.each_ref().map(coordinate_type), self.extras_type());
        format!("(image: u32, channel: u32, y: {y}, x: {x}, extras: {extras}) -> {result}")
    }

    /// The lines after which `first` and `across` have what the first turns find.
    fn first_taps(&self) -> String {
        format!("let first = {0}_find_rows(y, 0u);\nlet across = {0}_find_columns(x, 0u);\n", self.name)
    }

    /// A test of where those taps lie.
    fn test_of_taps(&self, test: &str) -> String {
        let counts = list(&self.sample.axes, |taps| taps.count.to_string());
        self.calls
            .module
            .call(test, format!("{}, vec2u(first[0].x, across[0].x), vec2i({counts})", self.reader().params(0)))
    }

    fn declare_inner_test(&self) {
        let (name, test) = (format!("is_inner_{}", self.name), self.test_of_taps("are_all_inside"));
        self.calls.module.function(&name, self.signature("bool"), &self.first_taps(), test);
    }

    fn declare_routine(&mut self, name: &str, routine: &Routine) {
        let finds_taps = self.sample.axes.iter().any(|taps| std::ptr::eq(&taps.find, routine));
        let name = format!("{}_{name}", self.name);
        let Cost { is_checked, is_long } = routine::declare(self.calls, &name, routine, self.exact, finds_taps);
        self.is_checked |= is_checked;
        self.is_compact |= is_long;
    }

    /// The channels that one call of the line's function computes, as indices into a pixel.
    fn channels(&self) -> Vec<String> {
        let group = self.sample.image.pixel.results.len();
        if self.is_compact { vec!["wanted".to_owned()] } else { (0..group).map(|own| own.to_string()).collect() }
    }

    fn extras_type(&self) -> String {
        let ty = match self.sample.extra {
            Extra::Unused => Ty::U8,
            Extra::Fill => result_type(&self.sample.image.pixel, 0),
            Extra::Start => total_type(&self.sample.axes[0]),
        };
        self.calls.module.array_type(lane_type(ty), self.sample.image.pixel.results.len())
    }

    fn reader(&self) -> Reader<'_> {
        Reader { module: self.calls.module, image: &self.sample.image, is_line: false }
    }

    /// The function that gives the totals across one row. `first` is what the columns' first turn found.
    fn declare_line(&self) {
        let (module, columns, channels) = (self.calls.module, &self.sample.axes[1], self.channels());
        let reader = self.reader();
        let mut body = reader.starts("image, channel, row");
        let starts = vec![zero(total_type(columns)); channels.len()];
        let value = |tap: usize, channel: usize| {
            let own = result(&self.sample.image.pixel, &format!("tap{tap}[{}]", channels[channel]), 0);
            if !self.is_filled() {
                return own;
            }
            let is_inside = module.call("is_inside", format!("{}, row, found[{tap}].x", self.reader().params(0)));
            format!("select(extras[{}], {own}, {is_inside})", channels[channel])
        };
        let taps = reader.addresses(columns.count, |tap| format!("found[{tap}].x"))
            + &reader.read(columns.count)
            + &reader.pixels(columns.count, &format!("{}_pixel", self.name));
        body += &self.turns("columns", columns, "x", &starts, &taps, value);
        let found = module.array_type("vec2u", columns.find.results.len());
        let (coordinate, totals) = (coordinate_type(columns), self.totals_type(columns));
        let parameters = format!("image: u32, channel: u32, wanted: u32, row: u32, x: {coordinate}, first: {found}");
        module.function(
            &format!("{}_line", self.name),
            format!("({parameters}, extras: {}) -> {totals}", self.extras_type()),
            &body,
            format!("{totals}({})", list(0..channels.len(), |channel| format!("total{channel}"))),
        );
    }

    fn totals_type(&self, taps: &Taps) -> String {
        self.calls.module.array_type(lane_type(total_type(taps)), self.channels().len())
    }

    /// The lines after which `total0`, `total1`... hold the totals of an axis. Each turn has `found`, runs
    /// `reads`, and combines the `value` of each tap and channel. The first turn's taps are in `first`.
    fn turns(
        &self,
        axis: &str,
        taps: &Taps,
        coordinate: &str,
        starts: &[String],
        reads: &str,
        value: impl Fn(usize, usize) -> String,
    ) -> String {
        let (name, results) = (&self.name, taps.find.results.len());
        let combined = |channel: usize| {
            let values = (0..taps.count).map(|tap| value(tap, channel));
            let weights = taps.count..results - usize::from(taps.has_turns);
            let weights = weights.map(|weight| result(&taps.find, &format!("found[{weight}]"), weight));
            let arguments = values.chain(weights).chain(taps.has_turns.then(|| format!("total{channel}")));
            result(&taps.combine, &format!("{name}_combine_{axis}({})[0]", list(arguments, |own| own)), 0)
        };
        let mut lines = String::new();
        if !taps.has_turns {
            line!(lines, "let found = first;\n{}", reads.trim_end());
            (0..starts.len()).for_each(|channel| line!(lines, "let total{channel} = {};", combined(channel)));
            return lines;
        }
        starts.iter().enumerate().for_each(|(channel, start)| line!(lines, "var total{channel} = {start};"));
        line!(lines, "for (var turn = 0u; turn < first[{}].x; turn++) {{", results - 1);
        line!(lines, "let found = {name}_find_{axis}({coordinate}, turn);\n{}", reads.trim_end());
        (0..starts.len()).for_each(|channel| line!(lines, "total{channel} = {};", combined(channel)));
        lines + "}\n"
    }

    /// The function that a kernel's step calls.
    fn declare_whole(&self) {
        let (module, sample, name) = (self.calls.module, self.sample, &self.name);
        let ([rows, columns], group, channels) = (&sample.axes, sample.image.pixel.results.len(), self.channels());
        let pixel = module.array_type(lane_type(total_type(rows)), group);
        let mut body = format!("var pixel: {pixel};\n");
        body += &self.first_taps();
        if let Some(low) = sample.served {
            let bounds = format!("params.data[{low}], params.data[{}]", low + 1);
            let is_served = module.call("is_served", format!("{bounds}, vec3u(image, first[0].x, across[0].x)"));
            line!(body, "if !{is_served} {{ return pixel; }}");
        }
        // A single tap needs no more than its own test.
        if self.is_filled() && rows.count > 1 {
            let filled = list(0..group, |own| result(&rows.combine, &format!("{name}_fill(extras[{own}])[0]"), 0));
            line!(body, "if !{} {{ return {pixel}({filled}); }}", self.test_of_taps("is_any_inside"));
        }
        // Channels that share their taps are loads of their own.
        let (channel, wanted) =
            (if group == 1 { "channel" } else { "0u" }, if self.is_compact { "wanted" } else { "0u" });
        let line_at = |tap: &str| format!("{name}_line(image, {channel}, {wanted}, found[{tap}].x, x, across, extras)");
        // A count that the compiler knew would let it unroll a loop.
        let hidden = |count: usize| module.call("fence", format!("{count}u"));
        let reads = if self.is_compact {
            let lines = format!("var lines: array<{}, {}>;", self.totals_type(columns), rows.count);
            let each = format!("for (var tap = 0u; tap < {}; tap++)", hidden(rows.count));
            format!("{lines}\n{each} {{ lines[tap] = {}; }}", line_at("tap"))
        } else {
            (0..rows.count).map(|tap| format!("let line{tap} = {};\n", line_at(&tap.to_string()))).collect()
        };
        let start = |channel: &String| match sample.extra {
            Extra::Start => format!("extras[{channel}]"),
            Extra::Unused | Extra::Fill => zero(total_type(rows)),
        };
        let value =
            |tap, channel| if self.is_compact { format!("lines[{tap}][0]") } else { format!("line{tap}[{channel}]") };
        let mut totals = self.turns("rows", rows, "y", &channels.iter().map(start).collect::<Vec<_>>(), &reads, value);
        channels.iter().enumerate().for_each(|(total, channel)| line!(totals, "pixel[{channel}] = total{total};"));
        if self.is_compact {
            totals = format!("for (var wanted = 0u; wanted < {}; wanted++) {{\n{totals}}}\n", hidden(group));
        }
        module.function(name, self.signature(&pixel), &(body + &totals), "pixel");
    }
}

/// The routine that gives its input as another type.
fn conversion(from: Ty, to: Ty) -> Routine {
    let cast = (from != to).then(|| Step::new(Func::Cast, to, &[0]));
    let steps: SmallVec<_> = [Step::new(Func::Input(0), from, &[])].into_iter().chain(cast).collect();
    let (magnitudes, results) = (smallvec![Magnitude::Unknown; steps.len()], vec![steps.len() as u8 - 1]);
    Routine { steps, magnitudes, results, first_constant: 0 }
}

fn total_type(taps: &Taps) -> Ty {
    result_type(&taps.combine, 0)
}

fn coordinate_type(taps: &Taps) -> &'static str {
    lane_type(taps.find.steps[0].ty)
}

/// The lane that a sum starts from.
fn zero(ty: Ty) -> String {
    let bits = ty.encode(-0.0);
    if ty.size() == 8 { format!("vec2u(0u, {:#x}u)", bits >> 32) } else { format!("{bits:#x}u") }
}
