/* exactmat: exact matrix arithmetic on GPUs and CPUs.
 *
 * These rules hold for every function below.
 *
 *  - If it can fail, it returns a status, and exm_last_error() then says what went wrong. It never
 *    aborts or exits, except that GMP aborts when its own allocator fails. It prints only what
 *    $EXACTMAT_VERBOSE asks for.
 *  - Outputs come first. Any output may be one of the inputs. An output matrix takes the ring, the
 *    shape and the entry width that the result needs.
 *  - An object that a call hands over through a pointer to a pointer, as exm_mat_new does, is the
 *    caller's to free. A pointer that was NULL stays so if the call fails.
 *  - A call that fails before it queues work leaves its output as it was. A later device fault
 *    fails the context, after which every call on its matrices returns EXM_DEVICE_ERROR.
 *  - The matrices of one call share a context, and its operands share a ring. exm_mat_copy and
 *    exm_mat_change_ring convert. Only Z and Q may be mixed, and then the result is over Q.
 *  - An integer given to a matrix over Z/n or i32 is reduced, whatever its size and sign. One read
 *    from it lies in 0..n-1, or over i32 in -2^31..2^31-1.
 *  - Threads may share a context, whose calls then take turns, and may read one matrix at once. An
 *    object must not be changed or freed while another thread uses it. Objects may be freed in any
 *    order, from any thread.
 */
#ifndef EXACTMAT_H
#define EXACTMAT_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <gmp.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __GNUC__
#define EXM_MUST_USE __attribute__((warn_unused_result))
#else
#define EXM_MUST_USE
#endif

/* ---- Version --------------------------------------------------------------------------------- */

/* The release of this header. A later one with the same major number only adds to it. */
#define EXM_VERSION_MAJOR 2
#define EXM_VERSION_MINOR 0
#define EXM_VERSION_PATCH 0

/* The release of the library in use, as "major.minor.patch". */
const char *exm_version(void);

/* ---- Status ---------------------------------------------------------------------------------- */

/* A later release may add statuses, so take any but EXM_OK for a failure. */
typedef enum {
    EXM_OK = 0,
    EXM_BAD_ARGUMENT = 1, /* the call breaks a contract: NULL, shapes, rings, sizes that overflow */
    EXM_UNDEFINED = 2,    /* the result does not exist */
    EXM_UNSUPPORTED = 3,  /* the result exists, but this build or version cannot compute it */
    EXM_NO_MEMORY = 4,    /* on the host or a GPU, or under a cap */
    EXM_DEVICE_ERROR = 5, /* a GPU cannot be opened, or has faulted */
    EXM_PARSE_ERROR = 6,  /* a file, a ring's spec or a number is malformed */
    EXM_IO_ERROR = 7,     /* the system cannot open, read or write a file */
    EXM_CANCELLED = 8     /* by the progress callback */
} exm_status;

/* This thread's last failure, in one sentence. Valid until the thread's next exactmat call. */
const char *exm_last_error(void);

/* ---- Contexts -------------------------------------------------------------------------------- */

/* A context owns threads, a device, workspace and settings. Wherever a function takes a context,
 * NULL means the default one, which is made on first use as if by exm_ctx_new(&ctx, NULL). */
typedef struct exm_ctx exm_ctx;

/* `device` is "cpu", "gpu", "gpu:N", "auto", or NULL for $EXACTMAT_DEVICE and else "auto".
 * Several GPUs, as in "gpu:0,1", share the largest products. A named GPU that cannot be used is
 * EXM_DEVICE_ERROR. "auto" starts on the CPU, and opens a GPU once the time that it would have
 * saved repays the opening. */
EXM_MUST_USE exm_status exm_ctx_new(exm_ctx **ctx, const char *device);

/* Gives up the caller's reference; the context lasts as long as its matrices. NULL is ignored. */
void exm_ctx_free(exm_ctx *ctx);

/* Sets the number of CPU threads, at most 4096. 0 restores the default: $EXACTMAT_THREADS, and
 * else the processors that the process may run on, but no more than its control group's quota. */
EXM_MUST_USE exm_status exm_ctx_set_threads(exm_ctx *ctx, int threads);

/* The number of CPU threads that the context may use, or 0 if the default one cannot be made. */
int exm_ctx_threads(exm_ctx *ctx);

/* Caps on the bytes that the context holds on the host, and on each GPU: its matrices, workspace,
 * tables and buffers. Entries over Q count, but most other numbers that GMP holds do not. Products,
 * and on a GPU elimination over a finite field, are cut into blocks to fit; other work that a GPU
 * has no room for is done on the host. A cap too small for a call makes it EXM_NO_MEMORY, and the
 * message says how much is needed. 0 restores the default: for the host $EXACTMAT_MEMORY, and else
 * what is free, within the limits of a container. */
EXM_MUST_USE exm_status exm_ctx_set_memory(exm_ctx *ctx, size_t bytes);
EXM_MUST_USE exm_status exm_ctx_set_device_memory(exm_ctx *ctx, size_t bytes);

/* The bytes that further matrices and the work on them may take on the host, under its cap; 0 if
 * the default context cannot be made. */
size_t exm_ctx_memory_left(exm_ctx *ctx);

/* Long calls report how much of their work is done, from 0 to 1, several times a second and on the
 * calling thread. If the callback returns nonzero, the call ends with EXM_CANCELLED and leaves its
 * outputs as they were. Any other call that has reported ends with a report of exactly 1, even if
 * it fails, and the answer to that is ignored. The callback must not use the context. NULL removes
 * it. */
typedef int exm_progress(double done, void *data);
EXM_MUST_USE exm_status exm_ctx_set_progress(exm_ctx *ctx, exm_progress *callback, void *data);

/* "auto" lets the planner choose. "residue" forces the residue engine: plane products or
 * transforms, for entries of any width; over floats mod x^4-1, five products of scalars, with a
 * weaker error bound. The classical algorithms are "naive", "tiled", "recursive", "strassen" and
 * "winograd". */
EXM_MUST_USE exm_status exm_ctx_set_algorithm(exm_ctx *ctx, const char *algorithm);

/* Over floats, an entry that would overflow or underflow to 0 is refused, and so is a system that
 * is singular to working precision. With a nonzero `force` they give what rounding gives. */
EXM_MUST_USE exm_status exm_ctx_set_force(exm_ctx *ctx, int force);

/* Waits for all queued work, and reports any fault in it. Reading a result waits by itself. */
EXM_MUST_USE exm_status exm_ctx_sync(exm_ctx *ctx);

/* The algorithm of the last product or call of linear algebra, and the device that ran it, as a
 * line for people to read; "" before the first. Valid until the next call on the context. */
const char *exm_ctx_last_plan(const exm_ctx *ctx);

/* Sets *text to a few lines for people to read: the CPU kernels and threads, and each GPU or the
 * reason why none is usable. Valid until the next call on the context. */
EXM_MUST_USE exm_status exm_ctx_info(const char **text, exm_ctx *ctx);

/* ---- Rings ----------------------------------------------------------------------------------- */

/* Rings never change, and may be shared between contexts and threads. */
typedef struct exm_ring exm_ring;

