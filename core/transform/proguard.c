#include "core/transform/proguard.h"

#include "core/base/strings.h"
#include "core/io/lines.h"
#include "core/transform/java_names.h"
#include "core/transform/proguard_lines.h"

/** The lines of one class in one file. */
struct section {
    uint64_t offset, size;
    uint32_t file;
    uint32_t next; // Of the same class, in a later file.
};

struct mapped_class {
    uint32_t original; // In `names`.
    uint32_t unread_section, last_section;
};

/** A method that an obfuscated name may stand for, at some of its lines. */
struct candidate {
    uint32_t class, method; // In `names`.
    struct pc_line_range lines, original_lines;
    uint32_t section;
    uint32_t previous; // With the same obfuscated name.
    bool is_synthesized;
};

struct pc_proguard {
    struct pc_arena arena;
    bool as_simpleperf;
    PC_VEC(struct pc_line_reader) files;
    PC_VEC(struct section) sections;     // Row 0 is "none".
    PC_VEC(struct candidate) candidates; // Likewise.
    PC_VEC(struct mapped_class) classes; // By id in `obfuscated_classes`.
    struct pc_strings obfuscated_classes, names;
    struct pc_map last_candidate; // From (obfuscated method, class).

    /* For the name at hand. */
    struct pc_buffer class_name;
    pc_u32_vec chosen;     // Candidates, the last first.
    struct pc_map written; // From (class, method) to the number of the last name that had it.
    uint32_t name_count;
};

struct pc_proguard *pc_proguard_create(struct pc_context *ctx, bool as_simpleperf) {
    struct pc_proguard *proguard = pc_arena_create(ctx, sizeof *proguard);
    if (proguard) {
        proguard->as_simpleperf = as_simpleperf;
        proguard->class_name = (struct pc_buffer){.arena = &proguard->arena};
    }
    return proguard;
}

void pc_proguard_destroy(struct pc_proguard *proguard) {
    if (!proguard)
        return;
    for (size_t i = 0; i < proguard->files.count; i++)
        pc_source_close(proguard->files.at[i].source);
    pc_arena_destroy(proguard);
}

/* ---- Indexing a file ---- */

/** Starts a section of the last file. Returns it, or 0 on failure. */
static uint32_t begin_class(struct pc_proguard *proguard, const struct pc_proguard_line *line,
                            uint64_t offset) {
    struct pc_arena *arena = &proguard->arena;
    const struct section row = {.offset = offset, .file = (uint32_t)proguard->files.count - 1};
    uint32_t id = pc_strings_intern(arena, &proguard->obfuscated_classes, line->obfuscated);
    if (!id || !PC_VEC_COVER(arena, &proguard->classes, id) || !PC_VEC_COVER(arena, &proguard->sections, 0) ||
        !PC_VEC_PUSH(arena, &proguard->sections, row))
        return 0;

    uint32_t section = (uint32_t)proguard->sections.count - 1;
    struct mapped_class *class = &proguard->classes.at[id];
    class->original = pc_strings_intern(arena, &proguard->names, line->original);
    if (class->unread_section)
        proguard->sections.at[class->last_section].next = section;
    else
        class->unread_section = section;
    class->last_section = section;
    return section;
}

static size_t index_classes(struct pc_proguard *proguard, struct pc_line_reader *file) {
    size_t count = 0;
    bool has_header = false;
    uint32_t open = 0;
    for (struct pc_bytes text; pc_line_reader_next(file, &text);) {
        if (!pc_proguard_is_member(text) || !open) {
            const struct pc_proguard_line line = pc_proguard_parse_line(text);
            has_header |= line.kind == PC_PROGUARD_HEADER;
            if (line.kind == PC_PROGUARD_CLASS) {
                open = begin_class(proguard, &line, file->source->offset);
                count += open != 0;
            }
        }
        if (open)
            proguard->sections.at[open].size = file->source->offset - proguard->sections.at[open].offset;
    }
    if (file->source->wrapper_damage)
        pc_source_fail(file->source, PC_E_CORRUPT, file->source->offset, "%s", file->source->wrapper_damage);
    else if (!count && !has_header)
        pc_fail(proguard->arena.ctx, PC_E_USAGE,
                "%s is no mapping file of ProGuard or R8: no line is like 'original.Class -> a.b:'",
                file->source->name);
    return count;
}

