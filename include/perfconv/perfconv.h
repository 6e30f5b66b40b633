/* perfconv: converts CPU recordings between Linux perf, Android simpleperf and OpenHarmony hiperf,
 * and from any of them to pprof and other viewers.
 *
 * Ownership: whoever gets a handle from a function that returns a non-const pointer destroys it.
 * Every `_destroy` takes NULL. Everything else is borrowed, for as long as its comment says.
 *
 * Threads: the library has no mutable globals. A handle is for one thread at a time; different
 * handles are independent. It starts threads only if `pc_options.threads` is above 1, and then a
 * callback may be called from one of those, though never from two at once.
 *
 * Growth: a struct that the caller fills starts with `size`, and zero is every field's default. A
 * struct that the library fills may gain fields at its end, so never allocate or index one.
 *
 * The library never prints, never exits, and starts no child process. */
#ifndef PERFCONV_PERFCONV_H
#define PERFCONV_PERFCONV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define PC_API __attribute__((visibility("default")))
#else
#define PC_API
#endif

#define PC_VERSION "1.1.0"

/** The version of the library that is running, and the optional parts built into it. Static. */
PC_API const char *pc_version(void);
PC_API const char *pc_built_with(void);

/** A damaged input from which samples were saved is PC_OK; the report tells. */
enum pc_status {
    PC_OK = 0,
    PC_E_USAGE = 1,       /**< The options or arguments make no sense. */
    PC_E_FORMAT = 2,      /**< The input is not of a known format, or not of the one named. */
    PC_E_CORRUPT = 3,     /**< The input is damaged, and nothing could be saved. */
    PC_E_UNSUPPORTED = 4, /**< The input is sound, but cannot be converted this way. */
    PC_E_LIMIT = 5,       /**< A limit was passed; the message names it. */
    PC_E_NOMEM = 6,
    PC_E_IO = 7,
    PC_E_CANCELLED = 8,
    PC_E_STRICT = 9, /**< `strict` is set, and something would have been lost. */
};

/* ---- Formats ---- */

struct pc_format_info {
    const char *name;
    const char *summary;
    const char *const *extensions; /**< With their dots, the usual one first; ends in NULL. */
    bool readable;
    bool writable;
    bool for_terminal; /**< Text that people read or page through. */
};

/** The formats, numbered from 0; NULL past the last. Static. */
PC_API const struct pc_format_info *pc_format_at(size_t index);

/** The format that `to` names; if that is NULL, the one that the extension of `path` means. NULL if there is
 * no such format, or several. Static. */
PC_API const struct pc_format_info *pc_format_to_write(const char *to, const char *path);

/* ---- Options ---- */

/** From `first` to `last`, both included. */
struct pc_range {
    int64_t first, last;
};

struct pc_ranges {
    const struct pc_range *at;
    size_t count;
};

enum pc_unwind_mode {
    PC_UNWIND_DEFAULT = 0, /**< Unwind, except in a copy within one dialect. */
    PC_UNWIND_ALWAYS = 1,
    PC_UNWIND_NEVER = 2,
};

enum pc_offcpu_mode {
    PC_OFFCPU_DEFAULT = 0, /**< Mixed where that is possible; under `raw`, periods as recorded. */
    PC_OFFCPU_ON = 1,
    PC_OFFCPU_OFF = 2,
    PC_OFFCPU_BOTH = 3,
    PC_OFFCPU_MIXED = 4,
};

enum pc_granularity { PC_BY_ADDRESS = 0, PC_BY_LINE = 1, PC_BY_FUNCTION = 2 };

enum pc_sort { PC_SORT_DEFAULT = 0, PC_SORT_SELF = 1, PC_SORT_TOTAL = 2 };

struct pc_progress {
    uint64_t bytes_read;  /**< Of the current input. */
    uint64_t bytes_total; /**< 0 if unknown. */
};

struct pc_request;

/** The fields hold the command's options, which docs/command.md explains; docs/library.md lists those whose
 *  names differ. pc_converter_set() goes by the command's names. A list of strings ends in NULL, and a
 * pattern is a regular expression. Start from PC_OPTIONS_INIT. */
