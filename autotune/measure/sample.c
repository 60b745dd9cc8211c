/* The file is sparse, so the sections of arrays that no call changes take no memory. */
#include "autotune/measure/sample.h"

#include "autotune/measure/contents.h"
#include "autotune/measure/memory.h"
#include "autotune/measure/number.h"
#include "autotune/measure/shape.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { SLOT_ALIGNMENT = 64 };

static size_t aligned(size_t bytes)
{
    return (bytes + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT;
}

const Global *slot_global(const Program *program, int slot)
{
    int index = slot - program->parameters.count;
    return index >= 0 && index < program->globals.count ? &program->globals.items[index] : NULL;
}

const Parameter *slot_parameter(const Program *program, int slot)
{
    if (slot < program->parameters.count)
        return &program->parameters.items[slot];
    const Global *global = slot_global(program, slot);
    return global ? &global->array : NULL;
}

size_t layout_offset(const Layout *layout, Section section, int slot)
{
    return aligned(sizeof *layout) + section * layout->section_bytes + layout->slots[slot].offset;
}

size_t layout_bytes(const Layout *layout)
{
    return layout_offset(layout, SECTION_COUNT, 0);
}

static void add_slot(Layout *layout, Slot slot)
{
    slot.offset = layout->section_bytes;
    layout->slots[layout->slot_count++] = slot;
    layout->section_bytes += aligned(slot.bytes);
}

static Slot scalar_slot(Scalar scalar)
{
    return (Slot){.bytes = (size_t)scalar_bytes(scalar), .element_bytes = (size_t)scalar_bytes(scalar)};
}

static const char *lay_out(Arena *arena, const Arguments *arguments, const long *integers, Layout *layout)
{
    const Program *program = arguments->program;
    bool tuned = shape_equal(arguments, integers, arguments->integers);
    double needed = 0;
    for (int i = 0; i < program->parameters.count; i++) {
        const Parameter *parameter = &program->parameters.items[i];
        if (parameter->kind == PARAMETER_SCALAR) {
            add_slot(layout, scalar_slot(parameter->scalar));
            continue;
        }
        size_t elements = arguments->values[i].elements;
        const char *problem =
            tuned || shape_is_fixed(arguments, i) ? NULL : shape_length(arena, arguments, i, integers, &elements);
        if (problem)
            return arena_format(arena, "the length of `%s` is not known: %s", parameter->name, problem);
        needed += memory_needed(parameter, elements);
        add_slot(layout, (Slot){.bytes = elements * parameter->element_bytes,
                                .element_bytes = parameter->element_bytes,
                                .array = true,
                                .written = !parameter->constant});
    }
    FOR_EACH (global, program->globals) {
        needed += memory_needed(&global->array, global->elements);
        add_slot(layout, (Slot){.bytes = global->elements * global->array.element_bytes,
                                .element_bytes = global->array.element_bytes,
                                .array = true,
                                .global = true,
                                .written = true});
    }
    add_slot(layout, program->return_type ? scalar_slot(program->return_scalar) : (Slot){.element_bytes = 1});
    if (needed > memory_available())
        return arena_format(arena, "the arrays need %s of memory, which is not free", memory_text(arena, needed));
    return NULL;
}

const char *sample_open(Arena *arena, const Arguments *arguments, const long *integers, Sample *sample)
{
    *sample = (Sample){.arguments = arguments, .integers = integers};
    Layout layout = {0};
    const char *problem = lay_out(arena, arguments, integers, &layout);
    if (problem)
        return problem;

    size_t bytes = layout_bytes(&layout);
    int descriptor = memfd_create("whet-sample", MFD_CLOEXEC);
    void *file = MAP_FAILED;
    if (descriptor >= 0 && ftruncate(descriptor, (off_t)bytes) == 0)
        file = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (file == MAP_FAILED) {
        problem = arena_format(arena, "cannot allocate the arrays: %s", strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return problem;
    }
    sample->descriptor = descriptor;
    sample->layout = memcpy(file, &layout, sizeof layout);

    /* One call costs less than a fault for each page. Kernels before 5.14 refuse it, and fault. */
    madvise(file, layout_offset(&layout, SECTION_EXPECTED, 0), MADV_POPULATE_WRITE);
    return NULL;
}

void sample_close(Sample *sample)
{
    if (!sample->layout)
        return;
    munmap(sample->layout, layout_bytes(sample->layout));
    close(sample->descriptor);
    sample->layout = NULL;
}

static char *slot_bytes(const Sample *sample, Section section, int slot)
{
    return (char *)sample->layout + layout_offset(sample->layout, section, slot);
}

bool draw_fills_global(Draw draw, const Program *program, int index)
{
    const Global *global = &program->globals.items[index];
    FOR_EACH (field, global->array.fields)
        if (scalar_is_float(field->scalar))
            return global->subscripted && draw.initial && !draw.initial[index];
    return false;
}

/* What is not filled here stays zero, as a new file is. */
static void fill_globals(Sample *sample, Draw draw)
{
    const Program *program = sample->arguments->program;
    for (int i = 0; i < program->globals.count; i++) {
        const Global *global = &program->globals.items[i];
        int slot = program->parameters.count + i;
        char *bytes = slot_bytes(sample, SECTION_INPUT, slot);
        if (draw_fills_global(draw, program, i))
            contents_fill_floats(bytes, global->elements, &global->array, draw, slot);
        else if (draw.initial[i])
            memcpy(bytes, draw.initial[i], sample->layout->slots[slot].bytes);
    }
}

void sample_fill(Sample *sample, Draw draw)
{
    const Program *program = sample->arguments->program;
    for (int i = 0; i < program->parameters.count; i++) {
        const Parameter *parameter = &program->parameters.items[i];
        const Argument *argument = &sample->arguments->values[i];
        char *bytes = slot_bytes(sample, SECTION_INPUT, i);
        long integer = sample->integers[i];
        if (parameter->kind == PARAMETER_ARRAY)
            contents_fill(bytes, sample->layout->slots[i].bytes / parameter->element_bytes, parameter, argument, draw,
                          i);
        else if (scalar_is_float(parameter->scalar))
            number_store(parameter->scalar, bytes, argument->real);
        else if (parameter->scalar == TYPE_U64)
            memcpy(bytes, &integer, sizeof integer);
        else
            number_store(parameter->scalar, bytes, (long double)integer);
    }
    fill_globals(sample, draw);
    sample->version++;
}

const char *sample_contents(const Sample *sample, Section section, int slot)
{
    return slot_bytes(sample, sample->layout->changed[section][slot] ? section : SECTION_INPUT, slot);
}

const char *sample_name(const Sample *sample, int slot)
{
    const Parameter *parameter = slot_parameter(sample->arguments->program, slot);
    return parameter ? parameter->name : "the return value";
}

void sample_adopt_trial(Sample *sample)
{
    Layout *layout = sample->layout;
    for (int i = 0; i < layout->slot_count; i++) {
        layout->changed[SECTION_EXPECTED][i] = layout->changed[SECTION_TRIAL][i];
        if (layout->changed[SECTION_TRIAL][i])
            memcpy(slot_bytes(sample, SECTION_EXPECTED, i), slot_bytes(sample, SECTION_TRIAL, i),
                   layout->slots[i].bytes);
    }
    sample_learn_writes(sample);
}

void sample_learn_writes(Sample *sample)
{
    Layout *layout = sample->layout;
    for (int i = 0; i < layout->slot_count; i++)
        layout->slots[i].written = layout->slots[i].array && layout->changed[SECTION_EXPECTED][i];
}
