// The device's own f32 instructions, for any operands. Reference: `reference::element`, matched exactly.
//
// They set `doubtful` where a denormal might be flushed; the kernel then evaluates that lane again
// in software. Only operands are tested, because fast math may assume anything of a result.
// A sum or a product may be any NaN; `canonical_f32` follows where its bits can be seen.

// Whether sums and products of infinities and NaN, and those that overflow, are IEEE's.
override TRUSTS_SPECIALS: bool;

var<private> doubtful: bool;

// Sets a lane's bit if it is doubtful. The next lane starts afresh.
fn with_doubt(doubts: u32, lane: u32) -> u32 {
    let marked = select(doubts, doubts | (1u << lane), doubtful);
    doubtful = false;
    return marked;
}

// In the next five, doubling the bits drops the sign, and an unsigned difference that wraps makes
// one comparison test both ends of a range.

// Whether a value is below 2^exponent in magnitude, but not zero.
fn is_tiny(a: u32, exponent: i32) -> bool {
    return a * 2u - 1u < power_of_two(exponent) * 2u - 1u;
}

// Whether a value is 2^exponent or more in magnitude, or NaN.
fn is_huge(a: u32, exponent: i32) -> bool {
    return a * 2u >= power_of_two(exponent) * 2u;
}

// Whether a magnitude is in 2^low..2^high.
fn is_within(a: u32, low: i32, high: i32) -> bool {
    return (a - power_of_two(low)) * 2u < (power_of_two(high) - power_of_two(low)) * 2u;
}

fn is_zero_f32(a: u32) -> bool {
    return a * 2u == 0u;
}

// Whether a value is zero, infinite or NaN.
fn is_special_f32(a: u32) -> bool {
    return a * 2u - 1u >= INFINITY_F32 * 2u - 1u;
}

fn is_finite_f32(a: u32) -> bool {
    return !is_huge(a, 128);
}

fn canonical_f32(a: u32) -> u32 {
    return select(a, NAN_F32, is_nan_f32(a));
}

// Terms of 2^-100 or more are multiples of 2^-123. So is their sum, which therefore is no denormal.
fn checked_add(a: u32, b: u32) -> u32 {
    doubtful |= is_tiny(a, -100) | is_tiny(b, -100);
    if !TRUSTS_SPECIALS {
        doubtful |= is_huge(a, 127) | is_huge(b, 127);
    }
    return native_add(a, b);
}

fn checked_subtract(a: u32, b: u32) -> u32 {
    return checked_add(a, b ^ SIGN);
}

// A product of normal values is from 2^this to four times that.
fn product_exponent(a: u32, b: u32) -> i32 {
    return i32(extractBits(a, 23u, 8u) + extractBits(b, 23u, 8u)) - 2 * BIAS_F32;
}

// Whether a product may be below 2^exponent, and is not zero.
fn is_tiny_product(a: u32, b: u32, exponent: i32) -> bool {
    return (product_exponent(a, b) < exponent) & !is_zero_f32(a) & !is_zero_f32(b);
}

// Whether a product may be 2^126 or more, or NaN.
fn is_huge_product(a: u32, b: u32) -> bool {
    return !is_finite_f32(a) | !is_finite_f32(b) | (product_exponent(a, b) > 124);
}

fn checked_multiply(a: u32, b: u32) -> u32 {
    doubtful |= is_tiny(a, -126) | is_tiny(b, -126) | is_tiny_product(a, b, -126);
    if !TRUSTS_SPECIALS {
        doubtful |= is_huge_product(a, b);
    }
    return native_multiply(a, b);
}

// Where `c` is 2^-70 or more, a result that cancels is a true zero or a normal number.
fn checked_fma(a: u32, b: u32, c: u32) -> u32 {
    doubtful |= is_tiny(c, -70);
    if FUSED_FMA {
        doubtful |= is_tiny(a, -126) | is_tiny(b, -126) | (is_zero_f32(c) & is_tiny_product(a, b, -126));
    } else {
        // The last digits of the operands and of their product must be normal too.
        doubtful |= is_tiny(a, -100) | is_tiny(b, -100) | is_tiny_product(a, b, -80);
    }
    if !(TRUSTS_SPECIALS && FUSED_FMA) {
        doubtful |= is_huge_product(a, b) | is_huge(c, 126);
    }
    return exact_fma(a, b, c);
}

// `a * weight + c` for a weight that is zero or from 2^-24 to 2^32, which needs fewer checks.
fn checked_weighted(a: u32, weight: u32, c: u32, c_is_not_tiny: bool) -> u32 {
    doubtful |= is_tiny(a, select(-56, -100, FUSED_FMA)) | (!c_is_not_tiny & is_tiny(c, -70));
    if !(TRUSTS_SPECIALS && FUSED_FMA) {
        doubtful |= is_huge(a, 93) | is_huge(c, 126);
    }
    return exact_fma(a, weight, c);
}

// A tap whose products with weights from 2^-24 to 2^28, and the sums of those, need no other check.
fn screened(a: u32) -> u32 {
    doubtful |= is_tiny(a, -56);
    if !(TRUSTS_SPECIALS && FUSED_FMA) {
        doubtful |= is_huge(a, 60);
    }
    return a;
}

// Half the gap between a positive normal value and the next one below it.
fn half_gap(a: u32) -> f32 {
    return as_f32(((a - 1u) & INFINITY_F32) - (24u << 23u));
}

// One correction nearly always gives the nearest quotient, and the exact remainder proves whether
// it did, whatever a compiler has made of the steps before it.
fn checked_divide(a: u32, b: u32) -> u32 {
    let x = a & ~SIGN;
    let y = b & ~SIGN;
    let reciprocal = 1.0 / as_f32(y);
    let estimate = fenced(as_f32(x) * reciprocal);
    let quotient = fenced(fma(remainder_of(as_f32(x), estimate, as_f32(y)), reciprocal, estimate));
    let is_nearest = abs(remainder_of(as_f32(x), quotient, as_f32(y))) < as_f32(y) * half_gap(bitcast<u32>(quotient));

    // With a zero or an infinity, the quotient is infinite if `x` is the larger, and else zero.
    let is_special = is_special_f32(a) | is_special_f32(b);
    doubtful |= !(is_special | (is_within(a, -48, 48) & is_within(b, -48, 48) & is_nearest));
    let magnitude = select(bitcast<u32>(quotient), select(0u, INFINITY_F32, x > y), is_special);
    return select(magnitude | ((a ^ b) & SIGN), NAN_F32, (max(x, y) > INFINITY_F32) | (is_special & (x == y)));
}

// Proves its result as `checked_divide` does.
fn checked_sqrt(a: u32) -> u32 {
    let x = as_f32(a);
    let reciprocal = inverseSqrt(x);
    let estimate = fenced(x * reciprocal);
    let root = fenced(fma(remainder_of(x, estimate, estimate), fenced(0.5 * reciprocal), estimate));
    let gap = as_f32(bitcast<u32>(half_gap(bitcast<u32>(root))) + (1u << 23u));
    let is_nearest = abs(remainder_of(x, root, root)) < root * gap;

    // As integers, negative values and NaNs are all above infinity.
    let is_special = is_zero_f32(a) | (a >= INFINITY_F32);
    doubtful |= !(is_special | (is_within(a, -70, 126) & is_nearest));
    return select(bitcast<u32>(root), select(NAN_F32, a, is_zero_f32(a) | (a == INFINITY_F32)), is_special);
}
