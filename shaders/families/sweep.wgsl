// Stores what it evaluates, like `map.wgsl`, for kernels that sample. Reference: `reference::evaluate`, matched exactly.
//
// An invocation keeps to the same columns, and goes down the last outer axis. It finds its place once, and
// can keep what one row has in common with the next.
//
// Where rows start at any byte, the sweep is skewed: a run has a few more lanes than it advances by, and
// stores the whole words among them. A word that a row's end cuts is shared with whatever lies beside it, and
// so is changed by atomic operations. A sweep that keeps little from row to row needs no spare lanes: the rows
// of an invocation are a multiple of four apart and so start alike, and its run starts early, with a word.

struct SweepParams {
    // The byte of the destination's binding that the first result goes to.
    origin: i32,
    // The bytes of a row, and those from one plane to the next if the elements of a lane go to as many planes.
    row_bytes: i32,
    plane_bytes: i32,
    // The rows that each invocation evaluates. It starts `apart` rows below the one above it, and then steps down.
    turns: u32,
    apart: u32,
    step: u32,
    // A workgroup is 2^shift invocations wide.
    shift: u32,
    // Workgroups go across `columns`, and then down `bands`. Each has its reciprocal for `divide_by`.
    columns: u32,
    columns_reciprocal: u32,
    bands: u32,
    bands_reciprocal: u32,
}

// The bytes of a lane if runs start early, and else 0.
override EARLY_LANE_BYTES: i32;

// The destination of a skewed sweep.
@group(0) @binding(1) var<storage, read_write> swept_words: array<atomic<u32>>;

// Words that were read ahead of time. A compiler would drop those reads if nothing depended on them.
var<private> fetched: u32;

fn use_fetched(word: u32) {
    fetched ^= word;
}

// Here each of the walk's axes has its extent, and third its stride in bytes.
const SWEPT_AXIS: i32 = OUTER_AXES - 1;

// Takes one of the axes before the swept one off `rest`, and returns its index.
fn leading_index(axis: i32, rest: ptr<function, u32>) -> i32 {
    if axis >= SWEPT_AXIS {
        return 0;
    }
    if axis == 0 {
        return i32(*rest);
    }
    let extent = u32(params.walk.axes[axis].x);
    let index = *rest % extent;
    *rest /= extent;
    return i32(index);
}

// The cursor of a run in an image's first row.
fn first_cursor(image: u32, run: u32) -> Cursor {
    var rest = image;
    var top: Cursor;
    top.outer_rest.x = leading_index(4, &rest);
    top.outer.w = leading_index(3, &rest);
    top.outer.z = leading_index(2, &rest);
    top.outer.y = leading_index(1, &rest);
    top.outer.x = leading_index(0, &rest);
    top.along = i32(run) * ADVANCE;
    top.pixel = top.along;
    top.last = min(LANES, params.walk.row - top.along);
    return top;
}

fn at_row(top: Cursor, row: u32) -> Cursor {
    var at = top;
    at.outer = select(top.outer, vec4i(i32(row)), vec4i(0, 1, 2, 3) == vec4i(SWEPT_AXIS));
    at.outer_rest = select(top.outer_rest, vec2i(i32(row)), vec2i(4, 5) == vec2i(SWEPT_AXIS));
    return at;
}

// The byte at which a cursor's row starts.
fn row_start(at: Cursor) -> i32 {
    let axes = params.walk.axes;
    let outer = dot(at.outer, vec4i(axes[0].z, axes[1].z, axes[2].z, axes[3].z));
    return params.family.origin + outer + dot(at.outer_rest, vec2i(axes[4].z, axes[5].z));
}

fn in_plane(start: i32, plane: i32) -> i32 {
    return start + plane * params.family.plane_bytes;
}

// The chunk that is some bytes into a row that starts with one.
fn chunk_of_row(start: i32, byte: i32) -> u32 {
    return u32(start + byte) / CHUNK_BYTES;
}

// The bytes of a row before its first whole word.
fn skew(start: i32) -> i32 {
    return -start & 3;
}

// A cursor so many lanes earlier that its run starts with a word. An odd number is its own inverse, modulo 4.
fn started_early(top: Cursor, start: i32) -> Cursor {
    var early = top;
    early.along -= select((start * EARLY_LANE_BYTES) & 3, (start >> 1u) & 1, EARLY_LANE_BYTES % 2 == 0);
    early.pixel = early.along;
    early.last = min(LANES, params.walk.row - early.along);
    return early;
}

// Whether a row has so many words from this byte on.
fn has_words(byte: i32, words: i32) -> bool {
    return (byte | (params.family.row_bytes - byte - 4 * words)) >= 0;
}

fn store_word(start: i32, byte: i32, value: u32) {
    atomicStore(&swept_words[u32(start + byte) >> 2u], value);
}

// Stores those bytes of a word that lie within the row. The word may start before the row does.
fn store_cut_word(start: i32, byte: i32, value: u32) {
    let mask = merge_bytes(0u, 0xFFFFFFFFu, -byte, params.family.row_bytes - byte);
    if mask != 0u {
        atomicAnd(&swept_words[u32(start + byte) >> 2u], ~mask);
        atomicOr(&swept_words[u32(start + byte) >> 2u], value & mask);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn sweep_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    prepare_workgroup(thread);
    let own = params.family;
    let group = group_number(id);
    let across = divide_by(group, own.columns, own.columns_reciprocal);
    let down = divide_by(across.x, own.bands, own.bands_reciprocal);
    let first = down.y * (WORKGROUP_SIZE >> own.shift) * own.turns + (thread >> own.shift) * own.apart;
    var top = first_cursor(down.x, (across.y << own.shift) + (thread & ((1u << own.shift) - 1u)));
    if EARLY_LANE_BYTES > 0 {
        top = started_early(top, row_start(at_row(top, first)));
    }
    if group >= params.grid.groups || top.last <= 0 {
        return;
    }
    let end = min(first + own.turns * own.step, u32(params.walk.axes[SWEPT_AXIS].x));
    start_sweep(top);
    for (var row = first; row < end; row += own.step) {
        let at = at_row(top, row);
        fetch_ahead(at_row(top, min(row + 1u, end - 1u)));
        var run = evaluate(at, Run());
        run[0] += fetched & params.grid.zero;
        store_swept(run, 0u, row_start(at), at.along);
    }
}
