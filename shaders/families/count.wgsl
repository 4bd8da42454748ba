// Adds to each bin how often its number occurs. Reference: `reference::compute`, matched exactly.
//
// Where the generated LOCAL_COUNTS is not 0, bins are counted in workgroup memory first, which spares
// the buffer most of the contention.

struct CountParams {
    // The element of the destination's binding that holds the first bin.
    origin: u32,
    // The runs that each invocation evaluates.
    turns: u32,
    // The value that the first bin counts, and the number of bins.
    first_bin: u32,
    bins: u32,
}

const NO_BIN: u32 = 0xFFFFFFFFu;

@group(0) @binding(1) var<storage, read_write> counts: array<atomic<u32>>;

var<workgroup> local_counts: array<atomic<u32>, max(LOCAL_COUNTS, 1u)>;

fn count_value(value: u32) {
    let bin = value - params.family.first_bin;
    if LOCAL_COUNTS > 0u {
        // One more bin takes the values that are skipped, which costs less than a branch.
        atomicAdd(&local_counts[min(bin, params.family.bins)], 1u);
    } else if bin < params.family.bins {
        atomicAdd(&counts[params.family.origin + bin], 1u);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn count_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let local_bins = select(0u, params.family.bins, LOCAL_COUNTS > 0u);
    for (var bin = thread; bin < local_bins; bin += WORKGROUP_SIZE) {
        atomicStore(&local_counts[bin], 0u);
    }
    workgroupBarrier();

    let stride = i32(WORKGROUP_SIZE) * LANES;
    var start = i32(group_number(id) * params.family.turns) * stride + i32(thread) * LANES;
    let end = select(0, params.walk.span, group_number(id) < params.grid.groups);
    for (var turn = 0u; turn < params.family.turns && start < end; turn++) {
        count_run(fetch(start, end, repeated(vec2u(NO_BIN))));
        start += stride;
    }

    workgroupBarrier();
    for (var bin = thread; bin < local_bins; bin += WORKGROUP_SIZE) {
        let count = atomicLoad(&local_counts[bin]);
        if count != 0u {
            atomicAdd(&counts[params.family.origin + bin], count);
        }
    }
}
