/* Which kernels this processor and its operating system can run. */
#include <stdlib.h>
#include <string.h>

#include "cpu/cpu.h"

#ifdef HAVE_AVX2
static const xm_cpu_kernels *find_avx2(void)
{
    bool present = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    return present ? &xm_avx2_kernels : NULL;
}
#else
#define find_avx2 NULL
#endif

#ifdef HAVE_AVX512
static const xm_cpu_kernels *find_avx512vnni(void)
{
    bool present = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                   __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni");
    return present ? &xm_avx512vnni_kernels : NULL;
}
#else
#define find_avx512vnni NULL
#endif

#ifdef HAVE_AMX
#include <cpuid.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Linux lets a process use the tile registers only on request, and may refuse. */
static const xm_cpu_kernels *find_amx(void)
{
    enum { AMX_TILE_AND_INT8 = 3 << 24, REQUEST_PERMISSION = 0x1023, TILE_DATA = 18 };
    unsigned eax, ebx, ecx, edx;
    bool present = find_avx512vnni() && __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) &&
                   (edx & AMX_TILE_AND_INT8) == AMX_TILE_AND_INT8;
    bool granted = present && syscall(SYS_arch_prctl, REQUEST_PERMISSION, TILE_DATA) == 0;
    return granted ? &xm_amx_kernels : NULL;
}
#else
#define find_amx NULL
#endif

#ifdef HAVE_NEON
#include <sys/auxv.h>

static const xm_cpu_kernels *find_neon(void)
{
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? &xm_neon_kernels : NULL;
}
#else
#define find_neon NULL
#endif

static const xm_cpu_kernels *find_generic(void)
{
    return &xm_generic_kernels;
}

/* Slowest first. A cap allows the named kernels and those before them. */
static const struct {
    const char *name;
    const xm_cpu_kernels *(*find)(void); /* NULL if they were not built */
} instruction_sets[] = {
    {"generic", find_generic},       {"neon", find_neon}, {"avx2", find_avx2},
    {"avx512vnni", find_avx512vnni}, {"amx", find_amx},
};

enum { INSTRUCTION_SETS = sizeof instruction_sets / sizeof *instruction_sets };

static const xm_cpu_kernels *usable(size_t index)
{
    return instruction_sets[index].find ? instruction_sets[index].find() : NULL;
}

exm_status xm_cpu_choose_kernels(const xm_cpu_kernels **kernels)
{
    const char *cap = getenv("EXACTMAT_ISA");
    size_t allowed = INSTRUCTION_SETS;
    while (cap && *cap && allowed > 0 && strcmp(cap, instruction_sets[allowed - 1].name) != 0)
        allowed--;
    if (allowed == 0)
        return xm_fail(EXM_BAD_ARGUMENT,
                       "EXACTMAT_ISA is \"%.40s\", not generic, neon, avx2, avx512vnni or amx",
                       cap);
    for (*kernels = NULL; !*kernels;)
        *kernels = usable(--allowed);
    return EXM_OK;
}

void xm_cpu_list_kernels(char *text, size_t size)
{
    size_t length = 0;
    for (size_t i = 0; i < INSTRUCTION_SETS && length < size; i++)
        if (usable(i))
            length += (size_t)snprintf(text + length, size - length, "%s%s", i ? " " : "",
                                       instruction_sets[i].name);
}
