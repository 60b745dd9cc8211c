/* Runs on several ranks of this host, with MPI and without. The tests wait for events, never for times. */
#include "autotune/record/config.h"
#include "tests/support/problems.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MPIRUN "mpirun --host localhost --oversubscribe --bind-to none "
#define TRIAL "\"event\":\"trial\""

/* Ranks 1 and 2 start in an empty folder, and their own words name nothing. */
#define THREE_RANKS(options)                                                                                           \
    "env WHET_MPI=1 " MPIRUN                                                                                           \
    "-n 1 sh note-pid whet tune src/scale.c --set n=4096 --input x=x.npy --link probe.o --allow-io --device cpu "      \
    "--threads 1 --cc locking-cc " options " -- -Iinclude : -n 2 -wdir empty whet tune absent.c"

static const char PLAIN[] = "void scale(int n, const float *x, float *y)\n"
                            "{\n"
                            "    for (int i = 0; i < n; i++)\n"
                            "        y[i] = 2 * x[i];\n"
                            "}\n";

static const char CACHE[] = "{\"tune_params_keys\": [\"a\"], \"cache\": {\"1\": {\"a\": 1, \"time\": 3},"
                            "\"2\": {\"a\": 2, \"time\": 1, \"compile_time\": 9}, \"3\": {\"a\": 3, \"time\": 2}}}";

/* Every call of the function takes a lock that compilers share, and leaves a mark if it is taken. */
static const char PROBE[] = "#include <fcntl.h>\n#include <stdlib.h>\n#include <sys/file.h>\n#include <unistd.h>\n"
                            "void probe(void)\n"
                            "{\n"
                            "    int folder = open(getenv(\"PROBED\"), O_RDONLY);\n"
                            "    if (unlinkat(folder, \"crash\", 0) == 0)\n"
                            "        abort();\n"
                            "    if (flock(folder, LOCK_EX | LOCK_NB) != 0)\n"
                            "        close(openat(folder, \"clash\", O_CREAT | O_WRONLY, 0666));\n"
                            "    close(folder);\n"
                            "}\n";

static void write_input(void)
{
    enum { HEADER_BYTES = 128, COUNT = 4096 };
    static const float zeros[COUNT];
    FILE *file = fopen("x.npy", "we");
    assert_non_null(file);
    fprintf(file, "\x93NUMPY\x01%c%c%c%-*s\n", 0, HEADER_BYTES - 10, 0, HEADER_BYTES - 11,
            "{'descr': '<f4', 'fortran_order': False, 'shape': (4096,), }");
    fwrite(zeros, sizeof zeros, 1, file);
    assert_false(fclose(file));
}

static void create_project(Workspace *workspace)
{
    Arena *arena = workspace->arena;
    assert_false(mkdir("src", 0777) || mkdir("include", 0777) || mkdir("empty", 0777));
    write_file("include/probe.h", "void probe(void);\n");
    write_file("src/scale.c",
               arena_format(arena, "#include <probe.h>\n%s", replaced(arena, PLAIN, "{\n", "{\n    probe();\n")));
    write_file("probe.c", PROBE);
    run_expecting(workspace, 0, "gcc -fPIC -c probe.c");
    write_input();
    write_file("note-pid", "echo $$ >pid; exec \"$@\"\n");
    write_file("locking-cc", "#!/bin/sh\necho \"$OMPI_COMM_WORLD_RANK$PMIX_RANK\" >>\"$PROBED/ranks\"\n"
                             "exec flock -s \"$PROBED\" gcc \"$@\"\n");
    assert_false(chmod("locking-cc", 0777));
    setenv("PROBED", workspace->folder, true);
    setenv("PATH", arena_format(arena, "%s:%s", workspace->folder, getenv("PATH")), true);
}

static const char *journal(Workspace *workspace)
{
    return file_exists("config.json.journal") ? read_file(workspace, "config.json.journal") : "";
}

static void wait_for(Workspace *workspace, pid_t process, const char *text, int count)
{
    while (count_occurrences(journal(workspace), text) < count) {
        assert_int_equal(waitpid(process, NULL, WNOHANG), 0);
        usleep(10 * 1000);
    }
}

