// Tries the device's float instructions, for `gpu/run/probe.rs` to compare with the host's.
// Each invocation reads three operands and writes one result per instruction.

struct Sample {
    operands: array<vec2u, 3>,
    results: array<vec2u, 5>,
}

@group(0) @binding(0) var<storage, read_write> samples: array<Sample>;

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
}
