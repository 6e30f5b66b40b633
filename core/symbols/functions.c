#include "core/symbols/functions.h"

#include "core/base/text.h"
#include "core/symbols/demangle/demangle.h"

void pc_functions_init(struct pc_functions *functions, const struct pc_job *job, struct pc_profile *profile,
                       struct pc_arena *arena, const struct pc_quirks *quirks) {
    *functions = (struct pc_functions){
        .job = job, .profile = profile, .arena = arena, .quirks = quirks, .text = {.arena = arena}};
}

/** A name that is too long is cut, so that one odd binary does not fail the job. */
static uint32_t string_of(const struct pc_functions *functions, struct pc_bytes text) {
    text.size = PC_MIN(text.size, functions->job->ctx->limits.name_bytes);
    return pc_profile_string(functions->profile, text);
}

static struct pc_function function_of_symbol(struct pc_functions *functions, struct pc_bytes name,
                                             enum pc_name_form form) {
    const struct pc_job *job = functions->job;
    struct pc_buffer *text = &functions->text;
    text->size = 0;
    bool demangles = job->plan.demangles && form != PC_NAME_LITERAL;
    bool plt_slot = form == PC_NAME_PLT_TARGET;
    bool of_linker = demangles && functions->quirks->linker_prefix && pc_bytes_starts(name, "__dl_");
    struct pc_bytes own = pc_bytes_after(name, of_linker ? 5 : 0);
    pc_buffer_str(text, of_linker ? "[linker]" : "");
    bool was_mangled =
        demangles && (job->plan.exact_names ? pc_demangle(text, own) : pc_demangle_for_reading(text, own));
    if (!was_mangled)
        pc_buffer_bytes(text, own);
    pc_buffer_str(text, plt_slot ? "@plt" : "");

    struct pc_function function = {.name = string_of(functions, pc_buffer_view(text))};
    // A tool that demangles the system name again would not get "@plt" or "[linker]" from it.
    if (was_mangled && !plt_slot && !of_linker)
        function.system_name = string_of(functions, name);
    return function;
}

/** Takes ":NUMBER" from the end. V8 writes -1 where it has none. */
static bool take_last_number(struct pc_bytes *text, uint32_t *out) {
    size_t start = text->size;
    while (start && text->data[start - 1] != ':')
        start--;
    struct pc_bytes digits = pc_bytes_after(*text, start);
    uint64_t value = 0;
    if (!start || !(pc_bytes_is(digits, "-1") || pc_text_number(digits, 10, &value)))
        return false;
    *out = (uint32_t)value;
    text->size = start - 1;
    return true;
}

/** For "name:[url:FILE:LINE:COLUMN]", with or without "url:". */
static bool split_script_name(struct pc_functions *functions, struct pc_bytes whole, struct pc_named *out) {
    size_t open = pc_text_find(whole, ":[");
    if (open == SIZE_MAX || !pc_bytes_ends(whole, "]"))
        return false;
    struct pc_bytes file = pc_bytes_of(whole.data + open + 2, whole.size - open - 3);
    file = pc_bytes_after(file, pc_bytes_starts(file, "url:") ? 4 : 0);
    if (!take_last_number(&file, &out->column) || !take_last_number(&file, &out->line))
        return false;
    struct pc_function function = {0};
    function.name = string_of(functions, open ? pc_bytes_of(whole.data, open) : pc_bytes_str("(anonymous)"));
    function.file = string_of(functions, file);
    out->function = pc_profile_function(functions->profile, function);
    return true;
}

static struct pc_named named(struct pc_functions *functions, const char *name, enum pc_name_form form) {
    uint32_t known = pc_map_get(&functions->by_name, (uintptr_t)name, form);
    if (known)
        return form == PC_NAME_SCRIPT ? functions->scripts.at[known - 1]
                                      : (struct pc_named){.function = known};
    struct pc_named row = {0};
    if (!pc_expand_if_large(functions->job->ctx, strlen(name))) // In a string table, names can overlap.
        return row;
    if (form != PC_NAME_SCRIPT || !split_script_name(functions, pc_bytes_str(name), &row))
        row = (struct pc_named){
            .function = pc_profile_function(functions->profile,
                                            function_of_symbol(functions, pc_bytes_str(name), form))};
    if (form != PC_NAME_SCRIPT)
        known = row.function;
    else if (PC_VEC_PUSH(functions->arena, &functions->scripts, row))
        known = (uint32_t)functions->scripts.count;
    pc_map_put(functions->arena, &functions->by_name, (uintptr_t)name, form, known);
    return row;
}

void pc_functions_name(struct pc_functions *functions, const struct pc_symbol_match *match, bool is_script,
                       struct pc_frame *frame) {
    const struct pc_job *job = functions->job;
    bool split = is_script && functions->quirks->script_names_hold_position && job->plan.viewer_defaults;
    struct pc_named row = named(functions, match->name, split ? PC_NAME_SCRIPT : match->form);
    frame->function = row.function;
    frame->line = row.line;
    // Only a source map needs the column, which would otherwise split the frames of one line.
    frame->column = job->options->source_maps && job->options->source_maps[0] ? row.column : 0;
    bool fits = match->offset <= UINT32_MAX;
    frame->symbol_offset = fits ? (uint32_t)match->offset : 0;
    frame->symbol_size = fits && match->size <= UINT32_MAX ? (uint32_t)match->size : 0;
}

static uint32_t file_of(struct pc_functions *functions, const struct pc_source_frame *source) {
    if (!source->file)
        return 0;
    uint32_t folder_key = (uint32_t)(uintptr_t)source->folder;
    uint32_t file = pc_map_get(&functions->files, (uintptr_t)source->file, folder_key);
    if (file)
        return file;
    functions->text.size = 0;
    if (source->folder)
        pc_buffer_printf(&functions->text, "%s/", source->folder);
    pc_buffer_str(&functions->text, source->file);
    file = string_of(functions, pc_buffer_view(&functions->text));
    pc_map_put(functions->arena, &functions->files, (uintptr_t)source->file, folder_key, file);
    return file;
}

/** `function`, or if that is 0 the one that DWARF names, in the frame's file. */
static uint32_t in_file(struct pc_functions *functions, uint32_t function,
                        const struct pc_source_frame *source) {
    if (!function && source->function && *source->function)
        function = named(functions, source->function, PC_NAME_LINKAGE).function;
    if (!function)
        return 0;
    struct pc_function row = functions->profile->functions.at[function];
    row.file = file_of(functions, source);
    row.start_line = source->start_line;
    return pc_profile_function(functions->profile, row);
}

void pc_functions_add_lines(struct pc_functions *functions, const struct pc_source_frame *sources,
                            size_t count, struct pc_frame *frame) {
    const uint32_t function = count ? in_file(functions, frame->function, &sources[count - 1]) : 0;
    if (!function)
        return;
    frame->function = function;
    frame->line = sources[count - 1].line;
    frame->inlined = 0;
    for (size_t i = 0; i + 1 < count && functions->job->plan.adds_frames; i++) {
        const struct pc_inlined call = {
            .function = in_file(functions, 0, &sources[i]), .line = sources[i].line, .inner = frame->inlined};
        if (call.function)
            frame->inlined = pc_profile_inlined(functions->profile, call);
    }
}