struct pc_options {
    /** Of this struct. With less than that of release 1.0.0, every job fails with PC_E_USAGE. */
    size_t size;

    const char *from; /**< NULL: detected from the content. */
    const char *to;   /**< NULL: what the output's extension means, else "pprof". */
    bool raw;
    bool strict;
    unsigned threads; /**< 0 or 1: only the caller's. */

    /** Called often while a call runs. Returning false cancels it. */
    bool (*progress)(void *user, const struct pc_progress *progress);
    void *progress_user;

    /* Limits (docs/safety.md). */
    uint64_t max_memory_bytes;
    uint64_t max_unpacked_bytes;
    uint32_t max_stack_depth;
    uint32_t max_name_bytes;
    uint32_t max_events;
    uint32_t max_nesting;
    /** Opens no path: no binaries, no temporary files, and no input or output given by path. */
    bool no_files;

    /* Names and unwinding. */
    const char *symfs;
    const char *const *symdirs;
    const char *kallsyms;
    const char *vmlinux;
    const char *const *proguard_mapping_files;
    bool debuginfod;
    bool no_inline;
    bool no_demangle;
    enum pc_unwind_mode unwind;

    /* Frames and weights. */
    bool show_art_frames;
    bool show_event_counters;
    bool mark_incomplete;
    bool no_thread_labels;
    bool unify_events;
    enum pc_offcpu_mode trace_offcpu;
    enum pc_granularity granularity;
    uint32_t max_chain_length;
    uint32_t remove_gaps;
    const char *const *remove_methods;    /**< Patterns. */
    const char *const *aggregate_threads; /**< Patterns. */
    const char *const *tagroots;          /**< "comm" or "thread_comm", the outermost first. */

    /* Writers. */
    bool compress;        /**< perf and simpleperf: zstd. hiperf: gzip. */
    bool decompress;      /**< A copy within one dialect is unpacked. */
    bool legacy_symbols;  /**< simpleperf: FILE in place of FILE2. */
    bool dedup_stack;     /**< hiperf: the unistack table. */
    bool each_sample;     /**< jsonl: one row a sample. */
    bool percpu_samples;  /**< firefox: a track for each CPU, not for each thread. */
    bool annotate_frames; /**< folded: the suffixes _[k], _[j] and _[i]. */
    bool json;            /**< info, dump, top and diff. */
    uint32_t rows;        /**< top and diff: the length of the table. */

    /* diff. */
    bool normalize;

    /* Filters. */
    const char *const *events;
    const char *const *dsos;
    struct pc_ranges include_pids, exclude_pids, include_tids, exclude_tids, cpus;
    const char *const *include_process_names; /**< Patterns, as are the next five. */
    const char *const *exclude_process_names;
    const char *const *include_thread_names;
    const char *const *exclude_thread_names;
    const char *const *focus;
    const char *const *ignore;
    const char *filter_file;
    uint64_t time_start_ns; /**< After the recording's first sample. */
    uint64_t time_end_ns;   /**< 0: to the end. */

    /* Since 1.1. */
    /** Also looks for names in this machine's own binaries and kallsyms, in ./binary_cache, and in files
     *  that merely lie beside an input. Leave it off for recordings from strangers. */
    bool host_files;
    bool keep_going;         /**< A merge leaves out the inputs that cannot be read. */
    bool salvage_unverified; /**< Converts an input whose checksum is wrong, and marks the result. */
    bool has_fail_above;     /**< diff: judge the growth by `fail_above`. */
    const char *proguard_dir;
    const char *const *name_caches; /**< ArkTS: the obfuscator's nameCache.json. */
    const char *const *source_maps; /**< ArkTS: the compiler's sourceMaps.map. */
    const char *const *where;       /**< Each is "COLUMN=VALUE". */
    const char *metadata;           /**< A file in JSON Lines. */
    const char *const *labels;      /**< pprof: each is "KEY=VALUE". */
    bool standard_types;            /**< pprof: the types samples/count and cpu/nanoseconds. */
    bool redact;
    bool time_is_absolute; /**< `time_start_ns` and `time_end_ns` are on the recording's own clock. */

