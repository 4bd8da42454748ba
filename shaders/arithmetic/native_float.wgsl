// The device's own float instructions, for where the probe found that they round correctly.
// Reference: `reference::element`, matched exactly.
//
// They are for operands that the planner knows to be zero or normal numbers.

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

fn native_magnitude(a: u32) -> u32 {
    return bitcast<u32>(abs(as_f32(a)));
}

// The bits of 2^exponent.
fn power_of_two(exponent: i32) -> u32 {
    return u32(exponent + BIAS_F32) << 23u;
}

// After one correction, a quotient that ends in exactly .5 is exact. Any other quotient
// of 16-bit integers is over 2^-17 away from such a tie, so it rounds the right way too.
fn native_divide_small(a: u32, b: u32) -> u32 {
    let reciprocal = 1.0 / as_f32(b);
    let estimate = fenced(as_f32(a) * reciprocal);
    let remainder = fenced(remainder_of(as_f32(a), estimate, as_f32(b)));
    return bitcast<u32>(fma(remainder, reciprocal, estimate));
}

// A quotient of bytes is within 2^-13 of the true one on any device. Rounded to a multiple of 2^-10,
// a tie is exact, and any other quotient, being over 2^-9 from a tie, is still on its own side.
fn native_divide_bytes(a: u32, b: u32) -> u32 {
    const COARSE: f32 = ROUNDER / 1024.0;
    return bitcast<u32>(fenced(fma(as_f32(a), 1.0 / as_f32(b), COARSE)) - COARSE);
}

fn native_f32_of_narrow(a: u32) -> u32 {
    return bitcast<u32>(f32(i32(a)));
}

fn native_i32_of_whole(a: u32) -> u32 {
    return u32(i32(as_f32(a)));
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

// For a device whose conversions of halves the probe found exact. A NaN stays one, of any kind.
fn native_f32_of_f16(a: u32) -> u32 {
    return bitcast<u32>(unpack2x16float(a).x);
}

fn native_f16_of_f32(a: u32) -> u32 {
    return select(pack2x16float(vec2f(as_f32(a), 0.0)), NAN_F16, is_nan_f32(a));
}

fn zero_if_nan(a: u32) -> u32 {
    return select(a, 0u, is_nan_f32(a));
}

// Likewise, and with a magnitude of 2^20 at most, so that fast math meets no infinity.
fn bounded(a: u32) -> u32 {
    return select(min(a & ~SIGN, power_of_two(20)) | (a & SIGN), 0u, is_nan_f32(a));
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
