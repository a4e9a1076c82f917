/* The memory that is kept on a device between calls. */
#include "core/device.h"

#include <stdlib.h>
#include <string.h>

#include "core/transfer.h"

/* Spare blocks may total this, or the bytes in use if those are more. */
#define SPARE_ALLOWANCE ((size_t)256 << 20)

/* Tables past this total are dropped, unless they were among the last few asked for. */
#define TABLE_ALLOWANCE ((size_t)64 << 20)
enum { RECENT_LOOKUPS = XM_CACHED_TABLES / 4 };

void xm_device_init(xm_device *device, xm_backend *backend, xm_pool *pool)
{
    *device = (xm_device){.backend = backend, .pool = pool};
    pthread_mutex_init(&device->lock, NULL);
}

static void release(xm_device *device, xm_block *block)
{
    if (block->data)
        XM_RUN(device, release, block->data, block->size);
    *block = (xm_block){0};
}

/* ---- Blocks ---- */

static xm_block remove_spare(xm_device *device, size_t index)
{
    xm_block block = device->spare[index];
    device->spares--;
    memmove(&device->spare[index], &device->spare[index + 1],
            (device->spares - index) * sizeof block);
    return block;
}

/* Releases the oldest spare blocks until at most `count` are left, of at most `bytes` in all. */
static void trim_spares(xm_device *device, size_t count, size_t bytes)
{
    size_t total = 0;
    for (size_t i = 0; i < device->spares; i++)
        total += device->spare[i].size;
    while (device->spares > count || total > bytes) {
        xm_block oldest = remove_spare(device, 0);
        total -= oldest.size;
        release(device, &oldest);
    }
}

static exm_status allocate(xm_block *block, xm_device *device, size_t bytes)
{
    if (bytes > XM_MAX_BYTES)
        return xm_fail(EXM_NO_MEMORY, "out of memory: more than 2^48 bytes are needed");
    *block = (xm_block){.size = xm_round_up(xm_max(bytes, 1), 64)};
    exm_status status = XM_RUN(device, allocate, &block->data, block->size);
    if (status == EXM_NO_MEMORY) {
        pthread_mutex_lock(&device->lock);
        trim_spares(device, 0, 0);
        pthread_mutex_unlock(&device->lock);
        status = XM_RUN(device, allocate, &block->data, block->size);
    }
    if (status != EXM_OK)
        *block = (xm_block){0};
    return status;
}

exm_status xm_block_take(xm_block *block, xm_device *device, size_t bytes)
{
    *block = (xm_block){0};
    pthread_mutex_lock(&device->lock);
    for (size_t i = 0; i < device->spares && !block->data; i++)
        if (xm_block_suits(&device->spare[i], bytes))
            *block = remove_spare(device, i);
    if (!block->data) {
        pthread_mutex_unlock(&device->lock);
        XM_TRY(allocate(block, device, bytes));
        pthread_mutex_lock(&device->lock);
    }
    device->bytes_in_use += block->size;
    pthread_mutex_unlock(&device->lock);
    return EXM_OK;
}

void xm_block_give_back(xm_block *block, xm_device *device)
{
    if (!block->data)
        return;
    pthread_mutex_lock(&device->lock);
    if (!xm_device_is_host(device))
        block->last_use = device->backend->run->mark(device->backend);
    device->bytes_in_use -= block->size;
    device->spare[device->spares++] = *block;
    trim_spares(device, XM_SPARE_BLOCKS - 1, xm_max(SPARE_ALLOWANCE, device->bytes_in_use));
    pthread_mutex_unlock(&device->lock);
    *block = (xm_block){0};
}

static exm_status grow(void **memory, xm_block *block, xm_device *device, size_t bytes)
{
    if (block->size < bytes) {
        release(device, block);
        XM_TRY(allocate(block, device, bytes));
    }
    *memory = block->data;
    return EXM_OK;
}

exm_status xm_device_workspace(void **memory, xm_device *device, size_t bytes)
{
    return grow(memory, &device->workspace, device, bytes);
}

exm_status xm_device_staging(void **memory, xm_device *device, size_t bytes)
{
    return grow(memory, &device->staging, device, bytes);
}

/* ---- Tables ---- */

static bool same_key(const xm_table_key *a, const xm_table_key *b)
{
    return a->type == b->type && memcmp(a->parameter, b->parameter, sizeof a->parameter) == 0 &&
           exm_ring_equal(a->ring, b->ring);
}

static void drop_table(xm_device *device, xm_cached_table *table)
{
    release(device, &table->block);
    exm_ring_free((exm_ring *)table->key.ring);
    *table = (xm_cached_table){0};
}

/* An empty place in the cache, made by dropping the tables unused for longest. */
static xm_cached_table *make_room(xm_device *device, size_t bytes)
{
    for (;;) {
        xm_cached_table *empty = NULL, *oldest = NULL;
        size_t total = bytes;
        for (xm_cached_table *t = device->tables; t < device->tables + XM_CACHED_TABLES; t++) {
            total += t->block.size;
            if (!t->block.data)
                empty = t;
            else if (device->lookups - t->last_lookup > RECENT_LOOKUPS &&
                     (!oldest || t->last_lookup < oldest->last_lookup))
                oldest = t;
        }
        if (!oldest || (empty && total <= TABLE_ALLOWANCE))
            return empty;
        drop_table(device, oldest);
    }
}

static exm_status build_table(const xm_block *block, xm_device *device, const xm_table_key *key,
                              xm_table_builder *build)
{
    if (xm_device_is_host(device)) {
        build(memset(block->data, 0, block->size), key);
        return EXM_OK;
    }
    void *table = xm_calloc(block->size, 1);
    XM_TRY(xm_allocated(table));
    build(table, key);
    exm_status status = xm_send_bytes(device, block, table, block->size);
    free(table);
    return status;
}

exm_status xm_device_table(const void **table, xm_device *device, const xm_table_key *key,
                           size_t bytes, xm_table_builder *build)
{
    xm_cached_table *cached = device->tables, *end = cached + XM_CACHED_TABLES;
    while (cached < end && !(cached->block.data && same_key(&cached->key, key)))
        cached++;
    if (cached == end) {
        cached = make_room(device, bytes);
        XM_TRY(allocate(&cached->block, device, bytes));
        exm_status status = build_table(&cached->block, device, key, build);
        if (status != EXM_OK) {
            drop_table(device, cached);
            return status;
        }
        cached->key = *key;
        cached->key.ring = key->ring ? xm_ring_keep(key->ring) : NULL;
    }
    cached->last_lookup = ++device->lookups;
    *table = cached->block.data;
    return EXM_OK;
}

void xm_device_clear(xm_device *device)
{
    if (!device->backend)
        return;
    for (size_t i = 0; i < XM_CACHED_TABLES; i++)
        drop_table(device, &device->tables[i]);
    trim_spares(device, 0, 0);
    release(device, &device->workspace);
    release(device, &device->staging);
    device->backend->run->close(device->backend);
    pthread_mutex_destroy(&device->lock);
    device->backend = NULL;
}
