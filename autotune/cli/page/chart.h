/* Charts in SVG. Places across are percentages and places down are pixels, so a chart takes any width without a script,
 * and its letters keep their size. Labels and tips are plain text. */
#ifndef WHET_AUTOTUNE_CLI_PAGE_CHART_H
#define WHET_AUTOTUNE_CLI_PAGE_CHART_H

#include "ast/text.h"

typedef struct {
    double low, high; /* low < high */
    bool logarithmic;
    const char *title;
    const char *(*label)(Arena *arena, double value); /* NULL for plain numbers */
} Axis;

typedef struct {
    Text *page;
    Axis x, y;
} Chart;

typedef struct {
    double x, y;
} Spot;

/* A logarithmic axis with some room around the values, whatever they are. */
Axis axis_around(double least, double most, const char *title);

/* Draws the grid and the axes. `summary` is for those who cannot see it. */
void chart_begin(const Chart *chart, const char *summary);

/* Spots beyond the axes are moved to the edge. */
void chart_line(const Chart *chart, const char *class, Spot from, Spot to);
void chart_dot(const Chart *chart, const char *class, Spot spot, const char *tip);

/* Above the spot, or below it if it is near the top; and towards the middle. */
void chart_label(const Chart *chart, const char *class, Spot spot, const char *label);

void chart_end(const Chart *chart);

#endif
