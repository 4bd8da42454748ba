// Copies pixels of one to four bytes, swapping two axes. Reference: `reference::gather`, matched exactly.
//
// Rows start on whole words, and both sides of the image are multiples of four pixels, so a block of
// 4 x 4 pixels is whole words in the source and in the destination, and each word has one writer.
// An invocation turns blocks in its registers; workgroup memory then lets it store along rows.

struct TransposeParams {
    // The sides of the destination, in pixels.
    width: u32,
    height: u32,
    // Where the destination starts in its binding, and its strides, then the source's. Each entry
    // point has its own unit: words, bytes or chunks.
    origin: i32,
    row_stride: i32,
    image_stride: i32,
    source_origin: i32,
    source_row_stride: i32,
    source_image_stride: i32,
    // Workgroups go down a `band` of tiles, then across `columns`, then down an image's `bands`.
    // Each has its reciprocal for `divide_by`.
    band: u32,
    band_reciprocal: u32,
    columns: u32,
    columns_reciprocal: u32,
    bands: u32,
    bands_reciprocal: u32,
    // The last word of the source's binding.
    source_last: u32,
}

override PIXEL_BYTES: u32;

// A tile is 64 rows of the destination, each of 16 or 48 blocks. The odd pitch spreads the banks.
override TILE_BLOCKS: u32 = select(16u, 48u, PIXEL_BYTES == 1u);
override TILE_WORDS: u32 = TILE_BLOCKS * PIXEL_BYTES;
const TILE_ROWS: u32 = 64u;

@group(0) @binding(1) var<storage, read_write> turned_words: array<u32>;
@group(0) @binding(2) var<storage, read> upright_words: array<u32>;

var<workgroup> tile_words: array<u32, TILE_ROWS * (48u + 1u)>;

// The four pixels in up to three words, each in the low bytes of a word.
fn pixels_of(a: u32, b: u32, c: u32) -> vec4u {
    if PIXEL_BYTES == 1u {
        return vec4u(a & 0xFFu, (a >> 8u) & 0xFFu, (a >> 16u) & 0xFFu, a >> 24u);
    }
    if PIXEL_BYTES == 2u {
        return vec4u(a & 0xFFFFu, a >> 16u, b & 0xFFFFu, b >> 16u);
    }
    return vec4u(a & 0xFFFFFFu, (a >> 24u) | ((b & 0xFFFFu) << 8u), (b >> 16u) | ((c & 0xFFu) << 16u), c >> 8u);
}

// Four pixels of a source row.
fn read_pixels(word: i32) -> vec4u {
    let last = i32(PIXEL_BYTES) - 1;
    return pixels_of(upright_words[word], upright_words[word + min(1, last)], upright_words[word + last]);
}

fn stage_pixels(word: u32, a: u32, b: u32, c: u32, d: u32) {
    if PIXEL_BYTES == 1u {
        tile_words[word] = a | (b << 8u) | (c << 16u) | (d << 24u);
    } else if PIXEL_BYTES == 2u {
        tile_words[word] = a | (b << 16u);
        tile_words[word + 1u] = c | (d << 16u);
    } else {
        tile_words[word] = a | (b << 24u);
        tile_words[word + 1u] = (b >> 8u) | (c << 16u);
        tile_words[word + 2u] = (c >> 16u) | (d << 8u);
    }
}

// Turns the block at `local` in the tile at `corner`. Both count blocks of the destination.
// One beyond the image repeats the last, which keeps the reads free of branches.
fn stage_block(image: i32, corner: vec2u, local: vec2u) {
    let block = min(corner + local, vec2u(params.family.width, params.family.height) / 4u - 1u);
    let pitch = params.family.source_row_stride;
    let word = params.family.source_origin + image * params.family.source_image_stride + i32(block.x * 4u) * pitch + i32(block.y * PIXEL_BYTES);
    stage_turned(local, read_pixels(word), read_pixels(word + pitch), read_pixels(word + 2 * pitch), read_pixels(word + 3 * pitch));
}

// Stages the columns of four source rows.
fn stage_turned(local: vec2u, a: vec4u, b: vec4u, c: vec4u, d: vec4u) {
    // Row `4 * y + k` is kept as row `16 * k + y`, so that neighbours write neighbouring rows.
    let staged = local.y * (TILE_WORDS + 1u) + local.x * PIXEL_BYTES;
    let next = 16u * (TILE_WORDS + 1u);
    stage_pixels(staged, a.x, b.x, c.x, d.x);
    stage_pixels(staged + next, a.y, b.y, c.y, d.y);
    stage_pixels(staged + 2u * next, a.z, b.z, c.z, d.z);
    stage_pixels(staged + 3u * next, a.w, b.w, c.w, d.w);
}

