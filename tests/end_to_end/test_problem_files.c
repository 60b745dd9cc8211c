/* Reading problem files, and `whet space` on them. */
#include "autotune/problem/problem.h"
#include "tests/support/workspace.h"

#include <string.h>

/* A backquote stands for a double quote. */
static const char SAMPLE[] =
    "{`ConfigurationSpace`: {`TuningParameters`: ["
    "  {`Name`: `block_size_x`, `Type`: `int`, `Values`: `[2 ** i for i in range(3, 6)]`, `Default`: 16},"
    "  {`Name`: `tile`, `Type`: `uint`, `Values`: `range(1, 7)`, `Default`: [3]},"
    "  {`Name`: `scale`, `Type`: `float`, `Values`: `[0.5, 2.0]`, `Default`: 2},"
    "  {`Name`: `real`, `Type`: `string`, `Values`: `['float', 'float4']`},"
    "  {`Name`: `cached`, `Type`: `bool`, `Values`: [false, true], `Default`: true}],"
    " `Conditions`: [{`Expression`: `real == 'float' or tile <= 2`, `Parameters`: []}]},"
    "`Budget`: [{`Type`: `TuningDuration`, `BudgetValue`: 1.5}, {`Type`: `ConfigurationCount`, `BudgetValue`: 9}],"
    "`KernelSpecification`: {`Language`: `OpenCL`, `KernelName`: `blur`, `KernelFile`: `blur.cl`, `Stream`: null,"
    " `CompilerOptions`: [`-w`], `Device`: {`DeviceId`: 2}, `GlobalSizeType`: `OpenCL`,"
    " `GlobalSize`: {`X`: `960 / tile`, `Y`: `4`}, `LocalSize`: {`X`: `block_size_x`, `Y`: `2`},"
    " `ProblemSize`: [1000, 9], `GridDivX`: [`block_size_x`, `tile`],"
    " `Arguments`: ["
    "  {`Name`: `out`, `Type`: `float4`, `MemoryType`: `Vector`, `AccessType`: `WriteOnly`, `Size`: 64, `Output`: 1},"
    "  {`Name`: `in`, `Type`: `int16`, `MemoryType`: `Vector`, `Size`: `1000 + max(tile)`,"
    "   `FillType`: `Generator`, `DataSource`: `12 // (4 - i)`},"
    "  {`Type`: `uint8`, `MemoryType`: `Scalar`, `FillValue`: 255},"
    "  {`Type`: `double`, `MemoryType`: `Local`, `Size`: `block_size_x * tile`}],"
    " `ReferenceArguments`: [{`TargetName`: `out`, `FillType`: `BinaryRaw`, `DataSource`: `out.bin`,"
    "  `ValidationMethod`: `SideBySideComparison`, `ValidationThreshold`: 0.25}]}}";

static const int CONFIGURATION[] = {1, 2, 1, 0, 1};

static const char *quoted(Arena *arena, const char *text)
{
    char *copy = arena_format(arena, "%s", text);
    for (char *quote = copy; (quote = strchr(quote, '`'));)
        *quote = '"';
    return copy;
}

static const TuningProblem *parsed(Arena *arena, const char *text)
{
    const char *error = NULL;
    const TuningProblem *problem = problem_parse(arena, "in/p.json", quoted(arena, text), &error);
    if (!problem || problem->kernel_fault)
        fail_msg("%s", problem ? problem->kernel_fault : error);
    return problem;
}

