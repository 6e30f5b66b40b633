#include "core/synthesize/layout.h"

/* No system puts code in these zones, and their addresses fit the 40 bits of hiperf's stack table. The
 * first chunk of each is never mapped. */
#define USER_ZONE UINT64_C(0xd000000000)
#define KERNEL_ZONE UINT64_C(0xffffff0000000000)
#define ZONE_BYTES UINT64_C(0x3000000000)

/* An offset, a bias and the size of a symbol within these limits can be added without wrapping. */
#define MAX_OFFSET UINT64_C(0xffffffff00000000)
#define MAX_BIAS UINT64_C(0x80000000)

enum {
    USER_CHUNK_BYTES = 64 << 10,
    KERNEL_CHUNK_BYTES = 4 << 20,
    SLOT_BYTES = 16,              // Of a made-up function.
    MAX_KERNEL_BYTES = 512 << 20, // A longer mapping stands for "whatever is not something else".
    MODULE_NUMBER_SHIFT = 48,
};

static bool in_zone(uint64_t zone, uint64_t address) {
    return address - zone < ZONE_BYTES;
}

bool pc_layout_is_made_up(uint64_t address) {
    return in_zone(USER_ZONE, address) || in_zone(KERNEL_ZONE, address);
}

static struct pc_arena *arena_of(const struct pc_layout *layout) {
    return layout->files.arena;
}

static const struct pc_profile *profile_of(const struct pc_layout *layout) {
    return layout->files.job->profile;
}

static struct pc_placed_file *file_at(const struct pc_layout *layout, uint32_t file) {
    return &layout->files.rows.at[file];
}

static struct pc_load load_of(const struct pc_layout *layout, const struct pc_mapping *mapping) {
    const struct pc_profile *profile = profile_of(layout);
    size_t id = (size_t)(mapping - profile->mappings.at);
    return id < profile->loads.count ? profile->loads.at[id] : (struct pc_load){0};
}

bool pc_layout_init(struct pc_layout *layout, struct pc_job *job, struct pc_arena *arena,
                    const struct pc_target_rules *rules) {
    *layout = (struct pc_layout){0};
    pc_range_pool_init(&layout->range_pool, arena);
    if (!pc_placed_files_init(&layout->files, job, arena, rules) ||
        !PC_VEC_COVER(arena, &layout->regions, PC_REGION_NO_KERNEL) ||
        !PC_VEC_RESIZE(arena, &layout->made_up, 1))
        return false;
    layout->regions.at[PC_REGION_NO_KERNEL].kernel = true;
    struct pc_address_range zone = {
        .start = KERNEL_ZONE, .end = KERNEL_ZONE + ZONE_BYTES, .value = PC_REGION_NO_KERNEL};
    pc_range_tree_put(&layout->range_pool, &layout->kernel_ranges, zone);
    return pc_ok(job->ctx);
}

/* ---- Regions ---- */

static void announce_in_kernel(struct pc_layout *layout, uint32_t id) {
    const struct pc_target_region *region = &layout->regions.at[id];
    bool is_kernel = region->file == layout->files.kernel;
    pc_range_tree_put(&layout->range_pool, &layout->kernel_ranges,
                      (struct pc_address_range){.start = region->start, .end = region->end, .value = id});
    PC_VEC_PUSH(arena_of(layout), &layout->setup,
                (struct pc_setup){.kind = is_kernel ? PC_SETUP_MAP_KERNEL : PC_SETUP_MAP,
                                  .pid = PC_NO_ID,
                                  .file = region->file,
                                  .start = region->start,
                                  .end = region->end,
                                  .executable = true});
}

static uint32_t add_region(struct pc_layout *layout, uint32_t file, uint64_t start, uint64_t end,
                           uint64_t pgoff) {
    uint32_t id = (uint32_t)layout->regions.count;
    struct pc_target_region region = {.start = start, .end = end, .pgoff = pgoff, .file = file};
    region.kernel = file_at(layout, file)->space != PC_SPACE_USER;
    if (!file || !PC_VEC_PUSH(arena_of(layout), &layout->regions, region))
        return 0;
    if (region.kernel) {
        file_at(layout, file)->region = id;
        announce_in_kernel(layout, id);
    }
    return id;
}

