#include "core/base/cursor.h"
#include "core/symbols/dwarf/libdw_cost.h"

#if PC_HAVE_LIBDW
#include "core/symbols/dwarf/libdw_guard.h"

#include <dwarf.h>

enum { ALLOWANCE_FOR_A_BYTE = 512 };
enum verdict { UNDECIDED, ADMITTED, REFUSED };

/** Whether libdw may take that much for a while. */
static bool allow(struct pc_dwarf_guard *guard, uint64_t bytes) {
    if (bytes > guard->allowance) {
        atomic_fetch_or(&guard->arena->ctx->went_without, PC_WITHOUT_UNSAFE);
        guard->allowance /= 2; // Counting took time too, so only a few tables may be like this one.
        return false;
    }
    guard->allowance -= bytes;
    return pc_symbols_can_afford(guard->arena->ctx, bytes);
}

/** Whether it may keep that much. */
static bool spend(struct pc_dwarf_guard *guard, uint64_t bytes) {
    return allow(guard, bytes) && pc_arena_charge(guard->arena, (size_t)bytes);
}

bool pc_dwarf_admit_file(struct pc_dwarf_guard *guard, const struct pc_dwarf_file *file) {
    guard->allowance += (uint64_t)file->image.size * ALLOWANCE_FOR_A_BYTE;
    uint64_t bytes = 0;
    size_t header_bytes = 0;
    Dwarf_Off abbrevs = 0;
    for (Dwarf_Off at = 0, next = 0;
         bytes <= guard->allowance &&
         dwarf_next_unit(file->dwarf, at, &next, &header_bytes, NULL, &abbrevs, NULL, NULL, NULL, NULL) == 0;
         at = next) {
        struct pc_cursor entry =
            pc_cursor_over(pc_bytes_after(file->image.sections[PC_DEBUG_INFO], at + header_bytes), false);
        bytes = pc_saturating_add(bytes + PC_DWARF_UNIT_BYTES,
                                  pc_dwarf_abbrev_cost(&file->image, abbrevs, pc_cursor_varint(&entry)));
    }
    return spend(guard, bytes);
}

bool pc_dwarf_admit_entries(struct pc_dwarf_guard *guard, const struct pc_dwarf_file *file, Dwarf_CU *unit) {
    uint32_t verdict = pc_map_get(&guard->abbrevs, (uintptr_t)unit, 0);
    if (verdict == UNDECIDED) {
        Dwarf_Die first;
        Dwarf_Off offset = 0;
        bool admitted = guard->allowance &&
                        dwarf_cu_die(unit, &first, NULL, &offset, NULL, NULL, NULL, NULL) &&
                        spend(guard, pc_dwarf_abbrev_cost(&file->image, offset, 0));
        verdict = admitted ? ADMITTED : REFUSED;
        pc_map_put(guard->arena, &guard->abbrevs, (uintptr_t)unit, 0, verdict);
    }
    return verdict == ADMITTED;
}

static bool decode_lines(struct pc_dwarf_guard *guard, const struct pc_dwarf_file *file, Dwarf_Die *unit,
                         uint64_t offset) {
    Dwarf_Attribute attribute = {0};
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    const struct pc_line_cost cost = pc_dwarf_line_cost(&file->image, offset, folder);
    Dwarf_Lines *rows = NULL;
    size_t count = 0;
    return spend(guard, cost.names) && allow(guard, cost.decoding) &&
           dwarf_getsrclines(unit, &rows, &count) == 0 &&
           pc_arena_charge(guard->arena, count * PC_DWARF_ROW_BYTES);
}

// libdw decodes a table once, however many units share it.
bool pc_dwarf_admit_lines(struct pc_dwarf_guard *guard, const struct pc_dwarf_file *file, Dwarf_Die *unit) {
    Dwarf_Attribute attribute = {0};
    Dwarf_Word offset = 0;
    if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset) != 0)
        return false;
    uint32_t verdict = pc_map_get(&guard->line_tables, offset, 0);
    if (verdict == UNDECIDED) {
        verdict = guard->allowance && decode_lines(guard, file, unit, offset) ? ADMITTED : REFUSED;
        pc_map_put(guard->arena, &guard->line_tables, offset, 0, verdict);
    }
    return verdict == ADMITTED;
}
#endif
