#include "autotune/cli/page/chart.h"

#include "autotune/cli/page/html.h"

#include <math.h>

static const int HEIGHT = 210, MOST_TICKS = 6, LINE_HEIGHT = 16;

typedef LIST(double) Ticks;

static double share_along(const Axis *axis, double value)
{
    double share = axis->logarithmic ? log(value / axis->low) / log(axis->high / axis->low)
                                     : (value - axis->low) / (axis->high - axis->low);
    return fmin(fmax(share, 0), 1);
}

static double across(const Chart *chart, double x)
{
    return 100 * share_along(&chart->x, x);
}

static double down(const Chart *chart, double y)
{
    return HEIGHT * (1 - share_along(&chart->y, y));
}

/* Multiples of 1, 2 or 5 times a power of ten. */
static Ticks even_ticks(Arena *arena, const Axis *axis, double least_step)
{
    double rough = fmax((axis->high - axis->low) / MOST_TICKS, least_step), power = pow(10, floor(log10(rough)));
    double step = power * (rough <= power ? 1 : rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
    Ticks ticks = {0};
    for (int count = 0; count <= MOST_TICKS; count++) {
        double value = (ceil(axis->low / step) + count) * step;
        if (value <= axis->high)
            PUSH(arena, ticks, value);
    }
    return ticks;
}

static Ticks ticks_of(Arena *arena, const Axis *axis)
{
    static const double MULTIPLES[] = {1, 2, 5};
    if (!axis->logarithmic)
        return even_ticks(arena, axis, 1);
    double decades = log10(axis->high / axis->low);
    if (decades < 1)
        return even_ticks(arena, axis, 0);
    int stride = 1 + (int)(decades / MOST_TICKS), multiples = decades > 2.4 ? 1 : COUNT_OF(MULTIPLES);
    Ticks ticks = {0};
    for (int decade = 0; decade <= (int)decades + 1; decade += stride)
        for (int index = 0; index < multiples; index++) {
            double value = MULTIPLES[index] * pow(10, floor(log10(axis->low)) + decade);
            if (value >= axis->low && value <= axis->high)
                PUSH(arena, ticks, value);
        }
    return ticks;
}

static const char *tick_label(Arena *arena, const Axis *axis, double value)
{
    return escaped(arena, axis->label ? axis->label(arena, value) : arena_format(arena, "%g", value));
}

Axis axis_around(double least, double most, const char *title)
{
    static const double FURTHEST = 1e30;
    least = fmin(fmax(least, 1 / FURTHEST), FURTHEST);
    most = fmin(fmax(most, least), FURTHEST);
    double room = fmax(pow(most / least, 0.1), 1.1);
    return (Axis){least / room, most * room, true, title, NULL};
}

void chart_begin(const Chart *chart, const char *summary)
{
    Text *page = chart->page;
    Arena *arena = page->arena;
    text_add(page, "<div class=\"chart\"><svg width=\"100%%\" height=\"%d\" role=\"img\" aria-label=\"%s\">\n", HEIGHT,
             escaped(arena, summary));
    Ticks rows = ticks_of(arena, &chart->y), columns = ticks_of(arena, &chart->x);
    FOR_EACH (y, rows) {
        chart_line(chart, "grid", (Spot){chart->x.low, *y}, (Spot){chart->x.high, *y});
        text_add(page, "<text x=\"-8\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n", down(chart, *y) + 4,
                 tick_label(arena, &chart->y, *y));
    }
    FOR_EACH (x, columns)
        text_add(page, "<text x=\"%.2f%%\" y=\"%d\" text-anchor=\"middle\">%s</text>\n", across(chart, *x),
                 HEIGHT + LINE_HEIGHT, tick_label(arena, &chart->x, *x));
    chart_line(chart, "axis", (Spot){chart->x.low, chart->y.low}, (Spot){chart->x.high, chart->y.low});
    text_add(page, "<text x=\"50%%\" y=\"%d\" text-anchor=\"middle\">%s</text>\n", HEIGHT + 2 * LINE_HEIGHT + 2,
             escaped(arena, chart->x.title));
    text_add(page, "<text x=\"-50\" y=\"-12\">%s</text>\n", escaped(arena, chart->y.title));
}

void chart_line(const Chart *chart, const char *class, Spot from, Spot to)
{
    text_add(chart->page, "<line class=\"%s\" x1=\"%.2f%%\" y1=\"%.1f\" x2=\"%.2f%%\" y2=\"%.1f\"/>\n", class,
             across(chart, from.x), down(chart, from.y), across(chart, to.x), down(chart, to.y));
}

void chart_dot(const Chart *chart, const char *class, Spot spot, const char *tip)
{
    text_add(chart->page, "<circle class=\"%s\" cx=\"%.2f%%\" cy=\"%.1f\" r=\"3.5\"><title>%s</title></circle>\n",
             class, across(chart, spot.x), down(chart, spot.y), escaped(chart->page->arena, tip));
}

void chart_label(const Chart *chart, const char *class, Spot spot, const char *label)
{
    double x = across(chart, spot.x), y = down(chart, spot.y);
    text_add(chart->page, "<text class=\"label %s\" x=\"%.2f%%\" y=\"%.1f\" dx=\"%d\" text-anchor=\"%s\">%s</text>\n",
             class, x, y < LINE_HEIGHT ? y + LINE_HEIGHT : y - 7, x > 50 ? -6 : 6, x > 50 ? "end" : "start",
             escaped(chart->page->arena, label));
}

void chart_end(const Chart *chart)
{
    text_add(chart->page, "</svg></div>\n");
}
