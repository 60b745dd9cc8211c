/* Several entries in one emitted function, compiled and run. The variants are real, and each says when it runs. */
#include "ast/import/import.h"
#include "autotune/record/call_sizes.h"
#include "autotune/record/emit.h"
#include "autotune/record/repetition.h"
#include "autotune/record/spelling.h"
#include "autotune/record/version.h"
#include "autotune/specialize/generate.h"
#include "tests/support/sample_entry.h"
#include "tests/support/snippet.h"
#include "tests/support/workspace.h"

#include <stdlib.h>
#include <string.h>

#define WARNINGS " -Wall -Wextra -Wshadow -Wconversion -Werror "

typedef struct {
    Workspace *workspace;
    Arena *arena;
    const Program *program;
    EntryList entries;
    bool exact, deterministic;
    OpenclUse opencl;
    const char *driver; /* a file to build with; or "" */
} Trial;

static const char *input_path(Workspace *workspace, const char *path)
{
    return arena_format(workspace->arena, "%s/tests/%s", workspace->repository, path);
}

static Trial start(Workspace *workspace, const char *source, const char *function)
{
    write_file("kernel.c", source);
    const char *error = "";
    const Program *program =
        import_program(workspace->arena, &(ImportRequest){.path = "kernel.c", .function = function}, &error);
    if (!program)
        fail_msg("%s", error);
    return (Trial){workspace, workspace->arena, program, .driver = ""};
}

static Trial start_norms(Workspace *workspace)
{
    Trial trial =
        start(workspace, read_file(workspace, input_path(workspace, "end_to_end/inputs/release-1/released.c")), NULL);
    write_file("driver.c", read_file(workspace, input_path(workspace, "autotune/record/inputs/dispatch_driver.c")));
    trial.driver = "driver.c";
    return trial;
}

static Device processor(const char *name, const char *instructions)
{
    return (Device){.kind = DEVICE_CPU,
                    .name = name,
                    .cores = 2,
                    .vector_bytes = *instructions ? 32 : 16,
                    .cache_bytes = {32 << 10, 512 << 10, 16 << 20},
                    .instructions = instructions};
}

/* The variant will set `ran` to the entry's letter: A for the first. */
static Entry *add_marked(Trial *trial, Entry entry)
{
    const char *head = "void *whet_result)\n{\n";
    entry.text = replaced(trial->arena, entry.text, head,
                          arena_format(trial->arena, "%s    extern __thread char ran;\n    ran = '%c';\n", head,
                                       'A' + trial->entries.count));
    entry.source = "kernel.c";
    entry.sequence = trial->entries.count + 1;
    PUSH(trial->arena, trial->entries, entry);
    return &trial->entries.items[trial->entries.count - 1];
}

static Entry *add(Trial *trial, Device device, long n, double seconds)
{
    long *arguments = NEW_ARRAY(trial->arena, long, MAX_PARAMETERS);
    arguments[0] = n;
    arguments[1] = 1000;
    VariantRequest request = {trial->program,
                              arguments,
                              trial->exact,
                              &device,
                              .forced = device.kind != DEVICE_CPU,
                              .deterministic = trial->deterministic};
    Entry entry = sample_entry(trial->arena, n);
    entry.text = generate_variant(trial->arena, &request).text;
    entry.function = trial->program->name;
    entry.hash = written_hash(trial->arena, trial->program);
    entry.device.kind = device_kind_name(&device);
    entry.device.name = device.name;
    entry.device.instructions = device.instructions;
    entry.math = trial->exact ? "exact" : "relaxed";
    entry.deterministic = trial->deterministic;
    entry.seconds = seconds;
    entry.whet = WHET_VERSION;
    return add_marked(trial, entry);
}

static Emitted emit(Trial *trial)
{
    Emitted emitted = {0};
    const char *error = NULL;
    if (!emit_source(trial->arena, trial->entries, (EmitRequest){.opencl = trial->opencl}, &emitted, &error))
        fail_msg("%s", error);
    assert_int_equal(emitted.warnings.count, 0);
    write_file("tuned.c", emitted.text.data);
    return emitted;
}

