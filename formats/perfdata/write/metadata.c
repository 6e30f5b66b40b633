#include "formats/perfdata/write/metadata.h"

#include "core/base/text.h"
#include "formats/perfdata/carried_metadata.h"

enum { NS_PER_S = 1000000000, BUILD_ID_PATH_ALIGNMENT = 64 };

void pc_write_string(const struct pc_perfdata_writer *w, struct pc_buffer *out, struct pc_bytes text) {
    size_t alignment = w->dialect->string_alignment;
    text = pc_bytes_until_nul(text);
    size_t size = (text.size / alignment + 1) * alignment;
    pc_buffer_le32(out, (uint32_t)size);
    pc_buffer_bytes(out, text);
    pc_buffer_fill(out, 0, size - text.size);
}

void pc_write_string_feature(struct pc_perfdata_writer *w, enum pc_feature feature, const char *text) {
    if (text)
        pc_write_string(w, pc_perfile_feature(&w->file, feature), pc_bytes_str(text));
}

void pc_write_command_words(struct pc_perfdata_writer *w) {
    struct pc_bytes command = pc_bytes_str(pc_written_metadata(w)->text[PC_META_COMMAND]);
    uint32_t count = 0;
    for (struct pc_bytes rest = command; rest.size; pc_text_split(&rest, ' '))
        count++;
    if (count == 0)
        return;
    struct pc_buffer *out = pc_perfile_feature(&w->file, PC_FEATURE_CMDLINE);
    pc_buffer_le32(out, count);
    while (command.size)
        pc_write_string(w, out, pc_text_split(&command, ' '));
}

void pc_write_machine(struct pc_perfdata_writer *w) {
    const struct pc_metadata *metadata = pc_written_metadata(w);
    pc_write_string_feature(w, PC_FEATURE_HOSTNAME, metadata->text[PC_META_HOSTNAME]);
    pc_write_string_feature(w, PC_FEATURE_ARCH, metadata->text[PC_META_ARCH]);
    pc_write_string_feature(w, PC_FEATURE_CPUDESC, metadata->text[PC_META_CPU]);
    struct pc_buffer *out = pc_perfile_feature(&w->file, PC_FEATURE_NRCPUS);
    uint32_t cpus = metadata->cpu_count ? metadata->cpu_count : PC_MAX(w->cpu_count, 1);
    pc_buffer_le32(out, cpus); // Available.
    pc_buffer_le32(out, cpus); // Online.
    if (metadata->memory_kib)
        pc_buffer_le64(pc_perfile_feature(&w->file, PC_FEATURE_TOTAL_MEM), metadata->memory_kib);
}

void pc_write_version(struct pc_perfdata_writer *w) {
    static const enum pc_metadata_key carried[] = {
        PC_META_DEVICE,      PC_META_OS_VERSION, PC_META_OS_BUILD,    PC_META_OS_BUILD_TYPE,
        PC_META_SDK_VERSION, PC_META_APP,        PC_META_APP_VERSION, PC_META_APP_TYPE};
    const struct pc_metadata *metadata = pc_written_metadata(w);
    const char *recorder = metadata->text[PC_META_RECORDER];
    const char *version = metadata->text[PC_META_RECORDER_VERSION];
    bool is_own = recorder && strcmp(recorder, w->dialect->name) == 0;
    struct pc_buffer text = {.arena = &w->arena};
    for (size_t i = 0; i < PC_COUNT(carried); i++) {
        if (metadata->text[carried[i]])
            pc_carry_metadata(&text, pc_metadata_name(carried[i]), metadata->text[carried[i]]);
    }
    for (size_t i = 0; i < metadata->other.count; i++)
        pc_carry_metadata(&text, metadata->other.at[i].key, metadata->other.at[i].value);
    if (version && recorder && (text.size || !is_own))
        pc_carry_metadata(&text,
                          is_own ? pc_metadata_name(PC_META_RECORDER_VERSION)
                                 : pc_arena_printf(&w->arena, "%s_version", recorder),
                          version);
    pc_write_string_feature(w, PC_FEATURE_VERSION,
                            text.size ? pc_buffer_cstr(&text)
                            : is_own  ? version
                                      : NULL);
}

uint64_t pc_write_wall_end_s(const struct pc_perfdata_writer *w) {
    const struct pc_input_info *input = &w->job->profile->inputs.at[0];
    uint64_t start = pc_input_wall_start_ns(input);
    return (start ? pc_saturating_add(start, pc_input_duration_ns(input)) : input->metadata.wall_end_ns) /
           NS_PER_S;
}

struct pc_build_id pc_build_id_of(struct pc_bytes hex) {
    struct pc_build_id id = {.size = (uint8_t)PC_MIN(hex.size / 2, PC_BUILD_ID_BYTES)};
    for (size_t i = 0; i < id.size; i++) {
        uint64_t byte = 0;
        if (!pc_text_number(pc_bytes_of(hex.data + 2 * i, 2), 16, &byte))
            return (struct pc_build_id){0}; // pprof allows any text.
        id.bytes[i] = (uint8_t)byte;
    }
    return id;
}

void pc_write_build_id_entry(const struct pc_perfile *file, struct pc_buffer *out, struct pc_build_id id,
                             const char *path, bool in_kernel) {
    enum { FIXED_BYTES = PC_RECORD_HEADER_BYTES + 4 + PC_BUILD_ID_BYTES + 4 };
    // simpleperf fills a short id up with zeros, and has no place for its size (BuildIdRecord in record.cpp).
    bool with_size = file->form.dialect == PC_DIALECT_PERF;
    size_t path_bytes = (strlen(path) / BUILD_ID_PATH_ALIGNMENT + 1) * BUILD_ID_PATH_ALIGNMENT;
    pc_perfile_number(file, out, PC_RECORD_BUILD_ID, 4);
    pc_perfile_number(
        file, out, (in_kernel ? PC_MISC_KERNEL : PC_MISC_USER) | (with_size ? PC_MISC_BUILD_ID_SIZE : 0U), 2);
    pc_perfile_number(file, out, FIXED_BYTES + path_bytes, 2);
    pc_buffer_le32(out, UINT32_MAX); // The host, not a guest.
    pc_buffer_add(out, id.bytes, sizeof id.bytes);
    pc_buffer_le32(out, with_size ? id.size : 0);
    pc_buffer_str(out, path);
    pc_buffer_fill(out, 0, path_bytes - strlen(path));
}

struct pc_buffer pc_write_build_ids(struct pc_perfdata_writer *w) {
    const struct pc_placed_files *files = pc_written_files(w);
    struct pc_buffer entries = {.arena = &w->arena};
    for (size_t i = 1; i < files->rows.count; i++) {
        const struct pc_placed_file *file = &files->rows.at[i];
        struct pc_build_id id = pc_build_id_of(pc_profile_text(w->job->profile, file->build_id));
        if (id.size)
            pc_write_build_id_entry(&w->file, &entries, id, file->path, file->space != PC_SPACE_USER);
    }
    return entries;
}
