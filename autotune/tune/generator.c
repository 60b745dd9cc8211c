/* The texts of one run, each generated within a time limit. */
#include "autotune/tune/generation.h"
#include "autotune/tune/references.h"
#include "autotune/tune/run.h"

#include <math.h>

VariantRequest variant_request(const Run *run, const Device *device)
{
    VariantRequest request = request_for_device(run->request, device);
    request.preferences = run->preferences;
    if (device && run->request->supervision)
        request.loaded = supervision_in_service(run->request->supervision, &request);
    return request;
}

/* Long enough for a large function on a busy machine, and short enough that one hang leaves time for the rest. */
static double time_limit(const TuneRequest *tuning)
{
    return tuning->budget > 0 ? fmin(fmax(tuning->budget / 3, 10), 60) : 60;
}

ChildEnding run_generate(const Run *run, const Device *device, AnswerList answers, bool snapshots, Variant *variant,
                         const char **cause)
{
    VariantRequest request = variant_request(run, device);
    request.answers = answers;
    request.snapshots = snapshots;
    return generate_apart(run->arena, run->request, &request, time_limit(run->request), variant, cause);
}

ChildEnding run_generate_references(const Run *run, References *references, const char **cause)
{
    if (run->request->arguments->standard)
        return CHILD_DONE;
    return generate_references(run->arena, variant_request(run, NULL), 3 * time_limit(run->request),
                               run->request->interrupt, references, cause);
}