/* `spec` is "Z", "Q", "Z/n" with n >= 1, "GF(p)", "i32" (which wraps), "f32" or "f64". GF(p) is
 * Z/p, once p, of at most 32768 bits, has passed a test of primality. "[x]" may follow any of them,
 * or "[x]/(f)" with f monic of degree 1 to 2^24; floats take only "[x]/(x^4-1)". n, p and f are
 * expressions in + - * ^ and parentheses, as in "Z/(2^127-1)[x]/(x^256+1)". Any letter but e and E
 * may stand for x, and rings in different letters are different rings.
 *
 * "GF(q)" with q = p^k is "Z/p[a]/(f)" for the Conway polynomial f of degree k. If that is not
 * known, this fails with EXM_UNSUPPORTED; it is known for every q up to 2^32. "[x]", but not
 * "[x]/(f)", may also follow such a field, or any other finite field "Z/p[a]/(f)". */
EXM_MUST_USE exm_status exm_ring_new(exm_ring **ring, const char *spec);

/* Z/n, for n >= 1. */
EXM_MUST_USE exm_status exm_ring_new_mod(exm_ring **ring, const mpz_t n);

/* For the ring R of `base`: R[x] if f is NULL, and else R[x]/(f), within the limits above. f is
 * `length` integers, the constant term first. */
EXM_MUST_USE exm_status exm_ring_new_poly(exm_ring **ring, const exm_ring *base, mpz_srcptr f,
                                          size_t length);

/* Gives up the caller's reference; the ring lasts as long as its matrices. NULL is ignored. */
void exm_ring_free(exm_ring *ring);

/* The one spec of the ring in normal form, such as "Z/97[x]/(x^4-1)": n is in decimal, and f is
 * expanded, with coefficients above -n/2 and up to n/2. GF(q) is named so, as "GF(256)", or past
 * 2^16 as "GF(3^20)". Valid as long as the ring. */
const char *exm_ring_name(const exm_ring *ring);

/* Sets n to the modulus of the entries or their coefficients: 0 for Z, Q and floats, and 2^32 for
 * i32. */
EXM_MUST_USE exm_status exm_ring_modulus(mpz_t n, const exm_ring *ring);

/* R, for R[x] and R[x]/(f), and else NULL. Valid as long as the ring. */
const exm_ring *exm_ring_base(const exm_ring *ring);

/* The letter of its variable, such as "x", and else NULL. Valid as long as the ring. */
const char *exm_ring_variable(const exm_ring *ring);

/* The degree of f, for R[x]/(f), and else 0. */
size_t exm_ring_degree(const exm_ring *ring);

/* Sets `value` to the coefficient of x^power in f; over Z/n, in 0..n-1. There must be an f. */
EXM_MUST_USE exm_status exm_ring_modulus_coeff(mpz_t value, const exm_ring *ring, size_t power);

/* Sets q to the order of a finite field, and to 0 for any other ring. Its characteristic is
 * exm_ring_modulus. Z/p[x]/(f) is a field if f is irreducible, which is tested for degrees up to
 * 1024. */
EXM_MUST_USE exm_status exm_ring_field_order(mpz_t q, const exm_ring *ring);

/* Whether the two are the same ring, however they were spelled. */
int exm_ring_equal(const exm_ring *a, const exm_ring *b);

/* ---- Matrices -------------------------------------------------------------------------------- */

/* A matrix stays on the device that last used it. Either dimension may be 0. Dimensions are below
 * 2^40 and their product is at most 2^48. Entries have fewer than 2^32 bits. */
typedef struct exm_mat exm_mat;

/* A matrix of zeros. */
EXM_MUST_USE exm_status exm_mat_new(exm_mat **m, exm_ctx *ctx, const exm_ring *ring, size_t rows,
                                    size_t cols);

/* NULL is ignored. */
void exm_mat_free(exm_mat *m);

size_t exm_mat_rows(const exm_mat *m);
size_t exm_mat_cols(const exm_mat *m);

/* Borrowed from m: valid until m is next an output, or freed. */
const exm_ring *exm_mat_ring(const exm_mat *m);

/* Sets *bits to a width, at least 1, that holds every entry or coefficient. Over Z it is the least
 * in two's complement, and over Q the least for the numerators so and the denominators unsigned.
 * Over Z/n it is that of n - 1, and over i32 and floats that of the type. */
EXM_MUST_USE exm_status exm_mat_bits(size_t *bits, const exm_mat *m);

/* Whether every entry is zero, and the number of entries that are not. */
EXM_MUST_USE exm_status exm_mat_is_zero(int *zero, const exm_mat *m);
EXM_MUST_USE exm_status exm_mat_nonzeros(size_t *count, const exm_mat *m);

/* These three keep the ring and shape of m. The identity has ones on the diagonal of any shape. */
EXM_MUST_USE exm_status exm_mat_zero(exm_mat *m);
EXM_MUST_USE exm_status exm_mat_identity(exm_mat *m);

/* Fills m with integers uniform in -2^(bits-1)..2^(bits-1)-1, where bits >= 1, with uniform
 * residues, or with polynomials of `length` such coefficients. In R[x]/(f), a length of 0 or above
 * deg f means deg f. A ring ignores what it has no use for: Z/n, i32 and floats ignore both, and so
 * do the last two mod x^4-1. A seed gives the same matrix on every device and in every release. The
 * generator is not cryptographic. */
EXM_MUST_USE exm_status exm_mat_random(exm_mat *m, size_t bits, size_t length, uint64_t seed);

/* ---- Entries --------------------------------------------------------------------------------- */

/* Indices start at 0. Importing and exporting are far faster than a loop of these functions. */
EXM_MUST_USE exm_status exm_mat_set_mpz(exm_mat *m, size_t row, size_t col, const mpz_t value);
EXM_MUST_USE exm_status exm_mat_get_mpz(mpz_t value, const exm_mat *m, size_t row, size_t col);

/* The same with a long. Getting an entry that does not fit is EXM_BAD_ARGUMENT. */
EXM_MUST_USE exm_status exm_mat_set_si(exm_mat *m, size_t row, size_t col, long value);
EXM_MUST_USE exm_status exm_mat_set_ui(exm_mat *m, size_t row, size_t col, unsigned long value);
EXM_MUST_USE exm_status exm_mat_get_si(long *value, const exm_mat *m, size_t row, size_t col);
EXM_MUST_USE exm_status exm_mat_get_ui(unsigned long *value, const exm_mat *m, size_t row,
                                       size_t col);

/* All entries, from or to initialised integers: entry (i, j) is values[i * row_stride + j], with
 * row_stride >= cols. For an array of mpz_t, pass array[0]. */
EXM_MUST_USE exm_status exm_mat_import_mpz(exm_mat *m, mpz_srcptr values, size_t row_stride);
EXM_MUST_USE exm_status exm_mat_export_mpz(mpz_ptr values, size_t row_stride, const exm_mat *m);

/* How a caller's array holds integers of one fixed width. Word w of entry (i, j), the least
 * significant being word 0, is element i * row_stride + j * col_stride + w * word_stride.
 * A C array int64_t[rows][cols] is {8, 1, cols, 1, 0, 1}. */
typedef struct {
    size_t word_size; /* bytes in an element: 1, 2, 4 or 8, in the machine's byte order */
    size_t words;     /* elements in an entry, at least 1 */
    ptrdiff_t row_stride, col_stride, word_stride;
    int is_signed; /* nonzero for two's complement */
} exm_layout;

/* All entries, from or to such an array. If an entry does not fit the layout, export returns
 * EXM_BAD_ARGUMENT and writes nothing. */
EXM_MUST_USE exm_status exm_mat_import(exm_mat *m, const void *data, const exm_layout *layout);
EXM_MUST_USE exm_status exm_mat_export(void *data, const exm_layout *layout, const exm_mat *m);

