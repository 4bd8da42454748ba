// Turns images of bytes into bits.
//
// A line is one row or two, and a strip is 32 columns of it. Its quad has the bits of its first row, of its last, of either,
// and of the strong pixels of either. A run is some consecutive bits of the third: its pixels are connected.

fn flags_of_bytes(word: u32) -> vec2u {
    let top_bits = vec2u(((word & 0x7F7F7F7Fu) + 0x7F7F7F7Fu) | word, word) & vec2u(0x80808080u);
    return (top_bits * 0x00204081u) >> vec2u(28u);
}

// The bits of the bytes that are not zero, and of those that are strong.
fn flags_of_row(byte: u32, len: u32) -> vec2u {
    let last = (byte + len - 1u) / 4u;
    var flags = vec2u();
    for (var word = 0u; word < 8u; word++) {
        flags |= flags_of_bytes(words_in[min(byte / 4u + word, last)]) << vec2u(4u * word);
    }
    let beyond = (flags_of_bytes(words_in[last]) << vec2u(1u)) << vec2u(31u - byte % 4u);
    return ((flags >> vec2u(byte % 4u)) | beyond) & vec2u(bits_below(len));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn pack_bits_main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let strip = flat_job(id, thread);
    if !is_flat_job(strip) {
        return;
    }
    let place = place_in_box(strip, vec2u(params.family.strips, params.family.lines));
    let y = place.y << params.family.row_bits;
    let byte = (place.z * params.family.height + y) * params.family.width + 32u * place.x - params.family.origins.y;
    let len = min(32u, params.family.width - 32u * place.x);
    let upper = flags_of_row(byte, len);
    var lower = select(vec2u(), upper, params.family.row_bits == 0u);
    if params.family.row_bits > 0u && y + 1u < params.family.height {
        lower = flags_of_row(byte + params.family.width, len);
    }
    quads_out[strip - params.family.origins.x] = vec4u(upper.x, lower.x, upper | lower);
}

fn strip_at(strip: u32) -> vec4u {
    return quads_in[strip - params.family.origins.y];
}

fn run_starts(bits: u32) -> u32 {
    return bits & ~(bits << 1u);
}

fn without_first_run(bits: u32) -> u32 {
    return bits & (bits + (bits & (0u - bits)));
}

// Which of a strip's runs has a column.
fn run_at_column(bits: u32, column: u32) -> u32 {
    return countOneBits(run_starts(bits) << (31u - column)) - 1u;
}
