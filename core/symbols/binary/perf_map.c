#include "core/symbols/binary/perf_map.h"

#include "core/symbols/binary/byte_range.h"

/** The functions that have begun so far, as a heap with the latest line on top. */
struct heap {
    const struct pc_table_row *rows;
    uint32_t *indexes;
    size_t count;
};

static bool is_later(const struct heap *heap, uint32_t a, uint32_t b) {
    return heap->rows[a].value > heap->rows[b].value;
}

static void push(struct heap *heap, uint32_t index) {
    size_t at = heap->count++;
    for (; at && is_later(heap, index, heap->indexes[(at - 1) / 2]); at = (at - 1) / 2)
        heap->indexes[at] = heap->indexes[(at - 1) / 2];
    heap->indexes[at] = index;
}

static void pop(struct heap *heap) {
    const uint32_t last = heap->indexes[--heap->count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < heap->count; at = child) {
        child += child + 1 < heap->count && is_later(heap, heap->indexes[child + 1], heap->indexes[child]);
        if (!is_later(heap, heap->indexes[child], last))
            break;
        heap->indexes[at] = heap->indexes[child];
    }
    heap->indexes[at] = last;
}

/** Goes up through the addresses. A piece ends where its function does, or where another begins. */
static bool cut_into_pieces(struct pc_arena *arena, struct pc_perf_map *map, struct heap *heap) {
    const struct pc_table_row *rows = map->functions.rows.at;
    const size_t count = map->functions.rows.count;
    for (uint32_t next = 0; next < count;) {
        uint64_t at = rows[next].address;
        push(heap, next++);
        const uint64_t next_start = next < count ? rows[next].address : UINT64_MAX;
        while (heap->count && at < next_start) {
            const uint32_t top = heap->indexes[0];
            const uint64_t end = PC_MIN(pc_saturating_add(rows[top].address, rows[top].size), next_start);
            if (end <= at)
                pop(heap);
            else if (!pc_table_add(arena, &map->pieces,
                                   (struct pc_table_row){.address = at, .size = end - at, .value = top}))
                return false;
            at = PC_MAX(at, end);
        }
    }
    return true;
}

/** A JIT compiler may be in the middle of writing its last line. */
static bool is_begun_line(struct pc_bytes text) {
    while (text.size && text.data[0] && strchr("0123456789abcdefABCDEFx ", text.data[0]))
        text = pc_bytes_after(text, 1);
    return text.size == 0;
}

struct pc_list_counts pc_perf_map_read(struct pc_arena *arena, struct pc_line_reader *lines,
                                       struct pc_perf_map *out) {
    struct pc_list_counts counts = {0};
    bool whole = true;
    for (struct pc_bytes text; whole && pc_line_reader_next(lines, &text);) {
        struct pc_table_row row = {.value = (uint32_t)out->functions.rows.count};
        counts.lines += text.size != 0 && (lines->has_end || !is_begun_line(text));
        if (!pc_list_take_hex(&text, &row.address) || !pc_list_take_hex(&text, &row.size))
            continue;
        counts.understood++;
        if (!text.size || !row.size)
            continue;
        row.name =
            pc_symbols_can_afford(arena->ctx, text.size) ? pc_arena_copy(arena, text.data, text.size) : NULL;
        whole = row.name && pc_table_add(arena, &out->functions, row);
    }
    pc_table_finish(arena->ctx, &out->functions, PC_ALIASES_KEPT);
    struct heap heap = {.rows = out->functions.rows.at,
                        .indexes = pc_symbols_allocate(arena, out->functions.rows.count, sizeof(uint32_t))};
    if (!whole || !heap.indexes || !cut_into_pieces(arena, out, &heap) || !pc_ok(arena->ctx))
        out->pieces.rows.count = 0; // Later lines replace earlier ones, so half a map has wrong names.
    pc_arena_free(arena, heap.indexes);
    return counts;
}

struct pc_symbol_match pc_perf_map_match(const struct pc_perf_map *map, uint64_t address) {
    const struct pc_table_row *piece = pc_table_find(&map->pieces, address);
    const struct pc_table_row *function = piece ? &map->functions.rows.at[piece->value] : NULL;
    if (!function || !*function->name)
        return (struct pc_symbol_match){0};
    return (struct pc_symbol_match){
        .name = function->name, .offset = address - function->address, .size = function->size};
}
