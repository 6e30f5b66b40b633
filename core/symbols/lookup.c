#include "core/symbols/lookup.h"

#include "core/symbols/code.h"
#include "core/symbols/stored.h"

void pc_name_sources_init(struct pc_name_sources *sources, struct pc_arena *arena, struct pc_finder *finder) {
    static const struct pc_quirks no_quirks = {0};
    const struct pc_recording *recording = finder->paths.recording;
    sources->quirks = recording ? &recording->quirks : &no_quirks;
    pc_modules_init(&sources->modules, arena, finder);
    pc_kernel_init(&sources->kernel, &sources->modules);
    pc_jit_init(&sources->jit, &sources->modules);
    pc_huge_pages_init(&sources->huge_pages, &sources->modules);
}

static bool is_of_kernel(const struct pc_known_mapping *mapping) {
    return mapping->module->kind == PC_MODULE_KERNEL || mapping->module->kind == PC_MODULE_KERNEL_MODULE;
}

static void take(struct pc_lookup_result *result, struct pc_symbol_match match, enum pc_name_origin origin) {
    if (match.name) {
        result->match = match;
        result->origin = origin;
    }
}

/* ---- Binaries ---- */

static struct pc_symbol_match symbol_in(struct pc_name_sources *sources, const struct pc_loan *loan,
                                        uint64_t vaddr) {
    struct pc_loans *loans = &sources->modules.finder->loans;
    if (!loan || !loan->names_fit || !pc_loans_lock(loans, loan))
        return (struct pc_symbol_match){0};
    const struct pc_symbol_match match =
        pc_binary_symbol(loan->binary, vaddr, sources->quirks->plt_is_one_symbol);
    return pc_loans_unlock(loans, loan) ? match : (struct pc_symbol_match){0};
}

/** The recording's own name stands unless the file knows a symbol that starts nearer. The kernel's always
 * stands, as we cannot always be sure where its image was loaded. Returns whether the file's lines go with
 * the name. */
static bool ask_file(struct pc_name_sources *sources, struct pc_lookup_result *result,
                     const struct pc_loan *loan, uint64_t address, bool may_improve) {
    const struct pc_symbol_match match = symbol_in(sources, loan, address);
    if (!result->match.name || (may_improve && match.offset < result->match.offset))
        take(result, match, PC_NAME_OF_OTHER_FILE);
    return match.name ? match.offset == result->match.offset : !is_of_kernel(result->mapping);
}

static void ask_files(struct pc_name_sources *sources, struct pc_lookup_result *result) {
    const struct pc_known_mapping *mapping = result->mapping;
    const struct pc_found *found = pc_code_find(&sources->modules, result->mapping);
    const bool may_improve = !found->stub.loan && !is_of_kernel(mapping);
    uint64_t address = 0;
    if (!result->match.name && pc_code_vaddr(mapping, &found->stub, result->address, &address))
        take(result, symbol_in(sources, found->stub.loan, address), PC_NAME_OF_INPUT_FOLDER);
    if (pc_code_vaddr(mapping, &found->binary, result->address, &address) &&
        ask_file(sources, result, found->binary.loan, address, may_improve)) {
        result->has_vaddr = true;
        result->vaddr = result->lines_address = address;
        result->lines = found->binary.loan;
    }
    if (pc_code_breakpad_address(mapping, result->address, &address) &&
        ask_file(sources, result, found->breakpad, address, may_improve)) {
        result->vaddr = result->has_vaddr || found->binary.loan ? result->vaddr : address;
        result->has_vaddr |= !found->binary.loan;
        result->lines = found->breakpad;
        result->lines_address = address;
    }
}

/* ---- The order ---- */

static void ask_kernel(struct pc_name_sources *sources, struct pc_lookup_result *result) {
    struct pc_kernel *kernel = &sources->kernel;
    struct pc_known_mapping *mapping = result->mapping;
    if (!result->match.name)
        take(result, pc_kernel_embedded_symbol(kernel, mapping, result->address), PC_NAME_OF_RECORDING);
    if (!result->match.name)
        take(result, pc_kernel_input_folder_symbol(kernel, mapping, result->address),
             PC_NAME_OF_INPUT_FOLDER);
    // A list knows where a module's sections were put; from its file that can only be worked out.
    if (!result->match.name && mapping->module->kind == PC_MODULE_KERNEL_MODULE &&
        !pc_code_find(&sources->modules, mapping)->stub.loan)
        take(result, pc_kernel_outside_symbol(kernel, mapping, result->address), PC_NAME_OF_OTHER_FILE);
    ask_files(sources, result);
    if (!result->match.name)
        take(result, pc_kernel_outside_symbol(kernel, mapping, result->address), PC_NAME_OF_OTHER_FILE);
}

