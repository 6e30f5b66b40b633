// A recording as the recorder saw it, in a form that is the same for perf, simpleperf and hiperf.
//
// The parts that describe the whole recording are in memory: the attrs, the metadata and the stored symbol
// tables. The records can be far larger than memory, so they are pulled one at a time, as events. No address
// has been looked up yet; that is the resolver's job.
//
// The three recorders share a file format but disagree on what some of it means. A reader settles that by
// turning the record into the one meaning given here. Where that would take a look at every address or
// symbol, it sets one of the recording's quirks.
#pragma once

#include "core/base/strings.h"
#include "core/model/counter.h"
#include "core/model/metadata.h"
#include "core/model/payload.h"

struct pc_attr {
    const char *name;
    struct pc_counter counter;
    bool never_sampled; // It is only read along with the samples of another, or carries side-band records.
};

/* ---- Symbols, as data; only core looks them up and demangles ---- */

enum pc_module_kind {
    PC_MODULE_NATIVE,
    PC_MODULE_KERNEL,
    PC_MODULE_KERNEL_MODULE,
    PC_MODULE_DEX,      // Interpreted Java.
    PC_MODULE_JAVA_JIT, // ART's code cache.
    PC_MODULE_JIT,      // Any other generated code.
    PC_MODULE_SCRIPT,   // ArkTS and V8.
    PC_MODULE_ANONYMOUS,
};

/** How an address `ip` in a mapping becomes the address to look up. `bias` is added to each. */
enum pc_symbol_rule {
    PC_SYMBOLS_BY_FILE_OFFSET,   // ip - start + pgoff
    PC_SYMBOLS_BY_MAP_OFFSET,    // ip - start
    PC_SYMBOLS_BY_ADDRESS,       // ip
    PC_SYMBOLS_BY_EXACT_ADDRESS, // ip, which must equal the symbol's; the size means nothing
};

struct pc_symbol {
    uint64_t address;
    uint64_t size;
    const char *name; // Perhaps mangled.
};

enum {
    PC_BUILD_ID_MAX_DIGITS = 128, // A longer text is no build id.
    PC_LONGEST_PATH_BYTES = 4096, // Linux's PATH_MAX. A longer path in a recording names no file.
};

/** What the recording says about one path. */
struct pc_stored_file {
    const char *path;
    const char *build_id; // Lower-case hex, perhaps filled up with zeros; or NULL.
    bool has_symbols;     // It has an entry in the symbol feature, perhaps an empty one.
    enum pc_module_kind kind;
    enum pc_symbol_rule rule;
    uint64_t bias;
    PC_VEC(struct pc_symbol) symbols; // In any order.
    struct pc_bytes image;            // The whole ELF file, where the recorder embedded it.
};

/** The differences between recorders that core has to know. All zero is what the kernel means. Each names the
 *  file and function in the recorder's source that it comes from. */
struct pc_quirks {
    // The context that stands in for any unknown one in a call chain; 0 if those are ignored, as in
    // simpleperf (SampleRecord::GetCallChain in its record.cpp). perf finds no mapping in a hypervisor's
    // context (thread__find_map in its event.c). hiperf tries the process and then the kernel
    // (SymbolManager::ResolveSymbol in its symbol_manager.cpp).
    uint64_t unknown_context;
    // The kernel records each caller's return address. simpleperf takes 2 (Arm) or 1 off it while recording,
    // so that it lies within the call (SampleRecord::AdjustCallChainGeneratedByKernel in its record.cpp).
    // hiperf takes off 4, on the HongMeng kernel only (AdjustCallChain in its callstack_processor.cpp).
    bool callers_point_into_call;
    // hiperf began to do so only after OpenHarmony 5.0, and a file does not give its version. So the callers
    // count as return addresses after all if the machine code shows that they are.
    bool callers_may_be_return_addresses;
    // hiperf skips the entries 0 and 1 anywhere in a chain (SymbolicRecord in its callstack_processor.cpp).
    bool low_addresses_are_padding;
    // hiperf stores kernel symbols with size 0, and such a symbol reaches up to the next one
    // (SymbolsFile::GetSymbolWithVaddr in its symbols_file.cpp). In simpleperf it holds no address.
    bool sizeless_symbols_extend;
    // Of the stored symbols at one address, hiperf keeps the first (SymbolsFile::AdjustSymbols in its
    // symbols_file.cpp), and simpleperf finds the last (Dso::FindSymbol in its dso.cpp).
    bool first_stored_alias_wins;
    // simpleperf gives a thread that no record has named the name of its process (ThreadTree::CreateThread in
    // its thread_tree.cpp).
    bool threads_inherit_name;
    // simpleperf tries the kernel's symbols for an address that its module has no name for
    // (ThreadTree::FindSymbol in its thread_tree.cpp).
    bool modules_fall_back_to_kernel;
    // simpleperf shows the dynamic linker's "__dl_x" as "[linker]x" (Dso::Demangle in its dso.cpp).
    bool linker_prefix;
    // hiperf demangles while it records, and shows stored names as they are
    // (SymbolsFile::LoadSymbolsFromSaved in its symbols_file.cpp). So with exact names, one that it left
    // mangled stays mangled.
    bool stored_names_are_demangled;
    // simpleperf has one symbol, "@plt", for all of a binary's PLT (AddSymbolForPltSection in its
    // read_elf.cpp).
    bool plt_is_one_symbol;
    // hiperf stores a script's function as "name:[url:FILE:LINE:COLUMN]"
    // (HapFileSymbols::GetSymbolWithPcAndMap in its symbols_file.cpp).
    bool script_names_hold_position;
};

