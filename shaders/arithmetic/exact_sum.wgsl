// Sums of 16 floats in fixed point, for a device with no f64.
//
// Terms of similar size add up in f64 with no rounding at all, and then any exact method gives the
// same bits. That holds if each is a multiple of 2^-48 of the largest one's power of two, since the
// sum then has 53 digits at most. Where it does not, the caller adds them one by one in software.

struct FixedSum {
    // A signed number, in units of 2^-57 of the largest term's power of two.
    total: vec2u,
    // Not zero if a term has a finer digit than is allowed.
    lost: u32,
}

// The units that make 2^-48.
const FINE_DIGITS: u32 = 0x1FFu;

// The larger of a biased exponent and a term's. Start from 1, which a denormal's digits count from.
fn top_f32(top: u32, term: u32) -> u32 {
    return max(top, extractBits(term, 23u, 8u));
}

fn top_f64(top: u32, term: vec2u) -> u32 {
    return max(top, extractBits(term.y, 20u, 11u));
}

fn add_fixed_f32(sum: FixedSum, term: u32, top: u32) -> FixedSum {
    let biased = extractBits(term, 23u, 8u);
    let magnitude = i32((term & 0x7FFFFFu) | (min(biased, 1u) << 23u)) << 2u;
    let digits = select(magnitude, -magnitude, term >= SIGN);
    let distance = top - max(biased, 1u);
    let shift = min(distance, 31u);
    let low = (u32(digits) << 1u) << (31u - shift);
    let lost = (low & FINE_DIGITS) | select(0u, u32(magnitude), distance > 31u);
    return FixedSum(add64(sum.total, vec2u(low, u32(digits >> shift))), sum.lost | lost);
}

fn add_fixed_f64(sum: FixedSum, term: vec2u, top: u32) -> FixedSum {
    let biased = extractBits(term.y, 20u, 11u);
    let magnitude = shift_left64(vec2u(term.x, (term.y & 0xFFFFFu) | (min(biased, 1u) << 20u)), 5u);
    // A term that lies further down may be fine, but is too rare to pay for a longer shift.
    let distance = top - max(biased, 1u);
    let shift = min(distance, 31u);
    let crossing = (magnitude << vec2u(1u)) << vec2u(31u - shift);
    let kept = vec2u((magnitude.x >> shift) | crossing.y, magnitude.y >> shift);
    let lost = (kept.x & FINE_DIGITS) | crossing.x | select(0u, magnitude.x | magnitude.y, distance > 31u);
    return FixedSum(add64(sum.total, negate_if(kept, term.y >= SIGN)), sum.lost | lost);
}

// Whether the sum is the true one. Near the top of the range there are infinities and overflow.
fn is_exact_sum(sum: FixedSum, top: u32, bias: i32) -> bool {
    return (sum.lost == 0u) & (i32(top) < 2 * bias - 4);
}

fn f64_of_fixed(sum: FixedSum, top: u32, bias: i32) -> vec2u {
    let negative = sum.total.y >= SIGN;
    return f64_of_real(normalised(negative, i32(top) - bias + (62 - 57), negate_if(sum.total, negative)));
}
