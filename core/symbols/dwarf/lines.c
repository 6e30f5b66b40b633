#include "core/symbols/dwarf/lines.h"

enum {
    DW_LNS_extended = 0,
    DW_LNS_copy = 1,
    DW_LNS_advance_pc = 2,
    DW_LNS_advance_line = 3,
    DW_LNS_set_file = 4,
    DW_LNS_set_column = 5,
    DW_LNS_negate_stmt = 6,
    DW_LNS_const_add_pc = 8,
    DW_LNS_fixed_advance_pc = 9,
};
enum { DW_LNE_end_sequence = 1, DW_LNE_set_address = 2 };
enum {
    FIRST_READ_BYTES = 8 << 10, // Has the length of a table, and all of most.
    LONGEST_PADDING = 64,       // Between functions.
    MOST_ROWS = 32, // A longer sequence is kept as several, since the map of ranges is the faster search.
};

/** The state machine's registers that matter. */
struct registers {
    uint64_t address;
    uint32_t file, line;
};

static const struct registers initial_registers = {.file = 1, .line = 1};

/** Collects rows into sequences. Its functions return false if memory is short. */
struct builder {
    const struct pc_dwarf_reader *reader;
    struct pc_arena *scratch;
    PC_VEC(struct pc_dwarf_line_row) rows;
    PC_VEC(struct pc_dwarf_sequence) sequences;
    pc_ranked_ranges code;

    enum { BETWEEN_SEQUENCES, IN_CODE, IN_DROPPED_CODE } state;
    /* Of the sequence that is open. */
    uint64_t start, last_address;
    size_t first_row;
    bool goes_on;
    uint64_t dropped_end; // Where the sequence before it ended, if that was of dropped code; else 0.
};

static bool end_sequence(struct builder *b, uint64_t end) {
    bool has_code = b->state == IN_CODE && end > b->start;
    b->dropped_end = b->state == IN_DROPPED_CODE ? end : 0;
    b->state = BETWEEN_SEQUENCES;
    if (!has_code)
        return true;
    struct pc_dwarf_sequence sequence = {.start = b->start,
                                         .first_row = (uint32_t)b->first_row,
                                         .row_count = (uint16_t)(b->rows.count - b->first_row),
                                         .goes_on = b->goes_on};
    struct pc_ranked_range range = {.start = b->start, .end = end, .value = (uint32_t)b->sequences.count + 1};
    return PC_VEC_PUSH_AFFORDABLE(b->scratch, &b->sequences, sequence) &&
           PC_VEC_PUSH_AFFORDABLE(b->scratch, &b->code, range);
}

/** clang may write several sequences for a section, one after the other. If gold dropped it, only the first
 * begins at 0, and each of the others where the one before has ended. */
static bool begins_in_code(const struct builder *b, uint64_t address) {
    bool follows_dropped_code = b->dropped_end && address - b->dropped_end < LONGEST_PADDING;
    return pc_dwarf_is_code(b->reader, address) && !(b->reader->is_from_gold && follows_dropped_code);
}

static bool begin_sequence(struct builder *b, struct registers r, bool goes_on) {
    b->state = goes_on || begins_in_code(b, r.address) ? IN_CODE : IN_DROPPED_CODE;
    b->start = b->last_address = r.address;
    b->first_row = b->rows.count;
    b->goes_on = goes_on;
    struct pc_dwarf_line_row row = {.file = r.file, .line = r.line};
    return b->state != IN_CODE || PC_VEC_PUSH_AFFORDABLE(b->scratch, &b->rows, row);
}

static inline bool add_row(struct builder *b, struct registers r) {
    if (b->state != IN_CODE)
        return b->state == IN_DROPPED_CODE || begin_sequence(b, r, false);
    // Addresses only grow within a sequence. A jump elsewhere begins another.
    if (r.address < b->last_address || r.address - b->start > UINT32_MAX)
        return end_sequence(b, b->last_address) && begin_sequence(b, r, false);
    b->last_address = r.address;
    struct pc_dwarf_line_row row = {
        .offset = (uint32_t)(r.address - b->start), .file = r.file, .line = r.line};
    struct pc_dwarf_line_row *last = &b->rows.at[b->rows.count - 1];
    if (last->offset == row.offset) // Of several rows for one address, the last describes the instruction.
        *last = row;
    else if (last->line != row.line || last->file != row.file)
        return b->rows.count - b->first_row < MOST_ROWS
                   ? PC_VEC_PUSH_AFFORDABLE(b->scratch, &b->rows, row)
                   : end_sequence(b, r.address) && begin_sequence(b, r, true);
    return true;
}

