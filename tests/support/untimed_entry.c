#include "tests/support/untimed_entry.h"

#include "ast/import/import.h"
#include "autotune/record/description.h"
#include "autotune/record/spelling.h"
#include "autotune/specialize/generate.h"
#include "tests/support/device_run.h"
#include "tests/support/workspace.h"

const char SAXPY[] = "void saxpy(int n, float a, const float *x, float *y)\n{\n"
                     "    for (int i = 0; i < n; i++)\n"
                     "        y[i] = a * x[i] + y[i];\n}\n";

Entry untimed_entry(Arena *arena, const char *source, Device device, long n)
{
    const char *error = NULL;
    write_file("kernel.c", source);
    const Program *program = import_program(arena, &(ImportRequest){.path = "kernel.c"}, &error);
    Entry entry = sample_entry(arena, n);
    if (!program) {
        fail_msg("%s", error);
        return entry;
    }
    long *integers = NEW_ARRAY(arena, long, program->parameters.count + 1);
    for (int index = 0; index < program->parameters.count; index++)
        integers[index] = n;
    Variant variant = generate_variant(
        arena, &(VariantRequest){.program = program, .arguments = integers, .device = &device, .forced = true});
    if (!variant.text)
        fail_msg("%s", variant.refusal.message);

    entry.function = program->name;
    entry.sizes.items[0].name = program->parameters.count ? program->parameters.items[0].name : "n";
    entry.device.kind = device_kind_name(&device);
    entry.device.name = device.name;
    entry.device.instructions = device.instructions ? device.instructions : "";
    entry.hash = written_hash(arena, program);
    entry.text = variant.text;
    entry.loading = describe_loading(arena, program, (StringList){0}, integers, NULL);
    return entry;
}

void add_cpu_entry(Arena *arena, const char *source, long n)
{
    add_entry(arena, "config.json", untimed_entry(arena, source, cpu_device(arena), n));
}

void add_opencl_entry(Arena *arena, const char *source, long n)
{
    add_entry(arena, "config.json", untimed_entry(arena, source, test_device(arena), n));
}
