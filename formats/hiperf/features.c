#include "formats/hiperf/features.h"

#include "core/base/text.h"
#include "core/os/system.h"
#include "formats/perfdata/read/features.h"

/* ---- Symbols ---- */

bool pc_hiperf_is_script(struct pc_bytes path) {
    return pc_module_kind_of_path(path) == PC_MODULE_SCRIPT;
}

bool pc_hiperf_is_merged_library(struct pc_bytes path) {
    return pc_bytes_ends(path, ".so") && pc_text_contains(path, "libadlt");
}

/** A name's size counts its NUL. One without that, or with text after it, has been damaged. */
static bool is_whole_name(struct pc_bytes stored) {
    size_t length = pc_bytes_until_nul(stored).size;
    return stored.size && (length + 1 >= stored.size || stored.data[stored.size - 2] == 0);
}

bool pc_hiperf_take_file(struct pc_arena *arena, struct pc_cursor *c, struct pc_hiperf_file *out) {
    enum { SMALLEST_SYMBOL_BYTES = 16 };
    if (c->left >= 4 && pc_load_le32(c->pos) == 0) // Even an empty path has its NUL.
        pc_cursor_fail(c);
    out->path = pc_take_string(c);
    out->type = pc_cursor_u32(c);
    out->text_vaddr = pc_cursor_u64(c);
    out->text_offset = pc_cursor_u64(c);
    out->build_id = pc_take_string(c);
    out->symbol_count = pc_cursor_u32(c);
    if (out->symbol_count > c->left / SMALLEST_SYMBOL_BYTES)
        pc_cursor_fail(c);
    out->symbols = c->failed ? NULL : pc_arena_array(arena, out->symbol_count, sizeof *out->symbols);
    for (size_t i = 0; out->symbols && i < out->symbol_count; i++) {
        out->symbols[i].address = pc_cursor_u64(c);
        out->symbols[i].size = pc_cursor_u32(c);
        struct pc_bytes stored = pc_cursor_bytes(c, pc_cursor_u32(c));
        if (!is_whole_name(stored))
            pc_cursor_fail(c);
        bool is_terminated = stored.size && stored.data[stored.size - 1] == 0;
        out->symbols[i].name =
            is_terminated ? (const char *)stored.data : pc_arena_text(arena, stored.data, stored.size);
    }
    return out->symbols && !c->failed;
}

static const char *build_id_of(struct pc_arena *arena, struct pc_bytes text) {
    char *id =
        text.size && text.size <= PC_BUILD_ID_MAX_DIGITS ? pc_arena_copy(arena, text.data, text.size) : NULL;
    for (size_t i = 0; id && i < text.size; i++) {
        uint64_t digit = 0;
        if (!pc_text_number(pc_bytes_of(id + i, 1), 16, &digit))
            return NULL;
        id[i] = "0123456789abcdef"[digit];
    }
    return id;
}

/** The numbering of the types changed with OpenHarmony 4.1, so hiperf itself goes by the path
 *  (SymbolsFile::CreateSymbolsFile and LoadSymbolsFromSaved in its symbols_file.cpp). */
static void choose_rule(const struct pc_hiperf_file *entry, struct pc_stored_file *file) {
    enum { HAP = 6, V8 = 8, ARKWEB_V8 = 9 };
    struct pc_bytes path = entry->path;
    if (pc_bytes_is(path, "[kernel.kallsyms]")) {
        file->kind = PC_MODULE_KERNEL;
        file->rule = PC_SYMBOLS_BY_ADDRESS;
    } else if (pc_bytes_is(path, "sysmgr.elf") || pc_bytes_is(path, "/lib/libdh-linux.so") ||
               pc_bytes_starts(path, "/liblinux/")) {
        file->rule = PC_SYMBOLS_BY_ADDRESS;
    } else if (pc_bytes_ends(path, ".ko")) {
        file->kind = PC_MODULE_KERNEL_MODULE;
        file->rule = PC_SYMBOLS_BY_MAP_OFFSET;
    } else if (pc_hiperf_is_script(path) &&
               (entry->type == HAP || entry->type == V8 || entry->type == ARKWEB_V8)) {
        file->kind = PC_MODULE_SCRIPT;
        file->rule = PC_SYMBOLS_BY_EXACT_ADDRESS;
    } else {
        file->bias = entry->text_vaddr - entry->text_offset;
    }
}

