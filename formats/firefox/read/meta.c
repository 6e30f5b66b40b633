#include "formats/firefox/read/meta.h"

static void set_text(struct pc_json_document *document, enum pc_metadata_key key, struct pc_bytes text) {
    struct pc_metadata *metadata = &pc_job_input(document->feed->job)->metadata;
    if (!metadata->text[key])
        pc_metadata_set(&document->profile->arena, metadata, key, text);
}

/** The entries of the information panel. They mean something only in a file of our own. */
struct extra {
    size_t sections;
    uint32_t event, texts[PC_META_COUNT]; // Strings of the profile.
};

static void load_entry(struct pc_json_document *document, struct extra *extra) {
    uint32_t *place = NULL, value = 0;
    PC_JSON_MEMBERS (document) {
        if (pc_json_key_is(document, "value") && document->json.text.size <= document->ctx->limits.name_bytes)
            value = pc_json_profile_string(document);
        if (!pc_json_key_is(document, "label"))
            continue;
        place = pc_json_is_text(document, "event") ? &extra->event : NULL;
        for (enum pc_metadata_key key = 0; key < PC_META_COUNT; key++)
            place = pc_json_is_text(document, pc_metadata_name(key)) ? &extra->texts[key] : place;
    }
    if (place)
        *place = value;
}

static void load_section(struct pc_json_document *document, struct extra *extra) {
    extra->sections++;
    PC_JSON_MEMBERS (document) {
        if (!pc_json_key_is(document, "entries"))
            continue;
        PC_JSON_ITEMS (document)
            load_entry(document, extra);
    }
}

static void load_machine_member(struct pc_json_document *document) {
    static const char *const keys[PC_META_COUNT] = {
        [PC_META_DEVICE] = "device",
        [PC_META_OS_VERSION] = "oscpu",
        [PC_META_ARCH] = "abi",
        [PC_META_CPU] = "CPUName",
    };
    for (enum pc_metadata_key key = 0; key < PC_META_COUNT; key++)
        if (keys[key] && pc_json_key_is(document, keys[key]) && document->json.token == PC_JSON_STRING)
            set_text(document, key, document->json.text);
    if (pc_json_key_is(document, "logicalCPUs"))
        pc_job_input(document->feed->job)->metadata.cpu_count = pc_json_line(pc_json_integer(document, 0));
}

/** A merge has a section for each of its recordings, and nothing that holds for all. */
static void take_extra(struct pc_json_document *document, const struct extra *extra) {
    struct pc_metadata *metadata = &pc_job_input(document->feed->job)->metadata;
    for (enum pc_metadata_key key = 0; key < PC_META_COUNT; key++) {
        metadata->text[key] = NULL;
        if (extra->sections == 1)
            set_text(document, key, pc_profile_text(document->profile, extra->texts[key]));
    }
}

void pc_firefox_load_meta(struct pc_json_document *document, struct pc_firefox_content *content,
                          struct pc_firefox_process *process) {
    struct extra extra = {0};
    PC_JSON_MEMBERS (document) {
        if (pc_json_key_is(document, "interval")) {
            process->interval_ns = pc_json_integer(document, 6);
        } else if (pc_json_key_is(document, "startTime")) {
            process->start_ns = pc_json_integer(document, 6);
        } else if (!content) {
            continue;
        } else if (pc_json_key_is(document, "importedFrom")) {
            content->is_own = pc_json_is_text(document, "perfconv");
        } else if (pc_json_key_is(document, "presymbolicated")) {
            content->is_presymbolicated = document->json.token == PC_JSON_TRUE;
        } else if (pc_json_key_is(document, "extra")) {
            PC_JSON_ITEMS (document)
                load_section(document, &extra);
        } else {
            load_machine_member(document);
        }
    }
    if (!content)
        return;
    content->has_meta = pc_json_is_closed(document);
    content->main_event = extra.event;
    if (content->is_own)
        take_extra(document, &extra);
}
