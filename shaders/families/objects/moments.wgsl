// The ten moments of each tile of bytes, in 64 bits. A workgroup takes a tile, and an invocation four columns of it.

const MOMENT_THREADS: u32 = 128u;
const MOMENT_ROWS: u32 = 64u;

var<workgroup> column_moments: array<vec2u, 10u * MOMENT_THREADS>;

fn wide_dot(a: vec4u, b: vec4u) -> vec2u {
    let first = add64(multiply_words(a.x, b.x), multiply_words(a.y, b.y));
    return add64(first, add64(multiply_words(a.z, b.z), multiply_words(a.w, b.w)));
}

@compute @workgroup_size(MOMENT_THREADS)
fn moments_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let within = place_in_box(group_number(id), params.family.extents.xy);
    let exists = within.z < params.family.extents.z;
    let tile = params.family.first.xyz + within;
    let sides = vec2u(params.family.width, params.family.height);
    let corner = vec2u(4u * (tile.x * MOMENT_THREADS + thread), tile.y * MOMENT_ROWS);

    // The sums down each column, with the weights 1, y, y² and y³.
    var y0 = vec4u();
    var y1 = vec4u();
    var y2 = vec4u();
    var y3 = vec4u();
    if exists && corner.x < sides.x {
        let len = min(4u, sides.x - corner.x);
        let rows = min(MOMENT_ROWS, sides.y - corner.y);
        let start = (tile.z * sides.y + corner.y) * sides.x + corner.x - params.family.origins.y;
        // With a fixed count, a compiler reads several rows at once.
        for (var y = 0u; y < MOMENT_ROWS; y++) {
            let byte = start + min(y, rows - 1u) * sides.x;
            let word = funnel(words_in[byte / 4u], words_in[(byte + len - 1u) / 4u], i32(byte % 4u));
            let bytes = select(0u, word & bits_below(8u * len), y < rows);
            let values = (vec4u(bytes) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u);
            y0 += values;
            y1 += values * y;
            y2 += values * (y * y);
            y3 += values * (y * y * y);
        }
    }
    let x = 4u * thread + vec4u(0u, 1u, 2u, 3u);
    let own = 10u * thread;
    column_moments[own] = wide_dot(y0, vec4u(1u));
    column_moments[own + 1u] = wide_dot(y0, x);
    column_moments[own + 2u] = wide_dot(y1, vec4u(1u));
    column_moments[own + 3u] = wide_dot(y0, x * x);
    column_moments[own + 4u] = wide_dot(y1, x);
    column_moments[own + 5u] = wide_dot(y2, vec4u(1u));
    column_moments[own + 6u] = wide_dot(y0, x * x * x);
    column_moments[own + 7u] = wide_dot(y1, x * x);
    column_moments[own + 8u] = wide_dot(y2, x);
    column_moments[own + 9u] = wide_dot(y3, vec4u(1u));
    workgroupBarrier();

    if exists && thread < 10u {
        var total = vec2u();
        for (var other = 0u; other < MOMENT_THREADS; other++) {
            total = add64(total, column_moments[10u * other + thread]);
        }
        let size = vec2u(4u * MOMENT_THREADS, MOMENT_ROWS);
        let tiles = (sides + size - 1u) / size;
        let place = 2u * (10u * ((tile.z * tiles.y + tile.y) * tiles.x + tile.x) + thread) - params.family.origins.x;
        words_out[place] = total.x;
        words_out[place + 1u] = total.y;
    }
}
