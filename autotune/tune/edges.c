#include "autotune/tune/edges.h"

ValueList edges_of(Arena *arena, const Script *script, AnswerList answers)
{
    ValueList edges = script ? script_constants(arena, script) : (ValueList){0};
    FOR_EACH (answer, answers)
        PUSH(arena, edges, answer->value);
    return edges;
}
