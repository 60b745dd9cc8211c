/* One thing is made at a time, so that no compiler runs while variants are timed. What is already on a shelf can be had
 * meanwhile. */
#include "autotune/jit/state.h"

#include <string.h>

typedef struct Shelved {
    Key key;
    void *thing;
    const struct Shelved *next;
} Shelved;

typedef struct {
    whet_jit *jit;
    Shelf *shelf;
    Key key;
    Maker *make;
    const void *order;
    Arena *scratch;
    void *thing;
} Errand;

static void *find(Shelf *shelf, Key key)
{
    for (const Shelved *item = atomic_load_explicit(shelf, memory_order_acquire); item; item = item->next)
        if (item->key.length == key.length && !memcmp(item->key.bytes, key.bytes, key.length) &&
            !strcmp(item->key.name, key.name))
            return item->thing;
    return NULL;
}

static whet_status make_with_scratch(Arena *scratch, void *data, whet_error *error)
{
    Errand *errand = data;
    return errand->make(errand->jit, scratch, errand->order, &errand->thing, error);
}

static whet_status make_and_shelve(Arena *arena, void *data, whet_error *error)
{
    Errand *errand = data;
    whet_status status = attempt_in(errand->scratch, make_with_scratch, errand, error);
    if (status != WHET_OK)
        return status;
    Key key = errand->key;
    Shelved *item = NEW(arena, Shelved);
    *item = (Shelved){{arena_copy(arena, key.bytes, key.length), key.length, arena_format(arena, "%s", key.name)},
                      errand->thing,
                      *errand->shelf};
    atomic_store_explicit(errand->shelf, item, memory_order_release);
    return WHET_OK;
}

whet_status shelf_get(whet_jit *jit, Shelf *shelf, Key key, Maker *make, const void *order, void **found,
                      whet_error *error)
{
    if ((*found = find(shelf, key)))
        return WHET_OK;
    int cancelling = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
    pthread_mutex_lock(&jit->lock);
    Errand errand = {jit, shelf, key, make, order, arena_try_new(), find(shelf, key)};
    whet_status status = errand.thing ? WHET_OK : attempt_in(jit->arena, make_and_shelve, &errand, error);
    pthread_mutex_unlock(&jit->lock);
    arena_free(errand.scratch);
    pthread_setcancelstate(cancelling, NULL);
    *found = status == WHET_OK ? errand.thing : NULL;
    return status;
}
