//! Generates a filter's stencil, which takes one new line of the source in each turn of a sweep.

use super::Form;
use crate::{
    gpu::{plan::Stencil, wgsl::line},
    graph::Func,
};

/// A read brings at least so many bytes into the cache.
const SECTOR_BYTES: usize = 32;
/// The rows that an invocation fetches at once.
const ROWS_AHEAD: usize = 2;

impl Form<'_> {
    /// Declares `start`, which takes the place of the first tap; `descend`, which leaves the next row in `results`;
    /// and `fetch_ahead`. Returns whether the stencil has checks, in which case it also declares `doubts`.
    pub(super) fn declare_stencil(&self, stencil: &Stencil) -> bool {
        let (module, name, &Stencil { depth, width, spacing, .. }) = (self.module, &self.name, stencil);
        let count = self.filter.lanes + (width - 1) * spacing;
        // A window of one column is the same for any channels.
        let has_checked_source = self.declare_tap((width > 1).then_some(spacing));
        let (place, edge) = (self.declare_private("place", "vec4i"), self.declare_private("edge", "i32"));
        let has_running_sum = stencil.routine.steps.iter().any(|step| step.func == Func::ColumnSum);
        let mut start = format!("{place} = {};\n", self.call("first_line", "corner"));
        line!(start, "{edge} = {};", self.call("crosses_edge", &format!("{place}.w, {count}")));
        let (mut body, mut lines) = (format!("let entering = {};\n", self.call("row_read", &place)), Vec::new());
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
            line!(body, "let row{number} = {};", module.call("row_of", format!("{image}, {read}")));
            lines.push((image, own));
        }
        body += &self.reading_lines(lines.len(), count, &format!("{place}.w"), &edge);
        module.procedure(&format!("{name}_start"), "corner: vec4i", &start);
        self.declare_fetch_ahead(count, &lines);

        let (steps, results, has_checked_steps) = self.steps(stencil, count);
        line!(body, "{place}.z++;\n{steps}");
        let is_checked = has_checked_source || has_checked_steps;
        if is_checked {
            let (doubts, height) = (self.declare_private("doubts", "u32"), self.call("height_of", ""));
            line!(body, "{doubts} = {};", module.call("lasting_doubt", format!("{doubts}, {height}")));
        }
        let words = self.declare_private("results", &self.words_type(self.filter.lanes, self.filter.ty));
        line!(body, "{words} = {results};");
        module.procedure(&format!("{name}_descend"), "turn: u32", &body);
        is_checked
    }

    /// Every few turns, it brings as many rows of each line's image and place into the cache, so that those wait for
    /// memory together. Invocations whose runs share a sector take a row each.
    fn declare_fetch_ahead(&self, count: usize, lines: &[(String, String)]) {
        let (module, lanes) = (self.module, self.filter.lanes);
        let bytes = self.filter.image.windows.iter().map(|own| lanes * own.step.unwrap_or(SECTOR_BYTES)).max();
        let sharers = 1 << (SECTOR_BYTES / bytes.unwrap_or(SECTOR_BYTES)).max(1).ilog2();
        let mut body = format!("if turn % {}u == 0u {{\n", sharers * ROWS_AHEAD);
        for (image, place) in lines {
            for first in (0..ROWS_AHEAD).map(|row| row * sharers) {
                let later = format!("{place}, {first}u + thread % {sharers}u, turn");
                let (addresses, reads) = self.fetching(count, image, &later);
                let uses: String = reads.iter().map(|read| module.call("use_fetched", read) + ";\n").collect();
                line!(body, "{{\n{addresses}{uses}}}");
            }
        }
        module.procedure(&format!("{}_fetch_ahead", self.name), "thread: u32, turn: u32", &(body + "}\n"));
    }

    /// Declares a variable of the invocation, and returns its name.
    pub(super) fn declare_private(&self, part: &str, ty: &str) -> String {
        let name = format!("{}_{part}", self.name);
        self.module.declare(&name, format!("var<private> {name}: {ty};"));
        name
    }
}
