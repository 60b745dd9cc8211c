/* Tells the user where the checks on these arguments prove less than usual. */
#include "autotune/measure/bench_state.h"

#include "autotune/measure/places.h"
#include "autotune/measure/shape.h"

/* An error of this share of an output's scale leaves two right digits. */
static const double NOISY_SHARE = 0.01;

void bench_note(Bench *bench, const char *text)
{
    PUSH(bench->arena, bench->baseline.notes, text);
}

static bool has_effect(const Case *checked)
{
    const Layout *layout = checked->sample.layout;
    for (int i = 0; i < layout->slot_count; i++)
        if (layout->slots[i].written)
            return true;
    return checked->sample.arguments->program->return_type != NULL;
}

static void note_what_is_unchecked(Bench *bench)
{
    const Arguments *arguments = bench->request.arguments;
    FOR_EACH (text, arguments->program->unchecked)
        bench_note(bench, *text);
    for (int i = 0; i < arguments->program->parameters.count; i++) {
        const Parameter *size = &arguments->program->parameters.items[i];
        if (size->initial && size->constant && arguments->values[i].is_size && !arguments->values[i].given &&
            arguments->integers[i] == 0)
            bench_note(bench, arena_format(bench->arena, "the size `%s` is 0, since `main` does not run; add --set %s",
                                           size->name, assignment_text(bench->arena, size->name, "VALUE")));
    }
    if (!has_effect(bench->slow ? &bench->smaller : &bench->tuned))
        bench_note(bench,
                   "the function changes none of these arguments and returns nothing, so there is no result to check");
}

/* The relaxed bound grows with the original's error. On a singular matrix, say, it lets nearly any result pass. */
static void note_noisiest_output(Bench *bench, const Case *checked)
{
    int noisiest = -1;
    double worst = NOISY_SHARE;
    for (int i = 0; checked->accuracy && i < bench->checker.outputs.count; i++) {
        Accuracy accuracy = checked->accuracy[i];
        if (accuracy.scale > 0 && accuracy.error > worst * accuracy.scale) {
            worst = accuracy.error / accuracy.scale;
            noisiest = i;
        }
    }
    if (noisiest < 0)
        return;
    int slot = bench->checker.outputs.items[noisiest].slot;
    const char *quote = slot == checked->sample.layout->result ? "" : "`";
    bench_note(bench, arena_format(bench->arena,
                                   "the original's own rounding error in %s%s%s is %.2g of its magnitude, so variants "
                                   "may give quite other numbers; --math exact keeps the original's",
                                   quote, slot_name(&checked->sample, slot), quote, worst));
}

void bench_note_caveats(Bench *bench)
{
    note_what_is_unchecked(bench);
    note_noisiest_output(bench, bench->slow ? &bench->smaller : &bench->tuned);
    if (bench->slow)
        bench_note(bench,
                   arena_format(bench->arena,
                                "the original is slow, so variants are checked against it at %s, and at the tuned "
                                "sizes %s",
                                shape_text(bench->arena, bench->request.arguments, bench->smaller.sample.integers),
                                bench->tuned.accuracy ? "within an estimate of its error"
                                                      : "against the first variant that passes there"));
}
