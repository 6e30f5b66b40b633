// Handles an upload from a stranger: within limits, and with symbols from the service's own store.
//
// Usage: upload_handler SYMBOL_FOLDER OUTPUT_FOLDER <UPLOAD
#include <perfconv/perfconv.h>

#include <stdio.h>
#include <time.h>

struct service {
    const char *symbols, *results;
    time_t deadline;
};

static ptrdiff_t read_stream(void *user, void *data, size_t size) {
    const size_t got = fread(data, 1, size, user);
    return ferror(user) ? -1 : (ptrdiff_t)got;
}

static bool write_stream(void *user, const void *data, size_t size) {
    return fwrite(data, 1, size, user) == size;
}

static bool is_in_time(void *user, const struct pc_progress *progress) {
    (void)progress;
    return time(NULL) < ((const struct service *)user)->deadline;
}

static void provide(void *user, struct pc_request *request) {
    const struct service *service = user;
    char path[4096]; // A build id is hex. The request's other texts are the sender's.
    snprintf(path, sizeof path, "%s/%s", service->symbols, request->build_id);
    FILE *file = request->kind == PC_REQUEST_BINARY && *request->build_id ? fopen(path, "rb") : NULL;
    if (!file)
        return;
    struct pc_input *input = pc_input_from_callback(read_stream, file, path);
    pc_request_answer(request, input);
    pc_input_destroy(input);
    fclose(file);
}

static bool store(const struct service *service, struct pc_converter *converter,
                  struct pc_loaded_profile *profile, const char *format) {
    char path[4096];
    snprintf(path, sizeof path, "%s/profile%s", service->results,
             pc_format_to_write(format, NULL)->extensions[0]);
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    struct pc_output *output = pc_output_to_callback(write_stream, file, path);
    pc_converter_set(converter, "to", format);
    const enum pc_status status = pc_converter_write(converter, profile, output, NULL);
    pc_output_destroy(output);
    return fclose(file) == 0 && status == PC_OK;
}

/** Prints the report, and returns an HTTP status. */
static int handle_upload(struct service *service, FILE *upload) {
    struct pc_options options = PC_OPTIONS_INIT;
    options.no_files = true;
    options.max_memory_bytes = 256 << 20;
    options.max_unpacked_bytes = 1 << 30;
    options.progress = is_in_time;
    options.provider = provide;
    options.progress_user = options.provider_user = service;
    service->deadline = time(NULL) + 60;

    struct pc_converter *converter = pc_converter_create(&options);
    struct pc_input *input = pc_input_from_callback(read_stream, upload, "the upload");
    struct pc_loaded_profile *profile = NULL;
    struct pc_report *report = NULL;
    const enum pc_status status = pc_converter_read(converter, &input, 1, &profile, &report);
    int answer = 500;
    if (status == PC_E_LIMIT || status == PC_E_CANCELLED)
        answer = 413;
    else if (status == PC_E_FORMAT || status == PC_E_CORRUPT || status == PC_E_UNSUPPORTED)
        answer = 422;
    else if (profile && store(service, converter, profile, "pprof") &&
             store(service, converter, profile, "flamegraph"))
        answer = 200;
    puts(report ? pc_report_json(report) : "{}");

    pc_report_destroy(report);
    pc_loaded_profile_destroy(profile);
    pc_input_destroy(input);
    pc_converter_destroy(converter);
    return answer;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("Usage: upload_handler SYMBOL_FOLDER OUTPUT_FOLDER <UPLOAD\n", stderr);
        return 2;
    }
    printf("%d\n", handle_upload(&(struct service){.symbols = argv[1], .results = argv[2]}, stdin));
    return 0;
}
