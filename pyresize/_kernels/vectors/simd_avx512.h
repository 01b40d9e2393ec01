/* AVX-512 with VBMI and VNNI: Ice Lake, Zen 4 and later. */
#include <immintrin.h>
#include "simd_common.h"

enum { VECTOR_BYTES = 64, SEGMENT_BYTES = 64, WINDOW_BYTES = 64, GROUP = 4, LIMB_BITS = 8 };
typedef __m512i vec;
#define F(v) _mm512_castsi512_ps(v)
#define D(v) _mm512_castsi512_pd(v)
#define VF(v) _mm512_castps_si512(v)
#define VD(v) _mm512_castpd_si512(v)
#define LANE(p) _mm_loadu_si128((const __m128i *)(p))
#define PUT_LANE(p, v, i) _mm_storeu_si128((__m128i *)(p), _mm512_extracti32x4_epi32(v, i))

OP vec v_set32(int32_t x) { return _mm512_set1_epi32(x); }
OP vec v_set_f32(float x) { return VF(_mm512_set1_ps(x)); }
OP vec v_set_f64(double x) { return VD(_mm512_set1_pd(x)); }
OP vec v_load(const char *p) { return _mm512_loadu_si512(p); }
OP void v_store(char *p, vec v) { _mm512_storeu_si512(p, v); }
OP vec v_load_part(const char *p, ptrdiff_t n) { return _mm512_maskz_loadu_epi8((1ULL << n) - 1, p); }
OP void v_store_part(char *p, vec v, ptrdiff_t n) { _mm512_mask_storeu_epi8(p, (1ULL << n) - 1, v); }
OP vec v_load_lanes(char **r, int s, ptrdiff_t at) { return _mm512_mask_broadcast_i32x4(_mm512_mask_broadcast_i32x4(_mm512_mask_broadcast_i32x4(_mm512_castsi128_si512(LANE(r[0] + at)), 0xf0, LANE(r[s] + at)), 0xf00, LANE(r[2 * s] + at)), 0xf000, LANE(r[3 * s] + at)); }
OP void v_store_lanes(char **r, int s, ptrdiff_t at, vec v) { PUT_LANE(r[0] + at, v, 0); PUT_LANE(r[s] + at, v, 1); PUT_LANE(r[2 * s] + at, v, 2); PUT_LANE(r[3 * s] + at, v, 3); }
OP void v_store_quarters(char **r, ptrdiff_t at, vec v) { v_store_lanes(r, 1, at, v); }
OP vec v_load_u8(const char *p) { return _mm512_cvtepu8_epi32(LANE(p)); }
OP vec v_load_u16(const char *p) { return _mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)p)); }
OP void v_store_u8(char *p, vec v) { _mm_storeu_si128((__m128i *)p, _mm512_cvtepi32_epi8(v)); }
OP void v_store_u16(char *p, vec v) { _mm256_storeu_si256((__m256i *)p, _mm512_cvtepi32_epi16(v)); }
OP vec v_load_f32(const char *p) { return VD(_mm512_cvtps_pd(_mm256_loadu_ps((const float *)p))); }
OP void v_store_f32(char *p, vec v) { _mm256_storeu_ps((float *)p, _mm512_cvtpd_ps(D(v))); }
OP vec v_load_f16(const char *p) { return VF(_mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)p))); }
OP void v_store_f16(char *p, vec v) { _mm256_storeu_si256((__m256i *)p, _mm512_cvtps_ph(F(v), 0)); }

OP vec v_window(const char *p, const int32_t *at, vec index) { return _mm512_permutexvar_epi8(index, v_load(p + at[0])); }
OP vec v_merge_window(vec v, const char *p, const int32_t *at, vec index) { return _mm512_mask_permutexvar_epi8(v, _mm512_cmpge_epi8_mask(index, v_set32(0)), index, v_load(p + at[0])); }
OP vec v_shuffle(vec v, vec index) { return _mm512_shuffle_epi8(v, index); }
OP vec v_low8(vec a, vec b) { return _mm512_unpacklo_epi8(a, b); }
OP vec v_high8(vec a, vec b) { return _mm512_unpackhi_epi8(a, b); }
OP vec v_low16(vec a, vec b) { return _mm512_unpacklo_epi16(a, b); }
OP vec v_high16(vec a, vec b) { return _mm512_unpackhi_epi16(a, b); }
OP vec v_low32(vec a, vec b) { return _mm512_unpacklo_epi32(a, b); }
OP vec v_high32(vec a, vec b) { return _mm512_unpackhi_epi32(a, b); }
OP vec v_low64(vec a, vec b) { return _mm512_unpacklo_epi64(a, b); }
OP vec v_high64(vec a, vec b) { return _mm512_unpackhi_epi64(a, b); }
OP vec v_pack_i16(vec a, vec b) { return _mm512_packs_epi32(a, b); }
OP vec v_pack_u8(vec a, vec b) { return _mm512_packus_epi16(a, b); }
OP vec v_order_packed(vec v) { return _mm512_permutexvar_epi32(_mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), v); }