/* Over Z/2 only: all entries, from or to rows of packed bits that start `row_stride` bytes apart.
 * Entry (i, j) is in byte j / 8 of row i. It is bit j % 8, as in an array of uint64_t that counts
 * from the lowest bit; or with `high_first` bit 7 - j % 8, as from numpy.packbits. The spare bits
 * of a row's last byte are ignored, and are exported as zeros. */
EXM_MUST_USE exm_status exm_mat_import_packed(exm_mat *m, const void *data, size_t row_stride,
                                              int high_first);
EXM_MUST_USE exm_status exm_mat_export_packed(void *data, size_t row_stride, int high_first,
                                              const exm_mat *m);

/* ---- Sparse matrices ------------------------------------------------------------------------- */

/* Over Z, Q, Z/n and finite fields, a matrix that is read or imported by coordinates holds only its
 * nonzero entries, as long as that is smaller. So do the results of rearranging, adding and
 * multiplying such matrices, and exm_mat_zero and exm_mat_identity leave one so. Every function
 * takes them, and gives the same result. One that has no sparse method makes a dense copy, or fails
 * with EXM_NO_MEMORY. */
int exm_mat_is_sparse(const exm_mat *m);

/* `values` is one row, over any ring. m keeps its shape and takes that ring. Its entry (rows[i],
 * cols[i]) becomes the i-th value, and the others become 0. The order is free, but a position that
 * is given twice is EXM_BAD_ARGUMENT. */
EXM_MUST_USE exm_status exm_mat_import_coordinates(exm_mat *m, const size_t *rows,
                                                   const size_t *cols, const exm_mat *values);

/* The nonzero entries of any matrix, in that form, row by row. The lists have room for
 * exm_mat_nonzeros of them. Any of the three outputs may be NULL. */
EXM_MUST_USE exm_status exm_mat_export_coordinates(size_t *rows, size_t *cols, exm_mat *values,
                                                   const exm_mat *m);

/* ---- Rational entries ------------------------------------------------------------------------ */

/* Over Q, the functions above set integers, and reading one that is none is EXM_UNDEFINED. Those
 * below take any ring. A fraction given need not be in lowest terms; one read is. A fraction that
 * the ring lacks, such as 1/2 over Z or Z/6, is EXM_UNDEFINED. Floats are rounded to the nearest
 * when set, and read exactly. */
EXM_MUST_USE exm_status exm_mat_set_mpq(exm_mat *m, size_t row, size_t col, const mpq_t value);
EXM_MUST_USE exm_status exm_mat_get_mpq(mpq_t value, const exm_mat *m, size_t row, size_t col);

/* All entries, as for exm_mat_import_mpz and exm_mat_export_mpz. */
EXM_MUST_USE exm_status exm_mat_import_mpq(exm_mat *m, mpq_srcptr values, size_t row_stride);
EXM_MUST_USE exm_status exm_mat_export_mpq(mpq_ptr values, size_t row_stride, const exm_mat *m);

/* For A over Q or Z, sets d to the least positive integer for which C = d A is over Z.
 * For A over Q[x] or Q[x]/(f), C is over Z[x] or Z[x]/(f). */
EXM_MUST_USE exm_status exm_mat_clear_denominators(exm_mat *c, mpz_t d, const exm_mat *a);

/* Keeps the ring and shape of m, and sets entry (i, j) to 1 / (i + j + 1). */
EXM_MUST_USE exm_status exm_mat_hilbert(exm_mat *m);

/* ---- Polynomial entries ---------------------------------------------------------------------- */

/* The functions above take an integer for a constant polynomial: they set whole entries, and refuse
 * to read one that is not constant. Those below take an entry of any other ring for a polynomial
 * with one coefficient, so there `power` must be 0 and `length` 1. Over GF(p^k)[x] they count k
 * integers for each power of x: their power ik + j is the term a^j x^i. */

/* Sets *length to one more than the highest degree of an entry, or to 0 if m is zero. */
EXM_MUST_USE exm_status exm_mat_length(size_t *length, const exm_mat *m);

/* The coefficient of x^power in one entry. Over R[x]/(f), setting needs power < deg f. */
EXM_MUST_USE exm_status exm_mat_set_coeff_mpz(exm_mat *m, size_t row, size_t col, size_t power,
                                              const mpz_t value);
EXM_MUST_USE exm_status exm_mat_get_coeff_mpz(mpz_t value, const exm_mat *m, size_t row, size_t col,
                                              size_t power);

/* The same with a fraction, by the rules for rational entries. Over Q[x] and its quotients, the
 * functions for integers set integers, and reading a coefficient that is none is EXM_UNDEFINED. */
EXM_MUST_USE exm_status exm_mat_set_coeff_mpq(exm_mat *m, size_t row, size_t col, size_t power,
                                              const mpq_t value);
EXM_MUST_USE exm_status exm_mat_get_coeff_mpq(mpq_t value, const exm_mat *m, size_t row, size_t col,
                                              size_t power);

/* All entries, as `length` coefficients each. Import reduces them by f. Export pads with zeros; if
 * an entry is too long, it returns EXM_BAD_ARGUMENT and writes nothing.
 * The coefficient of x^k in entry (i, j) is values[(i * row_stride + j) * length + k]. */
EXM_MUST_USE exm_status exm_mat_import_coeffs_mpz(exm_mat *m, mpz_srcptr values, size_t row_stride,
                                                  size_t length);
EXM_MUST_USE exm_status exm_mat_export_coeffs_mpz(mpz_ptr values, size_t row_stride, size_t length,
                                                  const exm_mat *m);

/* Likewise, with that coefficient k * coeff_stride elements after where `layout` puts the entry.
 * For int64_t[rows][cols][length], `layout` is {8, 1, cols * length, length, 0, 1}, and
 * `coeff_stride` is 1. */
EXM_MUST_USE exm_status exm_mat_import_coeffs(exm_mat *m, const void *data,
                                              const exm_layout *layout, size_t length,
                                              ptrdiff_t coeff_stride);
EXM_MUST_USE exm_status exm_mat_export_coeffs(void *data, const exm_layout *layout, size_t length,
                                              ptrdiff_t coeff_stride, const exm_mat *m);

/* All entries of GF(p^k), as the numbers 0..p^k-1 whose digits in base p are their coefficients. So
 * 200 is a^7+a^6+a^3 in GF(256), as galois and Reed-Solomon libraries have it. Any Z/n or
 * Z/n[x]/(f) is numbered likewise. Another number, or on export a layout that cannot hold them all,
 * is EXM_BAD_ARGUMENT. */
EXM_MUST_USE exm_status exm_mat_import_digits(exm_mat *m, const void *data,
                                              const exm_layout *layout);
EXM_MUST_USE exm_status exm_mat_export_digits(void *data, const exm_layout *layout,
                                              const exm_mat *m);

/* ---- Float entries --------------------------------------------------------------------------- */

/* Over f32 and f64, plain or mod x^4-1, every value given is rounded to the nearest float, the
 * integers of other functions included. Reading as an integer a float that is none is
 * EXM_UNDEFINED, and so is an entry that would overflow or underflow to 0, unless the context is
 * forced. Results are rounded too; the manual bounds their errors. Equality is that of C's
 * ==, random floats are uniform in [-1, 1), and exm_mat_verify refuses floats. The functions in
 * this section refuse any other ring. */

/* The coefficient of x^power in one entry; `power` is 0 over plain floats, and else below 4. */
EXM_MUST_USE exm_status exm_mat_set_coeff_double(exm_mat *m, size_t row, size_t col, size_t power,
                                                 double value);
EXM_MUST_USE exm_status exm_mat_get_coeff_double(double *value, const exm_mat *m, size_t row,
                                                 size_t col, size_t power);

