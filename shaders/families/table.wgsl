// A table of what some steps give for each 8-bit value, and in each of TABLE_CHANNELS channels.
// Each invocation of a workgroup computes one value's entries, through the generated `table_entry`.

// An entry is a whole word: packing them costs more in shifts than it saves in bank conflicts.
var<workgroup> table_entries: array<u32, WORKGROUP_SIZE * TABLE_CHANNELS>;

fn fill_table(thread: u32) {
    for (var channel = 0u; channel < TABLE_CHANNELS; channel++) {
        table_entries[channel * WORKGROUP_SIZE + thread] = table_entry(thread, channel);
    }
    workgroupBarrier();
}

// A lane that is going to be dropped can have any channel.
fn tabulated(value: u32, channel: u32) -> u32 {
    return table_entries[min(channel, TABLE_CHANNELS - 1u) * WORKGROUP_SIZE + (value & 0xFFu)];
}
