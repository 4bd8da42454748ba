// Sums and products in software, put as `a * b + c` so that they can share its code.
// Adding -0 changes no product, not even the sign of a zero.

const ONE_F32: u32 = u32(BIAS_F32) << 23u;
const ONE_F64 = vec2u(0u, u32(BIAS_F64) << 20u);
const MINUS_ZERO_F64 = vec2u(0u, SIGN);

struct Operands_f32 {
    a: u32,
    b: u32,
    c: u32,
}

struct Operands_f64 {
    a: vec2u,
    b: vec2u,
    c: vec2u,
}

fn operands_of_add_f32(a: u32, b: u32) -> Operands_f32 {
    return Operands_f32(a, ONE_F32, b);
}

fn operands_of_subtract_f32(a: u32, b: u32) -> Operands_f32 {
    return Operands_f32(a, ONE_F32, b ^ SIGN);
}

fn operands_of_multiply_f32(a: u32, b: u32) -> Operands_f32 {
    return Operands_f32(a, b, SIGN);
}

fn operands_of_fma_f32(a: u32, b: u32, c: u32) -> Operands_f32 {
    return Operands_f32(a, b, c);
}

fn shared_fma_f32(operands: Operands_f32) -> u32 {
    return f32_of_real(fma_real32(real_of_f32(operands.a), real_of_f32(operands.b), real_of_f32(operands.c)));
}

fn operands_of_add_f64(a: vec2u, b: vec2u) -> Operands_f64 {
    return Operands_f64(a, ONE_F64, b);
}

fn operands_of_subtract_f64(a: vec2u, b: vec2u) -> Operands_f64 {
    return Operands_f64(a, ONE_F64, b ^ MINUS_ZERO_F64);
}

fn operands_of_multiply_f64(a: vec2u, b: vec2u) -> Operands_f64 {
    return Operands_f64(a, b, MINUS_ZERO_F64);
}

fn operands_of_fma_f64(a: vec2u, b: vec2u, c: vec2u) -> Operands_f64 {
    return Operands_f64(a, b, c);
}

fn shared_fma_f64(operands: Operands_f64) -> vec2u {
    return f64_of_real(fma_real64(real_of_f64(operands.a), real_of_f64(operands.b), real_of_f64(operands.c)));
}