    /* Tables, since 1.1. */
    bool csv;
    bool markdown;
    bool tree;
    bool full_names;
    enum pc_sort sort;
    uint32_t width; /**< In columns; 0: rows are as long as their names. */
    const char *by;
    const char *callers; /**< A pattern, as are the next two. */
    const char *callees;
    const char *source;
    const char *const *source_dirs;
    double min_percent; /**< 0: the default; below 0: nothing is pruned. */
    double fail_above;  /**< In percent of the base's total. */

    /** Since 1.1: asked for binaries and mappings that no other option gives. See "Providers" below. */
    void (*provider)(void *user, struct pc_request *request);
    void *provider_user;
};

#ifdef __cplusplus
/** C++ warns of an initializer that leaves fields out. */
static inline struct pc_options pc_default_options() {
    struct pc_options options = pc_options();
    options.size = sizeof options;
    return options;
}
#define PC_OPTIONS_INIT pc_default_options()
#else
#define PC_OPTIONS_INIT \
    { .size = sizeof(struct pc_options) }
#endif

/** The kinds of job, as bits. */
enum { PC_JOB_CONVERT = 1, PC_JOB_DIFF = 2, PC_JOB_INFO = 4, PC_JOB_DUMP = 8 };

/** An option as the command has it, for a program that offers the options to its own users. */
struct pc_option_info {
    const char *names; /**< With their dashes, and spaces between them: "-j --jobs". */
    const char *value; /**< What the help calls the value, such as "DIR"; NULL for a switch. */
    const char *help;
    const char *group;   /**< Its heading in the help. */
    const char *formats; /**< The only output formats that it acts on, with spaces between; NULL for all. */
    unsigned jobs;       /**< The kinds of job that it acts on. */
    bool is_list;        /**< Each use adds to a list. */
};

/** The options, numbered from 0; NULL past the last. Static. */
PC_API const struct pc_option_info *pc_option_at(size_t index);
/** The option that pc_converter_set() knows by this name, or NULL. Static. */
PC_API const struct pc_option_info *pc_option_find(const char *name);
/** The files and folders that options name, numbered from 0; NULL past the last. `options` comes from
 *  pc_converter_options(). Unless `option_out` is NULL, it receives the option that names the path. */
PC_API const char *pc_options_path_at(const struct pc_options *options, size_t index,
                                      const struct pc_option_info **option_out);

/* ---- Inputs and outputs ----
 *
 * These only say where the bytes are; nothing is opened until a conversion runs. Each function
 * returns NULL if memory is short, and a conversion that is given NULL fails with PC_E_NOMEM.
 * Paths and names are copied. A name is for messages, and may be NULL. */

struct pc_input;

PC_API struct pc_input *pc_input_from_path(const char *path);
/** Reads from the descriptor's position, and does not close it. */
PC_API struct pc_input *pc_input_from_fd(int fd, const char *name);
/** `data` is borrowed until the input is destroyed. */
PC_API struct pc_input *pc_input_from_memory(const void *data, size_t size, const char *name);
/** `read` returns the number of bytes that it stored, 0 at the end, or -1 with `errno` set. */
PC_API struct pc_input *pc_input_from_callback(ptrdiff_t (*read)(void *user, void *data, size_t size),
                                               void *user, const char *name);
/** For `size` bytes that can be read in any order, such as an object in a store. They need no temporary copy,
 *  as those of a pipe or a callback may. `read_at` stores all the bytes, or returns false with `errno` set.
 */
PC_API struct pc_input *pc_input_from_seekable(bool (*read_at)(void *user, uint64_t offset, void *data,
                                                               size_t size),
                                               uint64_t size, void *user, const char *name);
PC_API void pc_input_destroy(struct pc_input *input);

struct pc_output;

/** A file appears whole or not at all. A device or FIFO is written in place. */
PC_API struct pc_output *pc_output_to_path(const char *path);
/** Does not close the descriptor. The caller decides what SIGPIPE does. */
PC_API struct pc_output *pc_output_to_fd(int fd, const char *name);
/** Counts against `max_memory_bytes` while it is being written. */
PC_API struct pc_output *pc_output_to_memory(void);
/** `write` takes all the bytes, or returns false with `errno` set. */
PC_API struct pc_output *pc_output_to_callback(bool (*write)(void *user, const void *data, size_t size),
                                               void *user, const char *name);