static bool run_extended(struct builder *b, struct registers *r, struct pc_cursor operands) {
    uint8_t opcode = pc_cursor_u8(&operands);
    if (opcode == DW_LNE_set_address)
        r->address = pc_dwarf_fixed(&operands, operands.left);
    if (opcode != DW_LNE_end_sequence)
        return true;
    uint64_t end = r->address;
    *r = initial_registers;
    return end_sequence(b, end);
}

/** Returns false if memory is short. Damage fails the cursor. */
static bool run(struct builder *b, const struct pc_dwarf_line_header *header, struct pc_cursor *program) {
    // A special opcode adds to both the address and the line. Dividing for each would take most of the time.
    struct {
        uint32_t address, line; // The line in two's complement.
    } advances[256] = {{0}};
    for (unsigned opcode = header->opcode_base, steps = 0, lines = 0; opcode < 256; opcode++) {
        advances[opcode].address = steps * header->instruction_bytes;
        advances[opcode].line = (uint32_t)(header->line_base + (int)lines);
        if (++lines == header->line_range)
            lines = 0, steps++;
    }

    struct pc_cursor c = *program;
    struct registers r = initial_registers;
    bool fits = true;
    while (c.left && fits) {
        uint8_t opcode = pc_cursor_u8(&c);
        if (opcode >= header->opcode_base) {
            r.address += advances[opcode].address;
            r.line += advances[opcode].line;
            fits = add_row(b, r);
            continue;
        }
        switch (opcode) {
        case DW_LNS_extended:
            fits = run_extended(b, &r, pc_cursor_sub(&c, pc_dwarf_uleb(&c)));
            break;
        case DW_LNS_copy:
            fits = add_row(b, r);
            break;
        case DW_LNS_advance_pc:
            r.address += pc_dwarf_uleb(&c) * header->instruction_bytes;
            break;
        case DW_LNS_advance_line:
            r.line += (uint32_t)pc_dwarf_sleb(&c);
            break;
        case DW_LNS_set_file:
            r.file = (uint32_t)pc_dwarf_uleb(&c);
            break;
        case DW_LNS_set_column:
            pc_dwarf_uleb(&c);
            break;
        case DW_LNS_negate_stmt:
            break;
        case DW_LNS_const_add_pc:
            r.address += advances[255].address;
            break;
        case DW_LNS_fixed_advance_pc:
            r.address += pc_cursor_u16(&c);
            break;
        default:
            for (unsigned operands = header->operand_counts.data[opcode - 1]; operands && !c.failed;
                 operands--)
                pc_dwarf_uleb(&c);
        }
    }
    *program = c;
    return fits;
}

/** The table after its initial length; an empty cursor if it cannot be had. */
static struct pc_cursor load(const struct pc_dwarf_unit *unit, struct pc_arena *scratch,
                             struct pc_dwarf_encoding *encoding) {
    struct pc_dwarf_reader *reader = unit->file->reader;
    const struct pc_dwarf_sections *sections = &unit->file->sections;
    uint64_t offset = unit->line_offset;
    uint64_t left = offset < sections->line.size ? sections->line.size - offset : 0;
    struct pc_bytes start = pc_dwarf_section_part(reader, scratch, sections, PC_DEBUG_LINE, offset,
                                                  PC_MIN(left, FIRST_READ_BYTES));
    struct pc_cursor c = pc_cursor_over(start, reader->big_endian);
    uint64_t length = pc_dwarf_initial_length(&c, encoding);
    if (start.size && (c.failed || length == 0))
        pc_dwarf_damaged(reader, PC_DEBUG_LINE, offset);
    struct pc_bytes table = length <= c.left ? pc_cursor_bytes(&c, length)
                                             : pc_dwarf_section_part(reader, scratch, sections, PC_DEBUG_LINE,
                                                                     offset + start.size - c.left, length);
    table.size = pc_dwarf_spend(reader, table.size, PC_DEBUG_LINE, offset) ? table.size : 0;
    return pc_cursor_over(table, reader->big_endian);
}

