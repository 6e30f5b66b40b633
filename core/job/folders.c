#include "core/job/folders.h"

#include "core/base/text.h"
#include "core/io/container.h"
#include "core/io/encoded.h"
#include "core/io/file.h"
#include "core/io/folder.h"
#include "core/io/path.h"
#include "core/job/archive.h"
#include "core/job/detect.h"

#include <stdlib.h>

enum { NAMES_SHOWN = 5 };

enum content {
    NO_PROFILE,
    DOUBTFUL, // It counts only in a folder that has nothing better.
    PROFILE,  // Or an archive of them, or a file that cannot be read: the job tells which.
    REFUSED,
    DUPLICATE, // Another name of an earlier file.
};

struct file {
    const char *path, *problem;
    enum content content;
    const struct pc_format *format; // If it is known.
};

struct search {
    struct pc_arena arena;
    struct pc_pipeline *pipeline;
    const char *root;
    const struct pc_format *only; // The format that --from names, or NULL.
    PC_VEC(struct file) files;
    struct pc_map seen; // Inodes and devices.
};

/* ---- Listing ---- */

static bool add_file(void *user, const char *path, const char *problem) {
    struct search *search = user;
    struct pc_arena *arena = &search->arena;
    if (!pc_text_contains(pc_bytes_str(path + strlen(search->root) - 1), "/.perfconv-")) // A staged output.
        PC_VEC_PUSH(
            arena, &search->files,
            (struct file){.path = pc_arena_text(arena, path, strlen(path)),
                          .problem = problem ? pc_arena_text(arena, problem, strlen(problem)) : NULL});
    return pc_poll(arena->ctx);
}

static int compare_files(const void *a, const void *b) {
    return strcmp(((const struct file *)a)->path, ((const struct file *)b)->path);
}

/* ---- What a file holds ---- */

static enum content probe_archive(struct search *search, const struct pc_input *input,
                                  struct pc_source *source) {
    if (pc_archive_is_app(input->name)) {
        pc_source_close(source);
        return NO_PROFILE;
    }
    pc_archive_destroy(
        pc_archive_create(&search->pipeline->job, search->pipeline->workspace->formats, input, source));
    return atomic_load(&search->arena.ctx->status) == PC_E_FORMAT ? NO_PROFILE : PROFILE;
}

static enum content probe_head(const struct search *search, struct file *file, struct pc_bytes head) {
    const struct pc_format *const *formats = search->pipeline->workspace->formats;
    const enum pc_match match = pc_detect_format(formats, head, &file->format);
    if (search->only && match != PC_MATCH_CERTAIN && head.size && search->only->probe(head) != PC_MATCH_NO)
        file->format = search->only;
    if (match != PC_MATCH_CERTAIN && (pc_bytes_starts(head, "PERFILE2") || pc_bytes_starts(head, "2ELIFREP")))
        return PROFILE; // A recording that was cut within its header.
    if (!file->format || (search->only && file->format != search->only))
        return NO_PROFILE;
    const bool is_sure = search->only || !pc_archive_doubts(file->format, match, head) ||
                         pc_writer_by_extension(formats, file->path) == file->format;
    return is_sure ? PROFILE : DOUBTFUL;
}

static enum content probe(struct search *search, struct file *file) {
    struct pc_context *ctx = search->arena.ctx;
    const struct pc_input input = {.kind = PC_INPUT_PATH, .name = file->path};
    struct pc_source *source = pc_source_decompress(pc_source_open(ctx, &input), PC_UNVERIFIED_KEEP);
    if (source && pc_is_archive(source))
        return probe_archive(search, &input, source);
    source = source ? pc_encoded_open(source) : NULL;
    enum content content = PROFILE;
    if (source)
        content =
            probe_head(search, file, pc_bytes_first(pc_source_peek(source, PC_PROBE_BYTES), PC_PROBE_BYTES));
    // Damage may only have made it look like none.
    if (!pc_ok(ctx) || (content == NO_PROFILE && !file->format && source->wrapper_damage))
        content = PROFILE;
    pc_source_close(source);
    return content;
}

static enum content examine(struct search *search, struct file *file) {
    struct pc_context *ctx = search->arena.ctx;
    struct pc_os_status status = {0};
    if (pc_os_link_status(file->path, &status) && status.kind == PC_OS_OTHER)
        return NO_PROFILE;
    if (file->problem)
        return REFUSED;
    if (pc_os_status(file->path, &status) && status.inode) {
        if (pc_map_get(&search->seen, status.inode, (uint32_t)status.device))
            return DUPLICATE;
        pc_map_put(&search->arena, &search->seen, status.inode, (uint32_t)status.device, 1);
    }
    if (!pc_ok(ctx) || (file->problem = pc_find_escaping_link(&search->arena, file->path)))
        return REFUSED;
    const enum content content = probe(search, file);
    const int failure = atomic_load(&ctx->status);
    if (failure != PC_OK && failure != PC_E_NOMEM && failure != PC_E_CANCELLED)
        pc_context_recover(ctx); // It fails again when it is read, where --keep-going has its say.
    return content;
}

/* ---- The result ---- */

static size_t count_of(const struct search *search, enum content content) {
    size_t count = 0;
    for (size_t i = 0; i < search->files.count; i++)
        count += search->files.at[i].content == content;
    return count;
}

static const char *name_within(const struct search *search, const struct file *file) {
    const char *name = file->path + strlen(search->root);
    return name + strspn(name, "/");
}

static void settle_doubts(struct search *search) {
    const enum content content = count_of(search, PROFILE) ? NO_PROFILE : PROFILE;
    for (size_t i = 0; i < search->files.count; i++)
        if (search->files.at[i].content == DOUBTFUL)
            search->files.at[i].content = content;
}

