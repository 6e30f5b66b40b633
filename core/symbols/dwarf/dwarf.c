#include "core/symbols/dwarf/dwarf.h"

#include "core/symbols/dwarf/functions.h"
#include "core/symbols/dwarf/lines.h"
#include "core/symbols/dwarf/names.h"
#include "core/symbols/dwarf/supplement.h"

/** A unit that an address has fallen in. */
struct used_unit {
    const struct pc_dwarf_unit *unit;    // In the binary, so perhaps a skeleton.
    struct pc_dwarf_lines *lines;        // Other units may have the same.
    struct pc_dwarf_functions functions; // Of the split unit, if there is one and it was found.
};

struct pc_dwarf {
    struct pc_arena arena;
    struct pc_dwarf_reader reader;
    struct pc_dwarf_file binary, supplement;
    struct pc_dwarf_split split;
    struct pc_range_map unit_code; // To 1 + the index of a unit of the binary.
    struct used_unit **used;       // Beside those units; NULL until then.
    PC_VEC(struct pc_dwarf_lines *) line_tables;
    struct pc_map line_tables_by_offset;
    struct pc_dwarf_names names;
};

/* ---- Opening ---- */

static struct pc_dwarf_lines *lines_of(struct pc_dwarf *dwarf, const struct pc_dwarf_unit *unit) {
    uint32_t known = pc_map_get(&dwarf->line_tables_by_offset, unit->line_offset, 0);
    if (known)
        return dwarf->line_tables.at[known - 1];
    struct pc_dwarf_lines *lines = PC_NEW(&dwarf->arena, struct pc_dwarf_lines);
    if (!lines || !PC_VEC_PUSH(&dwarf->arena, &dwarf->line_tables, lines))
        return NULL;
    pc_dwarf_lines_init(lines, unit);
    pc_map_put(&dwarf->arena, &dwarf->line_tables_by_offset, unit->line_offset, 0,
               (uint32_t)dwarf->line_tables.count);
    return lines;
}

struct indexing {
    struct pc_dwarf *dwarf;
    struct pc_dwarf_range_sink sink;
};

/** If a unit's ranges are in doubt, its line table says where its code is, as dropped code can be told there.
 */
static void add_unit_ranges(void *user, const struct pc_dwarf_unit *unit, const struct pc_dwarf_entry *root) {
    struct indexing *indexing = user;
    struct pc_dwarf_range_sink *sink = &indexing->sink;
    size_t before = sink->ranges.count;
    sink->value = (uint32_t)unit->file->units.count;
    sink->has_doubt = false;
    pc_dwarf_add_ranges(sink, unit, root);
    if (!sink->has_doubt || sink->ranges.count == before)
        return;
    sink->ranges.count = before;
    struct pc_dwarf_lines *lines = lines_of(indexing->dwarf, unit);
    if (lines) {
        pc_dwarf_lines_decode(lines);
        pc_dwarf_lines_add_ranges(lines, sink);
    }
}

/** The units' own ranges come before .debug_aranges, which clang does not write. Where they overlap, the
 *  shortest is the most exact. Among copies of one inline function, the linker keeps the first. */
static bool index_units(struct pc_dwarf *dwarf) {
    struct pc_arena scratch = {.ctx = dwarf->arena.ctx};
    struct indexing indexing = {.dwarf = dwarf, .sink = {.arena = &scratch}};
    pc_dwarf_file_list_units(&dwarf->binary, add_unit_ranges, &indexing);
    pc_dwarf_add_aranges(&indexing.sink, &dwarf->binary);
    const pc_ranked_ranges *ranges = &indexing.sink.ranges;
    for (size_t i = 0; i < ranges->count; i++) {
        struct pc_ranked_range *range = &ranges->at[i];
        range->rank = UINT32_MAX - (uint32_t)PC_MIN(range->end - range->start, UINT32_MAX);
    }
    bool done = pc_range_map_init(&dwarf->unit_code, &dwarf->arena, ranges);
    pc_arena_release(&scratch);
    dwarf->used = pc_arena_array(&dwarf->arena, dwarf->binary.units.count, sizeof *dwarf->used);
    return done && dwarf->used;
}

static void open_supplement(struct pc_dwarf *dwarf, struct pc_elf *elf, struct pc_elf *supplement) {
    struct pc_dwarf_link link;
    if (!supplement || !pc_dwarf_supplement_link(elf, &link) || !pc_dwarf_is_supplement(&link, supplement) ||
        !pc_dwarf_file_init(&dwarf->supplement, &dwarf->reader, supplement, PC_DWARF_SUPPLEMENT))
        return;
    pc_dwarf_file_list_units(&dwarf->supplement, NULL, NULL);
    dwarf->binary.supplement = &dwarf->supplement;
}

uint64_t pc_dwarf_memory_needed(struct pc_elf *elf) {
    return pc_dwarf_sections_memory(elf);
}

struct pc_dwarf *pc_dwarf_create(const struct pc_dwarf_files *files) {
    struct pc_elf *elf = files->elf;
    if (elf->type == PC_ET_REL && !files->section_addresses)
        return NULL;
    struct pc_dwarf *dwarf =
        pc_elf_has(elf, ".debug_info") ? pc_arena_create(elf->arena->ctx, sizeof *dwarf) : NULL;
    if (!dwarf)
        return NULL;
    pc_dwarf_reader_init(&dwarf->reader, elf, files->section_addresses);
    pc_dwarf_split_init(&dwarf->split, &dwarf->reader, files->finder);
    pc_dwarf_names_init(&dwarf->names, &dwarf->arena);
    if (pc_dwarf_file_init(&dwarf->binary, &dwarf->reader, elf, PC_DWARF_BINARY)) {
        open_supplement(dwarf, elf, files->supplement);
        if (index_units(dwarf))
            return dwarf;
    }
    // Only the note of the damage is kept.
    dwarf->unit_code = (struct pc_range_map){0};
    pc_dwarf_file_deinit(&dwarf->binary);
    pc_dwarf_file_deinit(&dwarf->supplement);
    return dwarf;
}

