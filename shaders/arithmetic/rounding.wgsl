// Floats rounded to whole numbers. Reference: `reference::element`, matched exactly.

// As `Direction` in `graph/program.rs` has them.
const DOWN: u32 = 0u;
const UP: u32 = 1u;
const NEAREST: u32 = 2u;

// For a zero or a normal number. Fast math may lose the sign of a zero.
fn native_whole(a: u32, direction: u32) -> u32 {
    let x = as_f32(a);
    let whole = select(select(trunc(x), round(x), direction == NEAREST), select(ceil(x), floor(x), direction == DOWN), direction < NEAREST);
    return bitcast<u32>(whole);
}

fn native_round(a: u32, direction: u32) -> u32 {
    return native_whole(a, direction) | (a & SIGN);
}

// Whether a magnitude that is not whole grows.
fn rounds_away(negative: bool, direction: u32) -> bool {
    return direction == select(UP, DOWN, negative);
}

// The bits below the units' place are cleared, after a sum that carries into it if the magnitude grows.
// Below 1 the result is 0 or 1.
fn round_f32(a: u32, direction: u32) -> u32 {
    let magnitude = a & ~SIGN;
    let exponent = i32(magnitude >> 23u) - BIAS_F32;
    let away = rounds_away(a >= SIGN, direction);
    let fraction = 0x7FFFFFu >> u32(clamp(exponent, 0, 23));
    let to_even = ((fraction >> 1u) + u32((magnitude & (fraction + 1u)) != 0u)) & fraction;
    let whole = (magnitude + select(select(0u, fraction, away), to_even, direction == NEAREST)) & ~fraction;
    let is_one = select(away & (magnitude != 0u), magnitude > power_of_two(-1), direction == NEAREST);
    return canonical_f32(select(whole, select(0u, power_of_two(0), is_one), exponent < 0) | (a & SIGN));
}

fn round_f64(a: vec2u, direction: u32) -> vec2u {
    const ONE: vec2u = vec2u(0u, u32(BIAS_F64) << 20u);
    const HALF: vec2u = vec2u(0u, u32(BIAS_F64 - 1) << 20u);
    let magnitude = vec2u(a.x, a.y & ~SIGN);
    let exponent = i32(magnitude.y >> 20u) - BIAS_F64;
    let away = rounds_away(a.y >= SIGN, direction);
    let fraction = shift_right64(vec2u(0xFFFFFFFFu, 0xFFFFFu), u32(clamp(exponent, 0, 52)));
    let is_odd = !is_zero64(magnitude & add64(fraction, vec2u(1u, 0u)));
    let to_even = add64(shift_right64(fraction, 1u), vec2u(u32(is_odd), 0u)) & fraction;
    let whole = add64(magnitude, select(select(vec2u(), fraction, away), to_even, direction == NEAREST)) & ~fraction;
    let is_one = select(away & !is_zero64(magnitude), less_u64(HALF, magnitude), direction == NEAREST);
    return canonical_f64(select(whole, select(vec2u(), ONE, is_one), exponent < 0) | vec2u(0u, a.y & SIGN));
}
