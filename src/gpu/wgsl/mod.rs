//! Assembles a kernel's WGSL: bindings, and a straight list of calls into `shaders/`.
//!
//! Every load becomes the packed words of one run ([`reads`]). Steps that can work on whole words
//! do; the rest form one function of a lane ([`calls`]), which is called once per lane.

mod calls;
mod flatten;
mod hooks;
pub(crate) mod library;
mod reads;

pub(crate) use self::flatten::flatten;
use self::{
    calls::{Calls, Effort, is_packed},
    library::link,
};
use crate::{
    base::{dtype::Ty, info::ExactFloats},
    gpu::plan::{Family, Feed, Kernel},
    graph::{Fold, Func},
};

/// The first read-only binding; the parameters and the destination come before it.
const FIRST_SOURCE_BINDING: usize = 2;
/// The most steps, summed over lanes, that are written out rather than looped over.
const MAX_UNROLLED: usize = 1024;
/// Likewise for steps in software floats, each of which is over a hundred instructions.
const MAX_UNROLLED_SOFT: usize = 4;

/// What shaders need to know of a device.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Behaviour {
    /// The instructions that the probe found exact.
    pub f32: ExactFloats,
    pub f64: ExactFloats,
    /// Whether nothing is sure to contain a read beyond a binding.
    pub unguarded: bool,
}

pub(crate) struct Shader {
    pub source: String,
    pub entry_point: &'static str,
    pub overrides: Vec<(String, f64)>,
}

/// Appends a formatted line to a string.
macro_rules! line {
    ($text:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $text.push_str(&line);
        $text.push('\n');
    }};
}
use line;

pub(crate) fn assemble(kernel: &Kernel, device: Behaviour) -> Shader {
    let (last, result) = kernel.evaluated();
    if kernel.family == Family::Transpose {
        let (entry_point, overrides) = match kernel.channels * result.size() {
            4 => ("transpose_words_main", Vec::new()),
            bytes => ("transpose_main", vec![("PIXEL_BYTES".to_owned(), bytes as f64)]),
        };
        return Shader { source: link(entry_point, "const SOURCES: u32 = 1;"), entry_point, overrides };
    }
    let run_words = words_in(kernel.lanes, result);
    let mut text = String::new();
    line!(text, "const LANES: i32 = {};", kernel.lanes);
    line!(text, "const OUTER_AXES: i32 = {};", kernel.outer_axes);
    line!(text, "const CHANNELS: i32 = {};", kernel.channels);
    line!(text, "const SOURCES: u32 = {};", (kernel.sources.len() + kernel.tables.len()).max(1));
    line!(text, "alias Run = array<u32, {run_words}>;");
    for number in 0..kernel.tables.len() {
        text += &reads::table_function(kernel, number);
    }
    let calls = Calls::new(kernel, device);
    text += &evaluate_function(&calls);
    for binding in 0..kernel.bindings {
        // Words are cheaper to address in an array of words, so only whole chunks get vectors.
        let (ty, word) = if text.contains(&format!("source{binding}[")) {
            ("vec4u", "[word >> 2u][word & 3u]")
        } else {
            ("u32", "[word]")
        };
        line!(
            text,
            "@group(0) @binding({}) var<storage, read> source{binding}: array<{ty}>;",
            FIRST_SOURCE_BINDING + binding
        );
        line!(text, "fn source{binding}_word(word: u32) -> u32 {{ return source{binding}{word}; }}");
    }
    let merged = list(0..run_words, |w| format!("merge_word(old[{w}], value[{w}], first, last, {w}u, TYPE{last})"));
    line!(text, "fn merge_runs(old: Run, value: Run, first: i32, last: i32) -> Run {{ return Run({merged}); }}");

    let (entry_point, fold, hooks) = match kernel.family {
        Family::Map | Family::Transpose => ("map_main", Fold::Sum, hooks::for_map(run_words)),
        Family::ReduceAlong(fold, _) => ("reduce_along_main", fold, hooks::for_reduction(&calls)),
        Family::ReduceAcross(fold) => ("reduce_across_main", fold, hooks::for_reduction(&calls)),
        Family::Count { .. } => ("count_main", Fold::Sum, hooks::for_count(kernel)),
    };
    text += &hooks;

    // Steps of one type share an override, and so share the functions specialised for it.
    let mut types = Vec::new();
    for (index, step) in kernel.steps.iter().enumerate() {
        let number = types.iter().position(|&ty| ty == step.ty).unwrap_or_else(|| {
            types.push(step.ty);
            types.len() - 1
        });
        text = text.replace(&format!("TYPE{index})"), &format!("T{number}_TYPE)"));
    }
    let mut overrides: Vec<_> =
        types.iter().enumerate().map(|(number, &ty)| (format!("T{number}_TYPE"), type_code(ty))).collect();
    overrides.iter().for_each(|(name, _)| line!(text, "override {name}: u32;"));
    let mut source = link(entry_point, &text);
    let in_place = kernel.sources.iter().any(|source| source.feed == Feed::Destination);
    let optional = [
        ("PHASED", f64::from(kernel.phased)),
        ("IN_PLACE", f64::from(in_place)),
        ("CLAMP_READS", f64::from(device.unguarded)),
        ("FOLD", f64::from(fold as u8)),
        ("TERM_TYPE", type_code(result)),
        ("RESULT_TYPE", type_code(kernel.steps[kernel.steps.len() - 1].ty)),
        ("LOCAL", f64::from(kernel.family == Family::Count { local: true })),
    ];
    let declared = optional.into_iter().filter(|(name, _)| source.contains(&format!("override {name}:")));
    overrides.extend(declared.map(|(name, value)| (name.to_owned(), value)));
    source.extend(kernel.functions.iter().map(|function| function.source.as_str()));
    Shader { source, entry_point, overrides }
}