/** A made-up region, whose offsets are its addresses. */
static uint32_t add_chunk(struct pc_layout *layout, uint32_t file) {
    bool kernel = file_at(layout, file)->space != PC_SPACE_USER;
    uint64_t size = kernel ? KERNEL_CHUNK_BYTES : USER_CHUNK_BYTES;
    uint64_t *used = kernel ? &layout->kernel_zone_used : &layout->user_zone_used;
    *used += size;
    if (*used >= ZONE_BYTES) {
        pc_fail(layout->files.job->ctx, PC_E_LIMIT, "too many modules to make up addresses for");
        return 0;
    }
    uint64_t start = (kernel ? KERNEL_ZONE : USER_ZONE) + *used;
    return add_region(layout, file, start, start + size, start);
}

/** Generated code has no file, so its offsets are its addresses. Where the modules of several processes share
 *  a path, each gets a number, which goes into the top bits of its offsets. */
static uint64_t generated_pgoff(struct pc_layout *layout, uint32_t file, const struct pc_mapping *mapping) {
    uint32_t number = pc_map_get(&layout->module_numbers, mapping->module, file);
    if (!number) {
        number = ++file_at(layout, file)->modules;
        pc_map_put(arena_of(layout), &layout->module_numbers, mapping->module, file, number);
    }
    return mapping->start + ((uint64_t)(number - 1) << MODULE_NUMBER_SHIFT);
}

static uint32_t file_of_mapping(struct pc_layout *layout, uint32_t mapping, bool wants_names) {
    uint32_t module = profile_of(layout)->mappings.at[mapping].module;
    uint32_t kind = profile_of(layout)->modules.at[module].kind;
    return pc_placed_file(&layout->files, module, false,
                          wants_names || kind == PC_MODULE_JIT || kind == PC_MODULE_JAVA_JIT);
}

static uint32_t add_mapping_region(struct pc_layout *layout, uint32_t mapping, uint32_t file) {
    const struct pc_mapping *row = &profile_of(layout)->mappings.at[mapping];
    uint32_t kind = profile_of(layout)->modules.at[row->module].kind;
    bool generated = kind == PC_MODULE_JIT || kind == PC_MODULE_JAVA_JIT || kind == PC_MODULE_ANONYMOUS;
    uint64_t pgoff = row->pgoff;
    if (file_at(layout, file)->by_address)
        pgoff = row->start;
    else if (generated && !file_at(layout, file)->build_id)
        pgoff = generated_pgoff(layout, file, row);
    uint32_t id = add_region(layout, file, row->start, row->end, pgoff);
    layout->regions.at[id].is_data = row->flags & PC_MAPPING_DATA;
    return id;
}

/** The region of a process's mapping, which its first frame decides. */
static uint32_t mapping_region(struct pc_layout *layout, uint32_t mapping, bool wants_names) {
    if (!PC_VEC_COVER(arena_of(layout), &layout->by_mapping, mapping))
        return 0;
    if (!layout->by_mapping.at[mapping])
        layout->by_mapping.at[mapping] =
            add_mapping_region(layout, mapping, file_of_mapping(layout, mapping, wants_names));
    return layout->by_mapping.at[mapping];
}

/** A path such as "//anon" can have no names, and changes if a frame there has one. So passing such a mapping
 *  on must not decide the region of its frames. */
uint32_t pc_layout_whole_mapping(struct pc_layout *layout, uint32_t mapping) {
    const struct pc_mapping *row = &profile_of(layout)->mappings.at[mapping];
    if (!mapping || row->start >= row->end)
        return 0;
    if (mapping < layout->by_mapping.count && layout->by_mapping.at[mapping])
        return layout->by_mapping.at[mapping];
    uint32_t file = file_of_mapping(layout, mapping, false);
    if (!file_at(layout, file)->nameless)
        return mapping_region(layout, mapping, false);
    if (!pc_map_get(&layout->nameless_regions, mapping, 0))
        pc_map_put(arena_of(layout), &layout->nameless_regions, mapping, 0,
                   add_mapping_region(layout, mapping, file));
    return pc_map_get(&layout->nameless_regions, mapping, 0);
}

