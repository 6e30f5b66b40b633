#include "formats/text/names.h"

#include "core/base/text.h"
#include "core/symbols/demangle/demangle.h"
#include "formats/text/lines.h"

void pc_text_functions_init(struct pc_text_functions *functions, struct pc_job *job, struct pc_arena *arena) {
    *functions = (struct pc_text_functions){.job = job, .arena = arena, .text = {.arena = arena}};
}

/** The length of a suffix such as "_[k]", by which flamegraph.pl colours a frame, or 0. */
static size_t annotation_length(struct pc_bytes name) {
    const size_t length = strlen("_[k]");
    return name.size > length && name.data[name.size - 1] == ']' &&
                   pc_bytes_starts(pc_bytes_after(name, name.size - length), "_[")
               ? length
               : 0;
}

/** The length of an offset such as "+0x1f" at the end of a name, or 0. */
static size_t offset_length(struct pc_bytes name) {
    const size_t at = pc_find_last(name, "+0x");
    uint64_t offset;
    return at != SIZE_MAX && pc_text_number(pc_bytes_after(name, at + strlen("+0x")), 16, &offset)
               ? name.size - at
               : 0;
}

/** The symbol may stand between a module, as in DTrace's "libshop.so`_Z3payv", and an offset or annotation.
 */
static struct pc_function demangled(struct pc_text_functions *functions, uint32_t name) {
    struct pc_job *job = functions->job;
    struct pc_bytes printed = pc_profile_text(job->profile, name);
    size_t length = printed.size - annotation_length(printed);
    if (!job->plan.demangles || job->plan.exact_names)
        return (struct pc_function){.name = name};
    length -= offset_length(pc_bytes_first(printed, length));
    const size_t backquote = pc_text_find(pc_bytes_first(printed, length), "`");
    const size_t start = backquote == SIZE_MAX ? 0 : backquote + 1;
    functions->text.size = 0;
    pc_buffer_bytes(&functions->text, pc_bytes_first(printed, start));
    if (!pc_demangle_for_reading(&functions->text, pc_bytes_after(pc_bytes_first(printed, length), start)))
        return (struct pc_function){.name = name};
    pc_buffer_bytes(&functions->text, pc_bytes_after(printed, length));
    struct pc_bytes readable = pc_bytes_first(pc_buffer_view(&functions->text), job->ctx->limits.name_bytes);
    // A name that perf has already taken apart is no symbol that another tool could demangle.
    bool is_symbol = start == 0 && length == printed.size && !pc_text_contains(printed, "::");
    return (struct pc_function){.name = pc_profile_string(job->profile, readable),
                                .system_name = is_symbol ? name : 0};
}

uint32_t pc_text_function(struct pc_text_functions *functions, uint32_t name) {
    if (!PC_VEC_COVER(functions->arena, &functions->by_name, name))
        return 0;
    if (!functions->by_name.at[name])
        functions->by_name.at[name] =
            pc_profile_function(functions->job->profile, demangled(functions, name));
    return functions->by_name.at[name];
}

uint32_t pc_text_function_in(struct pc_text_functions *functions, uint32_t name, struct pc_bytes file) {
    struct pc_profile *profile = functions->job->profile;
    uint32_t id = pc_text_function(functions, name);
    struct pc_function function = profile->functions.at[id];
    function.file = pc_profile_string(profile, file);
    return id ? pc_profile_function(profile, function) : 0;
}

void pc_line_add_name(struct pc_buffer *out, struct pc_bytes name, const char *unfit, char replacement) {
    size_t start = out->size;
    pc_text_utf8(out, name);
    for (size_t i = start; i < out->size; i++) {
        if (out->data[i] == 0xc2 && i + 1 < out->size &&
            out->data[i + 1] < 0xa0) // U+0080 to U+009F are controls too.
            out->data[i] = out->data[i + 1] = ' ';
        uint8_t byte = out->data[i] < ' ' || out->data[i] == 0x7f ? ' ' : out->data[i];
        for (const char *other = unfit; *other; other++)
            byte = byte == (uint8_t)*other ? (uint8_t)replacement : byte;
        out->data[i] = byte;
    }
}
