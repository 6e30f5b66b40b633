#include "core/aggregate/top_calls.h"

struct call {
    uint32_t caller, callee;
    uint32_t next_in, next_out; // The next call with this callee, and with this caller.
};

struct function {
    bool wants_callers, wants_callees;
    uint32_t first_in, first_out;
};

struct finder {
    struct pc_top *top;
    struct function *functions; // Beside the grouping's rows.
    PC_VEC(struct call) calls;  // Row 0 stands for all that are not wanted.
    struct pc_map call_ids;
    pc_tallies *of_functions, *of_calls;
};

static uint32_t add_call(struct finder *f, uint32_t caller, uint32_t callee) {
    const struct call call = {.caller = caller,
                              .callee = callee,
                              .next_in = f->functions[callee].first_in,
                              .next_out = f->functions[caller].first_out};
    if (!PC_VEC_PUSH(f->top->arena, &f->calls, call))
        return 0;
    const uint32_t id = (uint32_t)f->calls.count - 1;
    f->functions[callee].first_in = f->functions[caller].first_out = id;
    pc_map_put(f->top->arena, &f->call_ids, caller, callee, id);
    return id;
}

/** Where a walk down a stack has got to. */
struct position {
    uint32_t function; // 0 above the root.
    uint32_t call;     // By which that function was entered.
};

/** Steps into a function. Returns whether that is a call which is wanted. */
static inline bool enter(struct finder *f, pc_tallies *sums, struct position *at, uint32_t callee) {
    const uint32_t caller = at->function;
    if (callee == caller)
        return false;
    *at = (struct position){.function = callee};
    if (!caller || !(f->functions[caller].wants_callees || f->functions[callee].wants_callers))
        return false;
    uint32_t call = pc_map_get(&f->call_ids, caller, callee);
    call = call ? call : add_call(f, caller, callee);
    at->call = PC_VEC_COVER(f->top->arena, sums, call) ? call : 0;
    return at->call;
}

static void sum_event(struct finder *f, size_t event) {
    struct pc_top *top = f->top;
    pc_tallies *functions = &f->of_functions[event], *calls = &f->of_calls[event];
    if (!PC_VEC_RESIZE(top->arena, functions, top->grouping->rows.count) ||
        !PC_VEC_RESIZE(top->arena, calls, 1))
        return;
    struct pc_grouped_frames frames = pc_top_frames(top);
    struct pc_stack_walk walk;
    pc_stack_walk_init(&walk, top->job, top->events[event].event, &frames.rows);
    while (pc_next_chain(&walk)) {
        struct position in_callers = {0};
        for (size_t i = 0; i < walk.callers.count; i++) {
            pc_tally_caller(&functions->at[walk.callers.at[i]], &walk);
            if (enter(f, calls, &in_callers, walk.callers.at[i]))
                pc_tally_caller(&calls->at[in_callers.call], &walk);
        }
        while (pc_next_leaf(&walk)) {
            struct position at = in_callers;
            for (size_t i = 0; i < walk.leaf.count; i++) {
                pc_tally_leaf(&functions->at[walk.leaf.at[i]], &walk);
                if (enter(f, calls, &at, walk.leaf.at[i]))
                    pc_tally_leaf(&calls->at[at.call], &walk);
            }
            functions->at[at.function].cost.self += walk.weight;
            calls->at[at.call].cost.self += walk.weight;
        }
    }
    pc_stack_walk_deinit(&walk);
}

/** `ids` is room to work in. */
static void add_calls(struct finder *f, uint32_t function, enum pc_top_role role, pc_u32_vec *ids) {
    const bool inwards = role == PC_TOP_CALLER;
    ids->count = 0;
    for (uint32_t id = inwards ? f->functions[function].first_in : f->functions[function].first_out; id;
         id = inwards ? f->calls.at[id].next_in : f->calls.at[id].next_out)
        PC_VEC_PUSH(f->top->arena, ids, id);
    pc_top_choose(f->top, f->of_calls, ids);
    for (size_t i = 0; i < ids->count; i++) {
        const struct call *call = &f->calls.at[ids->at[i]];
        pc_top_add_row(f->top,
                       (struct pc_top_row){.role = role, .group = inwards ? call->caller : call->callee},
                       f->of_calls, ids->at[i]);
    }
}

void pc_top_calls(struct pc_top *top, const char *callers, const char *callees) {
    const bool *wants_callers = callers ? pc_top_match(top, "--callers", callers) : NULL;
    const bool *wants_callees = callees ? pc_top_match(top, "--callees", callees) : NULL;
    const size_t count = top->grouping->rows.count;
    struct finder f = {.top = top,
                       .functions = pc_arena_array(top->arena, count, sizeof *f.functions),
                       .of_functions = pc_arena_array(top->arena, top->event_count, sizeof(pc_tallies)),
                       .of_calls = pc_arena_array(top->arena, top->event_count, sizeof(pc_tallies))};
    if (!PC_VEC_RESIZE(top->arena, &f.calls, 1) || !pc_ok(top->job->ctx))
        return;
    for (size_t id = 0; id < count; id++)
        f.functions[id] = (struct function){.wants_callers = wants_callers && wants_callers[id],
                                            .wants_callees = wants_callees && wants_callees[id]};
    for (size_t event = 0; event < top->event_count; event++)
        sum_event(&f, event);

    pc_u32_vec matches = pc_top_counted(top, f.of_functions, count), ids = {0};
    size_t kept = 0;
    for (size_t i = 0; i < matches.count; i++)
        if (f.functions[matches.at[i]].wants_callers || f.functions[matches.at[i]].wants_callees)
            matches.at[kept++] = matches.at[i];
    matches.count = kept;
    pc_top_choose(top, f.of_functions, &matches);
    for (size_t i = 0; i < matches.count && pc_ok(top->job->ctx); i++) {
        const uint32_t function = matches.at[i];
        pc_top_add_row(top, (struct pc_top_row){.role = PC_TOP_MATCH, .group = function}, f.of_functions,
                       function);
        if (f.functions[function].wants_callers)
            add_calls(&f, function, PC_TOP_CALLER, &ids);
        if (f.functions[function].wants_callees)
            add_calls(&f, function, PC_TOP_CALLEE, &ids);
    }
}
