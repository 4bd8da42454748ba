// Normalised codes, the sRGB curve and the error of a stored float. Reference: `reference::element`,
// matched exactly but for `srgb_curve`, which is within 1e-3 of a code.

fn clamp_unit(a: u32, keeps_sign: bool) -> u32 {
    let sign_bit = select(0u, a & SIGN, keeps_sign);
    // As integers, NaNs and negative values are all above infinity.
    return select(min(a ^ sign_bit, power_of_two(0)) | sign_bit, 0u, (a ^ sign_bit) > INFINITY_F32);
}

// Two roundings: the product is an f32 first. A flushed denormal gives 0, as it should.
fn native_quantise(a: u32, highest_code: u32) -> u32 {
    return bitcast<u32>(as_f32(fence(native_multiply(a, highest_code))) + ROUNDER) - ROUNDER_BITS;
}

fn soft_quantise(a: u32, highest_code: u32) -> u32 {
    return i64_of_real(real_of_f32(f32_of_real(multiply_real(real_of_f32(a), real_of_f32(highest_code))))).x;
}

// Negative values and NaNs become zero. As integers, they are all above infinity.
fn light_of(a: u32) -> u32 {
    return select(a, 0u, a > INFINITY_F32);
}

// A value's sRGB code, or the next one up. The polynomial is a fit that stays within 0.4 of the
// unrounded code plus one, in the curve's straight part too.
fn srgb_guess(a: u32) -> u32 {
    let c = saturate(as_f32(light_of(a)));
    let r = inverseSqrt(c + 0.0079);
    return u32(c * ((9.305532 * r + 276.3) * r - 29.447635) + 0.6034);
}

// The exact code, given the least f32 whose code is the guess.
fn srgb_code(a: u32, guess: u32, threshold: u32) -> u32 {
    return guess - u32(light_of(a) < threshold);
}

// 255 * (1.055 * c^(5/12) - 0.055), or 255 * 12.92 * c near zero. A device's power is loose, so one
// step of Newton's method on y^12 = c^5 follows it.
fn srgb_curve(a: u32) -> u32 {
    let c = as_f32(a);
    let y = exp2(log2(max(c, 0.003)) * (5.0 / 12.0));
    let ratio = c / (y * y);
    let error = ratio * ratio * ratio * ratio * ratio / (y * y) - 1.0;
    return bitcast<u32>(select(269.025 * (y + y * error / 12.0) - 14.025, 3294.6 * c, c < 0.0031308));
}

const DIGITS_OF_ONE: vec2u = vec2u(0u, 1u << 30u);

// An overflow to infinity counts as the first power of two beyond the type.
fn ulp_error(stored_bits: u32, source_bits: u32, is_half: bool) -> u32 {
    var stored = real_of_f32(stored_bits);
    let source = real_of_f32(source_bits);
    if equal_f32(stored_bits, source_bits) || (stored.kind == NAN && source.kind == NAN) {
        return 0u;
    }
    if stored.kind == INFINITE && source.kind < INFINITE {
        stored = Real(FINITE, stored.negative, select(128, 16, is_half), DIGITS_OF_ONE);
    }
    let least = select(-126, -14, is_half);
    // A power of two takes the finer spacing below it.
    let binade = source.exponent - i32(all(source.digits == DIGITS_OF_ONE));
    var error = real_of_f64(f64_of_real(subtract_real(stored, source)));
    error.exponent += select(23, 10, is_half) - select(least, max(binade, least), source.kind == FINITE);
    return f32_of_real(error);
}
