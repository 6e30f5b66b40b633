#include "publish.h"

#include "core/base/text.h"
#include "core/io/json.h"
#include "core/io/sink_output.h"
#include "core/io/staging_folder.h"

static void publish_output(struct pc_cli_item *item, struct pc_cli_journal *journal) {
    struct pc_context ctx;
    pc_context_init(&ctx, NULL);
    struct pc_os_status file;
    if (!pc_output_publish(item->output, &ctx)) {
        item->cannot_be_written = pc_cli_is_fault_of_run(item->output->error);
        pc_cli_item_fail(item, ctx.error, NULL);
    } else if (pc_os_status(item->output_path, &file)) {
        struct pc_cli_journal_line line = {.output_size = file.size,
                                           .output_modified_ns = file.modified_ns,
                                           .has_stamp = true,
                                           .stamp = item->stamp,
                                           .outcome = item->outcome,
                                           .report = pc_buffer_view(&item->report)};
        pc_cli_stamp_with_symfs(&line.stamp, &item->memory.arena, item->output_path);
        if (pc_ok(&item->memory.ctx))
            pc_cli_journal_add(journal, &line, &item->output->permissions);
    }
}

/** Returns whether a file is still there under the output's name. */
static bool remove_earlier_output(struct pc_cli_item *item, const struct pc_cli_journal *journal) {
    struct pc_os_status file;
    if (!pc_os_link_status(item->output_path, &file) || file.kind == PC_OS_FOLDER)
        return false;
    if (!item->is_refused || !pc_cli_journal_has_output(journal, &file) || !pc_os_remove(item->output_path))
        return true;
    pc_remove_our_folder(pc_arena_printf(&item->memory.arena, "%s.symfs", item->output_path));
    return false;
}

/** JSON holds only Unicode. A path that is not UTF-8 is shown with \xNN, and has its bytes in `hex_key` too.
 */
static void add_path(struct pc_json *json, const char *key, const char *hex_key, const char *path) {
    if (!path || pc_utf8_is_valid(pc_bytes_str(path))) {
        pc_json_string(json, key, path);
        return;
    }
    struct pc_buffer text = {.arena = json->out->arena};
    pc_text_printable(&text, pc_bytes_str(path));
    pc_json_bytes(json, key, pc_buffer_view(&text));
    text.size = 0;
    pc_buffer_hex(&text, pc_bytes_str(path));
    pc_json_bytes(json, hex_key, pc_buffer_view(&text));
}

/** Adds the members of a JSON object that has some. */
static void add_members(struct pc_json *json, struct pc_bytes object) {
    pc_json_key(json, NULL);
    pc_buffer_bytes(json->out, pc_bytes_after(pc_bytes_first(object, object.size - 1), 1));
}

struct pc_bytes pc_cli_publish(struct pc_cli_item *item, struct pc_cli_journal *journal) {
    if (item->outcome != PC_OUTCOME_FAILED && !item->skipped)
        publish_output(item, journal);
    bool failed = item->outcome == PC_OUTCOME_FAILED;
    struct pc_json json = {.out = &item->memory.text};
    pc_json_open(&json, NULL, '{');
    add_path(&json, "input", "input_hex", item->input);
    if (item->member)
        add_path(&json, "member", "member_hex", item->member);
    add_path(&json, "output", "output_hex", failed ? NULL : item->output_path);
    if (failed && remove_earlier_output(item, journal))
        add_path(&json, "stale_output", "stale_output_hex", item->output_path);
    pc_json_bool(&json, "skipped", item->skipped);
    add_members(&json, pc_buffer_view(&item->report));
    pc_json_close(&json, '}');
    pc_json_end_line(&json);
    return pc_buffer_view(&item->memory.text);
}
