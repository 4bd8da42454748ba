// entry point: map_main
// override T0_TYPE = 20
// override T1_TYPE = 24
// override T2_TYPE = 36
// override PHASED = 0
// override IN_PLACE = 0
// override CLAMP_READS = 0

const LANES: i32 = 4;
const OUTER_AXES: i32 = 1;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 3;
alias Run = array<u32, 4>;
fn look_up0(wanted: vec2u) -> u32 {
let entry = entry_at_for_T2_TYPE(params.sources[2], wanted);
return select(u32(), element_at_bit_for_T2_TYPE(source0_word(entry.word), entry.bit), entry.found);
}
fn fast_lane(v0: u32, v1: vec2u) -> u32 {
let v2 = saturate_i64_for_T0_TYPE(v1);
let v3 = params.data[0].x;
let v4 = wrapping_multiply32(v2, v3);
let v5 = wrapping_add32(v0, v4);
let v6 = look_up0(widen_for_T0_TYPE(v5));
return v6;
}
fn evaluate(at: Cursor, old: Run) -> Run {
let start1 = address(params.sources[1], at, false);
let w5 = start1 + 0 * params.sources[1].pixel + 0 * params.sources[1].channel + (0);
let w6 = params_data_word(word_at(params.sources[1], w5, 0, true));
let w7 = params_data_word(word_at(params.sources[1], w5, 1, true));
let w1 = position(params.sources[0], at, false, 0);
let w2 = position(params.sources[0], at, false, 1);
let w3 = position(params.sources[0], at, false, 2);
let w4 = position(params.sources[0], at, false, 3);
let w8 = w6;
let w9 = w7;
let w10 = w6;
let w11 = w7;
let w12 = w6;
let w13 = w7;
let w14 = w6;
let w15 = w7;
var out0 = 0u;
var out1 = 0u;
var out2 = 0u;
var out3 = 0u;
let r0 = fast_lane(element_for_T0_TYPE(w1.x, 0u), vec2u(w8, w9));
out0 += placed_for_T2_TYPE(r0, 0u);
let r1 = fast_lane(element_for_T0_TYPE(w2.x, 1u), vec2u(w10, w11));
out1 += placed_for_T2_TYPE(r1, 1u);
let r2 = fast_lane(element_for_T0_TYPE(w3.x, 2u), vec2u(w12, w13));
out2 += placed_for_T2_TYPE(r2, 2u);
let r3 = fast_lane(element_for_T0_TYPE(w4.x, 3u), vec2u(w14, w15));
out3 += placed_for_T2_TYPE(r3, 3u);
return Run(out0, out1, out2, out3);
}
@group(0) @binding(2) var<storage, read> source0: array<u32>;
fn source0_word(word: u32) -> u32 { return source0[word]; }
fn merge_runs(old: Run, value: Run, first: i32, last: i32) -> Run { return Run(merge_word_for_T2_TYPE(old[0], value[0], first, last, 0u), merge_word_for_T2_TYPE(old[1], value[1], first, last, 1u), merge_word_for_T2_TYPE(old[2], value[2], first, last, 2u), merge_word_for_T2_TYPE(old[3], value[3], first, last, 3u)); }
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
override T2_TYPE: u32;

// linked: CLAMP_READS Cursor Entry Grid IN_PLACE MapParams
// linked: PHASED Params SIGN SIGNED_BIT SIZE_BITS SourceParams
// linked: WORKGROUP_SIZE WalkParams add64 address blend complete
// linked: destination divide_axis divide_by element_at_bit_for_T0_TYPE element_at_bit_for_T2_TYPE element_for_T0_TYPE
// linked: element_mask_for_T0_TYPE element_mask_for_T2_TYPE entry_at_for_T2_TYPE group_number highest_for_T0_TYPE is_signed_for_T0_TYPE
// linked: is_signed_for_T2_TYPE is_whole lane_address lane_mask_for_T2_TYPE line_start locate
// linked: lowest_for_T0_TYPE map_main merge_word_for_T2_TYPE params params_data_word placed_for_T2_TYPE
// linked: position quotient saturate_i32_for_T0_TYPE saturate_i64_for_T0_TYPE sign_extend size_of_for_T0_TYPE
// linked: size_of_for_T2_TYPE widen_for_T0_TYPE width_of_for_T0_TYPE width_of_for_T2_TYPE word_at wrapping_add32
// linked: wrapping_multiply32 write_run
