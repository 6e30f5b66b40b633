#include "formats/perfdata/write/metadata.h"

#include "core/base/text.h"
#include "formats/perfdata/write/encode.h"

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

void pc_write_note_other_metadata(const struct pc_perfdata_writer *w, unsigned also_held) {
    const struct pc_metadata *metadata = pc_written_metadata(w);
    unsigned held = also_held | PC_META_BIT(PC_META_HOSTNAME) | PC_META_BIT(PC_META_ARCH) |
                    PC_META_BIT(PC_META_CPU) | PC_META_BIT(PC_META_RECORDER) | PC_META_BIT(PC_META_CLOCK);
    struct pc_buffer what = {.arena = w->file.arena};
    uint64_t count = 0;
    for (enum pc_metadata_key key = 0; key < PC_META_COUNT; key++) {
        if (metadata->text[key] && !(held & PC_META_BIT(key)))
            pc_buffer_printf(&what, "%s%s", count++ ? ", " : "facts (", pc_metadata_name(key));
    }
    pc_buffer_char(&what, ')');
    pc_write_note(w, PC_NOTE_OMITTED, count, pc_buffer_cstr(&what));
    pc_write_note(w, PC_NOTE_OMITTED, metadata->other.count, "entries of meta info");
}

uint64_t pc_write_wall_end_s(const struct pc_perfdata_writer *w) {
    const struct pc_input_info *input = &w->job->profile->inputs.at[0];
    if (input->metadata.wall_end_ns)
        return input->metadata.wall_end_ns / NS_PER_S;
    uint64_t start = pc_input_wall_start_ns(input);
    return start ? pc_saturating_add(start, pc_input_duration_ns(input)) / NS_PER_S : 0;
}

struct pc_build_id pc_written_build_id(const struct pc_perfdata_writer *w,
                                       const struct pc_placed_file *file) {
    struct pc_bytes hex = pc_profile_text(w->job->profile, file->build_id);
    struct pc_build_id id = {.size = (uint8_t)PC_MIN(hex.size / 2, PC_BUILD_ID_BYTES)};
    for (size_t i = 0; i < id.size; i++) {
        uint64_t byte = 0;
        if (!pc_text_number(pc_bytes_of(hex.data + 2 * i, 2), 16, &byte))
            return (struct pc_build_id){0}; // pprof allows any text.
        id.bytes[i] = (uint8_t)byte;
    }
    return id;
}

void pc_write_build_ids(struct pc_perfdata_writer *w, bool with_sizes) {
    const struct pc_placed_files *files = pc_written_files(w);
    struct pc_buffer *out = NULL;
    for (size_t i = 1; i < files->rows.count; i++) {
        const struct pc_placed_file *file = &files->rows.at[i];
        struct pc_build_id id = pc_written_build_id(w, file);
        if (id.size == 0)
            continue;
        if (!out)
            out = pc_perfile_feature(&w->file, PC_FEATURE_BUILD_ID);
        unsigned mode = file->space == PC_SPACE_USER ? PC_MISC_USER : PC_MISC_KERNEL;
        size_t start =
            pc_write_record(out, PC_RECORD_BUILD_ID, mode | (with_sizes ? PC_MISC_BUILD_ID_SIZE : 0));
        pc_buffer_le32(out, UINT32_MAX); // The host, not a guest.
        pc_buffer_add(out, id.bytes, sizeof id.bytes);
        pc_buffer_le32(out, with_sizes ? id.size : 0);
        size_t path = out->size;
        pc_write_cstring(out, pc_bytes_str(file->path));
        pc_write_padding(out, path, BUILD_ID_PATH_ALIGNMENT);
        pc_write_record_size(out, start);
    }
}