static void parameters_become_choices_and_defines(void **state)
{
    const TuningProblem *problem = parsed(*state, SAMPLE);
    ChoiceList choices = {0};
    const char *error = NULL;
    ProblemConfiguration defaults = problem_choose(*state, problem, (AnswerList){0}, (AnswerList){0}, &choices, &error);
    assert_string_equal(problem_defines(*state, problem, defaults),
                        "#define block_size_x 16\n#define tile 3\n#define scale 2.0\n#define real float\n"
                        "#define cached 1\n");
    assert_int_equal(choices.items[0].answer, 16);
    assert_string_equal(choices.items[2].labels.items[choices.items[2].answer], "2.0");
    static const char *const pins[][2] = {{"scale", "2"}, {"real", "float4"}, {"cached", "True"}, {"tile", "1"}};
    for (int index = 0; index < COUNT_OF(pins); index++) {
        Answer answer;
        assert_true(problem_answer(*state, problem, pins[index][0], pins[index][1], &answer, &error));
        assert_int_equal(answer.value, 1);
    }
    assert_true(problem->budget_seconds == 1.5 && problem->budget_count == 9 && !problem->warnings.count);
    assert_string_equal(problem_substitute(*state, problem, defaults, "--param max-tile-size=tile -Wno-tile"),
                        "--param max-tile-size=3 -Wno-tile");
    problem = parsed(*state, replaced(*state, SAMPLE,
                                      "`Budget`:", "`Budget`: {`Type`: `ConfigurationCount`, `BudgetValue`: 4}, `x`:"));
    assert_int_equal(problem->budget_count, 4);
}

static void the_kernel_and_its_arguments_are_read(void **state)
{
    const TuningProblem *problem = parsed(*state, SAMPLE);
    const ProblemKernel *kernel = &problem->kernel;
    assert_string_equal(kernel->file, "in/blur.cl");
    assert_true(kernel->language == PROBLEM_OPENCL && kernel->platform == -1 && kernel->device == 2);
    const ProblemArgument *arguments = kernel->arguments.items;
    assert_true(arguments[0].type.lanes == 4 && arguments[0].is_output && !arguments[0].is_read);
    assert_true(arguments[1].count == 1006 && arguments[1].type.lane_bytes == 2 && arguments[1].is_written);
    assert_string_equal(arguments[2].name, "argument3");
    assert_int_equal(arguments[2].fill.whole, 255);
    long count;
    double values[3];
    const char *error = NULL;
    assert_true(problem_local_count(*state, problem, &arguments[3], CONFIGURATION, &count, &error) && count == 48);
    assert_true(problem_generate(*state, &arguments[1].fill, 1, 3, values, &error) && values[0] == 4 &&
                values[2] == 12);
    assert_false(problem_generate(*state, &arguments[1].fill, 2, 3, values, &error));
    assert_contains(error, "Arguments[1].DataSource: `12 // (4 - i)`: division by zero, where i=4");
    const ProblemReference *reference = kernel->references.items;
    assert_true(reference->target == 0 && reference->method == PROBLEM_SIDE_BY_SIDE && reference->threshold == 0.25);
    assert_string_equal(reference->fill.path, "in/out.bin");

    problem = parsed(*state, replaced(*state, SAMPLE, "1000 + max", "ProblemSize[0] * ProblemSize[1] + min"));
    assert_int_equal(problem->kernel.arguments.items[1].count, 9001);
}

static const char *launch_text(Arena *arena, const char *text)
{
    ProblemLaunch launch;
    const char *error = NULL;
    if (!problem_launch(arena, parsed(arena, text), CONFIGURATION, &launch, &error))
        return error;
    return arena_format(arena, "%d: %zu %zu %zu in %zu %zu %zu", launch.dimensions, launch.global[0], launch.global[1],
                        launch.global[2], launch.local[0], launch.local[1], launch.local[2]);
}

static void both_dialects_give_launch_sizes(void **state)
{
    Arena *arena = *state;
    assert_string_equal(launch_text(arena, SAMPLE), "2: 336 10 1 in 16 2 1");
    assert_string_equal(launch_text(arena, replaced(arena, SAMPLE, "`LocalSize`", "`x`")), "2: 336 9 1 in 16 1 1");
    assert_string_equal(launch_text(arena, replaced(arena, SAMPLE, "`Y`: `2`", "`Y`: `block_size_y`")),
                        "2: 336 9 1 in 16 1 1");
    const char *global = replaced(arena, SAMPLE, "`ProblemSize`", "`x`");
    assert_string_equal(launch_text(arena, global), "2: 320 4 1 in 16 2 1");
    assert_string_equal(launch_text(arena, replaced(arena, global, "Type`: `OpenCL", "Type`: `CUDA")),
                        "2: 5120 8 1 in 16 2 1");
    assert_contains(launch_text(arena, replaced(arena, global, "960 /", "2 //")),
                    "GlobalSize.X: `2 // tile`: a size should be from 1 to 2**44, and this is 0, where tile=3");
}

