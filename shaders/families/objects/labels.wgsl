// Numbers the trees of a forest, and gives each pixel the label of its run.
//
// The tally of a strip has a bit for each run that is the first of its component. Its upper half counts such runs in the earlier
// strips of its workgroup and its image. Before each workgroup's tallies stands a word with the count of that image's earlier ones.

@group(0) @binding(4) var<storage, read> strip_tallies: array<u32>;

var<workgroup> running_totals: array<u32, WORKGROUP_SIZE>;

fn place_of_carry(group: u32) -> u32 {
    return group * (WORKGROUP_SIZE + 1u);
}

fn place_of_tally(strip: u32) -> u32 {
    return strip + strip / WORKGROUP_SIZE + 1u;
}

// The strips of the same image that come before one.
fn earlier_strips(strip: u32) -> u32 {
    return strip % (params.family.strips * params.family.lines);
}

// The first runs of a workgroup and an image, up to one of a strip's runs.
fn tallied_before(tally: u32, run: u32) -> u32 {
    return (tally >> 16u) + countOneBits(tally & bits_below(run));
}

// The label of a run that is the first of its component.
fn label_of_first(strip: u32, run: u32, tally: u32, carry: u32) -> u32 {
    return 1u + tallied_before(tally, run) + select(0u, carry, earlier_strips(strip) > strip % WORKGROUP_SIZE);
}

// The sum of an invocation's value and of those of up to `reach` invocations before it. All must call it.
fn sum_of_last(value: u32, thread: u32, reach: u32) -> u32 {
    var total = value;
    for (var step = 1u; step < WORKGROUP_SIZE; step *= 2u) {
        running_totals[thread] = total;
        workgroupBarrier();
        if step <= min(thread, reach) {
            total += running_totals[thread - step];
        }
        workgroupBarrier();
    }
    return total;
}

// A job is a workgroup of strips.
@compute @workgroup_size(WORKGROUP_SIZE)
fn tally_firsts_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = params.family.first.x + group_number(id);
    let strip = group * WORKGROUP_SIZE + thread;
    let exists = is_flat_job(group) && strip < params.family.images * params.family.lines * params.family.strips;
    var firsts = 0u;
    if exists {
        for (var runs = untouched_runs(strip); runs != 0u; runs &= runs - 1u) {
            let node = node_of_run(strip, firstTrailingBit(runs));
            firsts |= select(0u, runs & (0u - runs), top_of_path(node) == (ROOT_FLAG | node));
        }
    }
    let before = sum_of_last(countOneBits(firsts), thread, earlier_strips(strip)) - countOneBits(firsts);
    if exists {
        words_out[place_of_tally(strip) - params.family.origins.x] = (before << 16u) | firsts;
    }
}

// One workgroup fills in the carries of all its jobs.
@compute @workgroup_size(WORKGROUP_SIZE)
fn carry_main(@builtin(local_invocation_index) thread: u32) {
    let origin = params.family.origins.x;
    for (var done = 0u; done < params.family.extents.x; done += WORKGROUP_SIZE) {
        let group = params.family.first.x + done + thread;
        let earlier = earlier_strips(group * WORKGROUP_SIZE);
        var added = 0u;
        if is_flat_job(group) && earlier > 0u {
            added = tallied_before(words_out[place_of_carry(group) - 1u - origin], 16u);
            if thread == 0u && earlier > WORKGROUP_SIZE {
                added += words_out[place_of_carry(group - 1u) - origin];
            }
        }
        let carry = sum_of_last(added, thread, (max(earlier, 1u) - 1u) / WORKGROUP_SIZE);
        if is_flat_job(group) {
            words_out[place_of_carry(group) - origin] = carry;
        }
        storageBarrier();
    }
}

