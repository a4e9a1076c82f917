/* Matrices of very wide entries, which go through transforms. */
#include <string.h>

#include "harness/product.h"

static void check_widths(shape size, size_t a_bits, size_t b_bits, unsigned ways)
{
    CHECK_PRODUCT(only(ways, random_product(ring_named("Z"), size, a_bits, b_bits)));
    product extreme = constant_product(dense_extremes(a_bits), dense_extremes(b_bits), size.k);
    CHECK_PRODUCT(only(ways, extreme));
}

/* The sign takes no room, so a chunk is added at two bits past a multiple of its width. */
static void edges_of_chunks(void)
{
    static const size_t limbs[] = {1, 2, 3, 128, 256, 384, 512, 640, 1024};
    EACH_CASE (i, 3 * COUNT(limbs)) {
        size_t bits = 32 * limbs[i / 3] + i % 3;
        check_widths((shape){2, 3, 2}, bits, bits, NTT);
    }
    check_widths((shape){2, 1, 2}, 1, 1, NTT);
}

static void one_wide_operand(void)
{
    static const size_t narrow[] = {1, 33, 300, 5000};
    EACH_CASE (i, COUNT(narrow)) {
        check_widths((shape){2, 3, 3}, narrow[i], 150000, NTT | PLANNED);
        check_widths((shape){3, 2, 1}, 150000, narrow[i], NTT | PLANNED);
    }
}

/* The CPU's direct kernel takes the wide one in stretches of 4096 bits, with a carry between. */
static void wide_times_a_word(void)
{
    static const size_t wide[] = {8192, 8193, 12190, 12224, 12256, 12288, 12289};
    static const shape sizes[] = {{1, 1, 1}, {2, 5, 3}, {17, 2, 2}, {2, 3, 18}, {1, 1024, 1}};
    EACH_CASE (i, 2 * COUNT(wide)) {
        size_t bits[] = {wide[i / 2], i % 3 ? 64 : 31};
        check_widths(sizes[i % COUNT(sizes)], bits[i % 2], bits[1 - i % 2], DIRECT);
    }
}

/* Both sides of the kernels' tiles, blocks and groups, and of the folds in a sum. */
static void shapes(void)
{
    static const shape sizes[] = {{1, 1, 1}, {1, 9, 5},   {5, 8, 1},   {4, 17, 3},
                                  {7, 7, 7}, {9, 65, 17}, {33, 2, 35}, {6, 130, 2}};
    EACH_CASE (i, COUNT(sizes))
        CHECK_PRODUCT(only(NTT, random_product(ring_named("Z"), sizes[i], 2500, 1700)));
}

/* The transform of -1 is p - 1 at every point, which makes the pointwise sums their largest. */
static void largest_residues(void)
{
    static const size_t inner[] = {8, 9, 16, 17, 200};
    const dense *signs = dense_row(ring_named("Z"), (const long[]){-1, 1, -1, -1, -1, -1, -1}, 7);
    EACH_CASE (i, COUNT(inner))
        CHECK_PRODUCT(only(NTT, constant_product(signs, signs, inner[i])));
}

/* A GPU's tiles read a Gram product's left operand by columns, and take long sums in parts. */
static void tiles_of_transforms(void)
{
    EACH_CASE (i, 4) {
        product p = only(NTT, random_product(ring_named("Z"), (shape){60, 300, 63}, 100, 100));
        p.workspace = i / 2 ? 24 << 20 : 0;
        if (i % 2)
            p.a = NULL;
        CHECK_PRODUCT(heavy(p));
    }
}

static void small_workspaces(void)
{
    static const size_t bytes[] = {1, 40 << 10, 200 << 10, 600 << 10, 0};
    EACH_CASE (i, 2 * COUNT(bytes)) {
        product p = only(NTT, random_product(ring_named("Z"), (shape){7, 10, 5}, 5000, 5000));
        p.workspace = bytes[i / 2];
        if (i % 2)
            p.a = NULL; /* a Gram product */
        CHECK_PRODUCT(p);
    }
}

static void moduli(void)
{
    static const char *const specs[] = {"Z/257",         "Z/2^32",       "Z/(2^61-1)",
                                        "Z/(2^89-1)",    "Z/(2^4000+1)", "Z/2^70001",
                                        "Z/(2^65536-1)", "Z/(2*3^40000)"};
    EACH_CASE (i, COUNT(specs)) {
        const exm_ring *ring = ring_named(specs[i]);
        CHECK_PRODUCT(only(NTT | PLANNED, random_product(ring, (shape){3, 3, 2}, 1, 1)));

        /* The residues around 0 and n/2, each times each, and so with 1 themselves. */
        dense *edges = dense_row(ring, (const long[]){1, -1, 0, 0}, 4);
        mpz_fdiv_q_2exp(entry(edges, 0, 2), modulus_of(ring), 1);
        mpz_add_ui(entry(edges, 0, 3), entry(edges, 0, 2), 1);
        CHECK_PRODUCT(only(NTT, constant_product(edges, edges, 1)));
    }
}

static void millions_of_bits(void)
{
    if (affordable("entries of millions of bits"))
        CHECK_PRODUCT(
            heavy(only(NTT, random_product(ring_named("Z"), (shape){2, 2, 1}, 3000000, 2000000))));
}

static void residue_takes_any_width(void)
{
    const dense *a = dense_random(ring_named("Z"), 2, 2, 200000), *square = dense_mul(a, a);
    EACH_BACKEND (be) {
        xm_ctx_overrides(be->ctx)->outliers = XM_OUTLIERS_WIDEN;
        exm_mat *m = upload(be->ctx, a);
        OK(exm_ctx_set_algorithm(be->ctx, "residue"));
        OK(exm_mat_mul(m, m, m));
        EXPECT(strstr(exm_ctx_last_plan(be->ctx), "transforms") != NULL);
        OK(exm_ctx_set_algorithm(be->ctx, "auto"));
        EXPECT_MATRIX(m, square);
    }
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(edges_of_chunks),   TEST(one_wide_operand),
        TEST(wide_times_a_word), TEST(shapes),
        TEST(largest_residues),  TEST(tiles_of_transforms),
        TEST(small_workspaces),  TEST(moduli),
        TEST(millions_of_bits),  TEST(residue_takes_any_width),
    };
    return run_on_backends(argc, argv, tests, COUNT(tests));
}
