/* The shape of AMX's tile registers, and their moves. */
#ifndef XM_CPU_ISA_AMX_TILES_H
#define XM_CPU_ISA_AMX_TILES_H

#include <immintrin.h>

#include "base/sizes.h"

/* All eight have 16 rows of 64 bytes, until _tile_release. */
XM_INLINE void take_tiles(void)
{
    static const _Alignas(64) struct {
        uint8_t palette, start_row, reserved[14];
        uint16_t row_bytes[16];
        uint8_t rows[16];
    } shapes = {.palette = 1,
                .row_bytes = {64, 64, 64, 64, 64, 64, 64, 64},
                .rows = {16, 16, 16, 16, 16, 16, 16, 16}};
    _tile_loadconfig(&shapes);
}

/* AddressSanitizer cannot see the move of a tile, so its builds read both ends of each row too. */
XM_INLINE void show_rows(const void *first, size_t stride)
{
#ifdef XM_SANITIZED
    const volatile char *row = first;
    for (size_t i = 0; i < 16; i++, row += stride)
        (void)row[0], (void)row[63];
#else
    (void)first, (void)stride;
#endif
}

#define MOVE_TILE(move, tile, first, stride) \
    do {                                     \
        show_rows(first, stride);            \
        move(tile, first, stride);           \
    } while (0)

#define LOAD_TILE(...) MOVE_TILE(_tile_loadd, __VA_ARGS__)
#define STREAM_TILE(...) MOVE_TILE(_tile_stream_loadd, __VA_ARGS__)
#define STORE_TILE(...) MOVE_TILE(_tile_stored, __VA_ARGS__)

#endif
