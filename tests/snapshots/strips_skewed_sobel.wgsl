// entry point: strips_main
// override T0_TYPE = 18
// override T1_TYPE = 1
// override T2_TYPE = 20
// override CLAMP_READS = 0
// override HELPERS = 1

const LANES: i32 = 8;
const OUTER_AXES: i32 = 1;
const CHANNELS: i32 = 1;
const SOURCES: u32 = 5;
alias Run = array<u32, 4>;
fn filter0_tap(row: vec2i, column: i32) -> array<u32, 1> {
let own = column_in_row(column, 1u, 0u);
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(own + 0), false);
let word0_0_0 = source0_word(tap_word(params.sources[4], address0_0, 0u));
let bytes0_0_0 = wide_funnel(word0_0_0, 0u, address0_0);
let tap0 = filter0_pixel(element_for_T1_TYPE(bytes0_0_0, 0u));
return array<u32, 1>(select(tap0[0].x, fill_of(0u).x, (row.y | own) < 0));
}
fn filter0_pixel(v0: u32) -> array<vec2u, 1> {
return array<vec2u, 1>(vec2u(v0));
}
fn filter0_line(row: vec2i, column: i32) -> array<u32, 3> {
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(column + 0), false);
let word0_0_0 = source0_word(tap_word(params.sources[4], address0_0, 0u));
let word0_0_1 = source0_word(tap_word(params.sources[4], address0_0, 1u));
let word0_0_2 = source0_word(tap_word(params.sources[4], address0_0, 2u));
let word0_0_3 = source0_word(tap_word(params.sources[4], address0_0, 3u));
return array<u32, 3>(wide_funnel(word0_0_0, word0_0_1, address0_0), wide_funnel(word0_0_1, word0_0_2, address0_0), wide_funnel(word0_0_2, word0_0_3, address0_0));
}
fn filter0_mended(unmended: array<u32, 3>, row: vec2i, column: i32) -> array<u32, 3> {
var words = unmended;
let beyond = beyond_edges(column, 10, 0u);
if row.y < 0 {
let fill = fill_of(0u);
words = array<u32, 3>(splat_for_T1_TYPE(fill.x), splat_for_T1_TYPE(fill.x), splat_for_T1_TYPE(fill.x));
}
for (var lane = next_beyond(0, beyond); lane < beyond.z; lane = next_beyond(lane + 1, beyond)) {
let pixel = filter0_tap(row, column + lane);
words[0] = with_lane_for_T1_TYPE(words[0], 0u, pixel[0], u32(lane) * 1u + 0u);
words[1] = with_lane_for_T1_TYPE(words[1], 1u, pixel[0], u32(lane) * 1u + 0u);
words[2] = with_lane_for_T1_TYPE(words[2], 2u, pixel[0], u32(lane) * 1u + 0u);
}
return words;
}
var<private> filter0_place: vec4i;
var<private> filter0_edge: i32;
var<private> filter0_image0: vec2i;
fn filter0_start(corner: vec4i) {
filter0_place = first_line(corner, 0u);
filter0_edge = crosses_edge(filter0_place.w, 10, 0u);
filter0_image0 = own_image(filter0_place + vec4i(0, 0, 0, 0));
}
var<private> filter0_v15_0: u32;
var<private> filter0_v15_1: u32;
var<private> filter0_v15_2: u32;
var<private> filter0_v15_3: u32;
var<private> filter0_v15_4: u32;
var<private> filter0_v15_5: u32;
var<private> filter0_v15_6: u32;
var<private> filter0_v15_7: u32;
var<private> filter0_v13_0: u32;
var<private> filter0_v13_1: u32;
var<private> filter0_v13_2: u32;
var<private> filter0_v13_3: u32;
var<private> filter0_v13_4: u32;
var<private> filter0_v13_5: u32;
var<private> filter0_v13_6: u32;
var<private> filter0_v13_7: u32;
fn filter0_fetch_ahead(thread: u32, turn: u32) {
if turn % 8u == 0u {
{
let row = vec2i(filter0_image0.x, row_ahead(filter0_place, 0u + thread % 4u, turn, 0u));
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(filter0_place.w + -31 + 0), false);
use_fetched(source0_word(tap_word(params.sources[4], address0_0, 0u)));
}
{
let row = vec2i(filter0_image0.x, row_ahead(filter0_place, 0u + thread % 4u, turn, 0u));
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(filter0_place.w + 33 + 0), false);
use_fetched(source0_word(tap_word(params.sources[4], address0_0, 0u)));
}
{
let row = vec2i(filter0_image0.x, row_ahead(filter0_place, 4u + thread % 4u, turn, 0u));
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(filter0_place.w + -31 + 0), false);
use_fetched(source0_word(tap_word(params.sources[4], address0_0, 0u)));
}
{
let row = vec2i(filter0_image0.x, row_ahead(filter0_place, 4u + thread % 4u, turn, 0u));
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(filter0_place.w + 33 + 0), false);
use_fetched(source0_word(tap_word(params.sources[4], address0_0, 0u)));
}
}
}
var<private> filter0_results: Run;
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
let v15_4 = filter0_v15_4;
let v15_5 = filter0_v15_5;
let v15_6 = filter0_v15_6;
let v15_7 = filter0_v15_7;
let v13_0 = filter0_v13_0;
let v13_1 = filter0_v13_1;
let v13_2 = filter0_v13_2;
let v13_3 = filter0_v13_3;
let v13_4 = filter0_v13_4;
let v13_5 = filter0_v13_5;
let v13_6 = filter0_v13_6;
let v13_7 = filter0_v13_7;
let v0_0 = element_for_T1_TYPE(line0[0], 0u);
let v0_1 = element_for_T1_TYPE(line0[0], 1u);
let v0_2 = element_for_T1_TYPE(line0[0], 2u);
let v0_3 = element_for_T1_TYPE(line0[0], 3u);
let v0_4 = element_for_T1_TYPE(line0[1], 4u);
let v0_5 = element_for_T1_TYPE(line0[1], 5u);
let v0_6 = element_for_T1_TYPE(line0[1], 6u);
let v0_7 = element_for_T1_TYPE(line0[1], 7u);
let v0_8 = element_for_T1_TYPE(line0[2], 8u);
let v0_9 = element_for_T1_TYPE(line0[2], 9u);
let v1_0 = v0_0;
let v1_1 = v0_1;
let v1_2 = v0_2;
let v1_3 = v0_3;
let v1_4 = v0_4;
let v1_5 = v0_5;
let v1_6 = v0_6;
let v1_7 = v0_7;
let v1_8 = v0_8;
let v1_9 = v0_9;
let v2 = params.data[7].x;
let v3 = params.data[8].x;
let v4 = params.data[9].x;
let v5_0 = wrapping_multiply32(v1_0, v2);
let v5_1 = wrapping_multiply32(v1_1, v2);
let v5_2 = wrapping_multiply32(v1_2, v2);
let v5_3 = wrapping_multiply32(v1_3, v2);
let v5_4 = wrapping_multiply32(v1_4, v2);
let v5_5 = wrapping_multiply32(v1_5, v2);
let v5_6 = wrapping_multiply32(v1_6, v2);
let v5_7 = wrapping_multiply32(v1_7, v2);
let v7_0 = multiply_add(v1_1, v3, v5_0);
let v7_1 = multiply_add(v1_2, v3, v5_1);
let v7_2 = multiply_add(v1_3, v3, v5_2);
let v7_3 = multiply_add(v1_4, v3, v5_3);
let v7_4 = multiply_add(v1_5, v3, v5_4);
let v7_5 = multiply_add(v1_6, v3, v5_5);
let v7_6 = multiply_add(v1_7, v3, v5_6);
let v7_7 = multiply_add(v1_8, v3, v5_7);
let v9_0 = multiply_add(v1_2, v4, v7_0);
let v9_1 = multiply_add(v1_3, v4, v7_1);
let v9_2 = multiply_add(v1_4, v4, v7_2);
let v9_3 = multiply_add(v1_5, v4, v7_3);
let v9_4 = multiply_add(v1_6, v4, v7_4);
let v9_5 = multiply_add(v1_7, v4, v7_5);
let v9_6 = multiply_add(v1_8, v4, v7_6);
let v9_7 = multiply_add(v1_9, v4, v7_7);
let v10 = params.data[10].x;

