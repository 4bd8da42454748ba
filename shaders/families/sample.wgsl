// Finds the taps of a sample. Reference: `reference::sample`, matched exactly.
//
// A sample is a step of a sweep or of a map, and `gpu/wgsl/sample/` strings its routines together.
// Each window of its source has parameters, whose strides are those of: images, blocks of rows, the
// rows of a block, blocks of columns (`outer`); the columns of a block and channels (`outer_rest`).
// `bounds` are the image's height and width. Taps outside the image are read like any others.

// No tap has this row.
const NO_ROW: u32 = 0x80000000u;

// Whether a total that a sweep has kept was doubtful. All the invocation's later lanes are then redone.
var<private> has_kept_doubt: bool;

fn keep_doubt() {
    has_kept_doubt |= doubtful;
}

fn recall_doubt() {
    doubtful |= has_kept_doubt;
}

// An index as a block, and a place in that block.
fn block_of(index: u32, is_paired: bool) -> vec2i {
    return select(vec2i(i32(index), 0), vec2i(i32(index) >> 1u, i32(index & 1u)), is_paired);
}

fn row_address(window: SourceParams, image: u32, channel: u32, row: u32, is_paired: bool) -> i32 {
    let start = window.offset + i32(image) * window.outer.x + i32(channel) * window.outer_rest.y;
    return start + dot(block_of(row, is_paired), window.outer.yz);
}

fn column_address(window: SourceParams, column: u32, is_paired: bool) -> i32 {
    return dot(block_of(column, is_paired), vec2i(window.outer.w, window.outer_rest.x));
}

// The index of the word `words` after the one at a byte address. With a shift that the compiler cannot see,
// it finds that word once, rather than masking the address of each.
fn tap_word(window: SourceParams, byte: i32, words: u32) -> u32 {
    let word = u32(byte >> fence(2u)) + words;
    return select(word, min(word, window.last * 4u + 3u), CLAMP_READS);
}

// A negative index is beyond any extent.
fn is_inside(window: SourceParams, row: u32, column: u32) -> bool {
    return all(vec2u(row, column) < vec2u(window.bounds));
}

// Whether all of some consecutive taps are inside the image, given the first row and column.
fn are_all_inside(window: SourceParams, first: vec2u, taps: vec2i) -> bool {
    return all(first < vec2u(max(window.bounds - taps + 1, vec2i(0))));
}

fn is_any_inside(window: SourceParams, first: vec2u, taps: vec2i) -> bool {
    return all(first + vec2u(taps - 1) < vec2u(window.bounds + taps - 1));
}

// Whether a tile serves the image, first row and first column of a result.
fn is_served(low: vec4u, high: vec4u, place: vec3u) -> bool {
    return all(vec3i(place) >= vec3i(low.xyz)) && all(vec3i(place) < vec3i(high.xyz));
}
