// The numbers of the fields of pprof's Profile message (proto/pprof.proto). The message is far too large to
// pack or unpack whole, so the reader and the writer handle its fields one at a time.
#pragma once

enum pc_pprof_field {
    PC_PPROF_SAMPLE_TYPE = 1,
    PC_PPROF_SAMPLE,
    PC_PPROF_MAPPING,
    PC_PPROF_LOCATION,
    PC_PPROF_FUNCTION,
    PC_PPROF_STRING,
    PC_PPROF_DROP_FRAMES,
    PC_PPROF_KEEP_FRAMES,
    PC_PPROF_TIME_NANOS,
    PC_PPROF_DURATION_NANOS,
    PC_PPROF_PERIOD_TYPE,
    PC_PPROF_PERIOD,
    PC_PPROF_COMMENT,
    PC_PPROF_DEFAULT_SAMPLE_TYPE,
    PC_PPROF_DOC_URL,
};
