#include "core/transform/java_restorer.h"

#include "core/base/text.h"
#include "core/model/names.h"
#include "core/model/provider.h"
#include "core/transform/frames.h"
#include "core/transform/lists.h"
#include "core/transform/proguard_dir.h"

bool pc_java_restorer_requested(const struct pc_options *options) {
    return pc_listed(options->proguard_mapping_files) || options->proguard_dir || options->provider;
}

/** Creates `*proguard` if it is NULL. */
static void add_file(const struct pc_job *job, struct pc_proguard **proguard, const char *path) {
    if (!*proguard)
        *proguard = pc_proguard_create(job->ctx, job->plan.exact_names);
    if (*proguard)
        pc_proguard_add(*proguard, &(struct pc_input){.kind = PC_INPUT_PATH, .name = path});
}

void pc_java_restorer_init(struct pc_java_restorer *restorer, struct pc_job *job, struct pc_arena *arena) {
    *restorer = (struct pc_java_restorer){
        .job = job, .arena = arena, .provided = {.ctx = job->ctx}, .name = {.arena = arena}};
    for (const char *const *path = job->options->proguard_mapping_files; pc_listed(path) && pc_ok(job->ctx);
         path++)
        add_file(job, &restorer->of_options, *path);
    if (job->options->proguard_dir)
        pc_proguard_dir_check(job);
}

void pc_java_restorer_deinit(struct pc_java_restorer *restorer) {
    pc_proguard_destroy(restorer->of_options);
    pc_proguard_destroy(restorer->of_dir);
    pc_proguard_destroy(restorer->of_provider);
    pc_arena_release(&restorer->provided);
}

void pc_java_restorer_begin_input(struct pc_java_restorer *restorer) {
    restorer->has_searched_dir = restorer->uses_dir = restorer->has_asked_provider = false;
}

/** This waits for the input's first frame, since only by then has its reader noted the app and version. */
static void search_dir(struct pc_java_restorer *restorer) {
    const char *path = pc_proguard_dir_find(restorer->job, restorer->arena);
    if (path && (!restorer->of_dir || strcmp(path, restorer->of_dir_path) != 0)) {
        pc_proguard_destroy(restorer->of_dir);
        restorer->of_dir = NULL;
        restorer->of_dir_path = path;
        add_file(restorer->job, &restorer->of_dir, path);
    }
    restorer->has_searched_dir = true;
    restorer->uses_dir = path && restorer->of_dir;
}

/** As search_dir(). Another version's mapping would give wrong names, so the input has to state both. */
static void ask_provider(struct pc_java_restorer *restorer) {
    struct pc_job *job = restorer->job;
    const struct pc_metadata *metadata = &pc_job_input(job)->metadata;
    const struct pc_request request = {.kind = PC_REQUEST_PROGUARD,
                                       .app = metadata->text[PC_META_APP],
                                       .version = metadata->text[PC_META_APP_VERSION]};
    const char *key =
        request.app && request.version && !restorer->uses_dir
            ? pc_arena_printf(restorer->arena, "%zu %s%s", strlen(request.app), request.app, request.version)
            : "";
    restorer->has_asked_provider = true;
    if (restorer->provided_for && strcmp(key, restorer->provided_for) == 0)
        return;
    pc_proguard_destroy(restorer->of_provider);
    pc_arena_release(&restorer->provided);
    restorer->of_provider = NULL;
    restorer->provided_for = key;
    const struct pc_answer answer =
        *key ? pc_ask_provider(job, (struct pc_question){.request = request, .arena = &restorer->provided})
             : (struct pc_answer){0};
    if (answer.name && (restorer->of_provider = pc_proguard_create(job->ctx, job->plan.exact_names)))
        pc_proguard_add(
            restorer->of_provider,
            &(struct pc_input){.kind = PC_INPUT_MEMORY, .name = answer.name, .memory = answer.content});
}

static bool may_be_java(const struct pc_profile *profile, const struct pc_frame *frame) {
    const enum pc_category category = pc_frame_category(profile, frame);
    const struct pc_bytes file = pc_text_basename(pc_frame_path(profile, frame));
    return category != PC_CATEGORY_KERNEL && category != PC_CATEGORY_SCRIPT && !pc_bytes_ends(file, ".so") &&
           !pc_text_contains(file, ".so.");
}

void pc_java_restore(struct pc_java_restorer *restorer, const struct pc_frame *frame,
                     struct pc_inlined *call) {
    struct pc_profile *profile = restorer->job->profile;
    if (restorer->job->options->proguard_dir && !restorer->has_searched_dir)
        search_dir(restorer);
    struct pc_function function = profile->functions.at[call->function];
    const struct pc_bytes name = pc_profile_text(profile, function.name);
    if (!may_be_java(profile, frame) || !pc_expand_if_large(restorer->job->ctx, name.size))
        return;
    if (restorer->job->options->provider && !restorer->has_asked_provider)
        ask_provider(restorer);
    struct pc_buffer *out = &restorer->name;
    out->size = 0;
    if (!(restorer->of_options && pc_proguard_restore(restorer->of_options, name, &call->line, out)) &&
        !(restorer->uses_dir && pc_proguard_restore(restorer->of_dir, name, &call->line, out)) &&
        !(restorer->of_provider && pc_proguard_restore(restorer->of_provider, name, &call->line, out)))
        return;
    restorer->any_restored = true;
    function.name = pc_profile_string(profile, pc_buffer_view(out));
    function.system_name = 0;
    call->function = pc_profile_function(profile, function);
}

void pc_java_restorer_report(const struct pc_java_restorer *restorer) {
    if ((restorer->of_options || restorer->of_dir) && !restorer->any_restored)
        pc_report_finding(restorer->job->report, PC_FINDING_UNUSED_OPTION, "", "is it of another build?",
                          "%s maps no class that was sampled",
                          restorer->of_options ? "--proguard-mapping-file" : restorer->of_dir_path);
}
