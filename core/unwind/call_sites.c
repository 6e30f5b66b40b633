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

enum pc_call_site pc_call_site_of(const struct pc_mapped_binary *mapped, uint64_t address) {
    const struct pc_machine *machine = pc_machine_of(PC_ARCH_ARM64, &(struct pc_stack_dump){.abi = 2});
    uint64_t vaddr = 0;
    if (address % INSTRUCTION_BYTES || !machine || !pc_mapped_binary_lock(mapped, address, &vaddr))
        return PC_CALL_SITE_UNKNOWN;
    bool is_after = follows_call(machine, mapped->binary, vaddr),
         is_at = follows_call(machine, mapped->binary, vaddr + INSTRUCTION_BYTES);
    pc_mapped_binary_unlock(mapped);
    return is_after == is_at ? PC_CALL_SITE_UNKNOWN : is_at ? PC_CALL_SITE_AT_CALL : PC_CALL_SITE_AFTER_CALL;
}
