/* The parts of a .exm file, as doc/formats.md specifies them, and the rules that they must keep.
 * The machine is little-endian, so these structures are the bytes themselves. */
#ifndef XM_IO_EXM_LAYOUT_H
#define XM_IO_EXM_LAYOUT_H

#include <string.h>

#include "base/checksum.h"
#include "mat/mat.h"

#define XM_EXM_VERSION 1
#define XM_EXM_MAGIC "\211EXM\r\n\032\n"
#define XM_EXM_END_MAGIC "\211EXM END"

typedef struct {
    char magic[8];
    uint64_t version, rows, cols, ring_size, ring_checksum, origin, checksum;
} xm_exm_header;

/* It opens a tile, and stands again in the index. */
typedef struct {
    uint64_t checksum; /* of all the tile's other bytes */
    uint64_t size;     /* of the tile, this record included */
    uint64_t row, col, rows, cols;
    uint64_t layers, width;
} xm_record;

/* It stands before each number that is too wide for its tile. */
typedef struct {
    uint64_t position, width;
} xm_exception;

typedef struct {
    uint64_t tiles, checksum;
    char magic[8];
} xm_exm_trailer;

_Static_assert(sizeof(xm_exm_header) == 64 && sizeof(xm_record) == 64, "no padding");

static inline uint64_t xm_header_checksum(const xm_exm_header *header)
{
    return xm_checksum(header, offsetof(xm_exm_header, checksum), 0);
}

static inline uint64_t xm_ring_checksum(const exm_ring *ring)
{
    return xm_checksum(ring->name, strlen(ring->name), 0);
}

static inline uint64_t xm_tile_checksum(const unsigned char *tile, size_t size)
{
    return xm_checksum(tile + sizeof(uint64_t), size - sizeof(uint64_t), 0);
}

/* A fuzzer cannot guess checksums, and would never get past them. */
static inline bool xm_checksums_agree(uint64_t stated, uint64_t found)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    found = stated;
#endif
    return stated == found;
}

#define xm_damaged(name, what) \
    xm_fail(EXM_PARSE_ERROR, "%.300s: the file is damaged: %s", name, what)

/* Whether each coefficient takes two layers, as over Q, Q[x] and a number field. */
static inline bool xm_ring_has_fractions(const exm_ring *ring)
{
    return ring->fractions || ring->numerators;
}

/* ---- Records ---- */

static inline xm_region xm_record_region(const xm_record *r)
{
    return (xm_region){r->row, r->col, r->rows, r->cols};
}

static inline size_t xm_record_numbers(const xm_record *r)
{
    return xm_size_mul(xm_size_mul(r->rows, r->cols), r->layers);
}

/* The size of the tile up to its exceptions, once the record is known to be sound. */
static inline size_t xm_record_plain_size(const xm_record *r)
{
    return sizeof *r + xm_record_numbers(r) * r->width;
}

/* Whether a matrix of this ring and shape can have such a tile. */
bool xm_record_is_sound(const xm_record *r, const exm_ring *ring, size_t rows, size_t cols);

/* The part that two regions share. If there is none, it has no rows and no columns. */
xm_region xm_overlap(xm_region a, xm_region b);

/* ---- Lists of tiles ---- */

typedef struct {
    xm_record record;
    uint64_t offset; /* of the tile, in whatever holds it */
} xm_index_entry;

/* All zeros is the empty list. */
typedef struct {
    xm_index_entry *tiles;
    size_t count, capacity;
} xm_index;

exm_status xm_index_add(xm_index *index, const xm_record *record, uint64_t offset);
void xm_index_clear(xm_index *index);

/* Declares an empty list, which is cleared at the end of its scope. */
#define XM_INDEX(name) xm_index name __attribute__((cleanup(xm_index_clear))) = {0}

/* A bound on the numbers that are not zero, if all of those are exceptions; and else SIZE_MAX. */
size_t xm_index_most_nonzeros(const xm_index *index);

/* Whether there are such numbers, and no others, as in the tiles of a sparse matrix. */
static inline bool xm_index_is_sparse(const xm_index *index)
{
    size_t nonzeros = xm_index_most_nonzeros(index);
    return nonzeros > 0 && nonzeros < SIZE_MAX;
}

/* Whether the tiles hold each entry of a matrix exactly once. */
exm_status xm_index_covers(bool *covers, const xm_index *index, size_t rows, size_t cols);

/* ---- Cutting a matrix into tiles ---- */

/* The sides of a whole tile. Cuts are at their multiples. */
typedef struct {
    size_t rows, cols;
} xm_grid;

/* The grid for a matrix whose entries take so many bytes each. */
xm_grid xm_grid_for(size_t rows, size_t cols, size_t entry_bytes);

#endif
