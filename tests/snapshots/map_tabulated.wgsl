// entry point: map_main
// override T0_TYPE = 40
// override T1_TYPE = 1
// override T2_TYPE = 4
// override PHASED = 1
// override IN_PLACE = 0
// override CLAMP_READS = 0

const LANES: i32 = 16;
const OUTER_AXES: i32 = 0;
const CHANNELS: i32 = 3;
const SOURCES: u32 = 3;
alias Run = array<u32, 4>;
fn fast_lane(v1: u32, v2: u32) -> u32 {
let v3 = tabulated(v1, v2);
return v3;
}
fn evaluate(at: Cursor, old: Run) -> Run {
let start0 = address(params.sources[0], at, true);
let w1 = start0 + 0 * params.sources[0].pixel + 0 * params.sources[0].channel + (0);
let w2 = params_data_word(word_at(params.sources[0], w1, 0, true));
let w3 = params_data_word(word_at(params.sources[0], w1, 1, true));
let w4 = params_data_word(word_at(params.sources[0], w1, 2, true));
let w5 = params_data_word(word_at(params.sources[0], w1, 3, true));
let w6 = params_data_word(word_at(params.sources[0], w1, 4, true));
let w7 = params_data_word(word_at(params.sources[0], w1, 5, true));
let start1 = address(params.sources[1], at, false);
let w109 = start1 + 0 * params.sources[1].pixel + 0 * params.sources[1].channel + (0);
let w110 = source0[chunk_at(params.sources[1], w109, 0, false)];
let start2 = address(params.sources[2], at, true);
let w115 = start2 + 0 * params.sources[2].pixel + 0 * params.sources[2].channel + (0);
let w116 = params_data_word(word_at(params.sources[2], w115, 0, true));
let w117 = params_data_word(word_at(params.sources[2], w115, 1, true));
let w118 = params_data_word(word_at(params.sources[2], w115, 2, true));
let w8 = w2;
let w9 = w3;
let w10 = w4;
let w11 = w5;
let w12 = w6;
let w13 = w7;
let w14 = w2;
let w15 = w3;
let w16 = w4;
let w17 = w5;
let w18 = w6;
let w19 = w7;
let w20 = w2;
let w21 = w3;
let w22 = w4;
let w23 = w5;
let w24 = w6;
let w25 = w7;
let w26 = w2;
let w27 = w3;
let w28 = w4;
let w29 = w5;
let w30 = w6;
let w31 = w7;
let w32 = w2;
let w33 = w3;
let w34 = w4;
let w35 = w5;
let w36 = w6;
let w37 = w7;
let w38 = w2;
let w39 = w3;
let w40 = w4;
let w41 = w5;
let w42 = w6;
let w43 = w7;
let w44 = by_bit(w8, w12, at.phase * 8, 16);
let w45 = by_bit(w9, w13, at.phase * 8, 16);
let w46 = by_bit(w10, w14, at.phase * 8, 16);
let w47 = by_bit(w11, w15, at.phase * 8, 16);
let w48 = by_bit(w12, w16, at.phase * 8, 16);
let w49 = by_bit(w13, w17, at.phase * 8, 16);
let w50 = by_bit(w14, w18, at.phase * 8, 16);
let w51 = by_bit(w15, w19, at.phase * 8, 16);
let w52 = by_bit(w16, w20, at.phase * 8, 16);
let w53 = by_bit(w17, w21, at.phase * 8, 16);
let w54 = by_bit(w18, w22, at.phase * 8, 16);
let w55 = by_bit(w19, w23, at.phase * 8, 16);
let w56 = by_bit(w20, w24, at.phase * 8, 16);
let w57 = by_bit(w21, w25, at.phase * 8, 16);
let w58 = by_bit(w22, w26, at.phase * 8, 16);
let w59 = by_bit(w23, w27, at.phase * 8, 16);
let w60 = by_bit(w24, w28, at.phase * 8, 16);
let w61 = by_bit(w25, w29, at.phase * 8, 16);
let w62 = by_bit(w26, w30, at.phase * 8, 16);
let w63 = by_bit(w27, w31, at.phase * 8, 16);
let w64 = by_bit(w28, w32, at.phase * 8, 16);
let w65 = by_bit(w29, w33, at.phase * 8, 16);
let w66 = by_bit(w30, w34, at.phase * 8, 16);
let w67 = by_bit(w31, w35, at.phase * 8, 16);
let w68 = by_bit(w32, w36, at.phase * 8, 16);
let w69 = by_bit(w33, w37, at.phase * 8, 16);
let w70 = by_bit(w34, w38, at.phase * 8, 16);
let w71 = by_bit(w35, w39, at.phase * 8, 16);
let w72 = by_bit(w36, w40, at.phase * 8, 16);
let w73 = by_bit(w37, w41, at.phase * 8, 16);
let w74 = by_bit(w38, w42, at.phase * 8, 16);
let w75 = by_bit(w39, w43, at.phase * 8, 16);
let w76 = by_bit(w44, w46, at.phase * 8, 8);
let w77 = by_bit(w45, w47, at.phase * 8, 8);
let w78 = by_bit(w46, w48, at.phase * 8, 8);
let w79 = by_bit(w47, w49, at.phase * 8, 8);
let w80 = by_bit(w48, w50, at.phase * 8, 8);
let w81 = by_bit(w49, w51, at.phase * 8, 8);
let w82 = by_bit(w50, w52, at.phase * 8, 8);
let w83 = by_bit(w51, w53, at.phase * 8, 8);
let w84 = by_bit(w52, w54, at.phase * 8, 8);
let w85 = by_bit(w53, w55, at.phase * 8, 8);
let w86 = by_bit(w54, w56, at.phase * 8, 8);
let w87 = by_bit(w55, w57, at.phase * 8, 8);
let w88 = by_bit(w56, w58, at.phase * 8, 8);
let w89 = by_bit(w57, w59, at.phase * 8, 8);
let w90 = by_bit(w58, w60, at.phase * 8, 8);
let w91 = by_bit(w59, w61, at.phase * 8, 8);
let w92 = by_bit(w60, w62, at.phase * 8, 8);
let w93 = by_bit(w61, w63, at.phase * 8, 8);
let w94 = by_bit(w62, w64, at.phase * 8, 8);
let w95 = by_bit(w63, w65, at.phase * 8, 8);
let w96 = by_bit(w64, w66, at.phase * 8, 8);
let w97 = by_bit(w65, w67, at.phase * 8, 8);
let w98 = by_bit(w66, w68, at.phase * 8, 8);
let w99 = by_bit(w67, w69, at.phase * 8, 8);
let w100 = by_bit(w68, w70, at.phase * 8, 8);
let w101 = by_bit(w69, w71, at.phase * 8, 8);
let w102 = by_bit(w70, w72, at.phase * 8, 8);
let w103 = by_bit(w71, w73, at.phase * 8, 8);
let w104 = by_bit(w72, w74, at.phase * 8, 8);
let w105 = by_bit(w73, w75, at.phase * 8, 8);
let w106 = by_bit(w74, w40, at.phase * 8, 8);
let w107 = by_bit(w75, w41, at.phase * 8, 8);
let w108 = by_bit(w40, w42, at.phase * 8, 8);
let w111 = w110.x;
let w112 = w110.y;
let w113 = w110.z;
let w114 = w110.w;
let w119 = w116;
let w120 = w117;
let w121 = w118;
let w122 = w116;
let w123 = w117;
let w124 = w118;
let w125 = w116;
let w126 = w117;
let w127 = w118;
let w128 = w116;
let w129 = w117;
let w130 = w118;
let w131 = w116;
let w132 = w117;
let w133 = w118;
let w134 = w116;
let w135 = w117;
let w136 = w118;
let w137 = by_bit(w119, w121, at.phase * 4, 8);
let w138 = by_bit(w120, w122, at.phase * 4, 8);
let w139 = by_bit(w121, w123, at.phase * 4, 8);
let w140 = by_bit(w122, w124, at.phase * 4, 8);
let w141 = by_bit(w123, w125, at.phase * 4, 8);
let w142 = by_bit(w124, w126, at.phase * 4, 8);
let w143 = by_bit(w125, w127, at.phase * 4, 8);
let w144 = by_bit(w126, w128, at.phase * 4, 8);
let w145 = by_bit(w127, w129, at.phase * 4, 8);
let w146 = by_bit(w128, w130, at.phase * 4, 8);
let w147 = by_bit(w129, w131, at.phase * 4, 8);
let w148 = by_bit(w130, w132, at.phase * 4, 8);
let w149 = by_bit(w131, w133, at.phase * 4, 8);
let w150 = by_bit(w132, w134, at.phase * 4, 8);
let w151 = by_bit(w133, w135, at.phase * 4, 8);
let w152 = by_bit(w134, w136, at.phase * 4, 8);
let w153 = by_bit(w137, w138, at.phase * 4, 4);
let w154 = by_bit(w138, w139, at.phase * 4, 4);
let w155 = by_bit(w139, w140, at.phase * 4, 4);
let w156 = by_bit(w140, w141, at.phase * 4, 4);
let w157 = by_bit(w141, w142, at.phase * 4, 4);
let w158 = by_bit(w142, w143, at.phase * 4, 4);
let w159 = by_bit(w143, w144, at.phase * 4, 4);
let w160 = by_bit(w144, w145, at.phase * 4, 4);
let w161 = by_bit(w145, w146, at.phase * 4, 4);
let w162 = by_bit(w146, w147, at.phase * 4, 4);
let w163 = by_bit(w147, w148, at.phase * 4, 4);
let w164 = by_bit(w148, w149, at.phase * 4, 4);
let w165 = by_bit(w149, w150, at.phase * 4, 4);
let w166 = by_bit(w150, w151, at.phase * 4, 4);
let w167 = by_bit(w151, w152, at.phase * 4, 4);
let w168 = by_bit(w152, w135, at.phase * 4, 4);
var out0 = 0u;
var out1 = 0u;
var out2 = 0u;
var out3 = 0u;
let r0 = fast_lane(element_for_T1_TYPE(w111, 0u), element_for_T2_TYPE(w153, 0u));
out0 += placed_for_T1_TYPE(r0, 0u);
let r1 = fast_lane(element_for_T1_TYPE(w111, 1u), element_for_T2_TYPE(w154, 1u));
out0 += placed_for_T1_TYPE(r1, 1u);
let r2 = fast_lane(element_for_T1_TYPE(w111, 2u), element_for_T2_TYPE(w155, 2u));
out0 += placed_for_T1_TYPE(r2, 2u);
let r3 = fast_lane(element_for_T1_TYPE(w111, 3u), element_for_T2_TYPE(w156, 3u));
out0 += placed_for_T1_TYPE(r3, 3u);
let r4 = fast_lane(element_for_T1_TYPE(w112, 4u), element_for_T2_TYPE(w157, 4u));
out1 += placed_for_T1_TYPE(r4, 4u);
let r5 = fast_lane(element_for_T1_TYPE(w112, 5u), element_for_T2_TYPE(w158, 5u));
out1 += placed_for_T1_TYPE(r5, 5u);
let r6 = fast_lane(element_for_T1_TYPE(w112, 6u), element_for_T2_TYPE(w159, 6u));
out1 += placed_for_T1_TYPE(r6, 6u);
let r7 = fast_lane(element_for_T1_TYPE(w112, 7u), element_for_T2_TYPE(w160, 7u));
out1 += placed_for_T1_TYPE(r7, 7u);
let r8 = fast_lane(element_for_T1_TYPE(w113, 8u), element_for_T2_TYPE(w161, 8u));
out2 += placed_for_T1_TYPE(r8, 8u);
let r9 = fast_lane(element_for_T1_TYPE(w113, 9u), element_for_T2_TYPE(w162, 9u));
out2 += placed_for_T1_TYPE(r9, 9u);
let r10 = fast_lane(element_for_T1_TYPE(w113, 10u), element_for_T2_TYPE(w163, 10u));
out2 += placed_for_T1_TYPE(r10, 10u);
let r11 = fast_lane(element_for_T1_TYPE(w113, 11u), element_for_T2_TYPE(w164, 11u));
out2 += placed_for_T1_TYPE(r11, 11u);
let r12 = fast_lane(element_for_T1_TYPE(w114, 12u), element_for_T2_TYPE(w165, 12u));
out3 += placed_for_T1_TYPE(r12, 12u);
let r13 = fast_lane(element_for_T1_TYPE(w114, 13u), element_for_T2_TYPE(w166, 13u));
out3 += placed_for_T1_TYPE(r13, 13u);
let r14 = fast_lane(element_for_T1_TYPE(w114, 14u), element_for_T2_TYPE(w167, 14u));
out3 += placed_for_T1_TYPE(r14, 14u);
let r15 = fast_lane(element_for_T1_TYPE(w114, 15u), element_for_T2_TYPE(w168, 15u));
out3 += placed_for_T1_TYPE(r15, 15u);
return Run(out0, out1, out2, out3);
}
@group(0) @binding(2) var<storage, read> source0: array<vec4u>;
fn source0_word(word: u32) -> u32 { return source0[word >> 2u][word & 3u]; }
fn merge_runs(old: Run, value: Run, first: i32, last: i32) -> Run { return Run(merge_word_for_T1_TYPE(old[0], value[0], first, last, 0u), merge_word_for_T1_TYPE(old[1], value[1], first, last, 1u), merge_word_for_T1_TYPE(old[2], value[2], first, last, 2u), merge_word_for_T1_TYPE(old[3], value[3], first, last, 3u)); }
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
const TABLE_CHANNELS: u32 = 3;
fn table_entry(value: u32, channel: u32) -> u32 {
let v0 = params.data[0u + channel].xy;
let v1 = element_for_T1_TYPE(value, 0u);
let v2 = native_f64_of_word_for_T1_TYPE(v1);
let v3 = native_multiply_f64(v0, other_fence_f64(v2));
let v4 = native_narrow_of_f64_for_T1_TYPE(fence_f64(v3));
return v4;
}
fn prepare_workgroup(thread: u32) {
fill_table(thread);}
override T0_TYPE: u32;
override T1_TYPE: u32;
override T2_TYPE: u32;

