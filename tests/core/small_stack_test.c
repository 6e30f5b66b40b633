// The library on a thread with as little stack as musl gives one.
#include "core/base/large_stack.h"
#include "core/base/text.h"
#include "tests/support/test.h"

#include <pthread.h>

enum { SMALL_STACK_BYTES = 128 << 10 };

struct conversion {
    struct pc_options options;
    struct pc_bytes input;
    struct pc_test_result result;
};

static void *convert(void *argument) {
    struct conversion *conversion = argument;
    conversion->result = pc_test_convert(conversion->options, conversion->input);
    return NULL;
}

/** Where the demangler has no stack of its own, the thread has what docs/library.md asks for. */
static struct pc_test_result on_small_stack(struct pc_options options, struct pc_bytes input) {
    struct conversion conversion = {.options = options, .input = input};
    pthread_attr_t attributes;
    pthread_t thread;
    REQUIRE(pthread_attr_init(&attributes) == 0);
    REQUIRE(pthread_attr_setstacksize(&attributes, PC_HAS_LARGE_STACK ? SMALL_STACK_BYTES : 4 << 20) == 0);
    REQUIRE(pthread_create(&thread, &attributes, convert, &conversion) == 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    return conversion.result;
}

static void test_deep_names(void) {
    static const struct {
        const char *start, *repeated, *end;
        int times;
    } names[] = {{.start = "_Z1f", .repeated = "P", .end = "i", .times = 6000}, // The parser's limit.
                 {.start = "_Z1g", .repeated = "P", .end = "i", .times = 1000}, // The printer's.
                 {.start = "_Z1hIX", .repeated = "ng", .end = "Li1EEEvv", .times = 6000},
                 {.start = "_RINvC1a1f", .repeated = "R", .end = "aE", .times = 6000}};
    struct pc_buffer text = {.arena = pc_test_arena()};
    for (size_t i = 0; i < PC_COUNT(names); i++) {
        pc_buffer_printf(&text, "main;%s", names[i].start);
        for (int k = 0; k < names[i].times; k++)
            pc_buffer_str(&text, names[i].repeated);
        pc_buffer_printf(&text, "%s 1\n", names[i].end);
    }
    const struct pc_test_result result =
        on_small_stack((struct pc_options){.to = "folded"}, pc_buffer_view(&text));
    CHECK_INT(result.samples.written, PC_COUNT(names));
    CHECK(pc_text_contains(result.output, "g(int*****") == PC_HAVE_LIBIBERTY);
}

static void test_every_format(void) {
    static const char *const inputs[] = {"corpus/perf/stack-dumps.data", "corpus/simpleperf/zstd.data",
                                         "corpus/hiperf/app.data",       "corpus/perfetto/app.pftrace",
                                         "corpus/pprof/demo.pb.gz",      "corpus/firefox/made-up.gecko"};
    const char *const symdirs[] = {pc_test_source_path("corpus/symfs"), NULL}, *const patterns[] = {
                                                                                   "^(a|b)+$", NULL};
    for (size_t i = 0; i < PC_COUNT(inputs); i++) {
        for (size_t k = 0; pc_format_at(k); k++) {
            const struct pc_options options = {
                .to = pc_format_at(k)->name, .symdirs = symdirs, .ignore = patterns};
            if (pc_format_at(k)->writable)
                CHECK_INT(on_small_stack(options, pc_test_read(pc_test_source_path(inputs[i]))).status,
                          PC_OK);
        }
    }
}

PC_TEST_MAIN(TEST(test_deep_names), TEST(test_every_format))
