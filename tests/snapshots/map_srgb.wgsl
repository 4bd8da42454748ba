// entry point: map_main
// override T0_TYPE = 36
// override T1_TYPE = 1
// override T2_TYPE = 4
// override PHASED = 0
// override IN_PLACE = 0
// override CLAMP_READS = 0

const LANES: i32 = 2;
const OUTER_AXES: i32 = 0;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 2;
alias Run = array<u32, 2>;
fn look_up0(value: u32) -> u32 {
let guess = srgb_guess(value);
return srgb_code(value, guess, source1_word(guess));
}
fn fast_lane(v0: u32, v4: u32, v6: u32, v8: u32) -> u32 {
let v1 = clamp_unit(v0, false);
let v2 = params.data[0].x;
let v3 = native_quantise(fence(v1), v2);
let v5 = look_up0(v4);
let v7 = look_up0(v6);
let v9 = look_up0(v8);
let v10 = params.data[1].x;
let v11 = params.data[2].x;
let v12 = multiply_add(v9, v11, v10);
let v13 = params.data[3].x;
let v14 = multiply_add(v7, v13, v12);
let v15 = params.data[4].x;
let v16 = multiply_add(v5, v15, v14);
let v17 = params.data[5].x;
let v18 = multiply_add(v3, v17, v16);
return v18;
}
fn evaluate(at: Cursor, old: Run) -> Run {
let start0 = address(params.sources[0], at, false);
let w1 = start0 + 0 * params.sources[0].pixel + 0 * params.sources[0].channel + (0);
let w2 = source0[chunk_at(params.sources[0], w1, 0, false)];
let w3 = source0[chunk_at(params.sources[0], w1, 1, false)];
let w4 = w2.w;
let w5 = w3.w;
let w6 = w2.z;
let w7 = w3.z;
let w8 = w2.y;
let w9 = w3.y;
let w10 = w2.x;
let w11 = w3.x;
var out0 = 0u;
var out1 = 0u;
let r0 = fast_lane(element_for_T0_TYPE(w4, 0u), element_for_T0_TYPE(w6, 0u), element_for_T0_TYPE(w8, 0u), element_for_T0_TYPE(w10, 0u));
out0 += placed_for_T2_TYPE(r0, 0u);
let r1 = fast_lane(element_for_T0_TYPE(w5, 1u), element_for_T0_TYPE(w7, 1u), element_for_T0_TYPE(w9, 1u), element_for_T0_TYPE(w11, 1u));
out1 += placed_for_T2_TYPE(r1, 1u);
return Run(out0, out1);
}
@group(0) @binding(2) var<storage, read> source0: array<vec4u>;
fn source0_word(word: u32) -> u32 { return source0[word >> 2u][word & 3u]; }
@group(0) @binding(3) var<storage, read> source1: array<u32>;
fn source1_word(word: u32) -> u32 { return source1[word]; }
fn merge_runs(old: Run, value: Run, first: i32, last: i32) -> Run { return Run(merge_word_for_T2_TYPE(old[0], value[0], first, last, 0u), merge_word_for_T2_TYPE(old[1], value[1], first, last, 1u)); }
alias FamilyParams = MapParams;
const GROUP: i32 = 1;
const RUN_CHUNKS: i32 = 1;
alias Chunk = vec2u;
fn old_run(chunk: i32) -> Run {
let old0 = destination[chunk];
return Run(old0[0], old0[1]);
}
fn store_run(run: Run, chunk: i32, thread: u32) {
destination[chunk] = Chunk(run[0], run[1]);
}
fn end_turn(thread: u32) {
}
fn prepare_workgroup(thread: u32) {
}
override T0_TYPE: u32;
override T1_TYPE: u32;
override T2_TYPE: u32;

// linked: BIAS_F32 CLAMP_READS Cursor Grid INFINITY_F32 IN_PLACE
// linked: MapParams PHASED Params ROUNDER ROUNDER_BITS SIGN
// linked: SIGNED_BIT SIZE_BITS SourceParams WORKGROUP_SIZE WalkParams address
// linked: as_f32 blend chunk_at clamp_unit complete destination
// linked: divide_axis divide_by element_at_bit_for_T0_TYPE element_for_T0_TYPE element_mask_for_T2_TYPE fence
// linked: group_number is_signed_for_T0_TYPE is_signed_for_T2_TYPE is_whole lane_mask_for_T2_TYPE light_of
// linked: line_start locate map_main merge_word_for_T2_TYPE multiply_add native_multiply
// linked: native_quantise params placed_for_T2_TYPE power_of_two quotient size_of_for_T0_TYPE
// linked: size_of_for_T2_TYPE srgb_code srgb_guess width_of_for_T0_TYPE width_of_for_T2_TYPE write_run