/** Has `add` take the files that belong in a folder beside the output, such as the names in OUT.symfs; no
 *  folder is then made. `name` is a path within that folder, parted by `/` and free of `..`, but otherwise a
 *  stranger's text. `add` takes the whole file, or returns false with `errno` set. If the job fails, discard
 *  the files. */
PC_API void pc_output_set_side_files(struct pc_output *output,
                                     bool (*add)(void *user, const char *name, const void *data, size_t size),
                                     void *user);
/** What the last successful conversion left in an output to memory. Borrowed until the next. */
PC_API const void *pc_output_data(const struct pc_output *output, size_t *size_out);
PC_API void pc_output_destroy(struct pc_output *output);

/* ---- The report ---- */

struct pc_report;

enum pc_outcome { PC_OUTCOME_OK = 0, PC_OUTCOME_DAMAGED = 1, PC_OUTCOME_FAILED = 2 };

enum pc_gate { PC_GATE_NONE = 0, PC_GATE_PASSED = 1, PC_GATE_FAILED = 2 };

/** Unless the call failed, read = written + dropped. */
struct pc_sample_counts {
    uint64_t read, written, dropped;
    uint64_t lost; /**< By the recorder: they are not in the input. */
};

/* What these return is borrowed from the report. */
PC_API enum pc_outcome pc_report_outcome(const struct pc_report *report);
PC_API const struct pc_sample_counts *pc_report_samples(const struct pc_report *report);
/** The format of the (first) input, or NULL if it was not recognised. */
PC_API const char *pc_report_format(const struct pc_report *report);
/** Why the call failed, with file and offset; "" if it did not. Safe to print on a terminal. */
PC_API const char *pc_report_error(const struct pc_report *report);
/** A few lines for a person, without the error. Safe to print on a terminal. */
PC_API const char *pc_report_summary(const struct pc_report *report);
/** Everything, as one JSON object on one line (docs/command.md). */
PC_API const char *pc_report_json(const struct pc_report *report);
/** After a diff: the largest growth beyond noise, of the whole weight or of a function's, alone or with its
 *  callees. It is in percent of the base's total or, with `normalize`, in points of share. Else 0. */
PC_API double pc_report_worst_regression(const struct pc_report *report);
/** What a diff with `has_fail_above` came to. One that cannot judge fails with PC_E_UNSUPPORTED. */
PC_API enum pc_gate pc_report_gate(const struct pc_report *report);
/** What grew, or how small a growth could have been seen; "" without a gate. Safe to print on a terminal. */
PC_API const char *pc_report_gate_message(const struct pc_report *report);

/** Something that was damaged, lost or left out, or is worth knowing. docs/notes.md lists the kinds and the
 *  codes, which no release changes. The texts may change, and may quote the input: escape them. */
struct pc_note_info {
    const char *kind; /**< Such as "damage", "dropped" or "finding". */
    const char *code; /**< Such as "no-call-chains". */
    const char *text;
    const char *advice; /**< What mends it; or "". */
    const char *input;  /**< The one that it is about; or "". */
    uint64_t offset;    /**< Of the first occurrence in that input; UINT64_MAX if there is none. */
    uint64_t count;     /**< How many of what `text` names; 0 where it is a sentence. */
};

/** The notes, numbered from 0; NULL past the last. */
PC_API const struct pc_note_info *pc_report_note_at(const struct pc_report *report, size_t index);
PC_API void pc_report_destroy(struct pc_report *report);

/* ---- Converting ---- */

/** Converts in one call. `options` may be NULL. Unless `report_out` is NULL it receives a report
 *  to destroy, on failure too, or NULL if there was no memory for one. */
PC_API enum pc_status pc_convert(const struct pc_options *options, struct pc_input *input,
                                 struct pc_output *output, struct pc_report **report_out);

/** Runs any number of jobs with one set of options, and keeps the binaries that it has loaded from
 *  one job to the next. `report_out` is always as for pc_convert. */
struct pc_converter;

/** The struct is copied; the strings and lists in it are borrowed until the converter is destroyed.
 *  Returns NULL if memory is short. Faults in the options show when a job runs. */