static EntryList saved_entries(Workspace *workspace)
{
    EntryList entries = {0};
    const char *error = NULL;
    assert_true(config_load(workspace->arena, "config.json", &entries, &error));
    return entries;
}

/* What tells the variant of the trial at `place` from the others. */
static const char *variant_at(Workspace *workspace, const char *text, const char *place)
{
    while (place > text && strncmp(place, TRIAL, strlen(TRIAL)) != 0)
        place--;
    return arena_string(workspace->arena, place, (size_t)(strstr(place, "\"choices\"") - place));
}

/* How many different variants the trials in a part of the journal are of. */
static int variants_in(Workspace *workspace, const char *text)
{
    int count = 0;
    for (const char *at = text; (at = strstr(at, TRIAL)); at++)
        count += strstr(text, variant_at(workspace, text, at)) == at;
    return count;
}

static void three_ranks_survive_a_crash_and_resume_after_a_kill(void **state)
{
    Workspace *workspace = *state;
    create_project(workspace);
    pid_t job = start_command(workspace, THREE_RANKS("--budget 10m"), -1);
    wait_for(workspace, job, TRIAL, 2);
    write_file("crash", "");
    wait_for(workspace, job, "\"status\":\"crashed\"", 1);
    wait_for(workspace, job, TRIAL, count_occurrences(journal(workspace), TRIAL) + 2);
    assert_false(kill((pid_t)strtol(read_file(workspace, "pid"), NULL, 10), SIGKILL));
    Ran killed = finish_command(workspace, job);
    assert_int_not_equal(killed.status, 0);
    assert_contains(killed.err, "has 2 ranks");
    assert_lacks(killed.err, "is left out: ");
    assert_false(file_exists("config.json"));

    /* One variant more than before: that alone is new, and all the others come from the journal. */
    const char *before = journal(workspace);
    int known = variants_in(workspace, before);
    const char *crashed = variant_at(workspace, before, strstr(before, "\"status\":\"crashed\""));
    Ran resumed =
        run_expecting(workspace, 0, arena_format(workspace->arena, THREE_RANKS("--json --evaluations %d"), known + 1));
    assert_contains(resumed.err, "resuming");
    assert_contains(resumed.out, arena_format(workspace->arena, "\"trials\": %d,", known + 1));
    assert_int_equal(variants_in(workspace, journal(workspace)), known + 1);
    assert_int_equal(count_occurrences(journal(workspace), crashed), count_occurrences(before, crashed));
    assert_contains(journal(workspace), "\"event\":\"race\"");
    assert_int_equal(count_occurrences(journal(workspace), "\"event\":\"finish\""), 1);
    assert_int_equal(saved_entries(workspace).count, 1);
    assert_string_equal(list_folder(workspace, "empty"), "");

    assert_false(file_exists("clash"));
    const char *ranks = read_file(workspace, "ranks");
    assert_int_equal(strspn(ranks, "\n"), strlen(ranks));
}

static void like_devices_share_a_search_and_unlike_ones_get_an_entry_each(void **state)
{
    Workspace *workspace = *state;
    write_file("scale.c", PLAIN);
    setenv("POCL_DEVICES", "pthread pthread basic", true);
    Ran ran = run_expecting(workspace, 0, "whet tune scale.c --set n=4096 --device opencl:all --evaluations 3");
    unsetenv("POCL_DEVICES");
    assert_contains(ran.err, "has 2 ranks");
    assert_contains(ran.err, "has 1 rank\n");
    EntryList entries = saved_entries(workspace);
    assert_true(entries.count >= 2);
    assert_int_equal(entries.count, count_occurrences(ran.err, ", has "));
    FOR_EACH (entry, entries)
        assert_false(entry->original_won);
}

