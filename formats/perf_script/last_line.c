#include "formats/perf_script/last_line.h"

#include "core/base/text.h"

/** Whether the name is new, but a longer one that begins with it is not. */
static bool is_start_of_known_name(const struct pc_profile *profile, struct pc_bytes name) {
    bool found = false;
    for (size_t i = 1; i < profile->functions.count; i++) {
        const struct pc_function *function = &profile->functions.at[i];
        struct pc_bytes known =
            pc_profile_text(profile, function->system_name ? function->system_name : function->name);
        if (pc_bytes_equal(known, name))
            return false;
        found |= pc_bytes_equal(pc_bytes_first(known, name.size), name);
    }
    return found;
}

static bool has_open_bracket(struct pc_bytes name) {
    size_t depth = 0;
    for (size_t i = 0; i < name.size; i++) {
        depth += name.data[i] == '(' || name.data[i] == '<';
        depth -= depth > 0 && (name.data[i] == ')' || name.data[i] == '>');
    }
    return depth > 0;
}

bool pc_script_is_cut_frame(const struct pc_script_fields *fields, const struct pc_profile *profile,
                            const struct pc_script_frame *frame) {
    struct pc_bytes name = frame->function;
    if (!frame->has_symbol && !frame->ends_in_module)
        return !fields->frame || fields->symbol || fields->module;
    if (!frame->ends_in_module)
        return fields->module || pc_text_contains(name, "+0x") || pc_text_contains(name, " (/") ||
               pc_text_contains(name, " ([") ||
               (pc_bytes_starts(name, "[") && !pc_text_contains(name, "]")) ||
               (name.size > 0 && fields->symbol_offset && !frame->has_symbol_offset) ||
               (name.size > 0 && is_start_of_known_name(profile, name));
    // Names and paths have parentheses of their own: "call<void (int)", or "f (/lib/a.so (deleted)".
    return frame->module.size > 0 && frame->module.data[0] != '/' && frame->module.data[0] != '[' &&
           has_open_bracket(name);
}

bool pc_script_is_cut_header(const struct pc_script_fields *fields, const struct pc_script_header *header,
                             bool expects_frames) {
    return expects_frames || ((fields->event || !fields->sample) && header->event.size == 0) ||
           (fields->period && !header->has_period && header->rest.size == 0);
}
