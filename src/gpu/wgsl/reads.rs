//! Generates the reads that bring each load's run into packed words.
//!
//! Elements that lie close together are read as one window, of chunks if it is aligned and else of
//! words. It is shifted to its address and then shuffled by a pattern that is fixed when the kernel compiles.
//! A run that can start within a pixel is shuffled from the pixel's start, and shifted once more.

use std::collections::BTreeMap;

use super::{lane_type, line, words_in};
use crate::{
    fuse::Guards,
    gpu::plan::{Feed, Kernel, Load, Source, Table},
    graph::{Func, Step, TableFunc},
};

/// The code that reads every load, and the names of each load's words.
pub(super) fn read_all(kernel: &Kernel) -> (String, Vec<Vec<String>>) {
    let mut reader = Reader {
        kernel,
        reads: String::new(),
        rest: String::new(),
        names: 0,
        loads: vec![Vec::new(); kernel.loads.len()],
    };
    let masks = kernel.sources.iter().fold(0, |masks, source| masks | source.guards.set | source.guards.clear);
    for number in 0..kernel.sources.len() {
        reader.read(number);
        // Reads are issued together, ahead of the work on them, except that guards wait for masks.
        if reader.loads_of(number).any(|(load, _)| masks >> load & 1 != 0) {
            reader.reads += &std::mem::take(&mut reader.rest);
        }
    }
    (reader.reads + &reader.rest, reader.loads)
}

/// A function that reads one entry of a table, or gives zero beyond its ends.
pub(super) fn table_function(kernel: &Kernel, number: usize) -> String {
    let Table { func, binding, ty } = kernel.tables[number];
    let reads_it = |step: &Step| matches!(step.func, Func::Lookup(_, table) if usize::from(table) == number);
    let step = kernel.steps.iter().position(reads_it).unwrap_or(0);
    if func == TableFunc::SrgbCode {
        return format!(
            "fn look_up{number}(value: u32) -> u32 {{\nlet guess = srgb_guess(value);\n\
             return srgb_code(value, guess, source{binding}_word(guess));\n}}\n"
        );
    }
    let word = |word: &str| format!("source{binding}_word({word})");
    let value = match ty.size() {
        8 => format!("vec2u({}, {})", word("entry.word"), word("entry.word + 1u")),
        _ => format!("element_at_bit({}, entry.bit, TYPE{step})", word("entry.word")),
    };
    let (lane, source) = (lane_type(ty), kernel.sources.len() + number);
    format!(
        "fn look_up{number}(wanted: vec2u) -> {lane} {{\n\
         let entry = entry_at(params.sources[{source}], wanted, TYPE{step});\n\
         return select({lane}(), {value}, entry.found);\n}}\n"
    )
}

/// The multiples of the pixel and channel parameters that a window starts at.
type WindowKey = (usize, usize);

struct Reader<'a> {
    kernel: &'a Kernel,
    reads: String,
    rest: String,
    names: usize,
    loads: Vec<Vec<String>>,
}

