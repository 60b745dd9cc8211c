/* The file is sparse, so the sections of arrays that no call changes take no memory. */
#include "autotune/measure/sample.h"

#include "autotune/measure/contents.h"
#include "autotune/measure/number.h"
#include "autotune/measure/shape.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const Parameter *slot_parameter(const Sample *sample, int slot)
{
    const Program *program = sample->arguments->program;
    if (slot < program->parameters.count)
        return &program->parameters.items[slot];
    return slot == sample->layout->result ? &program->result : NULL;
}

static const char *map_file(Arena *arena, const Layout *layout, Sample *sample)
{
    size_t bytes = layout_bytes(layout);
    int descriptor = memfd_create("whet-sample", MFD_CLOEXEC);
    void *file = MAP_FAILED;
    if (descriptor >= 0 && ftruncate(descriptor, (off_t)bytes) == 0)
        file = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (file == MAP_FAILED) {
        const char *problem = arena_format(arena, "cannot allocate the arrays: %s", strerror(errno));
        if (descriptor >= 0)
            close(descriptor);
        return problem;
    }

    /* One call costs less than a fault for each page. Kernels before 5.14 refuse it, and fault. */
    madvise(file, layout_offset(layout, SECTION_EXPECTED, 0), MADV_POPULATE_WRITE);
    sample->descriptor = descriptor;
    sample->layout = memcpy(file, layout, layout_offset(layout, SECTION_INPUT, 0));
    return NULL;
}

const char *sample_open(Arena *arena, const Arguments *arguments, const long *integers, Sample *sample)
{
    *sample = (Sample){.arguments = arguments, .integers = integers};
    Arena *scratch = arena_new();
    const char *problem = NULL;
    const Layout *layout = layout_new(scratch, arguments, integers, &problem);
    problem = layout ? map_file(arena, layout, sample) : arena_format(arena, "%s", problem);
    arena_free(scratch);
    return problem;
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

bool draw_fills_floats(Draw draw, const Arguments *arguments, int array)
{
    const Parameter *parameter = &arguments->program->parameters.items[array];
    bool is_variable = parameter->origin == ORIGIN_GLOBAL && parameter->own_elements;
    if (parameter->kind != PARAMETER_ARRAY || arguments->values[array].contents ||
        (is_variable && (parameter->single || !draw.initial || draw.initial[array])))
        return false;
    FOR_EACH (field, parameter->fields)
        if (scalar_is_float(field->scalar))
            return true;
    return false;
}

static void clear_pointers(const Layout *layout, int slot, char *bytes)
{
    const Slot *holder = &layout->slots[slot];
    for (int k = 0; k < holder->link_count; k++)
        for (size_t at = layout->links[holder->first_link + k].offset; at < holder->bytes; at += holder->element_bytes)
            memset(bytes + at, 0, sizeof(void *));
}

const char *sample_initial(Arena *arena, const Sample *sample, int slot)
{
    size_t count = sample->layout->slots[slot].bytes;
    if (sample->layout->slots[slot].kind != SLOT_VARIABLE || !sample->layout->changed[SECTION_TRIAL][slot])
        return NULL;
    char *bytes = arena_copy(arena, slot_bytes(sample, SECTION_TRIAL, slot), count);
    clear_pointers(sample->layout, slot, bytes);
    return *bytes || memcmp(bytes, bytes + 1, count - 1) != 0 ? bytes : NULL;
}

/* What is not filled here stays zero, as a new file is. */
static void fill_slot(const Sample *sample, Draw draw, int slot)
{
    const Parameter *parameter = slot_parameter(sample, slot);
    const Argument *argument = &sample->arguments->values[slot];
    const Slot *described = &sample->layout->slots[slot];
    char *bytes = slot_bytes(sample, SECTION_INPUT, slot);
    if (described->bytes == 0)
        return;
    size_t elements = described->bytes / described->element_bytes;
    if (parameter->kind == PARAMETER_ARRAY && (described->kind != SLOT_VARIABLE || argument->contents))
        contents_fill(bytes, elements, parameter, argument, draw, slot);
    else if (draw_fills_floats(draw, sample->arguments, slot))
        contents_fill_floats(bytes, elements, parameter, draw, slot);
    else if (described->kind == SLOT_VARIABLE && draw.initial[slot])
        memcpy(bytes, draw.initial[slot], described->bytes);
    clear_pointers(sample->layout, slot, bytes);
}

/* A member gets its value in each struct that it is in. */
static void fill_number(const Sample *sample, int index)
{
    const Parameter *parameter = slot_parameter(sample, index);
    int slot = parameter->origin == ORIGIN_MEMBER ? parameter->holder : index;
    const Slot *holder = &sample->layout->slots[slot];
    char *bytes = slot_bytes(sample, SECTION_INPUT, slot);
    long integer = sample->integers[index];
    long double value = scalar_is_float(parameter->scalar) ? sample->arguments->values[index].real
                        : parameter->scalar == TYPE_U64    ? (long double)(unsigned long)integer
                                                           : (long double)integer;
    size_t end = parameter->many || holder->bytes == 0 ? holder->bytes : holder->element_bytes;
    for (size_t at = parameter->offset; at < end; at += holder->element_bytes)
        number_store(parameter->scalar, bytes + at, value);
}

/* Where two arrays share memory, the later slot takes the bytes of the earlier. */
static void reconcile(const Sample *sample, int earlier, int later)
{
    const Slot *a = &sample->layout->slots[earlier], *b = &sample->layout->slots[later];
    if (!a->shared || (a->host < 0 ? earlier : a->host) != (b->host < 0 ? later : b->host))
        return;
    size_t begin = a->shift > b->shift ? a->shift : b->shift;
    size_t end = a->shift + a->bytes < b->shift + b->bytes ? a->shift + a->bytes : b->shift + b->bytes;
    if (begin < end)
        memcpy(slot_bytes(sample, SECTION_INPUT, later) + (begin - b->shift),
               slot_bytes(sample, SECTION_INPUT, earlier) + (begin - a->shift), end - begin);
}

void sample_fill(Sample *sample, Draw draw)
{
    const Program *program = sample->arguments->program;
    for (int i = 0; i < program->parameters.count; i++) {
        fill_slot(sample, draw, i);
        if (program->parameters.items[i].kind == PARAMETER_SCALAR && sample->arguments->values[i].text)
            fill_number(sample, i);
    }
    for (int later = 0; later < program->parameters.count; later++)
        for (int earlier = 0; earlier < later && sample->layout->slots[later].shared; earlier++)
            reconcile(sample, earlier, later);
    sample->version++;
}

const char *sample_contents(const Sample *sample, Section section, int slot)
{
    return slot_bytes(sample, sample->layout->changed[section][slot] ? section : SECTION_INPUT, slot);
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
        layout->slots[i].written = slot_is_memory(&layout->slots[i]) && layout->changed[SECTION_EXPECTED][i];
}
