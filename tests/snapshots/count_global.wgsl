// entry point: count_main
// override T0_TYPE = 36
// override T1_TYPE = 2
// override T2_TYPE = 20
// override T3_TYPE = 4
// override T4_TYPE = 1
// override PHASED = 0
// override CLAMP_READS = 0
// override FUSED_FMA = 1
// override TRUSTS_SPECIALS = 1

const LANES: i32 = 8;
const OUTER_AXES: i32 = 0;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 2;
alias Run = array<u32, 8>;
fn look_up0(wanted: vec2u) -> u32 {
let entry = entry_at_for_T2_TYPE(params.sources[1], wanted);
return select(u32(), element_at_bit_for_T2_TYPE(source1_word(entry.word), entry.bit), entry.found);
}
fn fast_lane(v0: u32) -> u32 {
let v1 = params.data[0].x;
let v2 = checked_subtract(v0, v1);
let v3 = params.data[1].x;
let v4 = params.data[2].x;
let v5 = checked_weighted(fence(v2), v3, v4, true);
let v6 = native_narrow_of_f32_for_T1_TYPE(fence(zero_if_nan(v5)));
let v7 = params.data[3].x;
let v8 = min_i32(v6, v7);
let v9 = look_up0(widen_for_T1_TYPE(v8));
let v10 = v8;
let v11 = order_key32(v0);
let v12 = truth(less_i32(v11, v9));
let v13 = params.data[4].x;
let v14 = subtract_unsigned_for_T3_TYPE(v10, v13);
let v15 = select(v10, v14, !is_zero64(widen_for_T4_TYPE(v12)));
let v16 = params.data[5].x;
let v17 = params.data[6].x;
let v18 = params.data[7].x;
let v19 = truth(less_i32(v11, v16));
let v20 = select(v15, v18, !is_zero64(widen_for_T4_TYPE(v19)));
let v21 = truth(less_i32(v17, v11));
let v22 = select(v20, v18, !is_zero64(widen_for_T4_TYPE(v21)));
return v22;
}
fn exact_lane(v0: u32) -> u32 {
let v1 = params.data[0].x;
let v2 = f32_of_real(subtract_real(real_of_f32(v0), real_of_f32(v1)));
let v3 = params.data[1].x;
let v4 = params.data[2].x;
let v5 = f32_of_real(fma_real32(real_of_f32(v2), real_of_f32(v3), real_of_f32(v4)));
let v6 = native_narrow_of_f32_for_T1_TYPE(fence(zero_if_nan(v5)));
let v7 = params.data[3].x;
let v8 = min_i32(v6, v7);
let v9 = look_up0(widen_for_T1_TYPE(v8));
let v10 = v8;
let v11 = order_key32(v0);
let v12 = truth(less_i32(v11, v9));
let v13 = params.data[4].x;
let v14 = subtract_unsigned_for_T3_TYPE(v10, v13);
let v15 = select(v10, v14, !is_zero64(widen_for_T4_TYPE(v12)));
let v16 = params.data[5].x;
let v17 = params.data[6].x;
let v18 = params.data[7].x;
let v19 = truth(less_i32(v11, v16));
let v20 = select(v15, v18, !is_zero64(widen_for_T4_TYPE(v19)));
let v21 = truth(less_i32(v17, v11));
let v22 = select(v20, v18, !is_zero64(widen_for_T4_TYPE(v21)));
return v22;
}
fn evaluate(at: Cursor, old: Run) -> Run {
let start0 = address(params.sources[0], at, false);
let w1 = start0 + 0 * params.sources[0].pixel + 0 * params.sources[0].channel + (0);
let w2 = source0[chunk_at(params.sources[0], w1, 0, false)];
let w3 = source0[chunk_at(params.sources[0], w1, 1, false)];
let w4 = w2.x;
let w5 = w2.y;
let w6 = w2.z;
let w7 = w2.w;
let w8 = w3.x;
let w9 = w3.y;
let w10 = w3.z;
let w11 = w3.w;
var out0 = 0u;
var out1 = 0u;
var out2 = 0u;
var out3 = 0u;
var out4 = 0u;
var out5 = 0u;
var out6 = 0u;
var out7 = 0u;
var doubts = 0u;
let r0 = fast_lane(element_for_T0_TYPE(w4, 0u));
out0 += placed_for_T3_TYPE(r0, 0u);
doubts = with_doubt(doubts, 0u);
let r1 = fast_lane(element_for_T0_TYPE(w5, 1u));
out1 += placed_for_T3_TYPE(r1, 1u);
doubts = with_doubt(doubts, 1u);
let r2 = fast_lane(element_for_T0_TYPE(w6, 2u));
out2 += placed_for_T3_TYPE(r2, 2u);
doubts = with_doubt(doubts, 2u);
let r3 = fast_lane(element_for_T0_TYPE(w7, 3u));
out3 += placed_for_T3_TYPE(r3, 3u);
doubts = with_doubt(doubts, 3u);
let r4 = fast_lane(element_for_T0_TYPE(w8, 4u));
out4 += placed_for_T3_TYPE(r4, 4u);
doubts = with_doubt(doubts, 4u);
let r5 = fast_lane(element_for_T0_TYPE(w9, 5u));
out5 += placed_for_T3_TYPE(r5, 5u);
doubts = with_doubt(doubts, 5u);
let r6 = fast_lane(element_for_T0_TYPE(w10, 6u));
out6 += placed_for_T3_TYPE(r6, 6u);
doubts = with_doubt(doubts, 6u);
let r7 = fast_lane(element_for_T0_TYPE(w11, 7u));
out7 += placed_for_T3_TYPE(r7, 7u);
doubts = with_doubt(doubts, 7u);
for (doubts &= lanes_of(at); doubts != 0u; doubts &= doubts - 1u) {
let lane = i32(firstTrailingBit(doubts));
let r = exact_lane(element_for_T0_TYPE(select(select(select(select(select(select(select(w4, w5, lane >= 1), w6, lane >= 2), w7, lane >= 3), w8, lane >= 4), w9, lane >= 5), w10, lane >= 6), w11, lane >= 7), u32(lane)));
out0 = with_lane_for_T3_TYPE(out0, 0u, r, u32(lane * 1 + 0));
out1 = with_lane_for_T3_TYPE(out1, 1u, r, u32(lane * 1 + 0));
out2 = with_lane_for_T3_TYPE(out2, 2u, r, u32(lane * 1 + 0));
out3 = with_lane_for_T3_TYPE(out3, 3u, r, u32(lane * 1 + 0));
out4 = with_lane_for_T3_TYPE(out4, 4u, r, u32(lane * 1 + 0));
out5 = with_lane_for_T3_TYPE(out5, 5u, r, u32(lane * 1 + 0));
out6 = with_lane_for_T3_TYPE(out6, 6u, r, u32(lane * 1 + 0));
out7 = with_lane_for_T3_TYPE(out7, 7u, r, u32(lane * 1 + 0));
}
return Run(out0, out1, out2, out3, out4, out5, out6, out7);
}
@group(0) @binding(2) var<storage, read> source0: array<vec4u>;
fn source0_word(word: u32) -> u32 { return source0[word >> 2u][word & 3u]; }
@group(0) @binding(3) var<storage, read> source1: array<u32>;
fn source1_word(word: u32) -> u32 { return source1[word]; }
fn merge_runs(old: Run, value: Run, first: i32, last: i32) -> Run { return Run(merge_word_for_T3_TYPE(old[0], value[0], first, last, 0u), merge_word_for_T3_TYPE(old[1], value[1], first, last, 1u), merge_word_for_T3_TYPE(old[2], value[2], first, last, 2u), merge_word_for_T3_TYPE(old[3], value[3], first, last, 3u), merge_word_for_T3_TYPE(old[4], value[4], first, last, 4u), merge_word_for_T3_TYPE(old[5], value[5], first, last, 5u), merge_word_for_T3_TYPE(old[6], value[6], first, last, 6u), merge_word_for_T3_TYPE(old[7], value[7], first, last, 7u)); }
alias FamilyParams = CountParams;
const LOCAL_COUNTS: u32 = 0;
fn repeated(value: vec2u) -> Run { return Run(splat_for_T3_TYPE(value.x), splat_for_T3_TYPE(value.x), splat_for_T3_TYPE(value.x), splat_for_T3_TYPE(value.x), splat_for_T3_TYPE(value.x), splat_for_T3_TYPE(value.x), splat_for_T3_TYPE(value.x), splat_for_T3_TYPE(value.x)); }
fn count_run(run: Run) {
count_value(run[0]);
count_value(run[1]);
count_value(run[2]);
count_value(run[3]);
count_value(run[4]);
count_value(run[5]);
count_value(run[6]);
count_value(run[7]);
}
override T0_TYPE: u32;
override T1_TYPE: u32;
override T2_TYPE: u32;
override T3_TYPE: u32;
override T4_TYPE: u32;

