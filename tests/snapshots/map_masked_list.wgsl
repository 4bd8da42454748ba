// entry point: map_main
// override T0_TYPE = 1
// override T1_TYPE = 20
// override PHASED = 1
// override IN_PLACE = 0
// override CLAMP_READS = 0

const LANES: i32 = 16;
const OUTER_AXES: i32 = 0;
const CHANNELS: i32 = 3;
const SOURCES: u32 = 3;
alias Run = array<u32, 4>;
fn fast_lane(v1: u32, v2: u32) -> u32 {
let v3 = add_narrow_for_T0_TYPE(v1, v2);
return v3;
}
fn evaluate(at: Cursor, old: Run) -> Run {
let start0 = address(params.sources[0], at, true);
let w1 = start0 + 0 * params.sources[0].pixel + 0 * params.sources[0].channel + (0);
let w2 = source0_word(word_at(params.sources[0], w1, 0, false));
let w3 = source0_word(word_at(params.sources[0], w1, 1, false));
let w4 = source0_word(word_at(params.sources[0], w1, 2, false));
let start1 = address(params.sources[1], at, false);
let w16 = start1 + 0 * params.sources[1].pixel + 0 * params.sources[1].channel + (0);
let w17 = source1[chunk_at(params.sources[1], w16, 0, false)];
let start2 = address(params.sources[2], at, true);
let w22 = start2 + 0 * params.sources[2].pixel + 0 * params.sources[2].channel + (0);
let w23 = params_data_word(word_at(params.sources[2], w22, 0, true));
let w24 = params_data_word(word_at(params.sources[2], w22, 1, true));
let w25 = params_data_word(word_at(params.sources[2], w22, 2, true));
let w5 = wide_funnel(w2, w3, w1);
let w6 = wide_funnel(w3, w4, w1);
let w7 = with_bytes(with_bytes(w5, 1u, w5, 0u, 1u), 2u, w5, 0u, 2u);
let w8 = with_bytes(with_bytes(w5, 0u, w5, 1u, 1u), 3u, w5, 2u, 1u);
let w9 = with_bytes(with_bytes(w5, 0u, w5, 2u, 2u), 2u, w5, 3u, 1u);
let w10 = with_bytes(with_bytes(w6, 1u, w6, 0u, 1u), 2u, w6, 0u, 2u);
let w11 = with_bytes(with_bytes(0u, 0u, w6, 1u, 1u), 1u, w6, 1u, 1u);
let w12 = wide_funnel(w7, w8, at.phase * 1);
let w13 = wide_funnel(w8, w9, at.phase * 1);
let w14 = wide_funnel(w9, w10, at.phase * 1);
let w15 = wide_funnel(w10, w11, at.phase * 1);
let w18 = w17.x;
let w19 = w17.y;
let w20 = w17.z;
let w21 = w17.w;
let w26 = w23;
let w27 = w24;
let w28 = w25;
let w29 = w23;
let w30 = w24;
let w31 = w25;
let w32 = w23;
let w33 = w24;
let w34 = w25;
let w35 = w23;
let w36 = w24;
let w37 = w25;
let w38 = w23;
let w39 = w24;
let w40 = w25;
let w41 = w23;
let w42 = w24;
let w43 = w25;
let w44 = by_bit(w26, w28, at.phase * 4, 8);
let w45 = by_bit(w27, w29, at.phase * 4, 8);
let w46 = by_bit(w28, w30, at.phase * 4, 8);
let w47 = by_bit(w29, w31, at.phase * 4, 8);
let w48 = by_bit(w30, w32, at.phase * 4, 8);
let w49 = by_bit(w31, w33, at.phase * 4, 8);
let w50 = by_bit(w32, w34, at.phase * 4, 8);
let w51 = by_bit(w33, w35, at.phase * 4, 8);
let w52 = by_bit(w34, w36, at.phase * 4, 8);
let w53 = by_bit(w35, w37, at.phase * 4, 8);
let w54 = by_bit(w36, w38, at.phase * 4, 8);
let w55 = by_bit(w37, w39, at.phase * 4, 8);
let w56 = by_bit(w38, w40, at.phase * 4, 8);
let w57 = by_bit(w39, w41, at.phase * 4, 8);
let w58 = by_bit(w40, w42, at.phase * 4, 8);
let w59 = by_bit(w41, w43, at.phase * 4, 8);
let w60 = by_bit(w44, w45, at.phase * 4, 4);
let w61 = by_bit(w45, w46, at.phase * 4, 4);
let w62 = by_bit(w46, w47, at.phase * 4, 4);
let w63 = by_bit(w47, w48, at.phase * 4, 4);
let w64 = by_bit(w48, w49, at.phase * 4, 4);
let w65 = by_bit(w49, w50, at.phase * 4, 4);
let w66 = by_bit(w50, w51, at.phase * 4, 4);
let w67 = by_bit(w51, w52, at.phase * 4, 4);
let w68 = by_bit(w52, w53, at.phase * 4, 4);
let w69 = by_bit(w53, w54, at.phase * 4, 4);
let w70 = by_bit(w54, w55, at.phase * 4, 4);
let w71 = by_bit(w55, w56, at.phase * 4, 4);
let w72 = by_bit(w56, w57, at.phase * 4, 4);
let w73 = by_bit(w57, w58, at.phase * 4, 4);
let w74 = by_bit(w58, w59, at.phase * 4, 4);
let w75 = by_bit(w59, w42, at.phase * 4, 4);
var out0 = 0u;
var out1 = 0u;
var out2 = 0u;
var out3 = 0u;
let r0 = fast_lane(element_for_T0_TYPE(w18, 0u), element_for_T1_TYPE(w60, 0u));
out0 += placed_for_T0_TYPE(r0, 0u);
let r1 = fast_lane(element_for_T0_TYPE(w18, 1u), element_for_T1_TYPE(w61, 1u));
out0 += placed_for_T0_TYPE(r1, 1u);
let r2 = fast_lane(element_for_T0_TYPE(w18, 2u), element_for_T1_TYPE(w62, 2u));
out0 += placed_for_T0_TYPE(r2, 2u);
let r3 = fast_lane(element_for_T0_TYPE(w18, 3u), element_for_T1_TYPE(w63, 3u));
out0 += placed_for_T0_TYPE(r3, 3u);
let r4 = fast_lane(element_for_T0_TYPE(w19, 4u), element_for_T1_TYPE(w64, 4u));
out1 += placed_for_T0_TYPE(r4, 4u);
let r5 = fast_lane(element_for_T0_TYPE(w19, 5u), element_for_T1_TYPE(w65, 5u));
out1 += placed_for_T0_TYPE(r5, 5u);
let r6 = fast_lane(element_for_T0_TYPE(w19, 6u), element_for_T1_TYPE(w66, 6u));
out1 += placed_for_T0_TYPE(r6, 6u);
let r7 = fast_lane(element_for_T0_TYPE(w19, 7u), element_for_T1_TYPE(w67, 7u));
out1 += placed_for_T0_TYPE(r7, 7u);
let r8 = fast_lane(element_for_T0_TYPE(w20, 8u), element_for_T1_TYPE(w68, 8u));
out2 += placed_for_T0_TYPE(r8, 8u);
let r9 = fast_lane(element_for_T0_TYPE(w20, 9u), element_for_T1_TYPE(w69, 9u));
out2 += placed_for_T0_TYPE(r9, 9u);
let r10 = fast_lane(element_for_T0_TYPE(w20, 10u), element_for_T1_TYPE(w70, 10u));
out2 += placed_for_T0_TYPE(r10, 10u);
let r11 = fast_lane(element_for_T0_TYPE(w20, 11u), element_for_T1_TYPE(w71, 11u));
out2 += placed_for_T0_TYPE(r11, 11u);
let r12 = fast_lane(element_for_T0_TYPE(w21, 12u), element_for_T1_TYPE(w72, 12u));
out3 += placed_for_T0_TYPE(r12, 12u);
let r13 = fast_lane(element_for_T0_TYPE(w21, 13u), element_for_T1_TYPE(w73, 13u));
out3 += placed_for_T0_TYPE(r13, 13u);
let r14 = fast_lane(element_for_T0_TYPE(w21, 14u), element_for_T1_TYPE(w74, 14u));
out3 += placed_for_T0_TYPE(r14, 14u);
let r15 = fast_lane(element_for_T0_TYPE(w21, 15u), element_for_T1_TYPE(w75, 15u));
out3 += placed_for_T0_TYPE(r15, 15u);
let p4_0 = splat_for_T0_TYPE(params.data[0].x);
let p4_1 = splat_for_T0_TYPE(params.data[0].x);
let p4_2 = splat_for_T0_TYPE(params.data[0].x);
let p4_3 = splat_for_T0_TYPE(params.data[0].x);
let p5_0 = select_packed_for_T0_TYPE(w12, out0, p4_0);
let p5_1 = select_packed_for_T0_TYPE(w13, out1, p4_1);
let p5_2 = select_packed_for_T0_TYPE(w14, out2, p4_2);
let p5_3 = select_packed_for_T0_TYPE(w15, out3, p4_3);
return Run(p5_0, p5_1, p5_2, p5_3);
}
@group(0) @binding(2) var<storage, read> source0: array<u32>;
fn source0_word(word: u32) -> u32 { return source0[word]; }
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

// linked: CLAMP_READS Cursor Grid IN_PLACE MapParams PHASED
// linked: Params SIGN SIGNED_BIT SIZE_BITS SourceParams WORKGROUP_SIZE
// linked: WalkParams add_narrow_for_T0_TYPE address blend by_bit chunk_at
// linked: complete destination divide_axis divide_by element_at_bit_for_T0_TYPE element_at_bit_for_T1_TYPE
// linked: element_for_T0_TYPE element_for_T1_TYPE element_mask_for_T0_TYPE group_number high_bits_for_T0_TYPE highest_for_T0_TYPE
// linked: is_signed_for_T0_TYPE is_signed_for_T1_TYPE is_whole lane_mask_for_T0_TYPE line_start locate
// linked: low_bits_for_T0_TYPE lowest_for_T0_TYPE map_main merge_word_for_T0_TYPE params params_data_word
// linked: placed_for_T0_TYPE quotient saturate_i32_for_T0_TYPE select_packed_for_T0_TYPE size_of_for_T0_TYPE size_of_for_T1_TYPE
// linked: splat_for_T0_TYPE spread_for_T0_TYPE wide_funnel width_of_for_T0_TYPE width_of_for_T1_TYPE with_bytes
// linked: word_at write_run
