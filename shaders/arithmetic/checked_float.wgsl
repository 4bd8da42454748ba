// The device's own f32 instructions, for any operands. Reference: `reference::element`, matched exactly.
//
// They set `doubtful` where a driver might flush a denormal or make its own NaN; the kernel then
// evaluates that run again in software.

var<private> doubtful: bool;

// In the next four, doubling the bits drops the sign, and an unsigned difference that wraps makes
// one comparison test both ends of a range.

// Whether a value is below 2^exponent in magnitude, but not zero.
fn is_tiny(a: u32, exponent: i32) -> bool {
    return a * 2u - 1u < power_of_two(exponent) * 2u - 1u;
}

// Whether a magnitude is in 2^low..2^high.
fn is_within(a: u32, low: i32, high: i32) -> bool {
    return (a - power_of_two(low)) * 2u < (power_of_two(high) - power_of_two(low)) * 2u;
}

fn is_zero_f32(a: u32) -> bool {
    return a * 2u == 0u;
}

fn is_finite_f32(a: u32) -> bool {
    return a * 2u < INFINITY_F32 * 2u;
}

// Terms of 2^-100 or more are multiples of 2^-123. So is their sum, which therefore is no denormal.
fn checked_add(a: u32, b: u32) -> u32 {
    let sum = native_add(a, b);
    doubtful |= is_tiny(a, -100) | is_tiny(b, -100) | !is_finite_f32(sum);
    return sum;
}

fn checked_subtract(a: u32, b: u32) -> u32 {
    return checked_add(a, b ^ SIGN);
}

// A flushed operand makes the product zero or NaN. So a zero is trusted only if an operand is zero.
fn checked_multiply(a: u32, b: u32) -> u32 {
    let product = native_multiply(a, b);
    let excused = (is_zero_f32(a) | is_zero_f32(b)) & is_zero_f32(product);
    doubtful |= !(is_within(product, -125, 128) | excused);
    return product;
}

// Where `c` is 2^-70 or more, a result that cancels is a true zero or a normal number.
fn checked_fma(a: u32, b: u32, c: u32) -> u32 {
    let result = native_fma(a, b, c);
    let excused = (is_zero_f32(a) | is_zero_f32(b) | !is_zero_f32(c)) & is_zero_f32(result);
    doubtful |= is_tiny(a, -126) | is_tiny(b, -126) | is_tiny(c, -70) | !(is_within(result, -125, 128) | excused);
    return result;
}

// `a * weight + c` for a weight that is zero or at least 2^-24, which needs fewer checks.
fn checked_weighted(a: u32, weight: u32, c: u32, c_is_not_tiny: bool) -> u32 {
    let result = native_fma(a, weight, c);
    doubtful |= is_tiny(a, -100) | (!c_is_not_tiny & is_tiny(c, -70)) | !is_finite_f32(result);
    return result;
}

// Half the gap between a positive normal value and the next one below it.
fn half_gap(a: u32) -> f32 {
    return as_f32(((a - 1u) & INFINITY_F32) - (24u << 23u));
}

// Needs a fused `fma`. One correction nearly always gives the nearest quotient, and the exact
// remainder proves whether it did, whatever a compiler has made of the steps before it.
fn checked_divide(a: u32, b: u32) -> u32 {
    let x = abs(as_f32(a));
    let y = abs(as_f32(b));
    let reciprocal = 1.0 / y;
    let estimate = fenced(x * reciprocal);
    let quotient = fence(bitcast<u32>(fma(fma(-estimate, y, x), reciprocal, estimate)));
    let nearest = abs(fma(-as_f32(quotient), y, x)) < y * half_gap(quotient);
    doubtful |= !(is_within(b, -48, 48) & ((is_within(a, -48, 48) & nearest) | is_zero_f32(a)));
    return quotient | ((a ^ b) & SIGN);
}

// Needs a `/` that rounds correctly.
fn checked_native_divide(a: u32, b: u32) -> u32 {
    doubtful |= !(is_within(b, -62, 62) & (is_within(a, -62, 62) | is_zero_f32(a)));
    return native_divide(a, b);
}

// Needs a fused `fma`, and proves its result as `checked_divide` does.
fn checked_sqrt(a: u32) -> u32 {
    let x = as_f32(a);
    let reciprocal = inverseSqrt(x);
    let estimate = fenced(x * reciprocal);
    let root = fenced(fma(fma(-estimate, estimate, x), fenced(0.5 * reciprocal), estimate));
    let nearest = abs(fma(-root, root, x)) < root * as_f32(bitcast<u32>(half_gap(bitcast<u32>(root))) + (1u << 23u));
    doubtful |= !((is_within(a, -70, 126) & (a < SIGN) & nearest) | is_zero_f32(a));
    return select(bitcast<u32>(root), a, is_zero_f32(a));
}

fn checked_native_sqrt(a: u32) -> u32 {
    doubtful |= !((is_within(a, -126, 128) & (a < SIGN)) | is_zero_f32(a));
    return select(bitcast<u32>(sqrt(as_f32(a))), a, is_zero_f32(a));
}