struct pc_address_range pc_layout_range(const struct pc_layout *layout, uint32_t region, uint64_t address) {
    struct pc_address_range range = {
        .start = layout->regions.at[region].start, .end = layout->regions.at[region].end, .value = region};
    if (address < USER_ZONE)
        range.end = PC_MIN(range.end, USER_ZONE);
    else if (!in_zone(USER_ZONE, address))
        range.start = PC_MAX(range.start, USER_ZONE + ZONE_BYTES);
    return range;
}

struct pc_address_range pc_layout_real_range(const struct pc_layout *layout, uint32_t region) {
    uint64_t start = layout->regions.at[region].start;
    return pc_layout_range(layout, region, in_zone(USER_ZONE, start) ? USER_ZONE + ZONE_BYTES : start);
}

/* In the kernel's address space tools know a mapping by its name, and mishandle overlaps. So a file has
 * one region, and the kernel's own, which recorders like to lay over everything, grows as it is used. */

static uint32_t first_kernel_region(struct pc_layout *layout, uint32_t file, const struct pc_mapping *mapping,
                                    uint64_t address, struct pc_address_range gap) {
    uint64_t start = mapping->start;
    uint64_t end = mapping->end;
    if (end - start > MAX_KERNEL_BYTES) {
        uint64_t reach = file == layout->files.kernel ? 1 : MAX_KERNEL_BYTES / 2;
        if (address - start > MAX_KERNEL_BYTES)
            start = address - reach;
        end = PC_MIN(end, pc_saturating_add(address, reach));
    }
    if (file == layout->files.kernel)
        layout->source_kernel = (struct pc_source_kernel){.known = true,
                                                          .start = mapping->start,
                                                          .anchor = load_of(layout, mapping).anchor,
                                                          .anchor_address = mapping->pgoff};
    start = PC_MAX(start, gap.start);
    return add_region(layout, file, start, PC_MIN(end, gap.end), start);
}

static void grow_kernel(struct pc_layout *layout, uint32_t id, uint64_t address,
                        struct pc_address_range gap) {
    struct pc_target_region *region = &layout->regions.at[id];
    if (in_zone(KERNEL_ZONE, region->start))
        return;
    if (gap.start == region->end)
        region->end = address + 1;
    else if (gap.end == region->start)
        region->start = region->pgoff = address > gap.start ? address - 1 : address;
    else
        return;
    announce_in_kernel(layout, id);
}

/** 0 if the module cannot have that address. */
static uint32_t kernel_region(struct pc_layout *layout, const struct pc_mapping *mapping, uint64_t address) {
    uint32_t file = pc_placed_file(&layout->files, mapping->module, true, true);
    uint32_t id = file_at(layout, file)->region;
    bool excluded =
        id && address == layout->regions.at[id].start && layout->files.rules->excludes_kernel_start;
    struct pc_address_range there =
        pc_range_tree_find(&layout->range_pool, &layout->kernel_ranges, address - excluded);
    if (!there.value && !id)
        id = first_kernel_region(layout, file, mapping, address, there);
    else if (!there.value && file == layout->files.kernel)
        grow_kernel(layout, id, address, there);
    const struct pc_target_region *region = &layout->regions.at[id];
    uint64_t first = region->start + layout->files.rules->excludes_kernel_start;
    return address >= first && address < region->end && !in_zone(KERNEL_ZONE, address) ? id : 0;
}

bool pc_layout_kernel_module(struct pc_layout *layout, uint32_t mapping) {
    const struct pc_mapping *row = &profile_of(layout)->mappings.at[mapping];
    uint32_t file = pc_placed_file(&layout->files, row->module, true, true);
    struct pc_address_range gap = pc_range_tree_find(&layout->range_pool, &layout->kernel_ranges, row->start);
    if (!file_at(layout, file)->region && !gap.value && row->start < row->end && row->start < gap.end &&
        file != layout->files.kernel)
        first_kernel_region(layout, file, row, row->start, gap);
    return file_at(layout, file)->region != 0;
}

