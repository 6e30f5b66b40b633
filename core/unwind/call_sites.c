#include "core/unwind/call_sites.h"

#include "core/symbols/binary/binary.h"
#include "core/unwind/instructions.h"

enum { INSTRUCTION_BYTES = 4 };

static bool follows_call(const struct pc_machine *machine, const struct pc_binary *binary, uint64_t vaddr) {
    if (!binary->elf || binary->elf->machine != machine->elf_machine)
        return false;
    struct pc_instructions code;
    pc_instructions_read(&code, machine, binary->elf, vaddr);
    return code.present && pc_instructions_follow_call(&code);
}

enum pc_call_site pc_call_site_of(struct pc_symbolizer *symbolizer, uint32_t mapping, uint64_t address) {
    const struct pc_machine *machine = pc_machine_of(PC_ARCH_ARM64, &(struct pc_stack_dump){.abi = 2});
    struct pc_binary *binary = address % INSTRUCTION_BYTES ? NULL : pc_symbolizer_binary(symbolizer, mapping);
    uint64_t vaddr = 0;
    if (!binary || !machine || !pc_symbolizer_vaddr(symbolizer, mapping, address, &vaddr) ||
        !pc_symbolizer_lock(symbolizer, binary))
        return PC_CALL_SITE_UNKNOWN;
    bool is_after = follows_call(machine, binary, vaddr),
         is_at = follows_call(machine, binary, vaddr + INSTRUCTION_BYTES);
    pc_symbolizer_unlock(symbolizer, binary);
    return is_after == is_at ? PC_CALL_SITE_UNKNOWN : is_at ? PC_CALL_SITE_AT_CALL : PC_CALL_SITE_AFTER_CALL;
}
