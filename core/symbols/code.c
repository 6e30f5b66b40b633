#include "core/symbols/code.h"

#include "core/symbols/binary/elf_symbols.h"

enum { SMALLEST_PAGE_BYTES = 4 << 10, LARGEST_PAGE_BYTES = 64 << 10, MOST_ANCHOR_SEARCHES = 64 };

static struct pc_elf *embedded_image(struct pc_modules *modules, const struct pc_known_module *module) {
    if (!module->file->image_opened) {
        struct pc_byte_range image = pc_byte_range_of(module->stored->image);
        module->file->image = pc_binary_cache_elf(modules->binaries, &image);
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
    module->found = pc_find_binary(modules->search_paths, modules->binaries, &module->wanted);
}

static void enter_package(struct pc_modules *modules, struct pc_known_mapping *mapping,
                          const struct pc_zip *zip) {
    struct pc_byte_range content;
    const struct pc_table_row *entry =
        pc_zip_entry_at(modules->job->ctx, zip, mapping->range.pgoff, &content);
    struct pc_elf *elf = entry ? pc_binary_cache_elf(modules->binaries, &content) : NULL;
    if (!elf)
        return;
    struct pc_known_module *library = pc_modules_add_entry(modules, mapping->module, entry->name, elf);
    if (!library)
        return;
    search(modules, library, &mapping->range);
    mapping->code = library;
    mapping->code_offset = content.offset - zip->range.offset;
}

/** It takes a pass over all symbols, and a real recording has one anchor. */
static bool find_anchor(struct pc_anchor_search *last, struct pc_elf *elf, const char *anchor) {
    if (last->elf == elf && strcmp(last->anchor, anchor) == 0)
        return last->found;
    if (last->count == MOST_ANCHOR_SEARCHES)
        return false;
    *last = (struct pc_anchor_search){.elf = elf, .anchor = anchor, .count = last->count + 1};
    return last->found = pc_elf_symbol_address(elf, anchor, &last->address);
}

/** The kernel is loaded at a random place, which the anchor tells, or else the start of the mapping. */
static bool kernel_bias(struct pc_modules *modules, const struct pc_known_mapping *mapping,
                        struct pc_elf *elf, uint64_t *out) {
    const struct pc_elf_section *text = pc_elf_find(elf, ".text");
    if (mapping->anchor && find_anchor(&modules->anchor_search, elf, mapping->anchor))
        *out = modules->anchor_search.address - mapping->range.pgoff;
    else if (mapping->anchor || !text)
        return false;
    else
        *out = mapping->range.start && elf->segments.count ? text->address - mapping->range.start : 0;
    return true;
}

/** A debug file still has its segments' addresses. The mapping is of the code segment that fills it. */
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

const struct pc_found *pc_code_find(struct pc_modules *modules, struct pc_known_mapping *mapping) {
    if (mapping->code)
        return &mapping->code->found;
    mapping->code = mapping->module;
    search(modules, mapping->module, &mapping->range);
    const struct pc_found *found = &mapping->module->found;
    const struct pc_binary *binary = found->binary ? found->binary : found->stub;
    if (found->package && !found->stub)
        enter_package(modules, mapping, found->package);
    else if (binary && mapping->module->kind == PC_MODULE_KERNEL)
        mapping->has_bias = kernel_bias(modules, mapping, binary->elf, &mapping->bias);
    else if (found->binary && found->only_debug_file)
        mapping->has_bias = debug_file_bias(&mapping->range, found->binary->elf, &mapping->bias);
    return &mapping->code->found;
}

bool pc_code_vaddr(const struct pc_known_mapping *mapping, const struct pc_binary *binary, uint64_t address,
                   uint64_t *vaddr_out) {
    const struct pc_known_module *module = mapping->code;
    if (module->kind == PC_MODULE_KERNEL_MODULE && binary->elf->segments.count == 0) {
        *vaddr_out = address - mapping->range.start;
        return true;
    }
    if (module->kind == PC_MODULE_KERNEL ||
        (binary == module->found.binary && module->found.only_debug_file)) {
        *vaddr_out = address + mapping->bias;
        return mapping->has_bias;
    }
    uint64_t offset = address - mapping->range.start + mapping->range.pgoff - mapping->code_offset;
    return pc_elf_offset_to_vaddr(binary->elf, offset, vaddr_out);
}