struct pc_address_range pc_layout_kernel(const struct pc_layout *layout) {
    uint32_t id = file_at(layout, layout->files.kernel)->region;
    if (!id)
        return (struct pc_address_range){.start = KERNEL_ZONE + KERNEL_CHUNK_BYTES / 2,
                                         .end = KERNEL_ZONE + KERNEL_CHUNK_BYTES};
    return (struct pc_address_range){
        .start = layout->regions.at[id].start, .end = layout->regions.at[id].end, .value = id};
}

/* ---- Made-up addresses ---- */

static bool has_room(const struct pc_layout *layout, const struct pc_placed_file *file) {
    const struct pc_target_region *region = &layout->regions.at[file->made_up];
    return file->made_up_bytes < region->end - region->start;
}

/** The file, or a twin of it, with room for one more made-up function. */
static uint32_t file_with_room(struct pc_layout *layout, uint32_t file) {
    uint32_t roomy = file_at(layout, file)->overflow ? file_at(layout, file)->overflow : file;
    if (has_room(layout, file_at(layout, roomy)))
        return roomy;
    if (file_at(layout, roomy)->region) {
        roomy = pc_placed_file_twin(&layout->files, file);
        file_at(layout, file)->overflow = roomy;
    }
    file_at(layout, roomy)->made_up = add_chunk(layout, roomy);
    file_at(layout, roomy)->made_up_bytes = 0;
    return roomy;
}

/** One address for each name. Without a name, one for each `address`, so that such frames stay apart. */
static struct pc_placed_frame make_up(struct pc_layout *layout, uint32_t file, uint32_t name,
                                      uint64_t address) {
    uint64_t key = name ? name : address;
    uint32_t subkey = 2 * file + (name != 0);
    uint32_t id = pc_map_get(&layout->made_up_by_name, key, subkey);
    if (id || !file)
        return layout->made_up.at[id];

    uint32_t roomy = file_with_room(layout, file);
    struct pc_placed_file *row = file_at(layout, roomy);
    struct pc_placed_frame placed = {.region = row->made_up, .name = name};
    placed.address = layout->regions.at[placed.region].start + row->made_up_bytes + SLOT_BYTES / 2;
    row->made_up_bytes += SLOT_BYTES;
    pc_placed_file_claim(
        &layout->files, roomy,
        (struct pc_sampled_offset){
            .offset = placed.address, .name = name, .before = SLOT_BYTES / 2, .after = SLOT_BYTES / 2 - 1});
    if (PC_VEC_PUSH(arena_of(layout), &layout->made_up, placed))
        pc_map_put(arena_of(layout), &layout->made_up_by_name, key, subkey,
                   (uint32_t)layout->made_up.count - 1);
    return placed;
}

/** An address that is in no mapping of any process. */
static struct pc_placed_frame nowhere(bool kernel) {
    return kernel
               ? (struct pc_placed_frame){.address = KERNEL_ZONE + SLOT_BYTES, .region = PC_REGION_NO_KERNEL}
               : (struct pc_placed_frame){.address = USER_ZONE + SLOT_BYTES, .region = PC_REGION_NO_USER};
}

struct pc_placed_frame pc_layout_displace(struct pc_layout *layout, struct pc_placed_frame placed) {
    struct pc_target_region region = layout->regions.at[placed.region];
    if (!region.file)
        return nowhere(false);
    size_t made_up = layout->made_up.count;
    if (file_at(layout, region.file)->by_address) {
        placed = make_up(layout, region.file, placed.name, placed.address);
        layout->moved += layout->made_up.count - made_up;
        return placed;
    }
    uint64_t offset = placed.address - region.start + region.pgoff;
    uint64_t pgoff = offset - offset % USER_CHUNK_BYTES;
    placed.region = pc_map_get(&layout->windows, pgoff, region.file);
    if (!placed.region && (placed.region = add_chunk(layout, region.file))) {
        layout->regions.at[placed.region].pgoff = pgoff;
        pc_map_put(arena_of(layout), &layout->windows, pgoff, region.file, placed.region);
        layout->moved++;
    }
    placed.address = layout->regions.at[placed.region].start + (offset - pgoff);
    return placed;
}

