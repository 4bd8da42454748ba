//! Generates the reads of a filter: of one tap, and of a line of consecutive ones.
//!
//! A line is read as if the image had no edge, and its few taps beyond one are then replaced, one at a time.

use super::Form;
use crate::gpu::wgsl::{image::Reader, lanes::words_in, line, list, routine::result};

impl Form<'_> {
    fn reader(&self, is_line: bool) -> Reader<'_> {
        Reader { module: self.module, image: &self.filter.image, is_line }
    }

    /// The image that a place reads.
    pub(super) fn image_of(&self, place: &str) -> String {
        if self.filter.is_deep { self.call("image_in_volume", place) } else { self.module.call("own_image", place) }
    }

    /// The lines that find so many taps of `row`, from `column` on.
    fn addresses(&self, count: usize, column: &str) -> String {
        let starts = self.reader(false).starts("u32(row.x), 0u, u32(row.y)");
        starts + &self.reader(false).addresses(count, |tap| format!("u32({column} + {tap})"))
    }

    /// The lines after which the returned names are the elements of those taps.
    fn elements(&self, count: usize, is_line: bool) -> (String, Vec<String>) {
        let (pixel, group) = (&self.filter.image.pixel, self.filter.group());
        let element = |own: usize| result(pixel, &format!("tap{}[{}]", own / group, own % group), 0);
        (self.reader(is_line).pixels(count, &format!("{}_pixel", self.name)), (0..count * group).map(element).collect())
    }

    /// Declares `tap`, which gives the pixel at any column of a row. Returns whether that has checks.
    pub(super) fn declare_tap(&self, spacing: Option<usize>) -> bool {
        let (ty, (pixels, elements)) = (self.source_type(), self.elements(1, false));
        let spacing = spacing.map_or_else(|| self.call("spacing_of", ""), |known| format!("{known}u"));
        let found = format!("let own = {};\n", self.call("column_in_row", &format!("column, {spacing}")));
        let fill = self.call("fill_of", "") + if ty.size() == 8 { "" } else { ".x" };
        let channels = list(elements, |element| format!("select({element}, {fill}, (row.y | own) < 0)"));
        self.module.function(
            &format!("{}_tap", self.name),
            format!("(row: vec2i, column: i32) -> {}", self.lanes_type(1, ty)),
            &[found, self.addresses(1, "own"), self.reader(false).read(1), pixels].concat(),
            format!("{}({channels})", self.lanes_type(1, ty)),
        );
        self.declare_routine("pixel", &self.filter.image.pixel)
    }

    /// The lines that find a column of a later line of an image, and then some reads that bring it into the cache.
    /// `later` has the arguments of `row_ahead`.
    pub(super) fn fetching(&self, column: isize, image: &str, later: &str) -> (String, Vec<String>) {
        let (row, lanes) = (self.call("row_ahead", later), self.filter.lanes);
        let addresses = self.addresses(lanes, &format!("{}_place.w + {column}", self.name));
        (format!("let row = vec2i({image}.x, {row});\n{addresses}"), self.reader(false).sparse_words(lanes))
    }

    /// Declares what reads a line of so many taps.
    pub(super) fn declare_lines(&self, count: usize) {
        self.declare_line(count);
        self.declare_mended(count);
    }

    /// The code that gives `line0`, `line1`... the packed elements of `row0`, `row1`... from a column on.
    /// `edge` is what `crosses_edge` gives. All the reads come before any branch, and so wait for memory together.
    pub(super) fn reading_lines(&self, lines: usize, column: &str, edge: &str) -> String {
        let (name, [mut reads, mut tests, mut mends]) = (&self.name, [const { String::new() }; 3]);
        for own in 0..lines {
            line!(reads, "var line{own} = {name}_line(row{own}, {column});");
            tests += &format!("row{own}.y | ");
            line!(mends, "line{own} = {name}_mended(line{own}, row{own}, {column});");
        }
        format!("{reads}if ({tests}{edge}) < 0 {{\n{mends}}}\n")
    }

    /// Declares `line`, which reads as if the image had no edge.
    fn declare_line(&self, count: usize) {
        let (ty, mut body) = (self.source_type(), self.addresses(count, "column") + &self.reader(true).read(count));
        let words = match self.reader(true).plain_words(count) {
            Some(plain) => format!("{}({})", self.words_type(count, ty), plain.join(", ")),
            None => {
                let (pixels, elements) = self.elements(count, true);
                body += &pixels;
                self.packed(&elements, ty)
            }
        };
        let signature = format!("(row: vec2i, column: i32) -> {}", self.words_type(count, ty));
        self.module.function(&format!("{}_line", self.name), signature, &body, words);
    }

    /// Declares `mended`, which replaces the taps of such a line that lie beyond an edge.
    fn declare_mended(&self, count: usize) {
        let (module, name, ty) = (self.module, &self.name, self.source_type());
        let (words, next) =
            (self.words_type(count, ty), |column| module.call("next_beyond", format!("{column}, beyond")));
        let fills = list(0..words_in(count * self.filter.group(), ty), |word| module.splat("fill", word, ty));
        let mut body = "var words = unmended;\n".to_owned();
        line!(body, "let beyond = {};", self.call("beyond_edges", &format!("column, {count}")));
        line!(body, "if row.y < 0 {{\nlet fill = {};\nwords = {words}({fills});\n}}", self.call("fill_of", ""));
        line!(body, "for (var lane = {}; lane < beyond.z; lane = {}) {{", next("0"), next("lane + 1"));
        line!(body, "let pixel = {name}_tap(row, column + lane);\n{}}}", self.replacing(count, ty, "u32(lane)"));
        let signature = format!("(unmended: {words}, row: vec2i, column: i32) -> {words}");
        module.function(&format!("{name}_mended"), signature, &body, "words");
    }
}
