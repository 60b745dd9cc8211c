#include "autotune/report/review.h"

Review review_of(Arena *arena, const Archive *archive, Entry *entry)
{
    Review review = {entry, find_source(arena, entry), .history = history_of(arena, archive, entry)};
    review.standing = follow_source(arena, entry, review.source);
    review.influences = influences_of(arena, review.history.attempts);
    return review;
}

const char *review_original(Arena *arena, const Review *review)
{
    const Program *program = review->source.program;
    if (review->entry->problem)
        return NULL;
    if (review->source.state == SOURCE_SAME)
        return arena_string(arena, program->source + program->definition.begin,
                            program->definition.end - program->definition.begin);
    const Loading *loading = review->entry->loading;
    return loading && !loading->obstacle ? loading->original : NULL;
}