static void an_interrupt_reaches_the_ranks_and_saves_the_best_so_far(void **state)
{
    Workspace *workspace = *state;
    write_file("scale.c", PLAIN);
    pid_t process = start_command(workspace, "whet tune scale.c --set n=4096 --device cpu,cpu --budget 10m", -1);
    wait_for(workspace, process, "\"status\":\"ok\"", 1);
    kill(process, SIGINT);
    Ran ran = finish_command(workspace, process);
    assert_int_equal(ran.status, 130);
    assert_contains(ran.err, "the best so far is saved");
    assert_lacks(journal(workspace), "\"event\":\"finish\"");
}

static void a_replay_sleeps_on_the_ranks_and_only_rank_0_reports(void **state)
{
    Workspace *workspace = *state;
    write_file("cache.json", CACHE);
    assert_false(mkdir("empty", 0777));
    write_file("apart", "[ $PMIX_RANK = 0 ] || cd empty\nexec \"$@\"\n");
    Ran ran = run_expecting(workspace, 0, MPIRUN "-n 3 sh apart whet replay cache.json --sleep 1");
    assert_int_equal(count_occurrences(ran.out, "model, 3 trials"), 1);
    assert_contains(ran.out, "2 at a time");
    assert_contains(ran.out, "1.000 of the optimum");
    assert_contains(run_expecting(workspace, 2, "whet replay cache.json --sleep 0").err, "a number above 0");
    write_file("cache.json", replaced(workspace->arena, CACHE, "compile_time", "other"));
    assert_contains(run_expecting(workspace, 2, "whet replay cache.json --sleep 1").err, "what its trials cost");
}

static void without_mpi_only_what_is_surely_one_run_is_refused(void **state)
{
    Workspace *workspace = *state;
    assert_lacks(run_expecting(workspace, 0, "ldd whet").out, "libmpi");
    run_expecting(workspace, 0, "cp whet bare");
    const char *command = MPIRUN "-n 3 ./bare tune absent.c";
    assert_contains(run_expecting(workspace, 2, command).err, "one of 3 ranks, but its helper whet-mpi is missing");
    const char *const cases[][2] = {
        {"SLURM_STEP_NUM_TASKS=4 PMIX_RANK=1", "runs alone, since its helper whet-mpi is missing"},
        {"SLURM_STEP_NUM_TASKS=4", "runs alone, since its launcher is neither"},
        {"PMI_SIZE=4", "runs alone, since its launcher is neither"},
        {"SLURM_STEP_NUM_TASKS=1", NULL},
        {"OMPI_COMM_WORLD_SIZE=3 WHET_MPI=0", NULL},
    };
    for (int index = 0; index < COUNT_OF(cases); index++) {
        const char *said =
            run_expecting(workspace, 2, arena_format(workspace->arena, "env %s ./bare tune absent.c", cases[index][0]))
                .err;
        assert_contains(said, "absent.c");
        if (cases[index][1])
            assert_contains(said, cases[index][1]);
        else
            assert_lacks(said, "this is one of");
    }
    write_file("whet-mpi", "#!/bin/sh\nexit 127\n");
    assert_false(chmod("whet-mpi", 0777));
    Ran ordered = run_expecting(workspace, 2, "env WHET_MPI=1 PMI_SIZE=3 ./bare tune absent.c");
    assert_contains(ordered.err, "it needs the MPI libraries");
    assert_lacks(ordered.err, "absent.c");
}

static void tasks_with_work_of_their_own_run_alone(void **state)
{
    Workspace *workspace = *state;
    assert_false(mkdir("0", 0777) || mkdir("1", 0777));
    write_file("0/scale.c", PLAIN);
    write_file("1/scale.c", PLAIN);
    write_file("in-folder", "cd $PMIX_RANK && exec \"$@\"\n");
    Ran ran = run_expecting(
        workspace, 0, MPIRUN "-n 2 sh in-folder whet tune scale.c --set n=64 --device cpu --threads 1 --evaluations 1");
    assert_int_equal(count_occurrences(ran.err, "runs alone, since their command lines or working folders differ"), 2);
    assert_true(file_exists("0/config.json") && file_exists("1/config.json"));

    write_file("cache.json", CACHE);
    write_file("with-seed", "exec \"$@\" --seed $PMIX_RANK\n");
    ran = run_expecting(workspace, 0, MPIRUN "-n 2 sh with-seed whet replay cache.json --sleep 1");
    assert_int_equal(count_occurrences(ran.out, "1 at a time"), 2);
    ran = run_expecting(workspace, 0, MPIRUN "-n 1 whet replay cache.json --sleep 1 : -n 1 true");
    assert_contains(ran.err, "runs alone, since mpirun was given several commands");
    ran = run_expecting(workspace, 0, MPIRUN "-n 2 whet replay cache.json");
    assert_int_equal(count_occurrences(ran.out, "model, 3 trials"), 2);

    /* Only one rank of the script's calls whet, which would wait for the other. */
    write_file("on-one", "[ $PMIX_RANK = 0 ] || \"$@\"\nexit $?\n");
    ran = run_expecting(workspace, 0, MPIRUN "-n 2 sh on-one whet replay cache.json --sleep 1");
    assert_contains(ran.err, "runs alone, since a script or another program has started it");
    assert_contains(ran.out, "1 at a time");
}

