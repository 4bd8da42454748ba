// Finds the elements of a run.
//
// A walk numbers elements row by row, with gaps between rows where the destination has them. A
// run is LANES consecutive positions. Nearly every run lies within one row and is evaluated once;
// one that meets several rows is evaluated once for each, and keeps that row's lanes.

// Whether a run can start in the middle of a pixel.
override PHASED: bool;
// Whether a read beyond a binding might do more harm than give a wrong value.
override CLAMP_READS: bool;

// The part of a run that lies in one row.
struct Cursor {
    // The row's index on each outer axis.
    outer: vec4i,
    outer_rest: vec2i,
    // Where lane 0 would be in the row, as an element and as a pixel and channel. It can be
    // negative: sources read whole runs, and lanes outside the row are dropped.
    along: i32,
    pixel: i32,
    phase: i32,
    // The lanes in the row; none if `first >= last`.
    first: i32,
    last: i32,
}

// Takes one axis off `rest`, and returns its index. In a gap, moves `lane` on to the next row.
fn divide_axis(axis: i32, rest: ptr<function, i32>, lane: ptr<function, i32>) -> i32 {
    if axis >= OUTER_AXES {
        return 0;
    }
    let stride = params.walk.axes[axis].x;
    let quotient = divide_by(u32(*rest), u32(stride), u32(params.walk.axes[axis].w));
    let index = i32(quotient.x);
    *rest = i32(quotient.y);
    if *rest < params.walk.axes[axis].y {
        return index;
    }
    *lane += stride - *rest;
    *rest = 0;
    return index + 1;
}

// The first row that the run at `start` meets from `from_lane` on, before position `end`.
fn locate(start: i32, from_lane: i32, end: i32) -> Cursor {
    var lane = from_lane;
    var rest = start + lane;
    var at: Cursor;
    at.outer.x = divide_axis(0, &rest, &lane);
    at.outer.y = divide_axis(1, &rest, &lane);
    at.outer.z = divide_axis(2, &rest, &lane);
    at.outer.w = divide_axis(3, &rest, &lane);
    at.outer_rest.x = divide_axis(4, &rest, &lane);
    at.outer_rest.y = divide_axis(5, &rest, &lane);
    at.along = rest - lane;
    at.pixel = i32(u32(at.along + LANES * CHANNELS) / u32(CHANNELS)) - LANES;
    at.phase = select(0, at.along - at.pixel * CHANNELS, PHASED);
    at.first = lane;
    at.last = min(LANES, end - start);
    if OUTER_AXES > 0 {
        at.last = min(at.last, params.walk.row - at.along);
    }
    return at;
}

fn is_whole(at: Cursor) -> bool {
    return at.first == 0 && at.last == LANES;
}

// One bit for each lane in the row.
fn lanes_of(at: Cursor) -> u32 {
    return (2u << u32(at.last - 1)) - (1u << u32(at.first));
}

// Evaluates a run, starting with its first row. Lanes outside the walk keep those of `old`.
fn complete(start: i32, first_row: Cursor, end: i32, old: Run) -> Run {
    var at = first_row;
    var run = old;
    loop {
        // Lanes of `run` that are not yet written are still those of `old`.
        let value = evaluate(at, run);
        if is_whole(at) {
            run = value;
            break;
        }
        run = merge_runs(run, value, at.first, at.last);
        if OUTER_AXES == 0 || at.last == LANES {
            break;
        }
        at = locate(start, at.last, end);
        if at.first >= at.last {
            break;
        }
    }
    return run;
}

// The run at `start`, with the lanes of `fill` from position `end` on.
fn fetch(start: i32, end: i32, fill: Run) -> Run {
    return complete(start, locate(start, 0, end), end, fill);
}

// The address of lane 0 of a source, or of the first channel of its pixel if it is periodic.
fn address(source: SourceParams, at: Cursor, periodic: bool) -> i32 {
    let outer = dot(at.outer, source.outer) + dot(at.outer_rest, source.outer_rest);
    return source.offset + outer + select(at.along, at.pixel, periodic) * source.pixel;
}

fn lane_address(source: SourceParams, at: Cursor, periodic: bool, lane: i32) -> i32 {
    let channels = select(1u, u32(CHANNELS), periodic);
    let index = u32(lane + select(0, at.phase, periodic));
    return address(source, at, periodic) + i32(index / channels) * source.pixel + i32(index % channels) * source.channel;
}

// A lane's own position, as an i64.
fn position(source: SourceParams, at: Cursor, periodic: bool, lane: i32) -> vec2u {
    return add64(vec2u(source.bounds), sign_extend(u32(lane_address(source, at, periodic, lane))));
}

const ALL_LANES: u32 = 0xFFFFFFFFu >> u32(32 - LANES);

// One bit per lane, set where its position is within the source's bounds.
fn range_lanes(source: SourceParams, at: Cursor, periodic: bool) -> u32 {
    let pixels = select(LANES - 1, (LANES + CHANNELS - 2) / CHANNELS, periodic);
    let reach = vec2i(source.pixel * pixels, source.channel * (CHANNELS - 1));
    let start = address(source, at, periodic);
    let lowest = start + min(reach.x, 0) + min(reach.y, 0);
    let highest = start + max(reach.x, 0) + max(reach.y, 0);
    if lowest >= source.bounds.x && highest < source.bounds.y {
        return ALL_LANES;
    }
    var lanes = 0u;
    if highest >= source.bounds.x && lowest < source.bounds.y {
        for (var lane = at.first; lane < at.last; lane++) {
            let here = lane_address(source, at, periodic, lane);
            lanes |= u32(here >= source.bounds.x && here < source.bounds.y) << u32(lane);
        }
    }
    return lanes;
}

fn channel_lanes(source: SourceParams, at: Cursor) -> u32 {
    return (source.last >> u32(at.phase)) & ALL_LANES;
}

// The index of the chunk `chunks` after the one at a byte address. Lanes that are going to be
// dropped can lie outside the binding, or outside a list among the parameters.
fn chunk_at(source: SourceParams, byte: i32, chunks: i32, listed: bool) -> u32 {
    let chunk = u32((byte >> 4u) + chunks);
    return select(chunk, min(chunk, source.last), CLAMP_READS || listed);
}

// Likewise for a word.
fn word_at(source: SourceParams, byte: i32, words: i32, listed: bool) -> u32 {
    let word = u32((byte >> 2u) + words);
    return select(word, min(word, source.last * 4u + 3u), CLAMP_READS || listed);
}

fn params_data_word(word: u32) -> u32 {
    return params.data[word >> 2u][word & 3u];
}

// A table entry's word and bit, and whether the table has that entry.
struct Entry {
    word: u32,
    bit: u32,
    found: bool,
}

// A lane that is going to be dropped can want any position.
fn entry_at(table: SourceParams, wanted: vec2u, ty: u32) -> Entry {
    let byte = u32(table.offset) + min(wanted.x, table.last) * size_of(ty);
    return Entry(byte >> 2u, (byte & 3u) * 8u, true);
}

fn entry_in_window(table: SourceParams, wanted: vec2u, ty: u32) -> Entry {
    let index = subtract64(wanted, vec2u(table.bounds));
    let entry = entry_at(table, index, ty);
    return Entry(entry.word, entry.bit, index.y == 0u && index.x <= table.last);
}
