/* XXH64, as its specification defines it. The `exm` format stores these, so it cannot change. */
#ifndef XM_BASE_CHECKSUM_H
#define XM_BASE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

uint64_t xm_checksum(const void *data, size_t size, uint64_t seed) __attribute__((nonnull));

#endif
