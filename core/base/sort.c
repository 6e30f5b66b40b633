#include "core/base/sort.h"

#include "core/base/radix_sort.h"

#include <string.h>

static size_t end_of_run(const struct pc_keyed *items, size_t start, size_t count) {
    size_t end = PC_MIN(start + 1, count);
    while (end < count && items[end - 1].key <= items[end].key)
        end++;
    return end;
}

static void merge(const struct pc_keyed *from, struct pc_keyed *to, size_t start, size_t middle, size_t end) {
    size_t left = start, right = middle, out = start;
    while (left < middle && right < end) {
        bool take_right = from[right].key < from[left].key;
        to[out++] = from[take_right ? right : left];
        right += take_right;
        left += !take_right;
    }
    memcpy(to + out, from + left, (middle - left) * sizeof *to);
    memcpy(to + out + (middle - left), from + right, (end - right) * sizeof *to);
}

bool pc_sort_keyed(struct pc_arena *arena, struct pc_keyed *items, size_t count) {
    if (end_of_run(items, 0, count) == count)
        return true;
    struct pc_keyed *spare = pc_arena_resize(arena, NULL, count, sizeof *items);
    if (!spare)
        return false;
    struct pc_keyed *from = items, *to = spare;
    for (size_t merges = 2; merges > 1;) {
        merges = 0;
        for (size_t start = 0, end; start < count; start = end, merges++) {
            size_t middle = end_of_run(from, start, count);
            end = end_of_run(from, middle, count);
            merge(from, to, start, middle, end);
        }
        struct pc_keyed *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    pc_arena_free(arena, spare);
    return true;
}

bool pc_radix_sort_keyed(struct pc_arena *arena, struct pc_keyed *items, size_t count) {
    enum { FEWEST_ITEMS = 48 };
    return count < FEWEST_ITEMS ? pc_sort_keyed(arena, items, count)
                                : pc_radix_sort(arena, items, count, sizeof *items);
}
