// Tries the device's float instructions, for `gpu/run/probe.rs` to compare with the host's.
// Each invocation reads three operands, and writes a result for each trial in that file's order.

struct Sample {
    operands: array<vec2u, 3>,
    results: array<vec2u, 13>,
}

@group(0) @binding(1) var<storage, read_write> samples: array<Sample>;

@compute @workgroup_size(64)
fn probe_f32(@builtin(global_invocation_id) id: vec3u) {
    let a = samples[id.x].operands[0].x;
    let b = samples[id.x].operands[1].x;
    let c = samples[id.x].operands[2].x;
    samples[id.x].results[0].x = native_add(a, c);
    samples[id.x].results[1].x = native_multiply(a, c);
    samples[id.x].results[2].x = native_fma(a, b, c);
    samples[id.x].results[3].x = bitcast<u32>(as_f32(a) / as_f32(b));
    samples[id.x].results[4].x = bitcast<u32>(sqrt(as_f32(a & ~SIGN)));
    // Chains that a compiler would fuse, cancel, reorder and factor, if it saw through the fences.
    samples[id.x].results[5].x = native_add(fence(native_multiply(a, b)), c);
    samples[id.x].results[6].x = native_subtract(fence(native_add(a, c)), a);
    samples[id.x].results[7].x = native_multiply(fence(native_multiply(a, b)), c);
    samples[id.x].results[8].x = native_add(fence(native_multiply(a, b)), other_fence(native_multiply(a, c)));
    samples[id.x].results[9].x = emulated_fma(a, b, c);
    samples[id.x].results[10].x = native_fma(a, b, other_fence(native_fma(a, c, b)));
    // An operand's high word is free for a value to convert.
    samples[id.x].results[11].x = native_f32_of_f16(samples[id.x].operands[0].y);
    samples[id.x].results[12].x = native_f16_of_f32(samples[id.x].operands[1].y);
}

@compute @workgroup_size(64)
fn probe_f64(@builtin(global_invocation_id) id: vec3u) {
    let a = samples[id.x].operands[0];
    let b = samples[id.x].operands[1];
    let c = samples[id.x].operands[2];
    samples[id.x].results[0] = native_add_f64(a, c);
    samples[id.x].results[1] = native_multiply_f64(a, c);
    samples[id.x].results[2] = native_fma_f64(a, b, c);
    samples[id.x].results[3] = native_divide_f64(a, b);
    samples[id.x].results[4] = native_sqrt_f64(vec2u(a.x, a.y & ~SIGN));
    samples[id.x].results[5] = native_add_f64(fence_f64(native_multiply_f64(a, b)), c);
    samples[id.x].results[6] = native_subtract_f64(fence_f64(native_add_f64(a, c)), a);
    samples[id.x].results[7] = native_multiply_f64(fence_f64(native_multiply_f64(a, b)), c);
    samples[id.x].results[8] = native_add_f64(fence_f64(native_multiply_f64(a, b)), other_fence_f64(native_multiply_f64(a, c)));
}