/* All entries, from or to an array of float (`word_size` 4) or double (8). An entry's `words` are
 * its coefficients: 1 over plain floats, and else 4. An array float4[rows][cols] is
 * {4, 4, 4 * cols, 4, 1, 1}. */
EXM_MUST_USE exm_status exm_mat_import_floats(exm_mat *m, const void *data,
                                              const exm_layout *layout);
EXM_MUST_USE exm_status exm_mat_export_floats(void *data, const exm_layout *layout,
                                              const exm_mat *m);

/* C = alpha A. */
EXM_MUST_USE exm_status exm_mat_scale_double(exm_mat *c, double alpha, const exm_mat *a);

/* ---- Rearranging ----------------------------------------------------------------------------- */

/* C = A. The two may belong to different contexts. */
EXM_MUST_USE exm_status exm_mat_copy(exm_mat *c, const exm_mat *a);

/* C = A over `ring`. Residues are first lifted to 0..n-1, and polynomials to their remainders by
 * f. For a ring without x, the entries must be constants. */
EXM_MUST_USE exm_status exm_mat_change_ring(exm_mat *c, const exm_mat *a, const exm_ring *ring);

EXM_MUST_USE exm_status exm_mat_transpose(exm_mat *c, const exm_mat *a);

/* C = the rows x cols block of A that starts at (row, col). */
EXM_MUST_USE exm_status exm_mat_get_block(exm_mat *c, const exm_mat *a, size_t row, size_t col,
                                          size_t rows, size_t cols);

/* Overwrites the block of m that starts at (row, col). The block must fit. */
EXM_MUST_USE exm_status exm_mat_set_block(exm_mat *m, size_t row, size_t col, const exm_mat *block);

/* C(i, j) = A(rows[i], cols[j]), for lists in any order, with repeats or without. A list that is
 * NULL stands for 0, 1, 2 and so on, up to its count. */
EXM_MUST_USE exm_status exm_mat_select(exm_mat *c, const exm_mat *a, const size_t *rows,
                                       size_t row_count, const size_t *cols, size_t col_count);

/* C = A with B below it, and C = A with B to its right. */
EXM_MUST_USE exm_status exm_mat_stack(exm_mat *c, const exm_mat *a, const exm_mat *b);
EXM_MUST_USE exm_status exm_mat_augment(exm_mat *c, const exm_mat *a, const exm_mat *b);

/* ---- Arithmetic ------------------------------------------------------------------------------ */

EXM_MUST_USE exm_status exm_mat_add(exm_mat *c, const exm_mat *a, const exm_mat *b);
EXM_MUST_USE exm_status exm_mat_sub(exm_mat *c, const exm_mat *a, const exm_mat *b);
EXM_MUST_USE exm_status exm_mat_neg(exm_mat *c, const exm_mat *a);

/* C = alpha A. */
EXM_MUST_USE exm_status exm_mat_scale(exm_mat *c, const mpz_t alpha, const exm_mat *a);
EXM_MUST_USE exm_status exm_mat_scale_si(exm_mat *c, long alpha, const exm_mat *a);
EXM_MUST_USE exm_status exm_mat_scale_ui(exm_mat *c, unsigned long alpha, const exm_mat *a);

/* T = the 1 x 1 matrix of the sum of the diagonal of A, which is square. */
EXM_MUST_USE exm_status exm_mat_trace(exm_mat *t, const exm_mat *a);

/* C = the Kronecker product: A, with each entry replaced by its multiple of B. */
EXM_MUST_USE exm_status exm_mat_kron(exm_mat *c, const exm_mat *a, const exm_mat *b);

/* C = A B. */
EXM_MUST_USE exm_status exm_mat_mul(exm_mat *c, const exm_mat *a, const exm_mat *b);

/* C = C + A B and C = C - A B. C must have the shape of A B. Over Z and Z/n they cost
 * about what the product alone does. */
EXM_MUST_USE exm_status exm_mat_addmul(exm_mat *c, const exm_mat *a, const exm_mat *b);
EXM_MUST_USE exm_status exm_mat_submul(exm_mat *c, const exm_mat *a, const exm_mat *b);

/* Says that M will be a factor of many products, as in a Krylov sequence. Over Z, Q and Z/n for n
 * above 2, the next product keeps the form in which it multiplies M, and later ones start from
 * that. It takes memory until M is changed or freed, and never changes a result. */
EXM_MUST_USE exm_status exm_mat_prepare(const exm_mat *m);

/* C = alpha A B + beta C. Unless beta is 0, C must have the shape of A B. */
EXM_MUST_USE exm_status exm_mat_gemm(exm_mat *c, const mpz_t alpha, const exm_mat *a,
                                     const exm_mat *b, const mpz_t beta);

/* C = A^T A, the inner products of the columns of A. Over Z and Z/n it is about half the work of a
 * product. */
EXM_MUST_USE exm_status exm_mat_gram(exm_mat *c, const exm_mat *a);

/* C = A^exponent, for square A. A negative exponent starts from exm_mat_inv, so over Z its
 * result is over Q. */
EXM_MUST_USE exm_status exm_mat_pow(exm_mat *c, const exm_mat *a, const mpz_t exponent);
EXM_MUST_USE exm_status exm_mat_pow_si(exm_mat *c, const exm_mat *a, long exponent);
EXM_MUST_USE exm_status exm_mat_pow_ui(exm_mat *c, const exm_mat *a, unsigned long exponent);

/* Sets *equal to whether A and B have the same shape and entries. */
EXM_MUST_USE exm_status exm_mat_equal(int *equal, const exm_mat *a, const exm_mat *b);

/* Sets *equal to whether A B = C, by Freivalds' test with fresh randomness, and with none of the
 * code of products. "No" is certain; "yes" is wrong with probability below 2^-64. For sparse
 * matrices of over 2^22 entries, the product is made instead. A C of the wrong shape is a bad
 * argument, not a "no". */
EXM_MUST_USE exm_status exm_mat_verify(int *equal, const exm_mat *a, const exm_mat *b,
                                       const exm_mat *c);

/* ---- Linear algebra -------------------------------------------------------------------------- */

/* These serve Z, Q, Z/n and i32, and their results are proved. Over Z, an inverse, a solution or an
 * echelon form is over Q. Over f32 and f64 there are det, inv and solve, for square A, by
 * elimination with partial pivoting; there a NaN or an infinity is a bad argument, and a result
 * outside the range of the type is EXM_UNDEFINED. Finite fields are served as Z/p is.
 *
 * Over R[x] there are det, rank, inv, solve and nullspaces, as "Matrices of polynomials" says
 * below. Any other exact R[x]/(f) has det, inv and solve. A number field Q[x]/(f) also has rank,
 * rref and nullspaces; its f is not tested, and a pivot that is no unit is EXM_UNDEFINED. Over
 * Z[x]/(f), all results but det are over Q[x]/(f).
 *
 * Over Z/n with n composite, det always exists, and if it is a unit so does inv. Solving and
 * nullspaces serve any matrix. What needs a field is EXM_UNDEFINED. */

/* D = the 1 x 1 matrix of det A, over A's ring. A is square, and det is 1 if A is 0 x 0. */
EXM_MUST_USE exm_status exm_mat_det(exm_mat *d, const exm_mat *a);

/* The same as an integer, as exm_mat_get_mpz reads it. */
EXM_MUST_USE exm_status exm_mat_det_mpz(mpz_t d, const exm_mat *a);

EXM_MUST_USE exm_status exm_mat_rank(size_t *rank, const exm_mat *a);