size_t pc_proguard_add(struct pc_proguard *proguard, const struct pc_input *input) {
    struct pc_input *kept = pc_arena_copy(&proguard->arena, input, sizeof *input);
    if (!kept || !PC_VEC_PUSH(&proguard->arena, &proguard->files, (struct pc_line_reader){0}))
        return 0;
    struct pc_line_reader *file = &proguard->files.at[proguard->files.count - 1];
    return pc_line_reader_open(file, proguard->arena.ctx, kept) && pc_source_make_seekable(file->source)
               ? index_classes(proguard, file)
               : 0;
}

/* ---- Reading a class ---- */

/** Code that R8 inlined has a line for each call, the innermost first, all with one range. A caller's line
 *  gives the one original line of its call (doc/retrace.md in R8's source). */
static bool is_caller_of(const struct candidate *outer, const struct candidate *inner) {
    return outer->lines.is_given && inner->lines.is_given && outer->lines.first == inner->lines.first &&
           outer->lines.last == inner->lines.last && outer->original_lines.is_given &&
           outer->original_lines.first == outer->original_lines.last;
}

/** Returns the candidate, or 0 on failure. */
static uint32_t add_candidate(struct pc_proguard *proguard, uint32_t class, uint32_t section,
                              const struct pc_proguard_line *line) {
    struct pc_arena *arena = &proguard->arena;
    const uint32_t key = pc_strings_intern(arena, &proguard->names, line->obfuscated);
    const struct pc_java_name name =
        pc_java_name_split(line->original); // A method that was moved has a class.
    struct candidate candidate = {.class = pc_strings_intern(arena, &proguard->names, name.class),
                                  .lines = line->lines,
                                  .original_lines = line->original_lines,
                                  .section = section,
                                  .previous = pc_map_get(&proguard->last_candidate, key, class)};
    candidate.method = pc_strings_intern(arena, &proguard->names, name.method);
    if (!candidate.class)
        candidate.class = proguard->classes.at[class].original;
    if (!key || !PC_VEC_COVER(arena, &proguard->candidates, 0))
        return 0;

    const struct candidate *previous = &proguard->candidates.at[candidate.previous];
    if (candidate.previous && !proguard->as_simpleperf) {
        if (previous->section != section) // It is from an earlier file.
            candidate.previous = 0;
        else if (candidate.previous == proguard->candidates.count - 1 && is_caller_of(&candidate, previous))
            candidate.previous = previous->previous; // What was inlined has no frame of its own.
    }
    if (!PC_VEC_PUSH(arena, &proguard->candidates, candidate))
        return 0;
    const uint32_t id = (uint32_t)proguard->candidates.count - 1;
    pc_map_put(arena, &proguard->last_candidate, key, class, id);
    return id;
}

static void read_section(struct pc_proguard *proguard, uint32_t class, uint32_t id) {
    const struct section *section = &proguard->sections.at[id];
    const struct pc_line_reader *file = &proguard->files.at[section->file];
    struct pc_arena scratch = {.ctx = proguard->arena.ctx};
    uint32_t last = 0;
    for (struct pc_bytes rest = pc_source_load(file->source, &scratch, section->offset, section->size);
         rest.size && pc_ok(scratch.ctx);) {
        const struct pc_proguard_line line = pc_proguard_parse_line(pc_split_line(&rest, file->newline));
        if (line.kind == PC_PROGUARD_METHOD)
            last = add_candidate(proguard, class, id, &line);
        else if (line.kind == PC_PROGUARD_SYNTHESIZED && last)
            proguard->candidates.at[last].is_synthesized = true;
        else if (line.kind == PC_PROGUARD_FIELD)
            last = 0;
    }
    pc_arena_release(&scratch);
}

/* ---- Choosing among the candidates ---- */

