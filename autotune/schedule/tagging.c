/* The passes check each loop again as it now stands, so no tag rests on the scheduler's word. */
#include "autotune/schedule/tagging.h"

#include "ast/simplify.h"
#include "ast/walk.h"
#include "autotune/specialize/handles.h"

enum { USUAL_ITEMS = 64, USUAL_PLANE_WIDTH = 8, USUAL_COPIES = 4, MOST_USUAL_COPIES = 8 };

typedef struct {
    whet_variant *variant;
    TagList tags;
} Tagger;

static bool has_tag(const Tagger *tagger, const whet_loop *loop, whet_loop_tag kind)
{
    const Tag *tag = loop ? tag_of(tagger->tags, loop->iterator) : NULL;
    return tag && tag->kind == kind;
}

static bool is_in_group(const Tagger *tagger, const whet_loop *loop)
{
    while (loop && !has_tag(tagger, loop, WHET_GROUP))
        loop = whet_parent(loop);
    return loop != NULL;
}

static int usual_items(const Tagger *tagger)
{
    int largest = whet_largest_group(tagger->variant->request->device);
    return largest < USUAL_ITEMS ? largest : USUAL_ITEMS;
}

/* The work-items that the local loops inside ask for; 0 if there are none. One with no size makes do with any. */
static long items_asked(const Tagger *tagger, const whet_loop *loop, bool *any_size)
{
    long most = 0;
    for (whet_loop *const *inner = whet_inner_loops(loop); *inner; inner++) {
        long items = items_asked(tagger, *inner, any_size);
        if (has_tag(tagger, *inner, WHET_LOCAL)) {
            int size = tag_of(tagger->tags, (*inner)->iterator)->size;
            *any_size |= size > 0;
            size = size ? size : has_tag(tagger, loop, WHET_LOCAL) ? USUAL_PLANE_WIDTH : 1;
            items = (items ? items : 1) * size;
        }
        most = items > most ? items : most;
        most = most < INT32_MAX ? most : INT32_MAX;
    }
    return most;
}

/* Of a perfect nest of loops with one tag: the size that any of them states, or 0. */
static int common_size(const Tagger *tagger, const whet_loop *loop, whet_loop_tag kind)
{
    while (has_tag(tagger, whet_parent(loop), kind))
        loop = whet_parent(loop);
    int size = 0;
    for (; !size && has_tag(tagger, loop, kind); loop = whet_inner_loops(loop)[0])
        size = tag_of(tagger->tags, loop->iterator)->size;
    return size;
}

static void use_threads_on(const Tagger *tagger, const whet_loop *loop)
{
    int size = common_size(tagger, loop, WHET_THREADS);
    if (has_tag(tagger, whet_parent(loop), WHET_THREADS))
        whet_share_threads(tagger->variant, loop);
    else
        whet_use_threads(tagger->variant, loop, size ? size : 1);
}

static void use_groups(const Tagger *tagger, const whet_loop *loop)
{
    int size = common_size(tagger, loop, WHET_GROUP);
    bool any_size = false;
    long asked = items_asked(tagger, loop, &any_size);
    whet_use_groups(tagger->variant, loop, size ? size : any_size ? (int)asked : asked ? usual_items(tagger) : 1);
}

/* In a group, only the inner of two loops has a size of its own. In a grid, the innermost gets the usual number. */
static void use_items(const Tagger *tagger, const whet_loop *loop, int size)
{
    if (is_in_group(tagger, loop))
        size = !has_tag(tagger, whet_parent(loop), WHET_LOCAL) ? 1 : size ? size : USUAL_PLANE_WIDTH;
    else if (!size)
        size = has_tag(tagger, whet_inner_loops(loop)[0], WHET_LOCAL) ? 1 : usual_items(tagger);
    whet_use_items(tagger->variant, loop, size, 1);
}

static int usual_copies(const whet_loop *loop)
{
    long trips = 0;
    return loop_most_trips(loop->variant->arena, current_loop(loop), &trips) && trips > 0 && trips <= MOST_USUAL_COPIES
               ? (int)trips
               : USUAL_COPIES;
}

static void apply_tag(const Tagger *tagger, const Tag *tag)
{
    whet_variant *variant = tagger->variant;
    const whet_loop *loop = loop_handle(variant, tag->iterator);
    if (tag->kind == WHET_SEQUENTIAL || !current_loop(loop))
        return;
    if (whet_is_reduction(loop))
        whet_reassociate_across(variant, loop);
    if (!variant->region)
        return;
    if (tag->kind == WHET_GROUP)
        use_groups(tagger, loop);
    else if (tag->kind == WHET_LOCAL)
        use_items(tagger, loop, tag->size);
    else if (tag->kind == WHET_THREADS)
        use_threads_on(tagger, loop);
    else if (tag->kind == WHET_VECTOR)
        whet_use_lanes(variant, loop, tag->size ? tag->size : whet_lanes(loop), 1);
    else
        whet_use_lanes(variant, loop, 1, tag->size ? tag->size : usual_copies(loop));
}

/* Loops are written out from the inside, and before any has a schedule. */
void apply_tags(whet_variant *variant, const Rebuilt *rebuilt)
{
    Tagger tagger = {variant, rebuilt->tags};
    for (int k = rebuilt->iterators.count; k-- > 0;) {
        const whet_loop *loop = loop_handle(variant, rebuilt->iterators.items[k]);
        if (has_tag(&tagger, loop, WHET_UNROLL))
            whet_unroll(variant, loop);
    }
    FOR_EACH (iterator, rebuilt->iterators) {
        const Tag *tag = tag_of(rebuilt->tags, *iterator);
        if (tag)
            apply_tag(&tagger, tag);
    }
    FOR_EACH (iterator, rebuilt->iterators) {
        const whet_loop *loop = loop_handle(variant, *iterator);
        if (whet_is_opencl(variant->request->device) && current_loop(loop) && !whet_parent(loop))
            whet_check_kernels(variant, loop);
    }
}
