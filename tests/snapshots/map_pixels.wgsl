// entry point: map_main
// override T0_TYPE = 1
// override T1_TYPE = 20
// override T2_TYPE = 4
// override PHASED = 0
// override IN_PLACE = 0
// override CLAMP_READS = 0

const LANES: i32 = 16;
const OUTER_AXES: i32 = 2;
const CHANNELS: i32 = 2;
const SOURCES: u32 = 2;
alias Run = array<u32, 12>;
fn fast_lane(v0: u32, v6: u32, v18: u32) -> array<u32, 3> {
let v1 = v0;
let v2 = params.data[0].x;
let v3 = max_i32(v1, v2);
let v4 = params.data[1].x;
let v5 = wrapping_multiply32(v3, v4);
let v7 = v6;
let v8 = params.data[2].x;
let v9 = wrapping_multiply32(v7, v8);
let v10 = params.data[3].x;
let v11 = wrapping_add32(v9, v10);
let v12 = wrapping_add32(v5, v11);
let v13 = 20u;
let v14 = shift_right32_for_T1_TYPE(v12, v13);
let v15 = saturate_i32_for_T0_TYPE(v14);
let v16 = params.data[4].x;
let v17 = wrapping_multiply32(v3, v16);
let v19 = v18;
let v20 = params.data[5].x;
let v21 = wrapping_multiply32(v19, v20);
let v22 = params.data[6].x;
let v23 = wrapping_multiply32(v7, v22);
let v24 = params.data[7].x;
let v25 = wrapping_add32(v23, v24);
let v26 = wrapping_add32(v21, v25);
let v27 = wrapping_add32(v17, v26);
let v28 = shift_right32_for_T1_TYPE(v27, v13);
let v29 = saturate_i32_for_T0_TYPE(v28);
let v30 = params.data[8].x;
let v31 = wrapping_multiply32(v3, v30);
let v32 = params.data[9].x;
let v33 = wrapping_multiply32(v19, v32);
let v34 = params.data[10].x;
let v35 = wrapping_add32(v33, v34);
let v36 = wrapping_add32(v31, v35);
let v37 = shift_right32_for_T1_TYPE(v36, v13);
let v38 = saturate_i32_for_T0_TYPE(v37);
let v39 = array<u32, 3>(v15, v29, v38);
return v39;
}
fn evaluate(at: Cursor, old: Run) -> Run {
let start0 = address(params.sources[0], at, false);
let w1 = start0 + 0 * params.sources[0].pixel + 0 * params.sources[0].channel + (0);
let w2 = source0_word(word_at(params.sources[0], w1, 0, false));
let w3 = source0_word(word_at(params.sources[0], w1, 1, false));
let w4 = source0_word(word_at(params.sources[0], w1, 2, false));
let w5 = source0_word(word_at(params.sources[0], w1, 3, false));
let w6 = source0_word(word_at(params.sources[0], w1, 4, false));
let start1 = address(params.sources[1], at, true);
let w15 = start1 + 0 * params.sources[1].pixel + 0 * params.sources[1].channel + (0);
let w16 = source0_word(word_at(params.sources[1], w15, 0, false));
let w17 = source0_word(word_at(params.sources[1], w15, 1, false));
let w18 = source0_word(word_at(params.sources[1], w15, 2, false));
let w19 = source0_word(word_at(params.sources[1], w15, 3, false));
let w20 = source0_word(word_at(params.sources[1], w15, 4, false));
let w7 = wide_funnel(w2, w3, w1);
let w8 = wide_funnel(w3, w4, w1);
let w9 = wide_funnel(w4, w5, w1);
let w10 = wide_funnel(w5, w6, w1);
let w11 = w7;
let w12 = w8;
let w13 = w9;
let w14 = w10;
let w21 = wide_funnel(w16, w17, w15);
let w22 = wide_funnel(w17, w18, w15);
let w23 = wide_funnel(w18, w19, w15);
let w24 = wide_funnel(w19, w20, w15);
let w25 = with_bytes(with_bytes(w21, 0u, w21, 1u, 1u), 2u, w21, 3u, 1u);
let w26 = with_bytes(with_bytes(w22, 0u, w22, 1u, 1u), 2u, w22, 3u, 1u);
let w27 = with_bytes(with_bytes(w23, 0u, w23, 1u, 1u), 2u, w23, 3u, 1u);
let w28 = with_bytes(with_bytes(w24, 0u, w24, 1u, 1u), 2u, w24, 3u, 1u);
let w29 = with_bytes(with_bytes(w21, 1u, w21, 0u, 1u), 3u, w21, 2u, 1u);
let w30 = with_bytes(with_bytes(w22, 1u, w22, 0u, 1u), 3u, w22, 2u, 1u);
let w31 = with_bytes(with_bytes(w23, 1u, w23, 0u, 1u), 3u, w23, 2u, 1u);
let w32 = with_bytes(with_bytes(w24, 1u, w24, 0u, 1u), 3u, w24, 2u, 1u);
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
let r0 = fast_lane(element_for_T0_TYPE(w11, 0u), element_at_bit_for_T0_TYPE(w21, 8u), element_at_bit_for_T0_TYPE(w21, 0u));
out0 += placed_for_T0_TYPE(r0[0], 0u);
out0 += placed_for_T0_TYPE(r0[1], 1u);
out0 += placed_for_T0_TYPE(r0[2], 2u);
let r1 = fast_lane(element_for_T0_TYPE(w11, 1u), element_at_bit_for_T0_TYPE(w21, 8u), element_at_bit_for_T0_TYPE(w21, 0u));
out0 += placed_for_T0_TYPE(r1[0], 3u);
out1 += placed_for_T0_TYPE(r1[1], 4u);
out1 += placed_for_T0_TYPE(r1[2], 5u);
let r2 = fast_lane(element_for_T0_TYPE(w11, 2u), element_at_bit_for_T0_TYPE(w21, 24u), element_at_bit_for_T0_TYPE(w21, 16u));
out1 += placed_for_T0_TYPE(r2[0], 6u);
out1 += placed_for_T0_TYPE(r2[1], 7u);
out2 += placed_for_T0_TYPE(r2[2], 8u);
let r3 = fast_lane(element_for_T0_TYPE(w11, 3u), element_at_bit_for_T0_TYPE(w21, 24u), element_at_bit_for_T0_TYPE(w21, 16u));
out2 += placed_for_T0_TYPE(r3[0], 9u);
out2 += placed_for_T0_TYPE(r3[1], 10u);
out2 += placed_for_T0_TYPE(r3[2], 11u);
let r4 = fast_lane(element_for_T0_TYPE(w12, 4u), element_at_bit_for_T0_TYPE(w22, 8u), element_at_bit_for_T0_TYPE(w22, 0u));
out3 += placed_for_T0_TYPE(r4[0], 12u);
out3 += placed_for_T0_TYPE(r4[1], 13u);
out3 += placed_for_T0_TYPE(r4[2], 14u);
let r5 = fast_lane(element_for_T0_TYPE(w12, 5u), element_at_bit_for_T0_TYPE(w22, 8u), element_at_bit_for_T0_TYPE(w22, 0u));
out3 += placed_for_T0_TYPE(r5[0], 15u);
out4 += placed_for_T0_TYPE(r5[1], 16u);
out4 += placed_for_T0_TYPE(r5[2], 17u);
let r6 = fast_lane(element_for_T0_TYPE(w12, 6u), element_at_bit_for_T0_TYPE(w22, 24u), element_at_bit_for_T0_TYPE(w22, 16u));
out4 += placed_for_T0_TYPE(r6[0], 18u);
out4 += placed_for_T0_TYPE(r6[1], 19u);
out5 += placed_for_T0_TYPE(r6[2], 20u);
let r7 = fast_lane(element_for_T0_TYPE(w12, 7u), element_at_bit_for_T0_TYPE(w22, 24u), element_at_bit_for_T0_TYPE(w22, 16u));
out5 += placed_for_T0_TYPE(r7[0], 21u);
out5 += placed_for_T0_TYPE(r7[1], 22u);
out5 += placed_for_T0_TYPE(r7[2], 23u);
let r8 = fast_lane(element_for_T0_TYPE(w13, 8u), element_at_bit_for_T0_TYPE(w23, 8u), element_at_bit_for_T0_TYPE(w23, 0u));
out6 += placed_for_T0_TYPE(r8[0], 24u);
out6 += placed_for_T0_TYPE(r8[1], 25u);
out6 += placed_for_T0_TYPE(r8[2], 26u);
let r9 = fast_lane(element_for_T0_TYPE(w13, 9u), element_at_bit_for_T0_TYPE(w23, 8u), element_at_bit_for_T0_TYPE(w23, 0u));
out6 += placed_for_T0_TYPE(r9[0], 27u);
out7 += placed_for_T0_TYPE(r9[1], 28u);
out7 += placed_for_T0_TYPE(r9[2], 29u);
let r10 = fast_lane(element_for_T0_TYPE(w13, 10u), element_at_bit_for_T0_TYPE(w23, 24u), element_at_bit_for_T0_TYPE(w23, 16u));
out7 += placed_for_T0_TYPE(r10[0], 30u);
out7 += placed_for_T0_TYPE(r10[1], 31u);
out8 += placed_for_T0_TYPE(r10[2], 32u);
let r11 = fast_lane(element_for_T0_TYPE(w13, 11u), element_at_bit_for_T0_TYPE(w23, 24u), element_at_bit_for_T0_TYPE(w23, 16u));
out8 += placed_for_T0_TYPE(r11[0], 33u);
out8 += placed_for_T0_TYPE(r11[1], 34u);
out8 += placed_for_T0_TYPE(r11[2], 35u);
let r12 = fast_lane(element_for_T0_TYPE(w14, 12u), element_at_bit_for_T0_TYPE(w24, 8u), element_at_bit_for_T0_TYPE(w24, 0u));
out9 += placed_for_T0_TYPE(r12[0], 36u);
out9 += placed_for_T0_TYPE(r12[1], 37u);
out9 += placed_for_T0_TYPE(r12[2], 38u);
let r13 = fast_lane(element_for_T0_TYPE(w14, 13u), element_at_bit_for_T0_TYPE(w24, 8u), element_at_bit_for_T0_TYPE(w24, 0u));
out9 += placed_for_T0_TYPE(r13[0], 39u);
out10 += placed_for_T0_TYPE(r13[1], 40u);
out10 += placed_for_T0_TYPE(r13[2], 41u);
let r14 = fast_lane(element_for_T0_TYPE(w14, 14u), element_at_bit_for_T0_TYPE(w24, 24u), element_at_bit_for_T0_TYPE(w24, 16u));
out10 += placed_for_T0_TYPE(r14[0], 42u);
out10 += placed_for_T0_TYPE(r14[1], 43u);
out11 += placed_for_T0_TYPE(r14[2], 44u);
let r15 = fast_lane(element_for_T0_TYPE(w14, 15u), element_at_bit_for_T0_TYPE(w24, 24u), element_at_bit_for_T0_TYPE(w24, 16u));
out11 += placed_for_T0_TYPE(r15[0], 45u);
out11 += placed_for_T0_TYPE(r15[1], 46u);
out11 += placed_for_T0_TYPE(r15[2], 47u);
return Run(out0, out1, out2, out3, out4, out5, out6, out7, out8, out9, out10, out11);
}
@group(0) @binding(2) var<storage, read> source0: array<u32>;
fn source0_word(word: u32) -> u32 { return source0[word]; }
fn merge_runs(old: Run, value: Run, first: i32, last: i32) -> Run { return Run(merge_bytes(old[0], value[0], first * 3 - 0, last * 3 - 0), merge_bytes(old[1], value[1], first * 3 - 4, last * 3 - 4), merge_bytes(old[2], value[2], first * 3 - 8, last * 3 - 8), merge_bytes(old[3], value[3], first * 3 - 12, last * 3 - 12), merge_bytes(old[4], value[4], first * 3 - 16, last * 3 - 16), merge_bytes(old[5], value[5], first * 3 - 20, last * 3 - 20), merge_bytes(old[6], value[6], first * 3 - 24, last * 3 - 24), merge_bytes(old[7], value[7], first * 3 - 28, last * 3 - 28), merge_bytes(old[8], value[8], first * 3 - 32, last * 3 - 32), merge_bytes(old[9], value[9], first * 3 - 36, last * 3 - 36), merge_bytes(old[10], value[10], first * 3 - 40, last * 3 - 40), merge_bytes(old[11], value[11], first * 3 - 44, last * 3 - 44)); }
alias FamilyParams = MapParams;
const GROUP: i32 = 3;
const RUN_CHUNKS: i32 = 3;
alias Chunk = vec4u;
const CHUNK_BYTES: u32 = 16;
fn old_run(chunk: i32) -> Run {
let old0 = old_chunk(chunk + 0);
let old1 = old_chunk(chunk + 1);
let old2 = old_chunk(chunk + 2);
return Run(old0[0], old0[1], old0[2], old0[3], old1[0], old1[1], old1[2], old1[3], old2[0], old2[1], old2[2], old2[3]);
}
fn store_run(run: Run, chunk: i32, thread: u32) {
own_place = chunk;
staged_chunks[thread * 3u + 0u] = Chunk(run[0], run[1], run[2], run[3]);
staged_chunks[thread * 3u + 1u] = Chunk(run[4], run[5], run[6], run[7]);
staged_chunks[thread * 3u + 2u] = Chunk(run[8], run[9], run[10], run[11]);
}
fn end_turn(thread: u32) {
publish_place(thread);
store_staged(thread + 0u * WORKGROUP_SIZE);
store_staged(thread + 1u * WORKGROUP_SIZE);
store_staged(thread + 2u * WORKGROUP_SIZE);
workgroupBarrier();
}
fn prepare_workgroup(thread: u32) {
}
override T0_TYPE: u32;
override T1_TYPE: u32;
override T2_TYPE: u32;

// linked: CLAMP_READS Cursor Grid IN_PLACE MapParams NO_PLACE
// linked: PHASED Params SIGN SIGNED_BIT SIZE_BITS SourceParams
// linked: WORKGROUP_SIZE WalkParams address blend complete destination
// linked: destination_chunks divide_axis divide_by element_at_bit_for_T0_TYPE element_for_T0_TYPE element_mask_for_T0_TYPE
// linked: group_number highest_for_T0_TYPE is_signed_for_T0_TYPE is_signed_for_T1_TYPE is_whole line_start
// linked: locate lowest_for_T0_TYPE map_main max_i32 merge_bytes old_chunk
// linked: own_place params placed_for_T0_TYPE publish_place quotient saturate_i32_for_T0_TYPE
// linked: shift_right32_for_T1_TYPE size_of_for_T0_TYPE staged_chunks staged_places store_staged wide_funnel
// linked: width_of_for_T0_TYPE with_bytes word_at wrapping_add32 wrapping_multiply32 write_run
