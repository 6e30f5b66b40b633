#include "formats/hiperf/stack_table.h"

enum {
    PROCESS_BYTES = 12, // Its pid, the size of its table, and the number of nodes that follow.
    NODE_BYTES = 12,
    INDEX_MASK = (1 << 23) - 1
};

bool pc_hiperf_is_unistack(const struct pc_feature_section *feature) {
    if (feature->bit < PC_FEATURE_DEVHOST || feature->bit > PC_FEATURE_ADD_COUNTER)
        return false;
    struct pc_cursor c = pc_cursor_over(feature->data, false), text = c;
    size_t length = pc_cursor_u32(&text);
    if (length && length == text.left && pc_bytes_until_nul(pc_bytes_of(text.pos, length)).size == length - 1)
        return false;
    for (uint32_t tables = pc_cursor_u32(&c); tables && !c.failed; tables--) {
        pc_cursor_u64(&c);
        pc_cursor_array(&c, pc_cursor_u32(&c), NODE_BYTES);
    }
    return feature->bit == PC_FEATURE_UNISTACK_TABLE || (!c.failed && c.left == 0);
}

/** hiperf never uses index 0, and no index lies beyond the process's `slots`, if the table gives those. */
static bool has_possible_index(struct pc_bytes nodes, size_t at, uint32_t slots) {
    uint32_t index = at < nodes.size ? pc_load_le32(nodes.data + at) : 1;
    return index && index < (slots ? slots : INDEX_MASK + 1);
}

static bool read_process(struct pc_stack_table *table, struct pc_perfdata_reader *reader,
                         const struct pc_feature_section *feature, struct pc_cursor *c) {
    struct pc_arena *arena = &reader->arena;
    const struct pc_cursor start = *c;
    uint32_t pid = pc_cursor_u32(c);
    uint32_t slots = pc_cursor_u32(c) / 8;
    struct pc_bytes nodes = pc_cursor_array(c, pc_cursor_u32(c), NODE_BYTES);
    if (c->failed)
        return false;
    const size_t kept_at = pc_perfdata_keep(reader, feature, pc_bytes_of(start.pos, PROCESS_BYTES));
    uint32_t sound = 0;
    for (size_t at = 0; at < nodes.size; at += NODE_BYTES) {
        // Damage that shows in an index may reach into the nodes on either side of it.
        if (!has_possible_index(nodes, at, slots) || !has_possible_index(nodes, at + NODE_BYTES, slots) ||
            (at && !has_possible_index(nodes, at - NODE_BYTES, slots)))
            continue;
        if (PC_VEC_PUSH(arena, &table->nodes, pc_load_le64(nodes.data + at + 4)))
            pc_map_put(arena, &table->rows, pc_load_le32(nodes.data + at), pid, (uint32_t)table->nodes.count);
        pc_perfdata_keep(reader, feature, pc_bytes_of(nodes.data + at, NODE_BYTES));
        sound++;
    }
    pc_perfdata_recount(reader, feature, kept_at + PROCESS_BYTES - sizeof sound, sound);
    return sound == nodes.size / NODE_BYTES;
}

bool pc_stack_table_read(struct pc_stack_table *table, struct pc_perfdata_reader *reader,
                         const struct pc_feature_section *feature) {
    struct pc_cursor c = pc_cursor_over(feature->data, false);
    bool sound = true;
    table->present = true;
    const uint32_t processes = pc_cursor_u32(&c);
    if (c.failed)
        return false;
    pc_perfdata_keep(reader, feature, pc_bytes_first(feature->data, sizeof processes));
    for (uint32_t i = 0; i < processes && !c.failed; i++) {
        sound &= read_process(table, reader, feature, &c);
        pc_perfdata_recount(reader, feature, 0, c.failed ? i : i + 1);
    }
    return sound && !c.failed;
}

bool pc_stack_table_expand(const struct pc_stack_table *table, int32_t pid, uint64_t stack_id,
                           struct pc_buffer *chain) {
    const uint64_t address_mask = (UINT64_C(1) << 40) - 1;
    // One more than the limit allows, with its contexts, is enough to be refused.
    uint64_t most = PC_MIN(stack_id >> 23, 2 * (uint64_t)chain->arena->ctx->limits.stack_depth + 2);
    uint32_t index = stack_id & INDEX_MASK, landmark = 0;
    for (uint64_t steps = 1; index && steps <= most; steps++) {
        uint32_t row = pc_map_get(&table->rows, index, (uint32_t)pid);
        if (row == 0 || index == landmark)
            return false;
        if ((steps & (steps - 1)) == 0) // Brent's way of finding a cycle.
            landmark = index;
        uint64_t node = table->nodes.at[row - 1];
        pc_buffer_le64(chain, node >> 63 ? node | ~address_mask : node & address_mask);
        index = node >> 40 & INDEX_MASK;
    }
    return true;
}
