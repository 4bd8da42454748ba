// entry point: count_main
// override T0_TYPE = 1
// override T1_TYPE = 4
// override PHASED = 0
// override CLAMP_READS = 0

const LANES: i32 = 32;
const OUTER_AXES: i32 = 0;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 1;
alias Run = array<u32, 32>;
fn fast_lane(v0: u32) -> u32 {
let v1 = v0;
return v1;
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
var out8 = 0u;
var out9 = 0u;
var out10 = 0u;
var out11 = 0u;
var out12 = 0u;
var out13 = 0u;
var out14 = 0u;
var out15 = 0u;
var out16 = 0u;
var out17 = 0u;
var out18 = 0u;
var out19 = 0u;
var out20 = 0u;
var out21 = 0u;
var out22 = 0u;
var out23 = 0u;
var out24 = 0u;
var out25 = 0u;
var out26 = 0u;
var out27 = 0u;
var out28 = 0u;
var out29 = 0u;
var out30 = 0u;
var out31 = 0u;
let r0 = fast_lane(element_for_T0_TYPE(w4, 0u));
out0 += placed_for_T1_TYPE(r0, 0u);
let r1 = fast_lane(element_for_T0_TYPE(w4, 1u));
out1 += placed_for_T1_TYPE(r1, 1u);
let r2 = fast_lane(element_for_T0_TYPE(w4, 2u));
out2 += placed_for_T1_TYPE(r2, 2u);
let r3 = fast_lane(element_for_T0_TYPE(w4, 3u));
out3 += placed_for_T1_TYPE(r3, 3u);
let r4 = fast_lane(element_for_T0_TYPE(w5, 4u));
out4 += placed_for_T1_TYPE(r4, 4u);
let r5 = fast_lane(element_for_T0_TYPE(w5, 5u));
out5 += placed_for_T1_TYPE(r5, 5u);
let r6 = fast_lane(element_for_T0_TYPE(w5, 6u));
out6 += placed_for_T1_TYPE(r6, 6u);
let r7 = fast_lane(element_for_T0_TYPE(w5, 7u));
out7 += placed_for_T1_TYPE(r7, 7u);
let r8 = fast_lane(element_for_T0_TYPE(w6, 8u));
out8 += placed_for_T1_TYPE(r8, 8u);
let r9 = fast_lane(element_for_T0_TYPE(w6, 9u));
out9 += placed_for_T1_TYPE(r9, 9u);
let r10 = fast_lane(element_for_T0_TYPE(w6, 10u));
out10 += placed_for_T1_TYPE(r10, 10u);
let r11 = fast_lane(element_for_T0_TYPE(w6, 11u));
out11 += placed_for_T1_TYPE(r11, 11u);
let r12 = fast_lane(element_for_T0_TYPE(w7, 12u));
out12 += placed_for_T1_TYPE(r12, 12u);
let r13 = fast_lane(element_for_T0_TYPE(w7, 13u));
out13 += placed_for_T1_TYPE(r13, 13u);
let r14 = fast_lane(element_for_T0_TYPE(w7, 14u));
out14 += placed_for_T1_TYPE(r14, 14u);
let r15 = fast_lane(element_for_T0_TYPE(w7, 15u));
out15 += placed_for_T1_TYPE(r15, 15u);
let r16 = fast_lane(element_for_T0_TYPE(w8, 16u));
out16 += placed_for_T1_TYPE(r16, 16u);
let r17 = fast_lane(element_for_T0_TYPE(w8, 17u));
out17 += placed_for_T1_TYPE(r17, 17u);
let r18 = fast_lane(element_for_T0_TYPE(w8, 18u));
out18 += placed_for_T1_TYPE(r18, 18u);
let r19 = fast_lane(element_for_T0_TYPE(w8, 19u));
out19 += placed_for_T1_TYPE(r19, 19u);
let r20 = fast_lane(element_for_T0_TYPE(w9, 20u));
out20 += placed_for_T1_TYPE(r20, 20u);
let r21 = fast_lane(element_for_T0_TYPE(w9, 21u));
out21 += placed_for_T1_TYPE(r21, 21u);
let r22 = fast_lane(element_for_T0_TYPE(w9, 22u));
out22 += placed_for_T1_TYPE(r22, 22u);
let r23 = fast_lane(element_for_T0_TYPE(w9, 23u));
out23 += placed_for_T1_TYPE(r23, 23u);
let r24 = fast_lane(element_for_T0_TYPE(w10, 24u));
out24 += placed_for_T1_TYPE(r24, 24u);
let r25 = fast_lane(element_for_T0_TYPE(w10, 25u));
out25 += placed_for_T1_TYPE(r25, 25u);
let r26 = fast_lane(element_for_T0_TYPE(w10, 26u));
out26 += placed_for_T1_TYPE(r26, 26u);
let r27 = fast_lane(element_for_T0_TYPE(w10, 27u));
out27 += placed_for_T1_TYPE(r27, 27u);
let r28 = fast_lane(element_for_T0_TYPE(w11, 28u));
out28 += placed_for_T1_TYPE(r28, 28u);
let r29 = fast_lane(element_for_T0_TYPE(w11, 29u));
out29 += placed_for_T1_TYPE(r29, 29u);
let r30 = fast_lane(element_for_T0_TYPE(w11, 30u));
out30 += placed_for_T1_TYPE(r30, 30u);
let r31 = fast_lane(element_for_T0_TYPE(w11, 31u));
out31 += placed_for_T1_TYPE(r31, 31u);
return Run(out0, out1, out2, out3, out4, out5, out6, out7, out8, out9, out10, out11, out12, out13, out14, out15, out16, out17, out18, out19, out20, out21, out22, out23, out24, out25, out26, out27, out28, out29, out30, out31);
}
@group(0) @binding(2) var<storage, read> source0: array<vec4u>;
fn source0_word(word: u32) -> u32 { return source0[word >> 2u][word & 3u]; }
fn merge_runs(old: Run, value: Run, first: i32, last: i32) -> Run { return Run(merge_word_for_T1_TYPE(old[0], value[0], first, last, 0u), merge_word_for_T1_TYPE(old[1], value[1], first, last, 1u), merge_word_for_T1_TYPE(old[2], value[2], first, last, 2u), merge_word_for_T1_TYPE(old[3], value[3], first, last, 3u), merge_word_for_T1_TYPE(old[4], value[4], first, last, 4u), merge_word_for_T1_TYPE(old[5], value[5], first, last, 5u), merge_word_for_T1_TYPE(old[6], value[6], first, last, 6u), merge_word_for_T1_TYPE(old[7], value[7], first, last, 7u), merge_word_for_T1_TYPE(old[8], value[8], first, last, 8u), merge_word_for_T1_TYPE(old[9], value[9], first, last, 9u), merge_word_for_T1_TYPE(old[10], value[10], first, last, 10u), merge_word_for_T1_TYPE(old[11], value[11], first, last, 11u), merge_word_for_T1_TYPE(old[12], value[12], first, last, 12u), merge_word_for_T1_TYPE(old[13], value[13], first, last, 13u), merge_word_for_T1_TYPE(old[14], value[14], first, last, 14u), merge_word_for_T1_TYPE(old[15], value[15], first, last, 15u), merge_word_for_T1_TYPE(old[16], value[16], first, last, 16u), merge_word_for_T1_TYPE(old[17], value[17], first, last, 17u), merge_word_for_T1_TYPE(old[18], value[18], first, last, 18u), merge_word_for_T1_TYPE(old[19], value[19], first, last, 19u), merge_word_for_T1_TYPE(old[20], value[20], first, last, 20u), merge_word_for_T1_TYPE(old[21], value[21], first, last, 21u), merge_word_for_T1_TYPE(old[22], value[22], first, last, 22u), merge_word_for_T1_TYPE(old[23], value[23], first, last, 23u), merge_word_for_T1_TYPE(old[24], value[24], first, last, 24u), merge_word_for_T1_TYPE(old[25], value[25], first, last, 25u), merge_word_for_T1_TYPE(old[26], value[26], first, last, 26u), merge_word_for_T1_TYPE(old[27], value[27], first, last, 27u), merge_word_for_T1_TYPE(old[28], value[28], first, last, 28u), merge_word_for_T1_TYPE(old[29], value[29], first, last, 29u), merge_word_for_T1_TYPE(old[30], value[30], first, last, 30u), merge_word_for_T1_TYPE(old[31], value[31], first, last, 31u)); }
alias FamilyParams = CountParams;
const LOCAL_COUNTS: u32 = 4088;
fn repeated(value: vec2u) -> Run { return Run(splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x), splat_for_T1_TYPE(value.x)); }
fn count_run(run: Run) {
count_value(run[0]);
count_value(run[1]);
count_value(run[2]);
count_value(run[3]);
count_value(run[4]);
count_value(run[5]);
count_value(run[6]);
count_value(run[7]);
count_value(run[8]);
count_value(run[9]);
count_value(run[10]);
count_value(run[11]);
count_value(run[12]);
count_value(run[13]);
count_value(run[14]);
count_value(run[15]);
count_value(run[16]);
count_value(run[17]);
count_value(run[18]);
count_value(run[19]);
count_value(run[20]);
count_value(run[21]);
count_value(run[22]);
count_value(run[23]);
count_value(run[24]);
count_value(run[25]);
count_value(run[26]);
count_value(run[27]);
count_value(run[28]);
count_value(run[29]);
count_value(run[30]);
count_value(run[31]);
}
override T0_TYPE: u32;
override T1_TYPE: u32;

// linked: CLAMP_READS CountParams Cursor Grid NO_BIN PHASED
// linked: Params SIGNED_BIT SIZE_BITS SourceParams WORKGROUP_SIZE WalkParams
// linked: address blend chunk_at complete count_main count_value
// linked: counts divide_axis divide_by element_at_bit_for_T0_TYPE element_for_T0_TYPE element_mask_for_T1_TYPE
// linked: fetch group_number is_signed_for_T0_TYPE is_signed_for_T1_TYPE is_whole lane_mask_for_T1_TYPE
// linked: local_counts locate low_bits_for_T1_TYPE merge_word_for_T1_TYPE params placed_for_T1_TYPE
// linked: quotient size_of_for_T0_TYPE size_of_for_T1_TYPE splat_for_T1_TYPE width_of_for_T0_TYPE width_of_for_T1_TYPE
