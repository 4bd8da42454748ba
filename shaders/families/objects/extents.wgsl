// Adds the pixels of each label to its row of a table.
//
// A workgroup takes a tile, and an invocation one column of it. What they find goes to slots in workgroup memory first, or else a
// large component's row would be changed by all at once. The jobs are columns, rows, images and labels.

const EXTENT_TILE_ROWS: u32 = 32u;
const SLOT_TRIES: u32 = 4u;
// The sum of the rows of a tile's pixels takes this many bits, and their number stands above it.
const ROW_SUM_BITS: u32 = 17u;

// Of some pixels of a tile, in its own coordinates.
struct TileExtent {
    // The greatest `255 - x` and `x`, and a bit for each row.
    left: u32,
    right: u32,
    rows: u32,
    columns_sum: u32,
    area_and_rows_sum: u32,
}

// Each slot has its label plus 1, and the fields of a `TileExtent`.
var<workgroup> extent_slots: array<atomic<u32>, 6u * WORKGROUP_SIZE>;

fn add_wide_atomically(place: u32, value: vec2u) {
    let old = atomicAdd(&atomics_out[place], value.x);
    let high = value.y + u32(old + value.x < old);
    if high != 0u {
        atomicAdd(&atomics_out[place + 1u], high);
    }
}

fn add_to_table(corner: vec3u, label: u32, own: TileExtent) {
    let place = 10u * (corner.z * params.family.labels + label) - params.family.origins.x;
    let area = own.area_and_rows_sum >> ROW_SUM_BITS;
    atomicMax(&atomics_out[place], params.family.width - (corner.x + WORKGROUP_SIZE - 1u - own.left));
    atomicMax(&atomics_out[place + 1u], params.family.height - (corner.y + firstTrailingBit(own.rows)));
    atomicMax(&atomics_out[place + 2u], corner.x + own.right + 1u);
    atomicMax(&atomics_out[place + 3u], corner.y + firstLeadingBit(own.rows) + 1u);
    atomicAdd(&atomics_out[place + 4u], area);
    add_wide_atomically(place + 6u, add64(multiply_words(area, corner.x), vec2u(own.columns_sum, 0u)));
    let rows_sum = own.area_and_rows_sum & bits_below(ROW_SUM_BITS);
    add_wide_atomically(place + 8u, add64(multiply_words(area, corner.y), vec2u(rows_sum, 0u)));
}

// Adds the rows of a column that have a label. They go straight to the table if it finds no slot.
fn add_column(corner: vec3u, x: u32, label: u32, rows: u32) {
    if rows == 0u || label - params.family.first.w >= params.family.extents.w {
        return;
    }
    let digits = countOneBits(vec4u(rows) & vec4u(0xAAAAAAAAu, 0xCCCCCCCCu, 0xF0F0F0F0u, 0xFF00FF00u));
    let rows_sum = digits.x + 2u * digits.y + 4u * digits.z + 8u * digits.w + 16u * countOneBits(rows >> 16u);
    let area = countOneBits(rows);
    let own = TileExtent(WORKGROUP_SIZE - 1u - x, x, rows, area * x, (area << ROW_SUM_BITS) + rows_sum);
    for (var tried = 0u; tried < SLOT_TRIES; tried++) {
        let slot = (((label * 0x9E3779B1u) >> 24u) + tried) % WORKGROUP_SIZE;
        let claim = atomicCompareExchangeWeak(&extent_slots[slot], 0u, label + 1u);
        if claim.exchanged || claim.old_value == label + 1u {
            atomicMax(&extent_slots[slot + WORKGROUP_SIZE], own.left);
            atomicMax(&extent_slots[slot + 2u * WORKGROUP_SIZE], own.right);
            atomicOr(&extent_slots[slot + 3u * WORKGROUP_SIZE], own.rows);
            atomicAdd(&extent_slots[slot + 4u * WORKGROUP_SIZE], own.columns_sum);
            atomicAdd(&extent_slots[slot + 5u * WORKGROUP_SIZE], own.area_and_rows_sum);
            return;
        }
    }
    add_to_table(corner, label, own);
}

fn word_of_slot(slot: u32, number: u32) -> u32 {
    return atomicLoad(&extent_slots[slot + number * WORKGROUP_SIZE]);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn extents_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    for (var number = 0u; number < 6u; number++) {
        atomicStore(&extent_slots[thread + number * WORKGROUP_SIZE], 0u);
    }
    workgroupBarrier();

    let sides = vec2u(WORKGROUP_SIZE, EXTENT_TILE_ROWS);
    let extents = params.family.extents;
    let within = place_in_box(group_number(id), (extents.xy + sides - 1u) / sides) * vec3u(sides, 1u);
    let corner = params.family.first.xyz + within;
    if within.z < extents.z && within.x + thread < extents.x {
        let width = params.family.width;
        let start = (corner.z * params.family.height + corner.y) * width + corner.x + thread - params.family.origins.y;
        // The background lies between all others, and so is kept apart.
        var background = 0u;
        var label = 0u;
        var rows = 0u;
        for (var y = 0u; y < min(EXTENT_TILE_ROWS, extents.y - within.y); y++) {
            let own = words_in[start + y * width];
            if own != 0u && own != label {
                add_column(corner, thread, label, rows);
                label = own;
                rows = 0u;
            }
            background |= select(0u, 1u << y, own == 0u);
            rows |= select(1u << y, 0u, own == 0u);
        }
        add_column(corner, thread, label, rows);
        add_column(corner, thread, 0u, background);
    }
    workgroupBarrier();

    let key = word_of_slot(thread, 0u);
    if key != 0u {
        let box = vec3u(word_of_slot(thread, 1u), word_of_slot(thread, 2u), word_of_slot(thread, 3u));
        add_to_table(corner, key - 1u, TileExtent(box.x, box.y, box.z, word_of_slot(thread, 4u), word_of_slot(thread, 5u)));
    }
}
