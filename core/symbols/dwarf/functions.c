#include "core/symbols/dwarf/functions.h"

#include "core/symbols/dwarf/source_frame.h"

/** A pass through a part of a unit's tree. */
struct walk {
    const struct pc_dwarf_unit *unit;
    struct pc_cursor c;
    uint32_t start;
    size_t jumped_bytes;
};

static struct walk walk_from(const struct pc_dwarf_unit *unit, uint32_t offset) {
    return (struct walk){.unit = unit, .c = pc_dwarf_unit_cursor(unit, offset), .start = offset};
}

static uint32_t position(const struct walk *walk) {
    return (uint32_t)(walk->unit->bytes.size - walk->c.left);
}

static inline bool next_entry(struct walk *walk, struct pc_dwarf_entry *out) {
    return pc_dwarf_read_entry(&walk->c, walk->unit->abbrevs, walk->unit->encoding, out);
}

/** Moves past the children of the entry that was just read, if it has a sound link to its next sibling. */
static inline bool jump_to_sibling(struct walk *walk, const struct pc_dwarf_entry *entry) {
    struct pc_dwarf_value sibling = pc_dwarf_get(entry, PC_AT_SIBLING);
    uint64_t distance = sibling.number - position(walk);
    if (sibling.kind != PC_DWARF_UNIT_REFERENCE || distance == 0 || distance > walk->c.left)
        return false;
    pc_cursor_bytes(&walk->c, distance);
    walk->jumped_bytes += (size_t)distance;
    return true;
}

/** Counts the work, and returns whether the walk met no damage. */
static bool end_walk(const struct walk *walk, uint32_t last_entry) {
    struct pc_dwarf_reader *reader = walk->unit->file->reader;
    uint64_t place = walk->unit->offset + last_entry;
    return pc_dwarf_spend(reader, position(walk) - walk->start - walk->jumped_bytes, PC_DEBUG_INFO, place) &&
           (!walk->c.failed || pc_dwarf_damaged(reader, PC_DEBUG_INFO, place));
}

/* ---- Listing a unit's functions ---- */

/** A function that gold dropped may overlap one that is there. One that begins or ends with a range of the
 * unit is the more credible. */
static uint32_t rank_of(const struct pc_dwarf_functions *functions, const struct pc_ranked_range *range) {
    const struct pc_keyed *first = pc_range_map_piece(functions->unit_code, range->start);
    const struct pc_keyed *next = pc_range_map_piece(functions->unit_code, range->end);
    return (first && first->key == range->start ? 1U : 0U) + (next && next->key == range->end ? 1U : 0U);
}

static bool add_function(const struct pc_dwarf_functions *functions, struct pc_dwarf_function_list *list,
                         struct pc_dwarf_range_sink *sink, const struct pc_dwarf_entry *entry,
                         uint32_t offset) {
    size_t before = sink->ranges.count;
    sink->value = (uint32_t)list->functions.count + 1;
    bool added =
        pc_dwarf_add_ranges(sink, functions->unit, entry) &&
        (sink->ranges.count == before || PC_VEC_PUSH_AFFORDABLE(&functions->unit->arena, &list->functions,
                                                                (struct pc_dwarf_function){.entry = offset}));
    sink->ranges.count = added ? sink->ranges.count : before;
    for (size_t i = before; i < sink->ranges.count; i++)
        sink->ranges.at[i].rank = rank_of(functions, &sink->ranges.at[i]);
    return added;
}

/** Nesting does not matter here, so this just reads on to the end of the unit. */
static void list_functions(const struct pc_dwarf_functions *functions, struct pc_dwarf_function_list *list,
                           bool may_jump) {
    struct pc_dwarf_unit *unit = functions->unit;
    list->done = true;
    if (!pc_dwarf_may_go_on(unit->file->reader) || !pc_dwarf_unit_load(unit))
        return;
    struct pc_arena scratch = {.ctx = unit->arena.ctx};
    struct pc_dwarf_range_sink sink = {.arena = &scratch};
    struct walk walk = walk_from(unit, unit->header_bytes);
    struct pc_dwarf_entry entry;
    uint32_t offset = 0;
    bool sound = true;
    while (walk.c.left && sound) {
        offset = position(&walk);
        if (!next_entry(&walk, &entry))
            continue;
        if (entry.abbrev->tag == PC_DWARF_TAG_FUNCTION && pc_dwarf_has_ranges(&entry))
            sound = add_function(functions, list, &sink, &entry, offset);
        if (may_jump && entry.abbrev->has_children && entry.abbrev->tag != PC_DWARF_TAG_UNIT)
            jump_to_sibling(&walk, &entry);
    }
    sound = end_walk(&walk, offset) && sound;
    list->jumped = walk.jumped_bytes != 0;
    list->whole = pc_range_map_init(&list->code, &unit->arena, &sink.ranges) && sound;
    pc_arena_release(&scratch);
}

