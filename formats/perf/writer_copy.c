#include "formats/perf/writer_copy.h"

#include "core/symbols/locate/symfs_id.h"
#include "core/synthesize/outside_names.h"
#include "formats/perf/copy_doubts.h"
#include "formats/perf/reader.h"
#include "formats/perf/writer_folder.h"
#include "formats/perfdata/copy/copy.h"
#include "formats/perfdata/write/metadata.h"

/** The range that kallsyms has to cover. perf loads no line unless the list has the symbol that the kernel's
 *  mapping names. */
static struct pc_kernel_mapping kernel_range(const struct pc_profile *profile, uint32_t mapping,
                                             const pc_placed_symbol_vec *symbols) {
    const struct pc_placed_symbol *last = &symbols->at[symbols->count - 1];
    struct pc_kernel_mapping kernel = {.start = symbols->at[0].offset, .end = last->offset + last->size};
    uint32_t anchor = mapping < profile->loads.count ? profile->loads.at[mapping].anchor : 0;
    if (anchor) {
        kernel.anchor = pc_profile_cstr(profile, anchor);
        kernel.pgoff = profile->mappings.at[mapping].pgoff;
        kernel.start = PC_MIN(kernel.start, kernel.pgoff);
        kernel.end = PC_MAX(kernel.end, pc_saturating_add(kernel.pgoff, 1));
    }
    return kernel;
}

static bool add_group(struct pc_perf_folder *folder, struct pc_outside_names *names,
                      struct pc_outside_group *group, pc_placed_symbol_vec *symbols) {
    const struct pc_profile *profile = names->job->profile;
    const struct pc_mapping *mapping = &profile->mappings.at[group->mapping];
    enum pc_symbol_rule rule =
        group->kind != PC_OUTSIDE_FILE ? PC_SYMBOLS_BY_ADDRESS : PC_SYMBOLS_BY_FILE_OFFSET;
    pc_outside_names_take(names, group, rule, 0, symbols);
    if (symbols->count == 0)
        return true;
    if (group->kind == PC_OUTSIDE_GENERATED)
        return pc_perf_folder_add_jit_map(folder, group->pid, symbols);
    if (group->kind == PC_OUTSIDE_KERNEL) {
        struct pc_kernel_mapping kernel = kernel_range(profile, group->mapping, symbols);
        return pc_perf_folder_add_kallsyms(folder, &kernel, symbols);
    }
    struct pc_build_id id =
        pc_build_id_of(pc_profile_text(profile, profile->modules.at[mapping->module].build_id));
    return pc_perf_folder_add_stub(folder, (const char *)group->path.data, id, symbols, 0);
}

/** The entries of the feature BUILD_ID, without the id of the folder that the original had. */
static struct pc_buffer other_build_ids(struct pc_copy *copy) {
    const struct pc_feature_section *feature = pc_container_feature(copy->container, PC_FEATURE_BUILD_ID);
    struct pc_buffer entries = {.arena = &copy->arena};
    if (!feature)
        return entries;
    for (struct pc_cursor list = pc_container_cursor(copy->container, feature->data); list.left;) {
        const struct pc_cursor start = list;
        struct pc_build_id_entry entry = pc_take_build_id(&list);
        if (!pc_bytes_is(entry.path, PC_SYMFS_ID_PATH))
            pc_buffer_bytes(&entries, pc_cursor_since(&list, start));
    }
    return entries;
}

static bool has_stack_dumps(const struct pc_container *container) {
    for (size_t i = 0; i < container->attrs.count; i++) {
        if (container->attrs.at[i].sample_type & PC_FIELD_STACK_USER)
            return true;
    }
    return false;
}

static void write_folder(struct pc_copy *copy, struct pc_outside_names *names) {
    struct pc_perf_folder folder;
    pc_perf_folder_init(&folder, copy->file.sink, &copy->arena);
    pc_placed_symbol_vec symbols = {0};
    for (size_t i = 0; i < names->groups.count && pc_poll(copy->arena.ctx); i++) {
        struct pc_outside_group *group = &names->groups.at[i];
        uint64_t named = group->named;
        if (!add_group(&folder, names, group, &symbols))
            group->named = named;
    }
    struct pc_buffer entries = other_build_ids(copy);
    pc_perf_folder_finish(&folder, &copy->file, &entries);
    pc_copy_replace_feature(copy, PC_FEATURE_BUILD_ID, pc_buffer_view(&entries));
    copy->has_new_folder = true;
    pc_outside_names_report(names);
    if (!has_stack_dumps(copy->container)) // perf cannot unwind with stubs.
        pc_perf_folder_hint(&folder, names->job->report, 0);
}

/** Where no names were looked for, as under --raw, the original's own folder goes along as it is. */
static void keep_names(struct pc_copy *copy) {
    struct pc_job *job = copy->reader->job;
    const char *original = copy->container->source->path;
    struct pc_outside_names names;
    pc_outside_names_init(&names, job, &copy->arena, false);
    if (names.groups.count)
        write_folder(copy, &names);
    else if (original && pc_ok(job->ctx) && !pc_sink_copy_folder(copy->file.sink, original, PC_SYMFS_SUFFIX))
        pc_report_note(job->report, PC_NOTE_DEGRADED, "names", 1,
                       "folder of names, which has no place beside this output");
}

static void prepare(struct pc_copy *copy) {
    copy->is_in_doubt = pc_perf_copy_is_in_doubt;
    keep_names(copy);
}

void pc_perf_copy(struct pc_job *job, struct pc_source *source, struct pc_sink *sink) {
    pc_perfdata_copy(pc_perf_open_reader(job, source), sink, prepare);
}
