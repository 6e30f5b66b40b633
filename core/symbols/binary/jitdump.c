#include "core/symbols/binary/jitdump.h"

#include "core/base/cursor.h"
#include "core/base/hash.h"
#include "core/symbols/binary/byte_range.h"
#include "core/symbols/binary/table.h"

enum {
    MAGIC = 0x4a695444,
    HEADER_BYTES = 40,
    RECORD_HEADER_BYTES = 16,
    FLAG_ARCH_TIMESTAMP = 1,
    CODE_LOAD = 0,
    CODE_MOVE = 1,
};

struct parser {
    struct pc_arena *arena;
    struct pc_arena scratch;
    struct pc_jitdump *dump;
    const uint8_t *file_start;
    struct pc_map by_code_index; // 1 + the index of the load.
};

static void add(struct parser *p, uint64_t code_index, struct pc_code_load load) {
    if (load.size && load.address + load.size > load.address && PC_VEC_PUSH(p->arena, &p->dump->loads, load))
        pc_map_put(&p->scratch, &p->by_code_index, code_index, 0, (uint32_t)p->dump->loads.count);
}

static void read_load(struct parser *p, struct pc_cursor c, uint64_t time_ns) {
    struct pc_code_load load = {.time_ns = time_ns};
    pc_cursor_bytes(&c, 16); // pid, tid, vma
    load.address = pc_cursor_u64(&c);
    load.size = pc_cursor_u64(&c);
    uint64_t code_index = pc_cursor_u64(&c);
    struct pc_bytes name = pc_cursor_cstring(&c);
    if (c.failed)
        return;
    load.offset = (uint64_t)(c.pos - p->file_start);
    load.name = pc_arena_text(p->arena, name.data, name.size);
    add(p, code_index, load);
}

static void read_move(struct parser *p, struct pc_cursor c, uint64_t time_ns) {
    pc_cursor_bytes(&c, 24); // pid, tid, vma, old_code_addr
    uint64_t address = pc_cursor_u64(&c);
    uint64_t size = pc_cursor_u64(&c);
    uint64_t code_index = pc_cursor_u64(&c);
    uint32_t known = pc_map_get(&p->by_code_index, code_index, 0);
    if (c.failed || !known)
        return;
    const struct pc_code_load *old = &p->dump->loads.at[known - 1];
    add(p, code_index, (struct pc_code_load){time_ns, address, size, old->offset, old->name});
}

static void read_records(struct parser *p, struct pc_cursor c) {
    struct pc_context *ctx = p->arena->ctx;
    while (c.left && pc_ok(ctx) &&
           pc_symbols_can_afford(ctx, 4 * p->dump->loads.count * sizeof(struct pc_code_load))) {
        uint32_t id = pc_cursor_u32(&c);
        uint32_t size = pc_cursor_u32(&c);
        uint64_t time_ns = pc_cursor_u64(&c);
        struct pc_cursor body = pc_cursor_sub(&c, (uint64_t)size - RECORD_HEADER_BYTES);
        if (id == CODE_LOAD)
            read_load(p, body, time_ns);
        else if (id == CODE_MOVE)
            read_move(p, body, time_ns);
    }
}

bool pc_jitdump_parse(struct pc_arena *arena, struct pc_bytes file, struct pc_jitdump *out) {
    if (file.size < HEADER_BYTES)
        return false;
    bool big_endian = pc_load32(file.data, true) == MAGIC;
    uint32_t header_bytes = pc_load32(file.data + 8, big_endian);
    if (pc_load32(file.data, big_endian) != MAGIC || header_bytes < HEADER_BYTES)
        return false;
    out->has_cpu_times = pc_load64(file.data + 32, big_endian) & FLAG_ARCH_TIMESTAMP;
    struct parser p = {.arena = arena, .scratch = {.ctx = arena->ctx}, .dump = out, .file_start = file.data};
    read_records(&p, pc_cursor_over(pc_bytes_after(file, header_bytes), big_endian));
    pc_arena_release(&p.scratch);
    return true;
}

void pc_jitdump_ignore_times(struct pc_context *ctx, struct pc_jitdump *dump) {
    struct pc_arena scratch = {.ctx = ctx};
    struct pc_table table = {0};
    for (uint32_t i = 0; i < dump->loads.count; i++) {
        const struct pc_code_load *load = &dump->loads.at[i];
        if (!pc_table_add(&scratch, &table,
                          (struct pc_table_row){load->address, load->size, load->name, i, 0})) {
            dump->loads.count = table.rows.count = 0;
            break;
        }
    }
    pc_table_finish(ctx, &table, PC_ALIASES_KEPT);
    uint64_t reached = 0;
    for (size_t i = 0; i < table.rows.count; i++) {
        const struct pc_table_row *row = &table.rows.at[i];
        uint64_t end = row->address + row->size;
        bool shared = row->address < reached || (i + 1 < table.rows.count && row[1].address < end);
        dump->loads.at[row->value].time_ns = shared ? UINT64_MAX : 0;
        reached = PC_MAX(reached, end);
    }
    pc_arena_release(&scratch);

    size_t kept = 0;
    for (size_t i = 0; i < dump->loads.count; i++)
        if (dump->loads.at[i].time_ns == 0)
            dump->loads.at[kept++] = dump->loads.at[i];
    dump->loads.count = kept;
}
