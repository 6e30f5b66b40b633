// The files of a directory recording that are symbolic links.
#include "tests/support/test.h"

#include <unistd.h>

static void copy_part(const char *name, const char *to) {
    const char *from = pc_arena_printf(pc_test_arena(), "corpus/perf/directory.data/%s", name);
    pc_test_write(pc_test_scratch_path(to), pc_test_read(pc_test_source_path(from)));
}

static void test_a_link_out_of_the_folder_takes_host_files(void) {
    copy_part("data", "recording/data");
    copy_part("data.0", "recording/data.0");
    copy_part("data.1", "elsewhere");
    REQUIRE(symlink("../elsewhere", pc_test_scratch_path("recording/data.1")) == 0);
    const char *folder = pc_test_scratch_path("recording");
    CHECK_INT(pc_test_samples_of_file((struct pc_options){.host_files = true}, folder).outcome,
              PC_OUTCOME_OK);
    CHECK(pc_test_samples_of_file((struct pc_options){.raw = true}, folder).outcome != PC_OUTCOME_OK);
}

PC_TEST_MAIN(TEST(test_a_link_out_of_the_folder_takes_host_files))
