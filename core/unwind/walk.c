#include "core/unwind/walk.h"

#include "core/unwind/signal_frame.h"

// A frame without stack is a leaf, so a real stack has one of them, and another for each signal.
enum { MAX_STALLS = 16 };

void pc_walk_init(struct pc_walk *walk, struct pc_rule_cache *rule_cache, uint64_t pointer_auth_mask,
                  pc_u64_vec *addresses) {
    *walk = (struct pc_walk){.rule_cache = rule_cache,
                             .pointer_auth_mask = pointer_auth_mask,
                             .addresses = addresses,
                             .end = PC_UNWIND_UNKNOWN_ARCH};
    addresses->count = 0;
}

static bool stop(struct pc_walk *w, enum pc_unwind_end end) {
    w->end = end;
    return false;
}

/** Ends the walk after a step that failed or gave an impossible caller, with the likeliest cause. */
static bool give_up(struct pc_walk *w) {
    if (w->cpu.overran)
        return stop(w, PC_UNWIND_DUMP_TOO_SHORT);
    if (w->frame.kernel_page && !w->frame.rule && !w->signal_frame)
        return stop(w, PC_UNWIND_BINARY_MISSING);
    return stop(w, w->wary ? PC_UNWIND_NO_TABLES : PC_UNWIND_BAD_FRAME);
}

static bool add_frame(struct pc_walk *w, uint64_t address) {
    return PC_VEC_PUSH(w->rule_cache->arena, w->addresses, address) || stop(w, PC_UNWIND_BAD_FRAME);
}

static bool is_mapped(const struct pc_walk *w, uint64_t address) {
    return w->rule_cache->space->find_mapping(w->rule_cache->space->user, address);
}

/** On arm64, a pointer authentication code fills the bits above the kernel's address size. Few recordings
 * give that size, so the usual ones are tried from the largest down. While bits of the code are left, the
 * address is in no mapping. */
static uint64_t strip_authentication(const struct pc_walk *w, uint64_t address) {
    static const uint8_t address_sizes[] = {48, 47, 42, 39, 36};
    if (w->cpu.machine->arch != PC_ARCH_ARM64)
        return address;
    if (w->pointer_auth_mask)
        return address & ~w->pointer_auth_mask;
    for (size_t i = 0; i < PC_COUNT(address_sizes); i++)
        if (is_mapped(w, address & (PC_BIT(address_sizes[i]) - 1)))
            return address & (PC_BIT(address_sizes[i]) - 1);
    return address;
}

/* ---- Frames without tables ---- */

struct frame_record {
    uint64_t fp, return_address;
    uint64_t end; // The caller's stack pointer, except on arm64, where the record may be anywhere in a frame.
};

static bool read_frame_record(struct pc_walk *w, struct frame_record *out) {
    struct pc_cpu *cpu = &w->cpu;
    const struct pc_machine *machine = cpu->machine;
    uint64_t at = cpu->value[machine->fp], word = machine->word_bytes, first = 0;
    if (machine->arch == PC_ARCH_RISCV64)
        at -= 2 * word;
    // On Arm, clang's frame pointer points at the saved one, and GCC's at the return address after it.
    if (machine->arch == PC_ARCH_ARM && pc_cpu_read_word(cpu, at, &first) &&
        pc_rule_cache_find(w->rule_cache, first & machine->code_mask, false).mapping)
        at -= word;
    if (!pc_cpu_knows(cpu, machine->fp) || at % word || at < cpu->value[machine->sp] ||
        !pc_cpu_read_word(cpu, at, &out->fp) || !pc_cpu_read_word(cpu, at + word, &out->return_address))
        return false;
    out->return_address = strip_authentication(w, out->return_address);
    out->end = at + 2 * word;
    return true;
}

/** On arm64 a call returns through the link register, so one that points at other code than the leaf's
 *  has not been used for a call yet. 0 if that is not so. */
static uint64_t unused_link(struct pc_walk *w) {
    const struct pc_machine *machine = w->cpu.machine;
    if (machine->arch != PC_ARCH_ARM64 || !w->frame.interrupted || !pc_cpu_knows(&w->cpu, machine->link))
        return 0;
    struct pc_cached_rule target =
        pc_rule_cache_find(w->rule_cache, strip_authentication(w, w->cpu.value[machine->link]), false);
    return target.mapping && (target.mapping != w->frame.mapping || target.rule) ? target.address : 0;
}

static bool step_by_frame_pointer(struct pc_walk *w) {
    struct pc_cpu *cpu = &w->cpu;
    const struct pc_machine *machine = cpu->machine;
    struct frame_record record = {0};
    bool has_record = w->frame.exit != PC_EXIT_FRAMELESS && read_frame_record(w, &record);
    uint64_t link = unused_link(w);
    w->wary = true;
    if (link && !(has_record && record.return_address == link)) {
        cpu->known &= PC_BIT(machine->fp);
        pc_cpu_set(cpu, machine->pc, link);
        return true;
    }
    if (!has_record)
        return false;
    pc_cpu_set(cpu, machine->sp, record.end);
    cpu->known = machine->arch == PC_ARCH_ARM64 ? 0 : PC_BIT(machine->sp);
    pc_cpu_set(cpu, machine->fp, record.fp);
    pc_cpu_set(cpu, machine->pc, record.return_address);
    return true;
}

/* ---- The walk ---- */

