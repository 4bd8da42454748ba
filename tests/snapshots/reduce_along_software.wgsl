// entry point: reduce_along_main
// override T0_TYPE = 36
// override T1_TYPE = 40
// override PHASED = 0
// override CLAMP_READS = 0
// override FOLD = 0
// override TERM_TYPE = 36
// override RESULT_TYPE = 40

const LANES: i32 = 16;
const OUTER_AXES: i32 = 0;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 1;
alias Run = array<u32, 16>;
fn evaluate(at: Cursor, old: Run) -> Run {
let start0 = address(params.sources[0], at, false);
let w1 = start0 + 0 * params.sources[0].pixel + 0 * params.sources[0].channel + (0);
let w2 = source0[chunk_at(params.sources[0], w1, 0, false)];
let w3 = source0[chunk_at(params.sources[0], w1, 1, false)];
let w4 = source0[chunk_at(params.sources[0], w1, 2, false)];
let w5 = source0[chunk_at(params.sources[0], w1, 3, false)];
let w6 = w2.x;
let w7 = w2.y;
let w8 = w2.z;
let w9 = w2.w;
let w10 = w3.x;
let w11 = w3.y;
let w12 = w3.z;
let w13 = w3.w;
let w14 = w4.x;
let w15 = w4.y;
let w16 = w4.z;
let w17 = w4.w;
let w18 = w5.x;
let w19 = w5.y;
let w20 = w5.z;
let w21 = w5.w;
return Run(w6, w7, w8, w9, w10, w11, w12, w13, w14, w15, w16, w17, w18, w19, w20, w21);
}
@group(0) @binding(2) var<storage, read> source0: array<vec4u>;
fn source0_word(word: u32) -> u32 { return source0[word >> 2u][word & 3u]; }
fn merge_runs(old: Run, value: Run, first: i32, last: i32) -> Run { return Run(merge_word_for_T0_TYPE(old[0], value[0], first, last, 0u), merge_word_for_T0_TYPE(old[1], value[1], first, last, 1u), merge_word_for_T0_TYPE(old[2], value[2], first, last, 2u), merge_word_for_T0_TYPE(old[3], value[3], first, last, 3u), merge_word_for_T0_TYPE(old[4], value[4], first, last, 4u), merge_word_for_T0_TYPE(old[5], value[5], first, last, 5u), merge_word_for_T0_TYPE(old[6], value[6], first, last, 6u), merge_word_for_T0_TYPE(old[7], value[7], first, last, 7u), merge_word_for_T0_TYPE(old[8], value[8], first, last, 8u), merge_word_for_T0_TYPE(old[9], value[9], first, last, 9u), merge_word_for_T0_TYPE(old[10], value[10], first, last, 10u), merge_word_for_T0_TYPE(old[11], value[11], first, last, 11u), merge_word_for_T0_TYPE(old[12], value[12], first, last, 12u), merge_word_for_T0_TYPE(old[13], value[13], first, last, 13u), merge_word_for_T0_TYPE(old[14], value[14], first, last, 14u), merge_word_for_T0_TYPE(old[15], value[15], first, last, 15u)); }
alias FamilyParams = ReduceParams;
fn prepare_workgroup(thread: u32) {
}
fn repeated(value: vec2u) -> Run { return Run(splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x)); }
fn add_terms(a: vec2u, b: vec2u) -> vec2u { return f64_of_real(add_real(real_of_f64(a), real_of_f64(b))); }
fn term_of(run: Run, lane: i32) -> vec2u { return f64_of_real(real_of_f32(element_for_T0_TYPE(select(select(select(select(select(select(select(select(select(select(select(select(select(select(select(run[0], run[1], lane >= 1), run[2], lane >= 2), run[3], lane >= 3), run[4], lane >= 4), run[5], lane >= 5), run[6], lane >= 6), run[7], lane >= 7), run[8], lane >= 8), run[9], lane >= 9), run[10], lane >= 10), run[11], lane >= 11), run[12], lane >= 12), run[13], lane >= 13), run[14], lane >= 14), run[15], lane >= 15), u32(lane)))); }
alias Totals = array<vec2u, 4>;
fn neutral_totals() -> Totals { return Totals(neutral(), neutral(), neutral(), neutral()); }
const GROUP_RESULTS: u32 = 1;
fn accumulate_run(start: Totals, run: Run) -> Totals {
var own = start;
var top = 1u;
var sum: FixedSum;
top = top_f32(top, run[0]);
top = top_f32(top, run[1]);
top = top_f32(top, run[2]);
top = top_f32(top, run[3]);
top = top_f32(top, run[4]);
top = top_f32(top, run[5]);
top = top_f32(top, run[6]);
top = top_f32(top, run[7]);
top = top_f32(top, run[8]);
top = top_f32(top, run[9]);
top = top_f32(top, run[10]);
top = top_f32(top, run[11]);
top = top_f32(top, run[12]);
top = top_f32(top, run[13]);
top = top_f32(top, run[14]);
top = top_f32(top, run[15]);
sum = add_fixed_f32(sum, run[0], top);
sum = add_fixed_f32(sum, run[1], top);
sum = add_fixed_f32(sum, run[2], top);
sum = add_fixed_f32(sum, run[3], top);
sum = add_fixed_f32(sum, run[4], top);
sum = add_fixed_f32(sum, run[5], top);
sum = add_fixed_f32(sum, run[6], top);
sum = add_fixed_f32(sum, run[7], top);
sum = add_fixed_f32(sum, run[8], top);
sum = add_fixed_f32(sum, run[9], top);
sum = add_fixed_f32(sum, run[10], top);
sum = add_fixed_f32(sum, run[11], top);
sum = add_fixed_f32(sum, run[12], top);
sum = add_fixed_f32(sum, run[13], top);
sum = add_fixed_f32(sum, run[14], top);
sum = add_fixed_f32(sum, run[15], top);
if is_exact_sum(sum, top, BIAS_F32) { own[0] = f64_of_fixed(sum, top, BIAS_F32); return own; }
for (var i = 0; i < LANES; i++) { own[0] = accumulate(own[0], term_of(run, i)); }
return own;
}
fn combine_totals(first: u32, stride: u32) -> vec2u {
var total = neutral();
let term0 = totals[first + 0u * stride];
let term1 = totals[first + 1u * stride];
let term2 = totals[first + 2u * stride];
let term3 = totals[first + 3u * stride];
let term4 = totals[first + 4u * stride];
let term5 = totals[first + 5u * stride];
let term6 = totals[first + 6u * stride];
let term7 = totals[first + 7u * stride];
let term8 = totals[first + 8u * stride];
let term9 = totals[first + 9u * stride];
let term10 = totals[first + 10u * stride];
let term11 = totals[first + 11u * stride];
let term12 = totals[first + 12u * stride];
let term13 = totals[first + 13u * stride];
let term14 = totals[first + 14u * stride];
let term15 = totals[first + 15u * stride];
var top = 1u;
var sum: FixedSum;
top = top_f64(top, term0);
top = top_f64(top, term1);
top = top_f64(top, term2);
top = top_f64(top, term3);
top = top_f64(top, term4);
top = top_f64(top, term5);
top = top_f64(top, term6);
top = top_f64(top, term7);
top = top_f64(top, term8);
top = top_f64(top, term9);
top = top_f64(top, term10);
top = top_f64(top, term11);
top = top_f64(top, term12);
top = top_f64(top, term13);
top = top_f64(top, term14);
top = top_f64(top, term15);
sum = add_fixed_f64(sum, term0, top);
sum = add_fixed_f64(sum, term1, top);
sum = add_fixed_f64(sum, term2, top);
sum = add_fixed_f64(sum, term3, top);
sum = add_fixed_f64(sum, term4, top);
sum = add_fixed_f64(sum, term5, top);
sum = add_fixed_f64(sum, term6, top);
sum = add_fixed_f64(sum, term7, top);
sum = add_fixed_f64(sum, term8, top);
sum = add_fixed_f64(sum, term9, top);
sum = add_fixed_f64(sum, term10, top);
sum = add_fixed_f64(sum, term11, top);
sum = add_fixed_f64(sum, term12, top);
sum = add_fixed_f64(sum, term13, top);
sum = add_fixed_f64(sum, term14, top);
sum = add_fixed_f64(sum, term15, top);
if is_exact_sum(sum, top, BIAS_F64) { return f64_of_fixed(sum, top, BIAS_F64); }
for (var i = 0u; i < 16u; i++) { total = combine(total, totals[first + i * stride]); }
return total;
}
fn finish(v1: vec2u) -> vec2u {
let v2 = canonical_f64(v1);
return vec2u(v2);
}
override T0_TYPE: u32;
override T1_TYPE: u32;

