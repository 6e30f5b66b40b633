#include "core/unwind/instructions.h"

enum {
    I386 = 1 << PC_ARCH_X86,
    X86_64 = 1 << PC_ARCH_X86_64,
    X86 = I386 | X86_64,
    ARM = 1 << PC_ARCH_ARM, // With Thumb: a sample does not say which of the two is running.
    ARM64 = 1 << PC_ARCH_ARM64,
    RISCV = 1 << PC_ARCH_RISCV64,
};

/** Instructions are little-endian on all these machines, whatever the order of their data. */
struct pattern {
    unsigned arches;
    int at; // From the address.
    uint64_t value, mask;
    unsigned detail; // What it is for is up to the table.
};

#define ALL UINT64_MAX
#define FIND(code, patterns, shift) find(code, patterns, PC_COUNT(patterns), shift)

void pc_instructions_read(struct pc_instructions *code, const struct pc_machine *machine,
                          const struct pc_elf *elf, uint64_t vaddr) {
    *code = (struct pc_instructions){.machine = machine};
    for (size_t i = 0; i < elf->segments.count; i++) {
        const struct pc_elf_segment *segment = &elf->segments.at[i];
        uint64_t offset = vaddr - segment->vaddr;
        if (segment->type != PC_PT_LOAD || offset > segment->filesz)
            continue;
        size_t before = (size_t)PC_MIN(offset, PC_INSTRUCTIONS_REACH);
        size_t after = (size_t)PC_MIN(segment->filesz - offset, PC_INSTRUCTIONS_REACH);
        code->present = pc_byte_range_read(elf->arena->ctx, &elf->range, segment->offset + offset - before,
                                           code->bytes + PC_INSTRUCTIONS_REACH - before, before + after);
        if (after)
            return;
    }
}

static uint64_t bits_at(const struct pc_instructions *code, int at) {
    return pc_load_le64(code->bytes + PC_INSTRUCTIONS_REACH + at);
}

/** The steps at which to look for what is done with the frame pointer. Thumb's is not followed. */
static int alignment(const struct pc_instructions *code) {
    return X86 >> code->machine->arch & 1 ? 1 : code->machine->arch == PC_ARCH_RISCV64 ? 2 : 4;
}

static bool matches(const struct pc_instructions *code, const struct pattern *p, int shift) {
    return p->arches >> code->machine->arch & 1 && (bits_at(code, p->at + shift) & p->mask) == p->value;
}

static const struct pattern *find(const struct pc_instructions *code, const struct pattern *patterns,
                                  size_t count, int shift) {
    for (const struct pattern *p = patterns; p < patterns + count; p++)
        if (matches(code, p, shift))
            return p;
    return NULL;
}

static bool call_ends_at(const struct pc_instructions *code, int at) {
    static const struct pattern calls[] = {
        {X86, -5, 0xe8, 0xff, 0},     // call label
        {X86, -2, 0x10ff, 0x38ff, 0}, // call *operand, in each of its lengths
        {X86, -3, 0x10ff, 0x38ff, 0},
        {X86, -4, 0x10ff, 0x38ff, 0},
        {X86, -6, 0x10ff, 0x38ff, 0},
        {X86, -7, 0x10ff, 0x38ff, 0},
        {ARM64, -4, 0x94000000, 0xfc000000, 0}, // bl
        {ARM64, -4, 0xd63f0000, 0xfefff000, 0}, // blr, blraa, blrab
        {ARM, -4, 0x0b000000, 0x0f000000, 0},   // bl
        {ARM, -4, 0xfa000000, 0xfe000000, 0},   // blx label
        {ARM, -4, 0x012fff30, 0x0ffffff0, 0},   // blx register
        {ARM, -4, 0xc000f000, 0xc000f800, 0},   // Thumb's bl and blx label
        {ARM, -2, 0x4780, 0xff87, 0},           // Thumb's blx register
        {RISCV, -4, 0x0ef, 0xfff, 0},           // jal ra
        {RISCV, -4, 0x00e7, 0x7fff, 0},         // jalr ra
        {RISCV, -2, 0x9002, 0xf07f, 0},         // c.jalr
    };
    return FIND(code, calls, at);
}