PC_API struct pc_converter *pc_converter_create(const struct pc_options *options);
PC_API void pc_converter_destroy(struct pc_converter *converter);

/** Sets an option as the command line would, between jobs: ("max-memory", "512M"). The name may have its
 *  dashes, and `_` for `-`. A switch takes NULL, "true" or "false". A list grows by each call, and any other
 *  value is replaced. The value is copied. After a fault, this call and every job fail with it. */
PC_API enum pc_status pc_converter_set(struct pc_converter *converter, const char *name, const char *value);
/** These two set the fields of those names in `pc_options`, for a binding that does not know its layout. */
PC_API void pc_converter_set_progress(struct pc_converter *converter,
                                      bool (*progress)(void *user, const struct pc_progress *progress),
                                      void *user);
PC_API void pc_converter_set_provider(struct pc_converter *converter,
                                      void (*provider)(void *user, struct pc_request *request), void *user);
/** The first fault in the options that were given or set; "" if there is none. It quotes the value as it is.
 */
PC_API const char *pc_converter_error(const struct pc_converter *converter);
/** The options as they are now, from which more converters can be made. They and their lists are borrowed
 * until the next pc_converter_set(). */
PC_API const struct pc_options *pc_converter_options(const struct pc_converter *converter);

/** Makes `converter` use the binaries that `other` has loaded, and those that either loads from now on.
 * Neither may be running a job. Afterwards they may run on different threads, and be destroyed in any order.
 */
PC_API enum pc_status pc_converter_share_binaries(struct pc_converter *converter, struct pc_converter *other);
/** Promises that no binary is added under `symdirs` from now on, which each job would otherwise check. It
 * holds for all converters that share binaries with this one. */
PC_API enum pc_status pc_converter_assume_no_new_binaries(struct pc_converter *converter);

/** Makes the running job, or else the next, fail with PC_E_CANCELLED. May be called from any thread
 *  and from a signal handler. */
PC_API void pc_converter_cancel(struct pc_converter *converter);

/** Converts one input, or merges several. */
PC_API enum pc_status pc_converter_convert(struct pc_converter *converter, struct pc_input *const *inputs,
                                           size_t count, struct pc_output *output,
                                           struct pc_report **report_out);
/** Writes what changed: a table, or the format that `to` names ("pprof", "flamegraph" or "svg"). */
PC_API enum pc_status pc_converter_diff(struct pc_converter *converter, struct pc_input *base,
                                        struct pc_input *changed, struct pc_output *output,
                                        struct pc_report **report_out);
/** The same, with several runs of a program on a side. They are averaged, and how they vary tells what is
 *  noise. */
PC_API enum pc_status pc_converter_diff_runs(struct pc_converter *converter, struct pc_input *const *base,
                                             size_t base_count, struct pc_input *const *changed,
                                             size_t changed_count, struct pc_output *output,
                                             struct pc_report **report_out);
/** Writes what is in the input, and how healthy it is. */
PC_API enum pc_status pc_converter_info(struct pc_converter *converter, struct pc_input *input,
                                        struct pc_output *output, struct pc_report **report_out);
/** Writes every attr, feature and record of a recording. */
PC_API enum pc_status pc_converter_dump(struct pc_converter *converter, struct pc_input *input,
                                        struct pc_output *output, struct pc_report **report_out);

/* ---- Providers ----
 *
 * A provider gives a job files from the caller's own store, also under `no_files`. It answers a request with
 * pc_request_answer() or pc_request_fail(). If it calls neither, the store does not have the file. */

enum pc_request_kind {
    PC_REQUEST_BINARY = 0,     /**< An ELF file, by `build_id` and `path`. */
    PC_REQUEST_DEBUG_FILE = 1, /**< The same, for as long as no file with DWARF has been found. */
    PC_REQUEST_KALLSYMS = 2,   /**< The kernel's list of symbols, by `build_id`. */
    PC_REQUEST_PROGUARD = 3,   /**< A ProGuard or R8 mapping, by `app` and `version`. */
};

/** Borrowed until the provider returns. What is unknown is "". The strings come from the input, so only
 *  `build_id` is safe to put into a path or a URL. */
