#include "core/symbols/dwarf/names.h"

#include "core/symbols/dwarf/range_map.h"

enum { MAX_REFERENCES = 16 }; // Compilers make up to three in a row; a circle has no end.

/** An entry in a unit that was loaded, or nothing if `unit` is NULL. */
struct place {
    struct pc_dwarf_unit *unit;
    uint64_t offset;
};

static struct place follow(struct pc_dwarf_unit *unit, struct pc_dwarf_value reference) {
    const struct place nowhere = {0};
    if (reference.kind == PC_DWARF_UNIT_REFERENCE)
        return (struct place){.unit = unit, .offset = reference.number};
    struct pc_dwarf_file *file = reference.kind == PC_DWARF_FILE_REFERENCE         ? unit->file
                                 : reference.kind == PC_DWARF_SUPPLEMENT_REFERENCE ? unit->file->supplement
                                                                                   : NULL;
    // In a package such an offset counts from a .dwo file's start, which is no longer known.
    if (!file || file->sections.bytes[PC_DEBUG_CU_INDEX].size)
        return nowhere;
    size_t id = pc_dwarf_file_find_unit(file, reference.number);
    if (!id) {
        pc_dwarf_damaged(file->reader, PC_DEBUG_INFO, unit->offset);
        return nowhere;
    }
    struct pc_dwarf_unit *other = file->units.at[id - 1];
    return pc_dwarf_unit_open(other) && pc_dwarf_unit_load(other)
               ? (struct place){.unit = other, .offset = reference.number - other->offset}
               : nowhere;
}

/** Fills in what `name` lacks from `other`, which is further along the references. */
static void complete(struct pc_dwarf_name *name, struct pc_dwarf_name other) {
    if (other.name && (!name->name || (other.is_mangled && !name->is_mangled))) {
        name->name = other.name;
        name->is_mangled = other.is_mangled;
    }
    name->line = name->line ? name->line : other.line;
}

/** Completes `name` from one entry, and returns where to go on if something is still missing. */
static struct place read_one(struct place place, struct pc_dwarf_name *name) {
    struct pc_dwarf_unit *unit = place.unit;
    struct pc_cursor c = pc_dwarf_unit_cursor(unit, place.offset);
    size_t before = c.left;
    struct pc_dwarf_entry entry = {0};
    bool found = pc_dwarf_read_entry(&c, unit->abbrevs, unit->encoding, &entry);
    if (!found)
        pc_dwarf_damaged(unit->file->reader, PC_DEBUG_INFO, unit->offset + place.offset);
    if (!pc_dwarf_spend(unit->file->reader, before - c.left, PC_DEBUG_INFO, unit->offset) || !found)
        return (struct place){0};

    const char *mangled = pc_dwarf_string(unit, pc_dwarf_get(&entry, PC_AT_LINKAGE_NAME));
    complete(name, (struct pc_dwarf_name){
                       .name = mangled ? mangled : pc_dwarf_string(unit, pc_dwarf_get(&entry, PC_AT_NAME)),
                       .line = (uint32_t)pc_dwarf_number(&entry, PC_AT_DECL_LINE, 0),
                       .is_mangled = mangled != NULL});
    if (name->is_mangled && name->line)
        return (struct place){0};
    bool has_origin = pc_dwarf_has(&entry, PC_AT_ABSTRACT_ORIGIN);
    return follow(unit, pc_dwarf_get(&entry, has_origin ? PC_AT_ABSTRACT_ORIGIN : PC_AT_SPECIFICATION));
}

static uint32_t add(struct pc_dwarf_names *names, struct pc_dwarf_name name) {
    return PC_VEC_PUSH_AFFORDABLE(names->arena, &names->rows, name) ? (uint32_t)names->rows.count : 0;
}

static uint32_t id_of_origin(struct pc_dwarf_names *names, struct place origin) {
    uint64_t key = (uintptr_t)pc_bytes_after(origin.unit->bytes, origin.offset).data;
    uint32_t id = pc_map_get(&names->by_origin, key, 0);
    if (id)
        return id;
    struct pc_dwarf_name name = {0};
    for (unsigned i = 0; i < MAX_REFERENCES && origin.unit; i++)
        origin = read_one(origin, &name);
    id = add(names, name);
    if (pc_symbols_can_afford(names->arena->ctx, 4 * sizeof(struct pc_map_slot) * (uint64_t)id))
        pc_map_put(names->arena, &names->by_origin, key, 0, id);
    return id;
}

void pc_dwarf_names_init(struct pc_dwarf_names *names, struct pc_arena *arena) {
    *names = (struct pc_dwarf_names){.arena = arena};
}

uint32_t pc_dwarf_name_id(struct pc_dwarf_names *names, struct pc_dwarf_unit *unit, uint32_t offset) {
    struct pc_dwarf_name own = {0};
    struct place origin = read_one((struct place){.unit = unit, .offset = offset}, &own);
    uint32_t inherited = origin.unit ? id_of_origin(names, origin) : 0;
    if (inherited && !own.name && !own.line)
        return inherited;
    if (inherited)
        complete(&own, names->rows.at[inherited - 1]);
    return add(names, own);
}
