// entry point: strips_main
// override T0_TYPE = 36
// override T1_TYPE = 20
// override CLAMP_READS = 0
// override FUSED_FMA = 1
// override TRUSTS_SPECIALS = 1
// override HELPERS = 0

const LANES: i32 = 4;
const OUTER_AXES: i32 = 1;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 6;
alias Run = array<u32, 4>;
fn look_up0(wanted: vec2u) -> u32 {
let entry = entry_at_for_T1_TYPE(params.sources[5], wanted);
return select(u32(), element_at_bit_for_T1_TYPE(source1_word(entry.word), entry.bit), entry.found);
}
fn filter0_tap(row: vec2i, column: i32) -> array<u32, 1> {
let own = column_in_row(column, 1u, 0u);
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(own + 0), false);
let word0_0_0 = source0_word(tap_word(params.sources[4], address0_0, 0u));
let bytes0_0_0 = word0_0_0;
let tap0 = filter0_pixel(element_for_T0_TYPE(bytes0_0_0, 0u));
return array<u32, 1>(select(tap0[0].x, fill_of(0u).x, (row.y | own) < 0));
}
fn filter0_pixel(v0: u32) -> array<vec2u, 1> {
return array<vec2u, 1>(vec2u(v0));
}
fn filter0_line(row: vec2i, column: i32) -> array<u32, 6> {
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(column + 0), false);
let chunk0_0_0 = source0[chunk_at(params.sources[4], address0_0, 0, false)];
let word0_0_0 = chunk0_0_0[3];
let chunk0_0_1 = source0[chunk_at(params.sources[4], address0_0, 1, false)];
let word0_0_1 = chunk0_0_1[0];
let word0_0_2 = chunk0_0_1[1];
let word0_0_3 = chunk0_0_1[2];
let word0_0_4 = chunk0_0_1[3];
let chunk0_0_2 = source0[chunk_at(params.sources[4], address0_0, 2, false)];
let word0_0_5 = chunk0_0_2[0];
return array<u32, 6>(word0_0_0, word0_0_1, word0_0_2, word0_0_3, word0_0_4, word0_0_5);
}
fn filter0_mended(unmended: array<u32, 6>, row: vec2i, column: i32) -> array<u32, 6> {
var words = unmended;
let beyond = beyond_edges(column, 6, 0u);
if row.y < 0 {
let fill = fill_of(0u);
words = array<u32, 6>(splat_for_T0_TYPE(fill.x), splat_for_T0_TYPE(fill.x), splat_for_T0_TYPE(fill.x), splat_for_T0_TYPE(fill.x), splat_for_T0_TYPE(fill.x), splat_for_T0_TYPE(fill.x));
}
for (var lane = next_beyond(0, beyond); lane < beyond.z; lane = next_beyond(lane + 1, beyond)) {
let pixel = filter0_tap(row, column + lane);
words[0] = with_lane_for_T0_TYPE(words[0], 0u, pixel[0], u32(lane) * 1u + 0u);
words[1] = with_lane_for_T0_TYPE(words[1], 1u, pixel[0], u32(lane) * 1u + 0u);
words[2] = with_lane_for_T0_TYPE(words[2], 2u, pixel[0], u32(lane) * 1u + 0u);
words[3] = with_lane_for_T0_TYPE(words[3], 3u, pixel[0], u32(lane) * 1u + 0u);
words[4] = with_lane_for_T0_TYPE(words[4], 4u, pixel[0], u32(lane) * 1u + 0u);
words[5] = with_lane_for_T0_TYPE(words[5], 5u, pixel[0], u32(lane) * 1u + 0u);
}
return words;
}
var<private> filter0_place: vec4i;
var<private> filter0_edge: i32;
var<private> filter0_image0: vec2i;
fn filter0_start(corner: vec4i) {
filter0_place = first_line(corner, 0u);
filter0_edge = crosses_edge(filter0_place.w, 6, 0u);
filter0_image0 = own_image(filter0_place + vec4i(0, 0, 0, 0));
}
var<private> filter0_v15_0: u32;
var<private> filter0_v15_1: u32;
var<private> filter0_v15_2: u32;
var<private> filter0_v15_3: u32;
var<private> filter0_v12_0: u32;
var<private> filter0_v12_1: u32;
var<private> filter0_v12_2: u32;
var<private> filter0_v12_3: u32;
fn filter0_fetch_ahead(thread: u32, turn: u32) {
if turn % 4u == 0u {
{
let row = vec2i(filter0_image0.x, row_ahead(filter0_place, 0u + thread % 2u, turn, 0u));
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(filter0_place.w + -7 + 0), false);
use_fetched(source0_word(tap_word(params.sources[4], address0_0, 0u)));
}
{
let row = vec2i(filter0_image0.x, row_ahead(filter0_place, 0u + thread % 2u, turn, 0u));
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(filter0_place.w + 9 + 0), false);
use_fetched(source0_word(tap_word(params.sources[4], address0_0, 0u)));
}
{
let row = vec2i(filter0_image0.x, row_ahead(filter0_place, 2u + thread % 2u, turn, 0u));
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(filter0_place.w + -7 + 0), false);
use_fetched(source0_word(tap_word(params.sources[4], address0_0, 0u)));
}
{
let row = vec2i(filter0_image0.x, row_ahead(filter0_place, 2u + thread % 2u, turn, 0u));
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(filter0_place.w + 9 + 0), false);
use_fetched(source0_word(tap_word(params.sources[4], address0_0, 0u)));
}
}
}
var<private> filter0_results: Run;
var<private> filter0_doubts: u32;
fn filter0_descend(turn: u32) {
let row = row_read(filter0_place, 0u);
let row0 = row_of(filter0_image0, row);
var line0 = filter0_line(row0, filter0_place.w);
if (row0.y | filter0_edge) < 0 {
line0 = filter0_mended(line0, row0, filter0_place.w);
}
filter0_place.z++;
let v15_0 = filter0_v15_0;
let v15_1 = filter0_v15_1;
let v15_2 = filter0_v15_2;
let v15_3 = filter0_v15_3;
let v12_0 = filter0_v12_0;
let v12_1 = filter0_v12_1;
let v12_2 = filter0_v12_2;
let v12_3 = filter0_v12_3;
let v0_0 = element_for_T0_TYPE(line0[0], 0u);
let v0_1 = element_for_T0_TYPE(line0[1], 1u);
let v0_2 = element_for_T0_TYPE(line0[2], 2u);
let v0_3 = element_for_T0_TYPE(line0[3], 3u);
let v0_4 = element_for_T0_TYPE(line0[4], 4u);
let v0_5 = element_for_T0_TYPE(line0[5], 5u);
let v1_0 = screened(v0_0);
let v1_1 = screened(v0_1);
let v1_2 = screened(v0_2);
let v1_3 = screened(v0_3);
let v1_4 = screened(v0_4);
let v1_5 = screened(v0_5);
let v3_0 = native_add(v1_2, v1_0);
let v3_1 = native_add(v1_3, v1_1);
let v3_2 = native_add(v1_4, v1_2);
let v3_3 = native_add(v1_5, v1_3);
let v4 = params.data[7].x;
let v5_0 = native_multiply(v3_0, v4);
let v5_1 = native_multiply(v3_1, v4);
let v5_2 = native_multiply(v3_2, v4);
let v5_3 = native_multiply(v3_3, v4);
let v7 = params.data[8].x;
let v8_0 = exact_fma(v1_1, v7, v5_0);
let v8_1 = exact_fma(v1_2, v7, v5_1);
let v8_2 = exact_fma(v1_3, v7, v5_2);
let v8_3 = exact_fma(v1_4, v7, v5_3);
let v9_0 = v8_0;
let v9_1 = v8_1;
let v9_2 = v8_2;
let v9_3 = v8_3;
let v10_0 = screened(fence(v9_0));
let v10_1 = screened(fence(v9_1));
let v10_2 = screened(fence(v9_2));
let v10_3 = screened(fence(v9_3));

// linked: ADVANCE BIAS_F32 CHUNK_BYTES CLAMP_READS Chunk Cursor
// linked: Entry FILL_ENTRY FINITE FUSED_FMA FamilyParams Grid
// linked: HELPERS INFINITE INFINITY_F32 NAN NAN_F32 PASS_ENTRIES
// linked: Params REACH_ENTRY Real Rounded SIGN SIGNED_BIT
// linked: SIZE_BITS STRIP_THREADS SWEPT_AXIS SourceParams Strip StripParams
// linked: T0_TYPE T1_TYPE TRUSTS_SPECIALS WalkParams ZERO add64
// linked: add_real add_special address as_f32 at_row beyond_edges
// linked: blend block_of bordered canonical_f32 chunk_at chunk_of_row
// linked: column_address column_in_row columns_of corner_of crosses_edge descend_filters
// linked: destination doubtful edge_strip element_at_bit_for_T0_TYPE element_at_bit_for_T1_TYPE element_for_T0_TYPE
// linked: element_mask_for_T0_TYPE emulated_fma entry_at_for_T1_TYPE evaluate exact_filter0_close1 exact_filter0_close2
// linked: exact_filter0_pass0 exact_filter0_pass1 exact_filter0_pass2 exact_filter0_pixel exact_filter0_renew1 exact_filter0_renew2
// linked: exact_filter0_start1 exact_filter0_start2 exact_filter0_step1 exact_filter0_step2 exact_filter0_tap exact_fma
// linked: f32_of_real fence fenced fetch_ahead fetched fill_of
// linked: filter0 first_cursor first_line fma_real32 follower group_number
// linked: height_of high_half in_plane index_of_image inner_strip is_huge
// linked: is_nan_f32 is_signed_for_T0_TYPE is_signed_for_T1_TYPE is_smaller is_tiny is_zero64
// linked: is_zero_f32 lane_address lasting_doubt leading_index leading_zeros64 less_u64
// linked: low_bits_for_T0_TYPE multiply_words native_add native_fma native_multiply negate_if
// linked: next_beyond normalised own_image params place_of_tap placed_for_T0_TYPE
// linked: position power_of_two prepare_workgroup product_kind real_of_f32 rounded_to_odd
// linked: row_address row_ahead row_of row_read row_start screened
// linked: shift_left64 shift_right64 shift_sticky sign_extend size_of_for_T0_TYPE size_of_for_T1_TYPE
// linked: source0 source0_word source1 source1_word spacing_of special
// linked: splat_for_T0_TYPE start_filters store_swept strips_main subtract64 tap_word
// linked: total0_0 total0_0 total1_0 total1_0 two_product two_sum
// linked: use_fetched widen_for_T1_TYPE width_of_for_T0_TYPE width_of_for_T1_TYPE with_lane_for_T0_TYPE words