/* ---- Frames ---- */

static bool is_address(const struct pc_layout *layout, uint64_t address) {
    return address >= layout->files.rules->lowest_address && address < PC_CONTEXT_FIRST &&
           !in_zone(USER_ZONE, address);
}

static struct pc_placed_frame place_unmapped(struct pc_layout *layout, const struct pc_frame *frame) {
    bool kernel = frame->flags & PC_FRAME_KERNEL;
    struct pc_placed_frame placed = nowhere(kernel);
    if (!is_address(layout, frame->address))
        return placed;
    if (kernel) {
        uint32_t there =
            pc_range_tree_find(&layout->range_pool, &layout->kernel_ranges, frame->address).value;
        if (in_zone(KERNEL_ZONE, frame->address) || (there && there != PC_REGION_NO_KERNEL))
            return placed;
        struct pc_address_range keep_free = {
            .start = frame->address, .end = frame->address + 1, .value = PC_REGION_NO_KERNEL};
        pc_range_tree_put(&layout->range_pool, &layout->kernel_ranges, keep_free);
    }
    placed.address = frame->address;
    return placed;
}

static bool callers_point_into_call(const struct pc_layout *layout, const struct pc_frame *frame) {
    return layout->files.rules->callers_point_into_call ||
           (layout->user_callers_point_into_call && !(frame->flags & PC_FRAME_KERNEL));
}

/** A caller's address as the target's recorder would write it, if that is still in its function and
 *  mapping. */
static uint64_t caller_address(const struct pc_layout *layout, const struct pc_frame *frame) {
    const struct pc_mapping *mapping = &profile_of(layout)->mappings.at[frame->mapping];
    uint32_t kind = profile_of(layout)->modules.at[mapping->module].kind;
    bool into_call = callers_point_into_call(layout, frame);
    // After a call that never returns, the return address can be the start of the next function. The call
    // itself has the right name for any tool, whether or not it takes 1 off.
    if (!into_call && frame->flags & PC_FRAME_RETURN_ADDRESS && frame->symbol_size &&
        frame->symbol_offset == frame->symbol_size)
        return frame->address - 1;
    if (!(frame->flags & (into_call ? PC_FRAME_RETURN_ADDRESS : PC_FRAME_CALLER)) || kind == PC_MODULE_DEX ||
        kind == PC_MODULE_SCRIPT)
        return frame->address;

    enum pc_arch arch = pc_metadata_arch(&pc_job_input(layout->files.job)->metadata);
    bool arm = arch == PC_ARCH_ARM || arch == PC_ARCH_ARM64;
    uint64_t address = into_call ? frame->address - (arm ? 2 : 1) : (frame->address | arm) + 1;
    uint64_t in_symbol = frame->symbol_offset + (address - frame->address);
    bool keeps_name = !frame->function || in_symbol < (frame->symbol_size ? frame->symbol_size : UINT32_MAX);
    return keeps_name && address > mapping->start && address < mapping->end ? address : frame->address;
}

/** A reader that takes the frame for a return address may look up the byte before it, which then needs the
 *  same name. That is claimed too, unless the frame is known to begin its function. */
static bool claim_byte_before(struct pc_layout *layout, const struct pc_frame *frame, uint32_t file,
                              struct pc_sampled_offset sampled) {
    const struct pc_profile *profile = profile_of(layout);
    bool is_caller = frame->flags & (PC_FRAME_RETURN_ADDRESS | PC_FRAME_CALLER);
    bool may_be_caller = sampled.before ? is_caller : !is_caller && !frame->symbol_size;
    if (!sampled.name || !sampled.offset || !may_be_caller || callers_point_into_call(layout, frame) ||
        profile->modules.at[pc_frame_module(profile, frame)].kind == PC_MODULE_SCRIPT)
        return true;
    sampled.offset--;
    sampled.before -= sampled.before != 0;
    sampled.after += sampled.after != UINT32_MAX;
    return pc_placed_file_claim(&layout->files, file, sampled);
}

