/* Times a whole job from the host's data to the host's data, beside a peer, as one line of CSV.
 *
 *     exactmat-jobs DEVICE charpoly|smith|product|kernel SIDE
 *     exactmat-jobs DEVICE homology MAP...
 *
 * The columns are the threads, the seconds of the first call and of later ones, the peer's name and
 * its seconds. The peer may use as many threads, and its result must agree. The kernel is over
 * GF(2), of a matrix twice as wide as its side, and needs M4RI. The maps act on rows, and have no
 * peer here.
 */
#include <stdbool.h>
#include <string.h>

#ifdef HAVE_M4RI
#include <m4ri/m4ri.h>
#endif

#include "bench/must.h"
#include "bench/timing.h"
#include "exactmat-flint.h"

#define BUDGET 1.0 /* seconds for the samples of one figure */

enum { PRIME = 2147483647, SMITH_BITS = 8, PRODUCT_BITS = 128, MOST_MAPS = 16 };

static exm_ctx *ctx;

static exm_mat *new_matrix(const char *spec, size_t rows, size_t cols)
{
    exm_ring *ring;
    exm_mat *m;
    must(exm_ring_new(&ring, spec));
    must(exm_mat_new(&m, ctx, ring, rows, cols));
    exm_ring_free(ring);
    return m;
}

static void time_ours(timed_call job, void *data)
{
    timing first, later;
    must(time_cold(&first, job, data, 1, 0));
    must(time_warm(&later, job, data, BUDGET));
    printf("%d,%.4g,%.4g,", exm_ctx_threads(ctx), first.best, later.median);
    flint_set_num_threads(exm_ctx_threads(ctx));
}

#define TIME_PEER(name, call)                            \
    do {                                                 \
        double start = timing_now();                     \
        call;                                            \
        printf("%s,%.4g\n", name, timing_now() - start); \
    } while (0)

/* ---- Beside FLINT ---- */

typedef struct {
    nmod_mat_t a;
    nmod_poly_t f;
} residues;

static exm_status find_charpoly(void *data)
{
    residues *r = data;
    return exm_nmod_mat_charpoly(ctx, r->f, r->a);
}

static void time_charpoly(slong n)
{
    residues r;
    nmod_poly_t theirs;
    nmod_mat_init(r.a, n, n, PRIME);
    nmod_poly_init(r.f, PRIME);
    nmod_poly_init(theirs, PRIME);
    for (slong i = 0; i < n * n; i++)
        nmod_mat_entry(r.a, i / n, i % n) = (mp_limb_t)lrand48() % PRIME;
    time_ours(find_charpoly, &r);
    TIME_PEER("FLINT", nmod_mat_charpoly(theirs, r.a));
    require(nmod_poly_equal(r.f, theirs), "the result differs from FLINT's");
    nmod_mat_clear(r.a);
    nmod_poly_clear(r.f);
    nmod_poly_clear(theirs);
}

typedef struct {
    fmpz_mat_t a, b, c;
    bool multiplies; /* or else finds the Smith form of A */
} integers;

static exm_status on_integers(void *data)
{
    integers *z = data;
    return z->multiplies ? exm_fmpz_mat_mul(ctx, z->c, z->a, z->b)
                         : exm_fmpz_mat_snf(ctx, z->c, z->a);
}

static void randomise(fmpz_mat_t m, ulong bits)
{
    for (slong i = 0; i < m->r * m->c; i++) {
        fmpz *x = fmpz_mat_entry(m, i / m->c, i % m->c);
        fmpz_set_si(x, mrand48() >> (32 - (bits < 32 ? bits : 32)));
        for (ulong done = 32; done < bits; done += 32) {
            fmpz_mul_2exp(x, x, 32);
            fmpz_add_si(x, x, mrand48());
        }
    }
}

/* The peer overwrites a result of the right size, as our later calls do. */
static void time_integers(slong n, bool multiplies)
{
    integers z = {.multiplies = multiplies};
    fmpz_mat_t theirs;
    fmpz_mat_init(z.a, n, n);
    fmpz_mat_init(z.b, n, n);
    fmpz_mat_init(z.c, n, n);
    randomise(z.a, multiplies ? PRODUCT_BITS : SMITH_BITS);
    randomise(z.b, PRODUCT_BITS);
    time_ours(on_integers, &z);
    fmpz_mat_init_set(theirs, z.c);
    fmpz_mat_neg(theirs, theirs);
    TIME_PEER("FLINT", (multiplies ? fmpz_mat_mul(theirs, z.a, z.b) : fmpz_mat_snf(theirs, z.a)));
    require(fmpz_mat_equal(z.c, theirs), "the result differs from FLINT's");
    fmpz_mat_clear(z.a);
    fmpz_mat_clear(z.b);
    fmpz_mat_clear(z.c);
    fmpz_mat_clear(theirs);
}

/* ---- Beside M4RI ---- */

#ifdef HAVE_M4RI
typedef struct {
    size_t rows, cols, nullity;
    word *a, *kernel; /* each row has cols / 64 words */
} bits;

static exm_status find_kernel(void *data)
{
    bits *b = data;
    exm_mat *m = new_matrix("GF(2)", b->rows, b->cols);
    must(exm_mat_import_packed(m, b->a, b->cols / 8, 0));
    must(exm_mat_nullspace(m, m));
    must(exm_mat_export_packed(b->kernel, b->cols / 8, 0, m));
    b->nullity = exm_mat_cols(m);
    exm_mat_free(m);
    return EXM_OK;
}

