/* A request gets the smallest idle block that will do. If none will, the largest idle one makes way for a new one, so a
 * pool settles at about what its most demanding moment needs, and then allocates nothing. */
#include "autotune/runtime/pool.h"

#include "autotune/runtime/failure.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct Block {
    struct Block *next;
    void *memory; /* a cl_mem, if it has a context */
    size_t bytes;
    cl_context context;
    cl_command_queue busy; /* retained; only its commands may follow those that used the block last */
    bool lent;
} Block;

typedef struct Context {
    struct Context *next;
    cl_device_id device;
    cl_context context;
} Context;

struct whet_pool {
    atomic_int references;
    pthread_mutex_t lock;
    whet_allocator allocator;
    OpenCL cl; /* set with the first buffer or context */
    Block *blocks;
    Context *contexts;
};

whet_pool *whet_pool_new(const whet_allocator *allocator, whet_error *error)
{
    if (allocator &&
        (!allocator->allocate != !allocator->deallocate || !allocator->create_buffer != !allocator->release_buffer)) {
        report_failure(error, WHET_BAD_ARGUMENT, "an allocator needs both functions of a pair, or neither");
        return NULL;
    }
    whet_pool *pool = calloc(1, sizeof *pool);
    if (!pool) {
        report_no_memory(error);
        return NULL;
    }
    pool->references = 1;
    pthread_mutex_init(&pool->lock, NULL);
    if (allocator)
        pool->allocator = *allocator;
    return pool;
}

whet_pool *pool_retain(whet_pool *pool)
{
    pool->references++;
    return pool;
}

static void *allocate(whet_pool *pool, cl_context context, size_t bytes)
{
    const whet_allocator *allocator = &pool->allocator;
    if (!context)
        return allocator->allocate ? allocator->allocate(allocator->user, bytes) : malloc(bytes);
    return allocator->create_buffer ? allocator->create_buffer(allocator->user, context, bytes)
                                    : pool->cl.CreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
}

/* The driver keeps a buffer until its commands are done, but a caller's allocator may hand it out again at once. */
static void discard(whet_pool *pool, Block **link)
{
    const whet_allocator *allocator = &pool->allocator;
    Block *block = *link;
    *link = block->next;
    if (block->busy && allocator->release_buffer)
        pool->cl.Finish(block->busy);
    if (block->busy)
        pool->cl.ReleaseCommandQueue(block->busy);
    if (block->context && allocator->release_buffer)
        allocator->release_buffer(allocator->user, block->memory);
    else if (block->context)
        pool->cl.ReleaseMemObject(block->memory);
    else if (allocator->deallocate)
        allocator->deallocate(allocator->user, block->memory);
    else
        free(block->memory);
    free(block);
}

/* The largest that could go without a wait. */
static Block **largest_idle(whet_pool *pool, cl_context context)
{
    Block **largest = NULL;
    for (Block **link = &pool->blocks; *link; link = &(*link)->next) {
        const Block *block = *link;
        bool waits = block->busy && pool->allocator.release_buffer;
        if (!block->lent && !waits && block->context == context && (!largest || block->bytes > (*largest)->bytes))
            largest = link;
    }
    return largest;
}

static Block *new_block(whet_pool *pool, cl_context context, size_t bytes)
{
    Block *block = calloc(1, sizeof *block), **idle = largest_idle(pool, context);
    if (!block)
        return NULL;
    if (idle && (*idle)->bytes < bytes)
        discard(pool, idle);
    while (!(block->memory = allocate(pool, context, bytes)) && (idle = largest_idle(pool, context)))
        discard(pool, idle);
    if (!block->memory) {
        free(block);
        return NULL;
    }
    *block = (Block){pool->blocks, block->memory, bytes, context, NULL, false};
    return pool->blocks = block;
}