/* C = A^-1, for square A. If A has no inverse, the status is EXM_UNDEFINED. Over floats, here and
 * in solving, so is an A that is singular to working precision, unless the context is forced. */
EXM_MUST_USE exm_status exm_mat_inv(exm_mat *c, const exm_mat *a);

/* A X = B, for A of any shape and rank. Of several solutions, X is the one that is zero in each row
 * whose column of A has no pivot in the echelon form. If there is none, it is EXM_UNDEFINED. */
EXM_MUST_USE exm_status exm_mat_solve(exm_mat *x, const exm_mat *a, const exm_mat *b);

/* R = the reduced row echelon form of A, with A's shape. `rank` may be NULL. */
EXM_MUST_USE exm_status exm_mat_rref(exm_mat *r, size_t *rank, const exm_mat *a);

/* Sets *count to the number of pivots in the echelon form of A, and lists their columns in `cols`,
 * which has room for the lesser of A's dimensions. If A is in row echelon form already, it is only
 * read, and may be over any ring. */
EXM_MUST_USE exm_status exm_mat_pivots(size_t *cols, size_t *count, const exm_mat *a);

/* The columns of N are a basis of the x with A x = 0; there may be none. For each column of A that
 * has no pivot in the echelon form, in order, N has the x that is 1 there and 0 at the others.
 * Over Z and Q, each is then scaled by a positive number to coprime integers, and N has A's ring.
 * It is a basis over Q; exm_mat_nullspace_lattice gives one of the integer lattice. Over Z/n with n
 * composite, the columns are generators. */
EXM_MUST_USE exm_status exm_mat_nullspace(exm_mat *n, const exm_mat *a);

/* The transpose of the nullspace of A^T: its rows are a basis of the y with y A = 0. */
EXM_MUST_USE exm_status exm_mat_left_nullspace(exm_mat *n, const exm_mat *a);

/* If the context's last call of linear algebra failed for a proper factor of the modulus that it
 * found, sets `factor` to that, and else to 0. */
EXM_MUST_USE exm_status exm_ctx_last_divisor(mpz_t factor, exm_ctx *ctx);

/* Over f32 and f64: Jacobi's iteration for A X = B, from X = 0, until in each column
 * |B - A X| <= tolerance |B| in the maximum norm. A zero on the diagonal, divergence, or more than
 * `limit` steps is EXM_UNDEFINED. `steps` may be NULL. */
EXM_MUST_USE exm_status exm_mat_solve_jacobi(exm_mat *x, size_t *steps, const exm_mat *a,
                                             const exm_mat *b, double tolerance, size_t limit);

/* ---- Polynomials of a matrix ----------------------------------------------------------------- */

/* A polynomial here is one row of coefficients over A's ring, the constant first. A is square. */

/* F = det(x I - A), over any exact ring. It is 1 if A is 0 x 0. */
EXM_MUST_USE exm_status exm_mat_charpoly(exm_mat *f, const exm_mat *a);

/* F = the monic polynomial of least degree with F(A) = 0, over Z, Q or a finite field. */
EXM_MUST_USE exm_status exm_mat_minpoly(exm_mat *f, const exm_mat *a);

/* C = F(A), over any ring, in about 2 sqrt(deg F) products. */
EXM_MUST_USE exm_status exm_mat_evaluate(exm_mat *c, const exm_mat *f, const exm_mat *a);

/* ---- Matrices of polynomials ----------------------------------------------------------------- */

/* These serve R[x], without a modulus f, and their results are proved.
 *
 * A shift is a list of integers, or NULL for zeros. For rows it has one for each column, which is
 * added to the degrees of that column's entries; for columns, one for each row. The shifted degree
 * of a row is the greatest among its entries, and its pivot is the last entry to reach that. Rows
 * are in Popov form if their pivots are monic, move right from each row to the next, and have a
 * higher degree than all else in their columns. */

/* Writes the shifted degree of each row, or of each column. That of zeros is one less than the
 * least shift. Here a shift must lie between -2^62 and 2^62. */
EXM_MUST_USE exm_status exm_mat_row_degrees(int64_t *degrees, const exm_mat *a,
                                            const int64_t *shift);
EXM_MUST_USE exm_status exm_mat_col_degrees(int64_t *degrees, const exm_mat *a,
                                            const int64_t *shift);

/* C = the matrices over R of the coefficients of x^first, x^(first + 1) and so on, `count` in all,
 * one below the other. */
EXM_MUST_USE exm_status exm_mat_coefficients(exm_mat *c, const exm_mat *a, size_t first,
                                             size_t count);

/* C = the matrix over `ring`, which is R[x], whose first `count` >= 1 coefficients lie so in A. */
EXM_MUST_USE exm_status exm_mat_from_coefficients(exm_mat *c, const exm_mat *a,
                                                  const exm_ring *ring, size_t count);

/* C = A B mod x^length; and C = the `length` terms of A B from x^first on, divided by x^first. */
EXM_MUST_USE exm_status exm_mat_mul_truncated(exm_mat *c, const exm_mat *a, const exm_mat *b,
                                              size_t length);
EXM_MUST_USE exm_status exm_mat_mul_middle(exm_mat *c, const exm_mat *a, const exm_mat *b,
                                           size_t first, size_t length);

/* C = A^-1 mod x^length, for square A. If A(0) has no inverse, the status is EXM_UNDEFINED. Over
 * Z[x], C is over Q[x]. */
EXM_MUST_USE exm_status exm_mat_inv_series(exm_mat *c, const exm_mat *a, size_t length);

/* C = the values of A at each of the points, one below the other, as a batch has its members. The
 * points are one column over R, and C is over R. */
EXM_MUST_USE exm_status exm_mat_values(exm_mat *c, const exm_mat *a, const exm_mat *points);

/* For the rest, R is a finite field, Q or Z. So it is for exm_mat_rank, which gives the rank over
 * the rational functions, and for the nullspaces; exm_mat_det takes any R. */

/* P = the Popov form of the rows of A, with A's shape: the zero rows come last. Over Z[x], this and
 * the next are over Q[x]. */
EXM_MUST_USE exm_status exm_mat_popov(exm_mat *p, const exm_mat *a, const int64_t *shift);

/* P = the basis, in Popov form, of the rows p with p F = 0 mod x^order. It is square, and the shift
 * has an integer for each row of F. */
EXM_MUST_USE exm_status exm_mat_approximant(exm_mat *p, const exm_mat *f, size_t order,
                                            const int64_t *shift);

/* The columns of N are a basis of the polynomial x with A x = 0, and N^T is in Popov form. The
 * shift has an integer for each column of A, and for exm_mat_nullspace is zero. Over Z[x], each
 * column is then scaled by a positive number to coprime integers. */
EXM_MUST_USE exm_status exm_mat_nullspace_shifted(exm_mat *n, const exm_mat *a,
                                                  const int64_t *shift);

/* A N = d B, and A N = d I, in lowest terms and over A's ring. N / d is the solution or inverse
 * that exm_mat_solve or exm_mat_inv describes, over the rational functions; those two give N / d
 * if d is constant, over Q[x] for Z[x], and are else EXM_UNDEFINED. D is the 1 x 1 matrix of d,
 * which is monic, or over Z[x] has a positive leading coefficient. Either output may be NULL. */
EXM_MUST_USE exm_status exm_mat_solve_fraction(exm_mat *n, exm_mat *d, const exm_mat *a,
                                               const exm_mat *b);
EXM_MUST_USE exm_status exm_mat_inv_fraction(exm_mat *n, exm_mat *d, const exm_mat *a);

