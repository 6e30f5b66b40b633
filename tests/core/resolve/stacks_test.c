// The resolver's groups and caches must never show: each sample gets what a fresh look-up would give.
#include "core/base/text.h"
#include "core/resolve/chain_cache.h"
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

static struct pc_fingerprint key(uint32_t number) {
    return (struct pc_fingerprint){.low = pc_hash_word(1, number / 2), .high = number};
}

static void put(struct pc_chain_cache *cache, uint32_t number, uint32_t generation) {
    REQUIRE(pc_chain_cache_reserve(cache, 1));
    pc_chain_cache_put(cache, key(number), generation, (struct pc_shown_chain){.id = number});
}

static void test_the_chain_cache_drops_only_what_is_outdated(void) {
    enum { ROUNDS = 100, CHAINS = 500 };
    struct pc_address_spaces spaces;
    struct pc_address_space lasting = {0}, changing = {0};
    struct pc_chain_cache cache;
    pc_address_spaces_init(&spaces, pc_test_arena());
    pc_address_space_reset(&spaces, &lasting, NULL);
    pc_chain_cache_init(&cache, pc_test_arena(), &spaces, UINT64_MAX);
    for (uint32_t i = 0; i < ROUNDS * CHAINS; i++) {
        if (i % CHAINS == 0)
            pc_address_space_advance(&spaces, &changing);
        put(&cache, i + 1, i < CHAINS ? lasting.generation : changing.generation);
    }
    unsigned found = 0;
    for (uint32_t i = 1; i <= CHAINS; i++)
        found += pc_chain_cache_slot(&cache, key(i))->id == i;
    CHECK_INT(found, CHAINS);
    CHECK(cache.mask < (size_t)8 * CHAINS);
}

static void test_the_chain_cache_stays_within_its_memory(void) {
    enum { MOST_BYTES = 100000, CHAINS = 50000 };
    struct pc_address_spaces spaces;
    struct pc_chain_cache cache;
    pc_address_spaces_init(&spaces, pc_test_arena());
    pc_chain_cache_init(&cache, pc_test_arena(), &spaces, MOST_BYTES);
    const uint32_t generation = pc_address_spaces_new_generation(&spaces);
    for (uint32_t i = 1; i <= CHAINS; i++)
        put(&cache, i, generation);
    CHECK((cache.mask + 1) * sizeof *cache.slots <= MOST_BYTES);
    CHECK_INT(pc_chain_cache_slot(&cache, key(CHAINS))->id, CHAINS);
}

static bool is_even(const void *user, uint32_t subkey) {
    (void)user;
    return subkey % 2 == 0;
}

static void test_a_swept_map_keeps_what_is_wanted(void) {
    enum { ENTRIES = 3000 };
    struct pc_map map = {0};
    for (uint32_t i = 1; i <= ENTRIES; i++)
        pc_map_put(pc_test_arena(), &map, i / 7, i, i);
    pc_map_keep(&map, is_even, NULL);
    unsigned right = 0;
    for (uint32_t i = 1; i <= ENTRIES; i++)
        right += pc_map_get(&map, i / 7, i) == (i % 2 ? 0 : i);
    CHECK_INT(right, ENTRIES);
    CHECK_INT(map.count, ENTRIES / 2);
}

PC_TEST_MAIN(TEST(test_random_samples_and_mappings_agree_with_a_model),
             TEST(test_the_chain_cache_drops_only_what_is_outdated),
             TEST(test_the_chain_cache_stays_within_its_memory), TEST(test_a_swept_map_keeps_what_is_wanted))