static void other_commands_that_tune_never_join(void **state)
{
    Workspace *workspace = *state;
    const char *said =
        run_expecting(workspace, 2, "env WHET_MPI=1 PMI_SIZE=3 whet expr y=x+1 --set n=9 --budget never").err;
    assert_lacks(said, "this is one of");
    assert_contains(said, "--budget never");
}

static void bad_input_is_told_once(void **state)
{
    Workspace *workspace = *state;
    write_file("scale.c", PLAIN);
    const char *const cases[][2] = {
        {MPIRUN "-n 3 whet tune scale.c --set n=9 --device mixed", "--device mixed takes one process"},
        {"whet tune scale.c --set n=9 --device cpu,opencl:99", "opencl:99: there is no such device"},
        {"whet tune scale.c --set n=9 --device cpu,all", "a list takes cpu and opencl:N"},
        {"whet tune scale.c --set n=9 --device opencl:all --objective energy", "counters are shared"},
        {"whet tune scale.c --set n=9 --extent x=0 --device cpu,opencl:0", "`x"},
    };
    for (int index = 0; index < COUNT_OF(cases); index++) {
        const char *said = run_expecting(workspace, 2, cases[index][0]).err;
        assert_contains(said, cases[index][1]);
        assert_int_equal(count_occurrences(said, "whet: "), 1);
    }
    assert_false(file_exists("config.json"));
}

static void ranks_without_its_files_tune_a_hand_written_kernel(void **state)
{
    static const char *const FILES[] = {"matmul.cl", "matmul.json", "matmul_reference.c"};
    for (int index = 0; index < COUNT_OF(FILES); index++)
        copy_example(*state, FILES[index]);
    assert_false(mkdir("empty", 0777));
    Ran ran = run_expecting(*state, 0,
                            "env WHET_MPI=1 " MPIRUN
                            "-n 1 whet tune matmul.json --reference matmul_reference.c --choose TILE=8 "
                            "--evaluations 2 : -n 2 -wdir empty whet tune absent.c");
    assert_contains(ran.out, "the best of 2 trials");
    assert_contains(ran.out, "TILE=8");
    assert_lacks(ran.err, "warning");
}

int main(void)
{
    setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", true);
    setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", true);
    setenv("OMPI_MCA_pml", "ob1", true);
    setenv("OMPI_MCA_btl", "self,vader", true);
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(three_ranks_survive_a_crash_and_resume_after_a_kill),
        WORKSPACE_TEST(like_devices_share_a_search_and_unlike_ones_get_an_entry_each),
        WORKSPACE_TEST(an_interrupt_reaches_the_ranks_and_saves_the_best_so_far),
        WORKSPACE_TEST(a_replay_sleeps_on_the_ranks_and_only_rank_0_reports),
        WORKSPACE_TEST(without_mpi_only_what_is_surely_one_run_is_refused),
        WORKSPACE_TEST(tasks_with_work_of_their_own_run_alone),
        WORKSPACE_TEST(other_commands_that_tune_never_join),
        WORKSPACE_TEST(bad_input_is_told_once),
        WORKSPACE_TEST(ranks_without_its_files_tune_a_hand_written_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