/* ---- Lattices and normal forms --------------------------------------------------------------- */

/* These serve Z, for A of any shape and rank, and their results are proved. Of several outputs, any
 * may be NULL, and the others are different matrices. None depends on which are asked for. */

/* H = U A is the Hermite form, with A's shape: in row echelon form, with positive pivots, and the
 * entries above each in 0..pivot-1. U is unimodular, and [H | U] is the Hermite form of [A | I].
 * This one also serves Z/n and i32. There H is the Howell form, padded with zero rows to the larger
 * of A's dimensions, and U is a solution of U A = H. */
EXM_MUST_USE exm_status exm_mat_hermite(exm_mat *h, exm_mat *u, const exm_mat *a);

/* D = one row of the invariant factors, as many as the lesser of A's dimensions. Each divides the
 * next, so zeros come last. U and V are unimodular, and U A V is zero but for D on its diagonal. */
EXM_MUST_USE exm_status exm_mat_smith(exm_mat *d, exm_mat *u, exm_mat *v, const exm_mat *a);

/* C = one row of the orders of the cyclic summands of Z^m / A Z^n, for an m x n A: the invariant
 * factors above 1, and then a 0 for each summand Z. */
EXM_MUST_USE exm_status exm_mat_cokernel(exm_mat *c, const exm_mat *a);

/* The rows of C are the Hermite basis of the integer vectors in the rational span of A's rows. */
EXM_MUST_USE exm_status exm_mat_saturate(exm_mat *c, const exm_mat *a);

/* The columns of N are a basis of all integer x with A x = 0, and N^T is in Hermite form. */
EXM_MUST_USE exm_status exm_mat_nullspace_lattice(exm_mat *n, const exm_mat *a);

/* A X = B in integers, or else EXM_UNDEFINED. Each column of X is reduced by that basis: where N^T
 * has a pivot, its entry is in 0..pivot-1. */
EXM_MUST_USE exm_status exm_mat_solve_integer(exm_mat *x, const exm_mat *a, const exm_mat *b);

/* The homology of the complex with the boundary maps D1 to Dk, for k = `count` >= 1, over Z, Q or a
 * finite field. They are only read, and act on columns, so D1 D2 = 0 and so on; other maps are
 * EXM_BAD_ARGUMENT. The k + 1 different matrices in `groups` become H0 to Hk, unreduced. Each is a
 * row over Z, as from exm_mat_cokernel; over a field it has a 0 for each dimension. */
EXM_MUST_USE exm_status exm_mat_homology(exm_mat *const *groups, exm_mat *const *maps,
                                         size_t count);

/* ---- Factorisations -------------------------------------------------------------------------- */

/* A factored matrix, which solves for any number of right-hand sides. It belongs to the context of
 * A, and does not change when A does. Over Z, its parts are over Q. */
typedef struct exm_factors exm_factors;

/* A = P L U Q, for m x n A of rank r: P and Q are permutations, L is m x r and unit lower
 * triangular, and U is r x n and upper triangular with no zero on its diagonal. Over floats, A is
 * square, Q is the identity, and a zero pivot is EXM_UNDEFINED. */
EXM_MUST_USE exm_status exm_mat_lu(exm_factors **f, const exm_mat *a);

/* For symmetric A of any rank over Z, Q or a finite field: P A P^T = L D L^T, with L unit lower
 * triangular, and D block diagonal with blocks of side 1 and 2. Over floats: A = L L^T, P and D are
 * the identity, and an A that is not positive definite is EXM_UNDEFINED. */
EXM_MUST_USE exm_status exm_mat_cholesky(exm_factors **f, const exm_mat *a);

/* NULL is ignored. */
void exm_factors_free(exm_factors *f);

/* As exm_mat_rank, exm_mat_det and exm_mat_solve for the matrix that was factored. */
size_t exm_factors_rank(const exm_factors *f);
EXM_MUST_USE exm_status exm_factors_det(exm_mat *d, const exm_factors *f);
EXM_MUST_USE exm_status exm_factors_solve(exm_mat *x, const exm_factors *f, const exm_mat *b);

/* Sets m to the factor of that name: "P", "L", "U" or "Q" of an LU, and "P", "L" or "D" of a
 * Cholesky factorisation. */
EXM_MUST_USE exm_status exm_factors_get(exm_mat *m, const exm_factors *f, const char *name);

/* ---- Destructive linear algebra -------------------------------------------------------------- */

/* These give the results of the calls above, and use up A. Unless it is also the output, A ends as
 * a zero matrix that holds no memory, even if the call fails; only EXM_BAD_ARGUMENT leaves it
 * alone. Over a finite field they work in A's own memory, and make no copy of it unless it is tiny,
 * is also B, or has many zeros and room for blocks. Such a call is not repeated on the host if a
 * GPU runs out of memory. */
EXM_MUST_USE exm_status exm_mat_det_destructive(exm_mat *d, exm_mat *a);
EXM_MUST_USE exm_status exm_mat_rank_destructive(size_t *rank, exm_mat *a);
EXM_MUST_USE exm_status exm_mat_inv_destructive(exm_mat *c, exm_mat *a);
EXM_MUST_USE exm_status exm_mat_solve_destructive(exm_mat *x, exm_mat *a, const exm_mat *b);
EXM_MUST_USE exm_status exm_mat_rref_destructive(exm_mat *r, size_t *rank, exm_mat *a);
EXM_MUST_USE exm_status exm_mat_nullspace_destructive(exm_mat *n, exm_mat *a);
EXM_MUST_USE exm_status exm_mat_lu_destructive(exm_factors **f, exm_mat *a);

/* ---- Batches of matrices --------------------------------------------------------------------- */

/* A batch is `count` matrices of one shape, its members, which lie one below the other in one
 * matrix. These calls serve the rings of exm_mat_mul and exm_mat_det, and give the same results.
 * For many small members they are far quicker, above all modulo n < 2^64. The count may be 0. */

/* Member i of C is the product of members i of A and B. So B has `count` times as many rows as A
 * has columns. */
EXM_MUST_USE exm_status exm_mat_mul_batch(exm_mat *c, const exm_mat *a, const exm_mat *b,
                                          size_t count);

/* D = the column of the determinants of A's members, which are square. */
EXM_MUST_USE exm_status exm_mat_det_batch(exm_mat *d, const exm_mat *a, size_t count);

/* The same, with member i taken modulo moduli[i], which is at least 1 and need not be prime. All
 * matrices are over Z, and results are in 0..moduli[i]-1. For determinants, A may instead be one
 * square matrix, which is then taken modulo each. */
EXM_MUST_USE exm_status exm_mat_mul_batch_mod(exm_mat *c, const exm_mat *a, const exm_mat *b,
                                              const uint64_t *moduli, size_t count);
EXM_MUST_USE exm_status exm_mat_det_batch_mod(exm_mat *d, const exm_mat *a, const uint64_t *moduli,
                                              size_t count);

/* ---- Batches of integers --------------------------------------------------------------------- */

/* Fewer than 2^40 signed integers, all kept at the width of the widest, which is under 2^32 bits.
 * The rules for matrices hold for batches: an output takes the count and the width that the result
 * needs, so nothing wraps. Two operands have the same count, or else one has a single integer,
 * which is paired with each of the other's. */
typedef struct exm_bigint exm_bigint;

/* `count` zeros. The count may be 0. */
EXM_MUST_USE exm_status exm_bigint_new(exm_bigint **x, exm_ctx *ctx, size_t count);

/* NULL is ignored. */
void exm_bigint_free(exm_bigint *x);

size_t exm_bigint_count(const exm_bigint *x);

