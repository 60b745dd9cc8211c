/* A context for each OpenCL device of a variant that uses several, and the threads that drive them. */
#ifndef WHET_MIXED_1
#define WHET_MIXED_1

/* What whet_context_1.state points to. */
typedef struct {
    int count;
    whet_context_1 contexts[];
} whet_members_1;

/* The context of a device, with the hooks that the caller has set now. */
WHET_CL2_FUNCTION whet_context_1 *whet_member_1(whet_context_1 *whet, int number)
{
    whet_context_1 *member = &((whet_members_1 *)whet->state)->contexts[number];
    member->allocate = whet->allocate;
    member->deallocate = whet->deallocate;
    member->on_launch = whet->on_launch;
    member->on_error = whet->on_error;
    member->user = whet->user;
    return member;
}

/* Returns 0 on success. The devices that could be prepared serve in either case. */
WHET_CL2_FUNCTION int whet_members_1_prepare(whet_context_1 *whet, const whet_cl2_program *const *programs, int count)
{
    whet_members_1 *members = (whet_members_1 *)calloc(1, sizeof *members + (size_t)count * sizeof(whet_context_1));
    int failed = 0;
    whet->state = members;
    if (!members) {
        whet_cl2_report(whet, programs[0]->function, "out of memory");
        return 1;
    }
    members->count = count;
    for (int number = 0; number < count; number++)
        failed |= whet_cl2_prepare(whet_member_1(whet, number), programs[number]);
    return failed;
}

WHET_CL2_FUNCTION void whet_members_1_release(whet_context_1 *whet)
{
    whet_members_1 *members = (whet_members_1 *)whet->state;
    for (int number = 0; members && number < members->count; number++)
        whet_cl2_release(&members->contexts[number]);
    free(members);
    whet->state = NULL;
}

WHET_CL2_FUNCTION int whet_members_1_ready(whet_context_1 *whet, const char *function)
{
    if (whet->resident_count)
        whet_cl2_report(whet, function, "a variant for several devices takes no resident arrays");
    return whet->state && !whet->resident_count;
}

/* An array, or with NULL any, is stale on every device but number `fresh`, which may be -1. */
WHET_CL2_FUNCTION void whet_members_1_forget(whet_context_1 *whet, const void *host, int fresh)
{
    whet_members_1 *members = (whet_members_1 *)whet->state;
    for (int number = 0; number < members->count; number++)
        if (number != fresh)
            whet_cl2_forget(&members->contexts[number], host);
}

/* One call of a part's function. */
typedef struct {
    int (*run)(void *const *arguments);
    void *const *arguments;
    int done, threaded;
    pthread_t thread;
} whet_job_1;

WHET_CL2_FUNCTION void *whet_job_1_run(void *data)
{
    whet_job_1 *job = (whet_job_1 *)data;
    job->done = job->run(job->arguments);
    return NULL;
}

WHET_CL2_FUNCTION void whet_job_1_start(whet_job_1 *job)
{
    job->threaded = pthread_create(&job->thread, NULL, whet_job_1_run, job) == 0;
    if (!job->threaded)
        whet_job_1_run(job);
}

WHET_CL2_FUNCTION void whet_job_1_wait(whet_job_1 *job)
{
    if (job->threaded)
        pthread_join(job->thread, NULL);
}

#endif
