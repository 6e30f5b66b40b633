#include "core/symbols/binary/jitdump.h"

#include "core/base/cursor.h"
#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/symbols/binary/byte_range.h"
#include "core/symbols/binary/table.h"

enum {
    MAGIC = 0x4a695444,
    HEADER_BYTES = 40,
    RECORD_HEADER_BYTES = 16,
    FLAG_ARCH_TIMESTAMP = 1,
    CODE_LOAD = 0,
    CODE_MOVE = 1,
    CODE_DEBUG_INFO = 2,
    LINE_ENTRY_BYTES = 17, // At least.
};

// V8 fills the header's padding with this mark. It adds the size of an ELF header to the address of each
// line, for the sake of the files that `perf inject` makes (kElfHeaderSize in its
// src/diagnostics/perf-jit.cc).
#define V8_MARK UINT32_C(0xdeadbeef)
enum { V8_LINE_SHIFT = 0x40 };

struct parser {
    struct pc_arena *arena;
    struct pc_arena scratch;
    struct pc_jitdump *dump;
    bool big_endian, with_lines;
    uint64_t line_shift;
    struct pc_map by_code_index; // 1 + the index of the load.
    struct pc_code_load next;    // The address and lines that debug information gave for the next load.
};

static void add(struct parser *p, uint64_t code_index, struct pc_code_load load) {
    if (load.size && load.address + load.size > load.address && PC_VEC_PUSH(p->arena, &p->dump->loads, load))
        pc_map_put(&p->scratch, &p->by_code_index, code_index, 0, (uint32_t)p->dump->loads.count);
}

/** An entry out of order spoils the whole record: Node has been seen to write garbage for a file's name. */
static void read_debug_info(struct parser *p, struct pc_cursor c) {
    const uint64_t address = pc_cursor_u64(&c);
    const uint64_t count = pc_cursor_u64(&c);
    if (count == 0 || count > c.left / LINE_ENTRY_BYTES || !pc_symbols_can_afford(p->arena->ctx, c.left))
        return;
    struct pc_jit_line *lines = pc_arena_array(p->arena, (size_t)count, sizeof *lines);
    struct pc_bytes first_file = {0};
    bool in_first_file = true;
    for (size_t i = 0; lines && i < count; i++) {
        const uint64_t offset = pc_cursor_u64(&c) - address - p->line_shift;
        const uint32_t line = pc_cursor_u32(&c);
        pc_cursor_u32(&c); // The discriminator, or V8's column.
        const struct pc_bytes file = pc_cursor_cstring(&c);
        if (c.failed || offset > UINT32_MAX || (i && offset < lines[i - 1].offset))
            return;
        if (i == 0)
            first_file = file;
        else if (!pc_bytes_is(file, "\xff")) // That stands for the file of the entry before.
            in_first_file = pc_bytes_equal(file, first_file);
        lines[i] = (struct pc_jit_line){.offset = (uint32_t)offset, .line = in_first_file ? line : 0};
    }
    if (lines && pc_utf8_is_valid(first_file))
        p->next = (struct pc_code_load){.address = address,
                                        .file = pc_arena_text(p->arena, first_file.data, first_file.size),
                                        .lines = lines,
                                        .line_count = (size_t)count};
}

static void read_load(struct parser *p, struct pc_cursor c, uint64_t time_ns, uint64_t end_offset) {
    pc_cursor_bytes(&c, 16); // pid, tid, vma
    const uint64_t address = pc_cursor_u64(&c);
    struct pc_code_load load =
        p->next.address == address ? p->next : (struct pc_code_load){.address = address};
    p->next = (struct pc_code_load){0};
    load.time_ns = time_ns;
    load.size = pc_cursor_u64(&c);
    uint64_t code_index = pc_cursor_u64(&c);
    struct pc_bytes name = pc_cursor_cstring(&c);
    if (c.failed)
        return;
    load.offset = end_offset - c.left;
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
    struct pc_code_load load = p->dump->loads.at[known - 1];
    load.time_ns = time_ns;
    load.address = address;
    load.size = size;
    add(p, code_index, load);
}

static bool read_record(struct parser *p, struct pc_source *source) {
    struct pc_cursor c = pc_cursor_over(pc_source_peek(source, RECORD_HEADER_BYTES), p->big_endian);
    const uint32_t id = pc_cursor_u32(&c);
    const uint32_t size = pc_cursor_u32(&c);
    const uint64_t time_ns = pc_cursor_u64(&c);
    if (c.failed || size < RECORD_HEADER_BYTES || pc_source_peek(source, size).size < size)
        return false;
    c = pc_cursor_over(pc_bytes_after(pc_bytes_first(source->window, size), RECORD_HEADER_BYTES),
                       p->big_endian);
    if (id == CODE_LOAD)
        read_load(p, c, time_ns, source->offset + size);
    else if (id == CODE_MOVE)
        read_move(p, c, time_ns);
    else if (id == CODE_DEBUG_INFO && p->with_lines)
        read_debug_info(p, c);
    pc_source_advance(source, size);
    return true;
}

bool pc_jitdump_read(struct pc_arena *arena, struct pc_source *source, bool with_lines,
                     struct pc_jitdump *out) {
    const struct pc_bytes head = pc_source_peek(source, HEADER_BYTES);
    if (head.size < HEADER_BYTES)
        return false;
    const bool big_endian = pc_load32(head.data, true) == MAGIC;
    const uint32_t header_bytes = pc_load32(head.data + 8, big_endian);
    if (pc_load32(head.data, big_endian) != MAGIC || header_bytes < HEADER_BYTES)
        return false;
    out->has_cpu_times = pc_load64(head.data + 32, big_endian) & FLAG_ARCH_TIMESTAMP;
    struct parser p = {.arena = arena,
                       .scratch = {.ctx = arena->ctx},
                       .dump = out,
                       .big_endian = big_endian,
                       .with_lines = with_lines,
                       .line_shift = pc_load32(head.data + 16, big_endian) == V8_MARK ? V8_LINE_SHIFT : 0};
    pc_source_skip(source, header_bytes);
    bool affordable = true;
    while (affordable && pc_ok(arena->ctx) && read_record(&p, source))
        affordable = pc_symbols_can_afford(arena->ctx, 2 * out->loads.count * sizeof(struct pc_code_load));
    if (!affordable || !pc_ok(arena->ctx))
        out->loads.count = 0; // Later loads replace earlier ones, so half a dump has wrong names.
    pc_arena_release(&p.scratch);
    return true;
}

uint32_t pc_code_load_line(const struct pc_code_load *load, uint64_t offset) {
    size_t low = 0;
    for (size_t high = load->line_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (load->lines[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? load->lines[low - 1].line : 0;
}

void pc_jitdump_ignore_times(struct pc_context *ctx, struct pc_jitdump *dump) {
    struct pc_arena scratch = {.ctx = ctx};
    struct pc_table table = {0};
    for (uint32_t i = 0; i < dump->loads.count; i++) {
        const struct pc_code_load *load = &dump->loads.at[i];
        if (!pc_table_add(&scratch, &table,
                          (struct pc_table_row){.address = load->address, .size = load->size, .value = i})) {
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