// linked: BIAS_F32 CLAMP_READS CountParams Cursor Entry FINITE
// linked: FUSED_FMA Grid INFINITE INFINITY_F32 NAN NAN_F32
// linked: NO_BIN PHASED Params ROUNDER ROUNDER_BITS Real
// linked: Rounded SIGN SIGNED_BIT SIZE_BITS SourceParams TRUSTS_SPECIALS
// linked: WORKGROUP_SIZE WalkParams ZERO add64 add_real add_special
// linked: address as_f32 blend bounded checked_add checked_subtract
// linked: checked_weighted chunk_at complete count_main count_value counts
// linked: divide_axis divide_by doubtful element_at_bit_for_T0_TYPE element_at_bit_for_T2_TYPE element_for_T0_TYPE
// linked: element_mask_for_T1_TYPE element_mask_for_T3_TYPE emulated_fma entry_at_for_T2_TYPE exact_fma f32_of_real
// linked: fence fenced fetch fma_real32 group_number high_half
// linked: highest_for_T1_TYPE is_huge is_nan_f32 is_signed_for_T0_TYPE is_signed_for_T1_TYPE is_signed_for_T2_TYPE
// linked: is_signed_for_T3_TYPE is_signed_for_T4_TYPE is_smaller is_tiny is_whole is_zero64
// linked: is_zero_f32 lane_mask_for_T3_TYPE lanes_of leading_zeros64 less_i32 less_u64
// linked: local_counts locate low_bits_for_T3_TYPE lowest_for_T1_TYPE merge_word_for_T3_TYPE min_i32
// linked: multiply_words native_add native_fma native_fraction_of_range_for_T1_TYPE native_narrow_of_f32_for_T1_TYPE native_unsigned_of_fraction_for_T1_TYPE
// linked: negate_if negated normalised order_key32 params placed_for_T3_TYPE
// linked: power_of_two product_kind quotient real_of_f32 rounded_to_odd shift_left64
// linked: shift_right64 shift_sticky sign_extend size_of_for_T0_TYPE size_of_for_T1_TYPE size_of_for_T2_TYPE
// linked: size_of_for_T3_TYPE special splat_for_T3_TYPE subtract64 subtract_real subtract_unsigned_for_T3_TYPE
// linked: truth two_product two_sum widen_for_T1_TYPE widen_for_T4_TYPE width_of_for_T0_TYPE
// linked: width_of_for_T1_TYPE width_of_for_T2_TYPE width_of_for_T3_TYPE with_doubt with_lane_for_T3_TYPE zero_if_nan
