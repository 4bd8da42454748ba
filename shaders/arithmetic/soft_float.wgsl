// IEEE 754 arithmetic in integer instructions, the same on every device.
// Reference: Rust's own floats in `reference::element`, matched exactly.
//
// An operation unpacks its operands to `Real`, computes more bits than any format keeps, and
// notes in the lowest bit whether anything was lost below them. Packing then rounds once.

// The kinds of a value. See `product_kind` for why they have these numbers.
const FINITE: u32 = 0u;
const ZERO: u32 = 1u;
const INFINITE: u32 = 2u;
const NAN: u32 = 3u;

const BIAS_F32: i32 = 127;
const BIAS_F64: i32 = 1023;
// The high word of an i64 that is beyond every 32-bit type, and far from overflowing.
const HUGE: u32 = 1u << 28u;

// A finite value is `digits * 2^(exponent - 62)`, with bit 62 the highest of `digits`.
struct Real {
    kind: u32,
    negative: bool,
    exponent: i32,
    digits: vec2u,
}

fn special(kind: u32, negative: bool) -> Real {
    return Real(kind, negative, 0, vec2u());
}

// Shifts right by any distance, setting the lowest bit if a set bit is lost.
fn shift_sticky(value: vec2u, distance: u32) -> vec2u {
    let bits = min(distance, 63u);
    let kept = shift_right64(value, bits);
    return vec2u(kept.x | u32(any(shift_left64(kept, bits) != value)), kept.y);
}

// `digits * 2^(exponent - 62)` for any digits.
fn normalised(negative: bool, exponent: i32, digits: vec2u) -> Real {
    let zeros = leading_zeros64(digits);
    let halved = vec2u((digits.x >> 1u) | (digits.y << 31u) | (digits.x & 1u), digits.y >> 1u);
    let moved_digits = select(shift_left64(digits, (zeros - 1u) & 63u), halved, zeros == 0u);
    return Real(select(FINITE, ZERO, zeros == 64u), negative, exponent + 1 - i32(zeros), moved_digits);
}

fn real_of_f32(bits: u32) -> Real {
    let biased = (bits >> 23u) & 0xFFu;
    let fraction = bits & 0x7FFFFFu;
    if biased == 0xFFu {
        return special(select(NAN, INFINITE, fraction == 0u), bits >= SIGN);
    }
    let digits = fraction | (u32(biased != 0u) << 23u);
    let zeros = countLeadingZeros(digits);
    // A normal value has 8 zeros above its digits, and a denormal has more.
    let exponent = i32(max(biased, 1u)) - BIAS_F32 + 8 - i32(zeros);
    return Real(select(FINITE, ZERO, digits == 0u), bits >= SIGN, exponent, vec2u(0u, digits << (zeros - 1u)));
}

fn real_of_f64(bits: vec2u) -> Real {
    let biased = (bits.y >> 20u) & 0x7FFu;
    let fraction = vec2u(bits.x, bits.y & 0xFFFFFu);
    if biased == 0x7FFu {
        return special(select(NAN, INFINITE, is_zero64(fraction)), bits.y >= SIGN);
    }
    // The implicit one is bit 52, not bit 62.
    let exponent = i32(max(biased, 1u)) - BIAS_F64 + (62 - 52);
    return normalised(bits.y >= SIGN, exponent, fraction | vec2u(0u, u32(biased != 0u) << 20u));
}

fn real_of_i64(value: vec2u) -> Real {
    return normalised(value.y >= SIGN, 62, negate_if(value, value.y >= SIGN));
}

// `digits / 2^bits`, rounded to nearest and ties to even, for 2 or more bits.
fn round_off(digits: vec2u, bits: u32) -> vec2u {
    let guarded = shift_sticky(digits, bits - 2u);
    return shift_right64(add64(guarded, vec2u(1u + ((guarded.x >> 2u) & 1u), 0u)), 2u);
}

// Here and in f64, a carry out of the fraction raises the exponent by itself.
fn f32_of_real(value: Real) -> u32 {
    let biased = value.exponent + BIAS_F32;
    let digits = value.digits.y | u32(value.digits.x != 0u);
    // Of 31 digits, a normal value loses 7, and a denormal more.
    let shift = u32(clamp(8 - biased, 7, 31));
    let fraction = (digits + (1u << (shift - 1u)) - 1u + ((digits >> shift) & 1u)) >> shift;
    var bits = select(fraction + (u32(max(biased - 1, 0)) << 23u), INFINITY_F32, biased >= 0xFF);
    bits = select(select(bits, 0u, (value.kind == ZERO) | (biased < -23)), INFINITY_F32, value.kind == INFINITE);
    return select(bits | (u32(value.negative) << 31u), NAN_F32, value.kind == NAN);
}