static void build(Trial *trial, const char *compiler)
{
    bool uses_device = strstr(emit(trial).text.data, "<CL/cl.h>") != NULL;
    run_expecting(trial->workspace, 0,
                  arena_format(trial->arena, "%s" WARNINGS "tuned.c %s -o tuned -pthread -lm %s", compiler,
                               trial->driver, uses_device ? "-lOpenCL" : ""));
}

static const char *output_of(Trial *trial, const char *command)
{
    return run_expecting(trial->workspace, 0, command).out;
}

static void the_nearest_sizes_by_ratio_win(void **state)
{
    Trial trial = start_norms(*state);
    Device device = processor("Elsewhere", "");
    add(&trial, device, 100, 1);
    add(&trial, device, 4, 1)->original_won = true;
    add(&trial, device, 1600, 1);
    build(&trial, "gcc -O2 -fopenmp");
    assert_string_equal(output_of(&trial, "./tuned -5 0 19 21 399 401 4000"), "---AACC");

    /* The ratios multiply. At m=100, A starts ten times as far off as the others. */
    static const long COLUMNS[] = {1000, 100, 100};
    for (int index = 0; index < COUNT_OF(COLUMNS); index++)
        PUSH(trial.arena, trial.entries.items[index].sizes, (Size){"m", COLUMNS[index]});
    build(&trial, "clang-19 -std=c99");
    assert_string_equal(output_of(&trial, "./tuned 63 64 126 127"), "-AAC");
}

/* The released variant is for AVX-512, which qemu lacks. */
static void a_processor_gets_its_own_entry_or_the_widest_that_it_can_run(void **state)
{
#ifndef __x86_64__
    skip();
#endif
    Trial trial = start_norms(*state);
    const char *config = input_path(trial.workspace, "end_to_end/inputs/release-1/config.json");
    add_marked(&trial, load_entries(trial.arena, config).items[0]);
    add(&trial, processor("Wide", "avx2,fma"), 200, 3);
    add(&trial, processor("Faster", "avx2,fma"), 200, 2);
    for (int index = 1; index < trial.entries.count; index++)
        trial.entries.items[index].sizes = trial.entries.items[0].sizes;
    build(&trial, "clang-19 -O2");
    assert_string_equal(output_of(&trial, "./tuned 200"), strstr(cpu_device(trial.arena).instructions, "avx512") ? "A"
                                                          : *cpu_device(trial.arena).instructions                ? "C"
                                                                                                                 : "-");
    assert_string_equal(output_of(&trial, "qemu-x86_64 -cpu Nehalem ./tuned 200"), "-");

    add(&trial, processor("Narrow", ""), 200, 1)->sizes = trial.entries.items[0].sizes;
    build(&trial, "gcc -O2 -fopenmp");
    static const char *const CASES[][2] = {{"Haswell", "C"},
                                           {"Haswell,model-id=Wide", "B"},
                                           {"Haswell,model-id=Wider", "C"},
                                           {"Haswell,model-id=Narrow", "D"},
                                           {"Haswell,-fma,model-id=Wide", "D"},
                                           {"Nehalem", "D"}};
    for (int index = 0; index < COUNT_OF(CASES); index++)
        assert_string_equal(
            output_of(&trial, arena_format(trial.arena, "qemu-x86_64 -cpu %s ./tuned 200", CASES[index][0])),
            CASES[index][1]);
}

static const char SQUARES[] = "#include <stdio.h>\n#include <stdlib.h>\n"
                              "__thread char ran;\n"
                              "static void kernel(int n, const int *x, int *y)\n"
                              "{\n    for (int i = 0; i < n; i++)\n        y[i] = x[i] * x[i];\n}\n"
                              "int main(int argc, char **argv)\n{\n"
                              "    static int x[4000] = {3}, y[4000];\n"
                              "    for (int k = 1; k < argc; k++) {\n"
                              "        ran = '-';\n        y[0] = 0;\n        kernel(atoi(argv[k]), x, y);\n"
                              "        putchar(y[0] == 9 ? ran : '!');\n    }\n}\n";