/// The shader that tries the instructions of f32 or f64.
pub(crate) fn probe(ty: Ty) -> Shader {
    let entry_point = if ty == Ty::F32 { "probe_f32" } else { "probe_f64" };
    Shader { source: link(entry_point, ""), entry_point, overrides: Vec::new() }
}

/// What `shaders/arithmetic/words.wgsl` knows a type by.
fn type_code(ty: Ty) -> f64 {
    let class = if ty.is_float() {
        32
    } else if ty.is_unsigned() {
        0
    } else {
        16
    };
    (class + ty.size()) as f64
}

fn words_in(lanes: usize, ty: Ty) -> usize {
    (lanes * ty.size()).div_ceil(4)
}

fn lane_type(ty: Ty) -> &'static str {
    if ty.size() == 8 { "vec2u" } else { "u32" }
}

fn list<T>(items: impl IntoIterator<Item = T>, text: impl FnMut(T) -> String) -> String {
    items.into_iter().map(text).collect::<Vec<_>>().join(", ")
}

/// One lane of a step's words.
fn lane_of(words: &[String], lane: usize, step: usize, ty: Ty) -> String {
    let word = lane * ty.size() / 4;
    match ty.size() {
        8 => format!("vec2u({}, {})", words[word], words[word + 1]),
        _ => format!("element({}, {lane}u, TYPE{step})", words[word]),
    }
}

/// Likewise for the lane that the variable `lane` holds.
fn any_lane_of(words: &[String], step: usize, ty: Ty) -> String {
    let pick = |first: usize, every: usize, per_word: usize| {
        let later = words.iter().skip(first).step_by(every).enumerate().skip(1);
        later.fold(words[first].clone(), |earlier, (index, word)| {
            format!("select({earlier}, {word}, lane >= {})", index * per_word)
        })
    };
    match ty.size() {
        8 => format!("vec2u({}, {})", pick(0, 2, 1), pick(1, 2, 1)),
        size => format!("element({}, u32(lane), TYPE{step})", pick(0, 1, 4 / size)),
    }
}

/// The steps that `root` depends on, itself included, in order. `descend` can stop the search.
fn ancestors(kernel: &Kernel, root: usize, descend: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut needed = vec![false; root + 1];
    needed[root] = true;
    for step in (0..=root).rev() {
        if needed[step] && descend(step) {
            kernel.steps[step].args().iter().for_each(|&arg| needed[usize::from(arg)] = true);
        }
    }
    (0..=root).filter(|&step| needed[step]).collect()
}

