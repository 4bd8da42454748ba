//! Generates the functions that a family's entry point calls, where they depend on a run's length
//! or on the kernel's steps.

use super::{
    Module,
    calls::{Calls, Effort},
    lanes::{lane_type, words_in},
    line, list,
    statements::{Line, statements},
};
use crate::{
    base::dtype::Ty,
    fuse::Magnitude,
    gpu::plan::{Counters, Family, Kernel, MAX_GROUP_RESULTS, chunk_bytes},
    graph::{Fold, Func, SUM_RADIX, Step},
};

/// For `shaders/families/map.wgsl`.
pub(super) fn for_map(calls: &Calls) {
    let module = calls.module;
    module.family_params("MapParams");
    declare_stores(module, calls.kernel);
    declare_preparation(calls);
}

/// What a workgroup does first: it fills the kernel's table, if there is one.
pub(super) fn declare_preparation(calls: &Calls) {
    let module = calls.module;
    let preparation = calls.kernel.entries.as_ref().map_or(String::new(), |(steps, channels)| {
        declare_table_entry(calls, steps, *channels);
        module.call("fill_table", "thread") + ";"
    });
    module.procedure("prepare_workgroup", "thread: u32", &preparation);
}

/// The type of the destination's chunks, which have so many bytes.
pub(super) fn declare_chunk(module: &Module, bytes: usize) {
    module.alias("Chunk", if bytes == 4 { "u32".to_owned() } else { format!("vec{}u", bytes / 4) });
}

/// How a run comes from the destination and goes there: directly, or through `shaders/families/stage.wgsl`.
fn declare_stores(module: &Module, kernel: &Kernel) {
    let bytes = chunk_bytes(kernel.run_bytes());
    let (chunks, words) = (kernel.run_bytes() / bytes, bytes / 4);
    module.constant("GROUP", "i32", kernel.group());
    module.constant("RUN_CHUNKS", "i32", chunks);
    declare_chunk(module, bytes);
    let chunk_of =
        |number: usize| format!("Chunk({})", list(0..words, |word| format!("run[{}]", number * words + word)));
    let (mut reads, mut stores, mut ending) = (String::new(), String::new(), String::new());
    if chunks == 1 {
        line!(reads, "let old0 = destination[chunk];");
        line!(stores, "destination[chunk] = {};", chunk_of(0));
    } else {
        module.constant("CHUNK_BYTES", "u32", bytes);
        line!(stores, "{} = chunk;", module.need("own_place"));
        line!(ending, "{};", module.call("publish_place", "thread"));
        for number in 0..chunks {
            line!(reads, "let old{number} = {};", module.call("old_chunk", format!("chunk + {number}")));
            line!(stores, "{}[thread * {chunks}u + {number}u] = {};", module.need("staged_chunks"), chunk_of(number));
            line!(ending, "{};", module.call("store_staged", format!("thread + {number}u * WORKGROUP_SIZE")));
        }
        line!(ending, "workgroupBarrier();");
    }
    let old_word =
        |word: usize| if words == 1 { format!("old{word}") } else { format!("old{}[{}]", word / words, word % words) };
    module.need("destination");
    module.function("old_run", "(chunk: i32) -> Run", &reads, format!("Run({})", list(0..chunks * words, old_word)));
    module.procedure("store_run", "run: Run, chunk: i32, thread: u32", &stores);
    module.procedure("end_turn", "thread: u32", &ending);
}

/// Declares a function of some steps' `lines`, which takes `arguments`. If a step is checked, it falls
/// back on an exact form of itself.
fn declare_checked(
    calls: &Calls,
    name: &str,
    (signature, arguments): (&str, &str),
    lines: impl Fn(bool) -> Vec<Line>,
    result: &str,
) {
    let (module, text) = (calls.module, |exact| statements(calls, &lines(exact)));
    let mut fast = text(false);
    if lines(false).iter().any(|(_, (_, effort))| *effort == Effort::Checked) {
        module.function(&format!("exact_{name}"), signature, &text(true), result);
        line!(fast, "if {} != 0u {{ return exact_{name}({arguments}); }}", module.call("with_doubt", "0u, 0u"));
    }
    module.function(name, signature, &fast, result);
}