/* Sets *bits to the fewest bits, at least 1, that hold every integer in two's complement. */
EXM_MUST_USE exm_status exm_bigint_bits(size_t *bits, const exm_bigint *x);

/* Fills x as exm_mat_random fills a matrix over Z with as many entries. */
EXM_MUST_USE exm_status exm_bigint_random(exm_bigint *x, size_t bits, uint64_t seed);

/* One integer. The bulk functions below are far faster than a loop of these two. */
EXM_MUST_USE exm_status exm_bigint_set_mpz(exm_bigint *x, size_t index, const mpz_t value);
EXM_MUST_USE exm_status exm_bigint_get_mpz(mpz_t value, const exm_bigint *x, size_t index);

/* All integers, from or to an array of as many initialised ones. */
EXM_MUST_USE exm_status exm_bigint_import_mpz(exm_bigint *x, mpz_srcptr values);
EXM_MUST_USE exm_status exm_bigint_export_mpz(mpz_ptr values, const exm_bigint *x);

/* As exm_mat_import and exm_mat_export do for a matrix of one row. An array uint64_t[count][4] of
 * unsigned integers is {8, 4, 0, 4, 1, 0}. */
EXM_MUST_USE exm_status exm_bigint_import(exm_bigint *x, const void *data,
                                          const exm_layout *layout);
EXM_MUST_USE exm_status exm_bigint_export(void *data, const exm_layout *layout,
                                          const exm_bigint *x);

/* All integers, from or to as many strings, in base 10 or 16. Import takes an optional sign, in
 * base 16 an optional "0x", and digits in either case; anything else is EXM_PARSE_ERROR. Export
 * writes "-" and lower-case digits only, in strings that the caller releases with free(). */
EXM_MUST_USE exm_status exm_bigint_import_str(exm_bigint *x, const char *const *texts, int base);
EXM_MUST_USE exm_status exm_bigint_export_str(char **texts, const exm_bigint *x, int base);

/* These work on each integer, or each pair. Even a copy stays within one context. */
EXM_MUST_USE exm_status exm_bigint_copy(exm_bigint *c, const exm_bigint *a);
EXM_MUST_USE exm_status exm_bigint_neg(exm_bigint *c, const exm_bigint *a);
EXM_MUST_USE exm_status exm_bigint_abs(exm_bigint *c, const exm_bigint *a);
EXM_MUST_USE exm_status exm_bigint_add(exm_bigint *c, const exm_bigint *a, const exm_bigint *b);
EXM_MUST_USE exm_status exm_bigint_sub(exm_bigint *c, const exm_bigint *a, const exm_bigint *b);
EXM_MUST_USE exm_status exm_bigint_mul(exm_bigint *c, const exm_bigint *a, const exm_bigint *b);

/* Sets order[i] to -1, 0 or 1 as the i-th pair has a < b, a = b or a > b. */
EXM_MUST_USE exm_status exm_bigint_cmp(int *order, const exm_bigint *a, const exm_bigint *b);

/* c = a 2^bits, and c = floor(a / 2^bits). */
EXM_MUST_USE exm_status exm_bigint_shift_left(exm_bigint *c, const exm_bigint *a, size_t bits);
EXM_MUST_USE exm_status exm_bigint_shift_right(exm_bigint *c, const exm_bigint *a, size_t bits);

/* a = q b + r, with q rounded towards zero (tdiv) or down (fdiv), as in GMP. q and r differ, and
 * one of them may be NULL. A zero divisor is EXM_UNDEFINED, and the message gives the index of the
 * first. */
EXM_MUST_USE exm_status exm_bigint_tdiv_qr(exm_bigint *q, exm_bigint *r, const exm_bigint *a,
                                           const exm_bigint *b);
EXM_MUST_USE exm_status exm_bigint_fdiv_qr(exm_bigint *q, exm_bigint *r, const exm_bigint *a,
                                           const exm_bigint *b);

/* r = a mod n, in 0..|n|-1. A zero n is EXM_UNDEFINED likewise. */
EXM_MUST_USE exm_status exm_bigint_mod(exm_bigint *r, const exm_bigint *a, const exm_bigint *n);

/* c becomes a single integer: the sum of a, or of the products of the pairs. */
EXM_MUST_USE exm_status exm_bigint_sum(exm_bigint *c, const exm_bigint *a);
EXM_MUST_USE exm_status exm_bigint_dot(exm_bigint *c, const exm_bigint *a, const exm_bigint *b);

/* ---- Batches of polynomials ------------------------------------------------------------------ */

/* Many polynomials in one ring R[x] or R[x]/(f), where R is Z, Z/n or i32, computed on together,
 * member by member. The rules for matrices hold for these too. The operands of a call have equal
 * counts. */
typedef struct exm_poly exm_poly;

/* A batch of zeros. The count may be 0, and is below 2^40. */
EXM_MUST_USE exm_status exm_poly_new(exm_poly **p, exm_ctx *ctx, const exm_ring *ring,
                                     size_t count);

/* NULL is ignored. */
void exm_poly_free(exm_poly *p);

size_t exm_poly_count(const exm_poly *p);

/* Borrowed from p: valid until p is next an output, or freed. */
const exm_ring *exm_poly_ring(const exm_poly *p);

/* These four are as for a matrix of one row. */
EXM_MUST_USE exm_status exm_poly_length(size_t *length, const exm_poly *p);
EXM_MUST_USE exm_status exm_poly_random(exm_poly *p, size_t bits, size_t length, uint64_t seed);
EXM_MUST_USE exm_status exm_poly_set_coeff_mpz(exm_poly *p, size_t index, size_t power,
                                               const mpz_t value);
EXM_MUST_USE exm_status exm_poly_get_coeff_mpz(mpz_t value, const exm_poly *p, size_t index,
                                               size_t power);

/* All members, under the rules of exm_mat_import_coeffs and exm_mat_export_coeffs. The coefficient
 * of x^k in member i is values[i * length + k], or entry (i, k) of the layout. */
EXM_MUST_USE exm_status exm_poly_import_mpz(exm_poly *p, mpz_srcptr values, size_t length);
EXM_MUST_USE exm_status exm_poly_export_mpz(mpz_ptr values, size_t length, const exm_poly *p);
EXM_MUST_USE exm_status exm_poly_import(exm_poly *p, const void *data, const exm_layout *layout,
                                        size_t length);
EXM_MUST_USE exm_status exm_poly_export(void *data, const exm_layout *layout, size_t length,
                                        const exm_poly *p);

EXM_MUST_USE exm_status exm_poly_add(exm_poly *c, const exm_poly *a, const exm_poly *b);
EXM_MUST_USE exm_status exm_poly_sub(exm_poly *c, const exm_poly *a, const exm_poly *b);
EXM_MUST_USE exm_status exm_poly_neg(exm_poly *c, const exm_poly *a);
EXM_MUST_USE exm_status exm_poly_mul(exm_poly *c, const exm_poly *a, const exm_poly *b);

/* a = q b + r. In R[x], r has a lower degree than b, whose leading coefficient must be a unit. In
 * R[x]/(f), b itself must be a unit, and r is 0. Any other divisor is EXM_UNDEFINED, and the
 * message names the first. q and r are different batches; one of them may be NULL. */
EXM_MUST_USE exm_status exm_poly_divrem(exm_poly *q, exm_poly *r, const exm_poly *a,
                                        const exm_poly *b);

/* ---- Reading and writing --------------------------------------------------------------------- */

/* Formats go by name, such as "flint", "pari", "mtx" and "exm"; the manual lists them. This gives
 * the index-th name, or NULL past the last. Names last for good; their order may change. */