fn f64_of_real(value: Real) -> vec2u {
    let biased = value.exponent + BIAS_F64;
    // Of 63 digits, a normal value loses 10, and a denormal more.
    let fraction = round_off(value.digits, u32(max(11 - biased, 10)));
    var bits = select(fraction + vec2u(0u, u32(max(biased - 1, 0)) << 20u), INFINITY_F64, biased >= 0x7FF);
    bits = select(select(bits, vec2u(), value.kind == ZERO), INFINITY_F64, value.kind == INFINITE);
    return select(bits | vec2u(0u, u32(value.negative) << 31u), NAN_F64, value.kind == NAN);
}

// Rounds to even. NaN gives 0, and anything huge a value beyond every 32-bit type.
fn i64_of_real(value: Real) -> vec2u {
    let huge = value.kind == INFINITE || (value.kind == FINITE && value.exponent >= 60);
    let rounded = round_off(value.digits, u32(62 - min(value.exponent, 60)));
    return negate_if(select(rounded, vec2u(0u, HUGE), huge), value.negative);
}

fn negated(value: Real) -> Real {
    return Real(value.kind, !value.negative, value.exponent, value.digits);
}

// Whether `a` is the smaller in magnitude, for finite values.
fn is_smaller(a: Real, b: Real) -> bool {
    return select(a.exponent < b.exponent, less_u64(a.digits, b.digits), a.exponent == b.exponent);
}

// The sum where either term is zero, infinite or NaN.
fn add_special(a: Real, b: Real) -> Real {
    if a.kind == b.kind && a.negative != b.negative {
        return special(select(NAN, ZERO, a.kind == ZERO), false);
    }
    if b.kind == ZERO || (a.kind != ZERO && a.kind > b.kind) {
        return a;
    }
    return b;
}

fn add_real(a: Real, b: Real) -> Real {
    if (a.kind | b.kind) != FINITE {
        return add_special(a, b);
    }
    let swap = is_smaller(a, b);
    let small = shift_sticky(select(b.digits, a.digits, swap), u32(abs(a.exponent - b.exponent)));
    let sum = add64(select(a.digits, b.digits, swap), negate_if(small, a.negative != b.negative));
    return normalised(select(a.negative, b.negative, swap) && !is_zero64(sum), max(a.exponent, b.exponent), sum);
}

fn subtract_real(a: Real, b: Real) -> Real {
    return add_real(a, negated(b));
}

// The kind of a product. FINITE has no bits, and ZERO and INFINITE together have those of NAN.
fn product_kind(a: u32, b: u32) -> u32 {
    return a | b;
}

// 128-bit integers, lowest word first.
fn add128(a: vec4u, b: vec4u) -> vec4u {
    let low = add64(a.xy, b.xy);
    return vec4u(low, add64(add64(a.zw, b.zw), vec2u(u32(less_u64(low, a.xy)), 0u)));
}

fn negate128(value: vec4u) -> vec4u {
    return add128(~value, vec4u(1u, 0u, 0u, 0u));
}

fn multiply64(a: vec2u, b: vec2u) -> vec4u {
    let middle = add64(multiply_words(a.x, b.y), multiply_words(a.y, b.x));
    return add128(vec4u(multiply_words(a.x, b.x), multiply_words(a.y, b.y)), vec4u(0u, middle, 0u));
}

fn shift_sticky128(value: vec4u, distance: u32) -> vec4u {
    if distance >= 64u {
        let kept = shift_sticky(value.zw, distance - 64u);
        return vec4u(kept.x | u32(!is_zero64(value.xy)), kept.y, 0u, 0u);
    }
    let crossing = shift_left64(shift_left64(value.zw, 1u), 63u - distance);
    return vec4u(shift_sticky(value.xy, distance) | crossing, shift_right64(value.zw, distance));
}

// `digits * 2^(exponent - 124)`, for digits below 2^127.
fn normalised128(negative: bool, exponent: i32, digits: vec4u) -> Real {
    let excess = 64u - leading_zeros64(digits.zw);
    return normalised(negative, exponent - 62 + i32(excess), shift_sticky128(digits, excess).xy);
}

// Exact for f32 operands, whose product has 48 bits.
fn multiply_real(a: Real, b: Real) -> Real {
    let negative = a.negative != b.negative;
    if (a.kind | b.kind) != FINITE {
        return special(product_kind(a.kind, b.kind), negative);
    }
    return normalised128(negative, a.exponent + b.exponent, multiply64(a.digits, b.digits));
}

fn fma_real32(a: Real, b: Real, c: Real) -> Real {
    let negative = a.negative != b.negative;
    var product = normalised(negative, a.exponent + b.exponent + 2, multiply_words(a.digits.y, b.digits.y));
    product.kind = product_kind(a.kind, b.kind);
    return add_real(product, c);
}

