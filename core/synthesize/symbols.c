#include "core/synthesize/symbols.h"

#include "core/base/radix_sort.h"

enum { MAX_SYMBOL_BYTES = INT32_MAX };

_Static_assert(offsetof(struct pc_sampled_offset, offset) == 0, "the key of the sort comes first");

/** The last of the offsets from `first` on that one symbol can hold. */
static size_t last_of_run(const pc_sampled_offset_vec *all, size_t first) {
    const struct pc_sampled_offset *offsets = all->at;
    size_t last = first;
    while (last + 1 < all->count && offsets[last + 1].name == offsets[first].name &&
           offsets[last + 1].offset - offsets[first].offset < MAX_SYMBOL_BYTES)
        last++;
    return last;
}

void pc_symbols_of_offsets(const struct pc_job *job, struct pc_arena *arena, pc_sampled_offset_vec *all,
                           bool each_offset, pc_placed_symbol_vec *out) {
    const struct pc_sampled_offset *offsets = all->at;
    size_t count = all->count;
    pc_radix_sort(arena, all->at, count, sizeof *all->at);
    out->count = 0;
    uint64_t free_from = 0;
    for (size_t first = 0, last = 0; first < count; first = last + 1) {
        last = each_offset ? first : last_of_run(all, first);
        uint64_t start = offsets[first].offset;
        uint64_t end = offsets[last].offset + 1;
        struct pc_bytes name = pc_profile_text(job->profile, offsets[first].name);
        if (!pc_expand_if_large(job->ctx, name.size)) // Each symbol has a copy of its name.
            return;
        name = pc_bytes_until_nul(name);
        if (name.size && !each_offset) {
            uint64_t limit = last + 1 < count ? offsets[last + 1].offset : UINT64_MAX;
            start -= PC_MIN(PC_MIN(offsets[first].before, MAX_SYMBOL_BYTES / 2), start - free_from);
            end += PC_MIN(PC_MIN(offsets[last].after, MAX_SYMBOL_BYTES / 2), limit - end);
        }
        if (name.size)
            PC_VEC_PUSH(
                arena, out,
                (struct pc_placed_symbol){.offset = start, .size = (uint32_t)(end - start), .name = name});
        free_from = end;
    }
}
