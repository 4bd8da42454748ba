//! Generates the reads that bring each load's run into packed words.
//!
//! Elements that lie close together are read as one window: as chunks if it is aligned or long,
//! and else as words. The window is shifted to its byte address, and then shuffled into lanes by a pattern that
//! is fixed when the kernel compiles. A run that can start within a pixel is shuffled from the
//! pixel's start, and then shifted to its first lane.

use std::collections::BTreeMap;

use super::{
    FIRST_SOURCE_BINDING, Module, filter,
    lanes::{lane_type, words_in},
    line,
};
use crate::{
    base::dtype::Ty,
    fuse::Guards,
    gpu::plan::{CHUNK_BYTES, Feed, Kernel, Load, Source, Table},
    graph::TableFunc,
};

const WORD_BYTES: usize = 4;
/// Unaligned chunks need two selections a word, which cost more than reading words, unless a window
/// is this long: then each read of a warp touches so many cache lines that fewer reads win.
const LONG_WINDOW_BYTES: usize = 48;

/// The generated reads of a kernel.
pub(super) struct Reads {
    /// The first lines of `evaluate`.
    pub code: String,
    /// The names of each load's words.
    pub loads: Vec<Vec<String>>,
    /// Each lane of a load whose words are shuffled, straight from the words that were read.
    pub lanes: Vec<Option<Vec<String>>>,
    /// For each read-only binding, whether the code reads whole chunks of it.
    chunked: Vec<bool>,
}

impl Reads {
    /// Words are cheaper to address in an array of words, so only a binding that is read by chunks
    /// is an array of vectors.
    pub fn declare_bindings(&self, module: &Module) {
        for (number, &chunked) in self.chunked.iter().enumerate() {
            let (ty, index) = if chunked { ("vec4u", "[word >> 2u][word & 3u]") } else { ("u32", "[word]") };
            let (name, binding) = (format!("source{number}"), FIRST_SOURCE_BINDING + number);
            module.declare(&name, format!("@group(0) @binding({binding}) var<storage, read> {name}: array<{ty}>;"));
            module.formula(&format!("{name}_word"), "(word: u32) -> u32", format!("{name}{index}"));
        }
    }
}

pub(super) fn read_all(module: &Module, kernel: &Kernel) -> Reads {
    let mut reader = Reader {
        module,
        kernel,
        reads: String::new(),
        rest: String::new(),
        names: 0,
        loads: vec![Vec::new(); kernel.loads.len()],
        lanes: vec![None; kernel.loads.len()],
        chunked: vec![false; kernel.bindings],
    };
    for window in kernel.filters.iter().flat_map(|filter| &filter.image.windows) {
        reader.chunked[window.binding] |= matches!(window.alignment, Some((CHUNK_BYTES, _)));
    }
    let masks = kernel.sources.iter().fold(0, |masks, source| masks | source.guards.set | source.guards.clear);
    for number in 0..kernel.sources.len() {
        reader.read(number);
        // Reads are issued together, ahead of the work on them, except that guards wait for masks.
        if reader.loads_of(number).any(|(load, _)| masks >> load & 1 != 0) {
            reader.reads += &std::mem::take(&mut reader.rest);
        }
    }
    Reads { code: reader.reads + &reader.rest, loads: reader.loads, lanes: reader.lanes, chunked: reader.chunked }
}