impl<'a> Reader<'a> {
    fn loads_of(&self, source: usize) -> impl Iterator<Item = (usize, &'a Load)> + use<'a> {
        self.kernel.loads.iter().enumerate().filter(move |(_, load)| load.source == source)
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("w{}", self.names)
    }

    fn bind(&mut self, value: String) -> String {
        let name = self.name();
        line!(self.rest, "let {name} = {value};");
        name
    }

    fn read(&mut self, number: usize) {
        let (kernel, source) = (self.kernel, &self.kernel.sources[number]);
        let Some((load, _)) = self.loads_of(number).next() else { return };
        let (params, periodic) = (format!("params.sources[{number}]"), source.periodic);
        let words = 0..words_in(kernel.lanes, source.ty);
        self.loads[load] = match source.feed {
            Feed::Storage(binding) => return self.read_memory(number, &format!("source{binding}")),
            Feed::Params => return self.read_memory(number, "params.data"),
            Feed::Destination => words.map(|word| format!("old[{word}]")).collect(),
            Feed::Position => (0..kernel.lanes)
                .map(|lane| self.bind(format!("position({params}, at, {periodic}, {lane})")))
                .flat_map(|lane| [format!("{lane}.x"), format!("{lane}.y")])
                .collect(),
            Feed::Range | Feed::ChannelRange => {
                match source.feed {
                    Feed::Range => line!(self.reads, "let lanes{load} = range_lanes({params}, at, {periodic});"),
                    _ => line!(self.reads, "let lanes{load} = channel_lanes({params}, at);"),
                }
                let step = kernel.steps.iter().position(|step| step.func == Func::Input(load as u8)).unwrap_or(0);
                words.map(|word| self.bind(format!("lane_mask(lanes{load}, {word}u, TYPE{step})"))).collect()
            }
        };
    }

    /// The test of whether a guarded source is needed.
    fn condition(&self, guards: Guards) -> Option<String> {
        let test = |(number, load): (usize, &Load)| {
            let set = guards.set >> number & 1 != 0;
            let range = self.kernel.sources[load.source].feed == Feed::Range;
            ((guards.set | guards.clear) >> number & 1 != 0).then(|| match (range, set) {
                (true, true) => format!("lanes{number} != 0u"),
                (true, false) => format!("lanes{number} != ALL_LANES"),
                (false, true) => format!("{} != 0u", self.loads[number][0]),
                (false, false) => format!("{} == 0u", self.loads[number][0]),
            })
        };
        let tests: Vec<_> = self.kernel.loads.iter().enumerate().filter_map(test).collect();
        (!tests.is_empty()).then(|| tests.join(" && "))
    }

    fn read_memory(&mut self, number: usize, memory: &str) {
        let (kernel, source) = (self.kernel, &self.kernel.sources[number]);
        let size = source.ty.size();
        let channels = if source.periodic { kernel.channels } else { 1 };
        let spare = if kernel.phased { channels - 1 } else { 0 };
        // The window of each byte of a load, and its distance from that window's own address.
        let places = |load: &Load| {
            let (step, picks) = (source.step, load.picks);
            (0..(kernel.lanes + spare) * size).map(move |byte| {
                let (pixel, channel) = (byte / size / channels, byte / size % channels);
                let key = (if step.is_some() { 0 } else { pixel }, if picks.is_some() { 0 } else { channel });
                let element =
                    pixel as i32 * i32::from(step.unwrap_or(0)) + picks.map_or(0, |picks| i32::from(picks[channel]));
                (key, element * size as i32 + (byte % size) as i32)
            })
        };
        let mut extents = BTreeMap::<WindowKey, (i32, i32)>::new();
        for (key, byte) in self.loads_of(number).flat_map(|(_, load)| places(load)) {
            let (low, high) = extents.entry(key).or_insert((byte, byte));
            (*low, *high) = (byte.min(*low), byte.max(*high));
        }
        line!(self.reads, "let start{number} = address(params.sources[{number}], at, {});", source.periodic);
        let windows: BTreeMap<_, _> =
            extents.into_iter().map(|(key, extent)| (key, self.window(number, source, memory, key, extent))).collect();

        for (index, load) in self.loads_of(number) {
            let bytes: Vec<_> = places(load)
                .map(|(key, byte)| {
                    let (low, words) = &windows[&key];
                    (&words[(byte - low) as usize / 4], (byte - low) % 4)
                })
                .collect();
            let words = bytes.chunks(4).map(|bytes| self.shuffle(bytes)).collect();
            let phase = format!("at.phase * {size}");
            self.loads[index] = self.shift(words, &phase, spare * size, size, words_in(kernel.lanes, source.ty));
        }
    }

    /// Reads bytes `low..=high` of a window. Returns the byte that its words start at, and them.
    fn window(
        &mut self,
        number: usize,
        source: &Source,
        memory: &str,
        key: WindowKey,
        (low, high): (i32, i32),
    ) -> (i32, Vec<String>) {
        let alignment = if key == (0, 0) { usize::from(source.alignment) } else { source.ty.size() };
        let low = low - low.rem_euclid(alignment as i32);
        let bytes = (high + 1 - low) as usize;
        // Unaligned chunks would need a dozen selections, which cost more than reading words.
        let unit: usize = if bytes > 12 && alignment == 16 { 16 } else { 4 };
        let slack = 4usize.saturating_sub(alignment);
        let (params, address) = (format!("params.sources[{number}]"), self.name());
        line!(
            self.reads,
            "let {address} = start{number} + {} * {params}.pixel + {} * {params}.channel + ({low});",
            key.0,
            key.1
        );
        let condition = self.condition(source.guards);
        let (mut words, listed) = (Vec::new(), source.feed == Feed::Params);
        for index in 0..(bytes + slack).div_ceil(unit) {
            let name = self.name();
            let (ty, value) = if unit == 16 {
                words.extend(["x", "y", "z", "w"].map(|word| format!("{name}.{word}")));
                ("vec4u", format!("{memory}[chunk_at({params}, {address}, {index}, {listed})]"))
            } else {
                words.push(name.clone());
                ("u32", format!("{}_word(word_at({params}, {address}, {index}, {listed}))", memory.replace('.', "_")))
            };
            match &condition {
                Some(condition) => line!(self.reads, "var {name}: {ty}; if {condition} {{ {name} = {value}; }}"),
                None => line!(self.reads, "let {name} = {value};"),
            }
        }
        (low, self.shift(words, &address, slack, alignment, bytes.div_ceil(4)))
    }

    /// The `count` words that start `amount` bytes in. That is a multiple of `alignment`, and
    /// only its bits that `most` can have are used.
    fn shift(
        &mut self,
        mut words: Vec<String>,
        amount: &str,
        most: usize,
        alignment: usize,
        count: usize,
    ) -> Vec<String> {
        let funnels = most > 0 && alignment < 4;
        for bit in [64, 32, 16, 8, 4].into_iter().filter(|&bit| bit <= most && bit >= alignment) {
            let needed = (count + bit / 4 - 1 + usize::from(funnels)).min(words.len());
            words = (0..needed)
                .map(|word| match words.get(word + bit / 4) {
                    Some(later) => self.bind(format!("by_bit({}, {later}, {amount}, {bit})", words[word])),
                    None => words[word].clone(),
                })
                .collect();
        }
        if !funnels {
            return words[..count].to_vec();
        }
        let next = |word: usize| words.get(word + 1).map_or("0u", String::as_str);
        (0..count).map(|word| self.bind(format!("funnel({}, {}, {amount})", words[word], next(word)))).collect()
    }

    /// A word made of the given bytes of other words. Bytes that move together are moved once.
    fn shuffle(&mut self, bytes: &[(&String, i32)]) -> String {
        let in_place = |word: &String| (0..).zip(bytes).filter(|&(place, &byte)| byte == (word, place)).count();
        let words = bytes.iter().map(|&(word, _)| word).filter(|_| bytes.len() == 4);
        let base = words.max_by_key(|word| in_place(word));
        let (mut value, mut place) = (base.map_or("0u".to_owned(), String::clone), 0);
        for run in bytes.chunk_by(|a, b| (a.0, a.1 + 1) == *b) {
            let ((word, start), count) = (run[0], run.len() as i32);
            if (Some(word), start) != (base, place) {
                value = format!("with_bytes({value}, {place}u, {word}, {start}u, {count}u)");
            }
            place += count;
        }
        self.bind(value)
    }
}