static void errors_name_the_member(void **state)
{
    static const char *const cases[][3] = {
        {"{", "{{", "p.json:1:2: not JSON"},
        {"`Default`: 16", "`Default`: 16, `Default`: 8", "duplicate object key"},
        {"`ConfigurationSpace`", "`x`", "p.json: ConfigurationSpace is missing; it should be an object"},
        {"`tile`", "`a tile`", "TuningParameters[1].Name should be a name that C can #define"},
        {"`tile`", "`block_size_x`", "there are two parameters named `block_size_x`"},
        {"`uint`", "`long`", "TuningParameters[1].Type should be \"int\", \"uint\""},
        {"`range(1, 7)`", "7", "[1].Values should be a Python list in a string"},
        {"range(1, 7)", "7", "[1].Values: it should give a list, and gives an int"},
        {"range(1, 7)", "[]", "from 1 to 65536 values, and gives 0"},
        {"range(1, 7)", "range(10 ** 12)", "from 1 to 65536 values, and gives 1000000000000"},
        {"range(1, 7)", "[1 // 0]", "[1].Values: `[1 // 0]`: division by zero"},
        {"range(1, 7)", "[4 / 2]", "`tile` has the Type \"uint\", and its value `2.0` is a float"},
        {"range(1, 7)", "[[1]]", "a value of `tile` is a list"},
        {"`['float', 'float4']`", "[`a\\nb`]", "has a control character"},
        {"[3]", "{}", "[1].Default should be a number"},
        {"tile <= 2", "tiles <= 2", "Conditions[0].Expression: `real == 'float' or tiles <= 2`: the name `tiles`"},
        {"1.5", "-1", "Budget[0].BudgetValue should be seconds"},
        {"`KernelName`", "`x`", "KernelSpecification.KernelName is missing"},
        {"[`-w`]", "`-w`", "CompilerOptions should be a list"},
        {"[1000, 9]", "[1, 2, 3, 4]", "ProblemSize should be a list of one to three sizes"},
        {"`Type`: `float4`", "`Type`: `float3`", "Arguments[0].Type should be bool"},
        {"`Size`: 64", "`x`: 64", "Arguments[0].Size is missing"},
        {"max(tile)", "tile", "write max(tile) for the largest"},
        {"`Name`: `in`", "`Name`: `out`", "there are two arguments named `out`"},
        {"255", "256", "Arguments[2].FillValue: 256 is not a value of the type uint8"},
        {"`FillValue`", "`x`", "Arguments[2].FillValue is missing"},
        {"`Generator`", "`Script`", "FillType: \"Script\" is not supported"},
        {"`TargetName`: `out`", "`TargetName`: `x`", "there is no vector named `x`"},
    };
    for (int index = 0; index < COUNT_OF(cases); index++) {
        const char *text = quoted(*state, replaced(*state, SAMPLE, cases[index][0], cases[index][1])), *error = NULL;
        const TuningProblem *problem = problem_parse(*state, "p.json", text, &error);
        assert_contains(!problem ? error : problem->kernel_fault ? problem->kernel_fault : "", cases[index][2]);
    }
}

