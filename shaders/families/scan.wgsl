// Running sums along one axis. Reference: `reference::scan`, matched exactly.
// The terms are [outer, terms, columns]. A job is one block of one line, and takes one invocation.

struct ScanParams {
    // The element of the destination's binding that the first sum goes to, and the elements from one
    // outer index to the next.
    origin: u32,
    outer_stride: u32,
    jobs: u32,
    columns: u32,
    // The terms of a line, and of a block.
    terms: u32,
    block: u32,
}

// What is stored, as `Sums` in `gpu/plan/kernel.rs` has it.
override STORED_SUMS: u32;
const EXCLUSIVE: u32 = 1u;
const BLOCK_TOTALS: u32 = 2u;

fn store_sum(place: u32, sum: vec2u) {
    let word = (params.family.origin + place) * (size_of(RESULT_TYPE) / 4u);
    results[word] = sum.x;
    if size_of(RESULT_TYPE) == 8u {
        results[word + 1u] = sum.y;
    }
}

// What changes no sum: -0 for floats, so that a first term keeps its sign.
fn empty_sum() -> vec2u {
    return select(vec2u(), select(vec2u(SIGN, 0u), vec2u(0u, SIGN), size_of(RESULT_TYPE) == 8u), is_float(RESULT_TYPE));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn scan_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let job = group_number(id) * WORKGROUP_SIZE + thread;
    if job >= params.family.jobs {
        return;
    }
    let columns = params.family.columns;
    let blocks = (params.family.terms + params.family.block - 1u) / params.family.block;
    let outer = job / columns / blocks;
    let first = job / columns % blocks * params.family.block;
    var sum = start_of(job);
    for (var term = first; term < min(params.family.terms, first + params.family.block); term++) {
        let within = term * columns + job % columns;
        let before = sum;
        sum = add_term(sum, fetch(i32(outer * params.family.terms * columns + within), params.walk.span, Run()));
        if STORED_SUMS != BLOCK_TOTALS {
            store_sum(outer * params.family.outer_stride + within, select(sum, before, STORED_SUMS == EXCLUSIVE));
        }
    }
    if STORED_SUMS == BLOCK_TOTALS {
        store_sum(job, sum);
    }
}
