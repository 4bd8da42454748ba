// Squared distances to the nearest zero.
//
// Along a row, they follow from the bits of a strip and the gaps on its two sides. It remains to find the row that has the nearest
// zero of each pixel. Going down a column, that row never moves up. So it is searched for at a few pixels, then at 16 times as many
// between the rows that those found, and so on down to bands of 16 pixels, which try each row that is left to them.
//
// Gaps and found rows lie in memory by columns of strips, so that a binding need hold only one.

const BAND_ROWS: u32 = 16u;
// From here on, a square is saturated.
const FAR_AWAY: u32 = 65536u;

// The columns from one end of a strip to the nearest zero beyond it, which is among so many strips in a direction.
fn gap_beside(strip: u32, direction: i32, count: u32) -> u32 {
    for (var passed = 0u; passed < min(count, FAR_AWAY / 32u); passed++) {
        let is_last = direction > 0 && passed + 1u == count;
        let zeros = zeros_of(strip + u32(direction) * (passed + 1u), is_last);
        if zeros != 0u {
            return 32u * passed + 1u + select(countLeadingZeros(zeros), countTrailingZeros(zeros), direction > 0);
        }
    }
    return FAR_AWAY;
}

fn zeros_of(strip: u32, is_last: bool) -> u32 {
    return ~strip_at(strip).x & bits_below(select(32u, params.family.width - 32u * (params.family.strips - 1u), is_last));
}

// A job is a strip: its column, its row and its image.
@compute @workgroup_size(WORKGROUP_SIZE)
fn gaps_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let within = place_in_box(group_number(id) * WORKGROUP_SIZE + thread, params.family.extents.xy);
    if within.z >= params.family.extents.z {
        return;
    }
    let job = params.family.first.xyz + within;
    let strip = (job.z * params.family.height + job.y) * params.family.strips + job.x;
    let later = params.family.strips - 1u - job.x;
    let gaps = vec4u(zeros_of(strip, later == 0u), gap_beside(strip, -1, job.x), gap_beside(strip, 1, later), 0u);
    quads_out[(job.z * params.family.strips + job.x) * params.family.height + job.y - params.family.origins.x] = gaps;
}

// One column of pixels, and the job that an invocation has there.
struct PixelColumn {
    job: vec3u,
    lane: u32,
    // Where its first gaps lie in their binding, and its first found row in its buffer.
    gaps: u32,
    found: u32,
    exists: bool,
}

// The last band that has a found row. It starts below the image.
fn last_band() -> u32 {
    return (params.family.height + BAND_ROWS - 1u) / BAND_ROWS;
}

// 32 invocations share a job: a column of strips, a step down it, and an image.
fn pixel_column(id: vec3u, thread: u32) -> PixelColumn {
    let within = place_in_box(group_number(id) * (WORKGROUP_SIZE / 32u) + thread / 32u, params.family.extents.xy);
    let job = params.family.first.xyz + within;
    let number = job.z * params.family.strips + job.x;
    let lane = thread % 32u;
    let exists = within.z < params.family.extents.z && 32u * job.x + lane < params.family.width;
    let gaps = number * params.family.height - params.family.origins.y;
    return PixelColumn(job, lane, gaps, 32u * number * (last_band() + 1u) + lane, exists);
}

fn saturated_squares(lengths: vec4u) -> vec4u {
    return select(lengths * lengths, vec4u(0xFFFFFFFFu), lengths >= vec4u(FAR_AWAY));
}

fn along_row(column: PixelColumn, row: u32) -> u32 {
    let gaps = quads_in[column.gaps + row];
    let before = gaps.x << (31u - column.lane);
    let after = gaps.x >> column.lane;
    let left = select(31u - firstLeadingBit(before), gaps.y + column.lane, before == 0u);
    return min(left, select(firstTrailingBit(after), gaps.z + 31u - column.lane, after == 0u));
}

// The squared distances to the nearest zeros of four rows, within those rows.
fn squares_along(column: PixelColumn, rows: vec4u) -> vec4u {
    let first = vec2u(along_row(column, rows.x), along_row(column, rows.y));
    return saturated_squares(vec4u(first, along_row(column, rows.z), along_row(column, rows.w)));
}

// Adds the squares of the distances between some rows and others.
fn with_squares_down(along: vec4u, rows: vec4u, others: vec4u) -> vec4u {
    let down = saturated_squares(vec4u(abs(vec4i(rows - others))));
    return min(along, ~down) + down;
}

// The least of a squared distance and those through four rows, with its row.
fn nearest_of(nearest: vec2u, column: PixelColumn, rows: vec4u, y: u32) -> vec2u {
    let squares = with_squares_down(squares_along(column, rows), rows, vec4u(y));
    let low = select(vec2u(squares.x, rows.x), vec2u(squares.y, rows.y), squares.y < squares.x);
    let high = select(vec2u(squares.z, rows.z), vec2u(squares.w, rows.w), squares.w < squares.z);
    let own = select(low, high, high.x < low.x);
    return select(nearest, own, own.x < nearest.x);
}

