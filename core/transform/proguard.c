// original.Class -> obfuscated.Class:
//     [a:b:]type [other.Class.]method(arguments)[:c[:d]] -> obfuscated
#include "core/transform/proguard.h"

#include "core/base/strings.h"
#include "core/base/text.h"
#include "core/io/container.h"
#include "core/io/lines.h"

#define ARROW " -> "

/** The lines of one class in one file. */
struct section {
    struct pc_source *source;
    uint64_t offset, size;
    uint32_t next; // Of the same class, in a later file.
};

struct mapped_class {
    uint32_t original; // In `names`.
    uint32_t unread_section, last_section;
};

struct pc_proguard {
    struct pc_arena arena;
    PC_VEC(struct pc_source *) sources;
    PC_VEC(struct section) sections;     // Row 0 is "none".
    PC_VEC(struct mapped_class) classes; // By id in `obfuscated_classes`.
    struct pc_strings obfuscated_classes, names;
    struct pc_map methods; // From (obfuscated method, class) to the original method.
};

struct pc_proguard *pc_proguard_create(struct pc_context *ctx) {
    return pc_arena_create(ctx, sizeof(struct pc_proguard));
}

void pc_proguard_destroy(struct pc_proguard *proguard) {
    if (!proguard)
        return;
    for (size_t i = 0; i < proguard->sources.count; i++)
        pc_source_close(proguard->sources.at[i]);
    pc_arena_destroy(proguard);
}

/** How many bytes there are up to and including the last `byte`; 0 if there is none. */
static size_t through_last(struct pc_bytes text, uint8_t byte) {
    size_t size = text.size;
    while (size && text.data[size - 1] != byte)
        size--;
    return size;
}

struct pc_bytes pc_java_method_name(struct pc_bytes signature) {
    size_t arguments = pc_text_find(signature, "(");
    if (arguments == SIZE_MAX)
        return signature;
    signature.size = arguments;
    return pc_bytes_after(signature, through_last(signature, ' '));
}

static bool split_at_arrow(struct pc_bytes line, struct pc_bytes *original_out,
                           struct pc_bytes *obfuscated_out) {
    size_t arrow = pc_text_find(line, ARROW);
    if (arrow == SIZE_MAX)
        return false;
    *original_out = pc_text_trim(pc_bytes_of(line.data, arrow));
    *obfuscated_out = pc_text_trim(pc_bytes_after(line, arrow + strlen(ARROW)));
    return true;
}

/** Starts a section at the source's offset if the line names a class. Returns it, or 0. */
static uint32_t begin_class(struct pc_proguard *proguard, struct pc_source *source, struct pc_bytes line) {
    struct pc_arena *arena = &proguard->arena;
    struct pc_bytes original, rest;
    if (!split_at_arrow(line, &original, &rest) || !pc_text_contains(rest, ":"))
        return 0;
    uint32_t id = pc_strings_intern(arena, &proguard->obfuscated_classes, pc_text_split(&rest, ':'));
    if (!id || !PC_VEC_COVER(arena, &proguard->classes, id) || !PC_VEC_COVER(arena, &proguard->sections, 0) ||
        !PC_VEC_PUSH(arena, &proguard->sections,
                     (struct section){.source = source, .offset = source->offset}))
        return 0;

    uint32_t section = (uint32_t)proguard->sections.count - 1;
    struct mapped_class *class = &proguard->classes.at[id];
    class->original = pc_strings_intern(arena, &proguard->names, original);
    if (class->unread_section)
        proguard->sections.at[class->last_section].next = section;
    else
        class->unread_section = section;
    class->last_section = section;
    return section;
}

