//! Generates the form of a sample that keeps its totals across rows from one turn of a sweep to the next.
//!
//! When an image is enlarged, most rows of the result then need no new row of the source, or just one.

use super::{Form, coordinate_type, result, total_type};
use crate::{
    gpu::{
        plan::KeptRows,
        wgsl::{calls::Calls, lanes::lane_type, line, list, reads::Reads},
    },
    graph::{
        Func,
        sampler::{CHANNEL, COORDINATES, IMAGE},
    },
};

/// The functions that a sample has if it keeps its rows.
#[derive(Clone, Copy)]
pub(super) struct Kept {
    /// The kernel's step that calls it.
    step: usize,
    /// The taps of its rows.
    rows: usize,
    fetches_ahead: bool,
}

impl Form<'_> {
    /// Declares what is kept, the function that brings it up to date, and the one that a lane then calls.
    pub(super) fn declare_kept(&self, KeptRows { step, are_reversed }: KeptRows) -> Kept {
        let (module, kernel, [rows, columns]) = (self.calls.module, self.calls.kernel, &self.sample.axes);
        let of_lane = module.array_type(&self.totals_type(columns), rows.count);
        self.declare_private(
            "columns",
            module.array_type(&module.array_type("vec2u", columns.find.results.len()), kernel.lanes),
        );
        // The image and channel, which no compiler can know to be the same in every row.
        self.declare_private("plane", "vec2u".to_owned());
        self.declare_private("rows", module.array_type("u32", rows.count));
        self.declare_private("lines", module.array_type(&of_lane, kernel.lanes));
        self.declare_private("own_lines", of_lane);
        let downwards: Vec<_> = if are_reversed { (0..rows.count).rev().collect() } else { (0..rows.count).collect() };
        let descent = if rows.count <= 2 { self.descent_by_taps(&downwards) } else { self.sliding_descent(&downwards) };
        self.declare_for_row("descend", &(descent + &self.doubting("keep_doubt")));
        self.declare_kept_lane();
        // A kernel with more arithmetic hides the wait for memory anyway.
        let fetches_ahead =
            rows.count == 2 && self.sample.image.windows.len() == 1 && !self.is_checked && kernel.entries.is_none();
        if fetches_ahead {
            self.declare_fetch();
        }
        Kept { step, rows: rows.count, fetches_ahead }
    }

    fn declare_private(&self, part: &str, ty: String) {
        let name = format!("{}_{part}", self.name);
        self.calls.module.declare(&name, format!("var<private> {name}: {ty};"));
    }

    /// Declares a function of a row's coordinate, whose lines have its taps in `found`.
    fn declare_for_row(&self, part: &str, lines: &str) {
        let (name, y) = (&self.name, coordinate_type(&self.sample.axes[0]));
        let plane = format!("let image = {name}_plane.x;\nlet channel = {name}_plane.y;");
        let body = format!("{plane}\nlet found = {name}_find_rows(y, 0u);\n{lines}");
        self.calls.module.procedure(&format!("{name}_{part}"), &format!("y: {y}"), &body);
    }

    /// A statement that calls a function on `doubtful`, if a step can set that.
    fn doubting(&self, function: &str) -> String {
        if self.is_checked { self.calls.module.call(function, "") + ";\n" } else { String::new() }
    }

    /// Statements that give a tap the totals of another.
    fn copied(&self, tap: usize, other: usize) -> String {
        let (name, lanes) = (&self.name, 0..self.calls.kernel.lanes);
        lanes.map(|lane| format!("{name}_lines[{lane}][{tap}] = {name}_lines[{lane}][{other}];\n")).collect()
    }

    /// Statements that give a tap the totals of a row of the source.
    fn fresh(&self, tap: usize, row: &str) -> String {
        let (name, x, extras) = (&self.name, coordinate_type(&self.sample.axes[1]), self.extras_type());
        let line = |lane| format!("{name}_line(image, channel, 0u, {row}, {x}(), {name}_columns[{lane}], {extras}())");
        (0..self.calls.kernel.lanes).map(|lane| format!("{name}_lines[{lane}][{tap}] = {};\n", line(lane))).collect()
    }

    /// A tap's row is often the one that it had before, or one that a neighbouring tap has.
    fn descent_by_taps(&self, downwards: &[usize]) -> String {
        let (name, mut body) = (&self.name, String::new());
        for (place, &tap) in downwards.iter().enumerate() {
            let row = format!("found[{tap}].x");
            line!(body, "if {row} != {name}_rows[{tap}] {{");
            if let Some(&other) = downwards.get(place + 1).or(downwards[..place].last()) {
                line!(body, "if {row} == {name}_rows[{other}] {{\n{}}} else", self.copied(tap, other));
            }
            line!(body, "{{\n{}}}\n{name}_rows[{tap}] = {row};\n}}", self.fresh(tap, &row));
        }
        body
    }

    /// Many taps share the code that reads a row. The kept rows move up one at a time, until all are in place.
    fn sliding_descent(&self, downwards: &[usize]) -> String {
        let (name, taps) = (&self.name, downwards.len());
        let mut body = "var place = 0u;\n".to_owned();
        for reused in 1..=taps {
            let pairs = downwards.iter().zip(&downwards[taps - reused..]);
            let tests: Vec<_> = pairs.map(|(new, old)| format!("(found[{new}].x == {name}_rows[{old}])")).collect();
            line!(body, "place = select(place, {reused}u, {});", tests.join(" & "));
        }
        line!(body, "for (; place < {taps}u; place++) {{\nvar row = 0u;");
        for (place, tap) in downwards.iter().enumerate() {
            line!(body, "row = select(row, found[{tap}].x, place == {place}u);");
        }
        downwards.windows(2).for_each(|pair| body += &self.copied(pair[0], pair[1]));
        line!(body, "{}}}", self.fresh(downwards[taps - 1], "row"));
        (0..taps).for_each(|tap| line!(body, "{name}_rows[{tap}] = found[{tap}].x;"));
        body
    }

    /// Reads one word of each of a row's taps, which brings what lies around it into the cache.
    fn declare_fetch(&self) {
        let (module, name, window) = (self.calls.module, &self.name, self.reader().params(0));
        let ([paired_rows, paired_columns], taps) = (self.sample.image.is_paired, self.sample.axes[0].count);
        self.declare_private("ahead", module.array_type("u32", taps));
        let column = module.call("column_address", format!("{window}, {name}_columns[0][0].x, {paired_columns}"));
        let mut body = String::new();
        for tap in 0..taps {
            let row = module.call("row_address", format!("{window}, image, channel, found[{tap}].x, {paired_rows}"));
            let word = module.call("tap_word", format!("{window}, {row} + {column}, 0u"));
            line!(body, "{};", module.call("use_fetched", format!("{name}_ahead[{tap}]")));
            line!(body, "{name}_ahead[{tap}] = source{}_word({word});", self.sample.image.windows[0].binding);
        }
        self.declare_for_row("fetch", &body);
    }

    fn declare_kept_lane(&self) {
        let (module, name, rows, group) =
            (self.calls.module, &self.name, &self.sample.axes[0], self.sample.image.pixel.results.len());
        let total = |channel: usize| {
            let values = (0..rows.count).map(|tap| format!("{name}_own_lines[{tap}][{channel}]"));
            let weights =
                (rows.count..rows.find.results.len()).map(|own| result(&rows.find, &format!("found[{own}]"), own));
            result(&rows.combine, &format!("{name}_combine_rows({})[0]", list(values.chain(weights), |own| own)), 0)
        };
        let pixel = module.array_type(lane_type(total_type(rows)), group);
        module.function(
            &format!("kept_{name}"),
            format!("(y: {}) -> {pixel}", coordinate_type(rows)),
            &format!("let found = {name}_find_rows(y, 0u);\n{}", self.doubting("recall_doubt")),
            format!("{pixel}({})", list(0..group, total)),
        );
    }
}

