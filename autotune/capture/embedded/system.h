/* The recorder's way to memory and files. It calls the kernel directly: a header would declare names that the program
 * may use for its own things, and a sanitizer would object to the C library's handling of an address in doubt. */
#include <sys/syscall.h>

extern long whet_system(long, ...) __asm__("syscall");
extern int *whet_errno(void) __asm__("__errno_location");
extern char *whet_error_text(int) __asm__("strerror");

/* For code that reads what the function may leave alone, or computes with what it finds there. */
#define WHET_UNCHECKED __attribute__((__no_sanitize__("address", "thread", "undefined")))

/* Linux's values. */
enum { WHET_EINTR = 4, WHET_EFAULT = 14, WHET_EEXIST = 17, WHET_EFBIG = 27, WHET_EPIPE = 32, WHET_ENOTEMPTY = 39 };
enum { WHET_SIGPIPE = 13, WHET_SIGXFSZ = 25, WHET_SIG_BLOCK = 0, WHET_SIG_SETMASK = 2 };
enum { WHET_AT_FDCWD = -100, WHET_AT_REMOVEDIR = 0x200, WHET_READ = 02000000, WHET_CREATE = 02000301 };
enum { WHET_READ_WRITE = 3, WHET_ANONYMOUS = 0x4022, WHET_ENOMEM = 12 };
enum { WHET_PAGE = 4096, WHET_PAGES_KEPT = 32, WHET_TEXT = 4096 };

typedef struct {
    unsigned long pages[WHET_PAGES_KEPT]; /* known to be readable */
    struct whet_copies *copies;           /* or null */
    int error;                            /* there was no room for a copy */
    unsigned long discarded[2];
} whet_memory;

/* How many of the bytes from `start` on can be read. The kernel reads a signal mask before it checks what to do with
 * it, so a request that means nothing tells whether the address is good. */
static unsigned long whet_readable(whet_memory *memory, unsigned long start, unsigned long bytes)
{
    unsigned long done = 0;
    while (done < bytes) {
        unsigned long page = (start + done) / WHET_PAGE, *kept = &memory->pages[page % WHET_PAGES_KEPT];
        if (!page || (*kept != page && whet_system(SYS_rt_sigprocmask, -1L, page * WHET_PAGE, 0L, 8L) &&
                      *whet_errno() == WHET_EFAULT))
            return done;
        *kept = page;
        done = (page + 1) * WHET_PAGE - start;
    }
    return bytes;
}

/* `bytes` bytes at `address`, or as many zeros if they cannot be read. */
static const void *whet_peek(whet_memory *memory, unsigned long address, unsigned long bytes)
{
    static const unsigned long zeros[2] = {0, 0};
    return whet_readable(memory, address, bytes) == bytes ? (const void *)address : zeros;
}

/* Zeros, apart from the program's heap; or null. Only the pages that are touched take memory. */
static void *whet_map(unsigned long bytes)
{
    long start = whet_system(SYS_mmap, 0L, bytes, (long)WHET_READ_WRITE, (long)WHET_ANONYMOUS, -1L, 0L);
    return start == -1 ? 0 : (void *)start;
}

static unsigned long whet_length(const char *string)
{
    unsigned long length = 0;
    while (string[length])
        length++;
    return length;
}

/* What does not fit is dropped. */
typedef struct {
    unsigned long length;
    char bytes[WHET_TEXT];
} whet_text;

static void whet_add(whet_text *text, const char *string)
{
    while (*string && text->length < WHET_TEXT - 1)
        text->bytes[text->length++] = *string++;
    text->bytes[text->length] = 0;
}

static void whet_add_number(whet_text *text, const char *before, unsigned long number)
{
    char digits[24];
    int at = 23;
    digits[at] = 0;
    do
        digits[--at] = (char)('0' + number % 10);
    while (number /= 10);
    whet_add(text, before);
    whet_add(text, digits + at);
}

/* The first error of several steps sticks, and the later steps do nothing. */
typedef struct {
    int error;
    long descriptor;
    unsigned long length;
} whet_file;

static long whet_check(int *error, long result)
{
    if (result < 0 && !*error)
        *error = *whet_errno();
    return result;
}

static whet_file whet_create(long folder, const char *name, unsigned long start)
{
    whet_file file = {0, 0, 0};
    file.descriptor = whet_check(&file.error, whet_system(SYS_openat, folder, name, (long)WHET_CREATE, 0666L));
    file.length = start;
    return file;
}

static void whet_write(whet_file *file, const void *bytes, unsigned long count)
{
    unsigned long done = 0;
    while (done < count && !file->error) {
        long part =
            whet_system(SYS_pwrite64, file->descriptor, (const char *)bytes + done, count - done, file->length + done);
        if (part >= 0)
            done += (unsigned long)part;
        else if (*whet_errno() != WHET_EINTR)
            file->error = *whet_errno();
    }
    file->length += count;
}

static int whet_close(whet_file *file)
{
    if (file->descriptor >= 0)
        whet_check(&file->error, whet_system(SYS_close, file->descriptor));
    return file->error;
}

/* Makes the folder and those above it where they are missing, and opens it. */
static long whet_open_folder(int *error, whet_text *path)
{
    int cause = 0;
    long folder;
    for (unsigned long at = 1; at <= path->length; at++) {
        char next = path->bytes[at];
        if (next && next != '/')
            continue;
        path->bytes[at] = 0;
        if (whet_system(SYS_mkdirat, (long)WHET_AT_FDCWD, path->bytes, 0777L) && !cause && *whet_errno() != WHET_EEXIST)
            cause = *whet_errno();
        path->bytes[at] = next;
    }
    folder = whet_system(SYS_openat, (long)WHET_AT_FDCWD, path->bytes, (long)WHET_READ);
    if (folder < 0)
        *error = cause ? cause : *whet_errno();
    return folder;
}

static long whet_rename(long folder, const char *from, const char *to)
{
#ifdef SYS_renameat
    return whet_system(SYS_renameat, folder, from, folder, to);
#else
    return whet_system(SYS_renameat2, folder, from, folder, to, 0L);
#endif
}

/* Writing past a quota or to a closed pipe raises a signal that would end the program. Returns the earlier mask. */
static unsigned long whet_hold_signals(void)
{
    unsigned long held = 1ul << (WHET_SIGPIPE - 1) | 1ul << (WHET_SIGXFSZ - 1), earlier = 0;
    whet_system(SYS_rt_sigprocmask, (long)WHET_SIG_BLOCK, &held, &earlier, 8L);
    return earlier;
}

/* Takes back the signal that came with an error, if one did. */
static void whet_drop_signal(int error)
{
    unsigned long raised = 1ul << ((error == WHET_EPIPE ? WHET_SIGPIPE : WHET_SIGXFSZ) - 1);
    long no_time[2] = {0, 0};
    if (error == WHET_EPIPE || error == WHET_EFBIG)
        whet_system(SYS_rt_sigtimedwait, &raised, 0L, no_time, 8L);
}

static void whet_release_signals(unsigned long earlier)
{
    whet_system(SYS_rt_sigprocmask, (long)WHET_SIG_SETMASK, &earlier, 0L, 8L);
}
