// Prints each sample of a recording or profile, with its resolved stack.
//
//     walk_samples perf.data
#include <perfconv/perfconv.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/** Names are the recording's own bytes: escape them before they reach a page, a query or a terminal. */
static void print_name(const char *name) {
    for (; *name; name++)
        putchar(*name >= ' ' && *name <= '~' ? *name : '?');
}

static bool print_sample(void *total, const struct pc_sample_info *sample) {
    *(int64_t *)total += sample->count;
    print_name(sample->thread);
    printf(" %" PRId32 ": %" PRId64 " ", sample->tid, sample->period);
    print_name(sample->event);
    for (size_t i = 0; i < sample->depth; i++) {
        const struct pc_frame_info *frame = sample->frames[i];
        printf("\n    %16" PRIx64 " ", frame->address);
        print_name(*frame->function ? frame->function : frame->module);
    }
    return putchar('\n') != EOF;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("usage: walk_samples RECORDING\n", stderr);
        return EXIT_FAILURE;
    }
    struct pc_converter *converter = pc_converter_create(NULL);
    if (!converter)
        return EXIT_FAILURE;
    struct pc_input *input = pc_input_from_path(argv[1]);
    struct pc_report *report = NULL;
    int64_t total = 0;
    enum pc_status status = pc_converter_walk_samples(converter, input, print_sample, &total, &report);
    if (status == PC_OK)
        printf("%" PRId64 " samples\n", total);
    else
        fprintf(stderr, "%s\n", report ? pc_report_error(report) : "out of memory");

    pc_report_destroy(report);
    pc_input_destroy(input);
    pc_converter_destroy(converter);
    return status == PC_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
