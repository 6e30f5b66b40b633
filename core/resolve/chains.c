#include "core/resolve/chains.h"

#include "core/base/parallel.h"

enum { FRAMES_IN_A_PIECE = 48 << 10, PREFETCH_DISTANCE = 16 };

/* ---- Finding the variants ---- */

struct first_variant {
    uint32_t kind, id;
};

struct variant_finder {
    struct pc_arena arena;
    struct pc_worker_counts *counts;
    struct first_variant *first; // By raw chain.
    struct pc_map others;        // By raw chain and kind.
};

static uint32_t add_variant(struct variant_finder *f, struct pc_log_part *part,
                            const struct pc_logged_sample *sample) {
    struct pc_worker_counts *counts = f->counts;
    const struct pc_variant variant = {.leaf = counts->frames[sample->counted.leaf_site],
                                       .callers = sample->counted.raw_chain};
    part->variant_frames += 1 + counts->chains.at[variant.callers].depth;
    return PC_VEC_PUSH(&counts->log_arena, &counts->variants, variant) ? (uint32_t)counts->variants.count - 1
                                                                       : 0;
}

/** A chain's sites are freed with the part that first had it, unless they are moved. */
static void keep_for_later_parts(struct variant_finder *f, uint32_t id) {
    struct pc_raw_chain *chain = &f->counts->chains.at[id];
    if (!chain->is_kept)
        chain->sites = pc_arena_copy_array(&f->counts->chain_arena, chain->sites,
                                           pc_packed_sites_size(chain->depth, chain->site_bytes), 1);
    chain->is_kept = true;
}

static inline uint32_t variant_of(struct variant_finder *f, struct pc_log_part *part,
                                  const struct pc_logged_sample *sample, uint32_t kind) {
    const uint32_t chain = sample->counted.raw_chain;
    struct first_variant *first = &f->first[chain];
    if (!first->id)
        *first = (struct first_variant){.kind = kind, .id = add_variant(f, part, sample)};
    if (first->kind == kind)
        return first->id;
    uint32_t id = pc_map_get(&f->others, chain, kind);
    if (!id) {
        id = add_variant(f, part, sample);
        pc_map_put(&f->arena, &f->others, chain, kind, id);
        keep_for_later_parts(f, chain);
    }
    return id;
}

static void find_variants_in(struct variant_finder *f, struct pc_log_part *part) {
    const struct pc_leaf *leaves = f->counts->leaves;
    part->first_variant = (uint32_t)f->counts->variants.count;
    for (struct pc_logged_sample *sample = part->samples, *end = sample + part->count; sample < end;
         sample++) {
        if (end - sample > PREFETCH_DISTANCE) {
            __builtin_prefetch(&leaves[sample[PREFETCH_DISTANCE].counted.leaf_site]);
            __builtin_prefetch(&f->first[sample[PREFETCH_DISTANCE].counted.raw_chain]);
        }
        if (sample->counted.raw_chain) { // Else variant 0 gives it the empty stack.
            const struct pc_leaf leaf = leaves[sample->counted.leaf_site];
            sample->edited.variant = variant_of(f, part, sample, leaf.kind);
            sample->edited.shown_leaf = leaf.shown;
        }
    }
    part->end_variant = (uint32_t)f->counts->variants.count;
}

static void find_variants(void *user, size_t index) {
    const struct pc_segment *segment = user;
    struct pc_worker *worker = segment->workers[index];
    struct pc_worker_counts *counts = &worker->counts;
    struct variant_finder finder = {.arena.ctx = segment->arena.ctx, .counts = counts};
    finder.first = pc_arena_array(&finder.arena, counts->chains.count, sizeof *finder.first);
    if (finder.first &&
        PC_VEC_RESERVE(&counts->log_arena, &counts->variants, counts->chains.count / 8 * 9 + 1) &&
        PC_VEC_RESIZE(&counts->log_arena, &counts->variants, 1)) {
        for (size_t i = 0; counts->leaves && i < segment->parts.count;
             i++) // Without any, no sample has a stack.
            if (segment->parts.at[i]->worker == worker)
                find_variants_in(&finder, segment->parts.at[i]);
    }
    pc_arena_release(&finder.arena);
    pc_arena_free(&counts->chain_arena, counts->leaves);
}

/* ---- Editing and interning them, a few parts of the log at a time ---- */

struct edited_variant {
    struct pc_variant *variant;
    struct pc_edited_stack result;
};

struct piece {
    struct pc_arena arena;
    pc_u32_vec frames; // What is left of each variant's, one after another.
    PC_VEC(struct edited_variant) variants;
    struct pc_buffer scratch;
};

struct interning {
    struct pc_arena arena;
    struct pc_segment *segment;
    PC_VEC(size_t) first_parts; // Of each piece, and then the number of parts.
    struct piece pieces[PC_MOST_SLOTS];
};

