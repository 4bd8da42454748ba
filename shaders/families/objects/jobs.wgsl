// What the kernels that go from pixels to objects share. Reference: `reference::objects`, matched exactly.
//
// Each takes a box of jobs. Indices count from the start of a whole buffer, of which a binding may hold only a part.

struct ObjectParams {
    // The box, with its innermost axis first.
    first: vec4u,
    extents: vec4u,
    // For each binding, the index of its first item.
    origins: vec4u,
    images: u32,
    height: u32,
    width: u32,
    // The strips of a line, and the lines of an image.
    strips: u32,
    lines: u32,
    // A line has 2 to this power rows, a strip has 2 to this power nodes, and so has a block of the forest.
    row_bits: u32,
    node_bits: u32,
    block_bits: u32,
    // All bits if pixels touch at their corners, else none.
    diagonal: u32,
    // The rows of each image's table.
    labels: u32,
    // For a search: the bands between its results, and whether an earlier one has bounded them.
    spacing: u32,
    is_bounded: u32,
}

@group(0) @binding(1) var<storage, read_write> words_out: array<u32>;
@group(0) @binding(1) var<storage, read_write> quads_out: array<vec4u>;
@group(0) @binding(1) var<storage, read_write> atomics_out: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read> words_in: array<u32>;
@group(0) @binding(2) var<storage, read> quads_in: array<vec4u>;
@group(0) @binding(3) var<storage, read> more_words_in: array<u32>;

// Of a box with one axis.
fn flat_job(id: vec3u, thread: u32) -> u32 {
    return params.family.first.x + group_number(id) * WORKGROUP_SIZE + thread;
}

fn is_flat_job(job: u32) -> bool {
    return job - params.family.first.x < params.family.extents.x;
}

// The place of a numbered job within a box of three axes.
fn place_in_box(number: u32, extents: vec2u) -> vec3u {
    return vec3u(number % extents.x, number / extents.x % extents.y, number / extents.x / extents.y);
}

// The lowest `count` bits, of which there may be any number.
fn bits_below(count: u32) -> u32 {
    return select((1u << (count & 31u)) - 1u, 0xFFFFFFFFu, count >= 32u);
}
