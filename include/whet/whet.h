/* libwhet: loads the configs that `whet tune` writes, and calls their functions. docs/production.md is the guide.
 *
 *     whet_error error;
 *     whet_config *config = whet_config_load("saxpy.json", &error);
 *     whet_function *saxpy = config ? whet_function_open(config, "saxpy", NULL, &error) : NULL;
 *     whet_argument arguments[] = {whet_integer(n), whet_real(2), WHET_ARRAY(x, n), WHET_ARRAY(y, n)};
 *     if (!saxpy || whet_call(saxpy, arguments, 4, &error) != WHET_OK)
 *         fprintf(stderr, "%s\n", error.message);
 *
 * Any thread may use any object, also several at once, until it is freed. Objects may be freed in any order, and
 * freeing NULL does nothing. The library prints nothing. Later versions may add enumerators, and add members to the
 * end of the structs that it hands out or takes as options. */
#ifndef WHET_WHET_H
#define WHET_WHET_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* OpenCL's own types, so that a program without a device needs no header of OpenCL. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
typedef struct _cl_context *whet_cl_context;
typedef struct _cl_command_queue *whet_cl_queue;
typedef struct _cl_mem *whet_cl_mem;
typedef struct _cl_event *whet_cl_event;
/* NOLINTEND(bugprone-reserved-identifier) */

/* Errors. Each `error` may be NULL, and is written only on failure. */

typedef enum {
    WHET_OK,
    WHET_OUT_OF_MEMORY,
    WHET_BAD_CONFIG,   /* it cannot be read, is damaged or too new, or lacks what is asked of it */
    WHET_BAD_ARGUMENT, /* nothing has run */
    WHET_NO_CODE,      /* no entry could be built or loaded, and nor could the original */
    WHET_DEVICE_FAILED /* arrays that the call writes on the device have no defined contents */
} whet_status;

typedef struct {
    whet_status status;
    char message[2044];
} whet_error;

/* As `whet --version` gives it. */
const char *whet_library_version(void);

/* Configs. One holds code: trust it as you would a source file. */

typedef struct whet_config whet_config;

/* `path` is a config or a bundle. The bundle of NAME.json, if there is one, is the folder NAME.bundle beside it. */
whet_config *whet_config_load(const char *path, whet_error *error);

/* The same from memory, which need not outlive the call. `bundle` is a bundle's folder, or NULL. */
whet_config *whet_config_parse(const char *json, size_t bytes, const char *bundle, whet_error *error);

/* The name of function number `index`, from 0; NULL past the last. */
const char *whet_config_function(const whet_config *config, size_t index);

void whet_config_free(whet_config *config);

/* Pools keep temporary memory from call to call, and lend it to whichever of their functions is running. */

typedef struct whet_pool whet_pool;

/* Either pair may be NULL, for malloc or for clCreateBuffer. They return NULL on failure, and are called one at a time.
 */
typedef struct {
    void *(*allocate)(void *user, size_t bytes);
    void (*deallocate)(void *user, void *memory);
    whet_cl_mem (*create_buffer)(void *user, whet_cl_context context, size_t bytes);
    void (*release_buffer)(void *user, whet_cl_mem buffer);
    void *user;
} whet_allocator;

/* `allocator` is copied, and may be NULL. */
whet_pool *whet_pool_new(const whet_allocator *allocator, whet_error *error);

/* What it holds now, on the host and on devices. */
size_t whet_pool_bytes(whet_pool *pool);

/* Gives back all that no call is using. */
void whet_pool_trim(whet_pool *pool);

void whet_pool_free(whet_pool *pool);

/* Functions. */

typedef struct whet_function whet_function;

/* One kernel on a device, or one tuned region on the CPU. A call that has neither counts as one. */
typedef struct {
    const char *function, *name;
    double seconds;
    double operations, bytes; /* on floats, and to or from memory: estimates, or 0 where there is none */
    whet_cl_event event;      /* only lent; NULL on the CPU */
} whet_kernel;

