// The run-time parameters of a dispatch. `gpu/plan/params.rs` has the same structs.
//
// Each kernel's generated part declares what these files leave open: its bindings, the constants
// LANES, OUTER_AXES, CHANNELS and SOURCES, the types Run and FamilyParams, `evaluate` and
// `merge_runs`, and what `gpu/wgsl/hooks.rs` adds for its entry point.

struct Grid {
    // The workgroups with work to do, and the width of their grid, which may have a few more.
    groups: u32,
    width: u32,
    // Zeros, which no compiler can know, nor know to be equal.
    zero: u32,
    other_zero: u32,
    // How many take their work in reverse order: all, or none.
    reversed: u32,
}

struct WalkParams {
    // For each outer axis: its stride in the walk, what the axes inside it span in the walk, its
    // stride in the destination (all in elements), and the reciprocal of the first.
    axes: array<vec4i, 6>,
    // The positions in the whole walk, and in one row of it.
    span: i32,
    row: i32,
    // The lanes of the first run that precede position 0.
    lead: i32,
}

// Where an operand lies. Memory counts in bytes; ranges and positions in their own units.
struct SourceParams {
    offset: i32,
    // The last chunk of the binding, the last entry of a table, or a channel range's bits.
    last: u32,
    // Strides along the row.
    pixel: i32,
    channel: i32,
    // Strides of the outer axes.
    outer: vec4i,
    outer_rest: vec2i,
    // A range's two ends, or the halves of the first position of a table or of a position source.
    bounds: vec2i,
}

struct Params {
    grid: Grid,
    walk: WalkParams,
    // One of the structs that the families' files declare.
    @align(16) family: FamilyParams,
    sources: array<SourceParams, SOURCES>,
    // One entry per constant, then the lists.
    data: array<vec4u, 336>,
}

@group(0) @binding(0) var<uniform> params: Params;

const WORKGROUP_SIZE: u32 = 256u;

// Two grid axes, because one guarantees only 65,535 workgroups.
fn group_number(group: vec3u) -> u32 {
    let number = group.y * params.grid.width + group.x;
    return select(number, params.grid.reversed - 1u - number, number < params.grid.reversed);
}

// `n / divisor` and the remainder. A GPU takes twenty instructions to divide; `reciprocal` is a
// little low, so its estimate is right or one short. It is 0 where quotients are too large for that.
fn divide_by(n: u32, divisor: u32, reciprocal: u32) -> vec2u {
    if reciprocal == 0u {
        return vec2u(n / divisor, n % divisor);
    }
    let estimate = u32(f32(n) * bitcast<f32>(reciprocal));
    let rest = n - estimate * divisor;
    return select(vec2u(estimate, rest), vec2u(estimate + 1u, rest - divisor), rest >= divisor);
}
