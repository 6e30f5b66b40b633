#include "formats/perfdata/read/features.h"

#include "formats/perfdata/carried_metadata.h"
#include "formats/perfdata/names.h"

#include <inttypes.h>

size_t pc_perfdata_keep(struct pc_perfdata_reader *reader, const struct pc_feature_section *feature,
                        struct pc_bytes bytes) {
    struct pc_buffer *kept = &reader->sound_parts[feature->bit];
    const size_t place = kept->size;
    kept->arena = &reader->arena;
    if (reader->job->plan.verbatim)
        pc_buffer_bytes(kept, bytes);
    return place;
}

void pc_perfdata_recount(struct pc_perfdata_reader *reader, const struct pc_feature_section *feature,
                         size_t place, uint32_t count) {
    struct pc_buffer *kept = &reader->sound_parts[feature->bit];
    if (kept->size >= place + sizeof count)
        pc_store_le32(kept->data + place, count);
}

static void read_build_ids(struct pc_perfdata_reader *reader, const struct pc_feature_section *feature,
                           struct pc_cursor *c) {
    struct pc_buffer *hex = &reader->chain;
    while (c->left) {
        const struct pc_cursor start = *c;
        struct pc_build_id_entry entry = pc_take_build_id(c);
        pc_perfdata_keep(reader, feature, pc_cursor_since(c, start));
        if (entry.kernel && pc_module_kind_of_path(entry.path) == PC_MODULE_KERNEL)
            entry.path = pc_bytes_str("[kernel.kallsyms]");
        struct pc_stored_file *file =
            c->failed || entry.id.size == 0 ? NULL : pc_recording_file(&reader->recording, entry.path);
        hex->size = 0;
        pc_buffer_hex(hex, entry.id);
        if (file)
            file->build_id = pc_arena_text(&reader->recording.arena, hex->data, hex->size);
    }
}

static void read_command(struct pc_perfdata_reader *reader, struct pc_cursor *c) {
    struct pc_buffer *line = &reader->chain;
    line->size = 0;
    // hiperf writes one string, and the others a list (AddCommandLineFeature in its subcommand_record.cpp).
    for (uint32_t words = reader->container->dialect == PC_DIALECT_HIPERF ? 1 : pc_cursor_u32(c);
         words && !c->failed; words--) {
        pc_buffer_str(line, line->size ? " " : "");
        pc_buffer_bytes(line, pc_take_string(c));
    }
    pc_metadata_set(&reader->recording.arena, &reader->recording.metadata, PC_META_COMMAND,
                    pc_buffer_view(line));
}

static void read_event_descriptions(struct pc_perfdata_reader *reader, struct pc_cursor *c) {
    uint32_t count = pc_cursor_u32(c);
    uint32_t attr_bytes = pc_cursor_u32(c);
    struct pc_cursor trial = *c;
    for (uint32_t i = 0; i < count && !trial.failed; i++)
        pc_take_event_description(&trial, attr_bytes);
    reader->described_names.count = 0;
    for (uint32_t i = 0; i < count && pc_ok(reader->job->ctx); i++) {
        struct pc_event_description event = pc_take_event_description(c, attr_bytes);
        if (c->failed)
            return;
        const char *name =
            event.name.size ? pc_arena_text(&reader->arena, event.name.data, event.name.size) : NULL;
        PC_VEC_PUSH(&reader->arena, &reader->described_names, name);
        // The ids in a broken feature may be wrong, and would give samples to the wrong event.
        if (trial.failed || i >= reader->container->attrs.count)
            continue;
        for (struct pc_cursor ids = pc_container_cursor(reader->container, event.ids); ids.left;)
            pc_container_add_id(reader->container, i, pc_cursor_u64(&ids));
    }
}

static void read_clock_data(struct pc_perfdata_reader *reader, struct pc_cursor *c) {
    pc_cursor_u64(c); // The version and the clock.
    uint64_t wall_ns = pc_cursor_u64(c);
    uint64_t clock_ns = pc_cursor_u64(c);
    if (!c->failed) {
        reader->recording.wall_reference_ns = wall_ns;
        reader->recording.clock_reference_ns = clock_ns;
    }
}

static enum pc_metadata_key key_of_string_feature(uint32_t bit) {
    switch (bit) {
    case PC_FEATURE_HOSTNAME:
        return PC_META_HOSTNAME;
    case PC_FEATURE_OSRELEASE:
        return PC_META_KERNEL;

    case PC_FEATURE_ARCH:
        return PC_META_ARCH;
    case PC_FEATURE_CPUDESC:
        return PC_META_CPU;
    default:
        return PC_META_COUNT;
    }
}

void pc_perfdata_feature_is_broken(struct pc_perfdata_reader *reader,
                                   const struct pc_feature_section *feature) {
    for (size_t i = 0; i < reader->container->features.count; i++)
        reader->container->features.at[i].is_broken |= &reader->container->features.at[i] == feature;
    PC_DAMAGE(reader->container, feature->offset,
              "feature %" PRIu32 " (%s) is broken, and some or all of it is lost", feature->bit,
              pc_feature_name(reader->container->dialect, feature->bit));
}

void pc_perfdata_read_feature(struct pc_perfdata_reader *reader, const struct pc_feature_section *feature) {
    if (feature->data.size == 0)
        return;
    struct pc_metadata *metadata = &reader->recording.metadata;
    struct pc_cursor c = pc_container_cursor(reader->container, feature->data);
    const char *name = pc_feature_name(reader->container->dialect, feature->bit);
    switch (feature->bit) {
    case PC_FEATURE_TRACING_DATA:
        c.failed = !pc_tracing_add(&reader->arena, &reader->tracing, feature->data);
        break;
    case PC_FEATURE_BUILD_ID:
        read_build_ids(reader, feature, &c);
        break;
    case PC_FEATURE_NRCPUS: { // Those available, then those online; hiperf leaves the first 0.
        uint32_t available = pc_cursor_u32(&c);
        uint32_t online = pc_cursor_u32(&c);
        metadata->cpu_count = PC_MAX(available, online);
        break;
    }
    case PC_FEATURE_TOTAL_MEM:
        metadata->memory_kib = pc_cursor_u64(&c);
        break;
    case PC_FEATURE_CMDLINE:
        read_command(reader, &c);
        break;
    case PC_FEATURE_EVENT_DESC:
        read_event_descriptions(reader, &c);
        break;
    case PC_FEATURE_VERSION: {
        struct pc_bytes version = pc_take_string(&c);
        if (!pc_read_carried_metadata(&reader->recording.arena, metadata, version))
            pc_metadata_set(&reader->recording.arena, metadata, PC_META_RECORDER_VERSION, version);
        break;
    }
    case PC_FEATURE_CLOCK_DATA:
        read_clock_data(reader, &c);
        break;
    default:
        if (key_of_string_feature(feature->bit) != PC_META_COUNT)
            pc_metadata_set(&reader->recording.arena, metadata, key_of_string_feature(feature->bit),
                            pc_take_string(&c));
        else if (!*name && !reader->job->plan.verbatim)
            pc_report_note(reader->job->report, PC_NOTE_OMITTED, "features", 1, "unknown features");
        else if (reader->job->plan.translates)
            pc_report_note(reader->job->report, PC_NOTE_OMITTED, "features", 1,
                           "features that only the recorder's own tools use, such as the CPUs' topology");
    }
    if (c.failed)
        pc_perfdata_feature_is_broken(reader, feature);
}