struct pc_request {
    enum pc_request_kind kind;
    const char *build_id; /**< Lower-case hex. A binary with another id is refused. */
    const char *path;     /**< On the recorded machine. */
    const char *app;
    const char *version;
};

/** Reads `input`, which may be compressed, before it returns. The caller still owns it. Call it once. */
PC_API void pc_request_answer(struct pc_request *request, struct pc_input *input);
/** Fails the job, as when the store is down. The message is copied. */
PC_API void pc_request_fail(struct pc_request *request, enum pc_status status, const char *message);

/* ---- Archives ----
 *
 * Every job takes a zip or tar archive as the profile in it, or as the merge of several. These functions are
 * for a job on each. */

struct pc_archive;

/** Finds the profiles in an archive; without any, it fails. For an input that is no archive it gives PC_OK
 * and NULL, and has read the first bytes, which a pipe does not give again. The converter and the input are
 * borrowed until the archive is destroyed, and the archive is for the converter's thread. */
PC_API enum pc_status pc_converter_open_archive(struct pc_converter *converter, struct pc_input *input,
                                                struct pc_archive **archive_out,
                                                struct pc_report **report_out);
PC_API size_t pc_archive_count(const struct pc_archive *archive);
/** The name that the archive gives a profile; NULL past the last. It is text from a stranger, and not safe to
 * use as a path. Borrowed from the archive. */
PC_API const char *pc_archive_name(const struct pc_archive *archive, size_t index);
/** One profile, as an input for the converter that opened the archive. Going through them in order is
 * quickest. The archive is borrowed until the input is destroyed. NULL if memory is short. */
PC_API struct pc_input *pc_input_from_archive(struct pc_archive *archive, size_t index);
PC_API void pc_archive_destroy(struct pc_archive *archive);

/* ---- Walking ----
 *
 * What a callback is given is borrowed until it returns. A callback that returns false ends the
 * walk with PC_E_CANCELLED. Strings are never NULL; they are "" where nothing is known, and are the
 * recording's own bytes, which need not be UTF-8. */

struct pc_frame_info {
    uint64_t address;
    uint64_t file_offset;
    const char *module;
    const char *build_id; /**< Lower-case hex. */
    const char *function;
    const char *file;
    uint32_t line;
    bool inlined; /**< Into the next frame. */
    bool kernel;
    uint32_t id; /**< From pc_sample_iterator_next(): its row in the table "frames". */
};

struct pc_sample_info {
    const char *event;
    int64_t count; /**< 1, unless the input holds sums. */
    int64_t period;
    uint64_t time_ns;      /**< 0 if unknown. */
    int32_t pid, tid, cpu; /**< -1 if unknown. */
    const char *thread;
    const char *process;
    size_t depth;
    const struct pc_frame_info *const *frames; /**< From the leaf to the root. */
    uint32_t stack_id,
        thread_id; /**< From pc_sample_iterator_next(): rows of the tables "stacks" and "threads". */
};

/** Goes through the samples of any input, resolved, filtered and transformed as for a conversion. */
PC_API enum pc_status pc_converter_walk_samples(struct pc_converter *converter, struct pc_input *input,
                                                bool (*visit)(void *user, const struct pc_sample_info *),
                                                void *user, struct pc_report **report_out);

enum pc_item_kind { PC_ITEM_ATTR = 0, PC_ITEM_FEATURE = 1, PC_ITEM_RECORD = 2 };

struct pc_item_info {
    enum pc_item_kind kind;
    uint32_t type;    /**< The attr's index, the feature's bit, or the record's type. */
    const char *name; /**< Such as "cpu-clock", "BUILD_ID" or "SAMPLE"; "" for an unknown one. */
    uint64_t offset;  /**< In the file; for a compressed record, that of its container. */
    const void *data; /**< As stored, but unpacked and joined; a record with its header. */
    size_t size;
    bool big_endian;
    const char *json; /**< Decoded, as `perfconv dump --json` prints it. */
};

/** Goes through the attrs, features and records (events) of a recording, in the file's order. */
PC_API enum pc_status pc_converter_walk_items(struct pc_converter *converter, struct pc_input *input,
                                              bool (*visit)(void *user, const struct pc_item_info *),
                                              void *user, struct pc_report **report_out);

