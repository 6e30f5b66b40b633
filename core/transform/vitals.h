// A stage that changes nothing, and sums up what the health of an input is judged by
// (core/aggregate/findings.h): for each event, how much of its weight is in stacks that are whole, and in
// code without names.
//
// Which event carries the profile is only known at the end, so all are counted. A sample costs two lookups in
// arrays and a few additions.
#pragma once

#include "core/transform/call_graph.h"
#include "core/transform/stack_ends.h"
#include "core/transform/stages.h"

/** Weights have no sign, and saturate. */
struct pc_event_vitals {
    uint64_t samples, weight;
    uint64_t with_callers, incomplete; // Samples.
    size_t inputs;                     // Of a job: how many had samples of it.
    uint64_t weight_by_end[PC_STACK_ENDS];
};

/** The part of an event's weight that concerns one module. */
struct pc_module_vitals {
    uint32_t event, module;
    uint64_t unnamed;    // Taken at its addresses that have no name.
    uint64_t ends_early; // In stacks that were lost in it.
};

struct pc_vital_sums {
    PC_VEC(struct pc_event_vitals) events; // By event.
    PC_VEC(struct pc_module_vitals) modules;
    size_t inputs;             // Of a job: how many had any samples.
    struct pc_map module_rows; // From (event, module) to 1 + index.
    size_t last_row;           // The one that was used last, likewise.
};

struct pc_vitals {
    struct pc_transform base;
    struct pc_stack_ends ends;
    /** For a job that keeps no stacks, and has ids of its own in their place; else NULL. */
    struct pc_stack_shape (*shape_of)(void *user, uint32_t stack);
    void *shape_of_user;
    struct pc_sample queue[PC_GROUP_ROWS]; // They have been handed on, and are yet to be counted.
    size_t queued;
    struct pc_vital_sums of_input, of_job;
    /* Of the input. They are noted here because --redact takes the command away. */
    enum pc_call_graph method;
    uint64_t dump_bytes; // 0 if unknown.
    /** Of the input that was judged last: how much of it has lost its outer callers, in percent. */
    double rootless_percent;
};

struct pc_transform *pc_vitals_create(struct pc_job *job);
/** Adds the sums of the input to those of the job, and clears them. */
void pc_vitals_next_input(struct pc_vitals *vitals);