/// Declares `look_up0`, `look_up1`..., the function that reads one of the kernel's tables.
pub(super) fn declare_table_function(module: &Module, kernel: &Kernel, number: usize) {
    let (Table { func, is_window, params, binding, ty }, name) = (kernel.tables[number], format!("look_up{number}"));
    let word = |word: &str| format!("source{binding}_word({word})");
    match func {
        TableFunc::Entry => {
            let value = match ty.size() {
                8 => format!("vec2u({}, {})", word("entry.word"), word("entry.word + 1u")),
                _ => module.call_for(ty, "element_at_bit", format!("{}, entry.bit", word("entry.word"))),
            };
            let lane = lane_type(ty);
            let entry = module.call_for(
                ty,
                if is_window { "entry_in_window" } else { "entry_at" },
                format!("params.sources[{params}], wanted"),
            );
            let result = format!("select({lane}(), {value}, entry.found)");
            module.function(&name, format!("(wanted: vec2u) -> {lane}"), &format!("let entry = {entry};\n"), result);
        }
        // A constant fills its binding from the start, and every guess lies within it.
        TableFunc::SrgbCode => {
            let guess = format!("let guess = {};\n", module.call("srgb_guess", "value"));
            let code = module.call("srgb_code", format!("value, guess, {}", word("guess")));
            module.function(&name, "(value: u32) -> u32", &guess, code);
        }
    }
}

/// Where a window starts: this many of the source's pixel strides, and of its channel strides,
/// after the source's address. Elements share a window where those strides are known and short.
type WindowKey = (usize, usize);