static void store_file(struct pc_recording *recording, const struct pc_hiperf_file *entry) {
    struct pc_stored_file *file = pc_recording_file(recording, entry->path);
    if (!file || file->has_symbols)
        return;
    file->has_symbols = true;
    file->build_id = build_id_of(&recording->arena, entry->build_id);
    file->symbols.at = entry->symbols; // It never grows.
    file->symbols.count = file->symbols.capacity = entry->symbol_count;
    choose_rule(entry, file);
}

/** Damage that breaks an entry may have begun in the one before, so that is kept only once this is known. */
static bool read_files(struct pc_perfdata_reader *reader, const struct pc_feature_section *feature) {
    struct pc_recording *recording = &reader->recording;
    struct pc_cursor c = pc_cursor_over(feature->data, false);
    struct pc_hiperf_file previous = {0};
    struct pc_bytes previous_bytes = {0};
    const uint32_t count = pc_cursor_u32(&c);
    if (c.failed)
        return false;
    pc_perfdata_keep(reader, feature, pc_bytes_first(feature->data, sizeof count));
    for (uint64_t i = 0; i <= count; i++) { // One more round stores the last entry.
        const struct pc_cursor start = c;
        struct pc_hiperf_file entry = {0};
        if (i < count && !pc_hiperf_take_file(&recording->arena, &c, &entry)) {
            pc_perfdata_recount(reader, feature, 0, i ? (uint32_t)i - 1 : 0);
            return false;
        }
        store_file(recording, &previous);
        pc_perfdata_keep(reader, feature, previous_bytes);
        previous = entry;
        previous_bytes = pc_cursor_since(&c, start);
    }
    return true;
}

/* ---- The rest ---- */

static int take_number(struct pc_bytes *text, char separator) {
    uint64_t number = 0;
    *text = pc_text_trim(*text);
    return pc_text_number(pc_text_split(text, separator), 10, &number) && number < 10000 ? (int)number : 0;
}

/** Parses a time such as "Thu Dec  7 08:48:53 2023", or returns 0. hiperf writes the device's local time with
 *  ctime_r() and no zone (AddRecordTimeFeature in its subcommand_record.cpp), so it is read as UTC. */
static uint64_t parse_time(struct pc_bytes text) {
    static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
    pc_text_split(&text, ' '); // The day of the week.
    struct pc_bytes month = pc_text_split(&text, ' ');
    struct tm calendar = {0};
    while (calendar.tm_mon < 12 &&
           !pc_bytes_equal(month, pc_bytes_of(months + (size_t)3 * (size_t)calendar.tm_mon, 3)))
        calendar.tm_mon++;
    calendar.tm_mday = take_number(&text, ' ');
    calendar.tm_hour = take_number(&text, ':');
    calendar.tm_min = take_number(&text, ':');
    calendar.tm_sec = take_number(&text, ' ');
    int year = take_number(&text, ' ');
    calendar.tm_year = year - 1900;
    if (calendar.tm_mon == 12 || calendar.tm_mday == 0 || year < 1970 || year > 2200)
        return 0;
    int64_t seconds = pc_os_from_calendar(calendar);
    return seconds > 0 ? (uint64_t)seconds * 1000000000 : 0;
}

static bool read_text(struct pc_perfdata_reader *reader, const struct pc_feature_section *feature,
                      struct pc_hiperf_features *out) {
    struct pc_recording *recording = &reader->recording;
    struct pc_cursor c = pc_cursor_over(feature->data, false);
    struct pc_bytes text = pc_text_trim(pc_take_string(&c));
    uint64_t pid = 0;
    if (feature->bit == PC_FEATURE_WORKLOAD)
        pc_metadata_set(&recording->arena, &recording->metadata, PC_META_APP, text);
    else if (feature->bit == PC_FEATURE_RECORD_TIME)
        recording->metadata.wall_start_ns = parse_time(text);
    else if (pc_text_number(text, 10, &pid) && pid <= INT32_MAX) // Else it lists the added counters.
        out->devhost_pid = (int32_t)pid;
    return !c.failed;
}

