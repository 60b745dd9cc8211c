/* The `whet` program: finds the command, reads its options, and runs it. */
#include "autotune/cli/command.h"
#include "autotune/cli/jit_service.h"
#include "autotune/cluster/launch.h"
#include "autotune/measure/worker.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const Command *const commands[] = {
    &tune_command,    &emit_command,         &build_command,   &merge_command,     &capture_command,
    &explain_command, &check_command,        &compare_command, &replay_command,    &devices_command,
    &expr_command,    &specializers_command, &verify_command,  &schedules_command, &space_command,
};

static void print_overview(FILE *stream)
{
    fputs("whet makes a plain C function faster, on the CPU or an OpenCL device.\n\n"
          "    whet tune kernel.c --set n=4000000 -o config.json\n"
          "    whet emit config.json -o tuned.c\n\n",
          stream);
    for (int index = 0; index < COUNT_OF(commands); index++)
        fprintf(stream, "  %-12s %s\n", commands[index]->name, commands[index]->summary);
    fputs("\n`whet COMMAND --help` lists a command's options, and `whet --version` gives the version.\n", stream);
}

static Status run_command(Arena *arena, const Command *command, int count, char *const *words)
{
    const char *usage = grammar_usage(arena, command->name, &command->grammar), *error = NULL;
    CommandLine line;
    if (!command_line_parse(arena, &command->grammar, count, words, &line, &error))
        return fail(STATUS_BAD_INPUT, arena_format(arena, "%s\nusage: %s\n`whet %s --help` lists the options.", error,
                                                   usage, command->name));
    if (!line.help)
        return command->run(arena, &line);
    printf("usage: %s\n\n%s\n\n%s", usage, command->summary, grammar_help(arena, &command->grammar));
    return STATUS_DONE;
}

static Status dispatch(Arena *arena, const char *name, int count, char *const *words)
{
    if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
        print_overview(stdout);
        return STATUS_DONE;
    }
    /* Others tune too, for a caller that may be an MPI program's rank. */
    if (strcmp(name, tune_command.name) != 0 && strcmp(name, replay_command.name) != 0)
        launch_disown();
    if (!strcmp(name, JIT_ARGUMENT))
        return serve_jit(arena, count, words);
    if (!strcmp(name, "--version")) {
        puts("whet " WHET_VERSION);
        return STATUS_DONE;
    }
    for (int index = 0; index < COUNT_OF(commands); index++)
        if (!strcmp(name, commands[index]->name))
            return run_command(arena, commands[index], count, words);
    if (*name)
        complain(arena_format(arena, "unknown command `%s`\n\n", name));
    print_overview(stderr);
    return STATUS_BAD_INPUT;
}

int main(int argc, char **argv)
{
    if (worker_requested(argc, argv))
        worker_main();

    Arena *arena = arena_new();
    Status status = argc > 1 ? dispatch(arena, argv[1], argc - 2, argv + 2) : dispatch(arena, "", 0, NULL);
    if (fflush(stdout) || ferror(stdout))
        status = fail(STATUS_FAILED, arena_format(arena, "cannot write to stdout: %s", strerror(errno)));
    arena_free(arena);
    return (int)status;
}
