// What needs only a float's bits: order, classes and halves. No float instruction is involved, so
// no driver can flush or reorder anything. Reference: `reference::element`, matched exactly.

const SIGN_F16: u32 = 0x8000u;
const MAGNITUDE_F16: u32 = 0x7FFFu;
const INFINITY_F16: u32 = 0x7C00u;
const NAN_F16: u32 = 0x7E00u;
// The highest bit of a half's fraction, which makes a NaN quiet.
const QUIET_F16: u32 = 0x200u;
// An f32 has this many more bits of fraction than a half, and its exponent this much more bias.
const EXTRA_FRACTION: u32 = 23u - 10u;
const EXTRA_BIAS: u32 = 127u - 15u;

const INFINITY_F32: u32 = 0x7F800000u;
const NAN_F32: u32 = 0x7FC00000u;
const INFINITY_F64: vec2u = vec2u(0u, 0x7FF00000u);
const NAN_F64: vec2u = vec2u(0u, 0x7FF80000u);

fn is_nan_f32(a: u32) -> bool {
    return (a & ~SIGN) > INFINITY_F32;
}

fn is_nan_f64(a: vec2u) -> bool {
    return ((a.y & ~SIGN) | u32(a.x != 0u)) > INFINITY_F64.y;
}

// Integers in the order of the floats, with -0 below +0. Each is its own inverse.
fn order_key32(a: u32) -> u32 {
    return a ^ (u32(i32(a) >> 31u) >> 1u);
}

fn order_key64(a: vec2u) -> vec2u {
    return vec2u(a.x ^ u32(i32(a.y) >> 31u), order_key32(a.y));
}

// Integers in the order of the floats, with the zeros equal.
fn rank_f32(a: u32) -> i32 {
    return select(i32(a), i32(SIGN - a), a >= SIGN);
}

fn rank_f64(a: vec2u) -> vec2u {
    return negate_if(vec2u(a.x, a.y & ~SIGN), a.y >= SIGN);
}

fn ordered_f32(a: u32, b: u32) -> bool {
    return max(a & ~SIGN, b & ~SIGN) <= INFINITY_F32;
}

fn ordered_f64(a: vec2u, b: vec2u) -> bool {
    return !(is_nan_f64(a) | is_nan_f64(b));
}

fn less_f32(a: u32, b: u32) -> bool {
    return (rank_f32(a) < rank_f32(b)) & ordered_f32(a, b);
}

fn less_equal_f32(a: u32, b: u32) -> bool {
    return (rank_f32(a) <= rank_f32(b)) & ordered_f32(a, b);
}

fn equal_f32(a: u32, b: u32) -> bool {
    return (rank_f32(a) == rank_f32(b)) & ordered_f32(a, b);
}

fn less_f64(a: vec2u, b: vec2u) -> bool {
    return less_i64(rank_f64(a), rank_f64(b)) & ordered_f64(a, b);
}

fn less_equal_f64(a: vec2u, b: vec2u) -> bool {
    return less_equal_i64(rank_f64(a), rank_f64(b)) & ordered_f64(a, b);
}

fn equal_f64(a: vec2u, b: vec2u) -> bool {
    return equal_i64(rank_f64(a), rank_f64(b)) & ordered_f64(a, b);
}

// Exact. A NaN keeps its sign and payload, and becomes quiet.
fn unpack_half(bits: u32) -> u32 {
    let magnitude = bits & MAGNITUDE_F16;
    // A denormal is shifted until its highest bit is the implicit one, which has 21 zeros above it.
    let shift = max(countLeadingZeros(magnitude), 21u) - 21u;
    var wide = (magnitude << (EXTRA_FRACTION + shift)) + ((EXTRA_BIAS - shift) << 23u);
    wide = select(wide, 0u, magnitude == 0u);
    let not_finite = (magnitude << EXTRA_FRACTION) | select(INFINITY_F32, NAN_F32, magnitude > INFINITY_F16);
    wide = select(wide, not_finite, magnitude >= INFINITY_F16);
    return wide | ((bits & SIGN_F16) << 16u);
}

// Rounds once. A NaN keeps its sign and the top of its payload, and becomes quiet.
fn pack_half(a: u32, toward_zero: bool) -> u32 {
    let magnitude = a & ~SIGN;
    // Below 2^-14 the result is denormal, and loses one more bit for each binade.
    let binade = min(magnitude >> 23u, EXTRA_BIAS + 1u);
    let digits = magnitude + (1u << 23u) - (binade << 23u);
    let shift = min(EXTRA_FRACTION + EXTRA_BIAS + 1u - binade, 31u);
    // Just under half of the last place, and one more if that place is odd: ties go to even.
    let rounding = (1u << (shift - 1u)) - 1u + ((digits >> shift) & 1u);
    let overflow = select(INFINITY_F16, INFINITY_F16 - 1u, toward_zero);
    var bits = min((digits + select(rounding, 0u, toward_zero)) >> shift, overflow);
    bits = select(bits, INFINITY_F16, toward_zero & (magnitude == INFINITY_F32));
    bits = select(bits, ((magnitude >> EXTRA_FRACTION) & MAGNITUDE_F16) | QUIET_F16, magnitude > INFINITY_F32);
    return bits | ((a >> 16u) & SIGN_F16);
}

fn f32_of_f16(a: u32) -> u32 {
    return select(unpack_half(a), NAN_F32, (a & MAGNITUDE_F16) > INFINITY_F16);
}

fn f16_of_f32(a: u32) -> u32 {
    return select(pack_half(a, false), NAN_F16, is_nan_f32(a));
}