typedef enum {
    WHET_ANY_ENTRY,
    WHET_CPU_ENTRIES,    /* OpenCL is not even looked for, unless it is given a queue */
    WHET_OPENCL_ENTRIES, /* and else the original */
    WHET_ORIGINAL_ONLY
} whet_entries;

/* Zero it, then set what you need. Everything in it is copied or retained. */
typedef struct {
    whet_entries entries;
    whet_cl_queue queue;     /* needed for arguments that are buffers, and for events */
    whet_cl_context context; /* instead of a queue: the function makes its own, on the context's first device */
    whet_pool *pool;         /* by default the function has its own */

    const char *cache;    /* the folder for compiled code; by default $XDG_CACHE_HOME/whet */
    const char *compiler; /* by default $WHET_CC, or else the one that it was tuned with, or else cc */
    bool never_compile;   /* only a bundle or the cache will do. A device's driver still builds its kernels */

    /* After each call, once for each of its kernels. It may be called from any thread, and from several at once.
     * It must not wait for the queue, a call or a task, nor free the function. */
    void (*on_kernel)(void *user, const whet_kernel *kernel);
    void *user;
} whet_options;

whet_function *whet_function_open_sized(whet_config *config, const char *name, const whet_options *options,
                                        size_t options_bytes, whet_error *error);

/* Finds the function's code in the bundle or the cache, or compiles it. `name` may be NULL if the config has only one
 * function, and `options` may be NULL. */
static inline whet_function *whet_function_open(whet_config *config, const char *name, const whet_options *options,
                                                whet_error *error)
{
    return whet_function_open_sized(config, name, options, sizeof *options, error);
}

/* Waits for its tasks. No whet_call() of it may be running. */
void whet_function_free(whet_function *function);

/* Signatures. What these return lasts as long as the function. */

typedef enum {
    WHET_OTHER, /* a struct, a pointer, or anything else that is not one of these numbers */
    WHET_BOOL,
    WHET_INT8,
    WHET_UINT8,
    WHET_INT16,
    WHET_UINT16,
    WHET_INT32,
    WHET_UINT32,
    WHET_INT64,
    WHET_UINT64,
    WHET_FLOAT,
    WHET_DOUBLE,
    WHET_LONG_DOUBLE
} whet_type;

typedef enum {
    WHET_SCALAR,   /* a number or a struct, by value */
    WHET_POINTER,  /* to an array, or to one thing */
    WHET_GLOBAL,   /* a variable of the program: bind its address */
    WHET_CALLBACK, /* a parameter that points to a function */
    WHET_EXTERNAL  /* a function of the program: bind it */
} whet_role;

typedef struct {
    const char *name;
    const char *declared; /* its type, as C spells it */
    whet_role role;
    whet_type type;            /* of the scalar, or of one element */
    size_t element_bytes;      /* likewise; 0 where anything will do, as for `void *` */
    const char *length;        /* as many elements as will do, as C over the parameters; or NULL */
    bool read, written;        /* the function may do so. Neither is set for what it never uses */
    bool bound;                /* calls leave it out */
    const char *default_value; /* or NULL */
} whet_parameter;

/* The declared parameters in their order, then globals and external functions; NULL past the last. */
const whet_parameter *whet_function_parameter(const whet_function *function, size_t index);

/* Its name is "return". NULL for a void function. */
const whet_parameter *whet_function_result(const whet_function *function);

/* Arguments. Make them with the functions below. */

typedef enum { WHET_SIGNED = 1, WHET_UNSIGNED, WHET_REAL, WHET_MEMORY, WHET_BUFFER, WHET_CODE } whet_form;

typedef struct {
    const char *name; /* NULL for the next parameter that is not bound. Those with a name come last */
    whet_form form;
    whet_type type;
    bool constant;
    size_t element_bytes, length, offset; /* the last two count elements */
    union {
        long long integer;
        unsigned long long natural;
        double real;
        const void *memory;
        whet_cl_mem buffer;
        void (*code)(void);
    } as;
} whet_argument;

/* Spares an output that is not yet filled a warning. */
#if defined __GNUC__ && __GNUC__ >= 11 && !defined __clang__
#define WHET_ONLY_KEEPS(position) __attribute__((__access__(__none__, position)))
#else
#define WHET_ONLY_KEEPS(position)
#endif