static void edit_part(struct pc_feed *feed, const struct pc_log_part *part, struct piece *piece) {
    const struct pc_worker_counts *counts = &part->worker->counts;
    if (!PC_VEC_RESERVE(&piece->arena, &piece->frames, piece->frames.count + part->variant_frames) ||
        !PC_VEC_RESERVE(&piece->arena, &piece->variants,
                        piece->variants.count + (part->end_variant - part->first_variant)))
        return;
    const uint32_t *frame_of_site = counts->frames;
    for (uint32_t id = part->first_variant; id < part->end_variant; id++) {
        struct pc_variant *variant = &counts->variants.at[id];
        const struct pc_raw_chain chain = counts->chains.at[variant->callers];
        uint32_t *frames = piece->frames.at + piece->frames.count;
        frames[0] = variant->leaf;
        for (size_t i = 0; i < chain.depth; i++)
            frames[i + 1] = frame_of_site[pc_raw_chain_site(chain, i)];
        const struct pc_edited_stack result =
            pc_feed_edit(feed, frames, (size_t)chain.depth + 1, &piece->scratch);
        piece->variants.at[piece->variants.count++] =
            (struct edited_variant){.variant = variant, .result = result};
        piece->frames.count += result.depth;
    }
}

static void edit_piece(void *user, size_t index, size_t slot) {
    struct interning *n = user;
    struct piece *piece = &n->pieces[slot];
    piece->frames.count = piece->variants.count = 0;
    for (size_t i = n->first_parts.at[index]; i < n->first_parts.at[index + 1] && pc_ok(n->arena.ctx); i++)
        edit_part(n->segment->feed, n->segment->parts.at[i], piece);
}

/** Returns where the frames of the next group begin. */
static const uint32_t *intern_group(struct pc_profile *profile, const struct edited_variant *variants,
                                    size_t count, const uint32_t *frames) {
    struct pc_chain chains[PC_GROUP_ROWS] = {0};
    uint32_t ids[PC_GROUP_ROWS];
    for (size_t i = 0; i < count; frames += variants[i++].result.depth) {
        const struct pc_edited_stack result = variants[i].result;
        chains[i] =
            (struct pc_chain){.frames = frames + (result.depth != 0), .depth = PC_MAX(result.depth, 1) - 1};
        variants[i].variant->leaf = result.depth == 0 ? 0 : result.shows_leaf ? PC_OWN_LEAF : frames[0];
    }
    pc_profile_chains(profile, chains, count, ids);
    for (size_t i = 0; i < count; i++)
        variants[i].variant->callers = variants[i].result.depth ? ids[i] : variants[i].result.stack;
    return frames;
}

static void intern_piece(void *user, size_t index, size_t slot) {
    const struct interning *n = user;
    const struct piece *piece = &n->pieces[slot];
    const uint32_t *frames = piece->frames.at;
    for (size_t i = 0; i < piece->variants.count && pc_ok(n->arena.ctx); i += PC_GROUP_ROWS)
        frames = intern_group(n->segment->feed->job->profile, piece->variants.at + i,
                              PC_MIN(piece->variants.count - i, PC_GROUP_ROWS), frames);
    for (size_t i = n->first_parts.at[index]; i < n->first_parts.at[index + 1]; i++) {
        const struct pc_log_part *part = n->segment->parts.at[i];
        pc_arena_give_back(&part->worker->counts.chain_sites, part->sites_mark);
    }
    pc_poll(n->arena.ctx);
}

static void cut_into_pieces(struct interning *n) {
    const struct pc_segment *segment = n->segment;
    size_t frames = FRAMES_IN_A_PIECE;
    for (size_t i = 0; i < segment->parts.count; i++) {
        if (frames >= FRAMES_IN_A_PIECE && PC_VEC_PUSH(&n->arena, &n->first_parts, i))
            frames = 0;
        frames += segment->parts.at[i]->variant_frames;
    }
    PC_VEC_PUSH(&n->arena, &n->first_parts, segment->parts.count);
}

void pc_intern_chains(struct pc_segment *segment) {
    const struct pc_job *job = segment->feed->job;
    pc_for_each(segment->pool, segment->worker_count, find_variants, segment);
    struct interning *n = pc_arena_create(job->ctx, sizeof *n);
    if (!n)
        return;
    n->segment = segment;
    for (struct piece *piece = n->pieces; piece < n->pieces + PC_MOST_SLOTS; piece++)
        *piece = (struct piece){.arena.ctx = job->ctx, .scratch.arena = &piece->arena};
    cut_into_pieces(n);
    if (pc_ok(job->ctx))
        pc_for_each_in_order(
            pc_feed_edits_on_any_thread(segment->feed) ? segment->pool : NULL,
            (struct pc_ordered_work){
                .count = n->first_parts.count - 1, .prepare = edit_piece, .finish = intern_piece, .user = n});
    for (size_t i = 0; i < PC_MOST_SLOTS; i++)
        pc_arena_release(&n->pieces[i].arena);
    pc_arena_destroy(n);
    for (size_t i = 0; i < segment->worker_count; i++) {
        pc_arena_release(&segment->workers[i]->counts.chain_arena);
        pc_arena_release(&segment->workers[i]->counts.chain_sites);
    }
}
