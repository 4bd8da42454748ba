//! Generates the lines that read some taps in one row of an image.
//!
//! They come in stages, each of which uses the names that the one before has made.

use super::{Module, line, list};
use crate::{
    gpu::plan::{CHUNK_BYTES, Image, Window},
    graph::Func,
};

pub(super) struct Reader<'a> {
    pub module: &'a Module,
    pub image: &'a Image,
    /// Whether the taps are a line of a stencil, whose [alignment](Window::alignment) may be known.
    pub is_line: bool,
}

/// The memory that one window has of one tap, or of them all.
struct Stretch {
    number: usize,
    window: Window,
    taps: std::ops::Range<usize>,
    bytes: usize,
}

impl Stretch {
    fn name(&self) -> String {
        format!("{}_{}", self.number, self.taps.start)
    }

    /// The words that it may touch.
    fn words(&self) -> usize {
        let unknown = 4usize.saturating_sub(self.window.ty.size());
        (self.bytes + self.window.alignment.map_or(unknown, |(_, skew)| skew % 4)).div_ceil(4)
    }
}

impl Reader<'_> {
    /// The parameters of a window.
    pub fn params(&self, number: usize) -> String {
        format!("params.sources[{}]", self.image.first_window + number)
    }

    /// The number and the byte of each load of a window.
    fn loads_of(&self, number: usize) -> impl Iterator<Item = (usize, usize)> {
        let loads = self.image.loads.iter().enumerate();
        loads.filter_map(move |(load, &(window, byte))| (window == number).then_some((load, byte)))
    }

    fn stretches(&self, count: usize) -> impl Iterator<Item = Stretch> {
        self.image.windows.iter().enumerate().flat_map(move |(number, &window)| {
            let window = Window { alignment: window.alignment.filter(|_| self.is_line), ..window };
            let pixel_bytes = self.loads_of(number).map(|(_, byte)| byte).max().unwrap_or(0) + window.ty.size();
            let (together, step) = window.step.map_or((1, 0), |step| (count, step));
            let bytes = (together - 1) * step + pixel_bytes;
            (0..count).step_by(together).map(move |tap| Stretch { number, window, taps: tap..tap + together, bytes })
        })
    }

    /// Finds where a row starts. `place` is its image, its channel and its index.
    pub fn starts(&self, place: &str) -> String {
        let start = |number| {
            let arguments = format!("{}, {place}, {}", self.params(number), self.image.is_paired[0]);
            format!("let start{number} = {};\n", self.module.call("row_address", arguments))
        };
        (0..self.image.windows.len()).map(start).collect()
    }

    /// Finds so many taps, given the column of each.
    pub fn addresses(&self, count: usize, column: impl Fn(usize) -> String) -> String {
        let address = |stretch: Stretch| {
            let (number, column) = (stretch.number, column(stretch.taps.start));
            let arguments = format!("{}, {column}, {}", self.params(number), self.image.is_paired[1]);
            let along = self.module.call("column_address", arguments);
            format!("let address{} = start{number} + {along};\n", stretch.name())
        };
        self.stretches(count).map(address).collect()
    }

    /// The reads of every fourth word that they touch, which is enough to touch their cache lines.
    pub fn sparse_words(&self, count: usize) -> Vec<String> {
        let words = |stretch: Stretch| (0..stretch.bytes.div_ceil(16)).map(move |word| self.word(&stretch, 4 * word));
        self.stretches(count).flat_map(words).collect()
    }

    fn word(&self, stretch: &Stretch, word: usize) -> String {
        let arguments = format!("{}, address{}, {word}u", self.params(stretch.number), stretch.name());
        format!("source{}_word({})", stretch.window.binding, self.module.call("tap_word", arguments))
    }

    /// Reads all those words.
    pub fn read(&self, count: usize) -> String {
        let mut lines = String::new();
        for stretch in self.stretches(count) {
            let (name, params) = (stretch.name(), self.params(stretch.number));
            for word in 0..stretch.words() {
                let Some((CHUNK_BYTES, skew)) = stretch.window.alignment else {
                    line!(lines, "let word{name}_{word} = {};", self.word(&stretch, word));
                    continue;
                };
                let (chunk, part) = ((skew / 4 + word) / 4, (skew / 4 + word) % 4);
                if word == 0 || part == 0 {
                    let index = self.module.call("chunk_at", format!("{params}, address{name}, {chunk}, false"));
                    line!(lines, "let chunk{name}_{chunk} = source{}[{index}];", stretch.window.binding);
                }
                line!(lines, "let word{name}_{word} = chunk{name}_{chunk}[{part}];");
            }
        }
        lines
    }

    /// The words of a stretch, from its first byte on.
    fn aligned(&self, stretch: &Stretch) -> Vec<String> {
        let name = stretch.name();
        let read = |word: usize| if word < stretch.words() { format!("word{name}_{word}") } else { "0u".to_owned() };
        let byte = stretch.window.alignment.map_or(format!("address{name}"), |(_, skew)| skew.to_string());
        let word = |word: usize| match stretch.window.ty.size() {
            ..4 => self.module.funnel(&read(word), &read(word + 1), &byte),
            _ => read(word),
        };
        (0..stretch.bytes.div_ceil(4)).map(word).collect()
    }

    /// The packed elements of the taps, if memory has them just so.
    pub fn plain_words(&self, count: usize) -> Option<Vec<String>> {
        let (pixel, [window]) = (&self.image.pixel, &self.image.windows[..]) else { return None };
        let is_in_place = |(channel, &step): (usize, &u8)| match pixel.steps[usize::from(step)].func {
            Func::Input(load) => self.image.loads[usize::from(load)].1 == channel * window.ty.size(),
            _ => false,
        };
        let is_plain = window.step == Some(pixel.results.len() * window.ty.size())
            && pixel.results.len() == self.image.loads.len()
            && pixel.results.iter().enumerate().all(is_in_place);
        self.stretches(count).next().filter(|_| is_plain).map(|stretch| self.aligned(&stretch))
    }

    /// Makes the pixels `tap0`, `tap1`... of them, by the function of the image's routine.
    pub fn pixels(&self, count: usize, function: &str) -> String {
        let mut lines = String::new();
        let mut loads = vec![vec![String::new(); self.image.loads.len()]; count];
        for stretch in self.stretches(count) {
            let (Window { ty, step, .. }, mut words) = (stretch.window, Vec::new());
            for (word, value) in self.aligned(&stretch).into_iter().enumerate() {
                words.push(format!("bytes{}_{word}", stretch.name()));
                line!(lines, "let {} = {value};", words[word]);
            }
            for (place, tap) in stretch.taps.enumerate() {
                for (load, byte) in self.loads_of(stretch.number) {
                    loads[tap][load] = self.module.lane_of(&words, (place * step.unwrap_or(0) + byte) / ty.size(), ty);
                }
            }
        }
        // A guard's mask is a load with no step.
        let is_used = |&load: &usize| self.image.pixel.steps.iter().any(|step| step.func == Func::Input(load as u8));
        for (tap, loads) in loads.iter().enumerate() {
            let arguments = list((0..loads.len()).filter(is_used), |load| loads[load].clone());
            line!(lines, "let tap{tap} = {function}({arguments});");
        }
        lines
    }
}