static void a_device_serves_if_it_is_found_and_works(void **state)
{
    Trial trial = start(*state, SQUARES, "kernel");
    Device present = opencl_devices(trial.arena).items[0], absent = present;
    absent.name = "Another \"card\"";
    add(&trial, cpu_device(trial.arena), 10, 1);
    add(&trial, cpu_device(trial.arena), 1000, 9);
    add(&trial, present, 1000, 5);
    add(&trial, absent, 1000, 2);
    add(&trial, present, 10, 2);
    Entry *broken = add(&trial, present, 4000, 2);
    broken->text = replaced(trial.arena, broken->text, "get_group_id", "get_broken_id");
    build(&trial, "gcc -O2 -fopenmp");
    assert_lacks(read_file(trial.workspace, "tuned.c"), "ran = 'E'");
    Ran ran = run_expecting(trial.workspace, 0, "./tuned 10 1000 4000 4000");
    assert_string_equal(ran.out, "ACCC");
    assert_int_equal(count_occurrences(ran.err, "kernel runs without OpenCL"), 1);
    ran = run_expecting(trial.workspace, 0, "env OCL_ICD_VENDORS=/nowhere ./tuned 10 1000 4000");
    assert_string_equal(ran.out, "ABB");
    assert_string_equal(ran.err, "");
    assert_lacks(run_expecting(trial.workspace, 0, "env LD_DEBUG=files ./tuned 10").err, "pocl");
    assert_contains(run_expecting(trial.workspace, 0, "env LD_DEBUG=files ./tuned 1000").err, "pocl");
}

static void with_no_entry_for_the_cpu_any_device_serves_from_any_thread(void **state)
{
    Trial trial = start_norms(*state);
    Device absent = opencl_devices(trial.arena).items[0];
    absent.name = "Another card";
    add(&trial, absent, 10, 1);
    add(&trial, absent, 1000, 1);
    build(&trial, "clang-19");
    Ran ran = run_expecting(trial.workspace, 0, "./tuned 1000 10");
    assert_string_equal(ran.out, "BA");
    assert_string_equal(ran.err, "");
    ran = run_expecting(trial.workspace, 0, "env OCL_ICD_VENDORS=/nowhere ./tuned 1000 10");
    assert_string_equal(ran.out, "--");
    assert_int_equal(count_occurrences(ran.err, "norms runs without OpenCL"), 1);
}

static void a_mix_needs_all_its_devices(void **state)
{
    Trial trial = start(
        *state, replaced(((Workspace *)*state)->arena, SQUARES, "x[i] * x[i];", "x[i] * x[i] + x[i + 1] * x[i + 2];"),
        "kernel");
    DeviceList members = {0};
    PUSH(trial.arena, members, cpu_device(trial.arena));
    PUSH(trial.arena, members, opencl_devices(trial.arena).items[0]);
    Device mix = mixed_device(trial.arena, members), larger = mix;
    larger.name = arena_format(trial.arena, "%s + Another card", mix.name);
    add(&trial, members.items[0], 1000, 3);
    assert_contains(add(&trial, mix, 1000, 2)->text, "whet_members_1_prepare");
    add(&trial, larger, 1000, 1);
    build(&trial, "clang-19");
    assert_string_equal(output_of(&trial, "./tuned 1000"), "B");
    assert_string_equal(output_of(&trial, "env OCL_ICD_VENDORS=/nowhere ./tuned 1000"), "A");
}

static void a_device_that_lost_to_its_cpu_needs_no_opencl(void **state)
{
    Trial trial = start(*state, SQUARES, "kernel");
    add(&trial, processor("Slow", ""), 10, 9);
    long run = add(&trial, processor("Fast", ""), 10, 1)->sequence;
    Entry *device = add(&trial, opencl_devices(trial.arena).items[0], 10, 5);
    assert_contains(emit(&trial).text.data, "<CL/cl.h>");
    device->sequence = run;
    assert_lacks(emit(&trial).text.data, "<CL/cl.h>");
}