struct pc_recording {
    struct pc_arena arena;
    PC_VEC(struct pc_attr) attrs;
    struct pc_metadata metadata;
    struct pc_quirks quirks;
    PC_VEC(struct pc_stored_file *) files; // Row n belongs to id n + 1 of `paths`.
    struct pc_strings paths;
    struct pc_bytes kallsyms;   // Embedded text; may be empty.
    uint64_t pointer_auth_mask; // Bits to clear from return addresses; 0 if not recorded.
    // One moment on the samples' clock and since 1970, as `perf record -k` notes it; else both are 0.
    uint64_t clock_reference_ns, wall_reference_ns;
    uint32_t generation; // Advances whenever any of the above changes in mid-stream.

    // The samples so far have yet to be named, by what the recording says now. This has that done.
    void (*before_edit)(void *user);
    void *before_edit_user;
};

/** A reader calls this before it changes the recording in mid-stream. */
void pc_recording_edit(struct pc_recording *recording);
/** NULL if there is none. */
const struct pc_stored_file *pc_recording_find_file(const struct pc_recording *recording,
                                                    struct pc_bytes path);
/** Finds or adds; NULL on failure, or for an empty path. The entry never moves. */
struct pc_stored_file *pc_recording_file(struct pc_recording *recording, struct pc_bytes path);

/* ---- Events ---- */

/* Values from PC_CONTEXT_FIRST up in a call chain are no frames, but say where the frames after them
 * are looked up. */
#define PC_CONTEXT_FIRST (UINT64_MAX - 4094)
#define PC_CONTEXT_KERNEL (UINT64_MAX - 127)
#define PC_CONTEXT_USER (UINT64_MAX - 511)
#define PC_CONTEXT_NOWHERE (UINT64_MAX - 31)
#define PC_CONTEXT_EITHER (UINT64_MAX - 4093) // The process, then the kernel.
// The next entry is the pid of a microkernel's server, whose mappings are tried first until the next context.
#define PC_CONTEXT_SERVER (UINT64_MAX - 4092)

#define PC_NO_ID (-1)

struct pc_sample_event {
    uint64_t period;
    uint64_t leaf;
    // Where `leaf` and the callers up to their first context are looked up; 0 if there is no stack.
    uint64_t leaf_context;
    int32_t leaf_server;     // As after PC_CONTEXT_SERVER, for the same frames; or 0.
    struct pc_bytes callers; // Little-endian u64s, from the leaf outwards, with contexts.
    struct pc_sample_payload payload;
    struct pc_shared_block *block; // Views that lie in it last for as long as it is retained. May be NULL.
    bool cut_short;                // The recorder's own unwinding failed, or the rest of the stack is lost.
    // The user callers lie within their calls, whatever the quirks say: they come from an unwinder or from
    // LBR.
    bool user_callers_point_into_call;
};

/** Replaces whatever it overlaps. With `kernel` it is in the one address space that all share. */
struct pc_map_event {
    uint64_t start, length, pgoff;
    struct pc_bytes path;
    struct pc_bytes build_id; // Binary; empty unless the record itself has it.
    struct pc_bytes function; // If not empty, the mapping is this one function.
    enum pc_module_kind kind; // As far as the record tells; a stored file's kind wins over NATIVE.
    bool kernel;
    bool executable;
    bool underlay;        // Only fills the gaps between what is mapped already.
    bool has_symbol_base; // Stored symbols are at ip - symbol_base, whatever their rule.
    uint64_t symbol_base;
    // For the kernel: `pgoff` is the run-time address of this symbol, unless it is 0 or this is empty.
    struct pc_bytes anchor;
    // Which file was mapped, as the kernel's MMAP2 record says unless it has a build id. Else all are 0.
    uint32_t device_major, device_minor;
    uint64_t inode, inode_generation;
    uint64_t time_ns; // The event's own.
};

enum pc_event_kind {
    PC_EVENT_SAMPLE,
    PC_EVENT_MAP,
    PC_EVENT_COMM, // Renames the thread. An exec leaves the mappings alone.
    PC_EVENT_FORK, // Replaces the thread by one with its parent's name.
    PC_EVENT_EXIT, // Changes nothing, since samples may follow.
    PC_EVENT_SWITCH,
    PC_EVENT_LOST,
};

/** Its views are valid until the next event is pulled. Events come in the order in which they apply. */
struct pc_event {
    enum pc_event_kind kind;
    uint32_t attr;
    int32_t pid, tid, cpu; // PC_NO_ID if unknown.
    bool follows_gap;      // Damage may have taken events that came just before this one.
    uint64_t time_ns;      // 0 if unknown.
    union {
        struct pc_sample_event sample;
        struct pc_map_event map;
        struct {
            struct pc_bytes name;
            bool exec;
        } comm;
        struct {
            int32_t ppid, ptid;
            bool copies_mappings; // For a new process; else it starts with none.
            bool changes_nothing; // The child keeps whatever name and mappings other events give it.
        } fork;
        struct {
            bool out, preempted;
        } context_switch;
        uint64_t lost_samples;
    };
};
