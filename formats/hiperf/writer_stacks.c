// hiperf only follows a node's index (UniqueStackTable::GetIpsByStackId in unique_stack_table.cpp), so the
// nodes are numbered in turn here, and not hashed as its recorder does.
#include "formats/hiperf/writer_stacks.h"

#include "formats/perfdata/write/encode.h"

enum { ADDRESS_BITS = 40, INDEX_BITS = 23, MAX_NODES = (1 << INDEX_BITS) - 1, WORD = 8 };

#define ADDRESS_MASK ((UINT64_C(1) << ADDRESS_BITS) - 1)
#define KERNEL_FLAG (UINT64_C(1) << 63)

struct table {
    int32_t pid;
    pc_u64_vec nodes; // Node n has index n + 1.
};

struct tables {
    PC_VEC(struct table) rows;
    struct pc_map by_pid, index_of_node;
};

static bool fits_in_nodes(struct pc_bytes chain) {
    for (size_t at = 0; at < chain.size; at += WORD) {
        uint64_t high = pc_load_le64(chain.data + at) & ~ADDRESS_MASK;
        if (high && high != ~ADDRESS_MASK)
            return false;
    }
    return chain.size > 0;
}

static struct table *table_of(struct pc_perfdata_writer *w, int32_t pid) {
    if (!w->dialect_state)
        w->dialect_state = PC_NEW(&w->arena, struct tables);
    struct tables *tables = w->dialect_state;
    if (!tables)
        return NULL;
    uint32_t number = pc_map_get(&tables->by_pid, (uint32_t)pid, 0);
    if (!number) {
        if (!PC_VEC_PUSH(&w->arena, &tables->rows, (struct table){.pid = pid}))
            return NULL;
        number = (uint32_t)tables->rows.count;
        pc_map_put(&w->arena, &tables->by_pid, (uint32_t)pid, 0, number);
    }
    return &tables->rows.at[number - 1];
}

uint64_t pc_hiperf_store_chain(struct pc_perfdata_writer *w, int32_t pid, struct pc_bytes chain) {
    struct table *table = w->job->options->dedup_stack && fits_in_nodes(chain) ? table_of(w, pid) : NULL;
    if (!table)
        return 0;
    struct tables *tables = w->dialect_state;
    uint64_t index = 0;
    for (size_t end = chain.size; end; end -= WORD) {
        uint64_t address = pc_load_le64(chain.data + end - WORD);
        uint64_t node = (address & (ADDRESS_MASK | KERNEL_FLAG)) | index << ADDRESS_BITS;
        index = pc_map_get(&tables->index_of_node, node, (uint32_t)pid);
        if (index)
            continue;
        if (table->nodes.count == MAX_NODES || !PC_VEC_PUSH(&w->arena, &table->nodes, node))
            return 0;
        index = table->nodes.count;
        pc_map_put(&w->arena, &tables->index_of_node, node, (uint32_t)pid, (uint32_t)index);
    }
    return index | (uint64_t)(chain.size / WORD) << INDEX_BITS;
}

void pc_hiperf_write_stack_tables(struct pc_perfdata_writer *w) {
    const struct tables *tables = w->dialect_state;
    if (!tables)
        return;
    struct pc_buffer *out = pc_perfile_feature(&w->file, PC_FEATURE_UNISTACK_TABLE);
    pc_buffer_le32(out, (uint32_t)tables->rows.count);
    for (size_t i = 0; i < tables->rows.count; i++) {
        const struct table *table = &tables->rows.at[i];
        size_t slots = (table->nodes.count / 2 + 1) * 2; // An even number, above every index.
        pc_buffer_le32(out, (uint32_t)table->pid);
        pc_buffer_le32(out, (uint32_t)(slots * WORD));
        pc_buffer_le32(out, (uint32_t)table->nodes.count);
        for (size_t n = 0; n < table->nodes.count; n++) {
            pc_buffer_le32(out, (uint32_t)n + 1);
            pc_buffer_le64(out, table->nodes.at[n]);
        }
    }
}
