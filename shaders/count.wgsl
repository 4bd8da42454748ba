// Adds to each bin how often its number occurs. Reference: `cpu::compute`, matched exactly.
// Few bins are counted in workgroup memory first, which spares the buffer most of the contention.

const LOCAL_BINS: u32 = 2048u;

@group(0) @binding(1) var<storage, read_write> counts: array<atomic<u32>>;

var<workgroup> local_counts: array<atomic<u32>, LOCAL_BINS>;

fn count_value(value: u32) {
    let bin = value - params.header.first_bin;
    if bin >= params.header.outputs {
        return;
    }
    if params.header.outputs <= LOCAL_BINS {
        atomicAdd(&local_counts[bin], 1u);
    } else {
        atomicAdd(&counts[u32(params.header.origin) + bin], 1u);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn count_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let local_bins = select(0u, params.header.outputs, params.header.outputs <= LOCAL_BINS);
    for (var bin = thread; bin < local_bins; bin += WORKGROUP_SIZE) {
        atomicStore(&local_counts[bin], 0u);
    }
    workgroupBarrier();

    let stride = i32(WORKGROUP_SIZE) * LANES;
    var start = i32(group_number(id)) * ROUNDS * stride + i32(thread) * LANES;
    let end = select(0, params.header.span, group_number(id) < params.header.groups);
    for (var turn = 0; turn < ROUNDS && start < end; turn++) {
        count_run(fetch(start, end, repeated(vec2u(0xFFFFFFFFu))));
        start += stride;
    }

    workgroupBarrier();
    for (var bin = thread; bin < local_bins; bin += WORKGROUP_SIZE) {
        let count = atomicLoad(&local_counts[bin]);
        if count != 0u {
            atomicAdd(&counts[u32(params.header.origin) + bin], count);
        }
    }
}
