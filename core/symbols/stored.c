#include "core/symbols/stored.h"

enum { EAGER_SORTS = 64 };

static void make_table(struct pc_modules *modules, struct pc_known_module *module) {
    const struct pc_stored_file *stored = module->stored;
    const struct pc_quirks *quirks = &modules->recording->quirks;
    struct pc_table *table = &module->file->symbols;
    table->rows.count = table->slices.count = 0;
    module->file->times_sorted++;
    module->file->symbol_count = stored->symbols.count;
    if (!PC_VEC_RESERVE(modules->arena, &table->rows, stored->symbols.count))
        return;
    for (size_t i = 0; i < stored->symbols.count; i++) {
        const struct pc_symbol *symbol = &stored->symbols.at[i];
        uint64_t size = stored->rule == PC_SYMBOLS_BY_EXACT_ADDRESS ? 1 : symbol->size;
        table->rows.at[table->rows.count++] =
            (struct pc_table_row){.address = symbol->address, .size = size, .name = symbol->name};
    }
    pc_table_finish(modules->job->ctx, table,
                    quirks->first_stored_alias_wins ? PC_ALIASES_FIRST : PC_ALIASES_LAST);
    if (quirks->sizeless_symbols_extend)
        pc_table_extend_sizeless(table);
    pc_table_index(modules->arena, table);
}

static uint64_t symbol_address(const struct pc_known_mapping *mapping, uint64_t address) {
    const struct pc_stored_file *stored = mapping->module->stored;
    if (mapping->has_symbol_base)
        return address - mapping->symbol_base;
    if (stored->rule == PC_SYMBOLS_BY_FILE_OFFSET)
        return address - mapping->range.start + mapping->range.pgoff + stored->bias;
    return address - (stored->rule == PC_SYMBOLS_BY_MAP_OFFSET ? mapping->range.start : 0) + stored->bias;
}

bool pc_stored_prepare(struct pc_modules *modules, struct pc_known_module *module) {
    const struct pc_stored_file *stored = pc_modules_stored(modules, module);
    if (!stored)
        return false;
    // A stream that keeps adding symbols must not have them all sorted again each time.
    size_t tolerated = module->file->times_sorted < EAGER_SORTS ? 0 : module->file->symbol_count / 16;
    if (stored->symbols.count > module->file->symbol_count + tolerated)
        make_table(modules, module);
    return true;
}

struct pc_symbol_match pc_stored_symbol(struct pc_modules *modules, const struct pc_known_mapping *mapping,
                                        uint64_t address) {
    struct pc_known_module *module = mapping->module;
    if (!pc_stored_prepare(modules, module))
        return (struct pc_symbol_match){0};
    struct pc_symbol_match match = pc_table_match(&module->file->symbols, symbol_address(mapping, address));
    if (modules->recording->quirks.stored_names_are_demangled && modules->job->plan.exact_names)
        match.form = PC_NAME_LITERAL;
    return match;
}
