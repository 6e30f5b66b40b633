// The resolver's groups and caches must never show: each sample gets what a fresh look-up would give.
#include "core/base/text.h"
#include "tests/support/recording_builder.h"

enum { PAGE = 4096, PAGES = 4, PROCESSES = 3, DEEPEST = 5 };

/** Few addresses and many samples, so that chains come again before and after their pages are mapped anew. */
static void test_random_samples_and_mappings_agree_with_a_model(void) {
    struct pc_builder *b = pc_builder_create();
    struct pc_buffer want = {.arena = pc_test_arena()};
    unsigned library[PROCESSES][PAGES] = {{0}}; // 0 where nothing is mapped.
    uint64_t seed = 11;
    for (unsigned time = 1; time <= 30000; time++) {
        const int process = (int)(pc_test_random(&seed) % PROCESSES);
        if (pc_test_random(&seed) % 200 == 0) {
            const uint64_t page = pc_test_random(&seed) % PAGES;
            library[process][page] = time;
            pc_builder_mmap(b, time, process + 1, (page + 1) * PAGE, PAGE,
                            pc_arena_printf(pc_test_arena(), "/%u", time));
            continue;
        }
        uint64_t chain[DEEPEST];
        const size_t depth = 1 + (size_t)(pc_test_random(&seed) % DEEPEST);
        for (size_t i = 0; i < depth; i++) {
            const uint64_t page = pc_test_random(&seed) % PAGES;
            chain[i] = (page + 1) * PAGE + 8;
            pc_buffer_printf(&want, library[process][page] ? "?@%u" : "?@?", library[process][page]);
            pc_buffer_char(&want, i + 1 < depth ? ';' : '\n');
        }
        pc_builder_sample(b, time, process + 1, process + 1, pc_bytes_of(chain, depth * sizeof *chain));
    }
    const struct pc_bytes file = pc_builder_finish(b);
    for (unsigned threads = 1; threads <= 2; threads++) {
        const struct pc_test_result result =
            pc_test_samples((struct pc_options){.no_files = true, .threads = threads}, file);
        struct pc_buffer got = {.arena = pc_test_arena()};
        for (struct pc_bytes rest = result.output; rest.size;) {
            struct pc_bytes line = pc_text_split(&rest, '\n');
            pc_buffer_bytes(&got, pc_bytes_after(line, pc_text_find(line, ": ") + 2));
            pc_buffer_char(&got, '\n');
        }
        CHECK(pc_bytes_equal(pc_buffer_view(&got), pc_buffer_view(&want)));
    }
}

PC_TEST_MAIN(TEST(test_random_samples_and_mappings_agree_with_a_model))
