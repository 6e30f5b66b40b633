// Detection, and the gzip and zstd wrappers around any format. An input that arrives in pieces, as
// through a pipe, must not crash either, and must be taken for the same format.
#include "core/api/registry.h"
#include "fuzz/harness/fuzz.h"

#include <stdlib.h>

static ptrdiff_t read_piece(void *user, void *data, size_t size) {
    struct pc_bytes *left = user;
    size = PC_MIN(size, PC_MIN(left->size, (size_t)509));
    if (size)
        memcpy(data, left->data, size);
    *left = pc_bytes_after(*left, size);
    return (ptrdiff_t)size;
}

// The name is static. NULL if there is none, or if the conversion failed.
static const char *format_of(struct pc_input *input) {
    const struct pc_options options = pc_fuzz_options();
    struct pc_output *output = pc_output_to_memory();
    struct pc_report *report = NULL;
    const char *format =
        pc_convert(&options, input, output, &report) == PC_OK ? pc_report_format(report) : NULL;
    pc_report_destroy(report);
    pc_output_destroy(output);
    pc_input_destroy(input);
    return format;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct pc_bytes bytes = pc_bytes_of(data, size);
    for (const struct pc_format *const *format = pc_formats; *format; format++) {
        if ((*format)->probe)
            (*format)->probe(bytes);
    }
    const char *whole = format_of(pc_input_from_memory(data, size, NULL));
    const char *piecewise = format_of(pc_input_from_callback(read_piece, &bytes, NULL));
    if (whole && piecewise && strcmp(whole, piecewise) != 0)
        abort();
    return 0;
}
