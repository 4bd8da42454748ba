//! Generates what each entry point needs that depends on a run's length or on the steps.

use super::{
    any_lane_of,
    calls::{Calls, splat, widened},
    lane_of, line, list, words_in,
};
use crate::{
    base::dtype::Ty,
    gpu::plan::{Family, Kernel},
    graph::{Fold, SUM_RADIX},
};

/// For `shaders/families/map.wgsl`.
pub(super) fn for_map(words: usize) -> String {
    let (chunk, unpacked) = match words {
        1 => ("u32".to_owned(), "chunk".to_owned()),
        _ => (format!("vec{words}u"), list(0..words, |word| format!("chunk[{word}]"))),
    };
    let packed = list(0..words, |word| format!("run[{word}]"));
    let mut text = format!("alias Chunk = {chunk};\n");
    line!(text, "fn run_of(chunk: Chunk) -> Run {{ return Run({unpacked}); }}");
    line!(text, "fn chunk_of(run: Run) -> Chunk {{ return Chunk({packed}); }}");
    text
}

/// For `shaders/families/count.wgsl`.
pub(super) fn for_count(kernel: &Kernel) -> String {
    let mut text = repeated(kernel) + "fn count_run(run: Run) {\n";
    (0..kernel.lanes).for_each(|lane| line!(text, "count_value(run[{lane}]);"));
    text + "}\n"
}

/// For `shaders/families/reduce.wgsl`.
pub(super) fn for_reduction(calls: &Calls) -> String {
    let (kernel, native) = (calls.kernel, calls.behaviour.f64.add_multiply);
    let (step, ty) = kernel.evaluated();
    let mut text = repeated(kernel);
    let sum = match (ty.is_float(), native) {
        (false, _) => "a",
        (true, true) => "native_add_term(a, b)",
        (true, false) => "f64_of_real(add_real(real_of_f64(a), real_of_f64(b)))",
    };
    line!(text, "fn add_terms(a: vec2u, b: vec2u) -> vec2u {{ return {sum}; }}");
    let term = |lane: String| match ty {
        Ty::F32 if native => format!("native_f64_of_f32({lane})"),
        Ty::F32 => format!("f64_of_real(real_of_f32({lane}))"),
        _ => widened(lane, step, ty),
    };
    let words: Vec<_> = (0..words_in(kernel.lanes, ty)).map(|word| format!("run[{word}]")).collect();
    line!(text, "fn term_of(run: Run, lane: i32) -> vec2u {{ return {}; }}", term(any_lane_of(&words, step, ty)));
    // Drivers do not unroll naga's loops, so only software sums, which are long, get one.
    let looped = ty.is_float() && !native;
    let results = if let Family::ReduceAlong(_, results) = kernel.family { results } else { 1 };
    line!(text, "const GROUP_RESULTS: u32 = {results};");
    line!(text, "fn accumulate_run(start: Totals, run: Run) -> Totals {{\nvar own = start;");
    let mut accumulate =
        |result: usize, term: String| line!(text, "own[{result}] = accumulate(own[{result}], {term});");
    if ty == Ty::U8 && matches!(kernel.family, Family::ReduceAlong(Fold::Sum, _)) {
        for (word, result) in (0..words.len()).flat_map(|word| (0..results).map(move |result| (word, result))) {
            let chosen = u32::from_le_bytes([0, 1, 2, 3].map(|byte| u8::from((4 * word + byte) % results == result)));
            accumulate(result, format!("sum_of_bytes({}, {chosen:#x}u)", words[word]));
        }
    } else if looped {
        line!(text, "for (var i = 0; i < LANES; i++) {{ own[0] = accumulate(own[0], term_of(run, i)); }}");
    } else {
        (0..kernel.lanes).for_each(|lane| accumulate(lane % results, term(lane_of(&words, lane, step, ty))));
    }
    line!(text, "return own;\n}}");

    line!(text, "fn combine_totals(first: u32, stride: u32) -> vec2u {{\nvar total = neutral();");
    let combine = |i: &str| format!("total = combine(total, totals[first + {i} * stride]);");
    if looped {
        line!(text, "for (var i = 0u; i < {SUM_RADIX}u; i++) {{ {} }}", combine("i"));
    } else {
        (0..SUM_RADIX).for_each(|i| line!(text, "{}", combine(&format!("{i}u"))));
    }
    line!(text, "return total;\n}}");

    let (total, last) = (step + 1, kernel.steps.len() - 1);
    line!(text, "fn finish(v{total}: vec2u) -> vec2u {{");
    (total + 1..=last).for_each(|step| line!(text, "let v{step} = {};", calls.lane(step, true).0));
    line!(text, "return vec2u(v{last});\n}}");
    text
}

/// A run with one value in every lane.
fn repeated(kernel: &Kernel) -> String {
    let (step, ty) = kernel.evaluated();
    let words = list(0..words_in(kernel.lanes, ty), |word| splat("value", word, step, ty));
    format!("fn repeated(value: vec2u) -> Run {{ return Run({words}); }}\n")
}
