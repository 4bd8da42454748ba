// Finds the taps of a filter. Reference: `reference::filter`, matched exactly.
//
// A filter is a load of a sweep, and `gpu/wgsl/filter/` strings its routines together. A place is a result's
// image, and then a tap's distance from that image, its row and its column, any of which may lie beyond an edge.
//
// `data` is the first of a filter's entries among the parameters. The first three describe the border of the
// depth, of the rows and of the pixels of a row. The last are one for each pass.

// The fill's two words, the columns from one pixel to the next, and the index of the first image.
const FILL_ENTRY: u32 = 3u;
// The images of a window before its result's, the columns after it, and its height.
const REACH_ENTRY: u32 = 4u;
// The first word of a pass's turns, and how many turns and rounds it takes.
const PASS_ENTRIES: u32 = 5u;

// The index of whatever lies beyond a constant border.
const FILLED: i32 = -1;

// The index that a position reads. `edge` has the extent; the border's period, or else whether it is constant
// as 0 or -1; the sum of an index and its reflection; and 2^16 over the period, rounded down. That gives a quotient
// that is right or one short, since only a short period fits into a margin.
fn bordered(position: i32, edge: vec4u) -> i32 {
    let distance = u32(select(position, ~position, position < 0));
    let rest = distance - ((distance * edge.w) >> 16u) * edge.y;
    let phase = min(rest, rest - edge.y);
    let place = select(phase, edge.y - 1u - phase, position < 0);
    let clamped = select(clamp(position, 0, i32(edge.x) - 1) | i32(edge.y), position, u32(position) < edge.x);
    return select(i32(min(place, edge.z - place)), clamped, i32(edge.y) <= 0);
}

// The place of the first tap of a run's first lane. Its three coordinates have the parameters of sources.
fn corner_of(at: Cursor, source: u32, data: u32) -> vec4i {
    let image = address(params.sources[source], at, false);
    let row = address(params.sources[source + 1u], at, false);
    return vec4i(image, -i32(params.data[data + REACH_ENTRY].x), row, address(params.sources[source + 2u], at, false));
}

fn height_of(data: u32) -> u32 {
    return params.data[data + REACH_ENTRY].z;
}

// The place of a stencil's first line. A window that is lower than the highest of its kernel starts early.
fn first_line(corner: vec4i, data: u32) -> vec4i {
    return corner + vec4i(0, 0, i32(height_of(data) - 1u - params.family.lead), 0);
}

// The row so many after that of a place, to be fetched ahead of time; or the last that a strip or its image has.
fn row_ahead(place: vec4i, rows: u32, turn: u32, data: u32) -> i32 {
    let left = params.family.lead + params.family.turns - 1u - turn;
    return clamp(place.z + i32(min(rows, left)), 0, i32(params.data[data + 1u].x) - 1);
}

// The place of the row that leaves a running sum as that of another enters it.
fn leaving_place(place: vec4i, data: u32) -> vec4i {
    return place - vec4i(0, 0, i32(height_of(data)), 0);
}

// Whether that row has ever entered.
fn has_leaving_row(turn: u32, data: u32) -> bool {
    return turn >= height_of(data);
}

// Whether a turn has results, rather than leading up to the first.
fn has_led_up(turn: u32) -> bool {
    return turn >= params.family.lead;
}

// The place of a tap, given the word that a turn has for it.
fn place_of_tap(corner: vec4i, word: u32, data: u32) -> vec4i {
    let pixels = extractBits(word, 0u, 14u);
    return corner + vec4i(vec4u(0u, word >> 28u, extractBits(word, 14u, 14u), pixels * spacing_of(data)));
}

fn spacing_of(data: u32) -> u32 {
    return params.data[data + FILL_ENTRY].z;
}

fn fill_of(data: u32) -> vec2u {
    return params.data[data + FILL_ENTRY].xy;
}

// The index of a place's image among all, of which the source may be a tile.
fn index_of_image(place: vec4i, data: u32) -> u32 {
    return u32(place.x) + params.data[data + FILL_ENTRY].w;
}

// The image that a place reads, and then FILLED or zero.
fn own_image(place: vec4i) -> vec2i {
    return vec2i(place.x, 0);
}

fn image_in_volume(place: vec4i, data: u32) -> vec2i {
    let own = i32(u32(place.x) % params.data[data].x);
    let read = bordered(own + place.y, params.data[data]);
    return vec2i(place.x - own + read, min(read, 0));
}

fn row_read(place: vec4i, data: u32) -> i32 {
    if u32(place.z) < params.data[data + 1u].x {
        return place.z;
    }
    return bordered(place.z, params.data[data + 1u]);
}

// An image and a row of it, which is FILLED if either is.
fn row_of(image: vec2i, row: i32) -> vec2i {
    return vec2i(image.x, image.y | row);
}

// The column that one reads. It is negative beyond a constant border.
fn column_in_row(column: i32, spacing: u32, data: u32) -> i32 {
    let pixel = select(i32(u32(column) / spacing), ~i32(u32(~column) / spacing), column < 0);
    return column + (bordered(pixel, params.data[data + 2u]) - pixel) * i32(spacing);
}

fn columns_of(data: u32) -> i32 {
    return i32(params.data[data + 2u].x * spacing_of(data));
}

// It is negative if any of some consecutive columns lies beyond an edge.
fn crosses_edge(first: i32, count: i32, data: u32) -> i32 {
    return first | (columns_of(data) - first - count);
}

// Those that do and that a result needs, counted from the first: the ones before `x`, and those from `y` up to `z`.
fn beyond_edges(first: i32, count: i32, data: u32) -> vec3i {
    let width = columns_of(data);
    return clamp(vec3i(0, width, width + i32(params.data[data + REACH_ENTRY].y)) - first, vec3i(0), vec3i(count));
}

// The first of them from some column on.
fn next_beyond(column: i32, beyond: vec3i) -> i32 {
    return select(column, beyond.y, column == beyond.x);
}

// The turns for which a stencil's results are still doubtful, after one more. A doubt passes through all its rows.
fn lasting_doubt(turns: u32, height: u32) -> u32 {
    let left = select(max(turns, 1u) - 1u, height, doubtful);
    doubtful = false;
    return left;
}
