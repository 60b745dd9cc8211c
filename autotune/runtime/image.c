#include "autotune/runtime/image.h"

#include "ast/text.h"
#include "autotune/record/digest.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    int descriptor, cause;
    Text contents;
} Reading;

static void read_all(Arena *arena, void *data)
{
    Reading *reading = data;
    char buffer[1 << 14];
    ssize_t length;
    reading->contents.arena = arena;
    text_add_raw(&reading->contents, "", 0);
    while ((length = TEMP_FAILURE_RETRY(read(reading->descriptor, buffer, sizeof buffer))) > 0)
        text_add_raw(&reading->contents, buffer, (size_t)length);
    reading->cause = length < 0 ? errno : 0;
}

bool image_read(Arena *arena, int descriptor, Image *image)
{
    if (descriptor < 0)
        return false;
    Reading reading = {.descriptor = descriptor};
    bool finished = arena_attempt(arena, read_all, &reading);
    close(descriptor);
    if (!finished)
        arena_give_up(arena);
    *image = (Image){reading.contents.data, reading.contents.length};
    errno = reading.cause;
    return !reading.cause;
}

static const char *seal_of(Arena *arena, Image image, const char *name)
{
    return arena_format(arena, "%016lx",
                        hash_more(hash_more(HASH_START, name, strlen(name)), image.bytes, image.length));
}

Image image_sealed(Arena *arena, Image image, const char *name)
{
    Text sealed = {.arena = arena};
    text_add_raw(&sealed, image.bytes, image.length);
    text_add_raw(&sealed, seal_of(arena, image, name), DIGEST_LENGTH);
    return (Image){sealed.data, sealed.length};
}

bool image_unseal(Arena *arena, Image *image, const char *name)
{
    if (image->length <= DIGEST_LENGTH)
        return false;
    image->length -= DIGEST_LENGTH;
    return memcmp(image->bytes + image->length, seal_of(arena, *image, name), DIGEST_LENGTH) == 0;
}