#if defined(__GNUC__) && !defined(__clang__) /* with the intrinsic, GCC copies each sum twice and loads the taps again */
OP vec v_dot(vec sum, vec taps, vec limbs) { __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(taps), "v"(limbs)); return sum; }
OP vec v_load_once(const char *p) { vec v = v_load(p); __asm__("" : "+v"(v)); return v; }
#else
#define v_load_once v_load
OP vec v_dot(vec sum, vec taps, vec limbs) { return _mm512_dpbusd_epi32(sum, taps, limbs); }
#endif
OP vec v_dot16(vec sum, vec taps, vec limbs) { return _mm512_add_epi16(sum, _mm512_maddubs_epi16(taps, limbs)); }
OP vec v_and(vec a, vec b) { return _mm512_and_si512(a, b); }
OP vec v_add8(vec a, vec b) { return _mm512_add_epi8(a, b); }
OP vec v_add16(vec a, vec b) { return _mm512_add_epi16(a, b); }
OP vec v_add32(vec a, vec b) { return _mm512_add_epi32(a, b); }
OP vec v_mul32(vec a, vec b) { return _mm512_mullo_epi32(a, b); }
OP vec v_mulhi16(vec a, vec b) { return _mm512_mulhi_epi16(a, b); }
OP vec v_scale16(vec a, vec b) { return _mm512_mulhrs_epi16(a, b); }
OP vec v_shr16(vec v, int n) { return _mm512_srli_epi16(v, n); }
OP vec v_shl32(vec v, int n) { return _mm512_slli_epi32(v, n); }
OP vec v_sra32(vec v, int n) { return _mm512_srav_epi32(v, v_set32(n)); }

OP vec v_to_f32(vec v) { return VF(_mm512_cvtepi32_ps(v)); }
OP vec v_round(vec v) { return _mm512_cvtps_epi32(F(v)); }
OP vec v_truncate(vec v) { return _mm512_cvttps_epi32(F(v)); }
OP vec v_numbers(vec v, vec other) { return _mm512_mask_mov_epi32(other, _mm512_cmp_ps_mask(F(v), F(v), _CMP_ORD_Q), v); }
OP vec v_clamp(vec v, vec least, vec most) { return VF(_mm512_min_ps(_mm512_max_ps(F(v), F(least)), F(most))); }
OP vec v_clamp_f64(vec v, vec least, vec most) { return VD(_mm512_min_pd(_mm512_max_pd(_mm512_maskz_mov_pd(_mm512_cmp_pd_mask(D(v), D(v), _CMP_ORD_Q), D(v)), D(least)), D(most))); }
OP vec v_whole_f64(vec v) { return VD(_mm512_roundscale_pd(D(v), _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC)); }
OP vec v_low_halves(vec a, vec b) { return _mm512_permutex2var_epi32(a, _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30), b); }
OP vec v_add_f32(vec a, vec b) { return VF(_mm512_add_ps(F(a), F(b))); }
OP vec v_add_f64(vec a, vec b) { return VD(_mm512_add_pd(D(a), D(b))); }
OP vec v_mul_f32(vec a, vec b) { return VF(_mm512_mul_ps(F(a), F(b))); }
OP vec v_mul_f64(vec a, vec b) { return VD(_mm512_mul_pd(D(a), D(b))); }
OP vec v_weigh_f32(vec x, vec w) { return VF(_mm512_mask_mul_ps(F(w), _mm512_cmp_ps_mask(F(w), F(v_set32(0)), _CMP_NEQ_UQ), F(x), F(w))); }
OP vec v_weigh_f64(vec x, vec w) { return VD(_mm512_mask_mul_pd(D(w), _mm512_cmp_pd_mask(D(w), D(v_set32(0)), _CMP_NEQ_UQ), D(x), D(w))); }
OP vec v_div_f32(vec a, vec b) { return VF(_mm512_div_ps(F(a), F(b))); }
OP vec v_div_known(vec a, vec b, vec r) { __m512 q = _mm512_mul_ps(F(a), F(r)); return VF(_mm512_fmadd_ps(_mm512_fnmadd_ps(q, F(b), F(a)), F(r), q)); }
