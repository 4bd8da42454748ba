// Folds terms into partial results of eight bytes, laid out as [blocks, outputs].
// Reference: `cpu::reduce`, matched exactly. Each result has one writer.
//
// Both kernels add floats as f64, in runs of 16 from left to right, then those sums likewise.
// Terms beyond the end are +0, which changes no sum that started from +0.

override FOLD: u32;
override TERM_TYPE: u32;
const SUM: u32 = 0u;
const MIN: u32 = 1u;

const RADIX: i32 = 16;
// Runs per invocation, where the order of terms does not matter.
const ROUNDS: i32 = 16;

@group(0) @binding(1) var<storage, read_write> partials: array<vec2u>;

var<workgroup> totals: array<vec2u, WORKGROUP_SIZE>;
var<workgroup> subtotals: array<vec2u, RADIX>;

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

// One workgroup folds one block of one result's terms.
@compute @workgroup_size(WORKGROUP_SIZE)
fn reduce_along_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = group_number(id);
    let rounds = select(ROUNDS, 1, is_float(TERM_TYPE));
    let stride = i32(WORKGROUP_SIZE) * LANES;
    let first = i32(group % params.header.outputs * params.header.terms);
    let end = select(0, first + i32(params.header.terms), group < params.header.groups);
    var start = first + i32(group / params.header.outputs) * rounds * stride + i32(thread) * LANES;
    var total = neutral();
    for (var turn = 0; turn < rounds && start < end; turn++) {
        total = accumulate_run(total, fetch(start, end, repeated(neutral())));
        start += stride;
    }

    // Transposed, so that neighbouring invocations read neighbouring banks.
    totals[thread % u32(RADIX) * u32(RADIX) + thread / u32(RADIX)] = total;
    workgroupBarrier();
    if thread < u32(RADIX) {
        total = neutral();
        for (var i = 0; i < RADIX; i++) {
            total = combine(total, totals[u32(i * RADIX) + thread]);
        }
        subtotals[thread] = total;
    }
    workgroupBarrier();
    if thread == 0u && group < params.header.groups {
        total = neutral();
        for (var i = 0; i < RADIX; i++) {
            total = combine(total, subtotals[i]);
        }
        partials[u32(params.header.origin) + group] = total;
    }
}

// One invocation folds one block of the terms of four neighbouring results.
@compute @workgroup_size(WORKGROUP_SIZE)
fn reduce_across_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let outputs = i32(params.header.outputs);
    let runs = (params.header.outputs + 3u) / 4u;
    let job = group_number(id) * WORKGROUP_SIZE + thread;
    let block = i32(job / runs);
    let column = i32(job % runs) * 4;
    let terms = i32(params.header.terms);
    if block >= (terms + RADIX * RADIX - 1) / (RADIX * RADIX) {
        return;
    }
    let empty = array(neutral(), neutral(), neutral(), neutral());
    var total = empty;
    var part = empty;
    let end = min(terms, (block + 1) * RADIX * RADIX);
    for (var term = block * RADIX * RADIX; term < end; term++) {
        let run = fetch(term * outputs + column, (term + 1) * outputs, repeated(neutral()));
        part = accumulate_four(part, array(term_of(run, 0), term_of(run, 1), term_of(run, 2), term_of(run, 3)));
        if term % RADIX == RADIX - 1 || term == end - 1 {
            total = accumulate_four(total, part);
            part = empty;
        }
    }
    for (var lane = 0; lane < min(4, outputs - column); lane++) {
        partials[params.header.origin + block * outputs + column + lane] = total[lane];
    }
}

fn accumulate_four(a: array<vec2u, 4>, b: array<vec2u, 4>) -> array<vec2u, 4> {
    return array(accumulate(a[0], b[0]), accumulate(a[1], b[1]), accumulate(a[2], b[2]), accumulate(a[3], b[3]));
}
