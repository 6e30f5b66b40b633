#include "formats/perfdata/names.h"

#define NAME_AMONG(names, first, number) \
    ((number) >= (first) && (number) - (first) < PC_COUNT(names) ? (names)[(number) - (first)] : NULL)

const char *pc_record_name(enum pc_dialect dialect, uint32_t type) {
    static const char *const kernels[] = {"MMAP",
                                          "LOST",
                                          "COMM",
                                          "EXIT",
                                          "THROTTLE",
                                          "UNTHROTTLE",
                                          "FORK",
                                          "READ",
                                          "SAMPLE",
                                          "MMAP2",
                                          "AUX",
                                          "ITRACE_START",
                                          "LOST_SAMPLES",
                                          "SWITCH",
                                          "SWITCH_CPU_WIDE",
                                          "NAMESPACES",
                                          "KSYMBOL",
                                          "BPF_EVENT",
                                          "CGROUP",
                                          "TEXT_POKE",
                                          "AUX_OUTPUT_HW_ID",
                                          "CALLCHAIN_DEFERRED"};
    static const char *const perfs[] = {
        "ATTR",          "EVENT_TYPE",  "TRACING_DATA",   "BUILD_ID",      "FINISHED_ROUND",  "ID_INDEX",
        "AUXTRACE_INFO", "AUXTRACE",    "AUXTRACE_ERROR", "THREAD_MAP",    "CPU_MAP",         "STAT_CONFIG",
        "STAT",          "STAT_ROUND",  "EVENT_UPDATE",   "TIME_CONV",     "FEATURE",         "COMPRESSED",
        "FINISHED_INIT", "COMPRESSED2", "BPF_METADATA",   "SCHEDSTAT_CPU", "SCHEDSTAT_DOMAIN"};
    static const char *const simpleperfs[] = {"KERNEL_SYMBOL", "DSO",      "SYMBOL",    "SPLIT",
                                              "SPLIT_END",     "EVENT_ID", "CALLCHAIN", "UNWINDING_RESULT",
                                              "TRACING_DATA",  "DEBUG"};
    if (dialect == PC_DIALECT_HIPERF && type == PC_RECORD_FINISHED_INIT)
        return "SMO";
    const char *name = NAME_AMONG(kernels, PC_RECORD_MMAP, type);
    if (!name)
        name = NAME_AMONG(perfs, PC_RECORD_ATTR, type);
    if (!name && dialect == PC_DIALECT_SIMPLEPERF)
        name = NAME_AMONG(simpleperfs, PC_RECORD_KERNEL_SYMBOL, type);
    return name ? name : "";
}

const char *pc_feature_name(enum pc_dialect dialect, uint64_t bit) {
    static const char *const perfs[] = {
        "TRACING_DATA",  "BUILD_ID",        "HOSTNAME",     "OSRELEASE",    "VERSION",    "ARCH",
        "NRCPUS",        "CPUDESC",         "CPUID",        "TOTAL_MEM",    "CMDLINE",    "EVENT_DESC",
        "CPU_TOPOLOGY",  "NUMA_TOPOLOGY",   "BRANCH_STACK", "PMU_MAPPINGS", "GROUP_DESC", "AUXTRACE",
        "STAT",          "CACHE",           "SAMPLE_TIME",  "MEM_TOPOLOGY", "CLOCKID",    "DIR_FORMAT",
        "BPF_PROG_INFO", "BPF_BTF",         "COMPRESSED",   "CPU_PMU_CAPS", "CLOCK_DATA", "HYBRID_TOPOLOGY",
        "PMU_CAPS",      "CPU_DOMAIN_INFO", "E_MACHINE",    "CLN_SIZE"};
    static const char *const simpleperfs[] = {"FILE",  "META_INFO",       "DEBUG_UNWIND", "DEBUG_UNWIND_FILE",
                                              "FILE2", "ETM_BRANCH_LIST", "INIT_MAP"};
    static const char *const hiperfs[] = {"FILES_SYMBOL", "WORKLOAD_CMD",   "RECORD_TIME", "CPU_OFF",
                                          "HM_DEVHOST",   "UNISTACK_TABLE", "ADD_COUNTER"};
    const char *name = NAME_AMONG(perfs, PC_FEATURE_TRACING_DATA, bit);
    if (!name && dialect == PC_DIALECT_SIMPLEPERF)
        name = NAME_AMONG(simpleperfs, PC_FEATURE_FILE, bit);
    if (!name && dialect == PC_DIALECT_HIPERF)
        name = NAME_AMONG(hiperfs, PC_FEATURE_FILES_SYMBOL, bit);
    return name ? name : "";
}