static void a_config_of_the_first_release_needs_opencl_only_if_it_did(void **state)
{
    Trial trial = start(*state, SQUARES, "kernel");
    add(&trial, opencl_devices(trial.arena).items[0], 1000, 1)->whet = "0.1.0";
    add(&trial, cpu_device(trial.arena), 10, 2)->whet = "0.1.0";
    Entry *device = trial.entries.items, *cpu = device + 1;
    assert_contains(emit(&trial).notes.items[0], "n=1000, which is from whet 0.1");
    run_expecting(trial.workspace, 0, "gcc -O2 -fopenmp tuned.c -lm -o tuned");
    assert_string_equal(output_of(&trial, "./tuned 10 1000"), "BB");

    /* Nor did it weigh entries with other flags. */
    cpu->sizes.items[0].value = 1000;
    assert_contains(emit(&trial).text.data, "<CL/cl.h>");
    PUSH(trial.arena, device->flags, "-O3");
    assert_lacks(emit(&trial).text.data, "<CL/cl.h>");
    cpu->sizes.items[0].value = 10;

    device->sequence = cpu->sequence + 1;
    assert_contains(emit(&trial).text.data, "<CL/cl.h>");
    device->sequence = 1;
    trial.opencl = OPENCL_WHERE_IT_WINS;
    build(&trial, "gcc");
    assert_string_equal(output_of(&trial, "./tuned 10 1000"), "BA");
}

static void devices_can_be_left_out(void **state)
{
    Trial trial = start(*state, SQUARES, "kernel");
    trial.opencl = OPENCL_NEVER;
    add(&trial, opencl_devices(trial.arena).items[0], 1000, 1);
    assert_string_equal(emit(&trial).text.data, SQUARES);
    assert_contains(emit(&trial).notes.items[0], "`kernel` has no entry for a CPU");
    const char *text = add(&trial, cpu_device(trial.arena), 1000, 2)->text;
    assert_contains(emit(&trial).text.data, text);
    assert_int_equal(emit(&trial).notes.count, 0);
}

static void entries_for_energy_are_ranked_by_it(void **state)
{
    Trial trial = start(*state, SQUARES, "kernel");
    add(&trial, processor("Fast", ""), 10, 1)->joules = 2;
    add(&trial, processor("Frugal", ""), 10, 2)->joules = 1;
    build(&trial, "gcc");
    assert_string_equal(output_of(&trial, "./tuned 10"), "B");
}

static const char BYTES[] = "#include <stdio.h>\n__thread char ran = '-';\ntypedef char Byte;\n"
                            "static long total(int n, const Byte *x)\n{\n    long sum = 0;\n"
                            "    for (int i = 0; i < n; i++)\n        sum += x[i];\n    return sum;\n}\n"
                            "int main(void)\n{\n    static const Byte x[100] = {(Byte)200};\n"
                            "    long sum = total(100, x);\n    printf(\"%ld %c %d\", sum, ran, __LINE__);\n}\n";

/* As on Arm. */
static void where_char_has_the_other_sign_the_original_runs(void **state)
{
    Trial trial = start(*state, BYTES, "total");
#ifdef __CHAR_UNSIGNED__
    skip();
#endif
    for (long n = 100; n <= 1000; n *= 10) {
        add(&trial, cpu_device(trial.arena), n, 1);
        build(&trial, "gcc");
        assert_string_equal(output_of(&trial, "./tuned"), "-56 A 15");
        build(&trial, "gcc -funsigned-char");
        assert_string_equal(output_of(&trial, "./tuned"), "200 - 15");
    }

    trial = start(*state, replaced(trial.arena, BYTES, "char Byte", "signed char Byte"), "total");
    add(&trial, cpu_device(trial.arena), 100, 1);
    assert_lacks(emit(&trial).text.data, "__CHAR_UNSIGNED__");

    trial = start(*state,
                  replaced(trial.arena, BYTES, "static long total(int n, const Byte *x)\n{",
                           "#ifdef WIDE\n#else\nstatic long total(int n, const Byte *x)\n{\n#endif"),
                  "total");
    add(&trial, cpu_device(trial.arena), 100, 1);
    build(&trial, "gcc");
    assert_contains(run_expecting(trial.workspace, 1, "gcc -funsigned-char -c tuned.c").err, "char has another sign");
}

