#include "core/model/provider.h"

#include "core/base/buffer.h"
#include "core/io/container.h"
#include "core/io/file.h"

#include <errno.h>

/** What lies behind the request that the provider sees. */
struct asking {
    struct pc_question question;
    struct pc_job *job;
    struct pc_answer answer;
    bool was_answered;
};

static struct asking *asking_of(struct pc_request *request) {
    return PC_OUTER(request, struct asking, question.request);
}

static const char *or_empty(const char *text) {
    return text ? text : "";
}

struct pc_answer pc_ask_provider(struct pc_job *job, struct pc_question question) {
    struct asking asking = {.question = question, .job = job};
    struct pc_request *request = &asking.question.request;
    const char *id = or_empty(request->build_id);
    request->build_id = id[strspn(id, "0123456789abcdef")] ? "" : id; // A pprof may have any text there.
    request->path = or_empty(request->path);
    request->app = or_empty(request->app);
    request->version = or_empty(request->version);
    if (job->options->provider && pc_ok(question.arena->ctx) && pc_poll(job->ctx))
        job->options->provider(job->options->provider_user, request);
    return pc_ok(job->ctx) && pc_ok(question.arena->ctx) ? asking.answer : (struct pc_answer){0};
}

/** False if it is too large to take. */
static bool read_whole(const struct pc_question *question, struct pc_source *source, struct pc_bytes *out) {
    struct pc_buffer content = {.arena = question->arena};
    for (struct pc_bytes next; (next = pc_source_peek(source, 1)).size;
         pc_source_advance(source, next.size)) {
        const uint64_t size = source->seekable ? source->size : content.size + next.size;
        if (!pc_within_limit(source->ctx, PC_LIMIT_UNPACKED, size, PC_NO_OFFSET) ||
            (question->can_afford && !question->can_afford(source->ctx, size)) ||
            !pc_buffer_reserve(&content, (size_t)PC_MIN(size, SIZE_MAX / 2) - content.size))
            return false;
        pc_buffer_bytes(&content, next);
    }
    if (source->wrapper_damage)
        pc_source_fail(source, PC_E_CORRUPT, content.size, "%s", source->wrapper_damage);
    *out = pc_buffer_view(&content);
    return true;
}

static void take(struct asking *asking, const struct pc_input *input, bool may_keep_path) {
    const struct pc_question *question = &asking->question;
    struct pc_source *source =
        pc_source_decompress(pc_source_open(question->arena->ctx, input), PC_UNVERIFIED_REFUSE);
    if (!source)
        return;
    asking->answer.is_path = may_keep_path && source->seekable && !source->wrapped;
    if (asking->answer.is_path || read_whole(question, source, &asking->answer.content))
        asking->answer.name = pc_arena_text(question->arena, input->name, strlen(input->name));
    pc_source_close(source);
}

/** `no_files` guards against the paths that an input names. This one is the caller's own choice. */
static void take_file(struct asking *asking, const char *path) {
    const int fd = pc_os_open_to_read(path);
    if (fd < 0) {
        pc_fail(asking->job->ctx, PC_E_IO, "%s: %s", path, PC_ERRNO_TEXT(errno));
        return;
    }
    take(asking, &(struct pc_input){.kind = PC_INPUT_FD, .fd = fd, .name = path},
         asking->question.takes_path && !asking->question.arena->ctx->limits.no_files);
    pc_os_close(fd);
}

void pc_request_answer(struct pc_request *request, struct pc_input *input) {
    struct asking *asking = asking_of(request);
    if (!input)
        pc_fail(asking->job->ctx, PC_E_NOMEM, "out of memory");
    else if (asking->was_answered || input->archive)
        pc_fail(asking->job->ctx, PC_E_USAGE,
                "a request takes one answer, which is no profile of an archive");
    else if (input->kind == PC_INPUT_PATH)
        take_file(asking, input->name);
    else
        take(asking, input, false);
    asking->was_answered = true;
}

void pc_request_fail(struct pc_request *request, enum pc_status status, const char *message) {
    const char *what = request->kind == PC_REQUEST_PROGUARD ? request->app : request->path;
    pc_fail(asking_of(request)->job->ctx, status == PC_OK ? PC_E_IO : status,
            "the provider failed for %.300s: %s", what, or_empty(message));
}
