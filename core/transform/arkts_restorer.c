#include "core/transform/arkts_restorer.h"

#include "core/base/text.h"
#include "core/transform/lists.h"

#include <inttypes.h>

#define PLACE_OPENING ":[url:"

bool pc_arkts_restorer_requested(const struct pc_options *options) {
    return pc_listed(options->name_caches) || pc_listed(options->source_maps);
}

void pc_arkts_restorer_init(struct pc_arkts_restorer *restorer, struct pc_job *job, struct pc_arena *arena) {
    *restorer = (struct pc_arkts_restorer){.job = job, .name = {.arena = arena}};
    pc_source_maps_init(&restorer->maps, arena);
    for (const char *const *path = job->options->source_maps; pc_listed(path) && pc_ok(job->ctx); path++)
        pc_source_maps_add(&restorer->maps, &(struct pc_input){.kind = PC_INPUT_PATH, .name = *path});
    for (const char *const *path = job->options->name_caches; pc_listed(path) && pc_ok(job->ctx); path++) {
        struct pc_name_cache cache;
        pc_name_cache_read(&cache, arena, &(struct pc_input){.kind = PC_INPUT_PATH, .name = *path});
        PC_VEC_PUSH(arena, &restorer->caches, cache);
    }
}

/** Takes ":NUMBER" off the end. */
static bool take_last_number(struct pc_bytes *text, uint32_t *out) {
    size_t start = text->size;
    while (start && text->data[start - 1] != ':')
        start--;
    uint64_t number = 0;
    if (!start || !pc_text_number(pc_bytes_after(*text, start), 10, &number) || number > UINT32_MAX)
        return false;
    text->size = start - 1;
    *out = (uint32_t)number;
    return true;
}

/** Takes the place off a name that has one. Folded stacks may give only the file. */
static bool take_place(struct pc_bytes *name, struct pc_script_place *out) {
    const size_t at = pc_bytes_ends(*name, "]") ? pc_text_find(*name, PLACE_OPENING) : SIZE_MAX;
    if (at == SIZE_MAX)
        return false;
    const struct pc_bytes inside =
        pc_bytes_after(pc_bytes_first(*name, name->size - 1), at + strlen(PLACE_OPENING));
    *out = (struct pc_script_place){.file = inside};
    if (!take_last_number(&out->file, &out->column) || !take_last_number(&out->file, &out->line))
        *out = (struct pc_script_place){.file = inside};
    name->size = at;
    return true;
}

/** Takes off the state that a .cpuprofile has after a name, such as "(AOT)", and returns it. */
static struct pc_bytes take_tag(struct pc_bytes *name) {
    size_t start = pc_bytes_ends(*name, ")") ? name->size - 1 : 0;
    while (start &&
           ((name->data[start - 1] >= 'A' && name->data[start - 1] <= 'Z') || name->data[start - 1] == '_'))
        start--;
    if (start < 2 || name->data[start - 1] != '(')
        return pc_bytes_str("");
    const struct pc_bytes tag = pc_bytes_after(*name, start - 1);
    name->size = start - 1;
    return tag;
}

static void append_place(struct pc_buffer *name, struct pc_script_place place) {
    pc_buffer_str(name, PLACE_OPENING);
    pc_buffer_bytes(name, place.file);
    pc_buffer_printf(name, ":%" PRIu32 ":%" PRIu32 "]", place.line, place.column);
}

/** Returns the last cache that has the file, or NULL. */
static struct pc_name_cache *find_cache(const struct pc_arkts_restorer *restorer, struct pc_bytes compiled,
                                        struct pc_bytes source, uint32_t *file_out) {
    for (size_t i = restorer->caches.count; i-- > 0;) {
        *file_out = pc_name_cache_find_file(&restorer->caches.at[i], compiled, source);
        if (*file_out)
            return &restorer->caches.at[i];
    }
    return NULL;
}

void pc_arkts_restore(struct pc_arkts_restorer *restorer, struct pc_inlined *call) {
    struct pc_profile *profile = restorer->job->profile;
    struct pc_function function = profile->functions.at[call->function];
    struct pc_bytes name = pc_profile_text(profile, function.name);
    struct pc_script_place place = {
        .file = pc_profile_text(profile, function.file), .line = call->line, .column = call->column};
    if (!pc_expand_if_large(restorer->job->ctx, name.size + place.file.size))
        return;
    const bool name_has_place = take_place(&name, &place);
    const struct pc_bytes tag = take_tag(&name);
    const struct pc_bytes compiled = place.file;
    if (!compiled.size)
        return;

    uint32_t file = 0;
    const bool is_mapped = pc_source_maps_translate(&restorer->maps, &place);
    struct pc_name_cache *cache = find_cache(restorer, compiled, place.file, &file);
    if (!is_mapped && !cache)
        return;
    restorer->any_place |= is_mapped;
    restorer->any_name |= cache != NULL;
    restorer->name.size = 0;
    // The cache's lines are the source's, so a line of the compiled code is of no use with them.
    if (!cache || !pc_name_cache_restore(cache, file, name, is_mapped ? place.line : 0, &restorer->name))
        pc_buffer_bytes(&restorer->name, name);
    pc_buffer_bytes(&restorer->name, tag);
    if (!is_mapped && !pc_bytes_equal(pc_name_cache_path(cache, file), compiled))
        place = (struct pc_script_place){.file = pc_name_cache_path(cache, file)};

    if (name_has_place) {
        append_place(&restorer->name, place);
    } else {
        function.file = pc_profile_string(profile, place.file);
        function.start_line = 0;
        call->line = place.line;
        call->column = place.column;
    }
    function.name = pc_profile_string(profile, pc_buffer_view(&restorer->name));
    function.system_name = 0;
    call->function = pc_profile_function(profile, function);
}

void pc_arkts_restorer_report(const struct pc_arkts_restorer *restorer) {
    const struct pc_job *job = restorer->job;
    if (pc_listed(job->options->source_maps) && !restorer->any_place)
        pc_report_finding(job->report, PC_FINDING_UNUSED_OPTION, "", "is it of another build?",
                          "--source-map maps no file that was sampled");
    if (pc_listed(job->options->name_caches) && !restorer->any_name)
        pc_report_finding(job->report, PC_FINDING_UNUSED_OPTION, "", "is it of another build?",
                          "--name-cache has no file that was sampled");
}
