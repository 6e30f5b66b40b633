// A provider under no_files has to give what the same files give by path.
#include "core/base/text.h"
#include "core/io/path.h"
#include "tests/support/test.h"

#define PERF_DEMO "corpus/perf/stack-dumps.data"

struct store {
    enum { FROM_MEMORY, FROM_PATH, WRONG_BUILD, EMPTY, DOWN } kind;
    struct pc_buffer asked;
};

static void answer(struct pc_request *request, struct pc_input *input) {
    pc_request_answer(request, input);
    pc_input_destroy(input);
}

static void provide(void *user, struct pc_request *request) {
    struct store *store = user;
    pc_buffer_printf(&store->asked, "%d %s %s %s\n", (int)request->kind, request->path, request->app,
                     request->version);
    if (store->kind == DOWN)
        pc_request_fail(request, PC_E_IO, "the store is down");
    if (store->kind >= EMPTY || request->kind != PC_REQUEST_BINARY ||
        !pc_bytes_starts(pc_bytes_str(request->path), "/demo/"))
        return;
    const char *path =
        pc_path_under(pc_test_arena(), pc_test_source_path("corpus/symfs"),
                      pc_bytes_str(store->kind == WRONG_BUILD ? "demo/libnoise.so" : request->path));
    const struct pc_bytes content = pc_test_read(path);
    answer(request, store->kind == FROM_PATH
                        ? pc_input_from_path(path)
                        : pc_input_from_memory(content.data, content.size, "the object"));
}

static struct pc_test_result convert(const char *name, const char *to, struct store *store, bool no_files) {
    store->asked = (struct pc_buffer){.arena = pc_test_arena()};
    return pc_test_convert(
        (struct pc_options){.to = to, .no_files = no_files, .provider = provide, .provider_user = store},
        pc_test_read(pc_test_source_path(name)));
}

static void test_binaries_name_and_unwind(void) {
    const struct pc_test_result wanted =
        pc_test_convert((struct pc_options){.to = "folded", .symfs = pc_test_source_path("corpus/symfs")},
                        pc_test_read(pc_test_source_path(PERF_DEMO)));
    CHECK_CONTAINS((const char *)wanted.output.data, ";game::");
    for (int i = 0; i < 4; i++) {
        struct store store = {.kind = i % 2 ? FROM_PATH : FROM_MEMORY};
        CHECK_STR((const char *)convert(PERF_DEMO, "folded", &store, i < 2).output.data,
                  (const char *)wanted.output.data);
    }
}

static void test_another_build_is_refused(void) {
    const struct pc_test_result result =
        convert(PERF_DEMO, "folded", &(struct store){.kind = WRONG_BUILD}, true);
    CHECK(!pc_text_contains(result.output, "game::"));
    CHECK_CONTAINS(result.json, "the object has the build id");
}

static void test_a_failure_fails_the_job(void) {
    const struct pc_test_result result = convert(PERF_DEMO, "folded", &(struct store){.kind = DOWN}, true);
    CHECK_INT(result.status, PC_E_IO);
    CHECK_CONTAINS(result.error, "the store is down");
}

static void test_an_empty_store_changes_nothing(void) {
    static const char *const names[] = {"corpus/simpleperf/zstd.data", "corpus/pprof/demo.pb.gz",
                                        "corpus/perfetto/app.pftrace", "corpus/art-trace/app.trace"};
    static const char *const formats[] = {"pprof", "folded", "hiperf"};
    for (size_t i = 0; i < PC_COUNT(names) * PC_COUNT(formats); i++) {
        const char *name = names[i / PC_COUNT(formats)], *to = formats[i % PC_COUNT(formats)];
        const struct pc_test_result wanted =
            pc_test_convert((struct pc_options){.to = to}, pc_test_read(pc_test_source_path(name)));
        CHECK_ROW(
            pc_arena_printf(pc_test_arena(), "%s as %s", name, to),
            pc_bytes_equal(convert(name, to, &(struct store){.kind = EMPTY}, true).output, wanted.output));
    }
}

PC_TEST_MAIN(TEST(test_binaries_name_and_unwind), TEST(test_another_build_is_refused),
             TEST(test_a_failure_fails_the_job), TEST(test_an_empty_store_changes_nothing))
