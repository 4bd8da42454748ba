// entry point: sweep_main
// override T0_TYPE = 20
// override T1_TYPE = 4
// override T2_TYPE = 36
// override T3_TYPE = 1
// override T4_TYPE = 24
// override CLAMP_READS = 0
// override FUSED_FMA = 1
// override EARLY_LANE_BYTES = 3

const LANES: i32 = 4;
const OUTER_AXES: i32 = 1;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 4;
alias Run = array<u32, 3>;
fn sample0_find_rows(v0: u32, v1: u32) -> array<vec2u, 3> {
let v2 = native_whole(fence(v0), 0u);
let v3 = params.data[7].x;
let v4 = native_add(fence(v2), v3);
let v5 = element_for_T0_TYPE(v4, 0u);
let v6 = params.data[8].x;
let v7 = wrapping_subtract32(v5, v6);
let v8 = native_subtract(fence(v0), other_fence(v2));
let v9 = params.data[9].x;
let v10 = wrapping_add32(v7, v9);
return array<vec2u, 3>(vec2u(v7), vec2u(v10), vec2u(v8));
}
fn sample0_combine_rows(v0: u32, v1: u32, v2: u32) -> array<vec2u, 1> {
let v3 = native_magnitude(v0);
let v4 = native_magnitude(v1);
let v5 = native_magnitude(v2);
let v6 = native_subtract(v4, v3);
let v7 = exact_fma(v5, fence(v6), v3);
let v8 = native_magnitude(v7);
let v9 = params.data[10].x;
let v10 = native_add(v8, v9);
let v11 = element_for_T0_TYPE(v10, 0u);
let v12 = element_for_T3_TYPE(v11, 0u);
return array<vec2u, 1>(vec2u(v12));
}
fn sample0_find_columns(v0: u32, v1: u32) -> array<vec2u, 3> {
let v2 = native_whole(fence(v0), 0u);
let v3 = params.data[11].x;
let v4 = native_add(fence(v2), v3);
let v5 = element_for_T0_TYPE(v4, 0u);
let v6 = params.data[12].x;
let v7 = wrapping_subtract32(v5, v6);
let v8 = native_subtract(fence(v0), other_fence(v2));
let v9 = params.data[13].x;
let v10 = wrapping_add32(v7, v9);
return array<vec2u, 3>(vec2u(v7), vec2u(v10), vec2u(v8));
}
fn sample0_combine_columns(v0: u32, v1: u32, v2: u32) -> array<vec2u, 1> {
let v3 = native_magnitude(v2);
let v4 = v1;
let v5 = v0;
let v6 = wrapping_subtract32(v4, v5);
let v7 = native_f32_of_narrow(v6);
let v8 = native_f32_of_narrow(v0);
let v9 = exact_fma(v3, v7, v8);
return array<vec2u, 1>(vec2u(v9));
}
fn sample0_pixel(v0: u32, v1: u32, v2: u32) -> array<vec2u, 3> {
return array<vec2u, 3>(vec2u(v0), vec2u(v1), vec2u(v2));
}
fn sample0_fill(v0: u32) -> array<vec2u, 1> {
return array<vec2u, 1>(vec2u(v0));
}
fn sample0_line(image: u32, channel: u32, wanted: u32, row: u32, x: u32, first: array<vec2u, 3>, extras: Run) -> Run {
let start0 = row_address(params.sources[3], image, channel, row, false);
let found = first;
let address0_0 = start0 + column_address(params.sources[3], found[0].x, false);
let word0_0_0 = source0_word(tap_word(params.sources[3], address0_0, 0u));
let word0_0_1 = source0_word(tap_word(params.sources[3], address0_0, 1u));
let word0_0_2 = source0_word(tap_word(params.sources[3], address0_0, 2u));
let bytes0_0_0 = wide_funnel(word0_0_0, word0_0_1, address0_0);
let bytes0_0_1 = wide_funnel(word0_0_1, word0_0_2, address0_0);
let tap0 = sample0_pixel(element_for_T3_TYPE(bytes0_0_0, 0u), element_for_T3_TYPE(bytes0_0_0, 1u), element_for_T3_TYPE(bytes0_0_0, 2u));
let tap1 = sample0_pixel(element_for_T3_TYPE(bytes0_0_0, 3u), element_for_T3_TYPE(bytes0_0_1, 4u), element_for_T3_TYPE(bytes0_0_1, 5u));
let total0 = sample0_combine_columns(select(extras[0], tap0[0].x, is_inside(params.sources[3], row, found[0].x)), select(extras[0], tap1[0].x, is_inside(params.sources[3], row, found[1].x)), found[2].x)[0].x;
let total1 = sample0_combine_columns(select(extras[1], tap0[1].x, is_inside(params.sources[3], row, found[0].x)), select(extras[1], tap1[1].x, is_inside(params.sources[3], row, found[1].x)), found[2].x)[0].x;
let total2 = sample0_combine_columns(select(extras[2], tap0[2].x, is_inside(params.sources[3], row, found[0].x)), select(extras[2], tap1[2].x, is_inside(params.sources[3], row, found[1].x)), found[2].x)[0].x;
return Run(total0, total1, total2);
}
fn sample0(image: u32, channel: u32, y: u32, x: u32, extras: Run) -> Run {
var pixel: Run;
let first = sample0_find_rows(y, 0u);
let across = sample0_find_columns(x, 0u);
if !is_any_inside(params.sources[3], vec2u(first[0].x, across[0].x), vec2i(2, 2)) { return Run(sample0_fill(extras[0])[0].x, sample0_fill(extras[1])[0].x, sample0_fill(extras[2])[0].x); }
let found = first;
let line0 = sample0_line(image, 0u, 0u, found[0].x, x, across, extras);
let line1 = sample0_line(image, 0u, 0u, found[1].x, x, across, extras);
let total0 = sample0_combine_rows(line0[0], line1[0], found[2].x)[0].x;
let total1 = sample0_combine_rows(line0[1], line1[1], found[2].x)[0].x;
let total2 = sample0_combine_rows(line0[2], line1[2], found[2].x)[0].x;
pixel[0] = total0;
pixel[1] = total1;
pixel[2] = total2;
return pixel;
}
fn inner_sample0_find_rows(v0: u32, v1: u32) -> array<vec2u, 3> {
let v2 = native_whole(fence(v0), 0u);
let v3 = params.data[7].x;
let v4 = native_add(fence(v2), v3);
let v5 = element_for_T0_TYPE(v4, 0u);
let v6 = params.data[8].x;
let v7 = wrapping_subtract32(v5, v6);
let v8 = native_subtract(fence(v0), other_fence(v2));
let v9 = params.data[9].x;
let v10 = wrapping_add32(v7, v9);
return array<vec2u, 3>(vec2u(v7), vec2u(v10), vec2u(v8));
}
fn inner_sample0_combine_rows(v0: u32, v1: u32, v2: u32) -> array<vec2u, 1> {
let v3 = native_magnitude(v0);
let v4 = native_magnitude(v1);
let v5 = native_magnitude(v2);
let v6 = native_subtract(v4, v3);
let v7 = exact_fma(v5, fence(v6), v3);
let v8 = native_magnitude(v7);
let v9 = params.data[10].x;
let v10 = native_add(v8, v9);
let v11 = element_for_T0_TYPE(v10, 0u);
let v12 = element_for_T3_TYPE(v11, 0u);
return array<vec2u, 1>(vec2u(v12));
}
fn inner_sample0_find_columns(v0: u32, v1: u32) -> array<vec2u, 3> {
let v2 = native_whole(fence(v0), 0u);
let v3 = params.data[11].x;
let v4 = native_add(fence(v2), v3);
let v5 = element_for_T0_TYPE(v4, 0u);
let v6 = params.data[12].x;
let v7 = wrapping_subtract32(v5, v6);
let v8 = native_subtract(fence(v0), other_fence(v2));
let v9 = params.data[13].x;
let v10 = wrapping_add32(v7, v9);
return array<vec2u, 3>(vec2u(v7), vec2u(v10), vec2u(v8));
}
fn inner_sample0_combine_columns(v0: u32, v1: u32, v2: u32) -> array<vec2u, 1> {
let v3 = native_magnitude(v2);
let v4 = v1;
let v5 = v0;
let v6 = wrapping_subtract32(v4, v5);
let v7 = native_f32_of_narrow(v6);
let v8 = native_f32_of_narrow(v0);
let v9 = exact_fma(v3, v7, v8);
return array<vec2u, 1>(vec2u(v9));
}
fn inner_sample0_pixel(v0: u32, v1: u32, v2: u32) -> array<vec2u, 3> {
return array<vec2u, 3>(vec2u(v0), vec2u(v1), vec2u(v2));
}
fn inner_sample0_line(image: u32, channel: u32, wanted: u32, row: u32, x: u32, first: array<vec2u, 3>, extras: Run) -> Run {
let start0 = row_address(params.sources[3], image, channel, row, false);
let found = first;
let address0_0 = start0 + column_address(params.sources[3], found[0].x, false);
let word0_0_0 = source0_word(tap_word(params.sources[3], address0_0, 0u));
let word0_0_1 = source0_word(tap_word(params.sources[3], address0_0, 1u));
let word0_0_2 = source0_word(tap_word(params.sources[3], address0_0, 2u));
let bytes0_0_0 = wide_funnel(word0_0_0, word0_0_1, address0_0);
let bytes0_0_1 = wide_funnel(word0_0_1, word0_0_2, address0_0);
let tap0 = inner_sample0_pixel(element_for_T3_TYPE(bytes0_0_0, 0u), element_for_T3_TYPE(bytes0_0_0, 1u), element_for_T3_TYPE(bytes0_0_0, 2u));
let tap1 = inner_sample0_pixel(element_for_T3_TYPE(bytes0_0_0, 3u), element_for_T3_TYPE(bytes0_0_1, 4u), element_for_T3_TYPE(bytes0_0_1, 5u));
let total0 = inner_sample0_combine_columns(tap0[0].x, tap1[0].x, found[2].x)[0].x;
let total1 = inner_sample0_combine_columns(tap0[1].x, tap1[1].x, found[2].x)[0].x;
let total2 = inner_sample0_combine_columns(tap0[2].x, tap1[2].x, found[2].x)[0].x;
return Run(total0, total1, total2);
}
fn inner_sample0(image: u32, channel: u32, y: u32, x: u32, extras: Run) -> Run {
var pixel: Run;
let first = inner_sample0_find_rows(y, 0u);
let across = inner_sample0_find_columns(x, 0u);
let found = first;
let line0 = inner_sample0_line(image, 0u, 0u, found[0].x, x, across, extras);
let line1 = inner_sample0_line(image, 0u, 0u, found[1].x, x, across, extras);
let total0 = inner_sample0_combine_rows(line0[0], line1[0], found[2].x)[0].x;
let total1 = inner_sample0_combine_rows(line0[1], line1[1], found[2].x)[0].x;
let total2 = inner_sample0_combine_rows(line0[2], line1[2], found[2].x)[0].x;
pixel[0] = total0;
pixel[1] = total1;
pixel[2] = total2;
return pixel;
}
fn is_inner_sample0(image: u32, channel: u32, y: u32, x: u32, extras: Run) -> bool {
let first = sample0_find_rows(y, 0u);
let across = sample0_find_columns(x, 0u);
return are_all_inside(params.sources[3], vec2u(first[0].x, across[0].x), vec2i(2, 2));
}
fn fast_lane(v0: u32, v3: u32, v7: u32) -> Run {
let v1 = params.data[0].x;
let v2 = element_for_T2_TYPE(v1, 0u);
let v4 = native_f32_of_narrow(v3);
let v5 = params.data[1].x;
let v6 = element_for_T2_TYPE(v5, 0u);
let v8 = native_f32_of_narrow(v7);
let v9 = native_multiply(fence(v6), other_fence(v8));
let v10 = params.data[2].x;
let v11 = element_for_T2_TYPE(v10, 0u);
let v12 = native_add(fence(v9), other_fence(v11));
let v13 = exact_fma(fence(v2), fence(v4), other_fence(v12));
let v14 = params.data[3].x;
let v15 = element_for_T2_TYPE(v14, 0u);
let v16 = params.data[4].x;
let v17 = element_for_T2_TYPE(v16, 0u);
let v18 = native_multiply(fence(v17), other_fence(v8));
let v19 = params.data[5].x;
let v20 = element_for_T2_TYPE(v19, 0u);
let v21 = native_add(fence(v18), other_fence(v20));
let v22 = exact_fma(fence(v15), fence(v4), other_fence(v21));
let v23 = params.data[6].x;
let v24 = Run(v23, v23, v23);
let v25 = sample0(v0, v0, v13, v22, v24);
let v26 = v25[0];
let v27 = v25[1];
let v28 = v25[2];
let v29 = Run(v26, v27, v28);
return v29;
}
fn inner_lane(v0: u32, v3: u32, v7: u32) -> Run {
let v1 = params.data[0].x;
let v2 = element_for_T2_TYPE(v1, 0u);
let v4 = native_f32_of_narrow(v3);
let v5 = params.data[1].x;
let v6 = element_for_T2_TYPE(v5, 0u);
let v8 = native_f32_of_narrow(v7);
let v9 = native_multiply(fence(v6), other_fence(v8));
let v10 = params.data[2].x;
let v11 = element_for_T2_TYPE(v10, 0u);
let v12 = native_add(fence(v9), other_fence(v11));
let v13 = exact_fma(fence(v2), fence(v4), other_fence(v12));
let v14 = params.data[3].x;
let v15 = element_for_T2_TYPE(v14, 0u);
let v16 = params.data[4].x;
let v17 = element_for_T2_TYPE(v16, 0u);
let v18 = native_multiply(fence(v17), other_fence(v8));
let v19 = params.data[5].x;
let v20 = element_for_T2_TYPE(v19, 0u);
let v21 = native_add(fence(v18), other_fence(v20));
let v22 = exact_fma(fence(v15), fence(v4), other_fence(v21));
let v23 = params.data[6].x;
let v24 = Run(v23, v23, v23);
let v25 = inner_sample0(v0, v0, v13, v22, v24);
let v26 = v25[0];
let v27 = v25[1];
let v28 = v25[2];
let v29 = Run(v26, v27, v28);
return v29;
}
fn is_inner_lane(v0: u32, v3: u32, v7: u32) -> bool {
let v1 = params.data[0].x;
let v2 = element_for_T2_TYPE(v1, 0u);
let v4 = native_f32_of_narrow(v3);
let v5 = params.data[1].x;
let v6 = element_for_T2_TYPE(v5, 0u);
let v8 = native_f32_of_narrow(v7);
let v9 = native_multiply(fence(v6), other_fence(v8));
let v10 = params.data[2].x;
let v11 = element_for_T2_TYPE(v10, 0u);
let v12 = native_add(fence(v9), other_fence(v11));
let v13 = exact_fma(fence(v2), fence(v4), other_fence(v12));
let v14 = params.data[3].x;
let v15 = element_for_T2_TYPE(v14, 0u);
let v16 = params.data[4].x;
let v17 = element_for_T2_TYPE(v16, 0u);
let v18 = native_multiply(fence(v17), other_fence(v8));
let v19 = params.data[5].x;
let v20 = element_for_T2_TYPE(v19, 0u);
let v21 = native_add(fence(v18), other_fence(v20));
let v22 = exact_fma(fence(v15), fence(v4), other_fence(v21));
let v23 = params.data[6].x;
let v24 = Run(v23, v23, v23);
let v25 = is_inner_sample0(v0, v0, v13, v22, v24);
return v25;
}
fn evaluate(at: Cursor, old: Run) -> Run {
let w1 = position(params.sources[0], at, false, 0);
let w2 = position(params.sources[0], at, false, 0);
let w3 = position(params.sources[0], at, false, 0);
let w4 = position(params.sources[0], at, false, 0);
let w5 = position(params.sources[1], at, false, 0);
let w6 = position(params.sources[1], at, false, 1);
let w7 = position(params.sources[1], at, false, 2);
let w8 = position(params.sources[1], at, false, 3);
let w9 = position(params.sources[2], at, false, 0);
let w10 = position(params.sources[2], at, false, 0);
let w11 = position(params.sources[2], at, false, 0);
let w12 = position(params.sources[2], at, false, 0);
var out0 = 0u;
var out1 = 0u;
var out2 = 0u;
if is_inner_lane(element_for_T0_TYPE(w1.x, 0u), element_for_T0_TYPE(w5.x, 0u), element_for_T0_TYPE(w9.x, 0u)) & is_inner_lane(element_for_T0_TYPE(w2.x, 1u), element_for_T0_TYPE(w6.x, 1u), element_for_T0_TYPE(w10.x, 1u)) & is_inner_lane(element_for_T0_TYPE(w3.x, 2u), element_for_T0_TYPE(w7.x, 2u), element_for_T0_TYPE(w11.x, 2u)) & is_inner_lane(element_for_T0_TYPE(w4.x, 3u), element_for_T0_TYPE(w8.x, 3u), element_for_T0_TYPE(w12.x, 3u)) {
let r0 = inner_lane(element_for_T0_TYPE(w1.x, 0u), element_for_T0_TYPE(w5.x, 0u), element_for_T0_TYPE(w9.x, 0u));
out0 += placed_for_T3_TYPE(r0[0], 0u);
out0 += placed_for_T3_TYPE(r0[1], 1u);
out0 += placed_for_T3_TYPE(r0[2], 2u);
let r1 = inner_lane(element_for_T0_TYPE(w2.x, 1u), element_for_T0_TYPE(w6.x, 1u), element_for_T0_TYPE(w10.x, 1u));
out0 += placed_for_T3_TYPE(r1[0], 3u);
out1 += placed_for_T3_TYPE(r1[1], 4u);
out1 += placed_for_T3_TYPE(r1[2], 5u);
let r2 = inner_lane(element_for_T0_TYPE(w3.x, 2u), element_for_T0_TYPE(w7.x, 2u), element_for_T0_TYPE(w11.x, 2u));
out1 += placed_for_T3_TYPE(r2[0], 6u);
out1 += placed_for_T3_TYPE(r2[1], 7u);
out2 += placed_for_T3_TYPE(r2[2], 8u);
let r3 = inner_lane(element_for_T0_TYPE(w4.x, 3u), element_for_T0_TYPE(w8.x, 3u), element_for_T0_TYPE(w12.x, 3u));
out2 += placed_for_T3_TYPE(r3[0], 9u);
out2 += placed_for_T3_TYPE(r3[1], 10u);
out2 += placed_for_T3_TYPE(r3[2], 11u);
} else {
for (var lane = at.first; lane < at.last; lane++) {
let r = fast_lane(element_for_T0_TYPE(select(select(select(w1.x, w2.x, lane >= 1), w3.x, lane >= 2), w4.x, lane >= 3), u32(lane)), element_for_T0_TYPE(select(select(select(w5.x, w6.x, lane >= 1), w7.x, lane >= 2), w8.x, lane >= 3), u32(lane)), element_for_T0_TYPE(select(select(select(w9.x, w10.x, lane >= 1), w11.x, lane >= 2), w12.x, lane >= 3), u32(lane)));
out0 = with_lane_for_T3_TYPE(out0, 0u, r[0], u32(lane * 3 + 0));
out0 = with_lane_for_T3_TYPE(out0, 0u, r[1], u32(lane * 3 + 1));
out0 = with_lane_for_T3_TYPE(out0, 0u, r[2], u32(lane * 3 + 2));
out1 = with_lane_for_T3_TYPE(out1, 1u, r[0], u32(lane * 3 + 0));
out1 = with_lane_for_T3_TYPE(out1, 1u, r[1], u32(lane * 3 + 1));
out1 = with_lane_for_T3_TYPE(out1, 1u, r[2], u32(lane * 3 + 2));
out2 = with_lane_for_T3_TYPE(out2, 2u, r[0], u32(lane * 3 + 0));
out2 = with_lane_for_T3_TYPE(out2, 2u, r[1], u32(lane * 3 + 1));
out2 = with_lane_for_T3_TYPE(out2, 2u, r[2], u32(lane * 3 + 2));
}
}
return Run(out0, out1, out2);
}
@group(0) @binding(2) var<storage, read> source0: array<u32>;
fn source0_word(word: u32) -> u32 { return source0[word]; }
fn start_sweep(at: Cursor) {
}
fn fetch_ahead(at: Cursor) {
}
alias FamilyParams = SweepParams;
const ADVANCE: i32 = 4;
fn prepare_workgroup(thread: u32) {
}
fn store_swept(run: Run, next: u32, first_start: i32, along: i32) {
let byte = along * 3;
{
let start = in_plane(first_start, 0);
let skewed = 0;
let word0 = wide_funnel(run[0], run[1], skewed);
let word1 = wide_funnel(run[1], run[2], skewed);
let word2 = wide_funnel(run[2], 0u, skewed);
if has_words(byte + skewed, 3) {
store_word(start, byte + skewed + 0, word0);
store_word(start, byte + skewed + 4, word1);
store_word(start, byte + skewed + 8, word2);
}
for (var cut = select(0, -1, byte == 0); cut < select(3, 0, has_words(byte + skewed, 3)); cut++) { store_cut_word(start, byte + skewed + 4 * cut, select(select(select(0u, word0, cut >= 0), word1, cut >= 1), word2, cut >= 2)); }
}
}
override T0_TYPE: u32;
override T1_TYPE: u32;
override T2_TYPE: u32;
override T3_TYPE: u32;
override T4_TYPE: u32;

