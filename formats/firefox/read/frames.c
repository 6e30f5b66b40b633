#include "formats/firefox/read/frames.h"

#include "core/model/by_name.h"
#include "formats/firefox/firefox.h"
#include "formats/firefox/read/location.h"
#include "formats/text/lines.h"

/* ---- Strings and modules ---- */

/** NULL if there is no such string. */
static struct pc_firefox_text *text_at(const struct pc_firefox_frames *frames, int64_t index) {
    if ((uint64_t)index >= frames->with_strings->strings.count)
        return NULL;
    struct pc_firefox_text *text = &frames->with_strings->strings.at[index];
    return text->bytes.data ? text : NULL;
}

static uint32_t string_of(const struct pc_firefox_frames *frames, struct pc_firefox_text *text) {
    if (text && !text->string)
        text->string = pc_profile_string(frames->document->profile, text->bytes);
    return text ? text->string : 0;
}

static uint32_t mapping_of(struct pc_profile *profile, struct pc_module module, uint32_t flags) {
    const bool in_kernel = module.kind == PC_MODULE_KERNEL || module.kind == PC_MODULE_KERNEL_MODULE;
    struct pc_mapping mapping = {.end = UINT64_MAX, .flags = flags | (in_kernel ? PC_MAPPING_KERNEL : 0)};
    mapping.module = module.path ? pc_profile_module(profile, module) : 0;
    return module.path ? pc_profile_mapping(profile, mapping) : 0;
}

static uint32_t script_mapping(struct pc_profile *profile, uint32_t url) {
    return mapping_of(profile, (struct pc_module){.path = url, .kind = PC_MODULE_SCRIPT}, PC_MAPPING_MADE_UP);
}

/** Puts the frame into a library, and names it from the binary if it has only an address. */
static void place_in_lib(struct pc_firefox_frames *frames, const struct pc_firefox_lib *lib, bool has_address,
                         struct pc_frame *frame) {
    struct pc_feed *feed = frames->document->feed;
    struct pc_profile *profile = frames->document->profile;
    const struct pc_module module = {.path = lib->path,
                                     .build_id = lib->build_id,
                                     .kind = pc_module_kind_of_path(pc_profile_text(profile, lib->path))};
    if (!frame->function && has_address && module.kind == PC_MODULE_NATIVE && feed->name_frame) {
        struct pc_module wanted = module;
        wanted.build_id = lib->build_id ? lib->build_id : lib->breakpad_build_id;
        frame->mapping = mapping_of(profile, wanted, PC_MAPPING_FROM_BASE);
        feed->name_frame(feed->name_frame_user, frame);
    }
    frame->mapping = mapping_of(profile, module, PC_MAPPING_MADE_UP);
}

static uint32_t function_of(struct pc_firefox_frames *frames, uint32_t name, uint32_t file,
                            uint32_t start_line) {
    struct pc_profile *profile = frames->document->profile;
    const uint32_t plain = name ? pc_text_function(&frames->functions, name) : 0;
    struct pc_function function = profile->functions.at[plain];
    function.file = file;
    function.start_line = start_line;
    return plain ? pc_profile_function(profile, function) : 0;
}

static bool is_address(struct pc_bytes name, uint64_t *out) {
    return name.size <= strlen("0xffffffffffffffff") && pc_parse_address(name, out);
}

/* ---- Gecko's form ---- */