static mzd_t *to_m4ri(const word *words, size_t rows, size_t cols, size_t stride)
{
    mzd_t *m = mzd_init((rci_t)rows, (rci_t)cols);
    for (size_t i = 0; i < rows; i++)
        memcpy(mzd_row(m, (rci_t)i), words + i * stride, (cols + 7) / 8);
    return m;
}

/* Both bases are an identity in the rows of the columns that depend on earlier ones, though not in
 * the same order. So ours is checked by its size, and by a product with random columns. */
static void time_kernel(size_t n)
{
    size_t stride = (2 * n + 63) / 64, cols = 64 * stride;
    bits b = {n, cols, 0, calloc(n * stride, sizeof(word)), calloc(cols * stride, sizeof(word))};
    require(b.a && b.kernel, "out of memory");
    for (size_t i = 0; i < n * stride; i++)
        b.a[i] = m4ri_random_word();
    time_ours(find_kernel, &b);
    mzd_t *a = to_m4ri(b.a, n, cols, stride), *spent = mzd_copy(NULL, a), *theirs;
    TIME_PEER("M4RI", theirs = mzd_kernel_left_pluq(spent, 0));
    mzd_t *ours = to_m4ri(b.kernel, cols, b.nullity, stride), *r = mzd_init(ours->ncols, 64);
    mzd_randomize(r);
    mzd_t *some = mzd_mul(NULL, ours, r, 0), *image = mzd_mul(NULL, a, some, 0);
    require(ours->ncols == theirs->ncols && mzd_is_zero(image), "the kernel differs from M4RI's");
    mzd_t *all[] = {a, spent, theirs, ours, r, some, image};
    for (size_t i = 0; i < sizeof all / sizeof(mzd_t *); i++)
        mzd_free(all[i]);
    free(b.a);
    free(b.kernel);
}
#else
static void time_kernel(size_t n)
{
    (void)n;
    require(false, "this was built without M4RI");
}
#endif

/* ---- Homology ---- */

typedef struct {
    size_t rows, cols, count, *places; /* the rows of the entries, and then their columns */
    int64_t *values;
} coordinates;

static const exm_layout one_row = {sizeof(int64_t), 1, 0, 1, 0, 1};

static coordinates read_map(const char *path)
{
    exm_mat *m;
    FILE *file = fopen(path, "rb");
    require(file, "cannot open a map");
    must(exm_mat_read(&m, NULL, ctx, file, path, NULL, NULL));
    require(fclose(file) == 0, "cannot read a map");
    must(exm_mat_transpose(m, m));
    coordinates c = {.rows = exm_mat_rows(m), .cols = exm_mat_cols(m)};
    must(exm_mat_nonzeros(&c.count, m));
    c.places = calloc(2 * c.count + 1, sizeof *c.places);
    c.values = calloc(c.count + 1, sizeof *c.values);
    require(c.places && c.values, "out of memory");
    must(exm_mat_export_coordinates(c.places, c.places + c.count, m, m));
    must(exm_mat_export(c.values, &one_row, m));
    exm_mat_free(m);
    return c;
}

/* The list ends at a map without values. */
static exm_status find_homology(void *data)
{
    exm_mat *maps[MOST_MAPS], *groups[MOST_MAPS + 1] = {new_matrix("Z", 0, 0)};
    size_t count = 0;
    for (const coordinates *c = data; c->values; c++, count++) {
        exm_mat *values = groups[count + 1] = new_matrix("Z", 1, c->count);
        maps[count] = new_matrix("Z", c->rows, c->cols);
        must(exm_mat_import(values, c->values, &one_row));
        must(exm_mat_import_coordinates(maps[count], c->places, c->places + c->count, values));
    }
    exm_status status = exm_mat_homology(groups, maps, count);
    exm_mat_free(groups[count]);
    while (count-- > 0) {
        exm_mat_free(maps[count]);
        exm_mat_free(groups[count]);
    }
    return status;
}

static void time_homology(char **paths, size_t count)
{
    static coordinates maps[MOST_MAPS + 1];
    require(count <= MOST_MAPS, "there are too many maps");
    for (size_t i = 0; i < count; i++)
        maps[i] = read_map(paths[i]);
    time_ours(find_homology, maps);
    puts(",");
}

int main(int argc, char **argv)
{
    require(argc > 3, "expected a device, a job, and its side or its maps");
    must(exm_ctx_new(&ctx, argv[1]));
    const char *job = argv[2];
    slong n = strtol(argv[3], NULL, 10);
    if (strcmp(job, "homology") == 0)
        time_homology(argv + 3, (size_t)argc - 3);
    else if (n > 0 && strcmp(job, "charpoly") == 0)
        time_charpoly(n);
    else if (n > 0 && (strcmp(job, "smith") == 0 || strcmp(job, "product") == 0))
        time_integers(n, *job == 'p');
    else if (n > 0 && strcmp(job, "kernel") == 0)
        time_kernel((size_t)n);
    else
        require(false, "the jobs are charpoly, smith, product and kernel of a side, and homology");
    exm_ctx_free(ctx);
    return EXIT_SUCCESS;
}