/** Moves the result out of the scratch arena, without the room that the vectors had to spare. */
static void keep(struct pc_dwarf_lines *lines, const struct builder *b) {
    size_t row_bytes = b->rows.count * sizeof *b->rows.at;
    size_t sequence_bytes = b->sequences.count * sizeof *b->sequences.at;
    if (!pc_symbols_can_afford(lines->arena.ctx, (uint64_t)row_bytes + sequence_bytes))
        return;
    lines->rows = pc_arena_copy(&lines->arena, b->rows.at, row_bytes);
    lines->sequences = pc_arena_copy(&lines->arena, b->sequences.at, sequence_bytes);
    if (lines->rows && lines->sequences)
        pc_range_map_init(&lines->code, &lines->arena, &b->code);
}

void pc_dwarf_lines_init(struct pc_dwarf_lines *lines, const struct pc_dwarf_unit *unit) {
    *lines = (struct pc_dwarf_lines){.arena = {.ctx = unit->arena.ctx}, .unit = unit};
}

void pc_dwarf_lines_deinit(struct pc_dwarf_lines *lines) {
    pc_arena_release(&lines->arena);
}

void pc_dwarf_lines_decode(struct pc_dwarf_lines *lines) {
    const struct pc_dwarf_unit *unit = lines->unit;
    struct pc_dwarf_reader *reader = unit->file->reader;
    if (lines->decoded || unit->line_offset == PC_DWARF_NO_OFFSET || !pc_dwarf_may_go_on(reader))
        return;
    lines->decoded = true;
    struct pc_arena scratch = {.ctx = lines->arena.ctx};
    struct builder builder = {.reader = reader, .scratch = &scratch};
    struct pc_dwarf_encoding encoding;
    struct pc_cursor c = load(unit, &scratch, &encoding);
    if (!c.left ||
        !pc_dwarf_line_header_init(&lines->header, &lines->arena, unit, &c, encoding.offset_bytes)) {
        lines->header = (struct pc_dwarf_line_header){0};
    } else if (run(&builder, &lines->header, &c)) {
        if (c.failed || builder.state == IN_CODE)
            pc_dwarf_damaged(reader, PC_DEBUG_LINE, unit->line_offset);
        keep(lines, &builder);
    }
    pc_arena_release(&scratch);
}

bool pc_dwarf_lines_add_ranges(const struct pc_dwarf_lines *lines, struct pc_dwarf_range_sink *sink) {
    const struct pc_keyed *pieces = lines->code.pieces;
    bool fits = pc_dwarf_spend(lines->unit->file->reader, lines->code.count * sizeof *pieces, PC_DEBUG_LINE,
                               lines->unit->line_offset);
    for (size_t i = 0; fits && i + 1 < lines->code.count; i++) {
        struct pc_ranked_range range = {
            .start = pieces[i].key, .end = pieces[i + 1].key, .value = sink->value};
        if (!pieces[i].value)
            continue;
        if (i && pieces[i - 1].value && lines->sequences[pieces[i].value - 1].goes_on)
            sink->ranges.at[sink->ranges.count - 1].end = range.end;
        else
            fits = PC_VEC_PUSH_AFFORDABLE(sink->arena, &sink->ranges, range);
    }
    return fits;
}

const struct pc_dwarf_line_row *pc_dwarf_lines_find(const struct pc_dwarf_lines *lines, uint64_t address) {
    uint32_t id = pc_range_map_find(&lines->code, address);
    if (!id)
        return NULL;
    const struct pc_dwarf_sequence *sequence = &lines->sequences[id - 1];
    const struct pc_dwarf_line_row *row = &lines->rows[sequence->first_row];
    for (size_t count = sequence->row_count; count > 1; count -= count / 2)
        row += row[count / 2].offset <= address - sequence->start ? count / 2 : 0;
    return row;
}
