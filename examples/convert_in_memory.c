// Converts an upload to pprof as a service would: from memory to memory, within limits, and without any
// access to the file system.
//
//     convert_in_memory perf.data profile.pb.gz
#include <perfconv/perfconv.h>

#include <stdio.h>
#include <stdlib.h>

enum { MAX_UPLOAD_BYTES = 64 << 20 };

static bool store(const char *path, const struct pc_output *output) {
    size_t size = 0;
    const void *profile = pc_output_data(output, &size);
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool written = fwrite(profile, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

static bool convert(const void *upload, size_t size, const char *destination) {
    struct pc_options options = PC_OPTIONS_INIT;
    options.to = "pprof";
    options.no_files = true;
    options.max_memory_bytes = 512 << 20;

    struct pc_input *input = pc_input_from_memory(upload, size, "the upload");
    struct pc_output *output = pc_output_to_memory();
    struct pc_report *report = NULL;
    bool done = pc_convert(&options, input, output, &report) == PC_OK && store(destination, output);
    if (report)
        puts(pc_report_json(report)); // Says whether it was sound, damaged or failed, and why.

    pc_report_destroy(report);
    pc_output_destroy(output);
    pc_input_destroy(input);
    return done;
}

int main(int argc, char **argv) {
    FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!file) {
        fputs("usage: convert_in_memory RECORDING OUTPUT\n", stderr);
        return EXIT_FAILURE;
    }
    void *upload = malloc(MAX_UPLOAD_BYTES);
    size_t size = upload ? fread(upload, 1, MAX_UPLOAD_BYTES, file) : 0;
    bool done = feof(file) && convert(upload, size, argv[2]);
    if (!done)
        fprintf(stderr, "%s was not converted\n", argv[1]);
    fclose(file);
    free(upload);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
