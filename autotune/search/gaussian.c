/* The kernel is the rational quadratic, (1 + d / 2)^-2 for a squared distance d. It needs no library call, and so runs
 * in vectors. Noise keeps the covariance far from singular, so floats are enough. */
#include "autotune/search/gaussian.h"

#include <math.h>
#include <string.h>

enum { LANE_COUNT = 4 };
typedef float Lanes __attribute__((vector_size(LANE_COUNT * sizeof(float)), may_alias));

/* The variance of a target's error. */
static const float NOISE = 0.03F;

/* Times have cliffs, which a smooth model takes too lightly. So its doubt is widened by this factor. */
static const double HUMILITY = 1.4;

static int vectors_in(int count)
{
    return (count + LANE_COUNT - 1) / LANE_COUNT;
}

float *row_new(Arena *arena, int count)
{
    return (float *)NEW_ARRAY(arena, Lanes, vectors_in(count));
}

void row_copy(float *copy, const float *row, int count)
{
    memcpy(copy, row, sizeof(Lanes) * (size_t)vectors_in(count));
}

float row_dot(const float *a, const float *b, int count)
{
    const Lanes *left = (const Lanes *)a, *right = (const Lanes *)b;
    Lanes even = {0}, odd = {0};
    int vectors = vectors_in(count);
    for (int index = 0; index + 1 < vectors; index += 2) {
        even += left[index] * right[index];
        odd += left[index + 1] * right[index + 1];
    }
    if (vectors % 2)
        even += left[vectors - 1] * right[vectors - 1];
    even += odd;
    return (even[0] + even[1]) + (even[2] + even[3]);
}

void row_add(float *sum, float factor, const float *row, int count)
{
    for (int index = 0, vectors = vectors_in(count); index < vectors; index++)
        ((Lanes *)sum)[index] += factor * ((const Lanes *)row)[index];
}

static float **triangle_new(Arena *arena, int count)
{
    float **rows = NEW_ARRAY(arena, float *, count);
    for (int row = 0; row < count; row++)
        rows[row] = row_new(arena, row + 1);
    return rows;
}

Gaussian gaussian_new(Arena *arena, int count)
{
    return (Gaussian){.count = count, .distances = triangle_new(arena, count), .targets = row_new(arena, count)};
}

static Lanes kernel_root(const float *distances, int vector)
{
    return 2 / (2 + ((const Lanes *)distances)[vector]);
}

static void to_covariances(const float *distances, float *covariances, int count)
{
    for (int index = 0, vectors = vectors_in(count); index < vectors; index++) {
        Lanes root = kernel_root(distances, index);
        ((Lanes *)covariances)[index] = root * root;
    }
}

/* Each point adds a row to the inverse factor, which needs only the rows before it. */
void gaussian_fit(Arena *arena, Gaussian *gaussian)
{
    int count = gaussian->count;
    float **factor = gaussian->factor = triangle_new(arena, count), *covariances = row_new(arena, count);
    gaussian->weights = row_new(arena, count);
    for (int point = 0; point < count; point++) {
        to_covariances(gaussian->distances[point], covariances, point);
        float *row = factor[point], variance = 1 + NOISE;
        for (int earlier = 0; earlier < point; earlier++) {
            float part = row_dot(factor[earlier], covariances, earlier + 1);
            variance -= part * part;
            row_add(row, -part, factor[earlier], earlier + 1);
        }
        row[point] = 1;
        float scale = 1 / sqrtf(fmaxf(variance, NOISE));
        for (int column = 0; column <= point; column++)
            row[column] *= scale;
        row_add(gaussian->weights, row_dot(row, gaussian->targets, point + 1), row, point + 1);
    }
}

float **gaussian_slopes(Arena *arena, const Gaussian *gaussian)
{
    float **slopes = triangle_new(arena, gaussian->count);
    for (int point = 0; point < gaussian->count; point++) {
        float *row = slopes[point];
        row_add(row, -gaussian->weights[point], gaussian->weights, point);
        for (int later = point; later < gaussian->count; later++)
            row_add(row, gaussian->factor[later][point], gaussian->factor[later], point);
        for (int index = 0; index < vectors_in(point); index++) {
            Lanes root = kernel_root(gaussian->distances[point], index);
            ((Lanes *)row)[index] *= root * root * root;
        }
        memset(row + point, 0, sizeof *row * (size_t)(vectors_in(point + 1) * LANE_COUNT - point));
    }
    return slopes;
}

/* Of a normal variable, above 0. */
static double expected_excess(double mean, double variance)
{
    double deviation = HUMILITY * sqrt(fmax(variance, 1e-6)), reach = mean / deviation;
    return mean * erfc(-reach * M_SQRT1_2) / 2 + deviation * exp(-reach * reach / 2) / sqrt(2 * M_PI);
}

double gaussian_improvement(const Gaussian *gaussian, float *distances, double bar, double least)
{
    float *covariances = distances;
    to_covariances(distances, covariances, gaussian->count);
    double mean = row_dot(covariances, gaussian->weights, gaussian->count) - bar, variance = 1;
    /* Each row costs more than the last, and can only lower the result. */
    for (int point = 0, check = 8; point < gaussian->count; point++) {
        float part = row_dot(gaussian->factor[point], covariances, point + 1);
        variance -= part * part;
        if (point == check && expected_excess(mean, variance) < least)
            return 0;
        check *= point == check ? 2 : 1;
    }
    return expected_excess(mean, variance);
}
