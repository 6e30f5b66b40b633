// Stands in for the fuzzing engine in the ordinary tests: runs a target on each of the files named.
#include "fuzz/harness/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool replay(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    const size_t size = (size_t)status.st_size;
    uint8_t *data = malloc(size ? size : 1); // With no slack, so that ASan sees an overrun.
    FILE *file = fopen(path, "rb");
    const bool loaded = data && file && fread(data, 1, size, file) == size;
    if (loaded)
        LLVMFuzzerTestOneInput(data, size);
    if (file)
        fclose(file);
    free(data);
    return loaded;
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        if (!replay(argv[i])) {
            perror(argv[i]);
            return 1;
        }
    }
    return 0;
}