struct Reader<'a> {
    module: &'a Module,
    kernel: &'a Kernel,
    /// The lines that read memory.
    reads: String,
    /// The lines that shift and shuffle what was read.
    rest: String,
    /// How many names `w1`, `w2`... are taken.
    names: usize,
    loads: Vec<Vec<String>>,
    lanes: Vec<Option<Vec<String>>>,
    chunked: Vec<bool>,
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
        let (module, kernel, source) = (self.module, self.kernel, &self.kernel.sources[number]);
        let Some((load, &Load { picks, .. })) = self.loads_of(number).next() else { return };
        let (params, periodic) = (format!("params.sources[{number}]"), source.periodic);
        let words = 0..words_in(kernel.lanes, source.ty);
        self.loads[load] = match source.feed {
            Feed::Storage(_) | Feed::Params => return self.read_memory(number),
            Feed::Filter(filter) => return self.read_filtered(load, source, filter),
            Feed::Destination if kernel.group() > 1 => {
                let old: Vec<_> = (0..kernel.run_bytes() / 4).map(|word| format!("old[{word}]")).collect();
                let (size, channel) = (source.ty.size(), picks.map_or(0, |picks| picks[0] as usize));
                let firsts = (0..kernel.lanes).map(|lane| (lane * kernel.group() + channel) * size);
                let bytes = firsts.flat_map(|first| first..first + size).map(|byte| (&old[byte / 4], byte as i32 % 4));
                return self.gather(load, source.ty, &bytes.collect::<Vec<_>>());
            }
            Feed::Destination => words.map(|word| format!("old[{word}]")).collect(),
            // Lanes that have one position ask for the same, so that the compiler can share what follows.
            Feed::Position => (0..kernel.lanes)
                .map(|lane| if source.step == Some(0) && !periodic { 0 } else { lane })
                .map(|lane| self.bind(module.call("position", format!("{params}, at, {periodic}, {lane}"))))
                .flat_map(|lane| [format!("{lane}.x"), format!("{lane}.y")].into_iter().take(words_in(1, source.ty)))
                .collect(),
            Feed::Range | Feed::ChannelRange => {
                let lanes = match source.feed {
                    Feed::Range => module.call("range_lanes", format!("{params}, at, {periodic}")),
                    _ => module.call("channel_lanes", format!("{params}, at")),
                };
                line!(self.reads, "let lanes{load} = {lanes};");
                let mask = |word| module.call_for(source.ty, "lane_mask", format!("lanes{load}, {word}u"));
                words.map(|word| self.bind(mask(word))).collect()
            }
        };
    }

    /// Takes a load's lanes from among a filter's results, which its first load computes.
    fn read_filtered(&mut self, load: usize, source: &Source, number: usize) {
        let (kernel, size, filter) = (self.kernel, source.ty.size(), &self.kernel.filters[number]);
        if kernel.loads[..load].iter().all(|earlier| kernel.sources[earlier.source].feed != source.feed) {
            line!(self.rest, "let filtered{number} = {}(at);", filter::name(number));
        }
        let words = 0..words_in(filter.lanes * filter.group(), source.ty);
        let words: Vec<_> = words.map(|word| format!("filtered{number}[{word}]")).collect();
        let (first, step) = (kernel.loads[load].picks.map_or(0, |picks| picks[0]), source.step.unwrap_or(1));
        let firsts = (0..kernel.lanes).map(|lane| (first as usize + lane * step as usize) * size);
        let bytes = firsts.flat_map(|first| first..first + size).map(|byte| (&words[byte / 4], byte as i32 % 4));
        self.gather(load, source.ty, &bytes.collect::<Vec<_>>());
    }

    /// The test of whether a guarded source is needed.
    fn condition(&self, guards: Guards) -> Option<String> {
        let test = |(number, load): (usize, &Load)| {
            let set = guards.set >> number & 1 != 0;
            let range = self.kernel.sources[load.source].feed == Feed::Range;
            ((guards.set | guards.clear) >> number & 1 != 0).then(|| match (range, set) {
                (true, true) => format!("lanes{number} != 0u"),
                (true, false) => format!("lanes{number} != {}", self.module.need("ALL_LANES")),
                (false, true) => format!("{} != 0u", self.loads[number][0]),
                (false, false) => format!("{} == 0u", self.loads[number][0]),
            })
        };
        let tests: Vec<_> = self.kernel.loads.iter().enumerate().filter_map(test).collect();
        (!tests.is_empty()).then(|| tests.join(" && "))
    }

    fn read_memory(&mut self, number: usize) {
        let (kernel, source) = (self.kernel, &self.kernel.sources[number]);
        let size = source.ty.size();
        let channels = if source.periodic { kernel.channels } else { 1 };
        // A run that starts within a pixel is read from the pixel's first channel.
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
        let start = self.module.call("address", format!("params.sources[{number}], at, {}", source.periodic));
        line!(self.reads, "let start{number} = {start};");
        let windows: BTreeMap<_, _> =
            extents.into_iter().map(|(key, extent)| (key, self.window(number, source, key, extent))).collect();

        for (index, load) in self.loads_of(number) {
            let bytes: Vec<_> = places(load)
                .map(|(key, byte)| {
                    let (low, words) = &windows[&key];
                    (&words[(byte - low) as usize / 4], (byte - low) % 4)
                })
                .collect();
            self.gather(index, source.ty, &bytes);
        }
    }

    /// Makes a load of these bytes of other words. Any beyond a run's are those of the channels that it may skip.
    fn gather(&mut self, load: usize, ty: Ty, bytes: &[(&String, i32)]) {
        let (lanes, size) = (self.kernel.lanes, ty.size());
        let (words, spare) = (bytes.chunks(4).map(|bytes| self.shuffle(bytes)).collect(), bytes.len() - lanes * size);
        self.loads[load] = self.shift(words, &format!("at.phase * {size}"), spare, size, words_in(lanes, ty));
        let is_in_order = bytes.chunks(4).all(|word| (0..).zip(word).all(|(place, &byte)| byte == (word[0].0, place)));
        if spare == 0 && !is_in_order {
            let lane = |&(word, byte): &(&String, i32)| {
                self.module.call_for(ty, "element_at_bit", format!("{word}, {}u", 8 * byte))
            };
            self.lanes[load] = Some(bytes.iter().step_by(size).map(lane).collect());
        }
    }

    /// Reads bytes `low..=high` of a window. Returns the byte that its words start at, and them.
    fn window(
        &mut self,
        number: usize,
        source: &Source,
        key: WindowKey,
        (low, high): (i32, i32),
    ) -> (i32, Vec<String>) {
        let alignment = if key == (0, 0) { usize::from(source.alignment) } else { source.ty.size() };
        let low = low - low.rem_euclid(alignment as i32);
        let bytes = (high + 1 - low) as usize;
        let by_chunks = (bytes > 3 * WORD_BYTES && alignment == CHUNK_BYTES) || bytes >= LONG_WINDOW_BYTES;
        let unit = if by_chunks { CHUNK_BYTES } else { WORD_BYTES };
        // How far into its first unit the window may start.
        let slack = unit.saturating_sub(alignment);
        let (params, address) = (format!("params.sources[{number}]"), self.name());
        line!(
            self.reads,
            "let {address} = start{number} + {} * {params}.pixel + {} * {params}.channel + ({low});",
            key.0,
            key.1
        );
        let condition = self.condition(source.guards);
        let mut words = Vec::new();
        for index in 0..(bytes + slack).div_ceil(unit) {
            let (name, place) = (self.name(), format!("{params}, {address}, {index}"));
            let (ty, value) = if by_chunks {
                words.extend(["x", "y", "z", "w"].map(|word| format!("{name}.{word}")));
                ("vec4u", self.chunk(source.feed, &place))
            } else {
                words.push(name.clone());
                ("u32", self.word(source.feed, &place))
            };
            match &condition {
                Some(condition) => line!(self.reads, "var {name}: {ty}; if {condition} {{ {name} = {value}; }}"),
                None => line!(self.reads, "let {name} = {value};"),
            }
        }
        (low, self.shift(words, &address, slack, alignment, bytes.div_ceil(4)))
    }

    /// Reads a chunk. `place` is the source's parameters, a byte address, and the chunks after it.
    fn chunk(&mut self, feed: Feed, place: &str) -> String {
        let Feed::Storage(binding) = feed else {
            return format!("params.data[{}]", self.module.call("chunk_at", format!("{place}, true")));
        };
        self.chunked[binding] = true;
        format!("source{binding}[{}]", self.module.call("chunk_at", format!("{place}, false")))
    }

    /// Likewise for a word.
    fn word(&self, feed: Feed, place: &str) -> String {
        let Feed::Storage(binding) = feed else {
            return self.module.call("params_data_word", self.module.call("word_at", format!("{place}, true")));
        };
        format!("source{binding}_word({})", self.module.call("word_at", format!("{place}, false")))
    }

    /// The `count` words that start some bytes into `words`. The WGSL expression `amount` gives
    /// those bytes in its low bits: a multiple of `alignment`, and no more than `most`.
    ///
    /// Whole words move by one selection per bit of the amount, and the last bytes by a funnel shift.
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
                    Some(later) => {
                        self.bind(self.module.call("by_bit", format!("{}, {later}, {amount}, {bit}", words[word])))
                    }
                    None => words[word].clone(),
                })
                .collect();
        }
        if !funnels {
            return words[..count].to_vec();
        }
        let next = |word: usize| words.get(word + 1).map_or("0u", String::as_str);
        let module = self.module;
        (0..count).map(|word| self.bind(module.funnel(&words[word], next(word), amount))).collect()
    }

    /// A word made of the given bytes of other words. Bytes that move together are moved once.
    fn shuffle(&mut self, bytes: &[(&String, i32)]) -> String {
        let in_place = |word: &String| (0..).zip(bytes).filter(|&(place, &byte)| byte == (word, place)).count();
        let words = bytes.iter().map(|&(word, _)| word).filter(|_| bytes.len() == 4);
        // Start from the word that already has the most bytes in their places.
        let base = words.max_by_key(|word| in_place(word));
        let (mut value, mut place) = (base.map_or("0u".to_owned(), String::clone), 0);
        for run in bytes.chunk_by(|a, b| (a.0, a.1 + 1) == *b) {
            let ((word, start), count) = (run[0], run.len() as i32);
            if (Some(word), start) != (base, place) {
                value = self.module.call("with_bytes", format!("{value}, {place}u, {word}, {start}u, {count}u"));
            }
            place += count;
        }
        self.bind(value)
    }
}