static void read_command(struct pc_recording *recording) {
    struct pc_metadata *metadata = &recording->metadata;
    for (struct pc_bytes words = pc_bytes_str(metadata->text[PC_META_COMMAND]); words.size;) {
        struct pc_bytes word = pc_text_split(&words, ' ');
        metadata->system_wide |= pc_bytes_is(word, "-a");
        // hiperf takes RECORD_TIME when it creates the file, which is usually before it starts. With these
        // options it
        // is afterwards (PostProcessRecordFile and PreOutputRecordFile in its subcommand_record.cpp).
        if ((pc_bytes_is(word, "--delay-unwind") || pc_bytes_is(word, "--backtrack")) &&
            metadata->wall_start_ns) {
            metadata->wall_end_ns = metadata->wall_start_ns;
            metadata->wall_start_ns = 0;
        }
        if (pc_bytes_is(word, "--app"))
            pc_metadata_set(&recording->arena, &recording->metadata, PC_META_APP, pc_text_split(&words, ' '));
    }
}

static const char *built_in_name(const struct pc_wire_attr *attr) {
    static const char *const hardware[] = {"hw-cpu-cycles",
                                           "hw-instructions",
                                           "hw-cache-references",
                                           "hw-cache-misses",
                                           "hw-branch-instructions",
                                           "hw-branch-misses",
                                           "hw-bus-cycles",
                                           "hw-stalled-cycles-frontend",
                                           "hw-stalled-cycles-backend",
                                           "hw-ref-cpu-cycles"};
    static const char *const software[] = {
        "sw-cpu-clock",        "sw-task-clock",      "sw-page-faults",     "sw-context-switches",
        "sw-cpu-migrations",   "sw-page-faults-min", "sw-page-faults-maj", "sw-alignment-faults",
        "sw-emulation-faults", "sw-dummy",           "sw-bpf-output"};
    if (attr->type == PC_ATTR_HARDWARE && attr->config < PC_COUNT(hardware))
        return hardware[attr->config];
    return attr->type == PC_ATTR_SOFTWARE && attr->config < PC_COUNT(software) ? software[attr->config]
                                                                               : "unknown";
}

void pc_hiperf_read_features(struct pc_perfdata_reader *reader, struct pc_hiperf_features *out) {
    struct pc_container *container = reader->container;
    for (size_t i = 0; i < container->features.count; i++) {
        const struct pc_feature_section *feature = &container->features.at[i];
        bool sound = true;
        if (feature->bit == PC_FEATURE_FILES_SYMBOL)
            sound = read_files(reader, feature);
        else if (feature->bit == PC_FEATURE_CPU_OFF)
            reader->recording.metadata.offcpu = PC_OFFCPU_UNTIL_NEXT_SAMPLE;
        else if (pc_hiperf_is_unistack(feature))
            sound = pc_stack_table_read(&out->stack_table, reader, feature);
        else if (feature->bit >= PC_FEATURE_WORKLOAD && feature->bit <= PC_FEATURE_ADD_COUNTER)
            sound = read_text(reader, feature, out);
        else
            pc_perfdata_read_feature(reader, feature);
        if (!sound)
            pc_perfdata_feature_is_broken(reader, feature);
    }
    read_command(&reader->recording);
    out->is_hongmeng =
        pc_text_contains(pc_bytes_str(reader->recording.metadata.text[PC_META_KERNEL]), "HongMeng");
    for (size_t i = 0; i < container->attrs.count; i++) {
        const char *described = i < reader->described_names.count ? reader->described_names.at[i] : NULL;
        container->attrs.at[i].name = described ? described : built_in_name(&container->attrs.at[i]);
    }
    pc_perfdata_publish_attrs(reader);
}
