/* Gaussian-process regression on a few hundred points that are known only by their distances from one another. */
#ifndef WHET_AUTOTUNE_SEARCH_GAUSSIAN_H
#define WHET_AUTOTUNE_SEARCH_GAUSSIAN_H

#include "ast/arena.h"

/* A row has a number for each point. It is padded to whole vectors, and these work on the padding too. */
float *row_new(Arena *arena, int count);
void row_copy(float *copy, const float *row, int count);
float row_dot(const float *a, const float *b, int count);
void row_add(float *sum, float factor, const float *row, int count);

typedef struct {
    int count;
    float **distances; /* squared; the caller fills in each row up to the diagonal */
    float *targets;    /* and these, with a mean of about 0 and a variance of about 1 */
    float **factor;    /* the inverse of the covariance's Cholesky factor */
    float *weights;    /* the targets, times the inverse of the covariance */
} Gaussian;

Gaussian gaussian_new(Arena *arena, int count);
void gaussian_fit(Arena *arena, Gaussian *gaussian);

/* For each pair, below the diagonal: how fast the targets' log likelihood grows with the pair's squared distance. */
float **gaussian_slopes(Arena *arena, const Gaussian *gaussian);

/* How far a new point is expected to rise above `bar`, with a fall counted as 0. `distances` are its squared distances
 * from the points, and are overwritten. A result below `least` may be returned as 0, which is quicker. */
double gaussian_improvement(const Gaussian *gaussian, float *distances, double bar, double least);

#endif