// linked: BIAS_F32 BIAS_F64 CLAMP_READS Cursor FINE_DIGITS FINITE
// linked: FLOAT_BIT FOLD FixedSum Grid INFINITE INFINITY_F64
// linked: MIN NAN NAN_F64 PHASED Params RADIX
// linked: RESULT_TYPE Real ReduceParams SIGN SIGNED_BIT SIZE_BITS
// linked: STAGED SUM SourceParams TERM_TYPE WORKGROUP_SIZE WalkParams
// linked: ZERO accumulate add64 add_fixed_f32 add_fixed_f64 add_real
// linked: add_special address blend canonical_f64 chunk_at combine
// linked: complete divide_axis divide_by element_at_bit_for_T0_TYPE element_for_T0_TYPE element_mask_for_RESULT_TYPE
// linked: element_mask_for_T0_TYPE element_mask_for_TERM_TYPE f64_of_fixed f64_of_real fetch group_number
// linked: highest_for_TERM_TYPE is_exact_sum is_float_for_TERM_TYPE is_nan_f64 is_signed_for_T0_TYPE is_signed_for_TERM_TYPE
// linked: is_smaller is_whole is_zero64 lane_mask_for_T0_TYPE leading_zeros64 less_i64
// linked: less_u64 locate low_bits_for_T0_TYPE lowest_for_TERM_TYPE merge_word_for_T0_TYPE negate_if
// linked: neutral normalised params quotient real_of_f32 real_of_f64
// linked: reduce_along_main results round_off shift_left64 shift_right64 shift_sticky
// linked: sign_extend size_of_for_RESULT_TYPE size_of_for_T0_TYPE size_of_for_TERM_TYPE special splat_for_T0_TYPE
// linked: stage_total store_result subtract64 top_f32 top_f64 totals
// linked: widen_for_TERM_TYPE width_of_for_RESULT_TYPE width_of_for_T0_TYPE width_of_for_TERM_TYPE