/** What speaks for a candidate. All of the highest rank are chosen. */
static unsigned rank_of(const struct candidate *candidate, uint32_t line) {
    const struct pc_line_range lines = candidate->lines;
    const bool has_line = line && lines.is_given && lines.first <= line && line <= lines.last;
    const bool may_have_line = line && !lines.is_given;
    return (unsigned)has_line << 2 | (unsigned)may_have_line << 1 | !candidate->is_synthesized;
}

static void choose(struct pc_proguard *proguard, uint32_t last, uint32_t line) {
    pc_u32_vec *chosen = &proguard->chosen;
    unsigned best = 0;
    uint64_t visited = 0;
    chosen->count = 0;
    for (uint32_t id = last; id; id = proguard->candidates.at[id].previous, visited++) {
        const unsigned rank = rank_of(&proguard->candidates.at[id], line);
        if (rank > best)
            chosen->count = 0;
        best = PC_MAX(best, rank);
        if (rank == best)
            PC_VEC_PUSH(&proguard->arena, chosen, id);
    }
    pc_expand_if_large(proguard->arena.ctx, visited);
    // simpleperf takes the last that is not synthesized, or else the first (ParseMethod in its
    // report_utils.cpp).
    if (proguard->as_simpleperf && chosen->count) {
        chosen->at[0] = chosen->at[best ? 0 : chosen->count - 1];
        chosen->count = 1;
    }
}

/** 0 if the mapping does not tell. */
static uint32_t original_line(const struct candidate *candidate, uint32_t line) {
    const struct pc_line_range from = candidate->lines, to = candidate->original_lines;
    if (!to.is_given)
        return line;
    if (to.first == to.last)
        return to.first;
    const bool is_within = from.is_given && from.first <= line && line <= from.last;
    return is_within && to.last - to.first == from.last - from.first ? to.first + (line - from.first) : 0;
}

/** In the file's order, with each method once, and a class only where it changes. */
static void write_chosen(struct pc_proguard *proguard, struct pc_buffer *out) {
    uint32_t class = 0;
    proguard->name_count++;
    for (size_t i = proguard->chosen.count; i-- > 0;) {
        const struct candidate *candidate = &proguard->candidates.at[proguard->chosen.at[i]];
        if (pc_map_get(&proguard->written, candidate->class, candidate->method) == proguard->name_count)
            continue;
        pc_map_put(&proguard->arena, &proguard->written, candidate->class, candidate->method,
                   proguard->name_count);
        pc_buffer_str(out, class ? "|" : "");
        if (class != candidate->class) {
            class = candidate->class;
            pc_buffer_bytes(out, pc_strings_get(&proguard->names, class));
            pc_buffer_char(out, '.');
        }
        pc_buffer_bytes(out, pc_strings_get(&proguard->names, candidate->method));
    }
}

bool pc_proguard_restore(struct pc_proguard *proguard, struct pc_bytes name, uint32_t *line,
                         struct pc_buffer *out) {
    struct pc_java_name parts;
    if (!pc_java_name_parse(name, &proguard->class_name, &parts))
        return false;
    const uint32_t class = pc_strings_find(&proguard->arena, &proguard->obfuscated_classes, parts.class);
    if (!class || class >= proguard->classes.count)
        return false;
    for (uint32_t *id = &proguard->classes.at[class].unread_section; *id;
         *id = proguard->sections.at[*id].next)
        read_section(proguard, class, *id);

    const uint32_t method = pc_strings_find(&proguard->arena, &proguard->names, parts.method);
    const uint32_t known_line = proguard->as_simpleperf ? 0 : *line;
    choose(proguard, pc_map_get(&proguard->last_candidate, method, class), known_line);
    if (proguard->chosen.count) {
        write_chosen(proguard, out);
        if (known_line)
            *line = proguard->chosen.count == 1
                        ? original_line(&proguard->candidates.at[proguard->chosen.at[0]], known_line)
                        : 0;
    } else { // Only the class was renamed.
        pc_buffer_bytes(out, pc_strings_get(&proguard->names, proguard->classes.at[class].original));
        pc_buffer_char(out, '.');
        pc_buffer_bytes(out, parts.method);
    }
    pc_buffer_bytes(out, parts.annotation);
    return true;
}
