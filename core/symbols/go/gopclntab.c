#include "core/symbols/go/gopclntab.h"

#include "core/symbols/go/value_tables.h"

enum { PCDATA_INL_TREE_INDEX = 2, FUNCDATA_INL_TREE = 3 };

struct pc_go {
    struct pc_arena arena;
    struct pc_elf *elf;
    struct pc_go_module module;
    size_t field_bytes; // Of an address or offset in the list of functions.
    struct pc_go_value_tables tables;
};

/** What is needed of the runtime's `_func`. */
struct function {
    const char *name;
    uint64_t start, size;
    uint32_t start_line;
    uint32_t first_file;                   // In cutab.
    uint32_t files, lines, inline_indexes; // The offsets of its value tables.
    uint64_t inline_tree;                  // An address, or 0.
};

/** What is needed of the runtime's `inlinedCall`. */
struct inlined_call {
    const char *name;
    uint32_t start_line;
    uint32_t
        call_offset; // Of an instruction whose file, line and inlined call are those of this one's caller.
};

static struct pc_cursor cursor_at(const struct pc_go *go, struct pc_bytes part, uint64_t offset) {
    return pc_cursor_over(pc_bytes_after(part, offset), go->elf->big_endian);
}

static uint64_t read_field(const struct pc_go *go, struct pc_cursor *c) {
    return go->field_bytes == 8 ? pc_cursor_u64(c) : pc_cursor_u32(c);
}

/** The list has pairs of a function's start and the offset of its record, and then the end of the last. */
static uint64_t list_field(const struct pc_go *go, uint64_t index) {
    struct pc_cursor c = cursor_at(go, go->module.pclntable, index * go->field_bytes);
    return read_field(go, &c);
}

static uint64_t start_of(const struct pc_go *go, uint64_t index) {
    return go->module.text + list_field(go, 2 * index);
}

/** NULL unless a string begins there, which random bytes seldom get right. */
static const char *string_at(struct pc_bytes strings, uint32_t offset) {
    bool begins = offset < strings.size && (offset == 0 || strings.data[offset - 1] == 0);
    return begins ? (const char *)strings.data + offset : NULL;
}

static bool note_damage(const struct pc_go *go) {
    atomic_fetch_or(&go->arena.ctx->went_without, PC_WITHOUT_UNSAFE);
    return false;
}

/** After the fixed fields come the offsets of more value tables, and then where other data is. */
static void read_extras(const struct pc_go *go, struct pc_cursor *c, uint32_t table_count, uint8_t data_count,
                        struct function *out) {
    struct pc_cursor tables = pc_cursor_sub(c, (uint64_t)table_count * 4);
    pc_cursor_array(&tables, PCDATA_INL_TREE_INDEX, 4);
    out->inline_indexes = pc_cursor_u32(&tables);
    if (data_count <= FUNCDATA_INL_TREE)
        return;
    pc_cursor_bytes(c, (go->module.pclntable.size - c->left) % go->field_bytes); // Pointers are aligned.
    pc_cursor_array(c, FUNCDATA_INL_TREE, go->field_bytes);
    uint64_t tree = read_field(go, c);
    out->inline_tree =
        go->module.version >= PC_GO_1_18 && tree == UINT32_MAX ? 0 : go->module.func_data + tree;
}

static bool function_at(struct pc_go *go, uint64_t vaddr, struct function *out) {
    if (vaddr < go->module.min_pc || vaddr >= go->module.max_pc)
        return false;
    uint64_t index = 0;
    for (uint64_t count = go->module.function_count; count > 1; count -= count / 2)
        index += start_of(go, index + count / 2) <= vaddr ? count / 2 : 0;

    struct pc_cursor c = cursor_at(go, go->module.pclntable, list_field(go, 2 * index + 1));
    *out = (struct function){.start = go->module.text + read_field(go, &c)};
    out->name = string_at(go->module.funcnametab, pc_cursor_u32(&c));
    pc_cursor_bytes(&c, 12); // args, deferreturn, pcsp
    out->files = pc_cursor_u32(&c);
    out->lines = pc_cursor_u32(&c);
    uint32_t table_count = pc_cursor_u32(&c);
    out->first_file = pc_cursor_u32(&c);
    if (go->module.version >= PC_GO_1_20)
        out->start_line = pc_cursor_u32(&c);
    pc_cursor_bytes(&c, 3); // funcID, flag and padding
    read_extras(go, &c, table_count, pc_cursor_u8(&c), out);
    if (c.failed || !out->name || out->start != start_of(go, index))
        return note_damage(go);

    // Its lines end before the padding that follows it. Code that was compiled from C has none.
    out->size = pc_go_covered_bytes(&go->tables, pc_go_value_table(&go->tables, out->lines));
    out->size = out->size ? out->size : start_of(go, index + 1) - out->start;
    return vaddr - out->start < out->size;
}

