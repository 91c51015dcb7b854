/* The inner loops are compiled once for each set of vector instructions, and chosen at run time. */
#pragma once

typedef enum
{
  ULP_SIMD_BASELINE,
  ULP_SIMD_AVX2,
  ULP_SIMD_AVX512,
  ULP_N_SIMD_LEVELS
} UlpSimdLevel;

extern const char *const ulp_simd_names[ULP_N_SIMD_LEVELS];

/* The best that this processor has, or a lower one that ULPSCOPE_SIMD names. */
UlpSimdLevel ulp_simd_get_level (void);

/* In a file that is compiled for each level: @name with that level's ending. */
#define ULP_SIMD_NAME(name) G_PASTE (name##_, ULP_SIMD_ENDING)

/* The constant @name of each level, and the one to use. */
#define ULP_SIMD_DECLARE(Type, name) extern const Type name##_baseline, name##_avx2, name##_avx512
#define ULP_SIMD_CHOOSE(name)                                                                      \
  (ulp_simd_get_level () == ULP_SIMD_AVX512 ? &name##_avx512                                       \
   : ulp_simd_get_level () == ULP_SIMD_AVX2 ? &name##_avx2                                         \
                                            : &name##_baseline)
