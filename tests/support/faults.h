/* What a test can make OpenCL do to a variant. tests/backends/opencl/inputs/faults.h does it. */
#ifndef WHET_TESTS_SUPPORT_FAULTS_H
#define WHET_TESTS_SUPPORT_FAULTS_H

typedef struct {
    _Atomic int calls_until_fault; /* that many OpenCL calls succeed, and the next fails; -1 for none */
    _Atomic int copies;            /* counts those between the host and the device */
    int lost;                      /* waiting for the queue fails */
    int aborted;                   /* which copy or launch, from 1, fails with only its event to show it */
    int own_memory;                /* the device says that it does not share the host's */
} Faults;

#endif
