#include "autotune/report/ratio.h"

Ratio series_ratio(const Series *base, const Series *other)
{
    if (base->trial.status == TRIAL_CUT_SHORT && other->trial.status == TRIAL_OK)
        return (Ratio){{.speedup = base->trial.seconds / other->trial.seconds}, true};
    return (Ratio){series_speedup(base, other), false};
}

Ratio recorded_ratio(const Entry *entry)
{
    if (entry->original_won || entry->seconds <= 0)
        return (Ratio){{.speedup = 1}, false};
    if (entry->speedup_interval.pairs)
        return (Ratio){entry->speedup_interval, false};
    return (Ratio){{.speedup = entry->original.seconds / entry->seconds}, entry->original.lower_bound};
}
