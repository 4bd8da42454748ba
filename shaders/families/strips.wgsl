// A sweep that filters. Reference: `reference::evaluate`, matched exactly.
//
// An invocation takes a strip: one run of some consecutive rows. Its stencils first take the rows that lead up to
// those. All of that is one loop, since compilers keep two copies of whatever two nested loops carry.
//
// A run near an edge has taps to mend, which would hold up its whole warp. So the first workgroups take only
// such runs, of few rows each, and the others leave them out. A workgroup has STRIP_THREADS invocations.

struct StripParams {
    // As in `SweepParams`.
    origin: i32,
    row_bytes: i32,
    plane_bytes: i32,
    images: u32,
    // The turns before a strip's first row, and its rows.
    lead: u32,
    turns: u32,
    // A workgroup has lines of 2^shift strips, and `columns` of them go across an image.
    shift: u32,
    columns: u32,
    // The workgroups for the edges, the rows of their strips, and the runs that they take on each side.
    edge_groups: u32,
    edge_turns: u32,
    edge_runs: u32,
    // 2^stack consecutive lines have the same rows of consecutive images, whose taps a volume's filter shares.
    stack: u32,
}

// 1 if a skewed run gets the end of its last word from the next run, rather than computing more lanes.
// The last invocation of a line is then only there to give it.
override HELPERS: u32;

// The first word of each invocation's run, in even and in odd turns.
var<workgroup> first_words: array<u32, 2u * STRIP_THREADS>;

fn word_of_next(own: u32, thread: u32, turn: u32) -> u32 {
    let first = turn % 2u * STRIP_THREADS;
    first_words[first + thread] = own;
    workgroupBarrier();
    return first_words[first + (thread + 1u) % STRIP_THREADS];
}

struct Strip {
    // Its band of rows, counted through all images.
    band: u32,
    run: u32,
    is_stored: bool,
}

fn edge_strip(group: u32, thread: u32, runs: u32) -> Strip {
    let edge = params.family.edge_runs;
    // It is a power of two.
    let side = edge + HELPERS;
    let shift = firstLeadingBit(2u * side);
    let place = thread & (2u * side - 1u);
    let run = select(place - side + runs - edge, place, place < side);
    let is_stored = (place & (side - 1u)) < edge;
    return Strip((group * STRIP_THREADS + thread) >> shift, min(run, runs - 1u), is_stored);
}

fn inner_strip(group: u32, thread: u32, runs: u32) -> Strip {
    let own = params.family;
    let place = thread & ((1u << own.shift) - 1u);
    let stored = (1u << own.shift) - HELPERS;
    let run = group % own.columns * stored + place;
    // An idle invocation keeps away from the edges.
    let inner = clamp(run, own.edge_runs, min(runs + HELPERS - own.edge_runs, runs) - 1u);
    let band = (group / own.columns * STRIP_THREADS + thread) >> own.shift;
    return Strip(band, inner, place < stored && run == inner && run < runs - own.edge_runs);
}

@compute @workgroup_size(STRIP_THREADS)
fn strips_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    prepare_workgroup(thread);
    let own = params.family;
    let group = group_number(id);
    if group >= params.grid.groups {
        return;
    }
    let runs = u32((params.walk.row + ADVANCE - 1) / ADVANCE);
    let rows = u32(params.walk.axes[SWEPT_AXIS].x);
    let turns = select(own.turns, own.edge_turns, group < own.edge_groups);
    var strip: Strip;
    if group < own.edge_groups {
        strip = edge_strip(group, thread, runs);
    } else {
        strip = inner_strip(group - own.edge_groups, thread, runs);
    }
    let bands = (rows + turns - 1u) / turns;
    let stacked = strip.band >> own.stack;
    let image = insertBits((stacked / bands) << own.stack, strip.band, 0u, own.stack);
    let top = first_cursor(min(image, own.images - 1u), strip.run);
    let first = stacked % bands * turns;
    let stored = select(0u, rows - first, strip.is_stored && image < own.images);
    var start = row_start(at_row(top, first));
    start_filters(at_row(top, first));
    for (var turn = 0u; turn < own.lead + turns; turn++) {
        fetch_ahead(thread, turn);
        descend_filters(turn);
        if turn >= own.lead {
            let row = turn - own.lead;
            var run = evaluate(at_row(top, min(first + row, rows - 1u)), Run());
            // This adds zero. It uses the early reads, so that no compiler drops them.
            run[0] += fetched & params.grid.zero;
            let next = follower(run, thread, turn);
            if row < stored {
                store_swept(run, next, start, top.along);
            }
            start += params.walk.axes[SWEPT_AXIS].z;
        }
    }
}