static void *take(whet_pool *pool, const OpenCL *cl, cl_context context, cl_command_queue queue, size_t bytes)
{
    pthread_mutex_lock(&pool->lock);
    if (cl && !pool->cl.Finish)
        pool->cl = *cl;
    Block *best = NULL;
    for (Block *block = pool->blocks; block; block = block->next)
        if (!block->lent && block->context == context && (!block->busy || block->busy == queue) &&
            block->bytes >= bytes && (!best || block->bytes < best->bytes))
            best = block;
    if (best || (best = new_block(pool, context, bytes ? bytes : 1)))
        best->lent = true;
    void *memory = best ? best->memory : NULL;
    pthread_mutex_unlock(&pool->lock);
    return memory;
}

void *pool_take(whet_pool *pool, size_t bytes)
{
    return take(pool, NULL, NULL, NULL, bytes);
}

cl_mem pool_take_buffer(whet_pool *pool, const OpenCL *cl, cl_context context, cl_command_queue queue, size_t bytes)
{
    return take(pool, cl, context, queue, bytes);
}

void pool_give(whet_pool *pool, void *memory, cl_command_queue busy)
{
    pthread_mutex_lock(&pool->lock);
    Block *block = pool->blocks;
    while (block && block->memory != memory)
        block = block->next;
    if (block && block->busy != busy) {
        if (block->busy)
            pool->cl.ReleaseCommandQueue(block->busy);
        if (busy)
            pool->cl.RetainCommandQueue(busy);
        block->busy = busy;
    }
    if (block)
        block->lent = false;
    pthread_mutex_unlock(&pool->lock);
}

static Context *new_context(whet_pool *pool, cl_device_id device, cl_int *status)
{
    cl_platform_id platform = NULL;
    Context *made = malloc(sizeof *made);
    *status = CL_OUT_OF_HOST_MEMORY;
    if (!made)
        return NULL;
    pool->cl.GetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), (void *)&platform, NULL);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    *made = (Context){pool->contexts, device, pool->cl.CreateContext(properties, 1, &device, NULL, NULL, status)};
    if (*status == CL_SUCCESS)
        return pool->contexts = made;
    free(made);
    return NULL;
}

cl_context pool_context(whet_pool *pool, const OpenCL *cl, cl_device_id device, cl_int *status)
{
    pthread_mutex_lock(&pool->lock);
    if (!pool->cl.Finish)
        pool->cl = *cl;
    *status = CL_SUCCESS;
    Context *known = pool->contexts;
    while (known && known->device != device)
        known = known->next;
    if (!known)
        known = new_context(pool, device, status);
    pthread_mutex_unlock(&pool->lock);
    return known ? known->context : NULL;
}

size_t whet_pool_bytes(whet_pool *pool)
{
    if (!pool)
        return 0;
    size_t bytes = 0;
    pthread_mutex_lock(&pool->lock);
    for (const Block *block = pool->blocks; block; block = block->next)
        bytes += block->bytes;
    pthread_mutex_unlock(&pool->lock);
    return bytes;
}

/* A wait under the lock could be for a task that needs the pool. So the busy blocks count as lent meanwhile. */
static void wait_for_busy_blocks(whet_pool *pool)
{
    for (Block *block = pool->blocks; pool->allocator.release_buffer && block; block = block->next) {
        if (block->lent || !block->busy)
            continue;
        block->lent = true;
        pthread_mutex_unlock(&pool->lock);
        pool->cl.Finish(block->busy);
        pthread_mutex_lock(&pool->lock);
        pool->cl.ReleaseCommandQueue(block->busy);
        block->busy = NULL;
        block->lent = false;
    }
}

void whet_pool_trim(whet_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    wait_for_busy_blocks(pool);
    for (Block **link = &pool->blocks; *link;)
        if ((*link)->lent || ((*link)->busy && pool->allocator.release_buffer))
            link = &(*link)->next;
        else
            discard(pool, link);
    pthread_mutex_unlock(&pool->lock);
}

void whet_pool_free(whet_pool *pool)
{
    if (!pool || --pool->references > 0)
        return;
    while (pool->blocks)
        discard(pool, &pool->blocks);
    while (pool->contexts) {
        Context *next = pool->contexts->next;
        pool->cl.ReleaseContext(pool->contexts->context);
        free(pool->contexts);
        pool->contexts = next;
    }
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
