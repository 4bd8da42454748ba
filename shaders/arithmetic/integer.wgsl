// Exact integer arithmetic on lanes. Reference: `reference::element`, matched exactly.
// "Narrow" lanes have at most 24 bits, so their sums fit a word. The rest are widened to i64.

fn highest(ty: u32) -> u32 {
    return element_mask(ty) >> u32(is_signed(ty));
}

fn lowest(ty: u32) -> u32 {
    return select(0u, ~highest(ty), is_signed(ty));
}

// Clamps an i32 to a type. In this order NVIDIA's compiler does better than with `clamp`.
fn saturate_i32(value: u32, ty: u32) -> u32 {
    return u32(max(min(i32(value), i32(min(highest(ty), ~SIGN))), i32(lowest(ty))));
}

fn add_narrow(a: u32, b: u32, ty: u32) -> u32 {
    return saturate_i32(a + b, ty);
}

fn subtract_narrow(a: u32, b: u32, ty: u32) -> u32 {
    return saturate_i32(a - b, ty);
}

fn absdiff_narrow(a: u32, b: u32, ty: u32) -> u32 {
    return min(u32(abs(i32(a - b))), highest(ty));
}

// Unsigned operands of the result's own type can leave its range at one end only.
fn add_unsigned(a: u32, b: u32, ty: u32) -> u32 {
    return select(min(a + b, highest(ty)), a + min(b, ~a), size_of(ty) == 4u);
}

fn subtract_unsigned(a: u32, b: u32, ty: u32) -> u32 {
    return max(a, b) - b;
}

fn absdiff_unsigned(a: u32, b: u32, ty: u32) -> u32 {
    return max(a, b) - min(a, b);
}

fn min_i32(a: u32, b: u32) -> u32 {
    return u32(min(i32(a), i32(b)));
}

fn max_i32(a: u32, b: u32) -> u32 {
    return u32(max(i32(a), i32(b)));
}

fn min_u32(a: u32, b: u32) -> u32 {
    return min(a, b);
}

fn max_u32(a: u32, b: u32) -> u32 {
    return max(a, b);
}

fn less_i32(a: u32, b: u32) -> bool {
    return i32(a) < i32(b);
}

fn less_equal_i32(a: u32, b: u32) -> bool {
    return i32(a) <= i32(b);
}

fn equal_i32(a: u32, b: u32) -> bool {
    return a == b;
}

fn truth(holds: bool) -> u32 {
    return select(0u, 255u, holds);
}

fn multiply_add(a: u32, b: u32, c: u32) -> u32 {
    return a * b + c;
}

fn dot_of_bytes(a: u32, b: u32, c: u32) -> u32 {
    return dot4U8Packed(a, b) + c;
}

fn wrapping_add32(a: u32, b: u32) -> u32 {
    return a + b;
}

fn wrapping_subtract32(a: u32, b: u32) -> u32 {
    return a - b;
}

fn wrapping_multiply32(a: u32, b: u32) -> u32 {
    return a * b;
}

fn shift_left32(value: u32, bits: u32) -> u32 {
    return value << bits;
}

fn shift_right32(value: u32, bits: u32, ty: u32) -> u32 {
    return select(value >> bits, u32(i32(value) >> bits), is_signed(ty));
}

fn quotient(a: u32, b: u32) -> u32 {
    return a / max(b, 1u);
}

fn field(value: u32, shift: u32, mask: u32) -> u32 {
    return (value >> shift) & mask;
}

fn with_high_word(value: vec2u, high: u32) -> vec2u {
    return vec2u(value.x, high);
}

fn sign_extend(value: u32) -> vec2u {
    return vec2u(value, u32(i32(value) >> 31u));
}

fn widen(value: u32, ty: u32) -> vec2u {
    return select(vec2u(value, 0u), sign_extend(value), is_signed(ty));
}

// Clamps an i64 to a type of up to four bytes.
fn saturate_i64(value: vec2u, ty: u32) -> u32 {
    let bound = select(highest(ty), lowest(ty), i32(value.y) < 0);
    if is_signed(ty) {
        return select(bound, saturate_i32(value.x, ty), value.y == sign_extend(value.x).y);
    }
    return select(bound, min(value.x, highest(ty)), value.y == 0u);
}

fn add64(a: vec2u, b: vec2u) -> vec2u {
    let low = a.x + b.x;
    return vec2u(low, a.y + b.y + u32(low < a.x));
}

fn subtract64(a: vec2u, b: vec2u) -> vec2u {
    return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn negate_if(value: vec2u, negate: bool) -> vec2u {
    return select(value, subtract64(vec2u(), value), negate);
}

fn absdiff64(a: vec2u, b: vec2u) -> vec2u {
    let difference = subtract64(a, b);
    return negate_if(difference, i32(difference.y) < 0);
}

fn less_u64(a: vec2u, b: vec2u) -> bool {
    return select(a.y < b.y, a.x < b.x, a.y == b.y);
}

fn less_i64(a: vec2u, b: vec2u) -> bool {
    return select(i32(a.y) < i32(b.y), a.x < b.x, a.y == b.y);
}

fn less_equal_i64(a: vec2u, b: vec2u) -> bool {
    return !less_i64(b, a);
}

fn equal_i64(a: vec2u, b: vec2u) -> bool {
    return all(a == b);
}

fn is_zero64(value: vec2u) -> bool {
    return (value.x | value.y) == 0u;
}

fn leading_zeros64(value: vec2u) -> u32 {
    return select(countLeadingZeros(value.y), 32u + countLeadingZeros(value.x), value.y == 0u);
}

// Shifts are by 0 to 63 bits.
fn shift_left64(value: vec2u, bits: u32) -> vec2u {
    let n = bits & 31u;
    let low = value.x << n;
    return select(vec2u(low, (value.y << n) | ((value.x >> 1u) >> (31u - n))), vec2u(0u, low), bits >= 32u);
}

fn shift_right64(value: vec2u, bits: u32) -> vec2u {
    let n = bits & 31u;
    let high = value.y >> n;
    return select(vec2u((value.x >> n) | ((value.y << 1u) << (31u - n)), high), vec2u(high, 0u), bits >= 32u);
}

// The whole product of two words.
fn multiply_words(a: u32, b: u32) -> vec2u {
    let low = (a & 0xFFFFu) * (b & 0xFFFFu);
    let inner = (a >> 16u) * (b & 0xFFFFu) + (low >> 16u);
    let middle = (a & 0xFFFFu) * (b >> 16u) + (inner & 0xFFFFu);
    return vec2u(a * b, (a >> 16u) * (b >> 16u) + (inner >> 16u) + (middle >> 16u));
}

fn wrapping_multiply64(a: vec2u, b: vec2u) -> vec2u {
    return multiply_words(a.x, b.x) + vec2u(0u, a.x * b.y + a.y * b.x);
}

// Inverting a negative value before and after brings in ones.
fn shift_right_i64(value: vec2u, bits: u32) -> vec2u {
    let signs = vec2u(sign_extend(value.y).y);
    return shift_right64(value ^ signs, bits) ^ signs;
}