static void entries_under_other_terms_are_left_out(void **state)
{
    Trial trial = start(*state, SQUARES, "kernel");
    Device device = processor("Elsewhere", "");
    add(&trial, device, 1, 1)->hash = "edited since";
    add(&trial, device, 2, 1)->math = "exact";
    add(&trial, device, 3, 1)->tolerance = 0.1;
    add(&trial, device, 4, 1)->deterministic = true;
    add(&trial, device, 5, 1)->data = "device";
    Entry *short_enums = add(&trial, device, 6, 1);
    PUSH(trial.arena, short_enums->flags, "-fshort-enums");
    const char *alone = add(&trial, device, 7, 1)->text;
    assert_contains(emit(&trial).text.data, alone);
    add(&trial, device, 8, 1)->text = alone;
    assert_contains(emit(&trial).text.data, alone);
    assert_lacks(emit(&trial).text.data, "whet_dispatch");

    add(&trial, device, 900, 1);
    build(&trial, "gcc");
    assert_string_equal(output_of(&trial, "./tuned 1 2 3 4 5 6 7 8 900"), "GGGGGGGGI");
}

/* It starts its names as the support text does, calls itself, redefines a macro, and has macros in whet's way. */
static const char AWKWARD[] =
    "#include <stdio.h>\n#define STEP 1\n#define entry 5\n#define rating(x) x\n#define count 2\n"
    "__thread char ran;\ntypedef struct { const long sum; int line; } Result;\nint sizes, table;\n"
    "__attribute__((visibility(\"default\"))) Result cpu(int n, const int x[static n] /* values */)\n{\n"
    "    long sum = STEP;\n#undef STEP\n#define STEP 10\n"
    "    for (int i = 0; i < n; i++)\n        sum += x[i] * STEP;\n"
    "    return (Result){sum + (n > 1 ? cpu(n / 8, x).sum : __func__[0]), __LINE__};\n}\n"
    "int main(void)\n{\n    static const int x[64] = {1, 2, 3, 4, 5, 6, 7, 8, 9};\n"
    "    for (int n = 1; n <= 64; n *= 8)\n"
    "        printf(\"%ld %d %d %d\\n\", cpu(n, x).sum, cpu(n, x).line, STEP + entry, __LINE__);\n}\n";

static void an_awkward_function_behaves_as_written(void **state)
{
    Trial trial = start(*state, AWKWARD, "cpu");
    run_expecting(trial.workspace, 0, "gcc kernel.c -o original");
    const char *expected = output_of(&trial, "./original");
    add(&trial, processor("Elsewhere", ""), 1, 1)->original_won = true;
    add(&trial, cpu_device(trial.arena), 8, 1);
    add(&trial, cpu_device(trial.arena), 64, 1);
    static const char *const COMPILERS[] = {"gcc -std=c99 -pedantic", "clang-19 -std=c99 -pedantic"};
    for (int index = 0; index < COUNT_OF(COMPILERS); index++) {
        build(&trial, COMPILERS[index]);
        assert_string_equal(output_of(&trial, "./tuned"), expected);
    }
    assert_contains(read_file(trial.workspace, "tuned.c"), "whet_2_cpu_call");
}

static void the_original_is_held_to_the_terms(void **state)
{
    static const char SOURCE[] = "void f(int n, float *x, float a)\n{\n#pragma omp parallel for /* mine */\n"
                                 "    for (int i = 0; i < n; i++)\n        x[i] = x[i] * a + 1;\n}\n";
    for (int strict = 0; strict < 2; strict++) {
        Trial trial = start(*state, SOURCE, NULL);
        trial.exact = trial.deterministic = strict;
        add(&trial, processor("Elsewhere", ""), 1, 1)->original_won = true;
        add(&trial, processor("Elsewhere", ""), 1000, 1);
        assert_int_equal(count_occurrences(emit(&trial).text.data, "#pragma omp parallel for /* mine */"), !strict);
#ifdef __x86_64__
        static const char *const COMPILERS[] = {"gcc", "clang-19"};
        for (int index = 0; index < COUNT_OF(COMPILERS); index++) {
            const char *code =
                output_of(&trial, arena_format(trial.arena, "%s -O2 -mfma -S tuned.c -o -", COMPILERS[index]));
            assert_int_equal(strstr(code, "vfmadd") != NULL, !strict);
        }
#endif
    }
}

