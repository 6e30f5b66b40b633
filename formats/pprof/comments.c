#include "formats/pprof/comments.h"

#include "core/base/plural.h"
#include "core/base/text.h"
#include "core/model/command_line.h"
#include "formats/text/names.h"

#include <inttypes.h>

/** Files that users have stored hold this very sentence, so it must not change. */
#define SALVAGED "The recording was damaged; this is what could be saved"
#define UNVERIFIED "Only a checksum told of the damage, so any part may be wrong"
#define RECORDING "#Recording "

enum { MOST_METADATA_COMMENTS = 24, LONGEST_VALUE = 1000 };

static const struct {
    enum pc_metadata_key key;
    const char *label;
} labels[] = {
    {.key = PC_META_DEVICE, .label = "Device: "},           {.key = PC_META_APP, .label = "App: "},
    {.key = PC_META_APP_VERSION, .label = "App version: "}, {.key = PC_META_COMMAND, .label = "Command: "},
    {.key = PC_META_OS_BUILD, .label = "#OS build: "},      {.key = PC_META_HOSTNAME, .label = "#Host: "},
    {.key = PC_META_KERNEL, .label = "#Kernel: "},          {.key = PC_META_ARCH, .label = "#Architecture: "},
};

/** The label within a recording's comment, which is hidden as a whole. */
static const char *inner_label(size_t index) {
    return labels[index].label + (labels[index].label[0] == '#');
}

/* ---- Writing ---- */

struct list {
    struct pc_profile *profile;
    struct pc_arena *arena;
    pc_u32_vec *comments;
    struct pc_map listed;
    struct pc_buffer text;
};

static void add_once(struct list *list, struct pc_bytes text) {
    uint32_t string = pc_profile_own_string(list->profile, text);
    if (!pc_map_get(&list->listed, string, 0) && pc_map_put(list->arena, &list->listed, string, 0, 1))
        PC_VEC_PUSH(list->arena, list->comments, string);
}

static void add_metadata(struct list *list, const struct pc_input_info *input, size_t most) {
    for (size_t i = 0; i < PC_COUNT(labels) && list->comments->count < most; i++) {
        list->text.size = 0;
        pc_buffer_str(&list->text, labels[i].label);
        pc_buffer_bytes(&list->text, pc_bytes_str_first(input->metadata.text[labels[i].key], LONGEST_VALUE));
        if (input->metadata.text[labels[i].key])
            add_once(list, pc_buffer_view(&list->text));
    }
    list->text.size = 0;
    pc_buffer_printf(&list->text, "The recorder lost %" PRIu64 " sample%s", input->samples_lost,
                     pc_plural(input->samples_lost));
    if (input->samples_lost && list->comments->count < most)
        add_once(list, pc_buffer_view(&list->text));
}

static void add_number_line(struct pc_buffer *text, const char *label, uint64_t number) {
    if (number)
        pc_buffer_printf(text, "\n%s%" PRIu64, label, number);
}

static void add_recording(struct list *list, const struct pc_input_info *input) {
    struct pc_buffer *text = &list->text;
    text->size = 0;
    pc_buffer_printf(text, RECORDING "%s\nFormat: %s", input->digest, input->format);
    for (size_t i = 0; i < PC_COUNT(labels); i++) {
        const char *value = input->metadata.text[labels[i].key];
        if (value) {
            pc_buffer_printf(text, "\n%s", inner_label(i));
            pc_line_add_name(text, pc_bytes_str_first(value, LONGEST_VALUE), "", 0);
        }
    }
    add_number_line(text, "Start in ns: ", pc_input_wall_start_ns(input));
    add_number_line(text, "Duration in ns: ", pc_input_duration_ns(input));
    add_number_line(text, "Lost samples: ", input->samples_lost);
    pc_buffer_str(text, input->damaged || input->salvaged ? "\n" SALVAGED : "");
    add_once(list, pc_buffer_view(text));
}

void pc_pprof_make_comments(struct pc_job *job, struct pc_arena *arena, pc_u32_vec *out) {
    struct pc_profile *profile = job->profile;
    struct list list = {.profile = profile, .arena = arena, .comments = out, .text = {.arena = arena}};
    for (size_t i = 0; i < profile->comments.count; i++) {
        uint32_t comment = profile->comments.at[i];
        if (!job->merging || !pc_map_get(&list.listed, comment, 0)) // pprof drops repeats only in a merge.
            PC_VEC_PUSH(arena, out, comment);
        pc_map_put(arena, &list.listed, comment, 0, 1);
    }
    const size_t most = out->count + MOST_METADATA_COMMENTS;
    for (size_t i = 0; i < profile->inputs.count; i++) {
        const struct pc_input_info *input = &profile->inputs.at[i];
        if (strcmp(input->format, "pprof") != 0) // A pprof's metadata came from its comments.
            add_metadata(&list, input, most);
        if (input->damaged || input->salvaged)
            add_once(&list, pc_bytes_str(SALVAGED));
    }
    if (job->report->unverified)
        add_once(&list, pc_bytes_str(UNVERIFIED));
    for (size_t i = 0; i < profile->inputs.count; i++)
        if (profile->inputs.at[i].digest && profile->inputs.at[i].parts.count == 0)
            add_recording(&list, &profile->inputs.at[i]);
}

/* ---- Reading ---- */

static bool take_label(struct pc_bytes *text, const char *label) {
    bool found = pc_bytes_starts(*text, label);
    if (found)
        *text = pc_bytes_after(*text, strlen(label));
    return found;
}