bool pc_instructions_follow_call(const struct pc_instructions *code) {
    return call_ends_at(code, 0);
}

bool pc_instructions_are_sigreturn(const struct pc_instructions *code) {
    // Each loads the number of sigreturn or rt_sigreturn, and makes the system call, `detail` bytes on.
    static const struct pattern trampolines[] = {
        {X86_64, 0, 0x0f0000000fc0c748, ALL, 7},             // mov $15, %rax
        {X86_64, 0, 0x050f0000000fb8, ALL >> 8, 5},          // mov $15, %eax
        {I386, 0, 0x80cd00000077b858, ALL, 0},               // pop %eax; mov $119, %eax
        {I386, 0, 0x80cd000000adb8, ALL >> 8, 5},            // mov $173, %eax
        {ARM64, 0, 0xd4000001d2801168, ALL, 4},              // mov x8, #139
        {ARM, 0, 0xef000000e3a07077, 0xff000000ffffffff, 4}, // mov r7, #119
        {ARM, 0, 0xef000000e3a070ad, 0xff000000ffffffff, 4}, // mov r7, #173
        {ARM, 0, 0xdf002777, 0xffffffff, 2},                 // Thumb's movs r7, #119
        {ARM, 0, 0xdf0027ad, 0xffffffff, 2},                 // Thumb's movs r7, #173
        {ARM, 0, 0xdf000777f04f, ALL >> 16, 4},              // Thumb's mov.w r7, #119
        {ARM, 0, 0xdf0007adf04f, ALL >> 16, 4},              // Thumb's mov.w r7, #173
        {RISCV, 0, 0x0000007308b00893, ALL, 4},              // li a7, 139
    };
    for (const struct pattern *p = trampolines; p < trampolines + PC_COUNT(trampolines); p++)
        if (matches(code, p, 0) || matches(code, p, -(int)p->detail))
            return true;
    return false;
}

bool pc_instructions_set_frame_pointer(const struct pc_instructions *code, uint64_t size) {
    static const struct pattern moves[] = {
        {X86_64, 0, 0xe58948, 0xffffff, 0}, // mov %rsp, %rbp, in both encodings
        {X86_64, 0, 0xec8b48, 0xffffff, 0},    {I386, 0, 0xe589, 0xffff, 0},          // mov %esp, %ebp
        {I386, 0, 0xec8b, 0xffff, 0},          {ARM64, 0, 0x910003fd, 0xffc003ff, 0}, // add x29, sp, #n
        {ARM64, 0, 0xd10003fd, 0xffc003ff, 0}, // sub x29, sp, #n, as Go does
        {ARM, 0, 0xe28db000, 0xfffff000, 0},   // add fp, sp, #n
        {ARM, 0, 0xe1a0b00d, 0xffffffff, 0},   // mov fp, sp
        {RISCV, 0, 0x10413, 0xfffff, 0},       // addi s0, sp, n
        {RISCV, 0, 0x0000, 0xe01f, 1},         // c.addi4spn s0, sp, n, where n is not 0
    };
    for (int at = 0; at < (int)PC_MIN(size, PC_INSTRUCTIONS_REACH); at += alignment(code)) {
        const struct pattern *move = FIND(code, moves, at);
        if (move && (!move->detail || (uint16_t)bits_at(code, at)))
            return true;
    }
    return false;
}

static bool restores_frame_pointer(const struct pc_instructions *code, int at) {
    static const struct pattern restores[] = {
        {X86, 0, 0x5d, 0xff, 0},               // pop %rbp
        {X86, 0, 0xc9, 0xff, 0},               // leave
        {ARM64, 0, 0xa8407bfd, 0xfe407fff, 0}, // ldp x29, x30, [sp]
        {ARM, 0, 0xe8bd0800, 0xffff8800, 0},   // pop {..., fp}
        {ARM, 0, 0xe49db004, 0xffffffff, 0},   // pop {fp}
        {RISCV, 0, 0x13403, 0xfffff, 0},       // ld s0, n(sp)
        {RISCV, 0, 0x6402, 0xef83, 0},         // c.ldsp s0
    };
    return FIND(code, restores, at);
}