fn evaluate_function(calls: &Calls) -> String {
    let (kernel, last) = (calls.kernel, calls.kernel.evaluated().0);
    let (mut body, loads) = reads::read_all(kernel);
    let mut text = String::new();

    // Whole words serve from the result back to one step; if it takes more, lanes serve throughout.
    let mut tail = ancestors(kernel, last, |step| is_packed(kernel, step));
    let unpacked = tail.iter().filter(|&&step| !is_packed(kernel, step)).count();
    if unpacked > 1 {
        tail = vec![last];
    }
    let mut words = vec![Vec::new(); kernel.steps.len()];
    for step in tail {
        words[step] = match kernel.steps[step].func {
            Func::Input(load) => loads[usize::from(load)].clone(),
            _ if unpacked > 1 || !is_packed(kernel, step) => by_lanes(calls, step, &loads, &mut text, &mut body),
            _ => (0..words_in(kernel.lanes, kernel.steps[step].ty))
                .map(|word| {
                    line!(body, "let p{step}_{word} = {};", calls.packed(step, word, &words));
                    format!("p{step}_{word}")
                })
                .collect(),
        };
    }
    line!(text, "fn evaluate(at: Cursor, old: Run) -> Run {{\n{body}return Run({});\n}}", words[last].join(", "));
    text
}

/// Evaluates `root` lane by lane, and returns its words. The fast form is written out for each
/// lane; the exact form, which it may call for, runs in a loop.
fn by_lanes(
    calls: &Calls,
    root: usize,
    loads: &[Vec<String>],
    functions: &mut String,
    body: &mut String,
) -> Vec<String> {
    let kernel = calls.kernel;
    let steps = ancestors(kernel, root, |_| true);
    let load_of = |&step: &usize| match kernel.steps[step].func {
        Func::Input(load) => Some((step, kernel.steps[step].ty, &loads[usize::from(load)])),
        _ => None,
    };
    let inputs: Vec<_> = steps.iter().filter_map(load_of).collect();
    let computed = || steps.iter().copied().filter(|step| load_of(step).is_none());
    let with_effort = |effort| computed().filter(|&step| calls.lane(step, false).1 == effort).count();
    let unrolled =
        steps.len() * kernel.lanes <= MAX_UNROLLED && with_effort(Effort::Soft) * kernel.lanes <= MAX_UNROLLED_SOFT;
    let checked = with_effort(Effort::Checked) > 0;
    let ty = kernel.steps[root].ty;
    let mut declare = |name: &str, exact: bool| {
        let parameters = list(&inputs, |(step, ty, _)| format!("v{step}: {}", lane_type(*ty)));
        line!(functions, "fn {name}({parameters}) -> {} {{", lane_type(ty));
        computed().for_each(|step| line!(functions, "let v{step} = {};", calls.lane(step, exact).0));
        line!(functions, "return v{root};\n}}");
    };
    let count = words_in(kernel.lanes, ty);
    let words: Vec<_> = (0..count).map(|word| format!("out{word}")).collect();
    words.iter().for_each(|word| line!(body, "var {word} = 0u;"));

    if checked {
        line!(body, "doubtful = false;");
    }
    if unrolled {
        declare("fast_lane", false);
        for lane in 0..kernel.lanes {
            line!(
                body,
                "let r{lane} = fast_lane({});",
                list(&inputs, |(step, ty, words)| lane_of(words, lane, *step, *ty))
            );
            let word = lane * ty.size() / 4;
            match ty.size() {
                8 => line!(body, "out{word} = r{lane}.x; out{} = r{lane}.y;", word + 1),
                _ => line!(body, "out{word} += placed(r{lane}, {lane}u, TYPE{root});"),
            }
        }
    }
    // Selections stand in for indexing, which would send the words through memory.
    let looped = |body: &mut String, name: &str| {
        words.iter().for_each(|word| line!(body, "{word} = 0u;"));
        let operands = list(&inputs, |(step, ty, words)| any_lane_of(words, *step, *ty));
        line!(body, "for (var lane = at.first; lane < at.last; lane++) {{\nlet r = {name}({operands});");
        for word in 0..count {
            match ty.size() {
                8 => line!(body, "out{word} = select(out{word}, r[{}], lane == {});", word % 2, word / 2),
                size => line!(
                    body,
                    "out{word} |= select(0u, placed(r, u32(lane), TYPE{root}), u32(lane) / {}u == {word}u);",
                    4 / size
                ),
            }
        }
        line!(body, "}}");
    };
    if !unrolled {
        declare("fast_lane", false);
        looped(body, "fast_lane");
    }
    if checked {
        declare("exact_lane", true);
        line!(body, "if doubtful {{");
        looped(body, "exact_lane");
        line!(body, "}}");
    }
    words
}
