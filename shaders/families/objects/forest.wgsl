// Joins runs into trees, in a forest whose nodes are numbered in the order of the runs.
//
// A node's cell has its parent's rank, which is always lower than its own. Ranks are shuffled, so a path has a length of about the
// logarithm of its tree's size whatever the picture, and whichever invocation comes first. They are shuffled only within blocks,
// and the last block is linked first. A parent then lies in the same block or the one before, and a binding need hold just those.

// A root's cell has this, and the least node that its tree is known to have.
const ROOT_FLAG: u32 = 0x80000000u;
// The rank of the one root of all strong runs. It has no cell.
const STRONG_RANK: u32 = 0u;

// Permutes the numbers of a block. The inverse factors, in the other order, undo that.
fn shuffled_in_block(number: u32, factors: vec2u) -> u32 {
    let mask = bits_below(params.family.block_bits);
    let product = (number * factors.x) & mask;
    return (number & ~mask) | (((product ^ (product >> ((params.family.block_bits + 1u) / 2u))) * factors.y) & mask);
}

fn rank_of_node(node: u32) -> u32 {
    return shuffled_in_block(node, vec2u(0x9E3779B1u, 0x85EBCA6Bu)) + 1u;
}

fn node_of_rank(rank: u32) -> u32 {
    return shuffled_in_block(rank - 1u, vec2u(0xA5CB9243u, 0x0E8B2F51u));
}

fn node_of_run(strip: u32, run: u32) -> u32 {
    return (strip << params.family.node_bits) + run;
}

// Whether a cell names a parent in the block of a node.
fn stays_in_block(cell: u32, node: u32) -> bool {
    return (cell - 1u) >> params.family.block_bits == node >> params.family.block_bits;
}

// What touches a strip from the left and from above.
struct Contacts {
    bits: u32,
    // The bits of the strips to its left, above on the left, above, and above on the right.
    others: vec4u,
    joins_left: bool,
    // The columns that have a pixel above them, above to the left, and above to the right. Those are left out whose neighbours in
    // the row make the same link.
    up: u32,
    up_left: u32,
    up_right: u32,
    // Those that have any of the three.
    touched: u32,
}

fn contacts_of(strip: u32) -> Contacts {
    let strips = params.family.strips;
    let place = place_in_box(strip, vec2u(strips, params.family.lines));
    let own = strip_at(strip);
    let has = vec3(place.x > 0u, place.x + 1u < strips, place.y > 0u);
    let left = neighbour_strip(strip, -1, has.x);
    let right = neighbour_strip(strip, 1, has.y);
    let above = neighbour_strip(strip, -i32(strips), has.z);
    let above_left = neighbour_strip(strip, -i32(strips) - 1, has.z && has.x);
    let above_right = neighbour_strip(strip, -i32(strips) + 1, has.z && has.y);

    let west = (own.x << 1u) | (left.x >> 31u);
    let east = (own.x >> 1u) | (right.x << 31u);
    let north_west = (above.y << 1u) | (above_left.y >> 31u);
    let north_east = (above.y >> 1u) | (above_right.y << 31u);
    let corners = own.x & ~above.y & params.family.diagonal;
    return Contacts(
        own.z,
        vec4u(left.z, above_left.z, above.z, above_right.z),
        (own.z & (left.z >> 31u)) != 0u,
        own.x & above.y & ~(west & north_west),
        corners & north_west & ~west,
        corners & north_east & ~east,
        (own.x & above.y) | (corners & (north_west | north_east)),
    );
}

fn neighbour_strip(strip: u32, step: i32, exists: bool) -> vec4u {
    return select(vec4u(), strip_at(strip + u32(select(0, step, exists))), exists);
}

// A bit for each run that touches no earlier one. Only such a run can be the first of its component.
fn untouched_runs(strip: u32) -> u32 {
    let contacts = contacts_of(strip);
    let touched = contacts.touched | u32(contacts.joins_left);
    var runs = 0u;
    var flag = 1u;
    for (var rest = contacts.bits; rest != 0u; rest = without_first_run(rest)) {
        runs |= select(0u, flag, ((rest ^ without_first_run(rest)) & touched) == 0u);
        flag <<= 1u;
    }
    return runs;
}