static bool returns(const struct pc_instructions *code, int at) {
    static const struct pattern rets[] = {
        {X86, 0, 0xc3, 0xff, 0},
        {ARM64, 0, 0xd65f03c0, 0xffffffff, 0},
        {ARM, 0, 0xe12fff1e, 0xffffffff, 0}, // bx lr
        {ARM, 0, 0x4770, 0xffff, 0},         // Thumb's
        {RISCV, 0, 0x00008067, 0xffffffff, 0},
        {RISCV, 0, 0x8082, 0xffff, 0},
    };
    return FIND(code, rets, at);
}

bool pc_instructions_dropped_frame_pointer(const struct pc_instructions *code) {
    int step = alignment(code), back = -step, ahead = 0;
    int longest_tail = step == 1 ? 24 : 48; // On x86, any byte may look like one of these instructions.
    while (back > -longest_tail && !restores_frame_pointer(code, back))
        back -= step;
    while (ahead < longest_tail && !returns(code, ahead) && !restores_frame_pointer(code, ahead))
        ahead += step;
    return restores_frame_pointer(code, back) && returns(code, ahead);
}

bool pc_instructions_row_in_arm_prologue(const struct pc_instructions *code, uint64_t offset, uint64_t size,
                                         struct pc_row *out) {
    static const struct pattern builders[] = {
        {ARM, 0, 0xe92d0000, 0xffff0000, 0}, // push
        {ARM, 0, 0xe52d0004, 0xffff0fff, 0}, // push of one register
        {ARM, 0, 0xed2d0b00, 0xffbf0f00, 0}, // vpush
        {ARM, 0, 0xe24dd000, 0xfffff000, 0}, // sub sp, sp, #n
        {ARM, 0, 0xe28db000, 0xfffff000, 0}, // add fp, sp, #n
        {ARM, 0, 0xb400, 0xfe00, 0},         // Thumb's push
        {ARM, 0, 0xe92d, 0xffff, 0},         // push.w
        {ARM, 0, 0x0b00ed2d, 0x0f00ffbf, 0}, // vpush
        {ARM, 0, 0xb080, 0xff80, 0},         // sub sp, #n
        {ARM, 0, 0x0d00f0ad, 0x8f00f8ef, 0}, // sub.w sp, sp, #n
        {ARM, 0, 0xaf00, 0xff00, 0},         // add r7, sp, #n
    };
    bool begun = false;
    for (int at = 0; at < (int)PC_MIN(size, PC_INSTRUCTIONS_REACH) && (at == 0 || !call_ends_at(code, at));
         at += 2) {
        if (!FIND(code, builders, at))
            continue;
        if ((uint64_t)at < offset) {
            begun = true;
            continue;
        }
        pc_row_init_at_entry(out, code->machine);
        out->flags = PC_RULE_INEXACT;
        if (begun) // A half-built frame has no frame address that we know of.
            out->cfa.base = PC_NO_COLUMN;
        return true;
    }
    return false;
}

/** For the 32-bit Arm registers in the list, which are on top of the stack and hold the return address. */
static void row_of_pushed(const struct pc_machine *machine, unsigned list, struct pc_row *out) {
    out->cfa.number = 4 * __builtin_popcount(list);
    for (int32_t offset = -out->cfa.number; list; list &= list - 1, offset += 4) {
        unsigned column = (unsigned)__builtin_ctz(list);
        pc_row_save(out, column == machine->pc ? machine->link : column, offset);
    }
}

