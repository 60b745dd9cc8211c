/* Sizes are only multiplied out once their sum, taken in doubles, is known to fit in memory. */
#include "autotune/measure/layout.h"

#include "autotune/measure/memory.h"
#include "autotune/measure/shape.h"

/* A guarded row costs two mappings, and Linux allows a process 65,530. */
enum { SLOT_ALIGNMENT = 64, MAX_GUARDED_ROWS = 8192 };

static size_t aligned(size_t bytes)
{
    return (bytes + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT;
}

static size_t header_bytes(size_t row_count)
{
    return aligned(sizeof(Layout) + row_count * sizeof(size_t));
}

size_t layout_offset(const Layout *layout, Section section, int slot)
{
    return header_bytes(layout->row_count) + section * layout->section_bytes + layout->slots[slot].offset;
}

size_t layout_bytes(const Layout *layout)
{
    return layout_offset(layout, SECTION_COUNT, 0);
}

bool layout_row_is_null(const Layout *layout, int slot, size_t row)
{
    return layout->lengths[layout->slots[slot].first_row + row] == NULL_ROW;
}

size_t layout_row_elements(const Layout *layout, int slot, size_t row)
{
    return layout_row_is_null(layout, slot, row) ? 0 : layout->lengths[layout->slots[slot].first_row + row];
}

size_t layout_row_bytes(const Layout *layout, int slot, size_t row)
{
    return layout_row_elements(layout, slot, row) * layout->slots[slot].element_bytes;
}

bool slot_is_memory(const Slot *slot)
{
    return slot->kind == SLOT_BLOCK || slot->kind == SLOT_VARIABLE;
}

bool slot_is_plain(const Slot *slot)
{
    return slot->kind == SLOT_BLOCK && !slot->many && !slot->shared && slot->link_count == 0;
}

static bool is_global_pointer(const Parameter *parameter)
{
    return parameter->origin == ORIGIN_GLOBAL && is_pointer(parameter);
}

int variable_slot(const Program *program, int parameter)
{
    if (!is_global_pointer(&program->parameters.items[parameter]))
        return parameter;
    int slot = program->parameters.count + 1;
    for (int i = 0; i < parameter; i++)
        slot += is_global_pointer(&program->parameters.items[i]);
    return slot;
}

static SlotKind kind_of(const Parameter *parameter, const Argument *argument)
{
    if (parameter->kind == PARAMETER_ADDRESS)
        return argument->null ? SLOT_NONE : SLOT_ADDRESS;
    if (is_pointer(parameter))
        return SLOT_BLOCK;
    return parameter->origin == ORIGIN_MEMBER   ? SLOT_NONE
           : parameter->origin == ORIGIN_GLOBAL ? SLOT_VARIABLE
                                                : SLOT_VALUE;
}

static const Rows ONE = {1, 1, NULL, 1}, EMPTY = {1, 0, NULL, 0};

static const char *find_rows(Arena *arena, const Arguments *arguments, const long *integers, Rows *rows)
{
    const Program *program = arguments->program;
    bool tuned = shape_equal(arguments, integers, arguments->integers);
    double needed = 0;
    for (int i = 0; i < program->parameters.count; i++) {
        const Parameter *parameter = &program->parameters.items[i];
        bool is_member = parameter->origin == ORIGIN_MEMBER;
        if (parameter->kind != PARAMETER_ARRAY) {
            rows[i] = parameter->kind == PARAMETER_SCALAR && !is_member ? ONE : EMPTY;
            continue;
        }
        rows[i] = arguments->values[i].rows;
        const char *problem =
            tuned || parameter->own_elements || shape_is_fixed(arguments, i)
                ? NULL
                : shape_rows(arena, arguments, i, integers, is_member ? &rows[parameter->holder] : NULL, &rows[i]);
        if (problem)
            return arena_format(arena, "the length of `%s` is not known: %s", parameter->name, problem);
        needed += memory_needed(parameter, rows[i]);
    }
    if (needed > memory_available())
        return arena_format(arena, "the arrays need %s of memory, which is not free", memory_text(arena, needed));
    return NULL;
}

typedef struct {
    Layout *layout;
    int link_count;
    size_t guarded_rows;
} Builder;

static void add_slot(Builder *builder, Slot slot, Rows rows)
{
    Layout *layout = builder->layout;
    slot.offset = layout->section_bytes;
    slot.span = slot.bytes = rows.elements * slot.element_bytes;
    slot.first_row = layout->row_count;
    slot.row_count = rows.count;
    slot.first_link = builder->link_count;
    slot.host = -1;
    slot.guarded = slot.many && builder->guarded_rows + rows.count <= MAX_GUARDED_ROWS;
    builder->guarded_rows += slot.guarded ? rows.count : 0;
    for (size_t row = 0; row < rows.count; row++)
        layout->lengths[layout->row_count++] = rows.lengths ? rows.lengths[row] : rows.each;
    layout->slots[layout->slot_count++] = slot;
    layout->section_bytes += aligned(slot.bytes);
}

/* To the slot that was added last. */
static void add_link(Builder *builder, Link link)
{
    builder->layout->slots[builder->layout->slot_count - 1].link_count++;
    builder->layout->links[builder->link_count++] = link;
}

static void add_parameter(Builder *builder, const Arguments *arguments, int index, Rows rows)
{
    const Program *program = arguments->program;
    const Parameter *parameter = &program->parameters.items[index];
    Slot slot = {.kind = kind_of(parameter, &arguments->values[index]),
                 .parameter = index,
                 .element_bytes = parameter->element_bytes,
                 .many = parameter->many && parameter->kind == PARAMETER_ARRAY,
                 .flat = numbers_in_element(parameter) > 0};
    slot.written = slot_is_memory(&slot) && !parameter->constant;
    add_slot(builder, slot, rows);
    for (int i = index + 1; i < program->parameters.count; i++) {
        const Parameter *member = &program->parameters.items[i];
        if (member->origin == ORIGIN_MEMBER && member->holder == index && is_pointer(member))
            add_link(builder, (Link){member->offset, i, parameter->single});
    }
}

/* What would reach outside a variable is kept apart from it. */
static void join_overlaps(Layout *layout, const Arguments *arguments)
{
    for (int i = 0; i < arguments->program->parameters.count; i++) {
        const Argument *argument = &arguments->values[i];
        if (argument->inside < 0 || arguments->values[argument->inside].null)
            continue;
        Slot *guest = &layout->slots[i], *host = &layout->slots[argument->inside];
        size_t end = argument->offset + guest->bytes;
        if (host->kind != SLOT_BLOCK && (host->kind != SLOT_VARIABLE || end > host->bytes))
            continue;
        guest->host = argument->inside;
        guest->shift = argument->offset;
        guest->shared = host->shared = true;
        host->span = end > host->span ? end : host->span;
    }
}

Layout *layout_new(Arena *arena, const Arguments *arguments, const long *integers, const char **problem)
{
    const Program *program = arguments->program;
    Rows *rows = NEW_ARRAY(arena, Rows, program->parameters.count);
    *problem = find_rows(arena, arguments, integers, rows);
    if (program->result_pointers.count > MAX_SLOTS)
        *problem = "the return value holds too many pointers";
    if (*problem)
        return NULL;
    size_t row_count = 1 + MAX_GLOBALS;
    for (int i = 0; i < program->parameters.count; i++)
        row_count += rows[i].count;

    Builder builder = {.layout = arena_allocate(arena, header_bytes(row_count))};
    for (int i = 0; i < program->parameters.count; i++)
        add_parameter(&builder, arguments, i, rows[i]);
    builder.layout->result = builder.layout->slot_count;
    add_slot(&builder,
             (Slot){SLOT_VALUE, -1, .element_bytes = program->result.element_bytes,
                    .flat = numbers_in_element(&program->result) > 0},
             ONE);
    FOR_EACH (offset, program->result_pointers)
        add_link(&builder, (Link){*offset, -1, true});
    for (int i = 0; i < program->parameters.count; i++)
        if (is_global_pointer(&program->parameters.items[i])) {
            add_slot(&builder, (Slot){SLOT_VARIABLE, i, .element_bytes = sizeof(void *), .written = true}, ONE);
            add_link(&builder, (Link){0, i, true});
        }
    join_overlaps(builder.layout, arguments);
    return builder.layout;
}
