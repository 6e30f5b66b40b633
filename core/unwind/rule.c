#include "core/unwind/rule.h"

#include "core/unwind/expression.h"

void pc_row_init_at_entry(struct pc_row *row, const struct pc_machine *machine) {
    *row = (struct pc_row){.cfa = {.kind = PC_PLACE_IN_REGISTER, .base = machine->sp},
                           .return_column = machine->link};
    if (machine->link == PC_NO_COLUMN) {
        row->cfa.number = machine->word_bytes;
        row->return_column = machine->pc;
        pc_row_save(row, machine->pc, -row->cfa.number);
    }
}

/* ---- Interning ---- */

static bool same_rule(const struct pc_rule *a, const struct pc_rule *b) {
    return a->count == b->count && a->return_column == b->return_column && a->flags == b->flags &&
           memcmp(&a->cfa, &b->cfa, sizeof a->cfa) == 0 &&
           memcmp(a->places, b->places, a->count * sizeof *a->places) == 0;
}

static uint32_t add_rule(struct pc_arena *arena, struct pc_rules *rules, struct pc_rule rule, uint64_t hash) {
    rule.places = pc_arena_copy(arena, rule.places, rule.count * sizeof *rule.places);
    const struct pc_rule *kept = pc_arena_copy(arena, &rule, sizeof rule);
    if (!rule.places || !kept || !PC_VEC_PUSH(arena, &rules->all, kept))
        return 0;
    uint32_t id = (uint32_t)rules->all.count;
    return pc_index_add(arena, &rules->index, hash, id) ? id : 0;
}

uint32_t pc_rules_intern(struct pc_arena *arena, struct pc_rules *rules, const struct pc_row *row) {
    struct pc_place places[PC_COLUMNS] = {0};
    struct pc_rule rule = {.cfa = row->cfa,
                           .places = places,
                           .return_column = row->return_column,
                           .return_kind = row->columns[row->return_column].kind,
                           .flags = row->flags};
    for (uint16_t column = 0; column < PC_COLUMNS; column++) {
        if (row->columns[column].kind != PC_PLACE_SAME) {
            places[rule.count] = row->columns[column];
            places[rule.count++].column = column;
        }
    }
    uint64_t hash = pc_hash_bytes(arena->ctx->seed, &rule.cfa, sizeof rule.cfa);
    hash = pc_hash_bytes(hash, places, rule.count * sizeof *places);
    struct pc_probe probe = pc_index_probe(&rules->index, hash);
    for (uint32_t id; (id = pc_probe_next(&probe));)
        if (same_rule(rules->all.at[id - 1], &rule))
            return id;
    return add_rule(arena, rules, rule, hash);
}

/* ---- Stepping ---- */

static uint64_t displaced(uint64_t address, const struct pc_place *place) {
    return address + (uint64_t)(int64_t)place->number;
}

static struct pc_bytes code_of(const struct pc_place *place) {
    return pc_bytes_of(place->code, (size_t)place->number);
}

static bool register_plus_offset(const struct pc_cpu *cpu, const struct pc_place *place, uint64_t *out) {
    *out = displaced(cpu->value[place->base], place);
    return pc_cpu_knows(cpu, place->base);
}

/** Following a frame pointer loses the stack pointer on Arm. But if this frame has a frame record too,
 *  the frame pointer points at it, and the rule says how far that is from the frame address. */
static bool cfa_from_frame_record(const struct pc_rule *rule, const struct pc_cpu *cpu, uint64_t *out) {
    const struct pc_machine *machine = cpu->machine;
    const struct pc_place *fp = NULL;
    for (const struct pc_place *place = rule->places; place < rule->places + rule->count; place++) {
        if (place->kind != PC_PLACE_AT_OFFSET)
            continue;
        if (place->column == machine->fp)
            fp = place;
        if (place->column == machine->link && fp &&
            displaced(0, place) == displaced(machine->word_bytes, fp)) {
            *out = cpu->value[machine->fp] - displaced(0, fp);
            return pc_cpu_knows(cpu, machine->fp);
        }
    }
    return false;
}

static bool find_cfa(const struct pc_rule *rule, struct pc_cpu *cpu, uint64_t *out) {
    if (rule->cfa.kind == PC_PLACE_IS_EXPRESSION)
        return pc_expression_evaluate(code_of(&rule->cfa), cpu, NULL, out);
    return register_plus_offset(cpu, &rule->cfa, out) ||
           (rule->cfa.base == cpu->machine->sp && cfa_from_frame_record(rule, cpu, out));
}

