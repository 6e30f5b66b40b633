#include "core/symbols/dwarf/range_map.h"

enum { FEWEST_SLICED_PIECES = 16 };

/** The ranges that have begun, as a binary heap of their indexes with the winner on top. One that has ended
 *  stays until it comes to the top. */
struct open_ranges {
    const struct pc_ranked_range *ranges;
    uint32_t *heap;
    size_t count;
};

static bool wins(const struct open_ranges *open, uint32_t a, uint32_t b) {
    return open->ranges[a].rank != open->ranges[b].rank ? open->ranges[a].rank > open->ranges[b].rank : a < b;
}

static void push(struct open_ranges *open, uint32_t index) {
    size_t at = open->count++;
    for (; at && wins(open, index, open->heap[(at - 1) / 2]); at = (at - 1) / 2)
        open->heap[at] = open->heap[(at - 1) / 2];
    open->heap[at] = index;
}

static void pop(struct open_ranges *open) {
    uint32_t last = open->heap[--open->count];
    size_t at = 0;
    for (size_t child = 1; child < open->count; at = child, child = 2 * at + 1) {
        child += child + 1 < open->count && wins(open, open->heap[child + 1], open->heap[child]);
        if (!wins(open, open->heap[child], last))
            break;
        open->heap[at] = open->heap[child];
    }
    open->heap[at] = last;
}

/** Goes up through the addresses, stopping wherever a range begins or the winner ends. Returns the number of
 *  pieces, which is at most twice that of the ranges. */
static size_t cut(struct open_ranges *open, const struct pc_keyed *by_start, size_t count,
                  struct pc_keyed *pieces) {
    size_t made = 0;
    const struct pc_ranked_range *winner = NULL;
    for (size_t next = 0; next < count || winner;) {
        uint64_t address = PC_MIN(next < count ? by_start[next].key : UINT64_MAX, //
                                  winner ? winner->end : UINT64_MAX);
        for (; next < count && by_start[next].key == address; next++)
            push(open, (uint32_t)by_start[next].value);
        while (open->count && open->ranges[open->heap[0]].end <= address)
            pop(open);
        const struct pc_ranked_range *before = winner;
        winner = open->count ? &open->ranges[open->heap[0]] : NULL;
        if (winner != before)
            pieces[made++] = (struct pc_keyed){.key = address, .value = winner ? winner->value : 0};
    }
    return made;
}

static void add_slices(struct pc_range_map *map, struct pc_arena *arena) {
    const struct pc_keyed *pieces = map->pieces;
    uint64_t span = pieces[map->count - 1].key - pieces[0].key;
    while (span >> map->slice_shift >= map->count)
        map->slice_shift++;
    size_t count = (size_t)(span >> map->slice_shift) + 1;
    uint32_t *slices = pc_arena_array(arena, count + 1, sizeof *slices);
    if (!slices)
        return;
    for (size_t slice = 0, piece = 0; slice < count; slice++) {
        uint64_t start = pieces[0].key + ((uint64_t)slice << map->slice_shift);
        while (piece + 1 < map->count && pieces[piece + 1].key <= start)
            piece++;
        slices[slice] = (uint32_t)piece;
    }
    slices[count] = (uint32_t)map->count - 1;
    map->slices = slices;
}

bool pc_range_map_init(struct pc_range_map *map, struct pc_arena *arena, const pc_ranked_ranges *ranges) {
    *map = (struct pc_range_map){0};
    size_t count = ranges->count;
    if (count == 0)
        return true;
    // One block holds the sorted starts, the pieces and the heap. Sorting and the result take as much again.
    enum { BYTES_A_RANGE = 3 * sizeof(struct pc_keyed) + sizeof(uint32_t) };
    struct pc_arena scratch = {.ctx = arena->ctx};
    struct pc_keyed *by_start = pc_symbols_allocate(&scratch, count, BYTES_A_RANGE);
    for (size_t i = 0; by_start && i < count; i++)
        by_start[i] = (struct pc_keyed){.key = ranges->at[i].start, .value = i};
    if (by_start && pc_sort_keyed(&scratch, by_start, count)) {
        struct pc_keyed *pieces = by_start + count;
        struct open_ranges open = {.ranges = ranges->at, .heap = (uint32_t *)(pieces + 2 * count)};
        size_t made = cut(&open, by_start, count, pieces);
        map->pieces = pc_arena_copy(arena, pieces, made * sizeof *pieces);
        map->count = map->pieces ? made : 0;
        if (map->count >= FEWEST_SLICED_PIECES)
            add_slices(map, arena);
    }
    pc_arena_release(&scratch);
    return map->pieces != NULL;
}
