// entry point: map_main
// override T0_TYPE = 1
// override T1_TYPE = 36
// override PHASED = 0
// override IN_PLACE = 1
// override CLAMP_READS = 0
// override FUSED_FMA = 1

const LANES: i32 = 16;
const OUTER_AXES: i32 = 1;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 2;
alias Run = array<u32, 4>;
fn fast_lane(v0: u32, v1: u32) -> u32 {
let v2 = native_f32_of_narrow(v0);
let v3 = native_f32_of_narrow(v1);
let v4 = fence(native_fraction_of_range_for_T0_TYPE(params.data[0].x));
let v5 = fence(native_fraction_of_range_for_T0_TYPE(params.data[1].x));
let v6 = exact_fma(v3, v4, v5);
let v7 = fence(native_fraction_of_range_for_T0_TYPE(params.data[2].x));
let v8 = exact_fma(v2, v7, other_fence(v6));
let v9 = native_unsigned_of_fraction_for_T0_TYPE(v8);
return v9;
}
fn evaluate(at: Cursor, old: Run) -> Run {
let start1 = address(params.sources[1], at, false);
let w1 = start1 + 0 * params.sources[1].pixel + 0 * params.sources[1].channel + (0);
let w2 = source0_word(word_at(params.sources[1], w1, 0, false));
let w3 = source0_word(word_at(params.sources[1], w1, 1, false));
let w4 = source0_word(word_at(params.sources[1], w1, 2, false));
let w5 = source0_word(word_at(params.sources[1], w1, 3, false));
let w6 = source0_word(word_at(params.sources[1], w1, 4, false));
let w7 = wide_funnel(w2, w3, w1);
let w8 = wide_funnel(w3, w4, w1);
let w9 = wide_funnel(w4, w5, w1);
let w10 = wide_funnel(w5, w6, w1);
let w11 = w7;
let w12 = w8;
let w13 = w9;
let w14 = w10;
var out0 = 0u;
var out1 = 0u;
var out2 = 0u;
var out3 = 0u;
let r0 = fast_lane(element_for_T0_TYPE(old[0], 0u), element_for_T0_TYPE(w11, 0u));
out0 += placed_for_T0_TYPE(r0, 0u);
let r1 = fast_lane(element_for_T0_TYPE(old[0], 1u), element_for_T0_TYPE(w11, 1u));
out0 += placed_for_T0_TYPE(r1, 1u);
let r2 = fast_lane(element_for_T0_TYPE(old[0], 2u), element_for_T0_TYPE(w11, 2u));
out0 += placed_for_T0_TYPE(r2, 2u);
let r3 = fast_lane(element_for_T0_TYPE(old[0], 3u), element_for_T0_TYPE(w11, 3u));
out0 += placed_for_T0_TYPE(r3, 3u);
let r4 = fast_lane(element_for_T0_TYPE(old[1], 4u), element_for_T0_TYPE(w12, 4u));
out1 += placed_for_T0_TYPE(r4, 4u);
let r5 = fast_lane(element_for_T0_TYPE(old[1], 5u), element_for_T0_TYPE(w12, 5u));
out1 += placed_for_T0_TYPE(r5, 5u);
let r6 = fast_lane(element_for_T0_TYPE(old[1], 6u), element_for_T0_TYPE(w12, 6u));
out1 += placed_for_T0_TYPE(r6, 6u);
let r7 = fast_lane(element_for_T0_TYPE(old[1], 7u), element_for_T0_TYPE(w12, 7u));
out1 += placed_for_T0_TYPE(r7, 7u);
let r8 = fast_lane(element_for_T0_TYPE(old[2], 8u), element_for_T0_TYPE(w13, 8u));
out2 += placed_for_T0_TYPE(r8, 8u);
let r9 = fast_lane(element_for_T0_TYPE(old[2], 9u), element_for_T0_TYPE(w13, 9u));
out2 += placed_for_T0_TYPE(r9, 9u);
let r10 = fast_lane(element_for_T0_TYPE(old[2], 10u), element_for_T0_TYPE(w13, 10u));
out2 += placed_for_T0_TYPE(r10, 10u);
let r11 = fast_lane(element_for_T0_TYPE(old[2], 11u), element_for_T0_TYPE(w13, 11u));
out2 += placed_for_T0_TYPE(r11, 11u);
let r12 = fast_lane(element_for_T0_TYPE(old[3], 12u), element_for_T0_TYPE(w14, 12u));
out3 += placed_for_T0_TYPE(r12, 12u);
let r13 = fast_lane(element_for_T0_TYPE(old[3], 13u), element_for_T0_TYPE(w14, 13u));
out3 += placed_for_T0_TYPE(r13, 13u);
let r14 = fast_lane(element_for_T0_TYPE(old[3], 14u), element_for_T0_TYPE(w14, 14u));
out3 += placed_for_T0_TYPE(r14, 14u);
let r15 = fast_lane(element_for_T0_TYPE(old[3], 15u), element_for_T0_TYPE(w14, 15u));
out3 += placed_for_T0_TYPE(r15, 15u);
return Run(out0, out1, out2, out3);
}
@group(0) @binding(2) var<storage, read> source0: array<u32>;
fn source0_word(word: u32) -> u32 { return source0[word]; }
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

// linked: BIAS_F32 CLAMP_READS Cursor FUSED_FMA Grid INFINITY_F32
// linked: IN_PLACE MapParams PHASED Params ROUNDER ROUNDER_BITS
// linked: Rounded SIGN SIGNED_BIT SIZE_BITS SourceParams WORKGROUP_SIZE
// linked: WalkParams address as_f32 blend bounded complete
// linked: destination divide_axis divide_by element_at_bit_for_T0_TYPE element_for_T0_TYPE element_mask_for_T0_TYPE
// linked: emulated_fma exact_fma fence fenced group_number high_half
// linked: highest_for_T0_TYPE is_nan_f32 is_signed_for_T0_TYPE is_whole is_zero_f32 lane_mask_for_T0_TYPE
// linked: line_start locate map_main merge_word_for_T0_TYPE native_add native_f32_of_narrow
// linked: native_fma native_fraction_of_range_for_T0_TYPE native_unsigned_of_fraction_for_T0_TYPE other_fence params placed_for_T0_TYPE
// linked: power_of_two quotient rounded_to_odd size_of_for_T0_TYPE two_product two_sum
// linked: wide_funnel width_of_for_T0_TYPE word_at write_run
