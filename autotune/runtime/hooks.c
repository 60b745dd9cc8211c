#include "autotune/runtime/hooks.h"

#include "autotune/runtime/pool.h"
#include "autotune/runtime/programs.h"

#include <stdio.h>
#include <string.h>

static void *allocate(void *user, unsigned long bytes)
{
    return pool_take(((Hooks *)user)->base->options.pool, bytes);
}

static void deallocate(void *user, void *memory)
{
    if (memory)
        pool_give(((Hooks *)user)->base->options.pool, memory, NULL);
}

static void *borrow(void *user, unsigned long bytes)
{
    const Hooks *hooks = user;
    const Station *station = &hooks->base->station;
    return pool_take_buffer(hooks->base->options.pool, &station->cl, station->context, hooks->queue, bytes);
}

static void give_back(void *user, void *buffer)
{
    const Hooks *hooks = user;
    pool_give(hooks->base->options.pool, buffer, hooks->hosted.enqueues_only ? hooks->queue : NULL);
}

static void on_launch(void *user, const char *kernel, void *event)
{
    Hooks *hooks = user;
    hooks->has_launched = true;
    if (hooks->log)
        log_end(hooks->log, kernel, event);
}

static void on_error(void *user, const char *message)
{
    static const char LEAD[] = "runs without OpenCL: "; /* whether it does is not the variant's to say here */
    Hooks *hooks = user;
    const char *lead = strstr(message, LEAD);
    if (atomic_exchange(&hooks->has_erred, true))
        return;
    (void)snprintf(hooks->message, PROBLEM_BYTES, "%s", lead ? lead + strlen(LEAD) : message);
    hooks->was_misplaced = strstr(hooks->message, " resident") != NULL; /* only whet_cl2_use_resident() says so */
}

static void fall_back(void *user)
{
    Hooks *hooks = user;
    if (hooks->before_fallback)
        hooks->before_fallback(hooks);
}

static void begin(void *user, const char *name, double operations, double bytes)
{
    if (((Hooks *)user)->log)
        log_begin(((Hooks *)user)->log, name, operations, bytes);
}

static void end(void *user)
{
    if (((Hooks *)user)->log)
        log_end(((Hooks *)user)->log, NULL, NULL);
}

static void announce(void *user, double operations, double bytes)
{
    begin(user, NULL, operations, bytes);
}

/* The sessions of one device share a program. Those of a mix each have their own contexts. */
static void *build(void *user, void *context, void *device, const char *const *lines, unsigned count,
                   const char *options)
{
    const Hooks *hooks = user;
    const OpenCL *cl = &hooks->base->station.cl;
    const ProgramRequest request = {context, device, lines, count, options};
    Candidate *candidate = hooks->candidate;
    if (candidate->kind != KIND_OPENCL)
        return build_program(cl, hooks->base->options.cache, &request);
    pthread_mutex_lock(&candidate->lock);
    if (!candidate->program)
        candidate->program = build_program(cl, hooks->base->options.cache, &request);
    cl_program program = candidate->program;
    pthread_mutex_unlock(&candidate->lock);
    return program && cl->RetainProgram(program) == CL_SUCCESS ? program : NULL;
}

void hooks_attach(Hooks *hooks, whet_context_1 *context)
{
    hooks->hosted = (whet_hosted_1){.counts_work = hooks->log && hooks->base->options.on_kernel,
                                    .lends_buffers = hooks->candidate->kind == KIND_OPENCL,
                                    .fall_back = fall_back,
                                    .begin = begin,
                                    .end = end,
                                    .announce = announce,
                                    .build = build,
                                    .borrow = borrow,
                                    .give_back = give_back};
    *context = (whet_context_1){.queue = hooks->candidate->kind == KIND_OPENCL ? hooks->queue : NULL,
                                .allocate = allocate,
                                .deallocate = deallocate,
                                .on_launch = on_launch,
                                .on_error = on_error,
                                .user = hooks,
                                .state = context->state};
}
