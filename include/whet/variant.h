/* Version 1 of the interface that every variant has. For a function F, the variant's text defines
 *
 *     static int whet_F_prepare(whet_context_1 *context);
 *     static void whet_F_run(whet_context_1 *context, void *const *arguments, void *result);
 *     static void whet_F_release(whet_context_1 *context);
 *
 * and F itself, as a wrapper around them. docs/variants.md has the contract. Each variant carries a copy of the
 * definitions below, so emitted files do not include this header. */
#ifndef WHET_CONTEXT_1
#define WHET_CONTEXT_1

/* A range of host memory whose current contents are in an OpenCL buffer. It is copied neither in nor out. */
typedef struct {
    const void *host;
    unsigned long bytes;
    void *buffer; /* cl_mem */
} whet_resident_1;

/* Zero it, then set what you need. One context serves one call at a time. */
typedef struct {
    void *queue; /* an in-order cl_command_queue; if null, prepare picks a device and release lets it go */
    const whet_resident_1 *resident;
    unsigned long resident_count;
    void *(*allocate)(void *user, unsigned long bytes); /* for host scratch; if null, malloc and free */
    void (*deallocate)(void *user, void *memory);
    void (*on_launch)(void *user, const char *kernel, void *event); /* the cl_event is only lent */
    void (*on_error)(void *user, const char *message);              /* if null, the first goes to stderr */
    void *user;
    void *state;             /* the variant's kernels and scratch, from prepare to release */
    unsigned long fallbacks; /* counts the times that a region ran as the user wrote it */
} whet_context_1;

#endif