/* Each member in turn gets a value of each kind. */
static void no_wrong_type_does_harm(void **state)
{
    static const char *const values[] = {"null", "true", "-1", "1e300", "``", "[]", "[null]", "{}"};
    (void)state;
    int refused = 0;
    for (const char *colon = SAMPLE; (colon = strstr(colon + 1, "`: "));)
        for (int index = 0; index < COUNT_OF(values); index++) {
            Arena *arena = arena_new();
            const char *text =
                arena_format(arena, "%.*s`: %s, `x%s", (int)(colon - SAMPLE), SAMPLE, values[index], colon);
            const char *error = NULL;
            const TuningProblem *problem = problem_parse(arena, "p.json", quoted(arena, text), &error);
            if (problem)
                error = problem->kernel_fault;
            if (error)
                assert_contains(error, "p.json: ");
            refused += error != NULL;
            arena_free(arena);
        }
    assert_true(refused > 300);
}

static void whet_space_lists_and_counts(void **state)
{
    Workspace *workspace = *state;
    Arena *arena = workspace->arena;
    write_file("p.json", arena_format(arena, "\xef\xbb\xbf%s", quoted(arena, SAMPLE)));
    assert_string_equal(run_expecting(workspace, 0, "whet space p.json").out,
                        "blur in OpenCL: exactly 96 valid configurations of 144\n"
                        "    parameter     default  values\n"
                        "    block_size_x       16  8, 16, 32\n"
                        "    tile                3  1..6\n"
                        "    scale             2.0  0.5, 2.0\n"
                        "    real          \"float\"  \"float\", \"float4\"\n"
                        "    cached           True  False, True\n"
                        "where\n"
                        "    real == 'float' or tile <= 2\n");
    assert_string_equal(run_expecting(workspace, 0, "whet space p.json --count --choose real=float4").out, "24\n");
    assert_contains(run_expecting(workspace, 0, "whet space p.json --json").out, "\"size\": 96,\n  \"exact\": true");
    assert_contains(run_expecting(workspace, 2, "whet space p.json --choose tile=9").err, "its values are 1, 2, 3");
    assert_contains(run_expecting(workspace, 2, "whet space p.json --choose x=9").err, "has no such parameter");
    assert_contains(run_expecting(workspace, 2, "whet space p.json --set n=1").err, "--set does not go with");
    assert_contains(run_expecting(workspace, 2, "whet space q.json").err, "cannot read q.json");

    const char *odd = replaced(arena, replaced(arena, SAMPLE, "range(1, 7)", "[1, 2, 2]"), "`KernelFile`", "`x`");
    write_file("odd.json", quoted(arena, odd));
    Ran ran = run_expecting(workspace, 0, "whet space odd.json");
    assert_contains(ran.out, "exactly 48 valid");
    assert_contains(ran.err, "repeats a value of `tile`");
    assert_contains(ran.err, "Default is 3, which is not a value of `tile`; 1 stands in for it");
    assert_contains(ran.err, "the kernel cannot be tuned: odd.json: KernelSpecification.KernelFile is missing");
}

static void published_spaces_have_their_published_sizes(void **state)
{
    static const char *const cases[][2] = {{"convolution", "6768"},        {"convolution_milo", "4362"},
                                           {"dedispersion_milo", "11130"}, {"gemm_milo", "116928"},
                                           {"hotspot_milo", "82984"},      {"pnpoly", "4092"}};
    if (!file_exists("../shared/spaces/t1"))
        skip();
    for (int index = 0; index < COUNT_OF(cases); index++) {
        const char *error = NULL, *path = arena_format(*state, "../shared/spaces/t1/%s.json", cases[index][0]);
        const TuningProblem *problem = problem_read(*state, path, &error);
        ProblemCount count = {0};
        assert_true(problem && problem_count(*state, problem, (AnswerList){0}, 0, &count, &error) && count.is_exact);
        assert_string_equal(count.digits, cases[index][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(parameters_become_choices_and_defines),
        ARENA_TEST(the_kernel_and_its_arguments_are_read),
        ARENA_TEST(both_dialects_give_launch_sizes),
        ARENA_TEST(errors_name_the_member),
        ARENA_TEST(no_wrong_type_does_harm),
        WORKSPACE_TEST(whet_space_lists_and_counts),
        ARENA_TEST(published_spaces_have_their_published_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
