// Asks the caller's provider for a module. Its answer is judged like any other file.
#include "core/model/provider.h"
#include "core/symbols/locate/finder.h"
#include "core/symbols/locate/search.h"

bool pc_finder_ask_provider(struct pc_finder *finder, struct pc_arena *arena, struct pc_request request,
                            struct pc_byte_range *out, const char **name_out) {
    if (finder->job->ctx->does_without & PC_OPTIONAL_FILES)
        return false;
    const struct pc_answer answer = pc_ask_provider(
        finder->job,
        (struct pc_question){
            .request = request, .arena = arena, .can_afford = pc_symbols_can_afford, .takes_path = true});
    *name_out = answer.name;
    *out = pc_byte_range_of(answer.content);
    return answer.is_path ? pc_byte_range_of_file(arena->ctx, answer.name, out) : answer.name != NULL;
}

void pc_search_provider(struct pc_search *search, enum pc_request_kind kind) {
    if (!search->finder->job->options->provider || pc_search_is_over(search))
        return;
    const struct pc_bytes path = pc_search_path(search);
    const struct pc_request request = {.kind = kind,
                                       .build_id = pc_search_has_id(search) ? pc_search_plain_id(search) : "",
                                       .path = pc_arena_text(&search->scratch, path.data, path.size)};
    struct pc_candidate candidate = {.claim = PC_CLAIM_IDENTITY};
    struct pc_byte_range range;
    if (pc_finder_ask_provider(search->finder, &search->scratch, request, &range, &candidate.name))
        pc_search_try_range(search, candidate, &range);
}
