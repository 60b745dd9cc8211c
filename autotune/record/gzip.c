/* zlib's streams, a piece at a time, since it counts bytes in 32 bits. */
#include "autotune/record/gzip.h"

#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

enum { PIECE_BYTES = 1 << 16, GZIP_WINDOW = MAX_WBITS + 16, MEMORY_LEVEL = 8 };

/* Returns whether these are the last of the bytes. */
static bool feed(z_stream *stream, const Text *input)
{
    const Bytef *start = (const Bytef *)text_string(input);
    stream->next_in = stream->next_in ? stream->next_in : start;
    size_t left = input->length - (size_t)(stream->next_in - start);
    stream->avail_in = left < PIECE_BYTES ? (uInt)left : PIECE_BYTES;
    return left == stream->avail_in;
}

static int step(z_stream *stream, int (*work)(z_stream *, int), int flush, Text *output)
{
    Bytef piece[PIECE_BYTES];
    stream->next_out = piece;
    stream->avail_out = sizeof piece;
    int status = work(stream, flush);
    text_add_raw(output, (const char *)piece, sizeof piece - stream->avail_out);
    stream->next_out = NULL;
    return status;
}

Text gzip_pack(Arena *arena, const Text *contents)
{
    z_stream stream = {0};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        arena_give_up(arena);
    Text packed = {.arena = arena};
    for (int status = Z_OK; status == Z_OK;)
        status = step(&stream, deflate, feed(&stream, contents) ? Z_FINISH : Z_NO_FLUSH, &packed);
    deflateEnd(&stream);
    return packed;
}

static bool starts_member(const void *bytes, size_t length)
{
    return length >= 2 && !memcmp(bytes, "\x1f\x8b", 2);
}

const char *gzip_unpack(Text *contents)
{
    if (!starts_member(text_string(contents), contents->length))
        return NULL;
    z_stream stream = {0};
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK)
        arena_give_up(contents->arena);
    Text plain = {.arena = contents->arena};
    int status = Z_OK;
    while (status == Z_OK) {
        feed(&stream, contents);
        status = step(&stream, inflate, Z_NO_FLUSH, &plain);
        feed(&stream, contents);
        if (status == Z_STREAM_END && starts_member(stream.next_in, stream.avail_in))
            status = inflateReset(&stream);
    }
    const char *fault = status == Z_STREAM_END  ? NULL
                        : status == Z_BUF_ERROR ? "it ends too soon"
                                                : arena_format(contents->arena, "%s", stream.msg ?: zError(status));
    inflateEnd(&stream);
    *contents = plain;
    return fault;
}
