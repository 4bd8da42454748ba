//! Generates a filter's passes: each is a loop over turns, which calls the pass before it for its taps.

use super::Form;
use crate::gpu::{
    plan::{Pass, Routine},
    wgsl::{
        lanes::words_in,
        line, list,
        routine::{result, result_type},
    },
};

impl Form<'_> {
    /// The function that gives the results of some lanes, from the place of their first tap.
    pub(super) fn last_pass(&self) -> String {
        format!("{}_pass{}", self.name, self.filter.passes.len())
    }

    /// Declares it, and returns whether it has checks.
    pub(super) fn declare_passes(&self, lanes: usize) -> bool {
        let mut is_checked = self.declare_tap(None);
        self.declare_taps(lanes);
        for (number, pass) in (1..).zip(&self.filter.passes) {
            for (part, routine) in ["start", "step", "renew", "close"].into_iter().zip(&pass.routines) {
                is_checked |= self.declare_routine(&format!("{part}{number}"), routine);
            }
            self.declare_pass(number, pass, lanes);
        }
        is_checked
    }

    /// Declares what stands for a pass before the first.
    fn declare_taps(&self, lanes: usize) {
        let (name, ty, count) = (&self.name, self.source_type(), lanes * self.filter.group());
        let row = self.module.call("row_of", format!("{}, {}", self.image_of("place"), self.call("row_read", "place")));
        let mut body = format!("let row0 = {row};\n");
        let taps = if lanes == 1 {
            format!("{name}_tap(row0, place.w)")
        } else {
            self.declare_lines(lanes);
            body += &self.reading_lines(1, "place.w", &self.call("crosses_edge", &format!("place.w, {lanes}")));
            let words: Vec<_> = (0..words_in(count, ty)).map(|word| format!("line0[{word}]")).collect();
            format!("{}({})", self.lanes_type(lanes, ty), list(0..count, |own| self.module.lane_of(&words, own, ty)))
        };
        let signature = format!("(place: vec4i) -> {}", self.lanes_type(lanes, ty));
        self.module.function(&format!("{name}_pass0"), signature, &body, taps);
    }

    fn declare_pass(&self, number: usize, pass: &Pass, lanes: usize) {
        let (name, group, [start, step, renew, close]) = (&self.name, self.filter.group(), &pass.routines);
        let totals = |lane: usize| (0..start.results.len()).map(move |own| format!("total{own}_{lane}"));
        let update = |part: &str, routine: &Routine, lane: usize, more: Vec<String>| {
            let call = format!("{name}_{part}{number}({})", list(totals(lane).chain(more), |own| own));
            let assign = |(own, total)| format!("{total} = {};\n", result(routine, &format!("next[{own}]"), own));
            format!("{{\nlet next = {call};\n{}}}\n", totals(lane).enumerate().map(assign).collect::<String>())
        };
        let entry = format!("{}u + {} + {}u", self.filter.first_entry, self.module.need("PASS_ENTRIES"), number - 1);
        let mut body = format!("let counts = params.data[{entry}];\n");
        line!(body, "let first = {name}_start{number}({});", self.call("index_of_image", "place"));
        for (own, total) in (0..lanes).flat_map(|lane| totals(lane).enumerate()) {
            line!(body, "var {total} = {};", result(start, &format!("first[{own}]"), own));
        }
        line!(body, "for (var repeat = 0u; repeat < counts.z; repeat++) {{");
        line!(body, "for (var turn = 0u; turn < counts.y; turn++) {{");
        for word in 0..=pass.weights {
            let position = format!("counts.x + turn * {}u + {word}u", 1 + pass.weights);
            line!(body, "let word{word} = look_up{}(vec2u({position}, 0u));", pass.table);
        }
        line!(body, "let taps = {name}_pass{}({});", number - 1, self.call("place_of_tap", "place, word0"));
        for lane in 0..lanes {
            let taps = (0..group).map(|channel| format!("taps[{}]", lane * group + channel));
            let weights = (1..=pass.weights).map(|word| format!("word{word}"));
            body += &update("step", step, lane, taps.chain(weights).collect());
        }
        line!(body, "}}\n{}}}", (0..lanes).map(|lane| update("renew", renew, lane, Vec::new())).collect::<String>());
        for lane in 0..lanes {
            line!(body, "let last{lane} = {name}_close{number}({});", list(totals(lane), |own| own));
        }
        let ty = self.lanes_type(lanes, result_type(close, 0));
        let results = list(0..lanes * group, |own| result(close, &format!("last{}[{}]", own / group, own % group), 0));
        let signature = format!("(place: vec4i) -> {ty}");
        self.module.function(&format!("{name}_pass{number}"), signature, &body, format!("{ty}({results})"));
    }
}
