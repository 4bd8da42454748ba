// The device's own f64 instructions. Reference: `reference::element`, matched exactly.

// f64 needs SHADER_F64 and SHADER_INT64. The probe tries these on denormals and infinities too,
// so only the NaN is left for `canonical_f64` to put right, where its bits can be seen.
fn as_f64(a: vec2u) -> f64 {
    return bitcast<f64>(u64(a.x) | (u64(a.y) << 32u));
}

fn bits_of_f64(value: f64) -> vec2u {
    let wide = bitcast<u64>(value);
    return vec2u(u32(wide), u32(wide >> 32u));
}

fn canonical_f64(a: vec2u) -> vec2u {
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
    return bits_of_f64(as_f64(a) + as_f64(b));
}

fn native_subtract_f64(a: vec2u, b: vec2u) -> vec2u {
    return bits_of_f64(as_f64(a) - as_f64(b));
}

fn native_multiply_f64(a: vec2u, b: vec2u) -> vec2u {
    return bits_of_f64(as_f64(a) * as_f64(b));
}

fn native_fma_f64(a: vec2u, b: vec2u, c: vec2u) -> vec2u {
    return bits_of_f64(fma(as_f64(a), as_f64(b), as_f64(c)));
}

fn native_divide_f64(a: vec2u, b: vec2u) -> vec2u {
    return bits_of_f64(as_f64(a) / as_f64(b));
}

fn native_sqrt_f64(a: vec2u) -> vec2u {
    return bits_of_f64(sqrt(as_f64(a)));
}

// One addition of a long sum. A NaN is made canonical only at the end, by the step after the total.
// The total is fenced even when it is the first: a compiler takes 0 + -0 for -0.
fn native_add_term(total: vec2u, term: vec2u) -> vec2u {
    return bits_of_f64(as_f64(fence_f64(total)) + as_f64(term));
}

fn native_f64_of_word(a: u32, ty: u32) -> vec2u {
    return bits_of_f64(select(f64(a), f64(i32(a)), is_signed(ty)));
}

// 1.5 * 2^52.
const ROUNDER_F64: vec2u = vec2u(0u, 0x43380000u);

// Adding that leaves the rounded value in the low bits. From 2^49 on, the result is just huge.
fn native_i64_of_f64(a: vec2u) -> vec2u {
    let whole = subtract64(bits_of_f64(as_f64(a) + as_f64(ROUNDER_F64)), ROUNDER_F64);
    let beyond = vec2u(0u, select(select(HUGE, 0u - HUGE, a.y >= SIGN), 0u, is_nan_f64(a)));
    return select(whole, beyond, (a.y & ~SIGN) >= u32(BIAS_F64 + 49) << 20u);
}

// Likewise for a type of up to 16 bits, which a magnitude of 2^20 saturates as well as any.
fn native_narrow_of_f64(a: vec2u, ty: u32) -> u32 {
    let bounded = vec2u(a.x, min(a.y & ~SIGN, u32(BIAS_F64 + 20) << 20u) | (a.y & SIGN));
    let whole = bits_of_f64(as_f64(bounded) + as_f64(ROUNDER_F64)).x;
    return select(saturate_i32(whole, ty), 0u, is_nan_f64(a));
}