/// For `shaders/families/scan.wgsl`. The last step adds a term to the total before it.
pub(super) fn for_scan(calls: &Calls) {
    let (module, kernel, (term, ty)) = (calls.module, calls.kernel, calls.kernel.evaluated());
    module.family_params("ScanParams");
    let start = match kernel.family {
        Family::Scan { has_starts: true, .. } => format!("vec2u(look_up{}(vec2u(job, 0u)))", kernel.tables.len() - 1),
        _ => module.call("empty_sum", ""),
    };
    module.formula("start_of", "(job: u32) -> vec2u", start);
    let (total, sum) = (kernel.steps.len() - 2, kernel.steps.len() - 1);
    let lines = |exact| {
        let before = if lane_type(ty) == "u32" { "sum.x" } else { "sum" };
        let operands = [(term, module.lane_of(&run_words(calls), 0, ty)), (total, before.to_owned())];
        operands
            .map(|(step, value)| (step, (value, Effort::Plain)))
            .into_iter()
            .chain([(sum, calls.lane(sum, exact))])
            .collect()
    };
    declare_checked(
        calls,
        "add_term",
        ("(sum: vec2u, run: Run) -> vec2u", "sum, run"),
        lines,
        &format!("vec2u(v{sum})"),
    );
}

/// For `shaders/families/table.wgsl`.
fn declare_table_entry(calls: &Calls, steps: &[Step], channels: usize) {
    let (module, kernel) = (calls.module, calls.kernel);
    module.constant("TABLE_CHANNELS", "u32", channels);
    // It runs so seldom that little is gained by knowing more of its values.
    let magnitudes =
        steps.iter().map(|step| if step.is_tame { Magnitude::Normal } else { Magnitude::Unknown }).collect();
    let own = Kernel { steps: steps.into(), magnitudes, ..kernel.clone() };
    let first = kernel.steps.iter().filter(|step| matches!(step.func, Func::Const(_))).count();
    let calls = Calls { by_channel: Some((first, channels)), ..Calls::new(module, &own, calls.behaviour) };
    let lines = |exact| {
        let call = |(index, step): (usize, &Step)| match step.func {
            Func::Input(_) => (module.call_for(step.ty, "element", "value, 0u"), Effort::Plain),
            _ => calls.lane(index, exact),
        };
        steps.iter().enumerate().map(call).enumerate().collect()
    };
    let signature = ("(value: u32, channel: u32) -> u32", "value, channel");
    declare_checked(&calls, "table_entry", signature, lines, &format!("v{}", steps.len() - 1));
}

/// For `shaders/families/count.wgsl`.
pub(super) fn for_count(calls: &Calls) {
    calls.module.family_params("CountParams");
    let words = match calls.kernel.family {
        Family::Count(Counters::Local(words) | Counters::Window(words)) => words,
        _ => 0,
    };
    calls.module.constant("LOCAL_COUNTS", "u32", words);
    declare_repeated(calls);
    let mut lines = String::new();
    (0..calls.kernel.lanes)
        .for_each(|lane| line!(lines, "{};", calls.module.call("count_value", format!("run[{lane}]"))));
    calls.module.procedure("count_run", "run: Run", &lines);
}

/// For `shaders/families/reduce.wgsl`.
pub(super) fn for_reduction(calls: &Calls) {
    let (module, ty) = (calls.module, calls.kernel.evaluated().1);
    module.family_params("ReduceParams");
    declare_preparation(calls);
    declare_repeated(calls);
    let sum = match ty {
        _ if !ty.is_float() => "a".to_owned(),
        _ if sums_in_software(calls) => {
            let reals = list(["a", "b"], |term| module.call("real_of_f64", term));
            module.call("f64_of_real", module.call("add_real", reals))
        }
        _ => module.call("native_add_term", "a, b"),
    };
    module.formula("add_terms", "(a: vec2u, b: vec2u) -> vec2u", sum);
    let any_term = term(calls, module.variable_lane_of(&run_words(calls), ty));
    module.formula("term_of", "(run: Run, lane: i32) -> vec2u", any_term);
    if let Family::ReduceAlong(_, results) = calls.kernel.family {
        declare_totals(module, MAX_GROUP_RESULTS);
        declare_accumulate_run(calls, results);
        declare_combine_totals(calls);
    } else {
        declare_totals(module, calls.kernel.lanes);
        declare_across(calls);
    }
    declare_finish(calls);
}