static size_t index_classes(struct pc_proguard *proguard, struct pc_source *source) {
    size_t count = 0;
    uint32_t open = 0;
    struct pc_line_reader lines;
    pc_line_reader_init(&lines, source);
    for (struct pc_bytes line; pc_line_reader_next(&lines, &line);) {
        if (line.size && line.data[0] > ' ' && line.data[0] != '#') {
            open = begin_class(proguard, source, line);
            count += open != 0;
        } else if (open) {
            proguard->sections.at[open].size = source->offset - proguard->sections.at[open].offset;
        }
    }
    return count;
}

size_t pc_proguard_add(struct pc_proguard *proguard, const struct pc_input *input) {
    if (!PC_VEC_RESERVE(&proguard->arena, &proguard->sources, proguard->sources.count + 1))
        return 0;
    struct pc_source *source = pc_source_open_unwrapped(proguard->arena.ctx, input, PC_UNVERIFIED_REFUSE);
    if (!source)
        return 0;
    proguard->sources.at[proguard->sources.count++] = source;
    size_t count = pc_source_make_seekable(source) ? index_classes(proguard, source) : 0;
    if (source->wrapper_damage)
        pc_fail(source->ctx, PC_E_CORRUPT, "%s: %s", source->name, source->wrapper_damage);
    return count;
}

/** Whether the comments that `rest` begins with say that R8 made up the method before them. */
static bool is_synthesized(struct pc_bytes rest) {
    while (rest.size) {
        struct pc_bytes line = pc_text_trim(pc_text_split(&rest, '\n'));
        if (line.size && line.data[0] != '#')
            break;
        if (pc_text_contains(line, "com.android.tools.r8.synthesized"))
            return true;
    }
    return false;
}

/** R8 lists inlined methods before the one that holds them, so of several lines the last wins. */
static void add_methods(struct pc_proguard *proguard, uint32_t class, struct pc_bytes rest) {
    struct pc_arena *arena = &proguard->arena;
    while (rest.size && pc_ok(arena->ctx)) {
        struct pc_bytes line = pc_text_trim(pc_text_split(&rest, '\n'));
        struct pc_bytes signature, obfuscated;
        if (pc_bytes_starts(line, "#") || !split_at_arrow(line, &signature, &obfuscated) ||
            !pc_text_contains(signature, "("))
            continue;
        uint32_t key = pc_strings_intern(arena, &proguard->names, obfuscated);
        if (key && !(pc_map_get(&proguard->methods, key, class) && is_synthesized(rest)))
            pc_map_put(arena, &proguard->methods, key, class,
                       pc_strings_intern(arena, &proguard->names, pc_java_method_name(signature)));
    }
}

static void read_class(struct pc_proguard *proguard, uint32_t class) {
    for (uint32_t *id = &proguard->classes.at[class].unread_section; *id;
         *id = proguard->sections.at[*id].next) {
        const struct section *section = &proguard->sections.at[*id];
        struct pc_arena scratch = {.ctx = proguard->arena.ctx};
        add_methods(proguard, class,
                    pc_source_load(section->source, &scratch, section->offset, section->size));
        pc_arena_release(&scratch);
    }
}

bool pc_proguard_restore(struct pc_proguard *proguard, struct pc_bytes name, struct pc_buffer *out) {
    size_t method_at = through_last(name, '.');
    if (!method_at)
        return false;
    uint32_t class = pc_strings_find(&proguard->arena, &proguard->obfuscated_classes,
                                     pc_bytes_of(name.data, method_at - 1));
    if (!class || class >= proguard->classes.count)
        return false;
    read_class(proguard, class);

    struct pc_bytes method = pc_bytes_after(name, method_at);
    uint32_t original =
        pc_map_get(&proguard->methods, pc_strings_find(&proguard->arena, &proguard->names, method), class);
    if (original)
        method = pc_strings_get(&proguard->names, original);
    if (!through_last(method, '.')) { // Else it was moved here from a class that it names.
        pc_buffer_bytes(out, pc_strings_get(&proguard->names, proguard->classes.at[class].original));
        pc_buffer_char(out, '.');
    }
    pc_buffer_bytes(out, method);
    return true;
}
