#include "core/symbols/host.h"

#include "core/base/file.h"
#include "core/symbols/elf.h"

#include <sys/utsname.h>

bool pc_host_made(const struct pc_facts *facts) {
    const char *name = facts->text[PC_FACT_HOSTNAME];
    const char *release = facts->text[PC_FACT_KERNEL];
    struct utsname host;
    return name && release && uname(&host) == 0 && strcmp(name, host.nodename) == 0 &&
           strcmp(release, host.release) == 0;
}

const char *pc_host_kernel_build_id(struct pc_arena *arena) {
    struct pc_buffer notes = {.arena = arena};
    if (!pc_file_read_all("/sys/kernel/notes", &notes))
        return "";
    return pc_elf_notes_build_id(arena, pc_buffer_view(&notes), PC_HOST_BIG_ENDIAN);
}

#ifdef __linux__
#include <link.h>
#include <sys/auxv.h>

struct pc_bytes pc_host_vdso(void) {
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR); // NOLINT(performance-no-int-to-ptr)
    if (!header)
        return pc_bytes_str("");
    return pc_bytes_of(header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize);
}
#else
struct pc_bytes pc_host_vdso(void) {
    return pc_bytes_str("");
}
#endif
