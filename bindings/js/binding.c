// What JavaScript needs beyond the public functions, which src/library.js calls itself.
//
// It cannot be called through a function pointer, so the callbacks are here. And it is not to know the layout
// of any struct, so the library's structs are shown to it field by field, by name.
#include "core/os/wasm_host.h"

#include <perfconv/perfconv.h>

/* ---- Showing a struct. The fields gather in an object, which the next call for a struct or a callback
 * takes. */

void PC_IMPORT(text_field)(const char *name, const char *text);
void PC_IMPORT(number_field)(const char *name, double number);

#define EXPORTED(type, name, ...) \
    type name(__VA_ARGS__); \
    type PC_EXPORT(name)(__VA_ARGS__)

EXPORTED(void, pc_js_show_format, const struct pc_format_info *format) {
    pc_wasm_text_field("name", format->name);
    pc_wasm_text_field("summary", format->summary);
    pc_wasm_text_field("extension", format->extensions ? format->extensions[0] : NULL);
    pc_wasm_number_field("readable", format->readable);
    pc_wasm_number_field("writable", format->writable);
}

EXPORTED(void, pc_js_show_option, const struct pc_option_info *option) {
    pc_wasm_text_field("names", option->names);
    pc_wasm_text_field("value", option->value);
    pc_wasm_text_field("help", option->help);
    pc_wasm_text_field("group", option->group);
    pc_wasm_number_field("isList", option->is_list);
    pc_wasm_number_field("jobs", option->jobs);
}

EXPORTED(void, pc_js_show_note, const struct pc_note_info *note) {
    pc_wasm_text_field("kind", note->kind);
    pc_wasm_text_field("code", note->code);
    pc_wasm_text_field("text", note->text);
    pc_wasm_text_field("advice", note->advice);
    pc_wasm_text_field("input", note->input);
    pc_wasm_number_field("offset", note->offset == UINT64_MAX ? -1 : (double)note->offset);
    pc_wasm_number_field("count", (double)note->count);
}

EXPORTED(void, pc_js_show_column, const struct pc_data_column *column) {
    pc_wasm_text_field("name", column->name);
    pc_wasm_number_field("type", column->type);
    pc_wasm_number_field("values", (double)(uintptr_t)column->values);
    pc_wasm_number_field("offsets", (double)(uintptr_t)column->offsets);
    pc_wasm_number_field("validity", (double)(uintptr_t)column->validity);
}

/* ---- Callbacks ---- */

int PC_IMPORT(progress)(double bytes_read, double bytes_total);
void PC_IMPORT(provide)(struct pc_request *request);
void PC_IMPORT(side_file)(const char *name, const void *data, size_t size);

static bool on_progress(void *user, const struct pc_progress *progress) {
    (void)user;
    return pc_wasm_progress((double)progress->bytes_read, (double)progress->bytes_total) != 0;
}

static void on_request(void *user, struct pc_request *request) {
    (void)user;
    pc_wasm_number_field("kind", request->kind);
    pc_wasm_text_field("buildId", request->build_id);
    pc_wasm_text_field("path", request->path);
    pc_wasm_text_field("app", request->app);
    pc_wasm_text_field("version", request->version);
    pc_wasm_provide(request);
}

static bool on_side_file(void *user, const char *name, const void *data, size_t size) {
    (void)user;
    pc_wasm_side_file(name, data, size);
    return true;
}

EXPORTED(void, pc_js_set_callbacks, struct pc_converter *converter, bool has_provider) {
    pc_converter_set_progress(converter, on_progress, NULL);
    pc_converter_set_provider(converter, has_provider ? on_request : NULL, NULL);
}

EXPORTED(void, pc_js_take_side_files, struct pc_output *output) {
    pc_output_set_side_files(output, on_side_file, NULL);
}