/// Drivers do not unroll naga's loops, so only such sums, whose steps are long, get loops.
fn sums_in_software(calls: &Calls) -> bool {
    calls.kernel.evaluated().1.is_float() && !calls.behaviour.f64.add_multiply
}

fn run_words(calls: &Calls) -> Vec<String> {
    (0..words_in(calls.kernel.lanes, calls.kernel.evaluated().1)).map(|word| format!("run[{word}]")).collect()
}

/// A lane as a term: an f64 or an i64.
fn term(calls: &Calls, lane: String) -> String {
    let module = calls.module;
    match calls.kernel.evaluated().1 {
        Ty::F32 if sums_in_software(calls) => module.call("f64_of_real", module.call("real_of_f32", lane)),
        Ty::F32 => module.call("native_f64_of_f32", lane),
        // Above, the term is an exact product, which may be fused with the sum. This may be any.
        Ty::F64 => module.call("other_fence_f64", lane),
        ty => module.widened(lane, ty),
    }
}

/// A run with one value in every lane.
fn declare_repeated(calls: &Calls) {
    let (module, ty) = (calls.module, calls.kernel.evaluated().1);
    let words = list(0..words_in(calls.kernel.lanes, ty), |word| module.splat("value", word, ty));
    module.formula("repeated", "(value: vec2u) -> Run", format!("Run({words})"));
}

/// The type of an invocation's totals, of which it has this many.
fn declare_totals(module: &Module, count: usize) {
    module.alias("Totals", module.array_type("vec2u", count));
    let neutral = list(0..count, |_| module.call("neutral", ""));
    module.formula("neutral_totals", "() -> Totals", format!("Totals({neutral})"));
}

/// For `reduce_across_main`, in which each lane has a total. No array is indexed by a variable,
/// because that would keep the totals in memory.
fn declare_across(calls: &Calls) {
    let (module, lanes, ty, words) = (calls.module, calls.kernel.lanes, calls.kernel.evaluated().1, run_words(calls));
    let by_lanes = |name: &str, parameter: &str, second: &dyn Fn(usize) -> String| {
        let totals = list(0..lanes, |lane| module.call("accumulate", format!("own[{lane}], {}", second(lane))));
        module.formula(name, format!("(own: Totals, {parameter}) -> Totals"), format!("Totals({totals})"));
    };
    by_lanes("accumulate_run", "run: Run", &|lane| term(calls, module.lane_of(&words, lane, ty)));
    by_lanes("add_totals", "other: Totals", &|lane| format!("other[{lane}]"));
    let pick = |first: usize| {
        let later = (first + 4..lanes).step_by(4);
        later.fold(format!("own[{first}]"), |earlier, lane| {
            format!("select({earlier}, own[{lane}], first >= {}u)", lane - first)
        })
    };
    let four = module.array_type("vec2u", 4);
    module.formula("quartet", format!("(own: Totals, first: u32) -> {four}"), format!("{four}({})", list(0..4, pick)));
}

