// The device's own float instructions, for where the probe found that they round correctly.
// Reference: `reference::element`, matched exactly.
//
// `native_*` is for operands that the planner knows to be zero or normal numbers. `checked_*` takes any, and
// sets `doubtful` where a driver might flush a denormal or make its own NaN; the kernel then
// evaluates that run again in software.

var<private> doubtful: bool;

// Hides a value from the compiler; `gpu/wgsl/fences.rs` says where that is needed. It adds,
// because two exclusive ors in a row would cancel.
fn fence(a: u32) -> u32 {
    return a + params.grid.zero;
}

// Hides, too, that its result equals that of `fence`.
fn other_fence(a: u32) -> u32 {
    return a + params.grid.other_zero;
}

fn fence_f64(a: vec2u) -> vec2u {
    return vec2u(a.x, fence(a.y));
}

fn other_fence_f64(a: vec2u) -> vec2u {
    return vec2u(a.x, other_fence(a.y));
}

fn fenced(a: f32) -> f32 {
    return as_f32(fence(bitcast<u32>(a)));
}

fn as_f32(a: u32) -> f32 {
    return bitcast<f32>(a);
}

fn native_add(a: u32, b: u32) -> u32 {
    return bitcast<u32>(as_f32(a) + as_f32(b));
}

fn native_subtract(a: u32, b: u32) -> u32 {
    return bitcast<u32>(as_f32(a) - as_f32(b));
}

fn native_multiply(a: u32, b: u32) -> u32 {
    return bitcast<u32>(as_f32(a) * as_f32(b));
}

fn native_fma(a: u32, b: u32, c: u32) -> u32 {
    return bitcast<u32>(fma(as_f32(a), as_f32(b), as_f32(c)));
}

// The bits of 2^exponent.
fn power_of_two(exponent: i32) -> u32 {
    return u32(exponent + BIAS_F32) << 23u;
}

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

fn native_divide(a: u32, b: u32) -> u32 {
    return bitcast<u32>(as_f32(a) / as_f32(b));
}

// Needs a fused `fma`. After one correction, a quotient that ends in exactly .5 is exact. Any other
// quotient of 16-bit integers is over 2^-17 away from such a tie, so it rounds the right way too.
fn native_divide_small(a: u32, b: u32) -> u32 {
    let reciprocal = 1.0 / as_f32(b);
    let estimate = fenced(as_f32(a) * reciprocal);
    let remainder = fenced(fma(-estimate, as_f32(b), as_f32(a)));
    return bitcast<u32>(fma(remainder, reciprocal, estimate));
}