// Stores one word of each of four rows.
fn store_column(start: i32, staged: u32, column: u32, columns: u32) {
    if column < min(columns, TILE_WORDS) {
        let pitch = params.family.row_stride;
        let next = 16u * (TILE_WORDS + 1u);
        turned_words[start + i32(column)] = tile_words[staged + column];
        turned_words[start + i32(column) + pitch] = tile_words[staged + column + next];
        turned_words[start + i32(column) + 2 * pitch] = tile_words[staged + column + 2u * next];
        turned_words[start + i32(column) + 3 * pitch] = tile_words[staged + column + 3u * next];
    }
}

// The column and row of a workgroup's tile, and its image.
fn tile_of(group: u32) -> vec3u {
    let down = divide_by(group, params.family.band, params.family.band_reciprocal);
    let across = divide_by(down.x, params.family.columns, params.family.columns_reciprocal);
    let bands = divide_by(across.x, params.family.bands, params.family.bands_reciprocal);
    return vec3u(across.y, bands.y * params.family.band + down.y, bands.x);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn transpose_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = min(group_number(id), params.grid.groups - 1u);
    let tile = tile_of(group);
    let image = i32(tile.z);
    let corner = tile.xy * vec2u(TILE_BLOCKS, TILE_ROWS / 4u);
    stage_block(image, corner, vec2u(thread / 16u, thread % 16u));
    if TILE_BLOCKS > 16u {
        stage_block(image, corner, vec2u(thread / 16u + 16u, thread % 16u));
        stage_block(image, corner, vec2u(thread / 16u + 32u, thread % 16u));
    }
    workgroupBarrier();

    let row = (corner.y + thread / 16u) * 4u;
    if row < params.family.height && group == group_number(id) {
        let first = corner.x * PIXEL_BYTES;
        let start = params.family.origin + image * params.family.image_stride + i32(row) * params.family.row_stride + i32(first);
        let columns = params.family.width / 4u * PIXEL_BYTES - first;
        let staged = thread / 16u * (TILE_WORDS + 1u);
        store_column(start, staged, thread % 16u, columns);
        store_column(start, staged, thread % 16u + 16u, columns);
        store_column(start, staged, thread % 16u + 32u, columns);
    }
}

// Any sides, and rows that start at any byte. Strides count bytes here.
//
// The tile is staged as above. Each row's words are then shifted to where that row starts, so a
// tile also stages the block before its own. A word at a row's end has two writers, which each
// change only their own bytes.

@group(0) @binding(1) var<storage, read_write> shared_words: array<atomic<u32>>;

fn word_within(word: u32) -> u32 {
    return upright_words[min(word, params.family.source_last)];
}

// Four pixels from a byte of the source's row `x` on. Beyond the image, any will do.
fn read_skewed(start: i32, x: i32) -> vec4u {
    let byte = start + clamp(x, 0, i32(params.family.width) - 1) * params.family.source_row_stride;
    let word = u32(byte) >> 2u;
    let a = word_within(word);
    let b = word_within(word + 1u);
    let c = word_within(word + min(2u, PIXEL_BYTES));
    let d = word_within(word + PIXEL_BYTES);
    return pixels_of(funnel(a, b, byte), funnel(b, c, byte), funnel(c, d, byte));
}

fn stage_skewed(image: i32, corner: vec2u, local: vec2u) {
    let y = min((corner.y + local.y) * 4u, params.family.height - 1u);
    let start = params.family.source_origin + image * params.family.source_image_stride + i32(y * PIXEL_BYTES);
    let x = (i32(corner.x + local.x) - 1) * 4;
    stage_turned(local, read_skewed(start, x), read_skewed(start, x + 1), read_skewed(start, x + 2), read_skewed(start, x + 3));
}

// Stores a word of the row that starts at byte `start`: the one `column` after the tile's `first`.
fn store_skewed(start: i32, staged: u32, first: u32, column: u32, is_inside: bool) {
    if column + PIXEL_BYTES >= TILE_WORDS {
        return;
    }
    let skew = u32(start) & 3u;
    let own = staged + PIXEL_BYTES + column;
    let value = tile_words[own] * (1u << (8u * skew)) + ((tile_words[own - 1u] >> 1u) >> (31u - 8u * skew));
    let word = (u32(start) >> 2u) + first + column;
    if is_inside {
        atomicStore(&shared_words[word], value);
        return;
    }
    // The bytes of the word that come before the row, and those that come before its end.
    let before = i32(skew) - i32(4u * (first + column));
    let within = before + i32(params.family.width * PIXEL_BYTES);
    if before <= 0 && within >= 4 {
        atomicStore(&shared_words[word], value);
    } else if within > 0 {
        let mask = (0xFFFFFFFFu << (8u * u32(max(before, 0)))) & (0xFFFFFFFFu >> (32u - 8u * u32(min(within, 4))));
        atomicAnd(&shared_words[word], ~mask);
        atomicOr(&shared_words[word], value & mask);
    }
}

