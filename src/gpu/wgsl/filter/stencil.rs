//! Generates a filter's stencil, which takes one new line of the source in each turn of a sweep.

use super::Form;
use crate::gpu::{
    plan::{SECTOR_BYTES, Stencil},
    wgsl::line,
};

/// The rows that an invocation fetches at once, if its window has one image.
const ROWS_AHEAD: usize = 2;

impl Form<'_> {
    /// Declares `start`, which takes the place of the first tap; `descend`, which leaves the next row in `results`;
    /// and `fetch_ahead`. Returns whether the stencil has checks, in which case it also declares `doubts`.
    pub(super) fn declare_stencil(&self, stencil: &Stencil) -> bool {
        let (module, name, &Stencil { depth, width, spacing, .. }) = (self.module, &self.name, stencil);
        let count = self.filter.lanes + (width - 1) * spacing;
        // A window of one column is the same for any channels.
        let has_checked_source = self.declare_tap((width > 1).then_some(spacing));
        self.declare_lines(count);
        let (place, edge) = (self.declare_private("place", "vec4i"), self.declare_private("edge", "i32"));
        let mut start = format!("{place} = {};\n", self.call("first_line", "corner"));
        line!(start, "{edge} = {};", self.call("crosses_edge", &format!("{place}.w, {count}")));
        let images: Vec<_> = (0..depth).map(|own| self.declare_private(&format!("image{own}"), "vec2i")).collect();
        for (number, image) in images.iter().enumerate() {
            line!(start, "{image} = {};", self.image_of(&format!("{place} + vec4i(0, {number}, 0, 0)")));
        }
        module.procedure(&format!("{name}_start"), "corner: vec4i", &start);

        let reading = |place: &str| {
            let mut lines = format!("let row = {};\n", self.call("row_read", place));
            for (number, image) in images.iter().enumerate() {
                line!(lines, "let row{number} = {};", module.call("row_of", format!("{image}, row")));
            }
            lines + &self.reading_lines(depth, &format!("{place}.w"), &edge)
        };
        let (code, mut places, mut body) = (self.steps(stencil, count), vec![place.clone()], String::new());
        if !code.leaving.is_empty() {
            places.push(self.call("leaving_place", &place));
            line!(body, "if {} {{\n{}{}}}", self.call("has_leaving_row", "turn"), reading(&places[1]), code.leaving);
        }
        self.declare_fetch_ahead(count, &images, &places);

        let words = self.declare_private("results", &self.words_type(self.filter.lanes, self.filter.ty));
        line!(body, "{}{place}.z++;\n{}", reading(&place), code.shared);
        // A branch costs some moves, so the turns that lead up skip only a part that is worth it.
        let skips = !code.is_checked && code.giving.len() > code.shared.len() + code.keeping.len();
        let gives = if skips { module.call("has_led_up", "turn") } else { "true".to_owned() };
        line!(body, "if {gives} {{\n{}{words} = {};\n}}\n{}", code.giving, code.results, code.keeping);
        let is_checked = has_checked_source || code.is_checked;
        if is_checked {
            let (doubts, height) = (self.declare_private("doubts", "u32"), self.call("height_of", ""));
            line!(body, "{doubts} = {};", module.call("lasting_doubt", format!("{doubts}, {height}")));
        }
        module.procedure(&format!("{name}_descend"), "turn: u32", &body);
        is_checked
    }

    /// Every few turns, it brings as many rows of each image and place into the cache, so that those wait for memory
    /// together. Invocations whose runs share a sector take a row each. Where lines reach beyond their runs, those of
    /// the middle image take the sectors on both sides instead, or the ends of a warp would wait for theirs in every turn.
    fn declare_fetch_ahead(&self, count: usize, images: &[String], places: &[String]) {
        let (module, lanes) = (self.module, self.filter.lanes);
        let bytes = self.filter.image.windows.iter().map(|own| lanes * own.step.unwrap_or(SECTOR_BYTES)).max();
        let sharers = 1 << (SECTOR_BYTES / bytes.unwrap_or(SECTOR_BYTES)).max(1).ilog2();
        let (middle, aside) = ((count - lanes) as isize / 2, (sharers * lanes) as isize);
        let rows = ROWS_AHEAD.div_ceil(images.len());
        let mut body = format!("if turn % {}u == 0u {{\n", sharers * rows);
        for (number, image) in images.iter().enumerate() {
            let has_halo = count > lanes && number == images.len() / 2;
            let columns = if has_halo { vec![middle - aside, middle + aside] } else { vec![middle] };
            for (place, row) in places.iter().flat_map(|place| (0..rows).map(move |row| (place, row))) {
                let later = format!("{place}, {}u + thread % {sharers}u, turn", row * sharers);
                for (addresses, reads) in columns.iter().map(|&column| self.fetching(column, image, &later)) {
                    let uses: String = reads.iter().map(|read| module.call("use_fetched", read) + ";\n").collect();
                    line!(body, "{{\n{addresses}{uses}}}");
                }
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
