// entry point: reduce_across_main
// override T0_TYPE = 36
// override T1_TYPE = 1
// override T2_TYPE = 20
// override T3_TYPE = 24
// override PHASED = 0
// override CLAMP_READS = 0
// override READS_AHEAD = 1
// override FOLD = 2
// override TERM_TYPE = 20
// override RESULT_TYPE = 36

const LANES: i32 = 4;
const OUTER_AXES: i32 = 0;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 1;
alias Run = array<u32, 4>;
fn fast_lane(v0: u32) -> u32 {
let v1 = truth(equal_f32(v0, v0));
let v2 = params.data[0].x;
let v3 = select(v2, v0, !is_zero64(widen_for_T1_TYPE(v1)));
let v4 = order_key32(v3);
return v4;
}
fn evaluate(at: Cursor, old: Run) -> Run {
let start0 = address(params.sources[0], at, false);
let w1 = start0 + 0 * params.sources[0].pixel + 0 * params.sources[0].channel + (0);
let w2 = source0_word(word_at(params.sources[0], w1, 0, false));
let w3 = source0_word(word_at(params.sources[0], w1, 1, false));
let w4 = source0_word(word_at(params.sources[0], w1, 2, false));
let w5 = source0_word(word_at(params.sources[0], w1, 3, false));
let w6 = w2;
let w7 = w3;
let w8 = w4;
let w9 = w5;
var out0 = 0u;
var out1 = 0u;
var out2 = 0u;
var out3 = 0u;
let r0 = fast_lane(element_for_T0_TYPE(w6, 0u));
out0 += placed_for_T2_TYPE(r0, 0u);
let r1 = fast_lane(element_for_T0_TYPE(w7, 1u));
out1 += placed_for_T2_TYPE(r1, 1u);
let r2 = fast_lane(element_for_T0_TYPE(w8, 2u));
out2 += placed_for_T2_TYPE(r2, 2u);
let r3 = fast_lane(element_for_T0_TYPE(w9, 3u));
out3 += placed_for_T2_TYPE(r3, 3u);
return Run(out0, out1, out2, out3);
}
@group(0) @binding(2) var<storage, read> source0: array<u32>;
fn source0_word(word: u32) -> u32 { return source0[word]; }
fn merge_runs(old: Run, value: Run, first: i32, last: i32) -> Run { return Run(merge_word_for_T2_TYPE(old[0], value[0], first, last, 0u), merge_word_for_T2_TYPE(old[1], value[1], first, last, 1u), merge_word_for_T2_TYPE(old[2], value[2], first, last, 2u), merge_word_for_T2_TYPE(old[3], value[3], first, last, 3u)); }
alias FamilyParams = ReduceParams;
fn prepare_workgroup(thread: u32) {
}
fn repeated(value: vec2u) -> Run { return Run(splat_for_T2_TYPE(value.x), splat_for_T2_TYPE(value.x), splat_for_T2_TYPE(value.x), splat_for_T2_TYPE(value.x)); }
fn add_terms(a: vec2u, b: vec2u) -> vec2u { return a; }
fn term_of(run: Run, lane: i32) -> vec2u { return widen_for_T2_TYPE(element_for_T2_TYPE(select(select(select(run[0], run[1], lane >= 1), run[2], lane >= 2), run[3], lane >= 3), u32(lane))); }
alias Totals = array<vec2u, 4>;
fn neutral_totals() -> Totals { return Totals(neutral(), neutral(), neutral(), neutral()); }
fn accumulate_run(own: Totals, run: Run) -> Totals { return Totals(accumulate(own[0], widen_for_T2_TYPE(element_for_T2_TYPE(run[0], 0u))), accumulate(own[1], widen_for_T2_TYPE(element_for_T2_TYPE(run[1], 1u))), accumulate(own[2], widen_for_T2_TYPE(element_for_T2_TYPE(run[2], 2u))), accumulate(own[3], widen_for_T2_TYPE(element_for_T2_TYPE(run[3], 3u)))); }
fn add_totals(own: Totals, other: Totals) -> Totals { return Totals(accumulate(own[0], other[0]), accumulate(own[1], other[1]), accumulate(own[2], other[2]), accumulate(own[3], other[3])); }
fn quartet(own: Totals, first: u32) -> Totals { return Totals(own[0], own[1], own[2], own[3]); }
fn finish(v5: vec2u) -> vec2u {
let v6 = saturate_i64_for_T2_TYPE(v5);
let v7 = order_key32(v6);
return vec2u(v7);
}
override T0_TYPE: u32;
override T1_TYPE: u32;
override T2_TYPE: u32;
override T3_TYPE: u32;

// linked: CLAMP_READS Cursor FLOAT_BIT FOLD Grid INFINITY_F32
// linked: MIN PHASED Params RADIX READS_AHEAD RESULT_TYPE
// linked: ReduceParams SIGN SIGNED_BIT SIZE_BITS SUM SourceParams
// linked: TERM_TYPE WORKGROUP_SIZE WalkParams accumulate add64 address
// linked: blend combine complete divide_axis divide_by element_at_bit_for_T0_TYPE
// linked: element_at_bit_for_T2_TYPE element_for_T0_TYPE element_for_T2_TYPE element_mask_for_RESULT_TYPE element_mask_for_T2_TYPE element_mask_for_TERM_TYPE
// linked: equal_f32 fetch flat_run fold_slice group_number highest_for_T2_TYPE
// linked: highest_for_TERM_TYPE is_float_for_TERM_TYPE is_signed_for_T0_TYPE is_signed_for_T1_TYPE is_signed_for_T2_TYPE is_signed_for_TERM_TYPE
// linked: is_whole is_zero64 lane_mask_for_T2_TYPE less_i64 locate low_bits_for_T2_TYPE
// linked: lowest_for_T2_TYPE lowest_for_TERM_TYPE merge_word_for_T2_TYPE neutral order_key32 ordered_f32
// linked: params place_of_job placed_for_T2_TYPE quartets quotient rank_f32
// linked: reduce_across_main results saturate_i32_for_T2_TYPE saturate_i64_for_T2_TYPE sign_extend size_of_for_RESULT_TYPE
// linked: size_of_for_T0_TYPE size_of_for_T2_TYPE size_of_for_TERM_TYPE splat_for_T2_TYPE store_result truth
// linked: widen_for_T1_TYPE widen_for_T2_TYPE widen_for_TERM_TYPE width_of_for_RESULT_TYPE width_of_for_T0_TYPE width_of_for_T2_TYPE
// linked: width_of_for_TERM_TYPE word_at