// A quotient of bytes is within 2^-13 of the true one on any device. Rounded to a multiple of 2^-10,
// a tie is exact, and any other quotient, being over 2^-9 from a tie, is still on its own side.
fn native_divide_bytes(a: u32, b: u32) -> u32 {
    const COARSE: f32 = ROUNDER / 1024.0;
    return bitcast<u32>(fenced(fma(as_f32(a), 1.0 / as_f32(b), COARSE)) - COARSE);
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

fn native_f32_of_narrow(a: u32) -> u32 {
    return bitcast<u32>(f32(i32(a)));
}

// Both halves and the scaled half are exact, so the sum rounds once, fused or not.
fn native_f32_of_word(a: u32, ty: u32) -> u32 {
    let high = select(f32(a >> 16u), f32(i32(a) >> 16u), is_signed(ty));
    return bitcast<u32>(high * 65536.0 + f32(a & 0xFFFFu));
}

// Around 1.5 * 2^23 the floats are the integers, so adding it rounds in a full-rate instruction.
const ROUNDER: f32 = 12582912.0;
const ROUNDER_BITS: u32 = 0x4B400000u;

// Scaling by a power of two is exact, and lets `saturate`, which is free, clamp at 0. Where it can,
// the kernel scales the weights that a value is made with, rather than each value.
fn native_fraction_of_range(a: u32, ty: u32) -> u32 {
    return bitcast<u32>(as_f32(a) * (1.0 / (f32(highest(ty)) + 1.0)));
}

// Needs no fence before it: a value is rounded before it saturates, and the bound, which is
// compared as an integer, hides it from the sum. As an i32, -0 is below every bound.
fn native_unsigned_of_fraction(a: u32, ty: u32) -> u32 {
    let range = f32(highest(ty)) + 1.0;
    let bounded = min(bitcast<i32>(saturate(as_f32(a))), bitcast<i32>(fenced(1.0 - 1.0 / range)));
    return bitcast<u32>(bitcast<f32>(bounded) * range + ROUNDER) - ROUNDER_BITS;
}

// For any operand but NaN. A denormal gives 0 whether it is flushed or not.
fn native_narrow_of_f32(a: u32, ty: u32) -> u32 {
    if !is_signed(ty) {
        return native_unsigned_of_fraction(native_fraction_of_range(a, ty), ty);
    }
    return bitcast<u32>(clamp(as_f32(a), f32(i32(lowest(ty))), f32(highest(ty))) + ROUNDER) - ROUNDER_BITS;
}

fn zero_if_nan(a: u32) -> u32 {
    return select(a, 0u, is_nan_f32(a));
}

fn native_word_of_f32(a: u32, ty: u32) -> u32 {
    let whole = round(as_f32(a));
    let value = select(u32(max(whole, 0.0)), u32(i32(whole)), is_signed(ty));
    let beyond = (a & ~SIGN) >= power_of_two(32 - i32(is_signed(ty)));
    return select(value, select(select(highest(ty), lowest(ty), a >= SIGN), 0u, is_nan_f32(a)), beyond);
}

// The high word of an f64 with the sign, fraction and exponent field of an f32. That field is
// 3 bits narrower, and its bias 896 less.
fn widened_fields(a: u32) -> u32 {
    return u32(i32(a) >> 3u) & ~EXTRA_EXPONENT_BITS;
}

const EXTRA_EXPONENT_BITS: u32 = 0x70000000u;
const EXTRA_BIAS_F64: u32 = u32(BIAS_F64 - BIAS_F32) << 20u;

// Needs no float instruction, but is right only for normal values and zero.
fn checked_f64_of_f32(a: u32) -> vec2u {
    doubtful |= is_tiny(a, -126) | !is_finite_f32(a);
    return vec2u(a << 29u, widened_fields(a) + select(EXTRA_BIAS_F64, 0u, is_zero_f32(a)));
}

// f64 needs SHADER_F64 and SHADER_INT64. The probe tries these on denormals and infinities too,
// so only the NaN is left to put right.
fn as_f64(a: vec2u) -> f64 {
    return bitcast<f64>(u64(a.x) | (u64(a.y) << 32u));
}

fn bits_of_f64(value: f64) -> vec2u {
    let wide = bitcast<u64>(value);
    return vec2u(u32(wide), u32(wide >> 32u));
}

fn canonical(a: vec2u) -> vec2u {
    return select(a, NAN_F64, is_nan_f64(a));
}

// The widened fields are the value times 2^-896, for denormals too, so one exact product mends
// the bias. A NaN keeps its payload.
fn native_f64_of_f32(a: u32) -> vec2u {
    let high = widened_fields(a) | select(EXTRA_EXPONENT_BITS, 0u, is_finite_f32(a));
    let two_to_the_896 = vec2u(0u, EXTRA_BIAS_F64 + (u32(BIAS_F64) << 20u));
    return bits_of_f64(as_f64(vec2u(a << 29u, high)) * as_f64(two_to_the_896));
}

fn native_add_f64(a: vec2u, b: vec2u) -> vec2u {
    return canonical(bits_of_f64(as_f64(a) + as_f64(b)));
}

fn native_subtract_f64(a: vec2u, b: vec2u) -> vec2u {
    return canonical(bits_of_f64(as_f64(a) - as_f64(b)));
}

fn native_multiply_f64(a: vec2u, b: vec2u) -> vec2u {
    return canonical(bits_of_f64(as_f64(a) * as_f64(b)));
}

fn native_fma_f64(a: vec2u, b: vec2u, c: vec2u) -> vec2u {
    return canonical(bits_of_f64(fma(as_f64(a), as_f64(b), as_f64(c))));
}

fn native_divide_f64(a: vec2u, b: vec2u) -> vec2u {
    return canonical(bits_of_f64(as_f64(a) / as_f64(b)));
}

fn native_sqrt_f64(a: vec2u) -> vec2u {
    return canonical(bits_of_f64(sqrt(as_f64(a))));
}

// One addition of a long sum. A NaN is made canonical only at the end, by the step after the total.
// The total is fenced even when it is the first: a compiler takes 0 + -0 for -0.
fn native_add_term(total: vec2u, term: vec2u) -> vec2u {
    return bits_of_f64(as_f64(fence_f64(total)) + as_f64(term));
}

fn native_f64_of_word(a: u32, ty: u32) -> vec2u {
    return bits_of_f64(select(f64(a), f64(i32(a)), is_signed(ty)));
}

// Adding 1.5 * 2^52 leaves the rounded value in the low bits. From 2^49 on, the result is just huge.
fn native_i64_of_f64(a: vec2u) -> vec2u {
    let rounder = vec2u(0u, 0x43380000u);
    let whole = subtract64(bits_of_f64(as_f64(a) + as_f64(rounder)), rounder);
    let beyond = vec2u(0u, select(select(HUGE, 0u - HUGE, a.y >= SIGN), 0u, is_nan_f64(a)));
    return select(whole, beyond, (a.y & ~SIGN) >= u32(BIAS_F64 + 49) << 20u);
}
