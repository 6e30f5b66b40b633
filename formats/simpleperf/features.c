#include "formats/simpleperf/features.h"

#include "core/base/text.h"
#include "core/io/protobuf.h"
#include "formats/perfdata/read/features.h"
#include "proto/simpleperf_file.pb-c.h"

#include <inttypes.h>

/* ---- Symbols ---- */

static bool parse_file(struct pc_arena *arena, struct pc_cursor c, struct pc_simpleperf_file *out) {
    enum { SMALLEST_SYMBOL_BYTES = 13 };
    out->path = pc_cursor_cstring(&c);
    out->type = pc_cursor_u32(&c);
    out->min_vaddr = pc_cursor_u64(&c);
    out->symbol_count = pc_cursor_u32(&c);
    if (out->symbol_count > c.left / SMALLEST_SYMBOL_BYTES)
        return false;
    out->symbols = pc_arena_array(arena, out->symbol_count, sizeof *out->symbols);
    for (size_t i = 0; out->symbols && i < out->symbol_count; i++) {
        out->symbols[i].address = pc_cursor_u64(&c);
        out->symbols[i].size = pc_cursor_u32(&c);
        out->symbols[i].name = (const char *)pc_cursor_cstring(&c).data;
    }
    if (out->type != PC_SIMPLEPERF_DEX && c.left >= 8) // Since 2019.
        out->offset = pc_cursor_u64(&c);
    if (out->type == PC_SIMPLEPERF_DEX && c.left) // Where the dex files lie in their container.
        pc_cursor_array(&c, pc_cursor_u32(&c), 8);
    return out->symbols && !c.failed && c.left == 0;
}

/** simpleperf's names are C strings, so a NUL in one is damage. */
static bool has_whole_names(const Pc__Simpleperf__File *file) {
    for (size_t i = 0; i < file->n_symbol; i++) {
        struct pc_bytes name = pc_bytes_of(file->symbol[i]->name.data, file->symbol[i]->name.len);
        if (pc_bytes_until_nul(name).size != name.size)
            return false;
    }
    return true;
}

static bool parse_file2(struct pc_arena *arena, struct pc_cursor c, struct pc_simpleperf_file *out) {
    struct pc_arena scratch = {.ctx = arena->ctx};
    const Pc__Simpleperf__File *file =
        pc_protobuf_unpack(&scratch, &pc__simpleperf__file__descriptor, pc_bytes_of(c.pos, c.left));
    out->symbols =
        file && has_whole_names(file) ? pc_arena_array(arena, file->n_symbol, sizeof *out->symbols) : NULL;
    if (out->symbols) {
        const Pc__Simpleperf__Placement *placement =
            file->type == PC_SIMPLEPERF_ELF ? file->elf : file->kernel_module;
        out->path = pc_bytes_str(pc_arena_text(arena, file->path.data, file->path.len));
        out->type = file->type;
        out->min_vaddr = file->min_vaddr;
        out->offset = placement ? placement->offset : 0;
        out->symbol_count = file->n_symbol;
        for (size_t i = 0; i < file->n_symbol; i++) {
            const Pc__Simpleperf__Symbol *symbol = file->symbol[i];
            out->symbols[i] =
                (struct pc_symbol){.address = symbol->vaddr,
                                   .size = symbol->length,
                                   .name = pc_arena_text(arena, symbol->name.data, symbol->name.len)};
        }
    }
    pc_arena_release(&scratch);
    return out->symbols != NULL;
}

bool pc_simpleperf_take_file(struct pc_arena *arena, struct pc_cursor *c, uint32_t feature_bit,
                             struct pc_simpleperf_file *out) {
    *out = (struct pc_simpleperf_file){.offset = PC_SIMPLEPERF_NO_OFFSET};
    struct pc_cursor entry = pc_cursor_sub(c, pc_cursor_u32(c));
    return entry.left && (feature_bit == PC_FEATURE_FILE ? parse_file : parse_file2)(arena, entry, out);
}

