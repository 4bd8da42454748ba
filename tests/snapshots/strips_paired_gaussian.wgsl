// entry point: strips_main
// override T0_TYPE = 1
// override T1_TYPE = 4
// override CLAMP_READS = 0
// override HELPERS = 0

const LANES: i32 = 16;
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
let tap0 = filter0_pixel(element_for_T0_TYPE(bytes0_0_0, 0u));
return array<u32, 1>(select(tap0[0].x, fill_of(0u).x, (row.y | own) < 0));
}
fn filter0_pixel(v0: u32) -> array<vec2u, 1> {
return array<vec2u, 1>(vec2u(v0));
}
fn filter0_line(row: vec2i, column: i32) -> array<u32, 5> {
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
return array<u32, 5>(wide_funnel(word0_0_0, word0_0_1, 15), wide_funnel(word0_0_1, word0_0_2, 15), wide_funnel(word0_0_2, word0_0_3, 15), wide_funnel(word0_0_3, word0_0_4, 15), wide_funnel(word0_0_4, word0_0_5, 15));
}
fn filter0_mended(unmended: array<u32, 5>, row: vec2i, column: i32) -> array<u32, 5> {
var words = unmended;
let beyond = beyond_edges(column, 18, 0u);
if row.y < 0 {
let fill = fill_of(0u);
words = array<u32, 5>(splat_for_T0_TYPE(fill.x), splat_for_T0_TYPE(fill.x), splat_for_T0_TYPE(fill.x), splat_for_T0_TYPE(fill.x), splat_for_T0_TYPE(fill.x));
}
for (var lane = next_beyond(0, beyond); lane < beyond.z; lane = next_beyond(lane + 1, beyond)) {
let pixel = filter0_tap(row, column + lane);
words[0] = with_lane_for_T0_TYPE(words[0], 0u, pixel[0], u32(lane) * 1u + 0u);
words[1] = with_lane_for_T0_TYPE(words[1], 1u, pixel[0], u32(lane) * 1u + 0u);
words[2] = with_lane_for_T0_TYPE(words[2], 2u, pixel[0], u32(lane) * 1u + 0u);
words[3] = with_lane_for_T0_TYPE(words[3], 3u, pixel[0], u32(lane) * 1u + 0u);
words[4] = with_lane_for_T0_TYPE(words[4], 4u, pixel[0], u32(lane) * 1u + 0u);
}
return words;
}
var<private> filter0_place: vec4i;
var<private> filter0_edge: i32;
var<private> filter0_image0: vec2i;
fn filter0_start(corner: vec4i) {
filter0_place = first_line(corner, 0u);
filter0_edge = crosses_edge(filter0_place.w, 18, 0u);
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
if turn % 4u == 0u {
{
let row = vec2i(filter0_image0.x, row_ahead(filter0_place, 0u + thread % 2u, turn, 0u));
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(filter0_place.w + -31 + 0), false);
use_fetched(source0_word(tap_word(params.sources[4], address0_0, 0u)));
}
{
let row = vec2i(filter0_image0.x, row_ahead(filter0_place, 0u + thread % 2u, turn, 0u));
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(filter0_place.w + 33 + 0), false);
use_fetched(source0_word(tap_word(params.sources[4], address0_0, 0u)));
}
{
let row = vec2i(filter0_image0.x, row_ahead(filter0_place, 2u + thread % 2u, turn, 0u));
let start0 = row_address(params.sources[4], u32(row.x), 0u, u32(row.y), false);
let address0_0 = start0 + column_address(params.sources[4], u32(filter0_place.w + -31 + 0), false);
use_fetched(source0_word(tap_word(params.sources[4], address0_0, 0u)));
}
{
let row = vec2i(filter0_image0.x, row_ahead(filter0_place, 2u + thread % 2u, turn, 0u));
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
let v0_0 = byte_of_each(with_low_half(line0[0], 0u, line0[2]), 0u);
let v0_1 = byte_of_each(with_low_half(line0[0], 0u, line0[2]), 1u);
let v0_2 = byte_of_each(with_high_half(line0[0], 1u, line0[2]), 0u);
let v0_3 = byte_of_each(with_high_half(line0[0], 1u, line0[2]), 1u);
let v0_4 = byte_of_each(with_low_half(line0[1], 0u, line0[3]), 0u);
let v0_5 = byte_of_each(with_low_half(line0[1], 0u, line0[3]), 1u);
let v0_6 = byte_of_each(with_high_half(line0[1], 1u, line0[3]), 0u);
let v0_7 = byte_of_each(with_high_half(line0[1], 1u, line0[3]), 1u);
let v0_8 = byte_of_each(with_low_half(line0[2], 0u, line0[4]), 0u);
let v0_9 = byte_of_each(with_low_half(line0[2], 0u, line0[4]), 1u);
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
let v4_0 = wrapping_multiply32(v1_0, v2);
let v4_1 = wrapping_multiply32(v1_1, v2);
let v4_2 = wrapping_multiply32(v1_2, v2);
let v4_3 = wrapping_multiply32(v1_3, v2);
let v4_4 = wrapping_multiply32(v1_4, v2);
let v4_5 = wrapping_multiply32(v1_5, v2);
let v4_6 = wrapping_multiply32(v1_6, v2);
let v4_7 = wrapping_multiply32(v1_7, v2);
let v6_0 = multiply_add(v1_1, v3, v4_0);
let v6_1 = multiply_add(v1_2, v3, v4_1);
let v6_2 = multiply_add(v1_3, v3, v4_2);
let v6_3 = multiply_add(v1_4, v3, v4_3);
let v6_4 = multiply_add(v1_5, v3, v4_4);
let v6_5 = multiply_add(v1_6, v3, v4_5);
let v6_6 = multiply_add(v1_7, v3, v4_6);
let v6_7 = multiply_add(v1_8, v3, v4_7);
let v8_0 = multiply_add(v1_2, v2, v6_0);
let v8_1 = multiply_add(v1_3, v2, v6_1);
let v8_2 = multiply_add(v1_4, v2, v6_2);
let v8_3 = multiply_add(v1_5, v2, v6_3);
let v8_4 = multiply_add(v1_6, v2, v6_4);
let v8_5 = multiply_add(v1_7, v2, v6_5);
let v8_6 = multiply_add(v1_8, v2, v6_6);
let v8_7 = multiply_add(v1_9, v2, v6_7);
let v9 = params.data[9].x;

// linked: ADVANCE CHUNK_BYTES CLAMP_READS Chunk Cursor FILL_ENTRY
// linked: FamilyParams Grid HELPERS LOW_BYTES Params REACH_ENTRY
// linked: SIGNED_BIT SIZE_BITS STRIP_THREADS SWEPT_AXIS SourceParams Strip
// linked: StripParams T0_TYPE T1_TYPE WalkParams add64 address
// linked: at_row beyond_edges blend block_of bordered byte_of_each
// linked: bytes_of_each chunk_at chunk_of_row column_address column_in_row columns_of
// linked: corner_of crosses_edge descend_filters destination edge_strip element_at_bit_for_T0_TYPE
// linked: element_for_T0_TYPE element_mask_for_T0_TYPE evaluate fence fetch_ahead fetched
// linked: fill_of filter0 first_cursor first_line follower group_number
// linked: height_of in_plane inner_strip is_signed_for_T0_TYPE lane_address leading_index
// linked: low_bits_for_T0_TYPE multiply_add next_beyond own_image params placed_for_T0_TYPE
// linked: position prepare_workgroup row_address row_ahead row_of row_read
// linked: row_start sign_extend size_of_for_T0_TYPE source0 source0_word spacing_of
// linked: splat_for_T0_TYPE start_filters store_swept strips_main tap_word use_fetched
// linked: wide_funnel width_of_for_T0_TYPE with_high_half with_lane_for_T0_TYPE with_low_half words
// linked: wrapping_multiply32