static const struct pc_firefox_lib *lib_at(const struct pc_firefox_frames *frames, uint64_t address) {
    size_t low = 0;
    for (size_t high = frames->libs_by_start.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (frames->libs_by_start.at[middle].key <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct pc_firefox_lib *lib =
        low ? &frames->process->libs.at[frames->libs_by_start.at[low - 1].value] : NULL;
    return lib && address < lib->end ? lib : NULL;
}

static uint32_t frame_of_location(struct pc_firefox_frames *frames, struct pc_bytes text) {
    struct pc_json_document *document = frames->document;
    struct pc_profile *profile = document->profile;
    const struct pc_gecko_location location = pc_gecko_parse_location(text);
    const uint32_t place = pc_profile_string(profile, location.place);
    uint32_t name = pc_profile_string(profile, location.name);
    if (location.kind == PC_LOCATION_TOP_LEVEL)
        name =
            pc_profile_own_string(profile, pc_bytes_str(pc_arena_printf(&document->arena, "(root scope) %s",
                                                                        pc_profile_cstr(profile, place))));
    const bool is_script = location.kind == PC_LOCATION_SCRIPT || location.kind == PC_LOCATION_TOP_LEVEL;
    struct pc_frame frame = {.line = location.line, .column = location.column};
    frame.mapping = is_script ? script_mapping(profile, place) : pc_made_up_mapping(profile, place, false);
    frame.function = function_of(frames, name, is_script ? place : 0, location.line);
    return pc_profile_frame(profile, &frame);
}

/** A caller has its return address, which the viewer moves back into the call (nudgeReturnAddresses in its
 *  profile-data.ts). The processed form has that done already. */
static bool make_gecko_frame(struct pc_firefox_frames *frames, int64_t row, bool is_leaf,
                             struct pc_frame *out) {
    struct pc_firefox_text *text = text_at(frames, pc_json_cell(&frames->tables->frames.location, row));
    if (!text)
        return false;
    if (is_address(text->bytes, &out->address)) {
        const struct pc_firefox_lib *lib = lib_at(frames, out->address);
        out->address += lib ? lib->offset - lib->start : 0;
        out->address -= !is_leaf && out->address;
        if (lib)
            place_in_lib(frames, lib, true, out);
        return true;
    }
    if (!text->frame)
        text->frame = frame_of_location(frames, text->bytes);
    const struct pc_frame running = *out;
    *out = frames->document->profile->frames.at[text->frame];
    if (running.line) {
        out->line = running.line;
        out->column = running.column;
    }
    return true;
}

/* ---- The processed form ---- */

/** A row of the libraries; -1 or PC_JSON_NONE for none; or PC_JSON_BAD if a table lacks a row. */
static int64_t lib_of(const struct pc_firefox_tables *tables, int64_t row, int64_t function) {
    if (tables->frames.lib.count)
        return pc_json_cell(&tables->frames.lib, row);
    const int64_t resource = pc_json_cell(&tables->functions.resource, function);
    if (resource == -1 || resource == PC_JSON_NONE)
        return -1;
    return (uint64_t)resource < tables->resource_libs.count ? tables->resource_libs.at[resource]
                                                            : PC_JSON_BAD;
}

static uint32_t file_of(const struct pc_firefox_frames *frames, int64_t function) {
    const int64_t source = pc_json_cell(&frames->tables->functions.source, function);
    return string_of(
        frames, text_at(frames, source >= 0 ? pc_json_cell(&frames->with_sources->source_files, source)
                                            : pc_json_cell(&frames->tables->functions.file_name, function)));
}

static bool make_processed_frame(struct pc_firefox_frames *frames, int64_t row, struct pc_frame *out) {
    struct pc_profile *profile = frames->document->profile;
    const struct pc_firefox_tables *tables = frames->tables;
    const int64_t function = pc_json_cell(&tables->frames.func, row);
    struct pc_firefox_text *name = text_at(frames, pc_json_cell(&tables->functions.name, function));
    if (!name)
        return false;
    const int64_t lib_row = lib_of(tables, row, function),
                  address = pc_json_cell(&tables->frames.address, row);
    const struct pc_firefox_lib *lib =
        (uint64_t)lib_row < frames->process->libs.count ? &frames->process->libs.at[lib_row] : NULL;
    // After a cut, the frames are still right without their libraries.
    if (!lib && lib_row != -1 && lib_row != PC_JSON_NONE && !frames->document->json.fault)
        return false;
    const uint32_t file = file_of(frames, function);
    const bool is_unnamed =
        frames->is_own ? pc_own_name_is_stand_in(name->bytes, pc_profile_text(profile, lib ? lib->path : 0))
                       : is_address(name->bytes, &out->address);
    if (!is_unnamed)
        out->function = function_of(frames, string_of(frames, name), file,
                                    pc_json_line(pc_json_cell(&tables->functions.line, function)));
    if (address >= 0)
        out->address = (uint64_t)address;
    if (lib)
        place_in_lib(frames, lib, address >= 0, out);
    else if (!frames->is_own)
        out->mapping = pc_made_up_mapping(profile, file, false);
    return true;
}

/* ---- Stacks ---- */

/** 0 if the row, or what it refers to, is missing. */
static uint32_t frame_at(struct pc_firefox_frames *frames, int64_t row, bool is_leaf) {
    struct pc_profile *profile = frames->document->profile;
    const struct pc_firefox_tables *tables = frames->tables;
    const bool is_gecko = tables->frames.location.count > 0;
    if ((uint64_t)row >= frames->by_row.count / 2)
        return 0;
    uint32_t *known = &frames->by_row.at[2 * row + (is_gecko && is_leaf)];
    if (*known)
        return *known;
    struct pc_frame frame = {.line = pc_json_line(pc_json_cell(&tables->frames.line, row)),
                             .column = pc_json_line(pc_json_cell(&tables->frames.column, row))};
    if (is_gecko ? !make_gecko_frame(frames, row, is_leaf, &frame)
                 : !make_processed_frame(frames, row, &frame))
        return 0;
    frame.flags |= profile->mappings.at[frame.mapping].flags & PC_MAPPING_KERNEL ? PC_FRAME_KERNEL : 0;
    return *known = pc_profile_frame(profile, &frame);
}

static int64_t caller_of(const struct pc_firefox_tables *tables, size_t row) {
    if (row < tables->stacks.prefix.count)
        return tables->stacks.prefix.at[row];
    const int64_t back = pc_json_cell(&tables->stacks.prefix_offset, (int64_t)row);
    return back == 0 ? PC_JSON_NONE : back > 0 ? (int64_t)row - back : PC_JSON_BAD;
}

static bool describe_stack(struct pc_stack_tree *tree, size_t row, bool is_leaf, struct pc_tree_node *out) {
    struct pc_firefox_frames *frames = PC_OUTER(tree, struct pc_firefox_frames, tree);
    const struct pc_job *job = frames->document->feed->job;
    const int64_t frame_row = frames->tables->stacks.frame.at[row];
    out->caller = caller_of(frames->tables, row);
    out->frame = frame_at(frames, frame_row, is_leaf);
    if (!out->frame)
        return false;
    out->is_inlined = pc_json_cell(&frames->tables->frames.inline_depth, frame_row) > 0;
    const uint32_t name = job->profile->functions.at[job->profile->frames.at[out->frame].function].name;
    const bool hides_inlined = job->options->no_inline || (job->plan.exact_names && !frames->is_own);
    if ((out->is_inlined && hides_inlined) ||
        (frames->is_own && is_leaf && pc_own_name_is_no_stack(pc_profile_text(job->profile, name))))
        out->frame = 0;
    return true;
}

void pc_firefox_frames_init(struct pc_firefox_frames *frames, struct pc_json_document *document,
                            bool is_own) {
    *frames = (struct pc_firefox_frames){.document = document, .is_own = is_own};
    pc_text_functions_init(&frames->functions, document->feed->job, &document->arena);
    pc_stack_tree_init(&frames->tree, document, describe_stack);
}

static void enter_process(struct pc_firefox_frames *frames, struct pc_firefox_process *process) {
    struct pc_arena *arena = &frames->document->arena;
    frames->process = process;
    frames->libs_by_start.count = 0;
    for (size_t i = 0; i < process->libs.count; i++)
        PC_VEC_PUSH(arena, &frames->libs_by_start,
                    (struct pc_keyed){.key = process->libs.at[i].start, .value = i});
    pc_sort_keyed(arena, frames->libs_by_start.at, frames->libs_by_start.count);
}

void pc_firefox_frames_enter(struct pc_firefox_frames *frames, struct pc_firefox_process *process,
                             struct pc_firefox_thread *thread) {
    if (process != frames->process)
        enter_process(frames, process);
    struct pc_firefox_tables *shared = &process->shared, *own = &thread->tables;
    struct pc_firefox_tables *tables = shared->stacks.frame.count ? shared : own;
    if (tables == frames->tables) // What is known of shared tables holds for every thread.
        return;
    frames->tables = tables;
    frames->with_strings = tables == shared || shared->strings.count ? shared : own;
    frames->with_sources = tables == shared || shared->source_files.count ? shared : own;
    frames->by_row.count = 0;
    PC_VEC_RESIZE(&frames->document->arena, &frames->by_row,
                  2 * PC_MAX(tables->frames.location.count, tables->frames.func.count));
    pc_stack_tree_reset(&frames->tree, tables->stacks.frame.count);
}

bool pc_firefox_stack_is_wait(const struct pc_firefox_frames *frames, int64_t row) {
    const struct pc_firefox_tables *tables = frames->tables;
    return frames->is_own && pc_json_cell(&tables->frames.category,
                                          pc_json_cell(&tables->stacks.frame, row)) == PC_FIREFOX_OFF_CPU;
}
