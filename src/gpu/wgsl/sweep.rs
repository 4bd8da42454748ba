//! Generates the functions with which `shaders/families/sweep.wgsl` and `strips.wgsl` store their runs.

use super::{calls::Calls, hooks, lanes::words_in, line};
use crate::gpu::plan::{Family, chunk_bytes};

pub(super) fn add_hooks(calls: &Calls) {
    let (module, kernel) = (calls.module, calls.kernel);
    let Family::Sweep { advance, is_skewed, is_planar } = kernel.family else { unreachable!("it is a sweep") };
    module.family_params(if kernel.filters.is_empty() { "SweepParams" } else { "StripParams" });
    module.constant("ADVANCE", "i32", advance);
    hooks::declare_preparation(calls);

    let (ty, planes) = (kernel.evaluated().1, if is_planar { kernel.group() } else { 1 });
    let lane_bytes = kernel.group() / planes * ty.size();
    let plane_words = words_in(kernel.lanes * kernel.group() / planes, ty);
    let mut lines = format!("let byte = along * {lane_bytes};\n");
    for plane in 0..planes {
        line!(lines, "{{\nlet start = {};", module.call("in_plane", format!("first_start, {plane}")));
        let words = (0..plane_words).map(|word| format!("run[{}]", plane * plane_words + word));
        let words: Vec<_> = words.chain(kernel.has_helpers().then(|| "next".to_owned())).collect();
        let stores = if is_skewed { skewed_stores } else { aligned_stores };
        lines += &stores(calls, &words, advance * lane_bytes);
        line!(lines, "}}");
    }
    module.procedure("store_swept", "run: Run, next: u32, first_start: i32, along: i32", &lines);
    if !is_skewed {
        let bytes = chunk_bytes(advance * lane_bytes);
        module.constant("CHUNK_BYTES", "u32", bytes);
        hooks::declare_chunk(module, bytes);
    }
}

/// Lines that store the words of a run, which are this many bytes, `byte` bytes into the row at `start`.
fn aligned_stores(calls: &Calls, words: &[String], bytes: usize) -> String {
    let mut lines = format!("let chunk = {};\n", calls.module.call("chunk_of_row", "start, byte"));
    for (number, chunk) in words.chunks(chunk_bytes(bytes) / 4).enumerate() {
        line!(lines, "{}[chunk + {number}u] = Chunk({});", calls.module.need("destination"), chunk.join(", "));
    }
    lines
}

/// Likewise for the whole words that start within those bytes. The row's first run also stores what precedes them.
fn skewed_stores(calls: &Calls, words: &[String], bytes: usize) -> String {
    let (module, stored) = (calls.module, 0..bytes / 4);
    let has_skew = words.len() > stored.len();
    let mut lines = format!("let skewed = {};\n", if has_skew { module.call("skew", "start") } else { "0".to_owned() });
    for word in stored.clone() {
        let next = words.get(word + 1).map_or("0u", String::as_str);
        line!(lines, "let word{word} = {};", module.funnel(&words[word], next, "skewed"));
    }
    let is_whole = module.call("has_words", format!("byte + skewed, {}", stored.len()));
    let store = |word: usize| module.call("store_word", format!("start, byte + skewed + {}, word{word}", 4 * word));
    line!(lines, "if {is_whole} {{\n{}}}", stored.clone().map(|word| store(word) + ";\n").collect::<String>());
    // Atomic operations take long to compile, so the words at a row's ends share one loop.
    let head = if has_skew { module.funnel("0u", &words[0], "skewed") } else { "0u".to_owned() };
    let word = stored.clone().fold(head, |earlier, word| format!("select({earlier}, word{word}, cut >= {word})"));
    let store = module.call("store_cut_word", format!("start, byte + skewed + 4 * cut, {word}"));
    let ends = format!("var cut = select(0, -1, byte == 0); cut < select({}, 0, {is_whole}); cut++", stored.len());
    line!(lines, "for ({ends}) {{ {store}; }}");
    lines
}
