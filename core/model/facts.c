#include "core/model/facts.h"

const char *pc_fact_name(enum pc_fact fact) {
    static const char *const names[PC_FACT_COUNT] = {
        [PC_FACT_RECORDER] = "recorder",
        [PC_FACT_RECORDER_VERSION] = "recorder_version",
        [PC_FACT_COMMAND] = "command",
        [PC_FACT_HOSTNAME] = "hostname",
        [PC_FACT_KERNEL] = "kernel",
        [PC_FACT_ARCH] = "arch",
        [PC_FACT_CPU] = "cpu",
        [PC_FACT_DEVICE] = "device",
        [PC_FACT_OS_VERSION] = "os_version",
        [PC_FACT_OS_BUILD] = "os_build",
        [PC_FACT_OS_BUILD_TYPE] = "os_build_type",
        [PC_FACT_SDK_VERSION] = "sdk_version",
        [PC_FACT_APP] = "app",
        [PC_FACT_APP_VERSION] = "app_version",
        [PC_FACT_APP_TYPE] = "app_type",
        [PC_FACT_CLOCK] = "clock",
    };
    return names[fact];
}

void pc_facts_set(struct pc_arena *arena, struct pc_facts *facts, enum pc_fact fact, struct pc_bytes text) {
    text = pc_bytes_until_nul(text);
    if (text.size)
        facts->text[fact] = pc_arena_text(arena, text.data, text.size);
}

void pc_facts_add_other(struct pc_arena *arena, struct pc_facts *facts, struct pc_bytes key,
                        struct pc_bytes value) {
    if (key.size && value.size)
        PC_VEC_PUSH(arena, &facts->other,
                    (struct pc_fact_pair){pc_arena_text(arena, key.data, key.size),
                                          pc_arena_text(arena, value.data, value.size)});
}

void pc_facts_copy(struct pc_arena *arena, struct pc_facts *to, const struct pc_facts *from) {
    *to = *from;
    memset(&to->text, 0, sizeof to->text);
    memset(&to->other, 0, sizeof to->other);
    for (enum pc_fact fact = 0; fact < PC_FACT_COUNT; fact++)
        pc_facts_set(arena, to, fact, pc_bytes_str(from->text[fact]));
    for (size_t i = 0; i < from->other.count; i++)
        pc_facts_add_other(arena, to, pc_bytes_str(from->other.at[i].key),
                           pc_bytes_str(from->other.at[i].value));
}

enum pc_arch pc_facts_arch(const struct pc_facts *facts) {
    static const struct {
        const char *prefix;
        enum pc_arch arch;
    } known[] = {
        {"x86_64", PC_ARCH_X86_64},
        {"amd64", PC_ARCH_X86_64},
        {"x86", PC_ARCH_X86},
        {"aarch64", PC_ARCH_ARM64},
        {"arm64", PC_ARCH_ARM64},
        {"armv8", PC_ARCH_ARM64}, // What a 32-bit recorder is told by a 64-bit kernel.
        {"armv9", PC_ARCH_ARM64},
        {"arm", PC_ARCH_ARM},
        {"riscv64", PC_ARCH_RISCV64},
    };
    struct pc_bytes name = pc_bytes_str(facts->text[PC_FACT_ARCH]);
    for (size_t i = 0; i < PC_COUNT(known); i++)
        if (pc_bytes_starts(name, known[i].prefix))
            return known[i].arch;
    return pc_bytes_starts(name, "i") && pc_bytes_ends(name, "86") ? PC_ARCH_X86 : PC_ARCH_UNKNOWN;
}
