#include "core/symbols/binary/listing.h"

#include "core/base/text.h"

enum { PAGE_BYTES = 4096 };

/** Takes the next line, and ends it with a NUL. */
static char *next_line(char **at, char *end) {
    if (*at >= end)
        return NULL;
    char *line = *at;
    char *stop = memchr(line, '\n', (size_t)(end - line));
    stop = stop ? stop : end;
    *at = stop + 1;
    *stop = '\0';
    if (stop > line && stop[-1] == '\r')
        stop[-1] = '\0';
    return line;
}

/** Takes a hex number and the space after it. */
static bool take_hex(char **at, uint64_t *out) {
    char *digits = (*at)[0] == '0' && (*at)[1] == 'x' ? *at + 2 : *at;
    char *space = strchr(digits, ' ');
    if (!space || !pc_text_number(pc_bytes_of(digits, (size_t)(space - digits)), 16, out))
        return false;
    *at = space + 1;
    return true;
}

struct kallsyms_line {
    uint64_t address;
    char type;
    char *name;
    char *tab; // Before "[module]", or NULL.
};

static bool parse_kallsyms_line(char *text, struct kallsyms_line *out) {
    if (!take_hex(&text, &out->address) || !text[0] || (text[1] != ' ' && text[1] != '\0'))
        return false;
    out->type = text[0];
    out->name = text[1] ? text + 2 : text + 1;
    out->tab = strstr(out->name, "\t[");
    return out->address != 0;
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

void pc_kallsyms_parse(struct pc_arena *arena, char *text, size_t size, struct pc_bytes anchor,
                       struct pc_kallsyms *out) {
    char *end = text + size;
    for (char *next; (next = next_line(&text, end));) {
        struct kallsyms_line line;
        if (!parse_kallsyms_line(next, &line))
            continue;
        if (!out->anchor_address && anchor.size && pc_bytes_is(anchor, line.name))
            out->anchor_address = line.address;
        if (!strchr("TtWwDdBb", line.type) || line.name[0] == '$')
            continue;
        if (line.tab)
            *line.tab = '\0';
        struct pc_table_row row = {.address = line.address, .name = line.name};
        if (!pc_table_add(arena, line.tab ? &out->modules : &out->kernel, row)) {
            out->kernel.rows.count = out->modules.rows.count = 0; // With gaps, names would reach too far.
            return;
        }
    }
    finish_kallsyms(arena->ctx, &out->kernel, false);
    finish_kallsyms(arena->ctx, &out->modules, true);
}

void pc_kallsyms_parse_embedded(struct pc_arena *arena, char *text, size_t size, struct pc_table *out) {
    char *end = text + size;
    for (char *next; (next = next_line(&text, end));) {
        struct kallsyms_line line;
        if (!parse_kallsyms_line(next, &line) || !strchr("TtWw", line.type))
            continue;
        if (line.tab)
            *line.tab = ' ';
        if (!pc_table_add(arena, out, (struct pc_table_row){.address = line.address, .name = line.name})) {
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

void pc_perf_map_parse(struct pc_arena *arena, char *text, size_t size, struct pc_table *out) {
    char *end = text + size;
    for (char *line; (line = next_line(&text, end));) {
        struct pc_table_row row = {0};
        if (!take_hex(&line, &row.address) || !take_hex(&line, &row.size) || !*line || row.size == 0)
            continue;
        row.name = line;
        if (!pc_table_add(arena, out, row)) {
            out->rows.count = 0; // Later lines replace earlier ones, so half a map has wrong names.
            return;
        }
    }
    pc_table_finish(arena->ctx, out, PC_ALIASES_LAST);
    pc_table_link_nested(out);
}