void pc_instructions_row_in_plt(const struct pc_instructions *code, struct pc_row *out) {
    // Only the way to the lazy resolver pushes anything. The detail is the number of words so far.
    static const struct pattern lazy[] = {
        {X86, -5, 0xe90000000068, 0xff00000000ff, 1},     // after push $index
        {X86, -5, 0xe9f20000000068, 0xffff00000000ff, 1}, // the same with bnd jmp
        {X86, 0, 0x35ff, 0xffff, 1},                      // at push GOT+word
        {X86, -6, 0x35ff, 0xffff, 2},                     // after it
        {I386, 0, 0xb3ff, 0xffff, 1},                     // the same in position-independent code
        {I386, -6, 0xb3ff, 0xffff, 2},
        {ARM64, -4, 0xa9bf7bf0, 0xffffffff, 2}, // the four after stp x16, x30, [sp, #-16]!
        {ARM64, -8, 0xa9bf7bf0, 0xffffffff, 2},
        {ARM64, -12, 0xa9bf7bf0, 0xffffffff, 2},
        {ARM64, -16, 0xa9bf7bf0, 0xffffffff, 2},
        {ARM, -4, 0xe52de004, 0xffffffff, 1}, // the three after push {lr}
        {ARM, -8, 0xe52de004, 0xffffffff, 1},
        {ARM, -12, 0xe52de004, 0xffffffff, 1},
    };
    pc_row_init_at_entry(out, code->machine);
    const struct pattern *pushed = FIND(code, lazy, 0);
    if (pushed && code->machine->arch == PC_ARCH_ARM)
        row_of_pushed(code->machine, 1U << code->machine->link, out);
    else if (pushed)
        out->cfa.number += (int32_t)pushed->detail * code->machine->word_bytes;
}

/** Where an Arm instruction has its register list. */
enum { NO_LIST, LIST_LOW_HALF, LIST_HIGH_HALF, LIST_LOW_BYTE, LIST_LINK_ONLY };

static unsigned register_list(const struct pc_instructions *code, const struct pattern *edge) {
    uint32_t bits = (uint32_t)bits_at(code, edge->at), link = 1U << code->machine->link;
    return edge->detail == LIST_LOW_HALF    ? bits & 0xffff
           : edge->detail == LIST_HIGH_HALF ? bits >> 16
           : edge->detail == LIST_LOW_BYTE  ? (bits & 0xff) | link
                                            : link;
}

bool pc_instructions_row_at_edge(const struct pc_instructions *code, struct pc_row *out) {
    static const struct pattern edges[] = {
        {X86, 0, 0xc3f3, 0xffff, NO_LIST},                // rep ret
        {X86_64, 0, 0xe5894855, 0xffffffff, NO_LIST},     // push %rbp; mov %rsp, %rbp
        {ARM, 0, 0xe92d4000, 0xffff4000, NO_LIST},        // push {..., lr}
        {ARM, -4, 0xe92d4000, 0xffff6000, LIST_LOW_HALF}, // after it
        {ARM, 0, 0xe8bd8000, 0xffffe000, LIST_LOW_HALF},  // pop {..., pc}
        {ARM, -4, 0xe8bd4000, 0xffffe000, NO_LIST},       // after pop {..., lr}
        {ARM, 0, 0xe52de004, 0xffffffff, NO_LIST},        // push {lr}
        {ARM, 0, 0xe49df004, 0xffffffff, LIST_LINK_ONLY}, // pop {pc}
        {ARM, 0, 0x4000e92d, 0x4000ffff, NO_LIST},        // The same in Thumb's long forms,
        {ARM, -4, 0x4000e92d, 0x4000ffff, LIST_HIGH_HALF},
        {ARM, 0, 0x8000e8bd, 0xe000ffff, LIST_HIGH_HALF},
        {ARM, -4, 0x4000e8bd, 0xe000ffff, NO_LIST},
        {ARM, 0, 0xfb04f85d, 0xffffffff, LIST_LINK_ONLY},
        {ARM, 0, 0xb500, 0xff00, NO_LIST}, // and in its short ones.
        {ARM, 0, 0xbd00, 0xff00, LIST_LOW_BYTE},
        {ARM, -2, 0xb500, 0xff00, LIST_LOW_BYTE},
    };
    const struct pattern *edge = FIND(code, edges, 0);
    if (!edge && !returns(code, 0))
        return false;
    pc_row_init_at_entry(out, code->machine);
    if (edge && edge->detail != NO_LIST && !returns(code, 0))
        row_of_pushed(code->machine, register_list(code, edge), out);
    out->flags = PC_RULE_INEXACT;
    return true;
}
