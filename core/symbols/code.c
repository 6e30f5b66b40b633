#include "core/symbols/code.h"

#include "core/symbols/binary/elf_symbols.h"

enum { SMALLEST_PAGE_BYTES = 4 << 10, LARGEST_PAGE_BYTES = 64 << 10, MOST_ANCHOR_SEARCHES = 64 };

static struct pc_elf *embedded_image(struct pc_modules *modules, const struct pc_known_module *module) {
    if (!module->file->image_opened) {
        struct pc_byte_range image = pc_byte_range_of(module->stored->image);
        module->file->image = pc_opened_files_elf(&modules->finder->opened, &image);
        module->file->image_opened = true;
    }
    return module->file->image;
}

static void search(struct pc_modules *modules, struct pc_known_module *module,
                   const struct pc_mapping *range) {
    if (module->searched)
        return;
    module->searched = true;
    const struct pc_stored_file *stored = pc_modules_stored(modules, module);
    bool is_native = module->kind == PC_MODULE_NATIVE || module->kind == PC_MODULE_KERNEL ||
                     module->kind == PC_MODULE_KERNEL_MODULE;
    // Android has a module for each method that it compiled, and none of them is a file.
    if (stored && stored->has_symbols && !is_native &&
        !pc_zip_is_package_name(pc_bytes_str(module->wanted.path)))
        return;
    if (stored && stored->image.size)
        module->wanted.image = embedded_image(modules, module);
    if (stored && stored->build_id && !*module->wanted.build_id) // In a pipe it may follow the mapping.
        module->wanted.build_id = stored->build_id;
    module->wanted.is_64 = range->start > UINT32_MAX;
    module->found = pc_find_binary(modules->finder, &module->wanted);
}

static void enter_package(struct pc_modules *modules, struct pc_known_mapping *mapping,
                          const struct pc_zip *zip) {
    struct pc_byte_range content;
    const struct pc_zip_entry *entry =
        pc_zip_entry_at(&modules->finder->ctx, zip, mapping->range.pgoff, &content);
    struct pc_elf *elf = entry ? pc_opened_files_elf(&modules->finder->opened, &content) : NULL;
    if (!elf)
        return;
    struct pc_known_module *library = pc_modules_add_entry(modules, mapping->module, entry->name, elf);
    if (!library)
        return;
    search(modules, library, &mapping->range);
    mapping->code = library;
    mapping->code_offset = content.offset - zip->range.offset;
}

/** A search goes through all the symbols. A real recording has one anchor, so the last result is cached, and
 * the searches are counted. */
static bool find_anchor(struct pc_modules *modules, const struct pc_found_file *file, const char *anchor) {
    struct pc_anchor_search *last = &modules->anchor_search;
    if (last->elf == file->elf && strcmp(last->anchor, anchor) == 0)
        return last->found;
    if (last->count == MOST_ANCHOR_SEARCHES || !file->loan->names_fit ||
        !pc_loans_lock(&modules->finder->loans, file->loan))
        return false;
    *last = (struct pc_anchor_search){.elf = file->elf, .anchor = anchor, .count = last->count + 1};
    const bool found = pc_elf_symbol_address(file->loan->binary->elf, anchor, &last->address);
    return last->found = pc_loans_unlock(&modules->finder->loans, file->loan) && found;
}

/** The kernel is loaded at a random address. The anchor, a symbol whose run-time address was recorded, tells
 * which. Without one, the mapping begins with .text. */
static bool kernel_bias(struct pc_modules *modules, const struct pc_known_mapping *mapping,
                        const struct pc_found_file *file, uint64_t *out) {
    struct pc_elf *elf = file->elf;
    const struct pc_elf_section *text = pc_elf_find(elf, ".text");
    if (mapping->anchor && find_anchor(modules, file, mapping->anchor))
        *out = modules->anchor_search.address - mapping->range.pgoff;
    else if (mapping->anchor || !text)
        return false;
    else
        *out = mapping->range.start && elf->segments.count ? text->address - mapping->range.start : 0;
    return true;
}

/** A debug file has lost its segments' file offsets, but not their addresses and sizes. The mapping is taken
 * to be of the code segment that has its size. */
static bool debug_file_bias(const struct pc_mapping *range, const struct pc_elf *elf, uint64_t *out) {
    for (uint64_t page = SMALLEST_PAGE_BYTES; page <= LARGEST_PAGE_BYTES; page *= 4) {
        for (size_t i = 0; i < elf->segments.count; i++) {
            const struct pc_elf_segment *segment = &elf->segments.at[i];
            uint64_t first = segment->vaddr & ~(page - 1);
            uint64_t end = (segment->vaddr + segment->memsz + page - 1) & ~(page - 1);
            if (segment->type == PC_PT_LOAD && segment->flags & PC_PF_X &&
                end - first == range->end - range->start) {
                *out = first - range->start;
                return !(range->flags & PC_MAPPING_DATA);
            }
        }
    }
    return false;
}

/** A Breakpad file says nothing of segments, so what is added to a file offset to get its addresses has to be
 * worked out. GNU's linkers add nothing. lld adds one page, and begins the segment with .text. All the code
 * that the file knows must lie within the mapping, which mostly leaves one of the two. Where it leaves both,
 * the mapping's offset decides: at 0, headers and data may come before the code, so nothing is known; else
 * the code is in the first page, as only lld has it. */
