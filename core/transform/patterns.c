#include "core/transform/patterns.h"

#include "core/transform/matcher.h"

void pc_patterns_init(struct pc_patterns *patterns, struct pc_job *job, struct pc_arena *arena,
                      const char *option, const char *const *texts, bool whole) {
    *patterns = (struct pc_patterns){.arena = arena, .profile = job->profile};
    for (; pc_listed(texts); texts++) {
        struct pc_matcher *matcher = pc_matcher_from_option(arena, option, *texts, whole);
        if (!matcher || !PC_VEC_PUSH(arena, &patterns->matchers, matcher))
            return;
    }
}

uint32_t pc_patterns_find(struct pc_patterns *patterns, uint32_t string) {
    const size_t count = patterns->matchers.count;
    if (!count || !PC_VEC_COVER(patterns->arena, &patterns->by_string, string))
        return 0;
    uint32_t *known = &patterns->by_string.at[string];
    if (!*known) {
        struct pc_bytes text = pc_profile_text(patterns->profile, string);
        uint32_t i = 0;
        while (i < count && !pc_matcher_matches(patterns->matchers.at[i], text))
            i++;
        *known = i < count ? i + 2 : 1;
    }
    return *known - 1;
}

bool pc_patterns_match_function(struct pc_patterns *patterns, uint32_t function) {
    uint32_t name = patterns->matchers.count ? patterns->profile->functions.at[function].name : 0;
    return name && pc_patterns_find(patterns, name);
}

const char *pc_patterns_reading(const struct pc_patterns *patterns) {
    const char *reading = "";
    for (size_t i = 0; i < patterns->matchers.count && !*reading; i++)
        reading = pc_matcher_reading(patterns->matchers.at[i]);
    return reading;
}