/** Such as "a.txt, b.txt and 3 more". */
static const char *list_passed_over(struct search *search) {
    struct pc_buffer names = {.arena = &search->arena};
    size_t count = 0;
    for (size_t i = 0; i < search->files.count; i++)
        if (search->files.at[i].content == NO_PROFILE && count++ < NAMES_SHOWN)
            pc_buffer_printf(&names, "%s%.200s", count > 1 ? ", " : "",
                             name_within(search, &search->files.at[i]));
    if (count > NAMES_SHOWN)
        pc_buffer_printf(&names, " and %zu more", count - NAMES_SHOWN);
    return pc_buffer_cstr(&names);
}

static const char *name_for_notes(const struct search *search) {
    return search->pipeline->job.options->redact ? "a folder" : search->root;
}

static void report_passed_over(struct search *search) {
    struct pc_job *job = &search->pipeline->job;
    const size_t count = count_of(search, NO_PROFILE);
    const char *wanted = search->only ? "profile of the format that --from names" : "recording or profile";
    if (!count_of(search, PROFILE))
        pc_fail(job->ctx, PC_E_FORMAT, "%s: the folder has no %s that perfconv reads%s%s", search->root,
                wanted, count ? ", only " : "", list_passed_over(search));
    else if (count)
        pc_report_note(job->report, PC_NOTE_WARNING, "not-a-profile", 0, "%s: passed over what is no %s: %s",
                       name_for_notes(search), wanted, list_passed_over(search));
}

/** A recording may lie beside its own conversion. */
static void report_mixture(const struct search *search) {
    const struct pc_format *first = NULL;
    for (size_t i = 0; i < search->files.count; i++) {
        const struct pc_format *format =
            search->files.at[i].content == PROFILE ? search->files.at[i].format : NULL;
        if (first && format && format != first) {
            pc_report_note(search->pipeline->job.report, PC_NOTE_WARNING, "mixed-formats", 0,
                           "%s holds both %s and %s, and all count; --from takes one format only",
                           name_for_notes(search), first->info.name, format->info.name);
            return;
        }
        first = first ? first : format;
    }
}

static void refuse(struct search *search, const struct file *file, bool goes_on) {
    struct pc_job *job = &search->pipeline->job;
    const char *error = pc_arena_printf(&search->arena, "%s: %s", file->path, file->problem);
    if (goes_on && !job->options->strict)
        pc_report_left_out(job->report, PC_LEFT_OUT_FAILED, file->path, error);
    else
        pc_fail(job->ctx, PC_E_IO, "%s", error);
}

static void add_input(struct pc_arena *arena, pc_input_vec *out, const char *path) {
    struct pc_input *input = PC_NEW(arena, struct pc_input);
    if (!input)
        return;
    *input = (struct pc_input){.kind = PC_INPUT_PATH, .name = pc_arena_text(arena, path, strlen(path))};
    PC_VEC_PUSH(arena, out, input);
}

static void expand(struct pc_pipeline *p, const char *root, bool goes_on, pc_input_vec *out) {
    struct pc_context *ctx = p->job.ctx;
    struct search search = {.arena = {.ctx = ctx},
                            .pipeline = p,
                            .root = root,
                            .only = pc_reader_named(p->workspace->formats, ctx, p->job.options->from)};
    pc_folder_walk(root, NULL, add_file, &search);
    if (search.files.count)
        qsort(search.files.at, search.files.count, sizeof *search.files.at, compare_files);
    for (size_t i = 0; i < search.files.count && pc_poll(ctx); i++)
        search.files.at[i].content = examine(&search, &search.files.at[i]);
    settle_doubts(&search);
    const bool has_one = count_of(&search, PROFILE) == 1;
    for (size_t i = 0; i < search.files.count && pc_ok(ctx); i++) {
        const struct file *file = &search.files.at[i];
        // A directory recording that has lost all its other files is still one, and its reader tells of them.
        const bool is_recording = has_one && strcmp(name_within(&search, file), "data") == 0;
        if (file->content == PROFILE)
            add_input(&p->job.profile->arena, out, is_recording ? root : file->path);
        else if (file->content == REFUSED)
            refuse(&search, file, goes_on);
    }
    report_passed_over(&search);
    report_mixture(&search);
    pc_arena_release(&search.arena);
}

static bool is_side_folder(struct pc_arena *arena, const char *path) {
    return pc_bytes_ends(pc_bytes_str(pc_path_without_last_slashes(arena, path)), ".symfs");
}

bool pc_expand_folders(struct pc_pipeline *pipeline, struct pc_input *const *inputs, size_t count,
                       bool goes_on, pc_input_vec *out) {
    struct pc_job *job = &pipeline->job;
    const size_t count_before = out->count;
    for (size_t i = 0; i < count && pc_ok(job->ctx); i++) {
        struct pc_input *input = inputs[i];
        if (!input || input->kind != PC_INPUT_PATH || !pc_file_is_directory(job->ctx, input->name) ||
            pc_is_directory_recording(input->name))
            PC_VEC_PUSH(&job->profile->arena, out, input);
        else if (!is_side_folder(&job->profile->arena, input->name))
            expand(pipeline, input->name, goes_on, out);
        else if (i + 1 == count && out->count == count_before) // Else it came with `uploads/*`.
            pc_fail(job->ctx, PC_E_FORMAT, "%s: is a folder of names for the recording beside it; name that",
                    input->name);
        else
            pc_report_note(job->report, PC_NOTE_OMITTED, "not-a-profile", 1,
                           "of the inputs, for being a folder of names, INPUT.symfs");
    }
    return pc_ok(job->ctx);
}