static void a_function_with_state_gets_one_variant(void **state)
{
    static const char *const DECLARATIONS[] = {"static int calls; calls++;", "COUNT;",
                                               "static const int *last; last = x;"};
    for (int index = 0; index <= COUNT_OF(DECLARATIONS); index++) {
        bool has_state = index < COUNT_OF(DECLARATIONS);
        const char *source = arena_format(((Workspace *)*state)->arena,
                                          "#define COUNT static int calls; calls++\nvoid f(int n, int *x)\n"
                                          "{ %s for (int i = 0; i < n; i++) x[i]++; }",
                                          has_state ? DECLARATIONS[index] : "static const int two[] = {2}; n *= *two;");
        Trial trial = start(*state, source, NULL);
        add(&trial, processor("Elsewhere", ""), 10, 1);
        const char *latest = add(&trial, processor("Elsewhere", ""), 1000, 2)->text;
        Emitted emitted = emit(&trial);
        assert_int_equal(emitted.notes.count, has_state);
        assert_contains(emitted.text.data, has_state ? latest : "whet_0_f_choose");
        if (has_state)
            assert_contains(emitted.notes.items[0], "`f` has a `static` variable");
    }
}

static void a_body_is_copied_only_if_it_means_the_same_twice(void **state)
{
    static const char *const CASES[][2] = {
        {"static const int a = 1, t[2][2] = {{1, 2}, {3, 4}}; n = t[a][n & 1] + (int)sizeof(t) + (n & a);", NULL},
        {"static const char tag[] = \"a\"; n = tag[0];", NULL},
        {"static const char tag[] = \"a\"; keep(tag);", "`static`"},
        {"static const int a = 1, b = 2; keep(&(b));", "`static`"},
        {"static const int t[1][1] = {{1}}; keep(t[0]);", "`static`"},
        {"static const Pair p = {1, 2}; keep(p);", "`static`"},
        {"__asm__(\"here: nop\");", "`asm`"},
        {"n += NEXT;", "__COUNTER__"},
        {"\n#endif\n#if 1\n", "under an #if"},
    };
    Arena *arena = ((Workspace *)*state)->arena;
    for (int index = 0; index < COUNT_OF(CASES); index++) {
        const char *source = arena_format(arena,
                                          "#define NEXT __COUNTER__\ntypedef int Pair[2];\nvoid keep(const void *);\n"
                                          "#if 1\nvoid f(int n) { %s }\n#endif\n",
                                          CASES[index][0]);
        const char *obstacle = why_not_copied(arena, start(*state, source, "f").program, (StringList){0});
        if (CASES[index][1] ? !obstacle || !strstr(obstacle, CASES[index][1]) : obstacle != NULL)
            fail_msg("%s: %s", CASES[index][0], obstacle ? obstacle : "is copied");
    }
}

#define VECTOR "typedef struct { int n; float *x; } Vector;\n"
#define LOOP(n, x) "for (int i = 0; i < " n "; i++) " x "[i] = 0;"

