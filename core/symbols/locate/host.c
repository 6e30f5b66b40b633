#include "core/symbols/locate/host.h"

#include "core/base/text.h"
#include "core/io/file.h"
#include "core/symbols/binary/elf.h"

#define MILLISECOND_NS UINT64_C(1000000)

bool pc_host_made(const struct pc_recording *recording) {
    const char *name = recording ? recording->metadata.text[PC_META_HOSTNAME] : NULL;
    const char *release = recording ? recording->metadata.text[PC_META_KERNEL] : NULL;
    return name && release && pc_os_is_host(name, release);
}

/** The latest time since 1970 at which the file was mapped, by the recording alone; or 0. */
static uint64_t recorded_date(const struct pc_recording *recording, uint64_t time_ns,
                              uint64_t first_sample_ns) {
    const uint64_t second_ns = 1000 * MILLISECOND_NS; // simpleperf and hiperf note whole seconds.
    const struct pc_metadata *metadata = &recording->metadata;
    if (recording->wall_reference_ns)
        return recording->wall_reference_ns + (time_ns ? time_ns - recording->clock_reference_ns : 0) +
               10 * MILLISECOND_NS;
    if (metadata->wall_start_ns && first_sample_ns)
        return metadata->wall_start_ns + (time_ns - PC_MIN(time_ns, first_sample_ns)) + second_ns;
    return metadata->wall_end_ns || metadata->wall_start_ns
               ? PC_MAX(metadata->wall_end_ns, metadata->wall_start_ns) + second_ns
               : 0;
}

/** The same for a recording that has only times since the machine started, as perf's have unless it is run
 * with -k. If the machine has been started again since, the true date is earlier, so a file that is newer
 * than this is still newer than the recording. perf's clock is not adjusted, and drifts from ours by up to
 * 100 parts in a million. */
static uint64_t date_in_this_boot(uint64_t time_ns) {
    const uint64_t uptime_ns = pc_os_monotonic_ns();
    const uint64_t boot_ns = pc_os_wall_ns() - uptime_ns;
    return time_ns ? boot_ns + PC_MIN(time_ns, uptime_ns) + uptime_ns / 10000 + 100 * MILLISECOND_NS : 0;
}

const char *pc_host_doubt(struct pc_context *ctx, const char *path, const struct pc_recording *recording,
                          const struct pc_mapped_file *mapped, uint64_t first_sample_ns) {
    struct pc_os_status status;
    const int fd = pc_file_open(ctx, path, &status);
    if (fd < 0) {
        pc_fail_if_exhausted(ctx, path);
        return "cannot be opened";
    }
    // The number of a removed file is soon given to another, with a new generation. The device is no help: on
    // overlayfs and btrfs, the kernel records another than stat() gives.
    uint32_t generation = 0;
    const bool compares_generations = mapped->inode_generation && pc_os_inode_generation(fd, &generation);
    pc_os_close(fd);
    if (mapped->inode && (status.inode != mapped->inode ||
                          (compares_generations && generation != (uint32_t)mapped->inode_generation)))
        return "is another file than the one that ran";

    const uint64_t time_ns = mapped->time_ns ? mapped->time_ns : first_sample_ns;
    uint64_t date_ns = recorded_date(recording, time_ns, first_sample_ns);
    if (!date_ns && !mapped->inode)
        return "may have been rebuilt: the recording has no build id, inode or date for it";
    date_ns = date_ns ? date_ns : date_in_this_boot(time_ns);
    // `cp -p` writes into a file and restores its date, which only the time of the last change shows. But
    // that time is also set by each hard link, and perf makes one for its build-id cache.
    const uint64_t written_ns = status.links > 1 ? status.modified_ns : status.changed_ns;
    return date_ns && written_ns > date_ns ? "is newer than the recording" : NULL;
}

// The line "NSpid:" has the pid in each namespace, the innermost last.
int32_t pc_host_inner_pid(struct pc_arena *arena, const char *proc, int32_t pid) {
    struct pc_buffer text = {.arena = arena};
    uint64_t inner = 0;
    if (pc_read_small_file(pc_arena_printf(arena, "%s/%d/status", proc, (int)pid), &text)) {
        struct pc_bytes rest =
            pc_bytes_after(pc_buffer_view(&text), pc_text_find(pc_buffer_view(&text), "\nNSpid:"));
        rest = pc_bytes_after(rest, 1);
        for (struct pc_bytes line = pc_text_split(&rest, '\n'); line.size;)
            if (!pc_text_number(pc_text_split(&line, '\t'), 10, &inner))
                inner = 0;
    }
    pc_arena_free(arena, text.data);
    return inner <= INT32_MAX ? (int32_t)inner : 0;
}

const char *pc_host_kernel_build_id(struct pc_arena *arena) {
    struct pc_buffer notes = {.arena = arena};
    if (!pc_read_small_file("/sys/kernel/notes", &notes))
        return "";
    return pc_elf_notes_build_id(arena, pc_buffer_view(&notes), PC_HOST_BIG_ENDIAN);
}

struct pc_bytes pc_host_vdso(void) {
    size_t size = 0;
    const void *image = pc_os_vdso(&size);
    return image ? pc_bytes_of(image, size) : pc_bytes_str("");
}