// linked: BIAS_F32 BIAS_F64 CLAMP_READS Cursor Grid INFINITY_F32
// linked: INFINITY_F64 IN_PLACE MapParams PHASED Params ROUNDER_F64
// linked: SIGN SIGNED_BIT SIZE_BITS SourceParams WORKGROUP_SIZE WalkParams
// linked: address as_f64 bits_of_f64 blend bounded by_bit
// linked: chunk_at complete destination divide_axis divide_by element_at_bit_for_T1_TYPE
// linked: element_at_bit_for_T2_TYPE element_for_T1_TYPE element_for_T2_TYPE element_mask_for_T1_TYPE fence fence_f64
// linked: fill_table group_number highest_for_T1_TYPE is_nan_f32 is_nan_f64 is_signed_for_T1_TYPE
// linked: is_signed_for_T2_TYPE is_whole lane_mask_for_T1_TYPE line_start locate lowest_for_T1_TYPE
// linked: map_main merge_word_for_T1_TYPE native_f64_of_word_for_T1_TYPE native_multiply_f64 native_narrow_of_f64_for_T1_TYPE other_fence
// linked: other_fence_f64 params params_data_word placed_for_T1_TYPE power_of_two quotient
// linked: saturate_i32_for_T1_TYPE size_of_for_T1_TYPE size_of_for_T2_TYPE table_entries tabulated width_of_for_T1_TYPE
// linked: width_of_for_T2_TYPE word_at write_run
