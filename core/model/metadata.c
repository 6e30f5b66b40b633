#include "core/model/metadata.h"

const char *pc_metadata_name(enum pc_metadata_key key) {
    static const char *const names[PC_META_COUNT] = {
        [PC_META_RECORDER] = "recorder",
        [PC_META_RECORDER_VERSION] = "recorder_version",
        [PC_META_COMMAND] = "command",
        [PC_META_HOSTNAME] = "hostname",
        [PC_META_KERNEL] = "kernel",
        [PC_META_ARCH] = "arch",
        [PC_META_CPU] = "cpu",
        [PC_META_DEVICE] = "device",
        [PC_META_OS_VERSION] = "os_version",
        [PC_META_OS_BUILD] = "os_build",
        [PC_META_OS_BUILD_TYPE] = "os_build_type",
        [PC_META_SDK_VERSION] = "sdk_version",
        [PC_META_APP] = "app",
        [PC_META_APP_VERSION] = "app_version",
        [PC_META_APP_TYPE] = "app_type",
        [PC_META_CLOCK] = "clock",
    };
    return names[key];
}

void pc_metadata_set(struct pc_arena *arena, struct pc_metadata *metadata, enum pc_metadata_key key,
                     struct pc_bytes text) {
    text = pc_bytes_until_nul(text);
    if (text.size)
        metadata->text[key] = pc_arena_text(arena, text.data, text.size);
}

void pc_metadata_add_other(struct pc_arena *arena, struct pc_metadata *metadata, struct pc_bytes key,
                           struct pc_bytes value) {
    if (key.size && value.size)
        PC_VEC_PUSH(arena, &metadata->other,
                    (struct pc_metadata_pair){.key = pc_arena_text(arena, key.data, key.size),
                                              .value = pc_arena_text(arena, value.data, value.size)});
}

void pc_metadata_copy(struct pc_arena *arena, struct pc_metadata *to, const struct pc_metadata *from) {
    *to = *from;
    memset(&to->text, 0, sizeof to->text);
    memset(&to->other, 0, sizeof to->other);
    for (enum pc_metadata_key key = 0; key < PC_META_COUNT; key++)
        pc_metadata_set(arena, to, key, pc_bytes_str(from->text[key]));
    for (size_t i = 0; i < from->other.count; i++)
        pc_metadata_add_other(arena, to, pc_bytes_str(from->other.at[i].key),
                              pc_bytes_str(from->other.at[i].value));
}

enum pc_arch pc_metadata_arch(const struct pc_metadata *metadata) {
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
    struct pc_bytes name = pc_bytes_str(metadata->text[PC_META_ARCH]);
    for (size_t i = 0; i < PC_COUNT(known); i++)
        if (pc_bytes_starts(name, known[i].prefix))
            return known[i].arch;
    return pc_bytes_starts(name, "i") && pc_bytes_ends(name, "86") ? PC_ARCH_X86 : PC_ARCH_UNKNOWN;
}
