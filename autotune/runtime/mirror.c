#include "autotune/runtime/mirror.h"

#include "autotune/runtime/pool.h"

#include <stdlib.h>

struct Mirror {
    atomic_int references;
    pthread_mutex_t lock;
    pthread_rwlock_t writers; /* shared among those that write the host's array */
    cl_mem buffer;            /* from the pool */
    atomic_bool is_current;
};

Mirror *mirror_new(void)
{
    Mirror *mirror = calloc(1, sizeof *mirror);
    if (!mirror)
        return NULL;
    mirror->references = 1;
    pthread_mutex_init(&mirror->lock, NULL);
    pthread_rwlock_init(&mirror->writers, NULL);
    return mirror;
}

void mirror_retain(Mirror *mirror)
{
    mirror->references++;
}

void mirror_release(Mirror *mirror, whet_pool *pool)
{
    if (--mirror->references > 0)
        return;
    if (mirror->buffer)
        pool_give(pool, mirror->buffer, NULL);
    pthread_mutex_destroy(&mirror->lock);
    pthread_rwlock_destroy(&mirror->writers);
    free(mirror);
}

cl_mem mirror_current(const Base *base, const Value *value)
{
    const Station *station = &base->station;
    Mirror *mirror = value->mirror;
    pthread_mutex_lock(&mirror->lock);
    if (!mirror->buffer)
        mirror->buffer = pool_take_buffer(base->options.pool, &station->cl, station->context, NULL, value->bytes);
    /* A blocking write may return before the device has the bytes, and kernels may be in another queue. */
    cl_event event = NULL;
    if (mirror->buffer && !mirror->is_current &&
        !station->cl.EnqueueWriteBuffer(station->side, mirror->buffer, CL_TRUE, 0, value->bytes, value->address, 0,
                                        NULL, &event)) {
        mirror->is_current = opencl_wait(&station->cl, event) == CL_SUCCESS;
        station->cl.ReleaseEvent(event);
    }
    cl_mem buffer = mirror->is_current ? mirror->buffer : NULL;
    pthread_mutex_unlock(&mirror->lock);
    return buffer;
}

bool mirror_enter(Mirror *mirror, bool wants_copy)
{
    bool is_alone = wants_copy && pthread_rwlock_trywrlock(&mirror->writers) == 0;
    if (!is_alone)
        pthread_rwlock_rdlock(&mirror->writers);
    return is_alone;
}

void mirror_leave(Mirror *mirror)
{
    pthread_rwlock_unlock(&mirror->writers);
}

void mirror_spoil(Mirror *mirror)
{
    mirror->is_current = false;
}