static bool infer_offset_shift(const struct pc_mapping *range, uint64_t code_start, uint64_t code_end,
                               uint64_t *out) {
    if (code_start < range->pgoff || range->flags & PC_MAPPING_DATA)
        return false;
    const uint64_t first = code_start - range->pgoff, end = code_end - range->pgoff,
                   length = range->end - range->start;
    const bool fits_unshifted = end <= length;
    for (uint64_t page = SMALLEST_PAGE_BYTES; page <= LARGEST_PAGE_BYTES; page *= 4) {
        const uint64_t kernel_page =
            (range->start | range->pgoff | length) % page ? SMALLEST_PAGE_BYTES : page;
        if (first - page < kernel_page && end - page <= length) {
            *out = page;
            return !fits_unshifted || range->pgoff != 0;
        }
    }
    *out = 0;
    return fits_unshifted;
}

static bool breakpad_bias(struct pc_modules *modules, const struct pc_known_mapping *mapping,
                          const struct pc_loan *file, uint64_t *out) {
    const struct pc_mapping *range = &mapping->range;
    const struct pc_stored_file *stored = mapping->module->stored;
    uint64_t start = 0, end = 0, shift = 0;
    if (!file->names_fit || !pc_loans_lock(&modules->finder->loans, file))
        return false;
    const bool has_code = pc_binary_breakpad_range(file->binary, &start, &end);
    if (!pc_loans_unlock(&modules->finder->loans, file) || !has_code)
        return false;
    // simpleperf and hiperf note the shift. It is of no use for a binary that is linked for a fixed address.
    if (stored && stored->has_symbols && stored->rule == PC_SYMBOLS_BY_FILE_OFFSET &&
        range->pgoff + stored->bias != range->start)
        shift = stored->bias;
    else if (!infer_offset_shift(range, start, end, &shift))
        return false;
    *out = range->pgoff + shift - range->start;
    return true;
}

/** The input itself says how the mapping's addresses become the binary's. */
static bool take_recorded_bias(const struct pc_profile *profile, struct pc_known_mapping *mapping) {
    if (!(mapping->range.flags & PC_MAPPING_RECORDED_BIAS) || mapping->id >= profile->loads.count)
        return false;
    mapping->bias = mapping->breakpad_bias =
        mapping->range.pgoff + profile->loads.at[mapping->id].bias - mapping->range.start;
    // Breakpad counts from the binary's base address, which is 0 unless it is linked for a fixed place.
    mapping->has_breakpad_bias = mapping->bias != 0 || mapping->range.start == 0;
    return mapping->has_bias = true;
}

const struct pc_found *pc_code_find(struct pc_modules *modules, struct pc_known_mapping *mapping) {
    if (mapping->code)
        return &mapping->code->found;
    mapping->code = mapping->module;
    search(modules, mapping->module, &mapping->range);
    const struct pc_found *found = &mapping->module->found;
    const struct pc_found_file *file = found->binary.loan ? &found->binary : &found->stub;
    const bool has_recorded_bias = take_recorded_bias(modules->job->profile, mapping);
    if (found->package && !found->stub.loan)
        enter_package(modules, mapping, found->package);
    else if (has_recorded_bias)
        return found;
    else if (file->loan && mapping->module->kind == PC_MODULE_KERNEL)
        mapping->has_bias = kernel_bias(modules, mapping, file, &mapping->bias);
    else if (found->binary.loan && found->only_debug_file)
        mapping->has_bias = debug_file_bias(&mapping->range, found->binary.elf, &mapping->bias);
    else if (found->breakpad && !found->binary.loan && mapping->module->kind == PC_MODULE_NATIVE)
        mapping->has_breakpad_bias =
            breakpad_bias(modules, mapping, found->breakpad, &mapping->breakpad_bias);
    return &mapping->code->found;
}

bool pc_code_vaddr(const struct pc_known_mapping *mapping, const struct pc_found_file *file, uint64_t address,
                   uint64_t *vaddr_out) {
    const struct pc_known_module *module = mapping->code;
    if (!file->loan)
        return false;
    if (mapping->range.flags & PC_MAPPING_FROM_BASE) {
        *vaddr_out = address - mapping->range.start + mapping->range.pgoff + pc_elf_base_address(file->elf);
        return true;
    }
    if (module->kind == PC_MODULE_KERNEL_MODULE && file->elf->segments.count == 0) {
        *vaddr_out = address - mapping->range.start;
        return true;
    }
    if (module->kind == PC_MODULE_KERNEL || mapping->range.flags & PC_MAPPING_RECORDED_BIAS ||
        (file == &module->found.binary && module->found.only_debug_file)) {
        *vaddr_out = address + mapping->bias;
        return mapping->has_bias;
    }
    uint64_t offset = address - mapping->range.start + mapping->range.pgoff - mapping->code_offset;
    return pc_elf_offset_to_vaddr(file->elf, offset, vaddr_out);
}

bool pc_code_breakpad_address(const struct pc_known_mapping *mapping, uint64_t address, uint64_t *out) {
    const struct pc_found *found = &mapping->code->found;
    if (!found->breakpad || mapping->code->kind != PC_MODULE_NATIVE)
        return false;
    if (mapping->range.flags & PC_MAPPING_FROM_BASE) {
        *out = address - mapping->range.start + mapping->range.pgoff;
        return true;
    }
    if (pc_code_vaddr(mapping, &found->binary, address, out)) {
        *out -= pc_elf_base_address(found->binary.elf);
        return true;
    }
    *out = address + mapping->breakpad_bias;
    return mapping->has_breakpad_bias;
}
