#include "core/symbols/locate/host.h"

#include "core/io/file.h"
#include "core/symbols/binary/elf.h"

bool pc_host_made(const struct pc_metadata *metadata) {
    const char *name = metadata->text[PC_META_HOSTNAME];
    const char *release = metadata->text[PC_META_KERNEL];
    return name && release && pc_os_is_host(name, release);
}

const char *pc_host_kernel_build_id(struct pc_arena *arena) {
    struct pc_buffer notes = {.arena = arena};
    if (!pc_file_read_all("/sys/kernel/notes", &notes))
        return "";
    return pc_elf_notes_build_id(arena, pc_buffer_view(&notes), PC_HOST_BIG_ENDIAN);
}

struct pc_bytes pc_host_vdso(void) {
    size_t size = 0;
    const void *image = pc_os_vdso(&size);
    return image ? pc_bytes_of(image, size) : pc_bytes_str("");
}
