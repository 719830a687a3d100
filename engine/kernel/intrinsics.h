/* All of the kernel's C. Each function has a twin in intrinsics.py, which documents it. */
#include <time.h>

static inline int popcount(unsigned long long bits) { return __builtin_popcountll(bits); }
static inline int lowest_square(unsigned long long bits) { return __builtin_ctzll(bits); }
static inline int highest_square(unsigned long long bits) { return 63 - __builtin_clzll(bits); }
static inline int divide(int dividend, int divisor) { return dividend / divisor; }
static inline void prefetch(unsigned long long *words) { __builtin_prefetch(words); }
static inline void prefetch_i16(short *entry) { __builtin_prefetch(entry); }

static inline unsigned long long gather_line(
    unsigned long long occupied, unsigned long long line, unsigned long long multiplier
) {
#if defined(__BMI2__) && !defined(SLOW_PEXT)
    return __builtin_ia32_pext_di(occupied, line);
#else
    return (occupied & line) * multiplier >> 58;
#endif
}

static inline long long read_shared(long long *word) {
    return __atomic_load_n(word, __ATOMIC_RELAXED);
}

static inline long long now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static inline int has_slow_pext(void) {
#ifdef __x86_64__
    return __builtin_cpu_is("amdfam15h") || __builtin_cpu_is("amdfam17h");
#else
    return 0;
#endif
}

static inline int has_slow_avx512(void) {
#ifdef __x86_64__
    return !__builtin_cpu_supports("avx512vbmi2");
#else
    return 0;
#endif
}

static inline int x86_level(void) {
#ifdef __x86_64__
#define HAS __builtin_cpu_supports
    if (!(HAS("avx2") && HAS("bmi") && HAS("bmi2") && HAS("fma"))) return 1;
    return HAS("avx512bw") && HAS("avx512cd") && HAS("avx512dq") && HAS("avx512vl") ? 4 : 3;
#else
    return 0;
#endif
}