/* As a length: check nothing. */
#define WHET_ANY_LENGTH ((size_t)-1)

static inline whet_argument whet_argument_of(whet_form form, whet_type type, size_t element_bytes, size_t length)
{
    whet_argument argument = {NULL, form, type, false, element_bytes, length, 0, {0}};
    return argument;
}

/* A number must keep its value in the parameter's type, except that a real may be rounded to a float. */
static inline whet_argument whet_integer(long long value)
{
    whet_argument argument = whet_argument_of(WHET_SIGNED, WHET_INT64, 0, 0);
    argument.as.integer = value;
    return argument;
}

static inline whet_argument whet_unsigned(unsigned long long value)
{
    whet_argument argument = whet_argument_of(WHET_UNSIGNED, WHET_UINT64, 0, 0);
    argument.as.natural = value;
    return argument;
}

static inline whet_argument whet_real(double value)
{
    whet_argument argument = whet_argument_of(WHET_REAL, WHET_DOUBLE, 0, 0);
    argument.as.real = value;
    return argument;
}

/* `length` elements in the host's memory. For WHET_OTHER it counts bytes. A struct or a long double that is passed by
 * value is given as an array of one, which binding and whet_start() copy. */
WHET_ONLY_KEEPS(2)
static inline whet_argument whet_memory(whet_type type, const void *memory, size_t length)
{
    whet_argument argument = whet_argument_of(WHET_MEMORY, type, 0, length);
    argument.as.memory = memory;
    return argument;
}

WHET_ONLY_KEEPS(4)
static inline whet_argument whet_typed_memory(whet_type type, size_t element_bytes, bool constant, const void *memory,
                                              size_t length)
{
    whet_argument argument = whet_argument_of(WHET_MEMORY, type, element_bytes, length);
    argument.constant = constant;
    argument.as.memory = memory;
    return argument;
}

static inline whet_argument whet_null(void)
{
    return whet_memory(WHET_OTHER, NULL, 0);
}

/* `length` elements of an OpenCL buffer, from element `offset` on. For WHET_OTHER they count bytes. Where whet cannot
 * tell the subscripts, they must lie in that range. */
static inline whet_argument whet_buffer(whet_type type, whet_cl_mem buffer, size_t offset, size_t length)
{
    whet_argument argument = whet_argument_of(WHET_BUFFER, type, 0, length);
    argument.offset = offset;
    argument.as.buffer = buffer;
    return argument;
}

static inline whet_argument whet_code(void (*code)(void))
{
    whet_argument argument = whet_argument_of(WHET_CODE, WHET_OTHER, 0, 0);
    argument.as.code = code;
    return argument;
}

/* A function of any type. Nothing can check that it is the right one. */
#define WHET_FUNCTION(function) whet_code((void (*)(void))(function))

static inline whet_argument whet_named(const char *name, whet_argument argument)
{
    argument.name = name;
    return argument;
}

/* Where the function's result goes. Without it the result is dropped. */
#define WHET_RESULT(pointer) whet_named("return", WHET_ARRAY(pointer, 1))

/* Calls. */

/* A function that shares this one's code, and has these arguments for good. What they point to must outlive it, and
 * only its own calls may change a bound array in the host's memory. Globals may change at any time. */
whet_function *whet_function_bind(whet_function *function, const whet_argument *arguments, size_t count,
                                  whet_error *error);

/* Returns once the results are in place. With a queue, it comes after what is already in it. */
whet_status whet_call(whet_function *function, const whet_argument *arguments, size_t count, whet_error *error);

/* How often a tuned region has run as it was written, because a guard or the device failed. */
unsigned long whet_function_fallbacks(const whet_function *function);

typedef struct {
    int entry;           /* its place in the config's `entries`; -1 for the original */
    const char *kind;    /* "cpu", "opencl", "mixed" or "original" */
    const char *device;  /* that it was tuned on */
    const char *sizes;   /* that it was tuned at: "m=100, n=1000" */
    const char *origin;  /* of its machine code: "bundle", "cache" or "compiler" */
    const char *target;  /* "x86-64-v3", or "" */
    const char *source;  /* in C */
    const char *kernels; /* in OpenCL C; "" if it has none */
    const char *why;     /* a sentence, and then a line for each entry that cannot run here */
} whet_selection;

