#include "core/transform/art_frames.h"
#include "tests/support/test.h"

enum { DEEPEST = 70 };

static bool is_hidden(const uint8_t *roles, size_t at) {
    size_t first = at, end = at;
    while (first > 0 && roles[first - 1] & PC_ROLE_ART)
        first--;
    while (roles[end] & PC_ROLE_ART)
        end++;
    const bool touches_java = (first > 0 && roles[first - 1] & PC_ROLE_JAVA) || roles[end] & PC_ROLE_JAVA;
    return roles[at] & PC_ROLE_ART && touches_java && roles[at + 1] != PC_ROLE_TRAMPOLINE;
}

static void test_it_agrees_with_the_rule_for_one_frame(void) {
    static const uint8_t others[] = {PC_ROLE_PLAIN,      PC_ROLE_JAVA, PC_ROLE_MERGED,
                                     PC_ROLE_TRAMPOLINE, PC_ROLE_STUB, PC_ROLE_END};
    uint64_t state = 1;
    for (size_t round = 0; round < 5000; round++) {
        uint8_t roles[DEEPEST + PC_ART_PADDING] = {0}, hidden[DEEPEST + PC_ART_PADDING];
        const size_t depth = 1 + round % DEEPEST;
        for (size_t i = 0; i < depth; i++) { // Some runs are longer than two words.
            const uint64_t random = pc_test_random(&state);
            roles[i] = random % (1 + round % 23) ? PC_ROLE_ART : others[(random >> 32) % PC_COUNT(others)];
        }
        const bool hides_any = pc_find_hidden_art(roles, depth, hidden);
        bool expects_any = false;
        for (size_t i = 0; i < depth; i++) {
            REQUIRE(hidden[i] == is_hidden(roles, i));
            expects_any |= is_hidden(roles, i);
        }
        REQUIRE(hides_any == expects_any);
    }
}

PC_TEST_MAIN(TEST(test_it_agrees_with_the_rule_for_one_frame))
