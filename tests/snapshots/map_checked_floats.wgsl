// entry point: map_main
// override T0_TYPE = 36
// override PHASED = 0
// override IN_PLACE = 0
// override CLAMP_READS = 0
// override FUSED_FMA = 1
// override TRUSTS_SPECIALS = 1

const LANES: i32 = 4;
const OUTER_AXES: i32 = 0;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 1;
alias Run = array<u32, 4>;
fn fast_lane(v0: u32, v1: u32) -> u32 {
let v2 = checked_multiply(v0, v1);
let v3 = params.data[0].x;
let v4 = checked_divide(fence(v2), v3);
return v4;
}
fn exact_lane(v0: u32, v1: u32) -> u32 {
let v2 = f32_of_real(multiply_real(real_of_f32(v0), real_of_f32(v1)));
let v3 = params.data[0].x;
let v4 = f32_of_real(divide_real(real_of_f32(v2), real_of_f32(v3), 28));
return v4;
}
fn evaluate(at: Cursor, old: Run) -> Run {
let start0 = address(params.sources[0], at, false);
let w1 = start0 + 0 * params.sources[0].pixel + 0 * params.sources[0].channel + (0);
let w2 = source0[chunk_at(params.sources[0], w1, 0, false)];
let w3 = w2.x;
let w4 = w2.y;
let w5 = w2.z;
let w6 = w2.w;
let w7 = w2.x;
let w8 = w2.y;
let w9 = w2.z;
let w10 = w2.w;
var out0 = 0u;
var out1 = 0u;
var out2 = 0u;
var out3 = 0u;
var doubts = 0u;
let r0 = fast_lane(element_for_T0_TYPE(w3, 0u), element_for_T0_TYPE(w7, 0u));
out0 += placed_for_T0_TYPE(r0, 0u);
doubts = with_doubt(doubts, 0u);
let r1 = fast_lane(element_for_T0_TYPE(w4, 1u), element_for_T0_TYPE(w8, 1u));
out1 += placed_for_T0_TYPE(r1, 1u);
doubts = with_doubt(doubts, 1u);
let r2 = fast_lane(element_for_T0_TYPE(w5, 2u), element_for_T0_TYPE(w9, 2u));
out2 += placed_for_T0_TYPE(r2, 2u);
doubts = with_doubt(doubts, 2u);
let r3 = fast_lane(element_for_T0_TYPE(w6, 3u), element_for_T0_TYPE(w10, 3u));
out3 += placed_for_T0_TYPE(r3, 3u);
doubts = with_doubt(doubts, 3u);
for (doubts &= lanes_of(at); doubts != 0u; doubts &= doubts - 1u) {
let lane = i32(firstTrailingBit(doubts));
let r = exact_lane(element_for_T0_TYPE(select(select(select(w3, w4, lane >= 1), w5, lane >= 2), w6, lane >= 3), u32(lane)), element_for_T0_TYPE(select(select(select(w7, w8, lane >= 1), w9, lane >= 2), w10, lane >= 3), u32(lane)));
out0 = with_lane_for_T0_TYPE(out0, 0u, r, u32(lane * 1 + 0));
out1 = with_lane_for_T0_TYPE(out1, 1u, r, u32(lane * 1 + 0));
out2 = with_lane_for_T0_TYPE(out2, 2u, r, u32(lane * 1 + 0));
out3 = with_lane_for_T0_TYPE(out3, 3u, r, u32(lane * 1 + 0));
}
return Run(out0, out1, out2, out3);
}
@group(0) @binding(2) var<storage, read> source0: array<vec4u>;
fn source0_word(word: u32) -> u32 { return source0[word >> 2u][word & 3u]; }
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

// linked: BIAS_F32 CLAMP_READS Cursor FINITE FUSED_FMA Grid
// linked: INFINITE INFINITY_F32 IN_PLACE MapParams NAN NAN_F32
// linked: PHASED Params Real Rounded SIGN SIGNED_BIT
// linked: SIZE_BITS SourceParams TRUSTS_SPECIALS WORKGROUP_SIZE WalkParams ZERO
// linked: add128 add64 address as_f32 blend checked_divide
// linked: checked_multiply chunk_at complete destination divide_axis divide_bit
// linked: divide_by divide_real doubtful element_at_bit_for_T0_TYPE element_for_T0_TYPE element_mask_for_T0_TYPE
// linked: f32_of_real fence fenced group_number half_gap high_half
// linked: is_finite_f32 is_huge is_huge_product is_signed_for_T0_TYPE is_special_f32 is_tiny
// linked: is_tiny_product is_whole is_within is_zero64 is_zero_f32 lane_mask_for_T0_TYPE
// linked: lanes_of leading_zeros64 less_u64 line_start locate map_main
// linked: merge_word_for_T0_TYPE multiply64 multiply_real multiply_words native_multiply normalised
// linked: normalised128 params placed_for_T0_TYPE power_of_two product_exponent product_kind
// linked: quotient real_of_f32 remainder_of shift_left64 shift_right64 shift_sticky
// linked: shift_sticky128 size_of_for_T0_TYPE special subtract64 two_product width_of_for_T0_TYPE
// linked: with_doubt with_lane_for_T0_TYPE write_run