/** GCC's tables do not mention the pops of an x86 epilogue. A slot just below the sampled stack pointer,
 *  where the dump begins, has been popped, so the register has its value back. */
static bool read_slot(struct pc_cpu *cpu, uint64_t address, unsigned column, uint64_t *out) {
    enum { MOST_POPPED_BYTES = 128 };
    if (pc_cpu_read_word(cpu, address, out))
        return true;
    *out = cpu->value[column];
    return cpu->stack_address - address - 1 < MOST_POPPED_BYTES && column != cpu->machine->pc &&
           cpu->value[cpu->machine->sp] == cpu->stack_address && pc_cpu_knows(cpu, column);
}

/** ART marks the register that holds the bytecode address with DW_OP_const4u "DEX1", DW_OP_drop. */
static bool holds_dex_pc(const struct pc_place *place) {
    return pc_bytes_starts(code_of(place), "\014DEX1\023");
}

/** Where GCC realigns an x86 frame, it finds the slots by the frame pointer, and goes on doing so after the
 *  epilogue has restored that. The slots then seem to lie outside the frame, but have been popped. */
static bool is_stale_slot(const struct pc_cpu *cpu, uint64_t cfa, uint64_t address, unsigned column) {
    uint64_t sp = cpu->value[cpu->machine->sp];
    return cpu->machine->link == PC_NO_COLUMN && sp == cpu->stack_address && column != cpu->machine->pc &&
           address - sp >= cfa - sp;
}

static bool read_computed_slot(const struct pc_rule *rule, const struct pc_place *place, struct pc_cpu *cpu,
                               uint64_t cfa, uint64_t *out) {
    uint64_t address = 0;
    if (!pc_expression_evaluate(code_of(place), cpu, &cfa, &address))
        return false;
    if (rule->flags & PC_RULE_SIGNAL || !is_stale_slot(cpu, cfa, address, place->column))
        return pc_cpu_read_word(cpu, address, out);
    *out = cpu->value[place->column];
    return pc_cpu_knows(cpu, place->column);
}

static bool find_value(const struct pc_rule *rule, const struct pc_place *place, struct pc_cpu *cpu,
                       uint64_t cfa, uint64_t *out) {
    switch (place->kind) {
    case PC_PLACE_AT_OFFSET:
        return read_slot(cpu, displaced(cfa, place), place->column, out);
    case PC_PLACE_IS_OFFSET:
        *out = displaced(cfa, place);
        return true;
    case PC_PLACE_IN_REGISTER:
        return register_plus_offset(cpu, place, out);
    case PC_PLACE_AT_EXPRESSION:
        return read_computed_slot(rule, place, cpu, cfa, out);
    case PC_PLACE_IS_EXPRESSION:
        return pc_expression_evaluate(code_of(place), cpu, &cfa, out);
    default:
        return false;
    }
}

bool pc_rule_step(const struct pc_rule *rule, struct pc_cpu *cpu, uint64_t *dex_pc) {
    const struct pc_machine *machine = cpu->machine;
    uint64_t cfa = 0;
    if (!find_cfa(rule, cpu, &cfa))
        return false;

    // Every place speaks of this frame's registers, so none is changed until all have been read.
    uint64_t values[PC_COLUMNS];
    uint64_t found = 0, lost = 0;
    for (const struct pc_place *place = rule->places; place < rule->places + rule->count; place++) {
        if (!find_value(rule, place, cpu, cfa, &values[place->column])) {
            lost |= PC_BIT(place->column);
            continue;
        }
        found |= PC_BIT(place->column);
        if (place->kind == PC_PLACE_IS_EXPRESSION && holds_dex_pc(place))
            *dex_pc = values[place->column];
    }
    pc_cpu_set(cpu, machine->sp, cfa);
    cpu->known &= ~lost;
    for (; found; found &= found - 1) {
        unsigned column = (unsigned)__builtin_ctzll(found);
        pc_cpu_set(cpu, column, values[column]);
    }

    if (!pc_cpu_knows(cpu, rule->return_column))
        return false;
    cpu->known &= ~PC_BIT(rule->return_column); // The call overwrote what the caller had there.
    pc_cpu_set(cpu, machine->pc, cpu->value[rule->return_column]);
    return true;
}
