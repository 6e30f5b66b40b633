// How a folder OUT.symfs is tied to the recording that it was written with.
//
// Both hold one id of 16 bytes. The recording has it as the build id of a path that nothing maps, which perf
// carries along and otherwise ignores. The folder has it in a file, as 32 hex digits and a newline.
#pragma once

#define PC_SYMFS_ID_PATH "[perfconv.symfs]"
#define PC_SYMFS_ID_FILE ".recording-id"
