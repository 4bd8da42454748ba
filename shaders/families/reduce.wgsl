// Folds terms into totals of eight bytes, and stores what `finish` makes of them as [blocks, outputs].
// Reference: `reference::reduce`, matched exactly. Each word has one writer.
//
// Both kernels add floats as f64, in runs of 16 from left to right, then those sums likewise.
// Terms beyond the end are +0, which changes no sum that started from +0.

struct ReduceParams {
    // The element of the destination's binding that the first result goes to.
    origin: u32,
    // The runs that each invocation evaluates.
    turns: u32,
    // The terms of each result, the results, and their reciprocal for `divide_by`.
    terms: u32,
    outputs: u32,
    outputs_reciprocal: u32,
    // In `reduce_across_main`, 2^this invocations share a run of results.
    slice_bits: u32,
}

override FOLD: u32;
override TERM_TYPE: u32;
override RESULT_TYPE: u32;
const SUM: u32 = 0u;
const MIN: u32 = 1u;

const RADIX: i32 = 16;

@group(0) @binding(1) var<storage, read_write> results: array<u32>;

// For each of a workgroup's results: each invocation's total, then each 16 invocations'.
const STAGED: u32 = WORKGROUP_SIZE + u32(RADIX);
var<workgroup> totals: array<vec2u, STAGED * GROUP_RESULTS>;

// The term that changes no result.
fn neutral() -> vec2u {
    if FOLD == SUM {
        return vec2u();
    }
    if size_of(TERM_TYPE) == 8u {
        return select(vec2u(0u, SIGN), vec2u(0xFFFFFFFFu, ~SIGN), FOLD == MIN);
    }
    return widen(select(lowest(TERM_TYPE), highest(TERM_TYPE), FOLD == MIN), TERM_TYPE);
}

fn combine(a: vec2u, b: vec2u) -> vec2u {
    if is_float(TERM_TYPE) {
        return add_terms(a, b);
    }
    if FOLD == SUM {
        return add64(a, b);
    }
    if size_of(TERM_TYPE) == 8u {
        return select(a, b, less_i64(b, a) == (FOLD == MIN));
    }
    if is_signed(TERM_TYPE) {
        return sign_extend(u32(select(max(i32(a.x), i32(b.x)), min(i32(a.x), i32(b.x)), FOLD == MIN)));
    }
    return vec2u(select(max(a.x, b.x), min(a.x, b.x), FOLD == MIN), 0u);
}

// Like `combine`, within one invocation: its few narrow terms cannot overflow a word.
fn accumulate(total: vec2u, term: vec2u) -> vec2u {
    if FOLD == SUM && size_of(TERM_TYPE) <= 2u {
        return sign_extend(total.x + term.x);
    }
    return combine(total, term);
}

// The sum of the bytes of a word that are 1 in `chosen`.
fn sum_of_bytes(word: u32, chosen: u32) -> vec2u {
    return vec2u(dot4U8Packed(word, chosen), 0u);
}

fn store_result(number: u32, total: vec2u) {
    let value = finish(total);
    let byte = (params.family.origin + number) * size_of(RESULT_TYPE);
    let word = byte >> 2u;
    if size_of(RESULT_TYPE) < 4u {
        let bit = (byte & 3u) * 8u;
        results[word] = blend(element_mask(RESULT_TYPE) << bit, value.x << bit, results[word]);
    } else {
        results[word] = value.x;
    }
    if size_of(RESULT_TYPE) == 8u {
        results[word + 1u] = value.y;
    }
}

// Keeps an invocation's total of the lanes that are `lane` modulo GROUP_RESULTS.
fn stage_total(thread: u32, lane: u32, total: vec2u) {
    if lane < GROUP_RESULTS {
        let result = (thread * u32(LANES) + lane) % GROUP_RESULTS;
        // Transposed, so that neighbouring invocations read neighbouring banks.
        totals[result * STAGED + thread % u32(RADIX) * u32(RADIX) + thread / u32(RADIX)] = total;
    }
}

