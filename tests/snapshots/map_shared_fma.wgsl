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
let v4 = params.data[1].xy;
let v6 = params.data[2].xy;
let v9 = params.data[3].xy;
let v11 = params.data[4].xy;
let v14 = params.data[5].xy;
let v16 = params.data[6].xy;
let v19 = params.data[7].xy;
let v21 = params.data[8].xy;
var slot2_0: vec2u;
var result2: vec2u;
for (var number = 0u; number < fence(9u); number++) {
var operands: Operands_f64;
if number < 4u {
if number < 2u {
if number < 1u {
operands = operands_of_subtract_f64(v0, v1);
} else {
let v2 = result2;
operands = operands_of_multiply_f64(v2, v2);
slot2_0 = vec2u(v2);
}
} else {
if number < 3u {
let v3 = result2;
let v5 = select(v4, v3, less_f64(v4, v3));
operands = operands_of_add_f64(v5, v6);
} else {
let v2 = slot2_0;
let v7 = result2;
operands = operands_of_multiply_f64(v7, v2);
}
}
} else {
if number < 6u {
if number < 5u {
let v8 = result2;
let v10 = select(v9, v8, less_f64(v9, v8));
operands = operands_of_add_f64(v10, v11);
} else {
let v2 = slot2_0;
let v12 = result2;
operands = operands_of_multiply_f64(v12, v2);
}
} else {
if number < 7u {
let v13 = result2;
let v15 = select(v14, v13, less_f64(v14, v13));
operands = operands_of_add_f64(v15, v16);
} else {
if number < 8u {
let v2 = slot2_0;
let v17 = result2;
operands = operands_of_multiply_f64(v17, v2);
} else {
let v18 = result2;
let v20 = select(v19, v18, less_f64(v19, v18));
operands = operands_of_add_f64(v20, v21);
}
}
}
}
result2 = shared_fma_f64(operands);
}
let v22 = result2;
return v22;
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
for (var lane = at.first; lane < at.last; lane++) {
let r = fast_lane(vec2u(select(w3, w5, lane >= 1), select(w4, w6, lane >= 1)));
out0 = select(out0, r[0], u32(lane * 1 + 0) == 0u);
out1 = select(out1, r[1], u32(lane * 1 + 0) == 0u);
out2 = select(out2, r[0], u32(lane * 1 + 0) == 1u);
out3 = select(out3, r[1], u32(lane * 1 + 0) == 1u);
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

// linked: BIAS_F64 CLAMP_READS Cursor FINITE Grid INFINITE
// linked: INFINITY_F64 IN_PLACE MINUS_ZERO_F64 MapParams NAN NAN_F64
// linked: ONE_F64 Operands_f64 PHASED Params Real SIGN
// linked: SIZE_BITS SourceParams WORKGROUP_SIZE WalkParams ZERO add128
// linked: add64 add_real add_special address blend chunk_at
// linked: complete destination divide_axis divide_by f64_of_real fence
// linked: fma_real64 group_number is_nan_f64 is_smaller is_whole is_zero64
// linked: lane_mask_for_T0_TYPE leading_zeros64 less_f64 less_i64 less_u64 line_start
// linked: locate map_main merge_word_for_T0_TYPE multiply64 multiply_real multiply_words
// linked: negate128 negate_if negated normalised normalised128 operands_of_add_f64
// linked: operands_of_multiply_f64 operands_of_subtract_f64 ordered_f64 params product_kind quotient
// linked: rank_f64 real_of_f64 round_off shared_fma_f64 shift_left64 shift_right64
// linked: shift_sticky shift_sticky128 size_of_for_T0_TYPE special subtract64 subtract_real
// linked: write_run
