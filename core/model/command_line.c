#include "core/model/command_line.h"

#include "core/base/text.h"

/** The options of each recorder's `record` whose value is the next word, from perf's builtin-record.c,
 * simpleperf's cmd_record_impl.h and hiperf's subcommand_record.cpp. The first whose name is in the
 * recorder's counts. */
static const struct recorder {
    const char *name, *options;
} recorders[] = {
    {.name = "simpleperf",
     .options =
         "-c -e -f -j -m -o -p -t --add-counter --add-meta-info --addr-filter --app --aux-buffer-size "
         "--binary --call-graph --callchain-joiner-min-matching-nodes --clockid --cpu --cpu-percent "
         "--cycle-threshold --delay --duration --etm-flush-interval --exclude-pid --exclude-process-name "
         "--exclude-thread-name --exclude-tid --group --include-pid --include-process-name "
         "--include-thread-name --include-tid --kprobe --log --out-fd --size-limit --start_profiling_fd "
         "--stop-signal-fd --symfs --tp-filter --tracepoint-events --user-buffer-size"},
    {.name = "hiperf",
     .options =
         "-c -d -e -f -g -j -m -o -p -s -t --add-counter --app --backtrack-sec --call-stack --chkms "
         "--clockid --cmdline-size --control --cpu-limit --data-limit --exclude-process --exclude-thread "
         "--exclude-tid --period --pipe_input --pipe_output --symbol-dir"},
    {.name = "perf",
     .options = "-c -C -D -e -F -G -j -k -m -o -p -r -t -u --affinity --branch-filter --call-graph --cgroup "
                "--clockid --control --count --cpu --delay --event --filter --freq --mmap-flush "
                "--mmap-pages --num-thread-synthesize --output --pid --proc-map-timeout --realtime "
                "--switch-max-files --switch-output-event --synth --tid --uid --vmlinux"},
};

static bool is_among(struct pc_bytes word, const char *words) {
    for (struct pc_bytes rest = pc_bytes_str(words); rest.size;)
        if (pc_bytes_equal(pc_text_split(&rest, ' '), word))
            return true;
    return false;
}

/** NULL if the command does not begin with a recorder, but with the program itself. */
static const struct recorder *recorder_of(struct pc_bytes command) {
    const struct pc_bytes name = pc_text_basename(pc_text_split(&command, ' '));
    for (size_t i = 0; i < PC_COUNT(recorders); i++) {
        // Debian runs perf as "perf_6.1", and simpleperf's scripts push "simpleperf_arm64".
        const struct pc_bytes rest = pc_bytes_after(name, strlen(recorders[i].name));
        if (pc_bytes_starts(name, recorders[i].name) && (rest.size == 0 || rest.data[0] == '_'))
            return &recorders[i];
    }
    return NULL;
}

const char *pc_recorder_of_command(struct pc_bytes command) {
    const struct recorder *recorder = recorder_of(command);
    return recorder ? recorder->name : NULL;
}

/** Takes words up to and with the first that is neither an option nor a value of one of `options`. */
static struct pc_bytes next_operand(struct pc_bytes *rest, const char *options) {
    while (rest->size) {
        const struct pc_bytes word = pc_text_split(rest, ' ');
        if (pc_bytes_is(word, "--"))
            return pc_text_split(rest, ' ');
        if (is_among(word, options))
            pc_text_split(rest, ' ');
        else if (word.size && word.data[0] != '-')
            return word;
    }
    return pc_bytes_str("");
}

struct pc_bytes pc_command_without_arguments(struct pc_bytes command) {
    struct pc_bytes rest = command;
    const struct pc_bytes first = pc_text_split(&rest, ' ');
    const struct recorder *recorder = recorder_of(command);
    if (!recorder)
        return first;
    const char *options = recorder->options;
    struct pc_bytes word = next_operand(&rest, "");
    if (word.size && !pc_bytes_is(word, "record")) {
        // Under another subcommand the letters mean other things: `perf c2c record -u` has no value.
        word = next_operand(&rest, "");
        options = "--call-graph --event --freq --output -F -e -o";
    }
    if (!pc_bytes_is(word, "record"))
        return first;
    next_operand(&rest, options);
    return pc_text_trim(pc_bytes_first(command, command.size - rest.size));
}
