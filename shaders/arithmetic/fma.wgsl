// A fused multiply-add, from exact sums and products where the device has none.
// Reference: `reference::element`, matched exactly.
//
// Operands are zero or normal, and so are the last digits of their product. A product inside a sum
// is always exact here, so it makes no difference whether a compiler fuses the two.

// Whether `fma` rounds once.
override FUSED_FMA: bool;

// A rounded result, and what the rounding took from it.
struct Rounded {
    value: f32,
    error: f32,
}

// The 12 highest of a value's 24 digits.
fn high_half(a: f32) -> f32 {
    return as_f32(bitcast<u32>(a) & 0xFFFFF000u);
}

// Dekker's product. Halves multiply exactly, and each partial sum fits 24 digits.
fn two_product(a: f32, b: f32) -> Rounded {
    let value = fenced(a * b);
    let a_high = high_half(a);
    let b_high = high_half(b);
    let a_low = fenced(a - a_high);
    let b_low = fenced(b - b_high);
    let error = fenced(fenced(fenced(a_high * b_high - value) + a_high * b_low) + a_low * b_high);
    return Rounded(value, fenced(error + a_low * b_low));
}

// Dekker's sum, which takes the larger term off first.
fn two_sum(a: f32, b: f32) -> Rounded {
    let value = fenced(a + b);
    let a_is_larger = abs(a) >= abs(b);
    return Rounded(value, fenced(select(a, b, a_is_larger) - fenced(value - select(b, a, a_is_larger))));
}

// An inexact result becomes the neighbour of the true one whose last digit is 1. A later rounding
// to fewer digits then sees which side of a tie it was on.
fn rounded_to_odd(a: Rounded) -> u32 {
    let bits = bitcast<u32>(a.value);
    let overshot = (bits ^ bitcast<u32>(a.error)) >> 31u;
    return select((bits - overshot) | 1u, bits, is_zero_f32(bitcast<u32>(a.error)));
}

// Boldo and Melquiond's method: the three exact parts are added, the two small ones first.
fn emulated_fma(a: u32, b: u32, c: u32) -> u32 {
    let product = two_product(as_f32(a), as_f32(b));
    let sum = two_sum(product.value, as_f32(c));
    let rest = rounded_to_odd(two_sum(sum.error, product.error));
    // Adding +0 would lose the sign of -0.
    return select(native_add(bitcast<u32>(sum.value), rest), bitcast<u32>(sum.value), is_zero_f32(rest));
}

fn exact_fma(a: u32, b: u32, c: u32) -> u32 {
    if FUSED_FMA {
        return native_fma(a, b, c);
    }
    return emulated_fma(a, b, c);
}

// `x - q * y`, rounded once, where that product is close to `x`.
fn remainder_of(x: f32, q: f32, y: f32) -> f32 {
    if FUSED_FMA {
        return fma(-q, y, x);
    }
    let product = two_product(q, y);
    return fenced(fenced(x - product.value) - product.error);
}

// Weighted sums of bytes need far less. Each weight is split into a high part on a grid that all
// share, and the rest. Sums of bytes times high parts are then exact, and so are those of the rest
// if it lies on a grid 2^16 times finer. Only the additions that join the two kinds round, just as
// the fused multiply-adds do. All but `split_fma` and `split_blend` is the same for every lane.

struct Weight {
    high: f32,
    low: f32,
}

// The multiple of `top` * 2^-23 that is nearest to a smaller value. `top` is a power of two.
fn on_grid(a: f32, top: u32) -> f32 {
    let offset = as_f32(top | (bitcast<u32>(a) & SIGN));
    return fenced(fenced(a + offset) - offset);
}

// A power of two above every partial sum.
fn top_of(alpha: u32, beta: u32, gamma: u32) -> u32 {
    let bound = 256.0 * (abs(as_f32(alpha)) + abs(as_f32(beta))) + abs(as_f32(gamma));
    // The floor keeps the fine grid normal when all are zero.
    return max(bitcast<u32>(bound) & INFINITY_F32, power_of_two(-64)) + (1u << 23u);
}

// A weight of -0 is doubted too, because its parts would lose the sign.
fn split(weight: u32, top: u32) -> Weight {
    let high = on_grid(as_f32(weight), top);
    let low = fenced(as_f32(weight) - high);
    doubtful |= (on_grid(low, top - (16u << 23u)) != low) | (weight == SIGN);
    return Weight(high, low);
}

// `b * beta + gamma`, for a byte `b`.
fn split_fma(b: u32, beta: u32, gamma: u32) -> u32 {
    let top = top_of(0u, beta, gamma);
    let b_weight = split(beta, top);
    let offset = split(gamma, top);
    return bitcast<u32>(fenced(as_f32(b) * b_weight.high + offset.high) + fenced(as_f32(b) * b_weight.low + offset.low));
}

// `a * alpha + (b * beta + gamma)`, for bytes `a` and `b`.
fn split_blend(a: u32, alpha: u32, b: u32, beta: u32, gamma: u32) -> u32 {
    let top = top_of(alpha, beta, gamma);
    let a_weight = split(alpha, top);
    let b_weight = split(beta, top);
    let offset = split(gamma, top);
    let high = fenced(as_f32(b) * b_weight.high + offset.high);
    let inner = fenced(high + fenced(as_f32(b) * b_weight.low + offset.low));
    let low = fenced(inner - high);
    return bitcast<u32>(fenced(as_f32(a) * a_weight.high + high) + fenced(as_f32(a) * a_weight.low + low));
}