static void only_sizes_that_are_safe_to_read_are_read(void **state)
{
    static const struct {
        const char *size;
        bool readable;
        const char *source;
    } CASES[] = {
        {"v->n", true, VECTOR "void f(Vector *v) { " LOOP("v->n", "v->x") " }"},
        {"v->n", true, VECTOR "void f(Vector *v) { int k = 2, n = v->n; " LOOP("n * k", "v->x") " }"},
        {"v.n", true, VECTOR "void f(int skip, Vector v) { if (!skip) " LOOP("v.n", "v.x") " }"},
        {"v->n", false, VECTOR "void f(int skip, Vector *v) { if (skip) return; " LOOP("v->n", "v->x") " }"},
        {"v->n", false, VECTOR "void f(Vector *v) { int n = v ? v->n : 0; " LOOP("n", "v->x") " }"},
        {"v->n", false, VECTOR "void f(int m, Vector *v) { for (; m; m -= v->n) " LOOP("v->n", "v->x") " }"},
        {"v->n", false, VECTOR "void f(Vector *v) { int m = sizeof v->n; if (m > 4) " LOOP("v->n", "v->x") " }"},
        {"n", true, "int n;\nvoid f(float *x) { " LOOP("n", "x") " }"},
        {"n", false,
         "static int g(void);\nvoid f(float *x) { " LOOP("g()", "x") " }\nint n;\nstatic int g(void) { return n; }"},
        {"n", false,
         "static int g(void);\nvoid f(float *x) { int n = g(); " LOOP(
             "n", "x") " }\nint n;\nstatic int g(void) { return n; }"},
        {"n", true, "extern int n;\nvoid f(int m, float *x) { " LOOP("m * n", "x") " }\nint n;"},
        {"global.n", false,
         "int n;\nstatic int g(void) { return n; }\nvoid f(int n, float *x) { " LOOP("n * g()", "x") " }"},
    };
    for (int index = 0; index < COUNT_OF(CASES); index++) {
        const Program *program = import_snippet(*state, CASES[index].source);
        bool is_known = false;
        FOR_EACH (parameter, program->parameters)
            is_known |= !strcmp(parameter->name, CASES[index].size);
        if (!is_known || is_readable_on_entry(*state, program, CASES[index].size) != CASES[index].readable)
            fail_msg("%s in %s", CASES[index].size, CASES[index].source);
    }
}

static void the_latest_stands_for_sizes_that_cannot_be_read(void **state)
{
    Trial trial = start(*state, VECTOR "void f(Vector *v) { if (v) " LOOP("v->n", "v->x") " }", NULL);
    add(&trial, processor("Elsewhere", ""), 10, 1)->sizes.items[0].name = "v->n";
    Entry *latest = add(&trial, processor("Elsewhere", ""), 1000, 2);
    latest->sizes.items[0].name = "v->n";
    assert_contains(emit(&trial).text.data, latest->text);
    assert_contains(emit(&trial).notes.items[0], "left out `f` on Elsewhere with v->n=10:");
}

int main(void)
{
    setenv("OMP_WAIT_POLICY", "passive", true);
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(the_nearest_sizes_by_ratio_win),
        WORKSPACE_TEST(a_processor_gets_its_own_entry_or_the_widest_that_it_can_run),
        WORKSPACE_TEST(a_device_serves_if_it_is_found_and_works),
        WORKSPACE_TEST(with_no_entry_for_the_cpu_any_device_serves_from_any_thread),
        WORKSPACE_TEST(a_mix_needs_all_its_devices),
        WORKSPACE_TEST(a_device_that_lost_to_its_cpu_needs_no_opencl),
        WORKSPACE_TEST(a_config_of_the_first_release_needs_opencl_only_if_it_did),
        WORKSPACE_TEST(devices_can_be_left_out),
        WORKSPACE_TEST(entries_for_energy_are_ranked_by_it),
        WORKSPACE_TEST(where_char_has_the_other_sign_the_original_runs),
        WORKSPACE_TEST(entries_under_other_terms_are_left_out),
        WORKSPACE_TEST(an_awkward_function_behaves_as_written),
        WORKSPACE_TEST(the_original_is_held_to_the_terms),
        WORKSPACE_TEST(a_function_with_state_gets_one_variant),
        WORKSPACE_TEST(a_body_is_copied_only_if_it_means_the_same_twice),
        ARENA_TEST(only_sizes_that_are_safe_to_read_are_read),
        WORKSPACE_TEST(the_latest_stands_for_sizes_that_cannot_be_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