// Makes each run a tree of its own, unless strong pixels count and it has one.
fn seed_runs(strip: u32, has_strong: bool) {
    if !is_flat_job(strip) {
        return;
    }
    let own = strip_at(strip);
    var node = node_of_run(strip, 0u);
    for (var rest = own.z; rest != 0u; rest = without_first_run(rest)) {
        let is_strong = has_strong && ((rest ^ without_first_run(rest)) & own.w) != 0u;
        words_out[node - params.family.origins.x] = select(ROOT_FLAG | node, STRONG_RANK, is_strong);
        node++;
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn seed_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    seed_runs(flat_job(id, thread), false);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn seed_strong_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    seed_runs(flat_job(id, thread), true);
}

// One step towards joining the trees of two ranks, which are equal once that is done. It is Rem's algorithm: the higher rank takes
// the lower as its parent unless it has a lower one still, and its old parent takes its place. So the higher of the two always
// falls, and no step waits for another invocation.
fn step_together(ranks: vec2u) -> vec2u {
    let low = min(ranks.x, ranks.y);
    let place = node_of_rank(max(ranks.x, ranks.y)) - params.family.origins.x;
    var parent = atomicLoad(&atomics_out[place]);
    if parent > low {
        parent = atomicMin(&atomics_out[place], low);
    }
    return vec2u(low, select(parent, low, parent >= ROOT_FLAG));
}

// The node of the line above at a column, which may be one beyond either end of a strip.
fn node_above(strip: u32, others: vec4u, column: i32) -> u32 {
    let bits = select(select(others.z, others.w, column > 31), others.y, column < 0);
    return node_of_run(strip - params.family.strips + u32(column >> 5u), run_at_column(bits, u32(column) & 31u));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn link_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let strip = flat_job(id, thread);
    if !is_flat_job(strip) {
        return;
    }
    let contacts = contacts_of(strip);
    var ranks = vec2u();
    if contacts.joins_left {
        let left = node_of_run(strip - 1u, run_at_column(contacts.others.x, 31u));
        ranks = vec2u(rank_of_node(node_of_run(strip, 0u)), rank_of_node(left));
    }
    // One loop takes all the steps of all links, so that a long link holds up no neighbour's next.
    var links = vec2u(contacts.up | contacts.up_left, contacts.up_right);
    while ranks.x != ranks.y || (links.x | links.y) != 0u {
        if ranks.x == ranks.y {
            let goes_right = links.x == 0u;
            let column = firstTrailingBit(select(links.x, links.y, goes_right));
            links ^= select(vec2u(1u << column, 0u), vec2u(0u, 1u << column), goes_right);
            let step = select(-i32((contacts.up_left >> column) & 1u), 1, goes_right);
            let own = node_of_run(strip, run_at_column(contacts.bits, column));
            ranks = vec2u(rank_of_node(own), rank_of_node(node_above(strip, contacts.others, i32(column) + step)));
        }
        ranks = step_together(ranks);
    }
}

// Gives each root the least node of its tree. That lies in the root's own block, which is the first that the tree reaches.
@compute @workgroup_size(WORKGROUP_SIZE)
fn least_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let strip = flat_job(id, thread);
    if !is_flat_job(strip) {
        return;
    }
    for (var runs = untouched_runs(strip); runs != 0u; runs &= runs - 1u) {
        let node = node_of_run(strip, firstTrailingBit(runs));
        var place = node - params.family.origins.x;
        var cell = atomicLoad(&atomics_out[place]);
        while stays_in_block(cell, node) {
            place = node_of_rank(cell) - params.family.origins.x;
            cell = atomicLoad(&atomics_out[place]);
        }
        if cell > (ROOT_FLAG | node) {
            atomicMin(&atomics_out[place], ROOT_FLAG | node);
        }
    }
}

// In a finished forest: the cell of a node's root, or else the first rank on the way there that lies before its block.
fn top_of_path(node: u32) -> u32 {
    var cell = more_words_in[node - params.family.origins.z];
    while stays_in_block(cell, node) {
        cell = more_words_in[node_of_rank(cell) - params.family.origins.z];
    }
    return cell;
}