void pc_dwarf_destroy(struct pc_dwarf *dwarf) {
    if (!dwarf)
        return;
    for (size_t i = 0; i < dwarf->line_tables.count; i++)
        pc_dwarf_lines_deinit(dwarf->line_tables.at[i]);
    pc_dwarf_split_deinit(&dwarf->split);
    pc_dwarf_file_deinit(&dwarf->binary);
    pc_dwarf_file_deinit(&dwarf->supplement);
    pc_arena_destroy(dwarf);
}

/* ---- From an address to its unit ---- */

bool pc_dwarf_has_split_units(const struct pc_dwarf *dwarf) {
    for (size_t i = 0; dwarf->used && i < dwarf->binary.units.count; i++)
        if (dwarf->binary.units.at[i]->has_dwo_id)
            return true;
    return false;
}

static struct used_unit *begin_to_use(struct pc_dwarf *dwarf, struct pc_dwarf_unit *unit) {
    enum { LEAST_BYTES_A_UNIT = 32 << 10 };
    if (!pc_symbols_can_afford(dwarf->arena.ctx, LEAST_BYTES_A_UNIT))
        return NULL;
    struct used_unit *used = PC_NEW(&dwarf->arena, struct used_unit);
    if (!used || !(used->lines = lines_of(dwarf, unit)))
        return NULL;
    used->unit = unit;
    // Without its split unit, a skeleton may still list the inlined calls (-fsplit-dwarf-inlining).
    struct pc_dwarf_unit *split = unit->has_dwo_id ? pc_dwarf_split_unit(&dwarf->split, unit) : NULL;
    pc_dwarf_unit_open(split ? split : unit);
    pc_dwarf_functions_init(&used->functions, split ? split : unit, &dwarf->unit_code);
    return used;
}

/** 1 + the index of the unit, or 0 if there is none that can be used. */
static uint32_t use_unit_at(struct pc_dwarf *dwarf, uint64_t address) {
    uint32_t id = pc_dwarf_may_go_on(&dwarf->reader) ? pc_range_map_find(&dwarf->unit_code, address) : 0;
    if (id && !dwarf->used[id - 1])
        dwarf->used[id - 1] = begin_to_use(dwarf, dwarf->binary.units.at[id - 1]);
    return id && dwarf->used[id - 1] ? id : 0;
}

/* ---- Lookups ---- */

static struct pc_source_frame frame_at(const struct used_unit *used, uint32_t file, uint32_t line) {
    struct pc_source_frame frame = {.line = line};
    pc_dwarf_set_file(&used->lines->header, &used->lines->arena, used->unit, file, &frame);
    return frame;
}

static void set_function(struct pc_dwarf *dwarf, const struct used_unit *used, struct pc_dwarf_scope *scope,
                         struct pc_source_frame *frame) {
    if (!scope->name)
        scope->name = pc_dwarf_name_id(&dwarf->names, used->functions.unit, scope->entry);
    if (scope->name) {
        frame->function = dwarf->names.rows.at[scope->name - 1].name;
        frame->start_line = dwarf->names.rows.at[scope->name - 1].line;
    }
}

size_t pc_dwarf_frames(struct pc_dwarf *dwarf, uint64_t vaddr,
                       struct pc_source_frame out[static PC_MAX_SOURCE_FRAMES]) {
    uint64_t address = vaddr + dwarf->reader.bias;
    uint32_t id = use_unit_at(dwarf, address);
    struct used_unit *used = id ? dwarf->used[id - 1] : NULL;
    if (!used)
        return 0;
    if (!used->lines->decoded)
        pc_dwarf_lines_decode(used->lines);
    const struct pc_dwarf_line_row *row = pc_dwarf_lines_find(used->lines, address);
    struct pc_dwarf_function *function = NULL;
    // If inlined calls may be missing, the line could be one of another function, so there is no answer.
    if (!pc_dwarf_function_at(&used->functions, address, &function))
        return 0;
    out[0] = row ? frame_at(used, row->file, row->line) : (struct pc_source_frame){0};

    size_t count = 1;
    if (function) {
        struct pc_dwarf_scope *scope = &function->scopes[pc_range_map_find(&function->calls, address)];
        for (; scope != function->scopes; scope = &function->scopes[scope->caller]) {
            set_function(dwarf, used, scope, &out[count - 1]);
            count = pc_source_frames_add(out, count, frame_at(used, scope->call_file, scope->call_line));
        }
        set_function(dwarf, used, scope, &out[count - 1]);
    }
    bool says_something = out[0].file || out[0].function || count > 1;
    return says_something && pc_dwarf_may_go_on(&dwarf->reader) ? count : 0;
}

/* ---- What was met ---- */

bool pc_dwarf_damage(const struct pc_dwarf *dwarf, const char **section_out, uint64_t *offset_out) {
    enum pc_dwarf_section section = PC_DEBUG_INFO;
    bool is_damaged = pc_dwarf_reader_damage(&dwarf->reader, &section, offset_out);
    *section_out = pc_dwarf_section_name(section);
    return is_damaged;
}

uint64_t pc_dwarf_work_done(const struct pc_dwarf *dwarf) {
    return dwarf->reader.work_done;
}
