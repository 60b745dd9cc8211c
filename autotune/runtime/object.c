/* An import is an undefined symbol. In a private copy of the object it is made a local one with an absolute value, and
 * the dynamic linker does the rest. So the code reaches a global as any library would, at no cost to a call, and the
 * program need not export it. */
#include "autotune/runtime/object.h"

#include "autotune/record/file.h"
#include "autotune/runtime/dynamic_symbols.h"

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char *object_needs(Image image)
{
    const Elf64_Sym *symbol = dynamic_symbol(image, NEEDS_SYMBOL);
    return symbol ? symbol_contents(image, symbol, 1) : NULL;
}

/* A library that was built with -ffast-math would make this thread flush denormals. */
static void *open_library(const char *path)
{
    fenv_t environment;
    (void)fegetenv(&environment);
    errno = 0;
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    (void)fesetenv(&environment);
    return handle;
}

/* The dynamic linker knows a library by its name, and an earlier one may have had this descriptor's. Returns NULL with
 * errno set, or with errno 0 if dlerror() says why. */
static void *open_from_memory(Image image)
{
    int descriptor = memfd_create("whet", MFD_CLOEXEC);
    bool written = descriptor >= 0 && write_fully(descriptor, image.bytes, image.length);
    void *handle = NULL, *earlier = NULL;
    char name[PATH_MAX];
    /* A debugger would take /proc/self for its own. Each slash more gives another name for the same file. */
    char self[32] = "self";
    ssize_t length = readlink("/proc/self", self, sizeof self - 1);
    self[length > 0 ? length : (ssize_t)strlen("self")] = '\0';
    int start = snprintf(name, sizeof name, "/proc/%s/fd", self);
    for (int end = start; written && !handle && end < PATH_MAX - 16; end++) {
        (void)snprintf(name + end, sizeof name - (size_t)end, "/%d", descriptor);
        if ((earlier = dlopen(name, RTLD_LAZY | RTLD_NOLOAD))) {
            dlclose(earlier);
            continue;
        }
        handle = open_library(name);
        errno = errno == ENOMEM ? ENOMEM : 0;
        break;
    }
    int cause = earlier ? EMFILE : errno;
    if (descriptor >= 0)
        close(descriptor);
    errno = cause;
    return handle;
}

/* OpenMP's and OpenCL's threads outlive the object that brought their library in. */
static void keep_library_of(void *handle, const char *symbol)
{
    Dl_info place;
    void *address = dlsym(handle, symbol);
    void *library =
        address && dladdr(address, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) : NULL;
    if (library)
        dlclose(library);
}

static const char *set_imports(Arena *arena, Image image, const Loading *loading, void *const *addresses)
{
    for (int index = loading->declared_count; index < loading->operands.count; index++) {
        const char *name = loading->operands.items[index].shown.name;
        Elf64_Sym *symbol = dynamic_symbol(image, name);
        if (!symbol || symbol->st_shndx != SHN_UNDEF)
            return arena_format(arena, "its code has its own `%s`", name);
        *symbol = (Elf64_Sym){.st_name = symbol->st_name,
                              .st_info = ELF64_ST_INFO(STB_LOCAL, STT_NOTYPE),
                              .st_other = STV_HIDDEN,
                              .st_shndx = SHN_ABS,
                              .st_value = (Elf64_Addr)addresses[index - loading->declared_count]};
    }
    return NULL;
}

const char *object_load(Arena *arena, Image image, const char *path, const Loading *loading, void *const *addresses,
                        LoadedObject *object)
{
    int imports = loading->operands.count - loading->declared_count;
    void **seen = NEW_ARRAY(arena, void *, imports);
    const char *problem = set_imports(arena, image, loading, addresses);
    if (problem)
        return problem;
    bool in_place = path && !imports && !loading->has_state;
    object->handle = in_place ? open_library(path) : open_from_memory(image);
    if (!object->handle && errno == ENOMEM)
        arena_give_up(arena);
    if (!object->handle) {
        const char *message = in_place || !errno ? dlerror() : strerror(errno);
        return arena_format(arena, "it cannot be loaded: %s", message ? message : "out of memory");
    }
    keep_library_of(object->handle, "omp_get_max_threads");
    keep_library_of(object->handle, "clGetPlatformIDs");
    object->exports = dlsym(object->handle, EXPORTS_SYMBOL);
    if (object->exports)
        object->exports->find_imports(seen);
    if (object->exports && (!imports || !memcmp((void *)seen, (const void *)addresses, (size_t)imports * sizeof *seen)))
        return NULL;
    problem = object->exports ? "the dynamic linker did not bind its globals" : "it is not libwhet's";
    object_unload(object);
    return problem;
}

void object_unload(LoadedObject *object)
{
    if (object->handle)
        dlclose(object->handle);
    *object = (LoadedObject){0};
}
