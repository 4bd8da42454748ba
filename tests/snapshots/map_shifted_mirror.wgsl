// entry point: map_main
// override T0_TYPE = 1
// override PHASED = 1
// override IN_PLACE = 0
// override CLAMP_READS = 0

const LANES: i32 = 16;
const OUTER_AXES: i32 = 1;
const CHANNELS: i32 = 3;
const SOURCES: u32 = 2;
alias Run = array<u32, 4>;
fn evaluate(at: Cursor, old: Run) -> Run {
let lanes0 = range_lanes(params.sources[0], at, false);
let w1 = lane_mask_for_T0_TYPE(lanes0, 0u);
let w2 = lane_mask_for_T0_TYPE(lanes0, 1u);
let w3 = lane_mask_for_T0_TYPE(lanes0, 2u);
let w4 = lane_mask_for_T0_TYPE(lanes0, 3u);
let start1 = address(params.sources[1], at, true);
let w5 = start1 + 0 * params.sources[1].pixel + 0 * params.sources[1].channel + (-15);
var w6: u32; if lanes0 != 0u { w6 = source0_word(word_at(params.sources[1], w5, 0, false)); }
var w7: u32; if lanes0 != 0u { w7 = source0_word(word_at(params.sources[1], w5, 1, false)); }
var w8: u32; if lanes0 != 0u { w8 = source0_word(word_at(params.sources[1], w5, 2, false)); }
var w9: u32; if lanes0 != 0u { w9 = source0_word(word_at(params.sources[1], w5, 3, false)); }
var w10: u32; if lanes0 != 0u { w10 = source0_word(word_at(params.sources[1], w5, 4, false)); }
var w11: u32; if lanes0 != 0u { w11 = source0_word(word_at(params.sources[1], w5, 5, false)); }
let w12 = wide_funnel(w6, w7, w5);
let w13 = wide_funnel(w7, w8, w5);
let w14 = wide_funnel(w8, w9, w5);
let w15 = wide_funnel(w9, w10, w5);
let w16 = wide_funnel(w10, w11, w5);
let w17 = with_bytes(with_bytes(with_bytes(w15, 0u, w15, 3u, 1u), 1u, w16, 0u, 2u), 3u, w15, 0u, 1u);
let w18 = with_bytes(with_bytes(w14, 0u, w15, 1u, 2u), 2u, w14, 1u, 2u);
let w19 = with_bytes(with_bytes(with_bytes(w14, 0u, w14, 3u, 1u), 1u, w13, 2u, 2u), 3u, w14, 0u, 1u);
let w20 = with_bytes(with_bytes(with_bytes(w12, 0u, w12, 3u, 1u), 1u, w13, 0u, 2u), 3u, w12, 0u, 1u);
let w21 = with_bytes(0u, 0u, w12, 1u, 2u);
let w22 = wide_funnel(w17, w18, at.phase * 1);
let w23 = wide_funnel(w18, w19, at.phase * 1);
let w24 = wide_funnel(w19, w20, at.phase * 1);
let w25 = wide_funnel(w20, w21, at.phase * 1);
let p2_0 = splat_for_T0_TYPE(params.data[0].x);
let p2_1 = splat_for_T0_TYPE(params.data[0].x);
let p2_2 = splat_for_T0_TYPE(params.data[0].x);
let p2_3 = splat_for_T0_TYPE(params.data[0].x);
let p3_0 = blend(w1, w22, p2_0);
let p3_1 = blend(w2, w23, p2_1);
let p3_2 = blend(w3, w24, p2_2);
let p3_3 = blend(w4, w25, p2_3);
return Run(p3_0, p3_1, p3_2, p3_3);
}
@group(0) @binding(2) var<storage, read> source0: array<u32>;
fn source0_word(word: u32) -> u32 { return source0[word]; }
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

// linked: ALL_LANES CLAMP_READS Cursor Grid IN_PLACE MapParams
// linked: PHASED Params SIGNED_BIT SIZE_BITS SourceParams WORKGROUP_SIZE
// linked: WalkParams address blend complete destination divide_axis
// linked: divide_by element_mask element_mask_for_T0_TYPE group_number highest is_signed
// linked: is_whole lane_address lane_mask_for_T0_TYPE line_start locate low_bits_for_T0_TYPE
// linked: lowest map_main merge_word_for_T0_TYPE params quotient range_lanes
// linked: size_of size_of_for_T0_TYPE splat_for_T0_TYPE wide_funnel width_of width_of_for_T0_TYPE
// linked: with_bytes word_at write_run