/* ---- Decoding a function's inlined calls ---- */

/** Stands for the caller within a nested function, whose inlined calls are its own. */
#define NO_CALLER UINT32_MAX

struct call_tree {
    PC_VEC(struct pc_dwarf_scope) scopes;
    struct pc_dwarf_range_sink sink;
};

/** A call comes after its caller, so its index serves as the rank that lets it win where both have code. */
static bool add_call(struct call_tree *tree, const struct pc_dwarf_unit *unit,
                     const struct pc_dwarf_entry *entry, uint32_t offset, uint32_t caller) {
    struct pc_dwarf_scope scope = {.entry = offset,
                                   .caller = caller,
                                   .call_file = (uint32_t)pc_dwarf_number(entry, PC_AT_CALL_FILE, UINT32_MAX),
                                   .call_line = (uint32_t)pc_dwarf_number(entry, PC_AT_CALL_LINE, 0)};
    tree->sink.value = tree->sink.rank = (uint32_t)tree->scopes.count;
    return PC_VEC_PUSH_AFFORDABLE(tree->sink.arena, &tree->scopes, scope) &&
           pc_dwarf_add_ranges(&tree->sink, unit, entry);
}

static bool read_calls(struct call_tree *tree, const struct pc_dwarf_unit *unit, uint32_t offset) {
    struct walk walk = walk_from(unit, offset);
    struct pc_dwarf_entry entry;
    uint32_t callers[PC_MAX_INLINE_DEPTH]; // For each entry that is open, the scope that its children are in.
    callers[0] = 0;
    size_t depth = next_entry(&walk, &entry) && entry.abbrev->has_children;
    bool sound = true;
    while (depth && walk.c.left && sound) {
        offset = position(&walk);
        if (!next_entry(&walk, &entry)) {
            depth--;
            continue;
        }
        uint32_t scope = entry.abbrev->tag == PC_DWARF_TAG_FUNCTION ? NO_CALLER : callers[depth - 1];
        if (entry.abbrev->tag == PC_DWARF_TAG_INLINED_CALL && scope != NO_CALLER) {
            sound = add_call(tree, unit, &entry, offset, scope);
            scope = tree->sink.value;
        }
        if (!entry.abbrev->has_children || (scope == NO_CALLER && jump_to_sibling(&walk, &entry)))
            continue;
        if (depth == PC_MAX_INLINE_DEPTH)
            pc_cursor_fail(&walk.c);
        else
            callers[depth++] = scope;
    }
    return end_walk(&walk, offset) && sound;
}

static void decode_function(struct pc_dwarf_unit *unit, struct pc_dwarf_function *function) {
    function->decoded = true;
    struct pc_arena scratch = {.ctx = unit->arena.ctx};
    struct call_tree tree = {.sink = {.arena = &scratch}};
    if (pc_dwarf_may_go_on(unit->file->reader) &&
        PC_VEC_PUSH_AFFORDABLE(&scratch, &tree.scopes, (struct pc_dwarf_scope){.entry = function->entry}) &&
        read_calls(&tree, unit, function->entry) &&
        pc_range_map_init(&function->calls, &unit->arena, &tree.sink.ranges) &&
        pc_symbols_can_afford(scratch.ctx, tree.scopes.count * sizeof *tree.scopes.at))
        function->scopes =
            pc_arena_copy(&unit->arena, tree.scopes.at, tree.scopes.count * sizeof *tree.scopes.at);
    pc_arena_release(&scratch);
}

/* ---- Lookups ---- */

void pc_dwarf_functions_init(struct pc_dwarf_functions *functions, struct pc_dwarf_unit *unit,
                             const struct pc_range_map *unit_code) {
    *functions = (struct pc_dwarf_functions){.unit = unit, .unit_code = unit_code};
}

bool pc_dwarf_function_at(struct pc_dwarf_functions *functions, uint64_t address,
                          struct pc_dwarf_function **out) {
    struct pc_dwarf_function_list *list = &functions->quick;
    if (!list->done)
        list_functions(functions, list, true);
    uint32_t id = pc_range_map_find(&list->code, address);
    if (!id && list->jumped) {
        list = &functions->thorough;
        if (!list->done)
            list_functions(functions, list, false);
        id = pc_range_map_find(&list->code, address);
    }
    *out = NULL;
    if (!id)
        return list->whole;
    struct pc_dwarf_function *function = &list->functions.at[id - 1];
    if (!function->decoded)
        decode_function(functions->unit, function);
    *out = function;
    return function->scopes != NULL;
}
