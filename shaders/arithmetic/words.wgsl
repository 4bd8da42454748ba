// Elements packed in 32-bit words.
//
// `ty` is always a pipeline override, and the last argument: the linker copies a function for each
// type, and a function of `ty` alone must be one `return`. A lane is a u32: an integer extended by
// its sign, or a float's bits. A lane of eight bytes is a vec2u, low word first.

// The parts of a `ty`, as `type_code` in `gpu/wgsl/module.rs` makes it.
const SIZE_BITS: u32 = 15u;
const SIGNED_BIT: u32 = 16u;
const FLOAT_BIT: u32 = 32u;

const SIGN: u32 = 0x80000000u;

fn size_of(ty: u32) -> u32 {
    return ty & SIZE_BITS;
}

fn is_signed(ty: u32) -> bool {
    return (ty & SIGNED_BIT) != 0u;
}

fn is_float(ty: u32) -> bool {
    return (ty & FLOAT_BIT) != 0u;
}

// The bits of an element, or of a word if that is smaller.
fn width_of(ty: u32) -> u32 {
    return min(size_of(ty), 4u) * 8u;
}

fn element_mask(ty: u32) -> u32 {
    return 0xFFFFFFFFu >> (32u - width_of(ty));
}

// The lowest bit, and the highest, of every element of a word.
fn low_bits(ty: u32) -> u32 {
    return select(select(1u, 0x00010001u, size_of(ty) == 2u), 0x01010101u, size_of(ty) == 1u);
}

fn high_bits(ty: u32) -> u32 {
    return low_bits(ty) << (width_of(ty) - 1u);
}

// NVIDIA's compiler turns `extractBits`, but not a shift and a mask, into one instruction, and
// joins it to a conversion that follows.
fn element_at_bit(word: u32, bit: u32, ty: u32) -> u32 {
    if size_of(ty) >= 4u {
        return word;
    }
    if is_signed(ty) {
        return u32(extractBits(i32(word), bit, width_of(ty)));
    }
    return extractBits(word, bit, width_of(ty));
}

// A lane of a run, given the word that holds it.
fn element(word: u32, lane: u32, ty: u32) -> u32 {
    return element_at_bit(word, (lane * width_of(ty)) & 31u, ty);
}

// A lane in its place in an otherwise empty word.
fn placed(value: u32, lane: u32, ty: u32) -> u32 {
    return select(value, value & element_mask(ty), is_signed(ty)) << ((lane * width_of(ty)) & 31u);
}

// A word with a lane put in its place.
fn inserted(word: u32, value: u32, lane: u32, ty: u32) -> u32 {
    return insertBits(word, value, (lane * width_of(ty)) & 31u, width_of(ty));
}

// A run's word of some number, with one of the run's lanes replaced if it lies there.
fn with_lane(word: u32, number: u32, value: u32, lane: u32, ty: u32) -> u32 {
    let mask = select(0u, placed(element_mask(ty), lane, ty), lane * size_of(ty) / 4u == number);
    return blend(mask, placed(value, lane, ty), word);
}

fn splat(value: u32, ty: u32) -> u32 {
    return (value & element_mask(ty)) * low_bits(ty);
}

// The word that starts `byte % 4` bytes into `low`. The product is a left shift that may be by 32.
fn funnel(low: u32, high: u32, byte: i32) -> u32 {
    let shift = (u32(byte) & 3u) * 8u;
    return (low >> shift) + high * (2u << (31u - shift));
}

// The same in one instruction, on a device that has f64, and so 64-bit integers.
fn wide_funnel(low: u32, high: u32, byte: i32) -> u32 {
    return u32(((u64(high) << 32u) | u64(low)) >> ((u32(byte) & 3u) * 8u));
}

// `b` if a byte address has this bit, else `a`: one stage of a shift by whole words.
fn by_bit(a: u32, b: u32, byte: i32, bit: i32) -> u32 {
    return select(a, b, (byte & bit) != 0);
}

// A word with `count` of its bytes, from `place` on, taken from byte `start` of another. Shifts and
// masks would do, but NVIDIA's driver 580 loses two bytes when they swap the low ones.
fn with_bytes(word: u32, place: u32, other: u32, start: u32, count: u32) -> u32 {
    return insertBits(word, extractBits(other, 8u * start, 8u * count), 8u * place, 8u * count);
}

fn blend(mask: u32, a: u32, b: u32) -> u32 {
    return (a & mask) | (b & ~mask);
}

// A word of a run, with all bits set in the lanes that `lanes` has a bit for.
fn lane_mask(lanes: u32, word: u32, ty: u32) -> u32 {
    let bits = lanes >> (word * 4u / size_of(ty));
    // The first product copies bit `k` to the lowest bit of element `k`, and the second fills it.
    if size_of(ty) == 1u {
        return (((bits & 15u) * 0x00204081u) & 0x01010101u) * 0xFFu;
    }
    if size_of(ty) == 2u {
        return (((bits & 3u) * 0x8001u) & 0x00010001u) * 0xFFFFu;
    }
    return 0u - (bits & 1u);
}

// A word of a run whose lanes `first..last` are taken from `value`.
fn merge_word(old: u32, value: u32, first: i32, last: i32, word: u32, ty: u32) -> u32 {
    let lanes = (2u << u32(last - 1)) - (1u << u32(first));
    return blend(lane_mask(lanes, word, ty), value, old);
}

// Likewise for bytes `first..last`, counted from this word's first.
fn merge_bytes(old: u32, value: u32, first: i32, last: i32) -> u32 {
    // Two shifts, since one cannot be by 32.
    let halves = vec2u(clamp(vec2i(first, last), vec2i(0), vec2i(4))) * 4u;
    let powers = (vec2u(1u) << halves) << halves;
    return blend(powers.y - powers.x, value, old);
}

// Fills each element whose highest bit is set in `flags`.
fn spread(flags: u32, ty: u32) -> u32 {
    return ((flags & high_bits(ty)) >> (width_of(ty) - 1u)) * element_mask(ty);
}

// An element of `mask` that is not zero has its highest bit set, or carries into it when `rest` is added.
fn select_packed(mask: u32, a: u32, b: u32, ty: u32) -> u32 {
    let rest = ~high_bits(ty);
    return blend(spread(((mask & rest) + rest) | mask, ty), a, b);
}

// Saturating arithmetic on every unsigned element of a word. The highest bits are set aside, so
// that no carry crosses into the next element, and then put back.
fn add_packed(a: u32, b: u32, ty: u32) -> u32 {
    let high = high_bits(ty);
    let sum = (a & ~high) + (b & ~high);
    let carries = (a & b) | ((a | b) & sum);
    return (sum ^ ((a ^ b) & high)) | spread(carries, ty);
}

fn subtract_packed(a: u32, b: u32, ty: u32) -> u32 {
    return ~add_packed(~a, b, ty);
}

fn absdiff_packed(a: u32, b: u32, ty: u32) -> u32 {
    let larger = max_packed(a, b, ty);
    return larger - (a ^ b ^ larger);
}

// Fills each element in which `a > b`: there, the mean of `a` and `~b` has its highest bit set.
fn greater_packed(a: u32, b: u32, ty: u32) -> u32 {
    return spread((a & ~b) + (((a ^ ~b) & ~low_bits(ty)) >> 1u), ty);
}

fn min_packed(a: u32, b: u32, ty: u32) -> u32 {
    return blend(greater_packed(a, b, ty), b, a);
}

fn max_packed(a: u32, b: u32, ty: u32) -> u32 {
    return blend(greater_packed(a, b, ty), a, b);
}