fn fma_real64(a: Real, b: Real, c: Real) -> Real {
    let negative = a.negative != b.negative;
    if (a.kind | b.kind) != FINITE || c.kind >= INFINITE {
        return add_special(special(product_kind(a.kind, b.kind), negative), c);
    }
    let own = a.exponent + b.exponent;
    let exponent = select(max(own, c.exponent), own, c.kind == ZERO);
    let product = shift_sticky128(multiply64(a.digits, b.digits), u32(exponent - own));
    let addend = shift_sticky128(vec4u(0u, 0u, c.digits), u32(max(exponent - c.exponent, 0)) + 2u);
    let sum = add128(product, select(addend, negate128(addend), negative != c.negative));
    let flipped = sum.w >= SIGN;
    return normalised128((negative != flipped) && any(sum != vec4u()), exponent, select(sum, negate128(sum), flipped));
}

// One bit of long division. The state is the remainder, then the quotient.
fn divide_bit(state: vec4u, divisor: vec2u) -> vec4u {
    let fits = !less_u64(state.xy, divisor);
    let remainder = select(state.xy, subtract64(state.xy, divisor), fits);
    return vec4u(shift_left64(remainder, 1u), shift_left64(state.zw, 1u) | vec2u(u32(fits), 0u));
}

// The quotient to `bits` bits, a multiple of 4. Four per iteration keep llvmpipe's loop count low.
fn divide_real(a: Real, b: Real, bits: i32) -> Real {
    let negative = a.negative != b.negative;
    if (a.kind | b.kind) != FINITE {
        let reciprocal = select(b.kind, b.kind ^ ZERO ^ INFINITE, b.kind == ZERO || b.kind == INFINITE);
        return special(product_kind(a.kind, reciprocal), negative);
    }
    var state = vec4u(a.digits, 0u, 0u);
    for (var done = 0; done < bits; done += 4) {
        state = divide_bit(divide_bit(divide_bit(divide_bit(state, b.digits), b.digits), b.digits), b.digits);
    }
    let digits = shift_left64(state.zw, 1u) | vec2u(u32(!is_zero64(state.xy)), 0u);
    return normalised(negative, a.exponent - b.exponent + 62 - bits, digits);
}

fn reduced(remainder: vec2u, divisor: vec2u) -> vec2u {
    return select(subtract64(remainder, divisor), remainder, less_u64(remainder, divisor));
}

// Two bits of a long division whose quotient is not wanted.
fn reduced_twice(remainder: vec2u, divisor: vec2u) -> vec2u {
    return reduced(shift_left64(reduced(shift_left64(remainder, 1u), divisor), 1u), divisor);
}

// Eight bits per iteration. The digits end in ten zeros, so shifting makes the count a multiple of that.
fn fmod_real(a: Real, b: Real) -> Real {
    if a.kind >= INFINITE || b.kind == ZERO || b.kind == NAN {
        return special(NAN, false);
    }
    if (a.kind | b.kind) != FINITE || is_smaller(a, b) {
        return a;
    }
    let bits = a.exponent - b.exponent;
    var remainder = reduced(shift_right64(a.digits, u32(-bits) & 7u), b.digits);
    for (var done = 0; done < bits; done += 8) {
        remainder = reduced_twice(reduced_twice(reduced_twice(reduced_twice(remainder, b.digits), b.digits), b.digits), b.digits);
    }
    return normalised(a.negative, b.exponent, remainder);
}

struct Root {
    // The digits still to bring down, highest first.
    pending: vec2u,
    remainder: vec2u,
    root: vec2u,
}

fn root_bit(state: Root) -> Root {
    let remainder = shift_left64(state.remainder, 2u) | vec2u(state.pending.y >> 30u, 0u);
    let trial = shift_left64(state.root, 2u) | vec2u(1u, 0u);
    let fits = !less_u64(remainder, trial);
    let root = shift_left64(state.root, 1u) | vec2u(u32(fits), 0u);
    return Root(shift_left64(state.pending, 2u), select(remainder, subtract64(remainder, trial), fits), root);
}

// The root to `bits` bits, a multiple of 4 and more than half of the operand's.
fn sqrt_real(a: Real, bits: i32) -> Real {
    if a.kind != FINITE || a.negative {
        return special(select(a.kind, NAN, a.negative && a.kind != ZERO), a.negative);
    }
    var state = Root(shift_left64(a.digits, u32(a.exponent & 1)), vec2u(), vec2u());
    for (var done = 0; done < bits; done += 4) {
        state = root_bit(root_bit(root_bit(root_bit(state))));
    }
    let digits = shift_left64(state.root, 1u) | vec2u(u32(!is_zero64(state.remainder)), 0u);
    return normalised(false, (a.exponent >> 1u) + 62 - bits, digits);
}