/// Each sample that keeps its rows, and its name.
fn keeping<'a>(calls: &'a Calls) -> impl Iterator<Item = (&'a str, Kept)> {
    calls.samples.iter().filter_map(|sample| Some((sample.name.as_str(), sample.kept?)))
}

impl Kept {
    /// A lane of one of its inputs, which is a load or a constant.
    fn input(self, calls: &Calls, reads: &Reads, input: usize, lane: usize) -> String {
        let arg = calls.kernel.steps[self.step].args()[input - IMAGE];
        match calls.kernel.steps[usize::from(arg)].func {
            Func::Input(load) => calls.module.lane_of(&reads.loads[usize::from(load)], lane, calls.ty(arg)),
            _ => calls.lane(arg.into(), true).0,
        }
    }

    /// A statement that calls one of its functions of a row.
    fn call_for_row(self, calls: &Calls, reads: &Reads, function: String) -> String {
        format!("{function}({});\n", self.input(calls, reads, COORDINATES[0], 0))
    }
}

/// Declares `start_sweep`, which finds the taps of each lane's columns and marks every row as unknown, and
/// `fetch_ahead`. Each makes all the kernel's reads, of which the compiler drops those that it does not need.
pub(in crate::gpu::wgsl) fn declare_sweep_hooks(calls: &Calls, reads: &Reads) {
    let (mut start, mut fetches) = (String::new(), String::new());
    for (name, kept) in keeping(calls) {
        for lane in 0..calls.kernel.lanes {
            line!(
                start,
                "{name}_columns[{lane}] = {name}_find_columns({}, 0u);",
                kept.input(calls, reads, COORDINATES[1], lane)
            );
        }
        line!(start, "{name}_plane = vec2u({});", list([IMAGE, CHANNEL], |input| kept.input(calls, reads, input, 0)));
        (0..kept.rows).for_each(|tap| line!(start, "{name}_rows[{tap}] = {};", calls.module.need("NO_ROW")));
        fetches.extend(kept.fetches_ahead.then(|| kept.call_for_row(calls, reads, format!("{name}_fetch"))));
    }
    for (name, lines) in [("start_sweep", start), ("fetch_ahead", fetches)] {
        let reading = if lines.is_empty() { "" } else { &reads.code };
        calls.module.procedure(name, "at: Cursor", &format!("{reading}{lines}"));
    }
}

/// The lines of `evaluate` that bring the kept rows up to date.
pub(in crate::gpu::wgsl) fn descents(calls: &Calls, reads: &Reads) -> String {
    keeping(calls).map(|(name, kept)| kept.call_for_row(calls, reads, format!("{name}_descend"))).collect()
}

/// The lines that precede the call of a lane's function.
pub(in crate::gpu::wgsl) fn choices(calls: &Calls, lane: &str) -> String {
    keeping(calls).map(|(name, _)| format!("{name}_own_lines = {name}_lines[{lane}];\n")).collect()
}
