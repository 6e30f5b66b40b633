#include "core/symbols/binary/table.h"

#include "core/base/radix_sort.h"
#include "core/symbols/binary/byte_range.h"

enum { MAX_NESTING = 256, MAX_ROWS = 1 << 30, FEWEST_INDEXED_ROWS = 64 };

bool pc_table_reserve(struct pc_arena *arena, struct pc_table *table, uint64_t more) {
    uint64_t needed = pc_saturating_add(table->rows.count, more);
    if (needed <= table->rows.capacity)
        return true;
    // The vector may double, and sorting takes as much again.
    return needed < MAX_ROWS && pc_symbols_can_afford(arena->ctx, 2 * needed * sizeof(struct pc_table_row)) &&
           PC_VEC_RESERVE(arena, &table->rows, (size_t)needed);
}

bool pc_table_add(struct pc_arena *arena, struct pc_table *table, struct pc_table_row row) {
    if (!pc_table_reserve(arena, table, 1))
        return false;
    table->rows.at[table->rows.count++] = row;
    return true;
}

static bool is_sorted(const struct pc_table *table) {
    for (size_t i = 1; i < table->rows.count; i++)
        if (table->rows.at[i - 1].address > table->rows.at[i].address)
            return false;
    return true;
}

_Static_assert(offsetof(struct pc_table_row, address) == 0, "the key of the sort comes first");

static void sort(struct pc_context *ctx, struct pc_table *table) {
    struct pc_arena scratch = {.ctx = ctx};
    if (!pc_radix_sort(&scratch, table->rows.at, table->rows.count, sizeof *table->rows.at))
        table->rows.count = 0;
    pc_arena_release(&scratch);
}

void pc_table_finish(struct pc_context *ctx, struct pc_table *table, enum pc_aliases aliases) {
    if (!is_sorted(table))
        sort(ctx, table);
    if (aliases == PC_ALIASES_KEPT || table->rows.count == 0)
        return;
    struct pc_table_row *kept = table->rows.at;
    for (size_t i = 1; i < table->rows.count; i++) {
        const struct pc_table_row *row = &table->rows.at[i];
        if (row->address != kept->address)
            *++kept = *row;
        else if (row->value > kept->value || (row->value == kept->value && aliases == PC_ALIASES_LAST))
            *kept = *row;
    }
    table->rows.count = (size_t)(kept - table->rows.at) + 1;
}

void pc_table_extend_sizeless(struct pc_table *table) {
    for (size_t i = 0; i < table->rows.count; i++) {
        struct pc_table_row *row = &table->rows.at[i];
        if (row->size == 0)
            row->size = (i + 1 < table->rows.count ? row[1].address : UINT64_MAX) - row->address;
    }
}

static bool holds(const struct pc_table_row *row, uint64_t address) {
    return address - row->address < row->size;
}

void pc_table_link_nested(struct pc_table *table) {
    struct pc_table_row *rows = table->rows.at;
    for (uint32_t i = 1; i < table->rows.count; i++) {
        uint32_t outer = i;
        while (outer && !holds(&rows[outer - 1], rows[i].address))
            outer = rows[outer - 1].enclosing;
        rows[i].enclosing = outer;
    }
}

void pc_table_index(struct pc_arena *arena, struct pc_table *table) {
    const struct pc_table_row *rows = table->rows.at;
    size_t count = table->rows.count;
    table->slices.count = 0;
    if (count < FEWEST_INDEXED_ROWS)
        return;
    uint64_t span = rows[count - 1].address - rows[0].address;
    table->slice_shift = 0;
    while (span >> table->slice_shift >= count)
        table->slice_shift++;
    size_t slices = (size_t)(span >> table->slice_shift) + 1;
    if (!PC_VEC_RESIZE(arena, &table->slices, slices))
        return;
    for (size_t slice = 0, row = 0; slice < slices; slice++) {
        while (row + 1 < count && rows[row + 1].address - rows[0].address <= (uint64_t)slice
                                                                                 << table->slice_shift)
            row++;
        table->slices.at[slice] = (uint32_t)row;
    }
}

const struct pc_table_row *pc_table_floor(const struct pc_table *table, uint64_t address) {
    const struct pc_table_row *row = table->rows.at;
    if (table->rows.count == 0 || address < row->address)
        return NULL;
    size_t count = table->rows.count;
    if (table->slices.count) {
        size_t slice =
            (size_t)PC_MIN((address - row->address) >> table->slice_shift, table->slices.count - 1);
        size_t end = slice + 1 < table->slices.count ? table->slices.at[slice + 1] + 1 : count;
        row += table->slices.at[slice];
        count = end - table->slices.at[slice];
    }
    for (; count > 1; count -= count / 2)
        row += row[count / 2].address <= address ? count / 2 : 0;
    return row;
}

const struct pc_table_row *pc_table_find(const struct pc_table *table, uint64_t address) {
    const struct pc_table_row *row = pc_table_floor(table, address);
    for (unsigned depth = 0; row && depth < MAX_NESTING; depth++) {
        if (holds(row, address))
            return row;
        row = row->enclosing ? &table->rows.at[row->enclosing - 1] : NULL;
    }
    return NULL;
}

struct pc_symbol_match pc_table_match(const struct pc_table *table, uint64_t address) {
    const struct pc_table_row *row = pc_table_find(table, address);
    if (!row || !*row->name)
        return (struct pc_symbol_match){0};
    return (struct pc_symbol_match){.name = row->name, .offset = address - row->address, .size = row->size};
}
