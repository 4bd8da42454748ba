// Small integers of a stencil, held two to a word or as floats. Reference: `reference::filter`, matched exactly.
//
// A pair has a column in its low half, and one further on in its high half. The planner has proved that no half
// overflows, so the sums of words, and their products with a weight, are those of both halves.

const LOW_BYTES: u32 = 0x00FF00FFu;

fn half_of(word: u32, half: u32) -> u32 {
    return extractBits(word, 16u * half, 16u);
}

// The pair of a half of one word, and the low or the high half of another.
fn with_low_half(first: u32, half: u32, second: u32) -> u32 {
    return insertBits(first >> (16u * half), second, 16u, 16u);
}

fn with_high_half(first: u32, half: u32, second: u32) -> u32 {
    return insertBits(second, first >> (16u * half), 0u, 16u);
}

// The low or the high byte of each half.
fn byte_of_each(pair: u32, byte: u32) -> u32 {
    return (pair >> (8u * byte)) & LOW_BYTES;
}

// Two pairs of bytes, as the low and the high byte of each half.
fn bytes_of_each(low: u32, high: u32) -> u32 {
    return high * 256u + low;
}

// Pairs of bytes are compared as two f16, on a device that has those. With 1,024 added, none is a denormal.
// As a value that it does not know, a compiler adds that in the instruction that masks the bytes.
fn comparable(pair: u32) -> u32 {
    return pair | fence(0x64006400u);
}

fn min_of_each(a: u32, b: u32) -> u32 {
    return bitcast<u32>(min(bitcast<vec2h>(a), bitcast<vec2h>(b)));
}

fn max_of_each(a: u32, b: u32) -> u32 {
    return bitcast<u32>(max(bitcast<vec2h>(a), bitcast<vec2h>(b)));
}

// GPUs multiply floats at least twice as fast as integers. No value here exceeds 2^24, so none rounds, however
// a compiler fuses or orders the steps.
fn float_of_whole(a: u32) -> u32 {
    return bitcast<u32>(f32(a));
}

fn whole_of_float(a: u32) -> u32 {
    return u32(bitcast<f32>(a));
}

fn multiply_wholes(a: u32, b: u32) -> u32 {
    return bitcast<u32>(bitcast<f32>(a) * bitcast<f32>(b));
}

fn multiply_add_wholes(a: u32, b: u32, c: u32) -> u32 {
    return bitcast<u32>(fma(bitcast<f32>(a), bitcast<f32>(b), bitcast<f32>(c)));
}
