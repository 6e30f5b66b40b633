// Zip and tar archives, through each job that goes through their members in its own way. No profile may count
// more samples alone than in the merge of all, unless the merge has left it out.
#include "core/model/report.h"
#include "fuzz/harness/fuzz.h"

#include <stdlib.h>

/** Returns the samples that were read, or UINT64_MAX if the job failed or left an input out. */
static uint64_t convert(struct pc_converter *converter, struct pc_input *input, struct pc_output *output) {
    struct pc_report *report = NULL;
    const enum pc_status status = pc_converter_convert(converter, &input, 1, output, &report);
    if (!report || status == PC_E_NOMEM || status == PC_E_IO)
        abort();
    const struct pc_sample_counts counts = *pc_report_samples(report);
    if (status == PC_OK && counts.read != counts.written + counts.dropped)
        abort();
    const bool is_whole = status == PC_OK && report->left_out[PC_LEFT_OUT_FAILED].count == 0;
    pc_report_destroy(report);
    return is_whole ? counts.read : UINT64_MAX;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct pc_options options = pc_fuzz_options();
    options.to = "folded";
    options.keep_going = size % 2;
    options.salvage_unverified = size % 3 == 0;
    struct pc_converter *converter = pc_converter_create(&options);
    struct pc_input *input = pc_input_from_memory(data, size, "archive");
    struct pc_output *output = pc_output_to_memory();
    const uint64_t merged = convert(converter, input, output);
    pc_converter_info(converter, input, output, NULL);
    pc_converter_dump(converter, input, output, NULL);

    struct pc_archive *archive = NULL;
    pc_converter_open_archive(converter, input, &archive, NULL);
    for (size_t i = archive ? pc_archive_count(archive) : 0; i-- > 0;) {
        struct pc_input *profile = pc_input_from_archive(archive, i);
        const uint64_t alone = convert(converter, profile, output);
        if (alone != UINT64_MAX && alone > merged)
            abort();
        pc_input_destroy(profile);
    }
    pc_archive_destroy(archive);
    pc_output_destroy(output);
    pc_input_destroy(input);
    pc_converter_destroy(converter);
    return 0;
}