/** The rules are those of IpToVaddrInFile, which each kind of Dso has in simpleperf's dso.cpp. */
static void store_file(struct pc_recording *recording, const struct pc_simpleperf_file *entry) {
    struct pc_stored_file *file = pc_recording_file(recording, entry->path);
    if (!file || file->symbols.count)
        return;
    bool has_offset = entry->offset != PC_SIMPLEPERF_NO_OFFSET;
    file->has_symbols = true;
    file->rule = PC_SYMBOLS_BY_ADDRESS;
    if (entry->type == PC_SIMPLEPERF_ELF || entry->type == PC_SIMPLEPERF_KERNEL_MODULE) {
        file->kind = entry->type == PC_SIMPLEPERF_ELF ? PC_MODULE_NATIVE : PC_MODULE_KERNEL_MODULE;
        file->rule = entry->type == PC_SIMPLEPERF_ELF && has_offset ? PC_SYMBOLS_BY_FILE_OFFSET
                                                                    : PC_SYMBOLS_BY_MAP_OFFSET;
        file->bias = entry->min_vaddr - (has_offset ? entry->offset : 0);
    } else if (entry->type == PC_SIMPLEPERF_DEX) {
        file->kind = PC_MODULE_DEX;
        file->rule = PC_SYMBOLS_BY_FILE_OFFSET;
    } else if (entry->type == PC_SIMPLEPERF_KERNEL || entry->type == PC_SIMPLEPERF_SYMBOL_MAP) {
        file->kind = entry->type == PC_SIMPLEPERF_KERNEL ? PC_MODULE_KERNEL : PC_MODULE_JIT;
    }
    file->symbols.at = entry->symbols; // It never grows.
    file->symbols.count = file->symbols.capacity = entry->symbol_count;
}

/** Damage that breaks an entry may have begun in the one before, so that is kept only once this is known. */
static bool read_files(struct pc_perfdata_reader *reader, const struct pc_feature_section *feature) {
    bool sound = true;
    struct pc_simpleperf_file previous = {0}, entry;
    struct pc_bytes previous_bytes = {0};
    for (struct pc_cursor c = pc_cursor_over(feature->data, false); c.left && pc_ok(reader->job->ctx);) {
        const struct pc_cursor start = c;
        if (pc_simpleperf_take_file(&reader->recording.arena, &c, feature->bit, &entry)) {
            store_file(&reader->recording, &previous);
            pc_perfdata_keep(reader, feature, previous_bytes);
            previous = entry;
            previous_bytes = pc_cursor_since(&c, start);
        } else {
            previous = (struct pc_simpleperf_file){0};
            previous_bytes.size = 0;
            sound = false;
        }
    }
    store_file(&reader->recording, &previous);
    pc_perfdata_keep(reader, feature, previous_bytes);
    return sound;
}

static bool read_embedded_binaries(struct pc_perfdata_reader *reader, const struct pc_feature_section *list) {
    const struct pc_feature_section *images =
        pc_container_feature(reader->container, PC_FEATURE_DEBUG_UNWIND_FILE);
    const Pc__Simpleperf__EmbeddedFiles *files =
        pc_protobuf_unpack(&reader->arena, &pc__simpleperf__embedded_files__descriptor, list->data);
    struct pc_cursor c = pc_cursor_over(images ? images->data : pc_bytes_str(""), false);
    for (size_t i = 0; files && images && i < files->n_file; i++) {
        struct pc_bytes image = pc_cursor_bytes(&c, files->file[i]->size);
        struct pc_stored_file *file = pc_recording_file(
            &reader->recording, pc_bytes_of(files->file[i]->path.data, files->file[i]->path.len));
        if (file)
            file->image = image;
    }
    return files && !c.failed;
}

/* ---- META_INFO ---- */

static void warn_of_loss(struct pc_perfdata_reader *reader, struct pc_bytes statistics) {
    while (statistics.size) {
        struct pc_bytes value = pc_text_split(&statistics, ',');
        uint64_t count = 0;
        if (pc_bytes_is(pc_text_split(&value, '='), "userspace_lost_samples") &&
            pc_text_number(value, 10, &count) && count)
            pc_report_note(reader->job->report, PC_NOTE_WARNING, "recorder-buffer-full", 0,
                           "simpleperf lost %" PRIu64
                           " samples in its own buffer; record with a larger --user-buffer-size",
                           count);
    }
}