static struct pc_lookup_result look_up_in(struct pc_name_sources *sources, struct pc_known_mapping *mapping,
                                          int32_t pid, uint64_t address) {
    struct pc_lookup_result result = {.mapping = mapping, .address = address};
    const struct pc_mapping *range = &mapping->range;
    if (mapping->function) {
        take(&result,
             (struct pc_symbol_match){.name = mapping->function,
                                      .offset = address - range->start,
                                      .size = range->end - range->start},
             mapping->code_load ? PC_NAME_OF_OTHER_FILE : PC_NAME_OF_RECORDING);
        return result;
    }
    take(&result, pc_stored_symbol(&sources->modules, mapping, address), PC_NAME_OF_RECORDING);
    if (is_of_kernel(mapping)) {
        ask_kernel(sources, &result);
        return result;
    }
    ask_files(sources, &result);
    if (!result.match.name)
        take(&result, pc_jit_symbol(&sources->jit, mapping, pid, address), PC_NAME_OF_OTHER_FILE);
    return result;
}

struct pc_lookup_result pc_look_up(struct pc_name_sources *sources, struct pc_known_mapping *mapping,
                                   int32_t pid, uint64_t address) {
    struct pc_modules *modules = &sources->modules;
    const struct pc_lookup_result result = look_up_in(sources, mapping, pid, address);
    if (result.match.name)
        return result;
    if (mapping->module->kind == PC_MODULE_KERNEL_MODULE && sources->quirks->modules_fall_back_to_kernel &&
        modules->kernel) {
        const struct pc_lookup_result in_kernel = look_up_in(sources, modules->kernel, pid, address);
        return in_kernel.match.name ? in_kernel : result;
    }
    struct pc_known_mapping *original = mapping->moved_from;
    return original && address >= original->range.start ? look_up_in(sources, original, pid, address)
                                                        : result;
}

/* ---- Return addresses ---- */

/** An interpreter's frame has a position in its bytecode or a made-up address, and no return address. */
static bool holds_machine_code(struct pc_modules *modules, const struct pc_known_mapping *mapping) {
    const struct pc_stored_file *stored = pc_modules_stored(modules, mapping->module);
    return mapping->module->kind != PC_MODULE_DEX && mapping->module->kind != PC_MODULE_SCRIPT &&
           !(stored && stored->rule == PC_SYMBOLS_BY_EXACT_ADDRESS);
}

/** On 32-bit Arm, the lowest bit of a return address says that the code is Thumb. On 64-bit Arm none is odd.
 */
static uint64_t distance_of_odd_address(const struct pc_modules *modules) {
    return modules->arch == PC_ARCH_ARM || modules->arch == PC_ARCH_ARM64 ? 2 : 1;
}

/** These are never called: the kernel or the C library pushes their first address for a function to return
 * to. */
static bool is_trampoline(const char *name) {
    static const char *const names[] = {
        "__restore_rt",          "__restore",           "__kernel_rt_sigreturn",
        "__kernel_sigreturn",    "__vdso_rt_sigreturn", "__default_rt_sa_restorer",
        "__default_sa_restorer", "__start_context",     "__startcontext"};
    for (size_t i = 0; i < PC_COUNT(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/** Linux puts these before each function, and they hold no call. An address at their end is of a function
 * that was interrupted at its first instruction, or that a retpoline is about to enter. */
static bool is_padding(const char *name) {
    return pc_bytes_starts(pc_bytes_str(name), "__pfx_") || pc_bytes_starts(pc_bytes_str(name), "__cfi_");
}

struct pc_lookup_result pc_look_up_call(struct pc_name_sources *sources, struct pc_known_mapping *mapping,
                                        int32_t pid, uint64_t return_address) {
    const uint64_t back = return_address % 2 ? distance_of_odd_address(&sources->modules) : 1;
    if (return_address - mapping->range.start < back || !holds_machine_code(&sources->modules, mapping))
        return pc_look_up(sources, mapping, pid, return_address);
    const struct pc_lookup_result call = pc_look_up(sources, mapping, pid, return_address - back);
    if ((call.match.name && call.match.offset + back < call.match.size) ||
        return_address >= mapping->range.end)
        return call;
    // A recorder, or perfconv 1.0.0, has stored only the function at the return address itself.
    const struct pc_lookup_result after = pc_look_up(sources, mapping, pid, return_address);
    return after.match.name &&
                   (is_trampoline(after.match.name) || (call.match.name && is_padding(call.match.name)) ||
                    (!call.match.name && after.origin != PC_NAME_OF_OTHER_FILE))
               ? after
               : call;
}
