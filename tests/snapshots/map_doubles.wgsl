// entry point: map_main
// override T0_TYPE = 40
// override PHASED = 0
// override IN_PLACE = 0
// override CLAMP_READS = 0

const LANES: i32 = 2;
const OUTER_AXES: i32 = 0;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 1;
alias Run = array<u32, 4>;
fn fast_lane(v0: vec2u) -> vec2u {
let v1 = params.data[0].xy;
let v2 = native_add_f64(v0, v1);
let v3 = canonical_f64(native_sqrt_f64(fence_f64(v2)));
return v3;
}
fn evaluate(at: Cursor, old: Run) -> Run {
let start0 = address(params.sources[0], at, false);
let w1 = start0 + 0 * params.sources[0].pixel + 0 * params.sources[0].channel + (0);
let w2 = source0[chunk_at(params.sources[0], w1, 0, false)];
let w3 = w2.x;
let w4 = w2.y;
let w5 = w2.z;
let w6 = w2.w;
var out0 = 0u;
var out1 = 0u;
var out2 = 0u;
var out3 = 0u;
let r0 = fast_lane(vec2u(w3, w4));
out0 = r0.x; out1 = r0.y;
let r1 = fast_lane(vec2u(w5, w6));
out2 = r1.x; out3 = r1.y;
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

// linked: CLAMP_READS Cursor Grid INFINITY_F64 IN_PLACE MapParams
// linked: NAN_F64 PHASED Params SIGN SIZE_BITS SourceParams
// linked: WORKGROUP_SIZE WalkParams address as_f64 bits_of_f64 blend
// linked: canonical_f64 chunk_at complete destination divide_axis divide_by
// linked: fence fence_f64 group_number is_nan_f64 is_whole lane_mask_for_T0_TYPE
// linked: line_start locate map_main merge_word_for_T0_TYPE native_add_f64 native_sqrt_f64
// linked: params quotient size_of_for_T0_TYPE write_run