static bool step_by_rule(struct pc_walk *w, const struct pc_rule *rule) {
    uint64_t dex_pc = 0;
    w->wary |= (rule->flags & PC_RULE_INEXACT) != 0;
    if (!pc_rule_step(rule, &w->cpu, &dex_pc))
        return false;
    uint64_t *pc = &w->cpu.value[w->cpu.machine->pc];
    if (rule->flags & PC_RULE_SIGNED)
        *pc = strip_authentication(w, *pc);
    return !dex_pc || !is_mapped(w, dex_pc) || add_frame(w, dex_pc);
}

/** Gives `cpu` the registers of the caller. */
static bool leave_frame(struct pc_walk *w) {
    if (w->signal_frame && !(w->frame.rule && w->frame.rule->flags & PC_RULE_SIGNAL && !w->frame.kernel_page))
        return pc_signal_frame_step(&w->cpu) || give_up(w);
    switch (w->frame.exit) {
    case PC_EXIT_RULE:
        return step_by_rule(w, w->frame.rule) || give_up(w);
    case PC_EXIT_FRAME_POINTER:
    case PC_EXIT_FRAMELESS:
        return step_by_frame_pointer(w) || give_up(w);
    case PC_EXIT_ROOT:
        return stop(w, PC_UNWIND_COMPLETE);
    case PC_EXIT_NO_TABLES:
        return stop(w, PC_UNWIND_NO_TABLES);
    case PC_EXIT_NO_BINARY:
        return stop(w, PC_UNWIND_BINARY_MISSING);
    default:
        return stop(w, PC_UNWIND_BAD_FRAME);
    }
}

/** The kernel's pages call nothing outside them, so what returns there is a signal handler. That holds
 *  without the vDSO's bytes, which seldom travel with a recording. x86-64 has no trampoline there. */
static bool is_signal_frame(struct pc_walk *w, const struct pc_cached_rule *frame) {
    if (frame->exit == PC_EXIT_SIGRETURN || (frame->rule && frame->rule->flags & PC_RULE_SIGNAL))
        return true;
    if (!frame->kernel_page || w->cpu.machine->arch == PC_ARCH_X86_64)
        return false;
    return frame->interrupted ? pc_signal_frame_is_marked(&w->cpu) : frame->mapping != w->frame.mapping;
}

static bool enter_frame(struct pc_walk *w, struct pc_cached_rule frame) {
    w->signal_frame = is_signal_frame(w, &frame);
    w->frame = frame;
    return add_frame(w, frame.address - !(frame.interrupted || w->signal_frame));
}

/** The stack pointer only rises, and not far past the dump, which is what ends every walk. */
static bool step(struct pc_walk *w) {
    struct pc_cpu *cpu = &w->cpu;
    uint64_t sp = cpu->value[cpu->machine->sp];
    if (sp - cpu->stack_address > cpu->stack.size && w->frame.exit != PC_EXIT_ROOT)
        return stop(w, PC_UNWIND_DUMP_TOO_SHORT);
    cpu->overran = false;
    if (!leave_frame(w))
        return false;

    uint64_t pc = cpu->value[cpu->machine->pc] & cpu->machine->code_mask;
    if (pc == 0) // How some threads mark their root.
        return w->wary && !w->frame.rule ? give_up(w) : stop(w, PC_UNWIND_COMPLETE);
    uint64_t new_sp = cpu->value[cpu->machine->sp];
    bool stalled = new_sp < sp || new_sp - sp < cpu->machine->word_bytes;
    // A handler may have a stack of its own, on either side of the thread's.
    if ((new_sp < sp && !w->signal_frame) || (stalled && ++w->stalls > MAX_STALLS))
        return give_up(w);
    struct pc_cached_rule caller = pc_rule_cache_find(w->rule_cache, pc, w->signal_frame);
    if (!caller.mapping || (w->wary && !caller.interrupted && !is_signal_frame(w, &caller) &&
                            !pc_rule_cache_may_follow_call(w->rule_cache, pc)))
        return give_up(w);
    return enter_frame(w, caller);
}

void pc_walk_run(struct pc_walk *walk, const struct pc_stack_dump *dump) {
    const struct pc_machine *machine = walk->rule_cache->machine;
    pc_cpu_init(&walk->cpu, machine, dump);
    walk->end = PC_UNWIND_BAD_FRAME;
    if (!pc_cpu_knows(&walk->cpu, machine->pc))
        return;
    bool more = enter_frame(walk, pc_rule_cache_find(walk->rule_cache, walk->cpu.value[machine->pc], true)) &&
                pc_cpu_knows(&walk->cpu, machine->sp);
    while (more)
        more = step(walk);
}

uint64_t pc_walk_leaf_caller(struct pc_walk *walk, const struct pc_stack_dump *dump, uint64_t leaf) {
    const struct pc_machine *machine = walk->rule_cache->machine;
    pc_cpu_init(&walk->cpu, machine, dump);
    if (machine->arch != PC_ARCH_ARM64 || !pc_cpu_knows(&walk->cpu, machine->link))
        return 0;
    const struct pc_rule *rule = pc_rule_cache_find(walk->rule_cache, leaf, true).rule;
    if (!rule || rule->return_column != machine->link || rule->return_kind != PC_PLACE_SAME)
        return 0;
    uint64_t caller = strip_authentication(walk, walk->cpu.value[machine->link]);
    return pc_rule_cache_find(walk->rule_cache, caller, false).mapping ? caller : 0;
}
