// Stores runs of several chunks. An invocation that stored its own would leave gaps between the chunks
// of a warp, which halves the speed. So runs pass through workgroup memory, and neighbours store neighbours.

var<workgroup> staged_chunks: array<Chunk, WORKGROUP_SIZE * u32(RUN_CHUNKS)>;
// The chunk of the destination that each invocation's run starts at.
var<workgroup> staged_places: array<i32, WORKGROUP_SIZE>;

// Before any binding: the place of an invocation that has no run in this turn.
const NO_PLACE: i32 = -0x40000000;
var<private> own_place: i32 = NO_PLACE;

fn destination_chunks() -> u32 {
    return params.family.binding_bytes / CHUNK_BYTES;
}

// A chunk outside the binding has no lane of the walk, and is never stored.
fn old_chunk(chunk: i32) -> Chunk {
    return destination[min(u32(chunk), destination_chunks() - 1u)];
}

fn store_staged(number: u32) {
    let chunk = u32(staged_places[number / u32(RUN_CHUNKS)]) + number % u32(RUN_CHUNKS);
    if chunk < destination_chunks() {
        destination[chunk] = staged_chunks[number];
    }
}

// Waits until every invocation has staged its run, if it has one.
fn publish_place(thread: u32) {
    staged_places[thread] = own_place;
    own_place = NO_PLACE;
    workgroupBarrier();
}
