/* All of the kernel's C. Each function has a twin in intrinsics.py, which documents it. */
#include <string.h>
#include <time.h>
#if defined(__SSE2__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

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

static inline void add_narrow(short *target, short *source, signed char *narrow, short sign) {
#if defined(__AVX512BW__)
    __m512i sums = _mm512_loadu_si512(source);
    __m512i wide = _mm512_cvtepi8_epi16(_mm256_loadu_si256((__m256i *)narrow));
    sums = sign > 0 ? _mm512_add_epi16(sums, wide) : _mm512_sub_epi16(sums, wide);
    _mm512_storeu_si512(target, sums);
#elif defined(__AVX2__)
    for (int at = 0; at < 2; at++) {
        __m256i sums = _mm256_loadu_si256((__m256i *)source + at);
        __m256i wide = _mm256_cvtepi8_epi16(_mm_loadu_si128((__m128i *)narrow + at));
        sums = sign > 0 ? _mm256_add_epi16(sums, wide) : _mm256_sub_epi16(sums, wide);
        _mm256_storeu_si256((__m256i *)target + at, sums);
    }
#else
    short sums[32];
    for (int at = 0; at < 32; at++) sums[at] = source[at] + sign * narrow[at];
    memcpy(target, sums, sizeof sums);
#endif
}

static inline unsigned long long nonzero_groups(unsigned char *inputs) {
    unsigned long long groups = 0;
#if defined(__AVX512BW__)
    for (int at = 0; at < 4; at++) {
        __m512i words = _mm512_loadu_si512(inputs + 64 * at);
        groups |= (unsigned long long)_mm512_test_epi32_mask(words, words) << 16 * at;
    }
#elif defined(__AVX2__)
    for (int at = 0; at < 8; at++) {
        __m256i words = _mm256_loadu_si256((__m256i *)inputs + at);
        __m256i is_set = _mm256_cmpgt_epi32(words, _mm256_setzero_si256());
        groups |= (unsigned long long)_mm256_movemask_ps(_mm256_castsi256_ps(is_set)) << 8 * at;
    }
#elif defined(__SSE2__)
    for (int at = 0; at < 16; at++) {
        __m128i is_set = _mm_cmpgt_epi32(_mm_loadu_si128((__m128i *)inputs + at), _mm_setzero_si128());
        groups |= (unsigned long long)_mm_movemask_ps(_mm_castsi128_ps(is_set)) << 4 * at;
    }
#elif defined(__aarch64__)
    for (int at = 0; at < 8; at++) {
        uint16x8_t halves = vpaddq_u16(
            vreinterpretq_u16_u8(vld1q_u8(inputs + 32 * at)),
            vreinterpretq_u16_u8(vld1q_u8(inputs + 32 * at + 16)));
        uint16x8_t bits = vtstq_u16(halves, halves) & (uint16x8_t){1, 2, 4, 8, 16, 32, 64, 128};
        groups |= (unsigned long long)vaddvq_u16(bits) << 8 * at;
    }
#else
    for (int at = 0; at < 256; at++) groups |= (unsigned long long)(inputs[at] != 0) << at / 4;
#endif
    return groups;
}

static inline void add_group(int *sums, unsigned char *inputs, signed char *weights) {
    int group;
    memcpy(&group, inputs, 4);
#if defined(__AVX512BW__)
    __m512i pairs = _mm512_maddubs_epi16(_mm512_set1_epi32(group), _mm512_loadu_si512(weights));
    __m512i fours = _mm512_madd_epi16(pairs, _mm512_set1_epi16(1));
    _mm512_storeu_si512(sums, _mm512_add_epi32(_mm512_loadu_si512(sums), fours));
#elif defined(__AVX2__)
    for (int at = 0; at < 2; at++) {
        __m256i row = _mm256_loadu_si256((__m256i *)weights + at), *sum = (__m256i *)sums + at;
        __m256i pairs = _mm256_maddubs_epi16(_mm256_set1_epi32(group), row);
        __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi16(1));
        _mm256_storeu_si256(sum, _mm256_add_epi32(_mm256_loadu_si256(sum), fours));
    }
#elif defined(__SSE2__)
    __m128i even = _mm_set1_epi32(group & 0xFF00FF), odd = _mm_set1_epi32(group >> 8 & 0xFF00FF);
    for (int at = 0; at < 4; at++) {
        __m128i row = _mm_loadu_si128((__m128i *)weights + at), *sum = (__m128i *)sums + at;
        __m128i fours = _mm_add_epi32(
            _mm_madd_epi16(even, _mm_srai_epi16(_mm_slli_epi16(row, 8), 8)),
            _mm_madd_epi16(odd, _mm_srai_epi16(row, 8)));
        _mm_storeu_si128(sum, _mm_add_epi32(_mm_loadu_si128(sum), fours));
    }
#elif defined(__aarch64__)
    int8x16_t four = vreinterpretq_s8_s32(vdupq_n_s32(group));
    for (int at = 0; at < 4; at++) {
        int8x16_t row = vld1q_s8(weights + 16 * at);
        int16x8_t low = vmull_s8(vget_low_s8(four), vget_low_s8(row));
        int16x8_t pairs = vpaddq_s16(low, vmull_high_s8(four, row));
        vst1q_s32(sums + 4 * at, vpadalq_s16(vld1q_s32(sums + 4 * at), pairs));
    }
#else
    for (int at = 0; at < 64; at++) sums[at / 4] += inputs[at % 4] * weights[at];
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
