// Stores what it evaluates. Reference: `reference::evaluate`, matched exactly.
// An invocation owns whole aligned chunks (of 16 bytes, or fewer if the sources are much wider),
// whichever rows lie in them, so stores never race. Bytes of a chunk outside the view keep their value.
// A lane is GROUP elements, and a run RUN_CHUNKS chunks; `stage.wgsl` stores a run of several.

struct MapParams {
    // The element of the destination's binding that the first result goes to.
    origin: i32,
    // The runs that each invocation evaluates.
    turns: u32,
    // Tiles cut the walk into lines of `tile_pitch` positions, and are 2^tile_shift lines high.
    tile_pitch: u32,
    tile_shift: u32,
    // Workgroups go down a `band` of tiles, then across `columns`. A band of 0: no tiles.
    // Each has its reciprocal for `divide_by`.
    band: u32,
    band_reciprocal: u32,
    columns: u32,
    columns_reciprocal: u32,
    // The size of the destination's binding.
    binding_bytes: u32,
}

// Whether a source is the destination itself.
override IN_PLACE: bool;

@group(0) @binding(1) var<storage, read_write> destination: array<Chunk>;

// The first run that starts in a line of the tiled walk.
fn line_start(line: u32) -> u32 {
    return (line * params.family.tile_pitch + u32(LANES) - 1u) / u32(LANES);
}

fn write_run(run: u32, thread: u32) {
    let start = i32(run) * LANES - params.walk.lead;
    let at = locate(start, max(0, -start), params.walk.span);
    if at.first >= at.last {
        return;
    }
    let axes = params.walk.axes;
    let outer = dot(at.outer, vec4i(axes[0].z, axes[1].z, axes[2].z, axes[3].z)) + dot(at.outer_rest, vec2i(axes[4].z, axes[5].z));
    // A chunk has a power of two of elements. A run of several can start before the binding.
    let chunk = (params.family.origin + (outer + at.along) * GROUP) >> countTrailingZeros(u32(LANES * GROUP / RUN_CHUNKS));
    var old: Run;
    if IN_PLACE || !is_whole(at) {
        old = old_run(chunk);
    }
    store_run(complete(start, at, params.walk.span, old), chunk, thread);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn map_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    prepare_workgroup(thread);
    let group = group_number(id);
    var run = group * WORKGROUP_SIZE * params.family.turns + thread;
    var end = 0xFFFFFFFFu;
    var stride = WORKGROUP_SIZE;
    let band = params.family.band;
    if OUTER_AXES > 0 && band != 0u {
        let shift = params.family.tile_shift;
        let down = divide_by(group, band, params.family.band_reciprocal);
        let across = divide_by(down.x, params.family.columns, params.family.columns_reciprocal);
        let tile = across.x * band + down.y;
        let line = (tile << shift) + (thread & ((1u << shift) - 1u));
        stride = WORKGROUP_SIZE >> shift;
        run = line_start(line) + across.y * stride * params.family.turns + (thread >> shift);
        end = line_start(line + 1u);
    }
    for (var turn = 0u; turn < params.family.turns; turn++) {
        // A flat walk has no tiles, and nothing beyond its span.
        if OUTER_AXES == 0 || (run < end && group < params.grid.groups) {
            write_run(run, thread);
        }
        end_turn(thread);
        run += stride;
    }
}
