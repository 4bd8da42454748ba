// entry point: map_main
// override T0_TYPE = 1
// override T1_TYPE = 36
// override PHASED = 0
// override IN_PLACE = 0
// override CLAMP_READS = 0

const LANES: i32 = 16;
const OUTER_AXES: i32 = 0;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 2;
alias Run = array<u32, 4>;
fn fast_lane(v0: u32, v1: u32) -> u32 {
let v2 = f32_of_real(real_of_i64(widen_for_T0_TYPE(v0)));
let v3 = f32_of_real(real_of_i64(widen_for_T0_TYPE(v1)));
let v4 = params.data[0].x;
let v5 = params.data[1].x;
let v6 = f32_of_real(fma_real32(real_of_f32(v3), real_of_f32(v4), real_of_f32(v5)));
let v7 = params.data[2].x;
let v8 = f32_of_real(fma_real32(real_of_f32(v2), real_of_f32(v7), real_of_f32(v6)));
let v9 = saturate_i64_for_T0_TYPE(i64_of_real(real_of_f32(v8)));
return v9;
}
fn evaluate(at: Cursor, old: Run) -> Run {
let start0 = address(params.sources[0], at, false);
let w1 = start0 + 0 * params.sources[0].pixel + 0 * params.sources[0].channel + (0);
let w2 = source0[chunk_at(params.sources[0], w1, 0, false)];
let start1 = address(params.sources[1], at, false);
let w7 = start1 + 0 * params.sources[1].pixel + 0 * params.sources[1].channel + (0);
let w8 = source1[chunk_at(params.sources[1], w7, 0, false)];
let w3 = w2.x;
let w4 = w2.y;
let w5 = w2.z;
let w6 = w2.w;
let w9 = w8.x;
let w10 = w8.y;
let w11 = w8.z;
let w12 = w8.w;
var out0 = 0u;
var out1 = 0u;
var out2 = 0u;
var out3 = 0u;
for (var lane = at.first; lane < at.last; lane++) {
let r = fast_lane(element_for_T0_TYPE(select(select(select(w3, w4, lane >= 4), w5, lane >= 8), w6, lane >= 12), u32(lane)), element_for_T0_TYPE(select(select(select(w9, w10, lane >= 4), w11, lane >= 8), w12, lane >= 12), u32(lane)));
out0 = with_lane_for_T0_TYPE(out0, 0u, r, u32(lane * 1 + 0));
out1 = with_lane_for_T0_TYPE(out1, 1u, r, u32(lane * 1 + 0));
out2 = with_lane_for_T0_TYPE(out2, 2u, r, u32(lane * 1 + 0));
out3 = with_lane_for_T0_TYPE(out3, 3u, r, u32(lane * 1 + 0));
}
return Run(out0, out1, out2, out3);
}
@group(0) @binding(2) var<storage, read> source0: array<vec4u>;
fn source0_word(word: u32) -> u32 { return source0[word >> 2u][word & 3u]; }
@group(0) @binding(3) var<storage, read> source1: array<vec4u>;
fn source1_word(word: u32) -> u32 { return source1[word >> 2u][word & 3u]; }
fn merge_runs(old: Run, value: Run, first: i32, last: i32) -> Run { return Run(merge_word_for_T0_TYPE(old[0], value[0], first, last, 0u), merge_word_for_T0_TYPE(old[1], value[1], first, last, 1u), merge_word_for_T0_TYPE(old[2], value[2], first, last, 2u), merge_word_for_T0_TYPE(old[3], value[3], first, last, 3u)); }
alias FamilyParams = MapParams;
const GROUP: i32 = 1;
const RUN_CHUNKS: i32 = 1;
alias Chunk = vec4u;
fn old_run(chunk: i32) -> Run {
let old0 = destination[chunk];
return Run(old0[0], old0[1], old0[2], old0[3]);
}
fn store_run(run: Run, chunk: i32, thread: u32) {
destination[chunk] = Chunk(run[0], run[1], run[2], run[3]);
}
fn end_turn(thread: u32) {
}
fn prepare_workgroup(thread: u32) {
}
override T0_TYPE: u32;
override T1_TYPE: u32;

// linked: BIAS_F32 CLAMP_READS Cursor FINITE Grid HUGE
// linked: INFINITE INFINITY_F32 IN_PLACE MapParams NAN NAN_F32
// linked: PHASED Params Real SIGN SIGNED_BIT SIZE_BITS
// linked: SourceParams WORKGROUP_SIZE WalkParams ZERO add64 add_real
// linked: add_special address blend chunk_at complete destination
// linked: divide_axis divide_by element_at_bit_for_T0_TYPE element_for_T0_TYPE element_mask_for_T0_TYPE f32_of_real
// linked: fma_real32 group_number highest_for_T0_TYPE i64_of_real is_signed_for_T0_TYPE is_smaller
// linked: is_whole is_zero64 lane_mask_for_T0_TYPE leading_zeros64 less_u64 line_start
// linked: locate lowest_for_T0_TYPE map_main merge_word_for_T0_TYPE multiply_words negate_if
// linked: normalised params placed_for_T0_TYPE product_kind quotient real_of_f32
// linked: real_of_i64 round_off saturate_i32_for_T0_TYPE saturate_i64_for_T0_TYPE shift_left64 shift_right64
// linked: shift_sticky sign_extend size_of_for_T0_TYPE special subtract64 widen_for_T0_TYPE
// linked: width_of_for_T0_TYPE with_lane_for_T0_TYPE write_run