/* What a call with these arguments would run. Arrays may be left out. Returns NULL on failure. */
const whet_selection *whet_select_entry(whet_function *function, const whet_argument *arguments, size_t count,
                                        whet_error *error);
void whet_selection_free(const whet_selection *selection);

/* Asynchronous calls. */

typedef struct whet_task whet_task;

/* Starts a call that comes after the events in `wait_list`, and after the function's earlier tasks. On an in-order
 * queue it takes its turn, as a kernel would. `arguments` is copied; the arrays must stay until the task has ended. */
whet_task *whet_start(whet_function *function, const whet_argument *arguments, size_t count,
                      const whet_cl_event *wait_list, size_t wait_count, whet_error *error);

/* Completes with the call, and lasts as long as the task. NULL if the function has no queue or context. */
whet_cl_event whet_task_event(const whet_task *task);

/* The event of kernel number `index`, from 0, which lasts as long as the task; NULL past the last. This waits until the
 * kernels are enqueued. */
whet_cl_event whet_task_kernel_event(whet_task *task, size_t index);

whet_status whet_task_wait(whet_task *task, whet_error *error);

/* Does not wait, and does not stop it. */
void whet_task_free(whet_task *task);

/* WHET_ARRAY(pointer, length) is whet_memory() with the type, and its constness, taken from the pointer. The other
 * names below only serve it, and are not for programs. */

#ifdef __cplusplus
}

extern "C++" {
#include <type_traits>

template <typename T, bool = std::is_enum<T>::value> struct whet_number_of {
    typedef T type;
};
template <typename T> struct whet_number_of<T, true> : std::underlying_type<T> {
};

template <typename T> inline whet_type whet_type_of()
{
    typedef typename whet_number_of<typename std::remove_cv<T>::type>::type Number;
    const int rank = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
    if (std::is_same<Number, bool>::value)
        return WHET_BOOL;
    if (std::is_integral<Number>::value && sizeof(T) <= 8)
        return static_cast<whet_type>(WHET_INT8 + 2 * rank + std::is_unsigned<Number>::value);
    return std::is_same<Number, float>::value         ? WHET_FLOAT
           : std::is_same<Number, double>::value      ? WHET_DOUBLE
           : std::is_same<Number, long double>::value ? WHET_LONG_DOUBLE
                                                      : WHET_OTHER;
}

template <typename T> inline whet_argument whet_elements(T *pointer, size_t length)
{
    const void *memory = const_cast<const void *>(static_cast<const volatile void *>(pointer));
    return whet_typed_memory(whet_type_of<T>(), sizeof(T), std::is_const<T>::value, memory, length);
}
}
#define WHET_ARRAY(pointer, length) whet_elements(pointer, static_cast<size_t>(length))
#else
/* clang-format off */
#define WHET_TYPE_OF(element) _Generic(element, \
    bool: WHET_BOOL, char: CHAR_MIN < 0 ? WHET_INT8 : WHET_UINT8, signed char: WHET_INT8, unsigned char: WHET_UINT8, \
    short: WHET_INT16, unsigned short: WHET_UINT16, int: WHET_INT32, unsigned: WHET_UINT32, \
    long: WHET_INT64, unsigned long: WHET_UINT64, long long: WHET_INT64, unsigned long long: WHET_UINT64, \
    float: WHET_FLOAT, double: WHET_DOUBLE, long double: WHET_LONG_DOUBLE, default: WHET_OTHER)
/* clang-format on */
#define WHET_ARRAY(pointer, length)                                                                                    \
    whet_typed_memory(WHET_TYPE_OF(*(pointer)), sizeof *(pointer),                                                     \
                      _Generic(1 ? (pointer) : (void *)&whet_unread, const void *: true, default: false),              \
                      (const void *)(pointer), (size_t)(length))
extern char whet_unread; /* only its type matters: it is never evaluated, and nothing defines it */
#endif

#endif
