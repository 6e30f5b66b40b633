// What core knows of a format: one constant descriptor, which formats/registry.c lists.
//
// A recording format (perf, simpleperf, hiperf) holds raw events and addresses, which core resolves. A
// profile format (pprof, folded stacks, the viewers) holds finished stacks. docs/architecture.md says how to
// add either.
#pragma once

#include "core/io/sink.h"
#include "core/io/source.h"
#include "core/model/stream.h"

/** The surest match wins; among equals, the first in the registry. */
enum pc_match {
    PC_MATCH_NO,
    PC_MATCH_POSSIBLE, // Not contradicted: enough for --from, and for detection if nothing fits better.
    PC_MATCH_LIKELY,   // It has no magic, but parses.
    PC_MATCH_CERTAIN,
};

/** A probe is given this much of the input, or all of a shorter one. A pipe that begins with a magic
 *  is not waited for: a probe that is certain after fewer bytes decides at once. */
enum { PC_PROBE_BYTES = 256 << 10 };

/** Embedded in a recording reader's own struct. */
struct pc_recording_reader {
    struct pc_recording *recording;
    struct pc_source *source;
    /** False at the end, if the context failed, or if the source `is_paused`. Damage is stepped over and goes
     * into the report. */
    bool (*next)(struct pc_recording_reader *reader, struct pc_event *out);
    void (*close)(struct pc_recording_reader *reader);
};

/** Embedded in a recording writer's own struct. Frames have `exact_addresses`. */
struct pc_recording_writer {
    struct pc_stage stage;
    /** After the last input: writes the rest, such as the symbols that were used. */
    void (*finish)(struct pc_recording_writer *writer);
    void (*destroy)(struct pc_recording_writer *writer);
};

/** Where a file of another format lies within an input. */
struct pc_embedded {
    uint64_t offset, size;
    const char *format; // Its name.
};

/** Returns false to stop. */
typedef bool pc_item_visitor(void *user, const struct pc_item_info *item);

/** Functions that a format lacks are NULL. Each records a failure in the job's context. */
struct pc_format {
    struct pc_format_info info;
    enum pc_match (*probe)(struct pc_bytes head); // Pure.

    /** Whether a member of an archive belongs with a profile of this format, to be read after it. May be
     * NULL. */
    bool (*is_companion)(struct pc_bytes head);

    /** For a profile format that carries recordings: finds the next section after `*section`, which is all
     * zero at first, in a seekable source. Core hands each to the reader of its format, after `read` has had
     * the whole input and has reported any damage between the sections. */
    bool (*next_section)(struct pc_source *source, struct pc_embedded *section);

    /* A recording format. */
    struct pc_recording_reader *(*open_reader)(struct pc_job *job, struct pc_source *source);
    struct pc_recording_writer *(*open_writer)(struct pc_job *job, struct pc_sink *sink);
    /** Goes through the attrs, features and records verbatim, each with its description. */
    void (*walk)(struct pc_job *job, struct pc_source *source, pc_item_visitor *visit, void *user);
    /** Copies them within the dialect, losing nothing, and counts the samples in the report. */
    void (*copy)(struct pc_job *job, struct pc_source *source, struct pc_sink *sink);
    bool names_in_folder; // Its files have no room for names, which go into OUT.symfs.

    /* A profile format. */
    void (*read)(struct pc_feed *feed, struct pc_source *source);
    /** The collected samples count as written; a writer that leaves some out says so in the report. */
    void (*write)(struct pc_job *job, struct pc_sink *sink);
    /** Draws what changed: the first `base_totals` of the profile's totals are the base's. */
    void (*write_difference)(struct pc_job *job, size_t base_totals, struct pc_sink *sink);
    struct pc_needs needs; // Of `write` and `write_difference`.
    /** Before a conversion reads anything: refuses options that it cannot follow, and fits `needs` to them.
     */
    void (*prepare)(struct pc_job *job, struct pc_needs *needs);
};
