#include "core/symbols/binary/kallsyms.h"

#include "core/symbols/binary/byte_range.h"

enum { PAGE_BYTES = 4096 };

struct line {
    uint64_t address;
    char type;
    struct pc_bytes name;
    struct pc_bytes module; // With its brackets, or empty.
};

static bool parse_line(struct pc_bytes text, enum pc_kallsyms_form form, struct line *out) {
    if (!pc_list_take_hex(&text, &out->address))
        return false;
    struct pc_bytes type = pc_list_take_word(&text);
    if (type.size != 1 || !type.data[0])
        return false;
    out->type = (char)type.data[0];
    // The kernel puts a tab before the module, which becomes spaces when its list is pasted.
    struct pc_bytes rest = pc_bytes_until_nul(text);
    struct pc_bytes name =
        form == PC_KALLSYMS_OF_TRANSLATION ? pc_text_split(&rest, '\t') : pc_list_take_word(&rest);
    bool has_module = pc_bytes_starts(rest, "[");
    out->name = has_module ? name : pc_bytes_until_nul(text);
    out->module = pc_bytes_first(rest, has_module ? rest.size : 0);
    return true;
}

/** The name, and if there is a module, `separator` and that. */
static bool add_row(struct pc_arena *arena, struct pc_table *table, const struct line *line, char separator) {
    size_t size = line->name.size + 1 + line->module.size + 1;
    char *name = pc_symbols_can_afford(arena->ctx, size) ? pc_arena_array(arena, size, 1) : NULL;
    if (!name)
        return false;
    memcpy(name, line->name.data, line->name.size);
    if (line->module.size) {
        name[line->name.size] = separator;
        memcpy(name + line->name.size + 1, line->module.data, line->module.size);
    }
    return pc_table_add(arena, table, (struct pc_table_row){.address = line->address, .name = name});
}

static const char *module_of(const struct pc_table_row *row) {
    return row->name + strlen(row->name) + 1;
}

/** The last symbol of the kernel, and of each module, reaches to the end of the following page at most. */
static void finish_kallsyms(struct pc_context *ctx, struct pc_table *table, bool of_modules) {
    pc_table_finish(ctx, table, PC_ALIASES_LAST);
    pc_table_extend_sizeless(table);
    for (size_t i = 0; i < table->rows.count; i++) {
        struct pc_table_row *row = &table->rows.at[i];
        if (i + 1 == table->rows.count || (of_modules && strcmp(module_of(row), module_of(row + 1)) != 0))
            row->size = PC_MIN(row->size, PAGE_BYTES + (0 - row->address) % PAGE_BYTES);
    }
}

struct pc_list_counts pc_kallsyms_read(struct pc_arena *arena, struct pc_line_reader *lines,
                                       enum pc_kallsyms_form form, struct pc_bytes anchor,
                                       struct pc_kallsyms *out) {
    struct pc_list_counts counts = {0};
    bool whole = true;
    for (struct pc_bytes text; whole && pc_line_reader_next(lines, &text);) {
        struct line line;
        counts.lines += text.size != 0;
        if (!parse_line(text, form, &line))
            continue;
        counts.understood++;
        if (!out->anchor_address && anchor.size && pc_bytes_equal(anchor, line.name))
            out->anchor_address = line.address;
        if (line.address && strchr("TtWwDdBb", line.type) && !pc_bytes_starts(line.name, "$"))
            whole = add_row(arena, line.module.size ? &out->modules : &out->kernel, &line, '\0');
    }
    if (!whole || !pc_ok(arena->ctx))
        out->kernel.rows.count = out->modules.rows.count = 0; // With gaps, names would reach too far.
    finish_kallsyms(arena->ctx, &out->kernel, false);
    finish_kallsyms(arena->ctx, &out->modules, true);
    return counts;
}

void pc_kallsyms_read_embedded(struct pc_arena *arena, struct pc_bytes text, struct pc_table *out) {
    while (text.size) {
        struct line line;
        if (parse_line(pc_split_line(&text, '\n'), PC_KALLSYMS_OF_KERNEL, &line) && line.address &&
            strchr("TtWw", line.type) && !add_row(arena, out, &line, ' ')) {
            out->rows.count = 0;
            return;
        }
    }
    pc_table_finish(arena->ctx, out, PC_ALIASES_LAST);
    pc_table_extend_sizeless(out);
}

// "/lib/modules/6.1/snd-pcm.ko.xz", "[snd_pcm]" and "snd_pcm" are one module.
bool pc_kallsyms_is_of_module(const struct pc_table_row *row, struct pc_bytes path) {
    struct pc_bytes name = pc_text_basename(path);
    name = pc_bytes_after(name, pc_bytes_starts(name, "[") ? 1 : 0);
    const char *listed = module_of(row) + 1;
    size_t i = 0;
    while (i < name.size && listed[i] && listed[i] != ']' &&
           (name.data[i] == '-' ? '_' : name.data[i]) == (uint8_t)listed[i])
        i++;
    return listed[i] == ']' && (i == name.size || name.data[i] == '.' || name.data[i] == ']');
}