// Finds the nearest zero's row for the first pixel of some bands. Where none is near enough it takes the pixel's own, which bounds
// the others just as well.
@compute @workgroup_size(WORKGROUP_SIZE)
fn search_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let column = pixel_column(id, thread);
    let band = column.job.y * params.family.spacing;
    let wider = BAND_ROWS * params.family.spacing;
    let found = column.found - params.family.origins.x;
    if !column.exists || (params.family.is_bounded != 0u && band % wider == 0u) {
        return;
    }
    var bounds = vec2u(0u, params.family.height - 1u);
    if params.family.is_bounded != 0u {
        let above = band / wider * wider;
        bounds.x = words_out[found + 32u * above];
        if above + wider <= last_band() {
            bounds.y = words_out[found + 32u * (above + wider)];
        }
    }
    let y = band * BAND_ROWS;
    let start = clamp(y, bounds.x, bounds.y);
    var nearest = nearest_of(vec2u(0xFFFFFFFFu, start), column, vec4u(start, bounds, start), y);
    let room = vec2u(start - bounds.x, bounds.y - start);
    let aside = max(y, start) - min(y, start);
    for (var step = 1u; step <= max(room.x, room.y) && saturated_squares(vec4u(aside + step)).x < nearest.x; step += 4u) {
        let steps = step + vec4u(0u, 1u, 2u, 3u);
        if step <= room.x {
            nearest = nearest_of(nearest, column, start - min(steps, vec4u(room.x)), y);
        }
        if step <= room.y {
            nearest = nearest_of(nearest, column, start + min(steps, vec4u(room.y)), y);
        }
    }
    words_out[found + 32u * band] = nearest.y;
}

// The least squared distances so far of the pixels of a band, and the greatest of those.
struct BandSquares {
    a: vec4u,
    b: vec4u,
    c: vec4u,
    d: vec4u,
    greatest: u32,
}

// With the zero of one more row, unless that is too far for any pixel.
fn band_with(old: BandSquares, top: u32, row: u32, along: u32, least: u32) -> BandSquares {
    if least >= old.greatest {
        return old;
    }
    let ys = top + vec4u(0u, 1u, 2u, 3u);
    let a = min(old.a, with_squares_down(vec4u(along), vec4u(row), ys));
    let b = min(old.b, with_squares_down(vec4u(along), vec4u(row), ys + 4u));
    let c = min(old.c, with_squares_down(vec4u(along), vec4u(row), ys + 8u));
    let d = min(old.d, with_squares_down(vec4u(along), vec4u(row), ys + 12u));
    let most = max(max(a, b), max(c, d));
    return BandSquares(a, b, c, d, max(max(most.x, most.y), max(most.z, most.w)));
}

fn store_four_rows(place: u32, squares: vec4u, rows: i32) {
    for (var row = 0; row < 4; row++) {
        if row < rows {
            words_out[place + u32(row) * params.family.width] = squares[row];
        }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn distances_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let column = pixel_column(id, thread);
    if !column.exists {
        return;
    }
    let top = column.job.y * BAND_ROWS;
    let found = column.found + 32u * column.job.y - params.family.origins.z;
    let first = more_words_in[found];
    let last = more_words_in[found + 32u];
    let far = vec4u(0xFFFFFFFFu);
    var squares = BandSquares(far, far, far, far, far.x);
    for (var row = first; row <= last; row += 4u) {
        let rows = min(row + vec4u(0u, 1u, 2u, 3u), vec4u(last));
        let along = squares_along(column, rows);
        let least = with_squares_down(along, rows, clamp(rows, vec4u(top), vec4u(top + BAND_ROWS - 1u)));
        squares = band_with(squares, top, rows.x, along.x, least.x);
        squares = band_with(squares, top, rows.y, along.y, select(least.y, far.x, row + 1u > last));
        squares = band_with(squares, top, rows.z, along.z, select(least.z, far.x, row + 2u > last));
        squares = band_with(squares, top, rows.w, along.w, select(least.w, far.x, row + 3u > last));
    }
    let width = params.family.width;
    let place = (column.job.z * params.family.height + top) * width + 32u * column.job.x + column.lane - params.family.origins.x;
    let rows = i32(params.family.height - top);
    store_four_rows(place, squares.a, rows);
    store_four_rows(place + 4u * width, squares.b, rows - 4);
    store_four_rows(place + 8u * width, squares.c, rows - 8);
    store_four_rows(place + 12u * width, squares.d, rows - 12);
}