// linked: ADVANCE CLAMP_READS Cursor FILL_ENTRY FamilyParams Grid
// linked: HELPERS Params REACH_ENTRY SIGN SIGNED_BIT SIZE_BITS
// linked: STRIP_THREADS SWEPT_AXIS SourceParams Strip StripParams T0_TYPE
// linked: T1_TYPE T2_TYPE WalkParams add64 address at_row
// linked: beyond_edges blend block_of bordered column_address column_in_row
// linked: columns_of corner_of crosses_edge descend_filters edge_strip element_at_bit_for_T1_TYPE
// linked: element_for_T1_TYPE element_mask_for_T0_TYPE element_mask_for_T1_TYPE evaluate fence fetch_ahead
// linked: fetched fill_of filter0 first_cursor first_line first_words
// linked: follower group_number has_words height_of highest_for_T0_TYPE in_plane
// linked: inner_strip inserted_for_T0_TYPE is_signed_for_T0_TYPE is_signed_for_T1_TYPE lane_address leading_index
// linked: low_bits_for_T1_TYPE lowest_for_T0_TYPE merge_bytes multiply_add next_beyond own_image
// linked: params placed_for_T1_TYPE position prepare_workgroup row_address row_ahead
// linked: row_of row_read row_start saturate_i32_for_T0_TYPE sign_extend size_of_for_T0_TYPE
// linked: size_of_for_T1_TYPE skew source0 source0_word spacing_of splat_for_T1_TYPE
// linked: start_filters store_cut_word store_swept store_word strips_main swept_words
// linked: tap_word use_fetched wide_funnel width_of_for_T0_TYPE width_of_for_T1_TYPE with_lane_for_T1_TYPE
// linked: word_of_next words wrapping_multiply32