// One workgroup folds one block of one result's terms, or of a few results whose terms alternate.
// A turn spans whole pixels then, so each lane of an invocation keeps to one channel.
@compute @workgroup_size(WORKGROUP_SIZE)
fn reduce_along_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    prepare_workgroup(thread);
    let group = group_number(id);
    let turns = select(i32(params.family.turns), 1, is_float(TERM_TYPE));
    let threads = WORKGROUP_SIZE - WORKGROUP_SIZE % GROUP_RESULTS;
    let stride = i32(threads) * LANES;
    let block = divide_by(group, params.family.outputs, params.family.outputs_reciprocal);
    let first = i32(block.y * params.family.terms);
    let end = select(0, first + i32(params.family.terms), (group < params.grid.groups) & (thread < threads));
    var start = first + i32(block.x) * turns * stride + i32(thread) * LANES;
    var own = neutral_totals();
    for (var turn = 0; turn < turns && start < end; turn++) {
        own = accumulate_run(own, fetch(start, end, repeated(neutral())));
        start += stride;
    }

    stage_total(thread, 0u, own[0]);
    stage_total(thread, 1u, own[1]);
    stage_total(thread, 2u, own[2]);
    stage_total(thread, 3u, own[3]);
    workgroupBarrier();
    if thread < GROUP_RESULTS * u32(RADIX) {
        let staged = thread / u32(RADIX) * STAGED + thread % u32(RADIX);
        totals[staged + WORKGROUP_SIZE] = combine_totals(staged, u32(RADIX));
    }
    workgroupBarrier();
    if thread < GROUP_RESULTS && group < params.grid.groups {
        store_result(group * GROUP_RESULTS + thread, combine_totals(thread * STAGED + WORKGROUP_SIZE, 1u));
    }
}

// Four lanes of each invocation at a time, on their way from `reduce_across_main` to the results.
var<workgroup> quartets: array<vec2u, 4u * WORKGROUP_SIZE>;

// Whether the walk has one row, and the steps are few enough to be compiled five times.
override READS_AHEAD: bool;

// A run of such a walk. Lanes beyond the last result hold anything, and are never stored.
fn flat_run(start: i32) -> Run {
    return evaluate(locate(start, 0, params.walk.span), Run());
}

// The totals of `turns` terms of the run of results that starts at `column`, from the term `first` on.
fn fold_slice(first: i32, column: i32) -> Totals {
    let outputs = i32(params.family.outputs);
    let end = min(i32(params.family.terms), first + i32(params.family.turns));
    var total = neutral_totals();
    var part = total;
    for (var term = first; term < end;) {
        // Four reads that are under way together hide the time that memory takes to answer.
        if READS_AHEAD && term + 4 <= end {
            let start = term * outputs + column;
            let runs = array(flat_run(start), flat_run(start + outputs), flat_run(start + 2 * outputs), flat_run(start + 3 * outputs));
            part = accumulate_run(accumulate_run(accumulate_run(accumulate_run(part, runs[0]), runs[1]), runs[2]), runs[3]);
            term += 4;
        } else {
            part = accumulate_run(part, fetch(term * outputs + column, (term + 1) * outputs, repeated(neutral())));
            term++;
        }
        if is_float(TERM_TYPE) && (term % RADIX == 0 || term == end) {
            total = add_totals(total, part);
            part = neutral_totals();
        }
    }
    if is_float(TERM_TYPE) {
        return total;
    }
    return part;
}

// A job is one block of the terms of one run of neighbouring results. Gives its block and its first result.
fn place_of_job(job: u32) -> vec2u {
    let runs = (params.family.outputs + u32(LANES) - 1u) / u32(LANES);
    return vec2u(job / runs, job % runs * u32(LANES));
}

// Each job takes one invocation, or where jobs are few, one for each of up to 16 slices of its block.
@compute @workgroup_size(WORKGROUP_SIZE)
fn reduce_across_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    prepare_workgroup(thread);
    let slice_bits = params.family.slice_bits;
    let jobs = WORKGROUP_SIZE >> slice_bits;
    let first_job = group_number(id) * jobs;
    let block_terms = params.family.turns << slice_bits;
    let own = place_of_job(first_job + (thread & (jobs - 1u)));
    // A job beyond the last starts beyond the terms, and so has none.
    let first = min(own.x, params.family.terms / block_terms + 1u) * block_terms + thread / jobs * params.family.turns;
    let total = fold_slice(i32(first), i32(own.y));

    for (var lane = 0u; lane < u32(LANES); lane += 4u) {
        let four = quartet(total, lane);
        quartets[4u * thread] = four[0];
        quartets[4u * thread + 1u] = four[1];
        quartets[4u * thread + 2u] = four[2];
        quartets[4u * thread + 3u] = four[3];
        workgroupBarrier();
        for (var item = thread; item < 4u * jobs; item += WORKGROUP_SIZE) {
            var folded = quartets[item];
            for (var slice = 1u; slice < (1u << slice_bits); slice++) {
                folded = combine(folded, quartets[item + 4u * jobs * slice]);
            }
            let place = place_of_job(first_job + item / 4u);
            let output = place.y + lane + item % 4u;
            if place.x <= (params.family.terms - 1u) / block_terms && output < params.family.outputs {
                store_result(place.x * params.family.outputs + output, folded);
            }
        }
        workgroupBarrier();
    }
}
