// entry point: sweep_main
// override T0_TYPE = 20
// override T1_TYPE = 24
// override T2_TYPE = 1
// override T3_TYPE = 4
// override CLAMP_READS = 0
// override EARLY_LANE_BYTES = 0

const LANES: i32 = 4;
const OUTER_AXES: i32 = 1;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 4;
alias Run = array<u32, 3>;
fn sample0_find_rows(v0: vec2u, v1: u32) -> array<vec2u, 4> {
let v2 = v0[0];
let v3 = v0[1];
let v4 = 1u;
let v5 = shift_right32_for_T0_TYPE(v2, v4);
let v6 = params.data[1].x;
let v7 = wrapping_add32(v2, v6);
let v8 = 1u;
let v9 = shift_right32_for_T0_TYPE(v7, v8);
let v10 = params.data[2].x;
let v11 = v3 & v10;
let v12 = 16u;
let v13 = shift_right32_for_T0_TYPE(v3, v12);
return array<vec2u, 4>(vec2u(v5), vec2u(v9), vec2u(v11), vec2u(v13));
}
fn sample0_combine_rows(v0: u32, v1: u32, v2: u32, v3: u32) -> array<vec2u, 1> {
let v4 = 6u;
let v5 = shift_left32(v2, v4);
let v6 = wrapping_multiply32(v0, v5);
let v7 = 6u;
let v8 = shift_left32(v3, v7);
let v9 = wrapping_multiply32(v1, v8);
let v10 = params.data[3].x;
let v11 = wrapping_add32(v6, v10);
let v12 = params.data[4].x;
let v13 = v11 & v12;
let v14 = wrapping_add32(v13, v9);
let v15 = element_for_T2_TYPE(v14, 3u);
return array<vec2u, 1>(vec2u(v15));
}
fn sample0_find_columns(v0: vec2u, v1: u32) -> array<vec2u, 4> {
let v2 = v0[0];
let v3 = v0[1];
let v4 = params.data[5].x;
let v5 = wrapping_add32(v2, v4);
let v6 = params.data[6].x;
let v7 = v3 & v6;
let v8 = 16u;
let v9 = shift_right32_for_T0_TYPE(v3, v8);
return array<vec2u, 4>(vec2u(v2), vec2u(v5), vec2u(v7), vec2u(v9));
}
fn sample0_combine_columns(v0: u32, v1: u32, v2: u32, v3: u32) -> array<vec2u, 1> {
let v4 = v0;
let v5 = wrapping_multiply32(v4, v2);
let v6 = v1;
let v7 = wrapping_multiply32(v6, v3);
let v8 = wrapping_add32(v5, v7);
let v9 = 4u;
let v10 = shift_right32_for_T0_TYPE(v8, v9);
return array<vec2u, 1>(vec2u(v10));
}
fn sample0_pixel(v0: u32, v1: u32, v2: u32) -> array<vec2u, 3> {
return array<vec2u, 3>(vec2u(v0), vec2u(v1), vec2u(v2));
}
fn sample0_line(image: u32, channel: u32, wanted: u32, row: u32, x: vec2u, first: array<vec2u, 4>, extras: Run) -> Run {
let start0 = row_address(params.sources[3], image, channel, row, false);
let found = first;
let address0_0 = start0 + column_address(params.sources[3], found[0].x, false);
let word0_0_0 = source2_word(tap_word(params.sources[3], address0_0, 0u));
let word0_0_1 = source2_word(tap_word(params.sources[3], address0_0, 1u));
let word0_0_2 = source2_word(tap_word(params.sources[3], address0_0, 2u));
let bytes0_0_0 = wide_funnel(word0_0_0, word0_0_1, address0_0);
let bytes0_0_1 = wide_funnel(word0_0_1, word0_0_2, address0_0);
let tap0 = sample0_pixel(element_for_T2_TYPE(bytes0_0_0, 0u), element_for_T2_TYPE(bytes0_0_0, 1u), element_for_T2_TYPE(bytes0_0_0, 2u));
let tap1 = sample0_pixel(element_for_T2_TYPE(bytes0_0_0, 3u), element_for_T2_TYPE(bytes0_0_1, 4u), element_for_T2_TYPE(bytes0_0_1, 5u));
let total0 = sample0_combine_columns(tap0[0].x, tap1[0].x, found[2].x, found[3].x)[0].x;
let total1 = sample0_combine_columns(tap0[1].x, tap1[1].x, found[2].x, found[3].x)[0].x;
let total2 = sample0_combine_columns(tap0[2].x, tap1[2].x, found[2].x, found[3].x)[0].x;
return Run(total0, total1, total2);
}
fn sample0(image: u32, channel: u32, y: vec2u, x: vec2u, extras: Run) -> Run {
var pixel: Run;
let first = sample0_find_rows(y, 0u);
let across = sample0_find_columns(x, 0u);
let found = first;
let line0 = sample0_line(image, 0u, 0u, found[0].x, x, across, extras);
let line1 = sample0_line(image, 0u, 0u, found[1].x, x, across, extras);
let total0 = sample0_combine_rows(line0[0], line1[0], found[2].x, found[3].x)[0].x;
let total1 = sample0_combine_rows(line0[1], line1[1], found[2].x, found[3].x)[0].x;
let total2 = sample0_combine_rows(line0[2], line1[2], found[2].x, found[3].x)[0].x;
pixel[0] = total0;
pixel[1] = total1;
pixel[2] = total2;
return pixel;
}
var<private> sample0_columns: array<array<vec2u, 4>, 4>;
var<private> sample0_plane: vec2u;
var<private> sample0_rows: array<u32, 2>;
var<private> sample0_lines: array<array<Run, 2>, 4>;
var<private> sample0_own_lines: array<Run, 2>;
fn sample0_descend(y: vec2u) {
let image = sample0_plane.x;
let channel = sample0_plane.y;
let found = sample0_find_rows(y, 0u);
if found[0].x != sample0_rows[0] {
if found[0].x == sample0_rows[1] {
sample0_lines[0][0] = sample0_lines[0][1];
sample0_lines[1][0] = sample0_lines[1][1];
sample0_lines[2][0] = sample0_lines[2][1];
sample0_lines[3][0] = sample0_lines[3][1];
} else
{
sample0_lines[0][0] = sample0_line(image, channel, 0u, found[0].x, vec2u(), sample0_columns[0], Run());
sample0_lines[1][0] = sample0_line(image, channel, 0u, found[0].x, vec2u(), sample0_columns[1], Run());
sample0_lines[2][0] = sample0_line(image, channel, 0u, found[0].x, vec2u(), sample0_columns[2], Run());
sample0_lines[3][0] = sample0_line(image, channel, 0u, found[0].x, vec2u(), sample0_columns[3], Run());
}
sample0_rows[0] = found[0].x;
}
if found[1].x != sample0_rows[1] {
if found[1].x == sample0_rows[0] {
sample0_lines[0][1] = sample0_lines[0][0];
sample0_lines[1][1] = sample0_lines[1][0];
sample0_lines[2][1] = sample0_lines[2][0];
sample0_lines[3][1] = sample0_lines[3][0];
} else
{
sample0_lines[0][1] = sample0_line(image, channel, 0u, found[1].x, vec2u(), sample0_columns[0], Run());
sample0_lines[1][1] = sample0_line(image, channel, 0u, found[1].x, vec2u(), sample0_columns[1], Run());
sample0_lines[2][1] = sample0_line(image, channel, 0u, found[1].x, vec2u(), sample0_columns[2], Run());
sample0_lines[3][1] = sample0_line(image, channel, 0u, found[1].x, vec2u(), sample0_columns[3], Run());
}
sample0_rows[1] = found[1].x;
}
}
fn kept_sample0(y: vec2u) -> Run {
let found = sample0_find_rows(y, 0u);
return Run(sample0_combine_rows(sample0_own_lines[0][0], sample0_own_lines[1][0], found[2].x, found[3].x)[0].x, sample0_combine_rows(sample0_own_lines[0][1], sample0_own_lines[1][1], found[2].x, found[3].x)[0].x, sample0_combine_rows(sample0_own_lines[0][2], sample0_own_lines[1][2], found[2].x, found[3].x)[0].x);
}
var<private> sample0_ahead: array<u32, 2>;
fn sample0_fetch(y: vec2u) {
let image = sample0_plane.x;
let channel = sample0_plane.y;
let found = sample0_find_rows(y, 0u);
use_fetched(sample0_ahead[0]);
sample0_ahead[0] = source2_word(tap_word(params.sources[3], row_address(params.sources[3], image, channel, found[0].x, false) + column_address(params.sources[3], sample0_columns[0][0].x, false), 0u));
use_fetched(sample0_ahead[1]);
sample0_ahead[1] = source2_word(tap_word(params.sources[3], row_address(params.sources[3], image, channel, found[1].x, false) + column_address(params.sources[3], sample0_columns[0][0].x, false), 0u));
}
fn fast_lane(v0: u32, v1: vec2u, v2: vec2u) -> Run {
let v3 = params.data[0].x;
let v4 = Run(v3, v3, v3);
let v5 = kept_sample0(v1);
let v6 = v5[0];
let v7 = v5[1];
let v8 = v5[2];
let v9 = Run(v6, v7, v8);
return v9;
}
fn evaluate(at: Cursor, old: Run) -> Run {
let start1 = address(params.sources[1], at, false);
let w5 = start1 + 0 * params.sources[1].pixel + 0 * params.sources[1].channel + (0);
let w6 = source0_word(word_at(params.sources[1], w5, 0, false));
let w7 = source0_word(word_at(params.sources[1], w5, 1, false));
let start2 = address(params.sources[2], at, false);
let w16 = start2 + 0 * params.sources[2].pixel + 0 * params.sources[2].channel + (0);
let w17 = source1[chunk_at(params.sources[2], w16, 0, false)];
let w18 = source1[chunk_at(params.sources[2], w16, 1, false)];
let w1 = position(params.sources[0], at, false, 0);
let w2 = position(params.sources[0], at, false, 0);
let w3 = position(params.sources[0], at, false, 0);
let w4 = position(params.sources[0], at, false, 0);
let w8 = w6;
let w9 = w7;
let w10 = w6;
let w11 = w7;
let w12 = w6;
let w13 = w7;
let w14 = w6;
let w15 = w7;
let w19 = w17.x;
let w20 = w17.y;
let w21 = w17.z;
let w22 = w17.w;
let w23 = w18.x;
let w24 = w18.y;
let w25 = w18.z;
let w26 = w18.w;
sample0_descend(vec2u(w8, w9));
var out0 = 0u;
var out1 = 0u;
var out2 = 0u;
sample0_own_lines = sample0_lines[0];
let r0 = fast_lane(element_for_T0_TYPE(w1.x, 0u), vec2u(w8, w9), vec2u(w19, w20));
out0 += placed_for_T2_TYPE(r0[0], 0u);
out0 += placed_for_T2_TYPE(r0[1], 1u);
out0 += placed_for_T2_TYPE(r0[2], 2u);
sample0_own_lines = sample0_lines[1];
let r1 = fast_lane(element_for_T0_TYPE(w2.x, 1u), vec2u(w10, w11), vec2u(w21, w22));
out0 += placed_for_T2_TYPE(r1[0], 3u);
out1 += placed_for_T2_TYPE(r1[1], 4u);
out1 += placed_for_T2_TYPE(r1[2], 5u);
sample0_own_lines = sample0_lines[2];
let r2 = fast_lane(element_for_T0_TYPE(w3.x, 2u), vec2u(w12, w13), vec2u(w23, w24));
out1 += placed_for_T2_TYPE(r2[0], 6u);
out1 += placed_for_T2_TYPE(r2[1], 7u);
out2 += placed_for_T2_TYPE(r2[2], 8u);
sample0_own_lines = sample0_lines[3];
let r3 = fast_lane(element_for_T0_TYPE(w4.x, 3u), vec2u(w14, w15), vec2u(w25, w26));
out2 += placed_for_T2_TYPE(r3[0], 9u);
out2 += placed_for_T2_TYPE(r3[1], 10u);
out2 += placed_for_T2_TYPE(r3[2], 11u);
return Run(out0, out1, out2);
}
@group(0) @binding(2) var<storage, read> source0: array<u32>;
fn source0_word(word: u32) -> u32 { return source0[word]; }
@group(0) @binding(3) var<storage, read> source1: array<vec4u>;
fn source1_word(word: u32) -> u32 { return source1[word >> 2u][word & 3u]; }
@group(0) @binding(4) var<storage, read> source2: array<u32>;
fn source2_word(word: u32) -> u32 { return source2[word]; }
fn start_sweep(at: Cursor) {
let start1 = address(params.sources[1], at, false);
let w5 = start1 + 0 * params.sources[1].pixel + 0 * params.sources[1].channel + (0);
let w6 = source0_word(word_at(params.sources[1], w5, 0, false));
let w7 = source0_word(word_at(params.sources[1], w5, 1, false));
let start2 = address(params.sources[2], at, false);
let w16 = start2 + 0 * params.sources[2].pixel + 0 * params.sources[2].channel + (0);
let w17 = source1[chunk_at(params.sources[2], w16, 0, false)];
let w18 = source1[chunk_at(params.sources[2], w16, 1, false)];
let w1 = position(params.sources[0], at, false, 0);
let w2 = position(params.sources[0], at, false, 0);
let w3 = position(params.sources[0], at, false, 0);
let w4 = position(params.sources[0], at, false, 0);
let w8 = w6;
let w9 = w7;
let w10 = w6;
let w11 = w7;
let w12 = w6;
let w13 = w7;
let w14 = w6;
let w15 = w7;
let w19 = w17.x;
let w20 = w17.y;
let w21 = w17.z;
let w22 = w17.w;
let w23 = w18.x;
let w24 = w18.y;
let w25 = w18.z;
let w26 = w18.w;
sample0_columns[0] = sample0_find_columns(vec2u(w19, w20), 0u);
sample0_columns[1] = sample0_find_columns(vec2u(w21, w22), 0u);
sample0_columns[2] = sample0_find_columns(vec2u(w23, w24), 0u);
sample0_columns[3] = sample0_find_columns(vec2u(w25, w26), 0u);
sample0_plane = vec2u(element_for_T0_TYPE(w1.x, 0u), element_for_T0_TYPE(w1.x, 0u));
sample0_rows[0] = NO_ROW;
sample0_rows[1] = NO_ROW;
}
fn fetch_ahead(at: Cursor) {
let start1 = address(params.sources[1], at, false);
let w5 = start1 + 0 * params.sources[1].pixel + 0 * params.sources[1].channel + (0);
let w6 = source0_word(word_at(params.sources[1], w5, 0, false));
let w7 = source0_word(word_at(params.sources[1], w5, 1, false));
let start2 = address(params.sources[2], at, false);
let w16 = start2 + 0 * params.sources[2].pixel + 0 * params.sources[2].channel + (0);
let w17 = source1[chunk_at(params.sources[2], w16, 0, false)];
let w18 = source1[chunk_at(params.sources[2], w16, 1, false)];
let w1 = position(params.sources[0], at, false, 0);
let w2 = position(params.sources[0], at, false, 0);
let w3 = position(params.sources[0], at, false, 0);
let w4 = position(params.sources[0], at, false, 0);
let w8 = w6;
let w9 = w7;
let w10 = w6;
let w11 = w7;
let w12 = w6;
let w13 = w7;
let w14 = w6;
let w15 = w7;
let w19 = w17.x;
let w20 = w17.y;
let w21 = w17.z;
let w22 = w17.w;
let w23 = w18.x;
let w24 = w18.y;
let w25 = w18.z;
let w26 = w18.w;
sample0_fetch(vec2u(w8, w9));
}
alias FamilyParams = SweepParams;
const ADVANCE: i32 = 4;
fn prepare_workgroup(thread: u32) {
}
fn store_swept(run: Run, next: u32, first_start: i32, along: i32) {
let byte = along * 3;
{
let start = in_plane(first_start, 0);
let chunk = chunk_of_row(start, byte);
destination[chunk + 0u] = Chunk(run[0]);
destination[chunk + 1u] = Chunk(run[1]);
destination[chunk + 2u] = Chunk(run[2]);
}
}
const CHUNK_BYTES: u32 = 4;
alias Chunk = u32;
override T0_TYPE: u32;
override T1_TYPE: u32;
override T2_TYPE: u32;
override T3_TYPE: u32;

// linked: CLAMP_READS Cursor EARLY_LANE_BYTES Grid NO_ROW Params
// linked: SIGNED_BIT SIZE_BITS SWEPT_AXIS SourceParams SweepParams WORKGROUP_SIZE
// linked: WalkParams add64 address at_row block_of chunk_at
// linked: chunk_of_row column_address destination divide_by element_at_bit_for_T0_TYPE element_at_bit_for_T2_TYPE
// linked: element_for_T0_TYPE element_for_T2_TYPE element_mask_for_T2_TYPE fence fetched first_cursor
// linked: group_number in_plane is_signed_for_T0_TYPE is_signed_for_T2_TYPE lane_address leading_index
// linked: params placed_for_T2_TYPE position row_address row_start shift_left32
// linked: shift_right32_for_T0_TYPE sign_extend size_of_for_T0_TYPE size_of_for_T2_TYPE started_early sweep_main
// linked: tap_word use_fetched wide_funnel width_of_for_T0_TYPE width_of_for_T2_TYPE word_at
// linked: wrapping_add32 wrapping_multiply32
