#include "autotune/schedule/tags.h"

#include "ast/walk.h"

/* The parallelization pass takes loops with a lower rank only outside those with a higher one. 0 may stand anywhere
 * but inside a loop that is written out. */
static const struct {
    const char *name;
    int rank;
} TAGS[] = {[WHET_SEQUENTIAL] = {"sequential", 0}, [WHET_GROUP] = {"group", 1}, [WHET_LOCAL] = {"local", 2},
            [WHET_THREADS] = {"threads", 2},       [WHET_ILP] = {"ilp", 3},     [WHET_VECTOR] = {"vector", 4},
            [WHET_UNROLL] = {"unroll", 5}};

const char *tag_name(whet_loop_tag kind)
{
    return (unsigned)kind < (unsigned)COUNT_OF(TAGS) ? TAGS[kind].name : NULL;
}

const Tag *tag_of(TagList tags, const Symbol *iterator)
{
    FOR_EACH (tag, tags)
        if (tag->iterator == iterator)
            return tag;
    return NULL;
}

whet_loop_tag nest_tag(const Nest *nest, TagList tags, int loop)
{
    const Tag *tag = tag_of(tags, nest->loops.items[loop].stmt->loop.iterator);
    return tag ? tag->kind : WHET_SEQUENTIAL;
}

bool tag_goes_outside(whet_loop_tag outer, whet_loop_tag inner)
{
    return TAGS[outer].rank < TAGS[inner].rank && (TAGS[outer].rank || inner == WHET_UNROLL);
}

static bool check_tag(Pass *pass, const Nest *nest, TagList tags, const Tag *tag, bool on_opencl)
{
    const Stmt *loop = find_in_nest(pass, nest, tag->iterator, "tag");
    if (!loop)
        return false;
    const char *label = tag->iterator->label, *name = tag_name(tag->kind);
    const Tag *first = tag_of(tags, tag->iterator);
    bool takes_size = tag->kind != WHET_SEQUENTIAL && tag->kind != WHET_UNROLL;
    if (!name)
        return refuse(pass, loop->location, "cannot tag loop `%s`: there is no tag %d", label, (int)tag->kind);
    if (tag->size < 0 || (tag->size && !takes_size))
        return refuse(pass, loop->location, "cannot tag loop `%s` %s with a size of %d", label, name, tag->size);
    if (first->kind != tag->kind)
        return refuse(pass, loop->location, "contradictory tags: loop `%s` is tagged both %s and %s", label,
                      tag_name(first->kind), name);
    if (first->size != tag->size)
        return refuse(pass, loop->location, "contradictory tags: loop `%s` has the sizes %d and %d", label, first->size,
                      tag->size);
    if (on_opencl ? tag->kind == WHET_THREADS : tag->kind == WHET_GROUP || tag->kind == WHET_LOCAL)
        return refuse(pass, loop->location, "cannot tag loop `%s` %s on %s", label, name,
                      on_opencl ? "an OpenCL device" : "the CPU");
    return true;
}

/* Nested loops of groups are one launch, and those of threads share their ranges. */
static bool sizes_clash(const Tag *a, const Tag *b)
{
    if (!a->size || !b->size)
        return false;
    if (a->kind == b->kind)
        return (a->kind == WHET_GROUP || a->kind == WHET_THREADS) && a->size != b->size;
    return a->kind == WHET_GROUP && b->kind == WHET_LOCAL && a->size < b->size;
}

static bool check_pair(Pass *pass, const Nest *nest, const Tag *outer, const Tag *inner)
{
    const Stmt *loop = stmt_find_loop(stmt_find_loop(nest->root, outer->iterator)->loop.body, inner->iterator);
    if (!loop)
        return true;
    const char *outer_label = outer->iterator->label, *inner_label = inner->iterator->label;
    if (sizes_clash(outer, inner) || sizes_clash(inner, outer))
        return refuse(pass, loop->location, "contradictory tags: loop `%s` is tagged %s:%d, and loop `%s` in it %s:%d",
                      outer_label, tag_name(outer->kind), outer->size, inner_label, tag_name(inner->kind), inner->size);
    bool both_vectors = outer->kind == WHET_VECTOR && inner->kind == WHET_VECTOR;
    if (nest_loop(nest, inner->iterator) < 0 &&
        (both_vectors || (inner->kind != WHET_SEQUENTIAL && tag_goes_outside(inner->kind, outer->kind))))
        return refuse(
            pass, loop->location,
            "contradictory tags: loop `%s` is tagged %s, and cannot move out of loop `%s`, which is tagged %s",
            inner_label, tag_name(inner->kind), outer_label, tag_name(outer->kind));
    return true;
}

bool check_tags(Pass *pass, const Nest *nest, TagList tags, bool on_opencl)
{
    FOR_EACH (tag, tags)
        if (!check_tag(pass, nest, tags, tag, on_opencl))
            return false;
    FOR_EACH (outer, tags)
        FOR_EACH (inner, tags)
            if (!check_pair(pass, nest, outer, inner))
                return false;
    return true;
}