/* ---- Read once, use many times ----
 *
 * A loaded profile holds inputs, and the samples that were read from them. Any converter can use it, one at a
 * time, and the result is always what that converter would make of the inputs themselves. So where its
 * options or the format call for other samples, as a recording's writer does, the inputs are gone through
 * again; docs/library.md says when. */

struct pc_loaded_profile;

/** Reads one input, or merges several. The inputs may be destroyed afterwards. A pipe or a callback is read
 *  only now, and a file may be removed. Memory, a file's descriptor, an archive and the callback of
 *  pc_input_from_seekable() are borrowed until the profile is destroyed. `*profile_out` is NULL on failure.
 */
PC_API enum pc_status pc_converter_read(struct pc_converter *converter, struct pc_input *const *inputs,
                                        size_t count, struct pc_loaded_profile **profile_out,
                                        struct pc_report **report_out);
PC_API void pc_loaded_profile_destroy(struct pc_loaded_profile *profile);

/** As pc_converter_convert(). */
PC_API enum pc_status pc_converter_write(struct pc_converter *converter, struct pc_loaded_profile *profile,
                                         struct pc_output *output, struct pc_report **report_out);
/** As pc_converter_diff_runs(), with the inputs of each profile as its runs. */
PC_API enum pc_status pc_converter_compare(struct pc_converter *converter, struct pc_loaded_profile *base,
                                           struct pc_loaded_profile *changed, struct pc_output *output,
                                           struct pc_report **report_out);

/** An iterator over samples. It depends on no other handle. */
struct pc_sample_iterator;

PC_API enum pc_status pc_converter_samples(struct pc_converter *converter, struct pc_loaded_profile *profile,
                                           struct pc_sample_iterator **samples_out,
                                           struct pc_report **report_out);
/** NULL after the last. Borrowed until the next call; its strings and frames, until the iterator's end. */
PC_API const struct pc_sample_info *pc_sample_iterator_next(struct pc_sample_iterator *samples);
PC_API void pc_sample_iterator_destroy(struct pc_sample_iterator *samples);

/** Columns of equal length. It depends on no other handle, and any thread may read it. */
struct pc_data_table;

enum pc_value_type {
    PC_VALUE_INT32 = 0,
    PC_VALUE_UINT32 = 1,
    PC_VALUE_INT64 = 2,
    PC_VALUE_UINT64 = 3,
    PC_VALUE_DOUBLE = 4,
    PC_VALUE_BOOL = 5, /**< One bit for each row. */
    PC_VALUE_TEXT = 6, /**< UTF-8, without a NUL. */
    PC_VALUE_IDS = 7,  /**< A list of uint32_t. */
};

/** Laid out as Apache Arrow has it. Of a set of bits, row N is `bits[N / 8] >> N % 8 & 1`. */
struct pc_data_column {
    const char *name;
    enum pc_value_type type;
    const void *values;
    const int32_t *offsets;  /**< For text and lists: row N is from `values[offsets[N]]` to the next row. */
    const uint8_t *validity; /**< A bit for each row, which is 0 where it has no value; NULL if all have. */
};

/** `name` is "samples", "stacks", "frames", "threads" or "events", which refer to each other by row number;
 *  or "top", which follows the options for tables. docs/library.md lists the columns. */
PC_API enum pc_status pc_converter_table(struct pc_converter *converter, struct pc_loaded_profile *profile,
                                         const char *name, struct pc_data_table **table_out,
                                         struct pc_report **report_out);
PC_API size_t pc_data_table_rows(const struct pc_data_table *table);
/** The columns, numbered from 0; NULL past the last. Borrowed from the table. */
PC_API const struct pc_data_column *pc_data_table_column(const struct pc_data_table *table, size_t index);

struct ArrowArrayStream;
/** Fills a stream of Arrow's C interface, without copying. It and its arrays may outlive the table. */
PC_API enum pc_status pc_data_table_to_arrow(struct pc_data_table *table,
                                             struct ArrowArrayStream *stream_out);
PC_API void pc_data_table_destroy(struct pc_data_table *table);

#ifdef __cplusplus
}
#endif

#endif