// linked: CLAMP_READS Cursor DOWN EARLY_LANE_BYTES FUSED_FMA Grid
// linked: NEAREST Params Rounded SIGNED_BIT SIZE_BITS SWEPT_AXIS
// linked: SourceParams SweepParams WORKGROUP_SIZE WalkParams add64 address
// linked: are_all_inside as_f32 at_row blend block_of column_address
// linked: divide_by element_at_bit_for_T0_TYPE element_at_bit_for_T2_TYPE element_at_bit_for_T3_TYPE element_for_T0_TYPE element_for_T2_TYPE
// linked: element_for_T3_TYPE element_mask_for_T3_TYPE emulated_fma exact_fma fence fenced
// linked: fetched first_cursor group_number has_words high_half in_plane
// linked: is_any_inside is_inside is_signed_for_T0_TYPE is_signed_for_T2_TYPE is_signed_for_T3_TYPE is_zero_f32
// linked: lane_address leading_index merge_bytes native_add native_f32_of_narrow native_fma
// linked: native_magnitude native_multiply native_subtract native_whole other_fence params
// linked: placed_for_T3_TYPE position rounded_to_odd row_address row_start sign_extend
// linked: size_of_for_T0_TYPE size_of_for_T2_TYPE size_of_for_T3_TYPE started_early store_cut_word store_word
// linked: sweep_main swept_words tap_word two_product two_sum wide_funnel
// linked: width_of_for_T0_TYPE width_of_for_T2_TYPE width_of_for_T3_TYPE with_lane_for_T3_TYPE wrapping_add32 wrapping_subtract32