/** The result has no region if the frame cannot be at that address. */
static struct pc_placed_frame place_at(struct pc_layout *layout, const struct pc_frame *frame, uint32_t name,
                                       uint64_t address) {
    const struct pc_mapping *mapping = &profile_of(layout)->mappings.at[frame->mapping];
    struct pc_placed_frame placed = {.address = address, .name = name};
    if (!is_address(layout, address) || address < mapping->start || address >= mapping->end)
        return placed;
    uint32_t id = mapping->flags & PC_MAPPING_KERNEL ? kernel_region(layout, mapping, address)
                                                     : mapping_region(layout, frame->mapping, name != 0);
    const struct pc_target_region *region = &layout->regions.at[id];
    struct pc_sampled_offset sampled = {.offset = address - region->start + region->pgoff, .name = name};
    sampled.before = (uint32_t)(frame->symbol_offset + (address - frame->address));
    sampled.after = frame->symbol_size > sampled.before ? frame->symbol_size - sampled.before - 1 : 0;
    if (!id || in_zone(USER_ZONE, sampled.offset) || (!region->kernel && sampled.offset > MAX_OFFSET) ||
        !pc_placed_file_claim(&layout->files, region->file, sampled) ||
        (address > region->start && !claim_byte_before(layout, frame, region->file, sampled)))
        return placed;
    uint64_t bias = load_of(layout, mapping).bias;
    if (bias && bias < MAX_BIAS && !region->kernel && !file_at(layout, region->file)->by_address)
        file_at(layout, region->file)->bias = bias;
    placed.region = id;
    return placed;
}

static bool has_real_address(const struct pc_layout *layout, const struct pc_frame *frame) {
    return frame->mapping && !(profile_of(layout)->mappings.at[frame->mapping].flags & PC_MAPPING_MADE_UP);
}

static struct pc_placed_frame make_up_for(struct pc_layout *layout, const struct pc_frame *frame,
                                          uint32_t name) {
    const struct pc_mapping *mapping = &profile_of(layout)->mappings.at[frame->mapping];
    bool kernel = mapping->flags & PC_MAPPING_KERNEL ||
                  (frame->flags & PC_FRAME_KERNEL && !has_real_address(layout, frame));
    return make_up(layout, pc_placed_file(&layout->files, mapping->module, kernel, name != 0), name,
                   frame->address);
}

struct pc_placed_frame pc_layout_place(struct pc_layout *layout, uint32_t frame) {
    const struct pc_profile *profile = profile_of(layout);
    const struct pc_frame *row = &profile->frames.at[frame];
    uint32_t name = profile->functions.at[row->function].name;
    struct pc_placed_frame placed = {0};
    if (!name && !profile->modules.at[pc_frame_module(profile, row)].path) {
        placed = place_unmapped(layout, row);
    } else if (has_real_address(layout, row)) {
        placed = place_at(layout, row, name, caller_address(layout, row));
        if (!placed.region)
            placed = place_at(layout, row, name, row->address);
        layout->moved += !placed.region;
    }
    if (!placed.region)
        placed = make_up_for(layout, row, name);
    if (PC_VEC_COVER(arena_of(layout), &layout->addresses, frame) &&
        PC_VEC_COVER(arena_of(layout), &layout->by_frame, frame)) {
        layout->by_frame.at[frame] = placed;
        layout->addresses.at[frame] = placed.address;
    }
    return placed;
}

struct pc_placed_frame pc_layout_inlined(struct pc_layout *layout, uint32_t frame, uint32_t function) {
    const struct pc_profile *profile = profile_of(layout);
    return make_up_for(layout, &profile->frames.at[frame], profile->functions.at[function].name);
}
