/* The host's copy of an array that is called the device's holds nothing, so every doubt is settled for the host. */
#include "backends/hosted_facts.h"

#include "ast/walk.h"
#include "backends/remainder.h"

#include <string.h>

enum { UNTOUCHED = '-', DEVICE_ALONE = 'd', READ_ONLY = 'r', HOST = 'h' };

typedef struct {
    Arena *arena;
    const Program *program;
    OutlineList outlines;
    Remainder remainder;
    SymbolList host_arrays, packed, used, written;
    SymbolList needed; /* by the rewritten regions, from which a dead load is gone */
} Survey;

static void add_all(Arena *arena, SymbolList *symbols, SymbolList more)
{
    FOR_EACH (symbol, more)
        if ((*symbol)->rank && (*symbol)->storage == STORAGE_OUTER)
            PUSH(arena, *symbols, *symbol);
}

static void add_region(Survey *survey, const Region *region)
{
    add_all(survey->arena, &survey->used, region->outer);
    add_all(survey->arena, &survey->written, stmt_assigned(survey->arena, region->body));
}

static bool has_parameter(SymbolList arrays, int index)
{
    FOR_EACH (array, arrays)
        if ((*array)->parameter == index)
            return true;
    return false;
}

/* Whether the function may reach a declared array by another way than its parameter. */
static bool may_alias(const Survey *survey)
{
    FOR_EACH (parameter, survey->program->parameters) {
        bool is_pointer = parameter->kind != PARAMETER_SCALAR && !parameter->own_elements;
        if (!parameter->unused && parameter->origin != ORIGIN_DECLARED &&
            (is_pointer || (parameter->origin == ORIGIN_GLOBAL && !parameter->constant)))
            return true;
        if (!parameter->unused && (parameter->kind == PARAMETER_ADDRESS || parameter->kind == PARAMETER_UNSUPPORTED))
            return true;
    }
    FOR_EACH (array, survey->used)
        if ((*array)->table || (*array)->address)
            return true;
    return survey->remainder.is_opaque || survey->program->unchecked.count;
}

/* A region may know it under its name, and not as the value that was passed. */
static bool is_renamed(const Survey *survey, const Parameter *parameter)
{
    FOR_EACH (array, survey->used)
        if ((*array)->parameter < 0 && (*array)->spelling && has_word((*array)->spelling, parameter->name))
            return true;
    return false;
}

static char letter_of(const Survey *survey, int index)
{
    const Parameter *parameter = &survey->program->parameters.items[index];
    if (parameter->own_elements || has_parameter(survey->packed, index) || is_renamed(survey, parameter))
        return HOST;
    bool is_written = has_parameter(survey->written, index);
    if (survey->remainder.names[index])
        return parameter->constant && !parameter->escapes && !is_written ? READ_ONLY : HOST;
    if (has_parameter(survey->host_arrays, index))
        return is_written ? HOST : READ_ONLY;
    return parameter->escapes || has_parameter(survey->needed, index) ? DEVICE_ALONE : UNTOUCHED;
}

static bool only_enqueues(const Survey *survey, const char *letters)
{
    const Outline *outline = survey->outlines.items[0];
    if (survey->program->return_type || survey->outlines.count > 1 || survey->remainder.may_repeat ||
        outline->results.count || strchr(letters, HOST) || strchr(letters, READ_ONLY))
        return false;
    /* Any other array would be copied from the host. */
    FOR_EACH (footprint, outline->footprints)
        if (footprint->array->storage == STORAGE_OUTER && footprint->array->parameter < 0)
            return false;
    return true;
}

void print_hosted_facts(Text *text, const Program *program, OutlineList outlines, SymbolList host_arrays)
{
    Arena *arena = text->arena;
    Survey survey = {arena, program, outlines, read_remainder(arena, program, outlines), .host_arrays = host_arrays};
    add_region(&survey, program->sketch);
    FOR_EACH (region, program->regions)
        add_region(&survey, *region);
    FOR_EACH (outline, outlines) {
        add_region(&survey, (*outline)->region);
        FOR_EACH (footprint, (*outline)->footprints) {
            PUSH(arena, survey.needed, footprint->array);
            if (footprint->rows)
                PUSH(arena, survey.packed, footprint->array);
        }
    }
    bool aliases = may_alias(&survey);
    char *letters = NEW_ARRAY(arena, char, program->declared_count + 1);
    for (int k = 0; k < program->declared_count; k++) {
        if (program->parameters.items[k].kind != PARAMETER_ARRAY)
            letters[k] = UNTOUCHED;
        else if (aliases)
            letters[k] = HOST;
        else
            letters[k] = letter_of(&survey, k);
    }
    text_add(text, "#ifdef WHET_HOSTED_1\n#define WHET_HOSTED_ARRAYS_1 \"%s\"\n%s#endif\n", letters,
             !aliases && only_enqueues(&survey, letters) ? "#define WHET_HOSTED_ENQUEUES_1\n" : "");
}
