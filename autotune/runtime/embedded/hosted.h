/* libwhet puts this before a variant that it builds. The variant's text calls these functions under
 * `#ifdef WHET_HOSTED_1`, each with its context's `user`. Configs keep that text, and bundles this layout, so both are
 * fixed for good. docs/variants.md has the contract. */
#define WHET_HOSTED_1

/* What `user` points to. It is null where the function calls itself, since that call has a context of its own. */
typedef struct {
    int counts_work, enqueues_only, lends_buffers;
    int padding; /* which -fpack-struct would otherwise take away */
    void (*fall_back)(void *user);
    void (*begin)(void *user, const char *name, double operations, double bytes);
    void (*end)(void *user);
    void (*announce)(void *user, double operations, double bytes);
    void *(*build)(void *user, void *context, void *device, const char *const *lines, unsigned count,
                   const char *options);
    void *(*borrow)(void *user, unsigned long bytes);
    void (*give_back)(void *user, void *buffer);
} whet_hosted_1;

/* Comes before a region runs as it was written. It may change the context's resident ranges, and may not return. */
static inline void whet_hosted_fall_back(void *user)
{
    if (user)
        ((const whet_hosted_1 *)user)->fall_back(user);
}

/* Whether the next three are wanted, so that their arguments need not be worked out otherwise. */
static inline int whet_hosted_counts_work(void *user)
{
    return user && ((const whet_hosted_1 *)user)->counts_work;
}

/* These two stand around a region's work on the CPU, on one thread. After one that declines there is no end. */
static inline void whet_hosted_begin(void *user, const char *name, double operations, double bytes)
{
    if (user)
        ((const whet_hosted_1 *)user)->begin(user, name, operations, bytes);
}

static inline void whet_hosted_end(void *user)
{
    if (user)
        ((const whet_hosted_1 *)user)->end(user);
}

/* The work of the kernel that this thread launches next. */
static inline void whet_hosted_announce(void *user, double operations, double bytes)
{
    if (user)
        ((const whet_hosted_1 *)user)->announce(user, operations, bytes);
}

/* Whether a region must return without waiting for the device. Only a variant that defines WHET_HOSTED_ENQUEUES_1 is
 * asked to, and only with all its arrays resident. */
static inline int whet_hosted_enqueues_only(void *user)
{
    return user && ((const whet_hosted_1 *)user)->enqueues_only;
}

/* A cl_program that is built for the device, and is the variant's to release; or NULL, and the variant builds its own.
 */
static inline void *whet_hosted_build(void *user, void *context, void *device, const char *const *lines, unsigned count,
                                      const char *options)
{
    return user ? ((const whet_hosted_1 *)user)->build(user, context, device, lines, count, options) : (void *)0;
}

/* Whether a region gets its buffers from the next two, and keeps none when it ends. This never changes for a context.
 */
static inline int whet_hosted_lends_buffers(void *user)
{
    return user && ((const whet_hosted_1 *)user)->lends_buffers;
}

/* A cl_mem of at least that size, for the context's queue; or NULL. */
static inline void *whet_hosted_borrow(void *user, unsigned long bytes)
{
    return ((const whet_hosted_1 *)user)->borrow(user, bytes);
}

/* Commands in the queue may still be using it. */
static inline void whet_hosted_give_back(void *user, void *buffer)
{
    ((const whet_hosted_1 *)user)->give_back(user, buffer);
}