// Stores the label of each run. Those of the block before are there already.
@compute @workgroup_size(WORKGROUP_SIZE)
fn number_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let strip = flat_job(id, thread);
    if !is_flat_job(strip) {
        return;
    }
    let origins = params.family.origins;
    let end = node_of_run(strip, countOneBits(run_starts(strip_at(strip).z)));
    for (var node = node_of_run(strip, 0u); node < end; node++) {
        let top = top_of_path(node);
        if top >= ROOT_FLAG {
            let first = (top - ROOT_FLAG) >> params.family.node_bits;
            let tally = strip_tallies[place_of_tally(first) - origins.w];
            let carry = strip_tallies[place_of_carry(first / WORKGROUP_SIZE) - origins.w];
            words_out[node - origins.x] = label_of_first(first, top & bits_below(params.family.node_bits), tally, carry);
        } else {
            words_out[node - origins.x] = words_out[node_of_rank(top) - origins.x];
        }
    }
}

// Likewise 255 for each run that is joined to a strong one, and 0 for the others.
@compute @workgroup_size(WORKGROUP_SIZE)
fn keep_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let strip = flat_job(id, thread);
    if !is_flat_job(strip) {
        return;
    }
    let end = node_of_run(strip, countOneBits(run_starts(strip_at(strip).z)));
    for (var node = node_of_run(strip, 0u); node < end; node++) {
        let top = top_of_path(node);
        var kept = select(0u, 255u, top == STRONG_RANK);
        if top != STRONG_RANK && top < ROOT_FLAG {
            kept = words_out[node_of_rank(top) - params.family.origins.x];
        }
        words_out[node - params.family.origins.x] = kept;
    }
}

// A job is an image. Its count is the label that one more component would get.
@compute @workgroup_size(WORKGROUP_SIZE)
fn count_labels_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let image = flat_job(id, thread);
    if is_flat_job(image) {
        let last = (image + 1u) * params.family.lines * params.family.strips - 1u;
        let tally = words_in[place_of_tally(last) - params.family.origins.y];
        let carry = words_in[place_of_carry(last / WORKGROUP_SIZE) - params.family.origins.y];
        words_out[image - params.family.origins.x] = label_of_first(last, 16u, tally, carry);
    }
}

// The strip of a pixel, its column there, and its row's bits and those of its line.
fn strip_of_pixel(place: vec3u) -> vec4u {
    let line_number = place.z * params.family.lines + (place.y >> params.family.row_bits);
    let strip = line_number * params.family.strips + place.x / 32u;
    let own = strip_at(strip);
    return vec4u(strip, place.x % 32u, select(own.x, own.y, place.y % 2u == 1u), own.z);
}

fn label_in_strip(found: vec4u, further: u32) -> u32 {
    let column = found.y + further;
    if ((found.z >> column) & 1u) == 0u {
        return 0u;
    }
    return more_words_in[node_of_run(found.x, run_at_column(found.w, column)) - params.family.origins.z];
}

// The labels of four pixels in C order. Those beyond the last image repeat its last.
fn labels_of_quad(quad: u32) -> vec4u {
    let sides = vec2u(params.family.width, params.family.height);
    let place = place_in_box(4u * quad, sides);
    if place.x % 32u <= 28u && place.x + 4u <= sides.x {
        let found = strip_of_pixel(place);
        return vec4u(label_in_strip(found, 0u), label_in_strip(found, 1u), label_in_strip(found, 2u), label_in_strip(found, 3u));
    }
    var labels = vec4u();
    var next = place;
    for (var lane = 0u; lane < 4u; lane++) {
        labels = vec4u(labels.yzw, label_in_strip(strip_of_pixel(next), 0u));
        if next.x + 1u < sides.x {
            next.x++;
        } else if next.y + 1u < sides.y {
            next = vec3u(0u, next.y + 1u, next.z);
        } else if next.z + 1u < params.family.images {
            next = vec3u(0u, 0u, next.z + 1u);
        }
    }
    return labels;
}

// A job is four pixels, as it is in the next.
@compute @workgroup_size(WORKGROUP_SIZE)
fn paint_labels_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let quad = flat_job(id, thread);
    if is_flat_job(quad) {
        quads_out[quad - params.family.origins.x] = labels_of_quad(quad);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn paint_bytes_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let quad = flat_job(id, thread);
    if is_flat_job(quad) {
        let bytes = labels_of_quad(quad) << vec4u(0u, 8u, 16u, 24u);
        words_out[quad - params.family.origins.x] = bytes.x | bytes.y | bytes.z | bytes.w;
    }
}
