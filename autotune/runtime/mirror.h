/* The device's copy of an array in the host's memory that is bound. Functions that share the binding share the copy. */
#ifndef WHET_AUTOTUNE_RUNTIME_MIRROR_H
#define WHET_AUTOTUNE_RUNTIME_MIRROR_H

#include "autotune/runtime/base.h"
#include "autotune/runtime/values.h"

/* It has no buffer yet. NULL if there is no memory. */
Mirror *mirror_new(void);
void mirror_retain(Mirror *mirror);
void mirror_release(Mirror *mirror, whet_pool *pool);

/* The buffer, with the array's contents in it; or NULL. */
cl_mem mirror_current(const Base *base, const Value *value);

/* For a call that writes the array. The copy comes back whole, so such a call may use it only if no other is running;
 * this returns whether that is so, and then keeps others waiting until mirror_leave(). */
bool mirror_enter(Mirror *mirror, bool wants_copy);
void mirror_leave(Mirror *mirror);

/* The host's array has changed. */
void mirror_spoil(Mirror *mirror);

#endif