const char *exm_format_name(size_t index);

/* The format that a file name's extension stands for, or NULL if there is none. In "a.mtx.gz" that
 * is "mtx". */
const char *exm_format_of_path(const char *path);

/* The compression that the last extension stands for: "gzip", "xz", "bzip2", "zstd" or NULL. */
const char *exm_compression_of_path(const char *path);

/* Sets *stream to a new stream, which compresses into `file` whatever is written to it. fclose ends
 * the data and flushes `file`, which stays open. A compression whose library this build lacks is
 * EXM_UNSUPPORTED. Reading needs no such call: exm_mat_read knows compressed bytes. */
EXM_MUST_USE exm_status exm_compress(FILE **stream, FILE *file, const char *compression);

/* Whether the format has a place for the ring, as "pari" has and "csv" has not. */
int exm_format_keeps_ring(const char *format);

/* What exm_mat_read found out, beside the matrix. */
typedef struct exm_read_info exm_read_info;

/* Makes a new matrix from the rest of `file`, which must hold one matrix and nothing after it.
 * Each of these may be NULL:
 *   info    receives an object for the caller to free.
 *   name    stands before the line and column in messages. Its extension decides between two
 *           formats that the content fits equally well.
 *   format  is otherwise detected from the content.
 *   ring    is otherwise the one that the file states, or else the smallest that holds its entries.
 *           If the file states a modulus n or f, that of `ring` must divide it. The variable of a
 *           text file takes the letter of `ring`, with a note.
 * A malformed or ambiguous file is EXM_PARSE_ERROR. One whose format or entries are known, but not
 * to be had in this release, is EXM_UNSUPPORTED. Failure sets *m and *info to NULL. */
EXM_MUST_USE exm_status exm_mat_read(exm_mat **m, exm_read_info **info, exm_ctx *ctx, FILE *file,
                                     const char *name, const char *format, const exm_ring *ring);

enum {
    /* A table has a header, which is skipped even if it could be a row, as 0,1,2 or x,x could.
     * Files of other formats are read as without this flag. */
    EXM_READ_HEADER = 1,

    /* A modulus that the file states is no obstacle: the matrix is read over the file's own ring,
     * and then taken to `ring`, which must be exact, as by exm_mat_change_ring. */
    EXM_READ_LIFT = 2,

    /* Over GF(p^k) with k > 1, an integer outside -p..p-1 is refused, unless one of these says what
     * integers mean: the elements that exm_mat_import_digits takes them for, or residues mod p. */
    EXM_READ_DIGITS = 4,
    EXM_READ_INTEGERS = 8
};

/* The same, with 0 or a sum of those flags. */
EXM_MUST_USE exm_status exm_mat_read_with(exm_mat **m, exm_read_info **info, exm_ctx *ctx,
                                          FILE *file, const char *name, const char *format,
                                          const exm_ring *ring, unsigned flags);

/* As exm_mat_change_ring, but with the integers of a matrix over Z or Z[x] taken as those of a file
 * are. Only the last two flags matter. */
EXM_MUST_USE exm_status exm_mat_read_as(exm_mat *c, const exm_mat *a, const exm_ring *ring,
                                        unsigned flags);

/* The name of the format that was read, as exm_format_name gives it. */
const char *exm_read_info_format(const exm_read_info *info);

/* Whether the file stated its ring. Most do not: a printed matrix mod 7 looks like one over Z. */
int exm_read_info_states_ring(const exm_read_info *info);

/* The letter of the file's own variable, or NULL if it has none. Valid as long as `info`. */
const char *exm_read_info_variable(const exm_read_info *info);

/* The index-th thing that the file's owner should be told, such as that a header was skipped, in
 * one sentence; NULL past the last. Valid as long as `info`. */
const char *exm_read_info_note(const exm_read_info *info, size_t index);

/* NULL is ignored. */
void exm_read_info_free(exm_read_info *info);

/* Writes m and flushes `file`. A format that keeps the ring states it, and any other holds plain
 * residues. For plain residues in any format, use exm_mat_change_ring to Z or Z[x] first. If the
 * format cannot express m, as csv cannot an empty shape, the status is EXM_UNSUPPORTED and nothing
 * is written. */
EXM_MUST_USE exm_status exm_mat_write(FILE *file, const exm_mat *m, const char *format);

/* ---- Matrices on disk ------------------------------------------------------------------------ */

/* A file in the binary form, "exm", which is either read or written, by blocks of any shape. It may
 * be far larger than memory. One that is read may be shared between contexts and threads. */
typedef struct exm_file exm_file;

/* Opens a regular file for reading. `ring` may be NULL, as for exm_mat_read. A file that is cut off
 * or damaged is EXM_PARSE_ERROR, here or when the damaged part is read, and one of a later version
 * is EXM_UNSUPPORTED. Failure sets *file to NULL. */
EXM_MUST_USE exm_status exm_file_open(exm_file **file, const char *path, const exm_ring *ring);

/* Begins a file, under its path with ".partial" added. Whatever is at `path` stays as it is until
 * exm_file_finish, unless it is a device or a pipe. Failure sets *file to NULL. */
EXM_MUST_USE exm_status exm_file_create(exm_file **file, const char *path, const exm_ring *ring,
                                        size_t rows, size_t cols);

/* Discards a file that was begun and not finished. NULL is ignored. */
void exm_file_free(exm_file *file);

size_t exm_file_rows(const exm_file *file);
size_t exm_file_cols(const exm_file *file);

/* The ring of its blocks. Valid as long as the file. */
const exm_ring *exm_file_ring(const exm_file *file);

/* As exm_mat_get_block and exm_mat_set_block. Blocks may be written in any order, but each entry
 * only once. After a failed write, the file may be good for nothing but to be freed. */
EXM_MUST_USE exm_status exm_file_read_block(exm_mat *block, const exm_file *file, size_t row,
                                            size_t col, size_t rows, size_t cols);
EXM_MUST_USE exm_status exm_file_write_block(exm_file *file, size_t row, size_t col,
                                             const exm_mat *block);

/* Waits until the file is on the disk, and puts it at its path. If an entry was not written, or was
 * written twice, it is EXM_BAD_ARGUMENT. */
EXM_MUST_USE exm_status exm_file_finish(exm_file *file);

/* The next three work block by block, within the context's memory cap. Their files have one ring,
 * so open a file over Z with the ring Q to use it with one over Q. Over Q[x], its quotients and
 * GF(p^k)[x], these and exm_file_create are EXM_UNSUPPORTED: use exm_mat_read and exm_mat_write. */

/* Writes every entry of a file that was just begun, as exm_mat_random would fill the matrix. */
EXM_MUST_USE exm_status exm_file_random(exm_file *file, exm_ctx *ctx, size_t bits, size_t length,
                                        uint64_t seed);

/* Makes and finishes a file of A B at `path`, which may be that of A or B. If a call fails or is
 * killed, its finished blocks stay in the partial file, and the next call with the same path and
 * the same inputs goes on from them. *resumed is set to the share of the product that was found so,
 * from 0 to 1; `resumed` may be NULL. */
EXM_MUST_USE exm_status exm_file_mul(const char *path, double *resumed, exm_ctx *ctx,
                                     const exm_file *a, const exm_file *b);

/* As exm_mat_verify. */
EXM_MUST_USE exm_status exm_file_verify(int *equal, exm_ctx *ctx, const exm_file *a,
                                        const exm_file *b, const exm_file *c);

#ifdef __cplusplus
}
#endif

#endif
