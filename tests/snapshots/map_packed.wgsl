// entry point: map_main
// override T0_TYPE = 1
// override PHASED = 0
// override IN_PLACE = 0
// override CLAMP_READS = 0

const LANES: i32 = 16;
const OUTER_AXES: i32 = 0;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 2;
alias Run = array<u32, 4>;
fn evaluate(at: Cursor, old: Run) -> Run {
let start0 = address(params.sources[0], at, false);
let w1 = start0 + 0 * params.sources[0].pixel + 0 * params.sources[0].channel + (0);
let w2 = source0[chunk_at(params.sources[0], w1, 0, false)];
let start1 = address(params.sources[1], at, false);
let w7 = start1 + 0 * params.sources[1].pixel + 0 * params.sources[1].channel + (0);
let w8 = source1[chunk_at(params.sources[1], w7, 0, false)];
let w3 = w2.x;
let w4 = w2.y;
let w5 = w2.z;
let w6 = w2.w;
let w9 = w8.x;
let w10 = w8.y;
let w11 = w8.z;
let w12 = w8.w;
let p2_0 = add_packed_for_T0_TYPE(w3, w9);
let p2_1 = add_packed_for_T0_TYPE(w4, w10);
let p2_2 = add_packed_for_T0_TYPE(w5, w11);
let p2_3 = add_packed_for_T0_TYPE(w6, w12);
let p3_0 = splat_for_T0_TYPE(params.data[0].x);
let p3_1 = splat_for_T0_TYPE(params.data[0].x);
let p3_2 = splat_for_T0_TYPE(params.data[0].x);
let p3_3 = splat_for_T0_TYPE(params.data[0].x);
let p4_0 = p2_0 ^ p3_0;
let p4_1 = p2_1 ^ p3_1;
let p4_2 = p2_2 ^ p3_2;
let p4_3 = p2_3 ^ p3_3;
return Run(p4_0, p4_1, p4_2, p4_3);
}
@group(0) @binding(2) var<storage, read> source0: array<vec4u>;
fn source0_word(word: u32) -> u32 { return source0[word >> 2u][word & 3u]; }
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

// linked: CLAMP_READS Cursor Grid IN_PLACE MapParams PHASED
// linked: Params SIZE_BITS SourceParams WORKGROUP_SIZE WalkParams add_packed_for_T0_TYPE
// linked: address blend chunk_at complete destination divide_axis
// linked: divide_by element_mask_for_T0_TYPE group_number high_bits_for_T0_TYPE is_whole lane_mask_for_T0_TYPE
// linked: line_start locate low_bits_for_T0_TYPE map_main merge_word_for_T0_TYPE params
// linked: quotient size_of_for_T0_TYPE splat_for_T0_TYPE spread_for_T0_TYPE width_of_for_T0_TYPE write_run