static void read_meta_pair(struct pc_perfdata_reader *reader, struct pc_bytes key, struct pc_bytes value) {
    static const struct {
        const char *key;
        enum pc_metadata_key metadata_key;
    } known[] = {
        {"simpleperf_version", PC_META_RECORDER_VERSION},
        {"product_props", PC_META_DEVICE},
        {"android_version", PC_META_OS_VERSION},
        {"android_sdk_version", PC_META_SDK_VERSION},
        {"android_build_type", PC_META_OS_BUILD_TYPE},
        {"android_build_fingerprint", PC_META_OS_BUILD},
        {"kernel_version", PC_META_KERNEL},
        {"app_package_name", PC_META_APP},
        {"app_version", PC_META_APP_VERSION},
        {"app_versioncode", PC_META_APP_VERSION},
        {"app_type", PC_META_APP_TYPE},
        {"clockid", PC_META_CLOCK},
    };
    struct pc_recording *recording = &reader->recording;
    uint64_t number = 0;
    for (size_t i = 0; i < PC_COUNT(known); i++) {
        if (pc_bytes_is(key, known[i].key)) {
            if (!pc_bytes_is(value, "::")) // The three empty properties of a machine that is no Android.
                pc_metadata_set(&recording->arena, &recording->metadata, known[i].metadata_key, value);
            return;
        }
    }
    if (pc_bytes_is(key, "trace_offcpu"))
        recording->metadata.offcpu =
            pc_bytes_is(value, "true") ? PC_OFFCPU_UNTIL_SWITCH_IN : PC_OFFCPU_NOT_TRACED;
    else if (pc_bytes_is(key, "system_wide_collection"))
        recording->metadata.system_wide = pc_bytes_is(value, "true");
    // It is taken when the recording has ended (RecordCommand::DumpMetaInfoFeature in cmd_record.cpp).
    else if (pc_bytes_is(key, "timestamp") && pc_text_number(value, 10, &number) &&
             number < INT64_MAX / 1000000000)
        recording->metadata.wall_end_ns = number * 1000000000;
    else
        pc_metadata_add_other(&recording->arena, &recording->metadata, key, value);

    if (pc_bytes_is(key, "record_stat"))
        warn_of_loss(reader, value);
    size_t prefix = pc_bytes_starts(value, "0x") ? 2 : 0;
    if (pc_bytes_is(key, "arm64_pac_mask") &&
        pc_text_number(pc_bytes_after(value, prefix), prefix ? 16 : 10, &number))
        recording->pointer_auth_mask = number;
}

static bool read_meta_info(struct pc_perfdata_reader *reader, const struct pc_feature_section *feature,
                           struct pc_bytes *event_type_info) {
    struct pc_cursor c = pc_cursor_over(feature->data, false);
    while (c.left && c.pos[0] && pc_ok(reader->job->ctx)) {
        const struct pc_cursor start = c;
        struct pc_bytes key = pc_cursor_cstring(&c);
        struct pc_bytes value = pc_cursor_cstring(&c);
        pc_perfdata_keep(reader, feature, pc_cursor_since(&c, start));
        if (!c.failed && pc_bytes_is(key, "event_type_info"))
            *event_type_info = value;
        else if (!c.failed)
            read_meta_pair(reader, key, value);
    }
    // simpleperf never pads the list, so after more than a few NULs it has been wiped out.
    return !c.failed && c.left < 8;
}

struct pc_bytes pc_simpleperf_read_features(struct pc_perfdata_reader *reader) {
    struct pc_bytes event_type_info = {0};
    for (size_t i = 0; i < reader->container->features.count; i++) {
        const struct pc_feature_section *feature = &reader->container->features.at[i];
        bool sound = true;
        if (feature->bit == PC_FEATURE_FILE || feature->bit == PC_FEATURE_FILE2)
            sound = read_files(reader, feature);
        else if (feature->bit == PC_FEATURE_META_INFO)
            sound = read_meta_info(reader, feature, &event_type_info);
        else if (feature->bit == PC_FEATURE_DEBUG_UNWIND)
            sound = read_embedded_binaries(reader, feature);
        else if (feature->bit != PC_FEATURE_INIT_MAP && feature->bit != PC_FEATURE_DEBUG_UNWIND_FILE)
            pc_perfdata_read_feature(reader, feature);
        if (!sound)
            pc_perfdata_feature_is_broken(reader, feature);
    }
    return event_type_info;
}