// Stores a sixteenth of a row of the tile. A tile that `is_inside` touches no edge of the image.
fn store_skewed_row(image: i32, corner: vec2u, thread: u32, k: u32, is_inside: bool) {
    let row = (corner.y + thread / 16u) * 4u + k;
    if is_inside || row < params.family.height {
        let start = params.family.origin + image * params.family.image_stride + i32(row) * params.family.row_stride;
        let staged = (16u * k + thread / 16u) * (TILE_WORDS + 1u);
        store_skewed(start, staged, corner.x * PIXEL_BYTES, thread % 16u, is_inside);
        store_skewed(start, staged, corner.x * PIXEL_BYTES, thread % 16u + 16u, is_inside);
        store_skewed(start, staged, corner.x * PIXEL_BYTES, thread % 16u + 32u, is_inside);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn transpose_skewed_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = min(group_number(id), params.grid.groups - 1u);
    let tile = tile_of(group);
    let image = i32(tile.z);
    let corner = tile.xy * vec2u(TILE_BLOCKS - 1u, TILE_ROWS / 4u);
    stage_skewed(image, corner, vec2u(thread / 16u, thread % 16u));
    if TILE_BLOCKS > 16u {
        stage_skewed(image, corner, vec2u(thread / 16u + 16u, thread % 16u));
        stage_skewed(image, corner, vec2u(thread / 16u + 32u, thread % 16u));
    }
    workgroupBarrier();

    if group != group_number(id) {
        return;
    }
    let far_corner = 4u * corner + vec2u(4u * TILE_BLOCKS, TILE_ROWS);
    if corner.x > 0u && all(far_corner <= vec2u(params.family.width, params.family.height)) {
        store_skewed_row(image, corner, thread, 0u, true);
        store_skewed_row(image, corner, thread, 1u, true);
        store_skewed_row(image, corner, thread, 2u, true);
        store_skewed_row(image, corner, thread, 3u, true);
    } else {
        for (var k = 0u; k < 4u; k++) {
            store_skewed_row(image, corner, thread, k, false);
        }
    }
}

// Pixels of a word, in rows that start on whole chunks. Strides count chunks here.

@group(0) @binding(1) var<storage, read_write> turned_chunks: array<vec4u>;
@group(0) @binding(2) var<storage, read> upright_chunks: array<vec4u>;

var<workgroup> tile_chunks: array<vec4u, 1024>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn transpose_words_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = min(group_number(id), params.grid.groups - 1u);
    let tile = tile_of(group);
    let blocks = vec2u(params.family.width, params.family.height) / 4u;
    let local = vec2u(thread / 16u, thread % 16u);
    let read = vec2i(min(tile.xy * 16u + local, blocks - 1u));
    let pitch = params.family.source_row_stride;
    let chunk = params.family.source_origin + i32(tile.z) * params.family.source_image_stride + read.x * 4 * pitch + read.y;
    let a = upright_chunks[chunk];
    let b = upright_chunks[chunk + pitch];
    let c = upright_chunks[chunk + 2 * pitch];
    let d = upright_chunks[chunk + 3 * pitch];
    // The XOR spreads both a row and a column of blocks over the banks.
    let staged = local.y * 16u + (local.x ^ local.y);
    tile_chunks[staged] = vec4u(a.x, b.x, c.x, d.x);
    tile_chunks[staged + 256u] = vec4u(a.y, b.y, c.y, d.y);
    tile_chunks[staged + 512u] = vec4u(a.z, b.z, c.z, d.z);
    tile_chunks[staged + 768u] = vec4u(a.w, b.w, c.w, d.w);
    workgroupBarrier();

    let block = tile.xy * 16u + local.yx;
    if all(block < blocks) && group == group_number(id) {
        let row_stride = params.family.row_stride;
        let start = params.family.origin + i32(tile.z) * params.family.image_stride + i32(block.y) * 4 * row_stride + i32(block.x);
        let own = local.x * 16u + (local.x ^ local.y);
        turned_chunks[start] = tile_chunks[own];
        turned_chunks[start + row_stride] = tile_chunks[own + 256u];
        turned_chunks[start + 2 * row_stride] = tile_chunks[own + 512u];
        turned_chunks[start + 3 * row_stride] = tile_chunks[own + 768u];
    }
}