static bool read_inlined_call(struct pc_go *go, uint64_t tree, uint32_t index, struct inlined_call *out) {
    bool is_old = go->module.version < PC_GO_1_20;
    struct pc_elf_section *section = pc_go_section_at(go->elf, tree);
    if (!section)
        return note_damage(go);
    struct pc_bytes content = pc_elf_content(go->elf, section);
    struct pc_cursor c =
        cursor_at(go, content, tree - section->address + (uint64_t)index * (is_old ? 20 : 16));
    pc_cursor_bytes(&c, is_old ? 12 : 4); // funcID, and once the parent, file and line
    out->name = string_at(go->module.funcnametab, pc_cursor_u32(&c));
    out->call_offset = pc_cursor_u32(&c);
    out->start_line = is_old ? 0 : pc_cursor_u32(&c);
    return content.size && ((!c.failed && out->name) || note_damage(go));
}

static struct pc_source_frame place_of(struct pc_go *go, const struct function *function, uint64_t offset) {
    int32_t file = pc_go_value(&go->tables, pc_go_value_table(&go->tables, function->files), offset);
    int32_t line = pc_go_value(&go->tables, pc_go_value_table(&go->tables, function->lines), offset);
    if (file < 0 || line < 0)
        return (struct pc_source_frame){0};
    struct pc_cursor c =
        cursor_at(go, go->module.cutab, ((uint64_t)function->first_file + (uint32_t)file) * 4);
    uint32_t name = pc_cursor_u32(&c);
    return (struct pc_source_frame){.file = c.failed ? NULL : string_at(go->module.filetab, name),
                                    .line = (uint32_t)line};
}

struct pc_go *pc_go_create(struct pc_elf *elf) {
    struct pc_go *go = pc_arena_create(elf->arena->ctx, sizeof *go);
    if (!go)
        return NULL;
    go->elf = elf;
    const struct pc_go_module *module = &go->module;
    if (pc_go_find_module(&go->arena, elf, &go->module)) {
        go->field_bytes = module->version == PC_GO_1_16 && elf->is_64 ? 8 : 4;
        pc_go_value_tables_init(&go->tables, &go->arena, module);
        // The ends differ if a C linker has moved apart the several sections of a very large program.
        if (module->function_count < module->pclntable.size / (2 * go->field_bytes) &&
            start_of(go, 0) == module->min_pc && start_of(go, module->function_count) == module->max_pc)
            return go;
        note_damage(go);
    }
    pc_go_destroy(go);
    return NULL;
}

void pc_go_destroy(struct pc_go *go) {
    pc_arena_destroy(go);
}

bool pc_go_function(struct pc_go *go, uint64_t vaddr, const char **name_out, uint64_t *start_out,
                    uint64_t *size_out) {
    struct function function;
    if (!function_at(go, vaddr, &function))
        return false;
    *name_out = function.name;
    *start_out = function.start;
    *size_out = function.size;
    return true;
}

size_t pc_go_frames(struct pc_go *go, uint64_t vaddr,
                    struct pc_source_frame out[static PC_MAX_SOURCE_FRAMES]) {
    struct function function;
    if (!function_at(go, vaddr, &function))
        return 0;
    struct pc_go_value_table indexes = pc_go_value_table(&go->tables, function.inline_indexes);
    if (function.inline_indexes && !indexes.run_count)
        return 0;
    uint64_t offset = vaddr - function.start;
    size_t count = 0;
    for (unsigned depth = 0; depth < PC_MAX_INLINE_DEPTH; depth++) {
        struct pc_source_frame frame = place_of(go, &function, offset);
        int32_t index = pc_go_value(&go->tables, indexes, offset);
        struct inlined_call call = {.name = function.name, .start_line = function.start_line};
        if (index >= 0 && !read_inlined_call(go, function.inline_tree, (uint32_t)index, &call))
            return 0;
        frame.function = call.name;
        frame.start_line = call.start_line;
        count = pc_source_frames_add(out, count, frame);
        if (index < 0)
            return count;
        offset = call.call_offset;
        if (offset >= function.size)
            break;
    }
    note_damage(go);
    return 0;
}
