// entry point: reduce_along_main
// override T0_TYPE = 1
// override T1_TYPE = 24
// override T2_TYPE = 40
// override PHASED = 0
// override CLAMP_READS = 0
// override FOLD = 0
// override TERM_TYPE = 1
// override RESULT_TYPE = 40

const LANES: i32 = 32;
const OUTER_AXES: i32 = 0;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 1;
alias Run = array<u32, 8>;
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
return Run(w4, w5, w6, w7, w8, w9, w10, w11);
}
@group(0) @binding(2) var<storage, read> source0: array<vec4u>;
fn source0_word(word: u32) -> u32 { return source0[word >> 2u][word & 3u]; }
fn merge_runs(old: Run, value: Run, first: i32, last: i32) -> Run { return Run(merge_word_for_T0_TYPE(old[0], value[0], first, last, 0u), merge_word_for_T0_TYPE(old[1], value[1], first, last, 1u), merge_word_for_T0_TYPE(old[2], value[2], first, last, 2u), merge_word_for_T0_TYPE(old[3], value[3], first, last, 3u), merge_word_for_T0_TYPE(old[4], value[4], first, last, 4u), merge_word_for_T0_TYPE(old[5], value[5], first, last, 5u), merge_word_for_T0_TYPE(old[6], value[6], first, last, 6u), merge_word_for_T0_TYPE(old[7], value[7], first, last, 7u)); }
alias FamilyParams = ReduceParams;
fn prepare_workgroup(thread: u32) {
}
fn repeated(value: vec2u) -> Run { return Run(splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x), splat_for_T0_TYPE(value.x)); }
fn add_terms(a: vec2u, b: vec2u) -> vec2u { return a; }
fn term_of(run: Run, lane: i32) -> vec2u { return widen_for_T0_TYPE(element_for_T0_TYPE(select(select(select(select(select(select(select(run[0], run[1], lane >= 4), run[2], lane >= 8), run[3], lane >= 12), run[4], lane >= 16), run[5], lane >= 20), run[6], lane >= 24), run[7], lane >= 28), u32(lane))); }
alias Totals = array<vec2u, 4>;
fn neutral_totals() -> Totals { return Totals(neutral(), neutral(), neutral(), neutral()); }
const GROUP_RESULTS: u32 = 3;
fn accumulate_run(start: Totals, run: Run) -> Totals {
var own = start;
own[0] = accumulate(own[0], sum_of_bytes(run[0], 0x1000001u));
own[1] = accumulate(own[1], sum_of_bytes(run[0], 0x100u));
own[2] = accumulate(own[2], sum_of_bytes(run[0], 0x10000u));
own[0] = accumulate(own[0], sum_of_bytes(run[1], 0x10000u));
own[1] = accumulate(own[1], sum_of_bytes(run[1], 0x1000001u));
own[2] = accumulate(own[2], sum_of_bytes(run[1], 0x100u));
own[0] = accumulate(own[0], sum_of_bytes(run[2], 0x100u));
own[1] = accumulate(own[1], sum_of_bytes(run[2], 0x10000u));
own[2] = accumulate(own[2], sum_of_bytes(run[2], 0x1000001u));
own[0] = accumulate(own[0], sum_of_bytes(run[3], 0x1000001u));
own[1] = accumulate(own[1], sum_of_bytes(run[3], 0x100u));
own[2] = accumulate(own[2], sum_of_bytes(run[3], 0x10000u));
own[0] = accumulate(own[0], sum_of_bytes(run[4], 0x10000u));
own[1] = accumulate(own[1], sum_of_bytes(run[4], 0x1000001u));
own[2] = accumulate(own[2], sum_of_bytes(run[4], 0x100u));
own[0] = accumulate(own[0], sum_of_bytes(run[5], 0x100u));
own[1] = accumulate(own[1], sum_of_bytes(run[5], 0x10000u));
own[2] = accumulate(own[2], sum_of_bytes(run[5], 0x1000001u));
own[0] = accumulate(own[0], sum_of_bytes(run[6], 0x1000001u));
own[1] = accumulate(own[1], sum_of_bytes(run[6], 0x100u));
own[2] = accumulate(own[2], sum_of_bytes(run[6], 0x10000u));
own[0] = accumulate(own[0], sum_of_bytes(run[7], 0x10000u));
own[1] = accumulate(own[1], sum_of_bytes(run[7], 0x1000001u));
own[2] = accumulate(own[2], sum_of_bytes(run[7], 0x100u));
return own;
}
fn combine_totals(first: u32, stride: u32) -> vec2u {
var total = neutral();
total = combine(total, totals[first + 0u * stride]);
total = combine(total, totals[first + 1u * stride]);
total = combine(total, totals[first + 2u * stride]);
total = combine(total, totals[first + 3u * stride]);
total = combine(total, totals[first + 4u * stride]);
total = combine(total, totals[first + 5u * stride]);
total = combine(total, totals[first + 6u * stride]);
total = combine(total, totals[first + 7u * stride]);
total = combine(total, totals[first + 8u * stride]);
total = combine(total, totals[first + 9u * stride]);
total = combine(total, totals[first + 10u * stride]);
total = combine(total, totals[first + 11u * stride]);
total = combine(total, totals[first + 12u * stride]);
total = combine(total, totals[first + 13u * stride]);
total = combine(total, totals[first + 14u * stride]);
total = combine(total, totals[first + 15u * stride]);
return total;
}
fn finish(v1: vec2u) -> vec2u {
let v2 = f64_of_real(real_of_i64(v1));
let v3 = params.data[0].xy;
let v4 = canonical_f64(native_multiply_f64(fence_f64(v2), v3));
return vec2u(v4);
}
override T0_TYPE: u32;
override T1_TYPE: u32;
override T2_TYPE: u32;

// linked: BIAS_F64 CLAMP_READS Cursor FINITE FLOAT_BIT FOLD
// linked: Grid INFINITE INFINITY_F64 MIN NAN NAN_F64
// linked: PHASED Params RADIX RESULT_TYPE Real ReduceParams
// linked: SIGN SIGNED_BIT SIZE_BITS STAGED SUM SourceParams
// linked: TERM_TYPE WORKGROUP_SIZE WalkParams ZERO accumulate add64
// linked: address as_f64 bits_of_f64 blend canonical_f64 chunk_at
// linked: combine complete divide_axis divide_by element_at_bit_for_T0_TYPE element_for_T0_TYPE
// linked: element_mask_for_RESULT_TYPE element_mask_for_T0_TYPE element_mask_for_TERM_TYPE f64_of_real fence fence_f64
// linked: fetch group_number highest_for_TERM_TYPE is_float_for_TERM_TYPE is_nan_f64 is_signed_for_T0_TYPE
// linked: is_signed_for_TERM_TYPE is_whole lane_mask_for_T0_TYPE leading_zeros64 less_i64 locate
// linked: low_bits_for_T0_TYPE lowest_for_TERM_TYPE merge_word_for_T0_TYPE native_multiply_f64 negate_if neutral
// linked: normalised params quotient real_of_i64 reduce_along_main results
// linked: round_off shift_left64 shift_right64 shift_sticky sign_extend size_of_for_RESULT_TYPE
// linked: size_of_for_T0_TYPE size_of_for_TERM_TYPE splat_for_T0_TYPE stage_total store_result subtract64
// linked: sum_of_bytes totals widen_for_T0_TYPE widen_for_TERM_TYPE width_of_for_RESULT_TYPE width_of_for_T0_TYPE
// linked: width_of_for_TERM_TYPE