/// Folds each lane of a run into the total of its result. Lanes go to the results in turn.
fn declare_accumulate_run(calls: &Calls, results: usize) {
    let (module, kernel, ty, words) = (calls.module, calls.kernel, calls.kernel.evaluated().1, run_words(calls));
    module.constant("GROUP_RESULTS", "u32", results);
    let accumulate = |result: usize, term: &str| {
        format!("own[{result}] = {};", module.call("accumulate", format!("own[{result}], {term}")))
    };
    let mut lines = "var own = start;\n".to_owned();
    if ty == Ty::U8 && matches!(kernel.family, Family::ReduceAlong(Fold::Sum, _)) {
        for (word, result) in (0..words.len()).flat_map(|word| (0..results).map(move |result| (word, result))) {
            let chosen = u32::from_le_bytes([0, 1, 2, 3].map(|byte| u8::from((4 * word + byte) % results == result)));
            let bytes = module.call("sum_of_bytes", format!("{}, {chosen:#x}u", words[word]));
            line!(lines, "{}", accumulate(result, &bytes));
        }
    } else if sums_in_software(calls) {
        // A float sum takes one run, so its start is zero.
        if ty == Ty::F32 {
            let each_term =
                |statement: &dyn Fn(&str) -> String| words.iter().map(|word| statement(word) + "\n").collect();
            lines += &exact_sum(module, ty, each_term, |total| format!("own[0] = {total}; return own;"));
        }
        line!(lines, "for (var i = 0; i < LANES; i++) {{ {} }}", accumulate(0, "term_of(run, i)"));
    } else {
        for lane in 0..kernel.lanes {
            line!(lines, "{}", accumulate(lane % results, &term(calls, module.lane_of(&words, lane, ty))));
        }
    }
    module.function("accumulate_run", "(start: Totals, run: Run) -> Totals", &lines, "own");
}

/// Folds sixteen of a workgroup's staged totals, from left to right.
fn declare_combine_totals(calls: &Calls) {
    let module = calls.module;
    let combine = |i: &str| {
        let next = format!("{}[first + {i} * stride]", module.need("totals"));
        format!("total = {};", module.call("combine", format!("total, {next}")))
    };
    let mut lines = format!("var total = {};\n", module.call("neutral", ""));
    if sums_in_software(calls) {
        // Few invocations get here, so only the overlap of their terms hides the instructions' latency.
        (0..SUM_RADIX).for_each(|i| line!(lines, "let term{i} = totals[first + {i}u * stride];"));
        let each_term = |statement: &dyn Fn(&str) -> String| {
            (0..SUM_RADIX).map(|i| statement(&format!("term{i}")) + "\n").collect()
        };
        lines += &exact_sum(module, Ty::F64, each_term, |total| format!("return {total};"));
        line!(lines, "for (var i = 0u; i < {SUM_RADIX}u; i++) {{ {} }}", combine("i"));
    } else {
        (0..SUM_RADIX).for_each(|i| line!(lines, "{}", combine(&format!("{i}u"))));
    }
    module.function("combine_totals", "(first: u32, stride: u32) -> vec2u", &lines, "total");
}

/// Lines that try `shaders/arithmetic/exact_sum.wgsl` on some terms, and `leave` with its total if it is right.
fn exact_sum(
    module: &Module,
    ty: Ty,
    each_term: impl Fn(&dyn Fn(&str) -> String) -> String,
    leave: impl Fn(String) -> String,
) -> String {
    let mut lines = format!("var top = 1u;\nvar sum: {};\n", module.need("FixedSum"));
    lines += &each_term(&|term| format!("top = {};", module.call(&format!("top_{ty}"), format!("top, {term}"))));
    lines +=
        &each_term(&|term| format!("sum = {};", module.call(&format!("add_fixed_{ty}"), format!("sum, {term}, top"))));
    let arguments = format!("sum, top, {}", module.need(if ty == Ty::F32 { "BIAS_F32" } else { "BIAS_F64" }));
    line!(
        lines,
        "if {} {{ {} }}",
        module.call("is_exact_sum", &arguments),
        leave(module.call("f64_of_fixed", &arguments))
    );
    lines
}

/// The steps that follow the total, which is the step after the terms.
fn declare_finish(calls: &Calls) {
    let (total, last) = (calls.kernel.evaluated().0 + 1, calls.kernel.steps.len() - 1);
    let lines: Vec<_> = (total + 1..=last).map(|step| (step, calls.lane(step, true))).collect();
    calls.module.function(
        "finish",
        format!("(v{total}: vec2u) -> vec2u"),
        &statements(calls, &lines),
        format!("vec2u(v{last})"),
    );
}