/** A comment with a command line loses the profiled program's arguments, as a recording's metadata does. */
static uint32_t without_arguments(struct pc_profile *profile, struct pc_buffer *text, uint32_t comment) {
    static const char *const command_labels[] = {
        "Command: ",
        "Simpleperf Record Command:\n", // simpleperf's pprof_proto_generator.py
        "perf-command:",                // perf_data_converter's perf_to_profile
    };
    for (size_t i = 0; i < PC_COUNT(command_labels); i++) {
        struct pc_bytes command = pc_profile_text(profile, comment);
        if (take_label(&command, command_labels[i])) {
            text->size = 0;
            pc_buffer_str(text, command_labels[i]);
            pc_buffer_bytes(text, pc_command_without_arguments(command));
            return pc_profile_own_string(profile, pc_buffer_view(text));
        }
    }
    return comment;
}

/** Reads the lines of a recording's comment that follow its id. */
static struct pc_input_info read_recording(struct pc_arena *arena, struct pc_bytes text) {
    struct pc_input_info recording = {.format = "pprof"};
    while (text.size > 0) {
        struct pc_bytes line = pc_text_split(&text, '\n');
        size_t i = 0;
        while (i < PC_COUNT(labels) && !take_label(&line, inner_label(i)))
            i++;
        if (i < PC_COUNT(labels))
            pc_metadata_set(arena, &recording.metadata, labels[i].key, line);
        else if (take_label(&line, "Format: "))
            recording.format = pc_arena_text(arena, line.data, line.size);
        else if (take_label(&line, "Start in ns: "))
            pc_text_number(line, 10, &recording.metadata.wall_start_ns);
        else if (take_label(&line, "Duration in ns: "))
            pc_text_number(line, 10, &recording.metadata.duration_ns);
        else if (take_label(&line, "Lost samples: "))
            pc_text_number(line, 10, &recording.samples_lost);
        else
            recording.salvaged |= pc_bytes_is(line, SALVAGED);
    }
    return recording;
}

/** A file has a device, say, only if all that it was made from agree on one. */
struct agreed {
    struct pc_bytes values[PC_COUNT(labels)];
    bool stated[PC_COUNT(labels)];
};

static void agree(struct agreed *agreed, size_t index, struct pc_bytes value) {
    if (!agreed->stated[index])
        agreed->values[index] = value;
    else if (!pc_bytes_equal(agreed->values[index], value))
        agreed->values[index].size = 0;
    agreed->stated[index] = true;
}

static void note_metadata(struct agreed *agreed, struct pc_arena *arena, struct pc_bytes text) {
    const bool is_recording = take_label(&text, RECORDING);
    struct pc_input_info recording = read_recording(arena, is_recording ? text : pc_bytes_str(""));
    for (size_t i = 0; i < PC_COUNT(labels); i++) {
        struct pc_bytes value = text;
        if (is_recording)
            agree(agreed, i, pc_bytes_str(recording.metadata.text[labels[i].key]));
        else if (take_label(&value, labels[i].label))
            agree(agreed, i, value);
    }
}

void pc_pprof_read_comments(struct pc_job *job, struct pc_arena *arena, pc_u32_vec *comments) {
    struct pc_profile *profile = job->profile;
    struct pc_input_info *input = pc_job_input(job);
    struct pc_buffer scratch = {.arena = arena};
    struct pc_map known = {0}; // What each comment so far was passed on as.
    struct agreed agreed = {0};
    size_t kept = 0;
    for (size_t i = 0; i < comments->count && pc_ok(job->ctx); i++) {
        uint32_t comment = comments->at[i];
        uint32_t passed_on = pc_map_get(&known, comment, 0);
        if (!passed_on) {
            passed_on = job->plan.keeps_arguments ? comment : without_arguments(profile, &scratch, comment);
            pc_map_put(arena, &known, comment, 0, passed_on);
            struct pc_bytes text = pc_profile_text(profile, comment);
            input->salvaged |= pc_bytes_is(text, SALVAGED);
            note_metadata(&agreed, arena, text);
            if (pc_bytes_starts(text, RECORDING))
                comments->at[kept++] = comment;
        }
        PC_VEC_PUSH(&profile->arena, &profile->comments, passed_on);
    }
    comments->count = kept;
    for (size_t i = 0; i < PC_COUNT(labels); i++)
        pc_metadata_set(&profile->arena, &input->metadata, labels[i].key, agreed.values[i]);
}

void pc_pprof_describe_parts(struct pc_job *job, const pc_u32_vec *comments,
                             const struct pc_map *part_by_id) {
    struct pc_profile *profile = job->profile;
    struct pc_input_info *input = pc_job_input(job);
    // Without comments of their own, any of the recordings may be the one that was damaged.
    for (size_t i = 0; comments->count == 0 && i < input->parts.count; i++)
        input->parts.at[i].salvaged = input->salvaged;
    for (size_t i = 0; i < comments->count; i++) {
        struct pc_bytes text = pc_bytes_after(pc_profile_text(profile, comments->at[i]), strlen(RECORDING));
        uint32_t number =
            pc_map_get(part_by_id, pc_profile_own_string(profile, pc_text_split(&text, '\n')), 0);
        if (!number)
            continue;
        struct pc_input_info recording = read_recording(&profile->arena, text);
        struct pc_input_info *part = &input->parts.at[number - 1];
        part->format = recording.format;
        part->metadata = recording.metadata;
        part->samples_lost = recording.samples_lost;
        part->salvaged = recording.salvaged;
    }
}
