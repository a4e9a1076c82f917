/* XXH64 is compiled in from xxHash's header, so that only the build needs xxHash. */
#include "base/checksum.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t xm_checksum(const void *data, size_t size, uint64_t seed)
{
    return XXH64(data, size, seed);
}
