/* AVX-512 with VBMI and VNNI: Ice Lake, Zen 4 and later. */
#include <immintrin.h>
#include "simd_common.h"

enum { VECTOR_BYTES = 64, SEGMENT_BYTES = 64, WINDOW_BYTES = 64, GROUP = 4, LIMB_BITS = 8, HAS_VECTORS = 1 };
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
/* volatile, or GCC parks the addresses in vector registers, from which they come more slowly than from memory */
OP void v_store_quarters(char *volatile *r, ptrdiff_t at, vec v) { PUT_LANE(r[0] + at, v, 0); PUT_LANE(r[1] + at, v, 1); PUT_LANE(r[2] + at, v, 2); PUT_LANE(r[3] + at, v, 3); }
OP vec v_load_u8(const char *p) { return _mm512_cvtepu8_epi32(LANE(p)); }
OP vec v_load_i8(const char *p) { return _mm512_cvtepi8_epi32(LANE(p)); }
OP vec v_load_i16(const char *p) { return _mm512_cvtepi16_epi32(_mm256_loadu_si256((const __m256i *)p)); }
OP vec v_load_u16(const char *p) { return _mm512_cvtepu16_epi32(_mm256_loadu_si256((const __m256i *)p)); }
OP void v_store_u8(char *p, vec v) { _mm_storeu_si128((__m128i *)p, _mm512_cvtepi32_epi8(v)); }
OP void v_store_u16(char *p, vec v) { _mm256_storeu_si256((__m256i *)p, _mm512_cvtepi32_epi16(v)); }
OP vec v_load_f32(const char *p) { return VD(_mm512_cvtps_pd(_mm256_loadu_ps((const float *)p))); }
OP void v_store_f32(char *p, vec v) { _mm256_storeu_ps((float *)p, _mm512_cvtpd_ps(D(v))); }
OP vec v_load_f16(const char *p) { return VF(_mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)p))); }
OP void v_store_f16(char *p, vec v) { _mm256_storeu_si256((__m256i *)p, _mm512_cvtps_ph(F(v), 0)); }

OP vec v_window(const char *p, const int32_t *at, vec index) { return _mm512_permutexvar_epi8(index, v_load(p + at[0])); }
OP vec v_merge_window(vec v, const char *p, const int32_t *at, vec index) { return _mm512_mask_permutexvar_epi8(v, _mm512_cmpge_epi8_mask(index, v_set32(0)), index, v_load(p + at[0])); }
OP vec v_byte_window(const char *p, const int32_t *at, vec index) { return _mm512_maskz_permutexvar_epi8(0x1111111111111111, index, v_load(p + at[0])); }
OP vec v_shuffle(vec v, vec index) { return _mm512_shuffle_epi8(v, index); }
OP vec v_low8(vec a, vec b) { return _mm512_unpacklo_epi8(a, b); }
OP vec v_high8(vec a, vec b) { return _mm512_unpackhi_epi8(a, b); }
OP vec v_low16(vec a, vec b) { return _mm512_unpacklo_epi16(a, b); }
OP vec v_high16(vec a, vec b) { return _mm512_unpackhi_epi16(a, b); }
OP vec v_low32(vec a, vec b) { return _mm512_unpacklo_epi32(a, b); }
OP vec v_high32(vec a, vec b) { return _mm512_unpackhi_epi32(a, b); }
OP vec v_low64(vec a, vec b) { return _mm512_unpacklo_epi64(a, b); }
OP vec v_high64(vec a, vec b) { return _mm512_unpackhi_epi64(a, b); }
OP vec v_even_lanes(vec a, vec b) { return _mm512_shuffle_i32x4(a, b, 0x88); }
OP vec v_odd_lanes(vec a, vec b) { return _mm512_shuffle_i32x4(a, b, 0xdd); }
OP vec v_pack_i16(vec a, vec b) { return _mm512_packs_epi32(a, b); }
OP vec v_pack_u16(vec a, vec b) { return _mm512_packus_epi32(a, b); }
OP vec v_pack_u8(vec a, vec b) { return _mm512_packus_epi16(a, b); }
OP vec v_order_packed(vec v) { return _mm512_permutexvar_epi32(_mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15), v); }
OP vec v_order_halves(vec v) { return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), v); }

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
OP vec v_unless(vec mask, vec v) { return _mm512_andnot_si512(mask, v); }
OP vec v_equal_f32(vec a, vec b) { return _mm512_movm_epi32(_mm512_cmp_ps_mask(F(a), F(b), _CMP_EQ_OQ)); }
OP vec v_equal_f64(vec a, vec b) { return _mm512_movm_epi64(_mm512_cmp_pd_mask(D(a), D(b), _CMP_EQ_OQ)); }
OP vec v_tops_f32(vec a, vec b) { return _mm512_movm_epi32(_kor_mask16(_mm512_cmp_ps_mask(F(a), F(b), _CMP_GE_OQ), _mm512_cmp_ps_mask(F(a), F(a), _CMP_UNORD_Q))); }
OP vec v_tops_f64(vec a, vec b) { return _mm512_movm_epi64(_kor_mask8(_mm512_cmp_pd_mask(D(a), D(b), _CMP_GE_OQ), _mm512_cmp_pd_mask(D(a), D(a), _CMP_UNORD_Q))); }
OP float v_largest_f32(vec v) { return _mm512_reduce_max_ps(F(v)); }
OP vec v_div_f32(vec a, vec b) { return VF(_mm512_div_ps(F(a), F(b))); }
OP vec v_div_f64(vec a, vec b) { return VD(_mm512_div_pd(D(a), D(b))); }
OP vec v_div_known(vec a, vec b, vec r) { __m512 q = _mm512_mul_ps(F(a), F(r)); return VF(_mm512_fmadd_ps(_mm512_fnmadd_ps(q, F(b), F(a)), F(r), q)); }

/* Masked broadcasts: most CPUs' gather instructions are slower. */
#if defined(__GNUC__) && !defined(__clang__) /* with the intrinsics, GCC loads and broadcasts in two steps */
OP vec put32(vec v, __mmask16 k, const char *p) { __asm__("vpbroadcastd %1, %0%{%2%}" : "+v"(v) : "m"(*(const any_i32 *)p), "Yk"(k)); return v; }
OP vec put64(vec v, __mmask16 k, const char *p) { __asm__ volatile("vpbroadcastq %1, %0%{%2%}" : "+v"(v) : "m"(*(const any_u64 *)p), "Yk"(k)); return v; }
OP vec put128(vec v, __mmask16 k, const char *p) { __asm__("vbroadcasti32x4 %1, %0%{%2%}" : "+v"(v) : "m"(*(const __m128i_u *)p), "Yk"(k)); return v; }
#else
OP vec put128(vec v, __mmask16 k, const char *p) { return _mm512_mask_broadcast_i32x4(v, k, LANE(p)); }
OP vec put32(vec v, __mmask16 k, const char *p) { return _mm512_mask_set1_epi32(v, k, *(const any_i32 *)p); }
OP vec put64(vec v, __mmask16 k, const char *p) { return _mm512_mask_set1_epi64(v, (__mmask8)k, (long long)*(const any_u64 *)p); }
#endif
OP vec four32(const char *p, const int32_t *at) { return put32(put32(put32(v_set32(*(const any_i32 *)(p + at[0])), 0x2222, p + at[1]), 0x4444, p + at[2]), 0x8888, p + at[3]); }
OP vec v_gather32(const char *p, const int32_t *at) { return _mm512_mask_blend_epi32(0xff00, _mm512_mask_blend_epi32(0xf0f0, four32(p, at), four32(p, at + 4)), _mm512_mask_blend_epi32(0xf0f0, four32(p, at + 8), four32(p, at + 12))); }
OP vec four64(const char *p, const int32_t *at) { return put64(put64(put64(_mm512_set1_epi64((long long)*(const any_u64 *)(p + at[0])), 0x2222, p + at[1]), 0x4444, p + at[4]), 0x8888, p + at[5]); }
OP vec v_gather64(const char *p, const int32_t *at) { return _mm512_mask_blend_epi32(0xff00, four64(p, at), four64(p, at + 8)); }
#define PUT_TWICE(k, i) a = put64(a, k, p + at[i]); b = put64(b, k, q + at[i])
OP void four64_twice(vec *r, const char *p, const char *q, const int32_t *at) { vec a = _mm512_set1_epi64((long long)*(const any_u64 *)(p + at[0])), b = _mm512_set1_epi64((long long)*(const any_u64 *)(q + at[0])); PUT_TWICE(0x2222, 1); PUT_TWICE(0x4444, 4); PUT_TWICE(0x8888, 5); r[0] = a; r[1] = b; }
OP void v_gather64_twice(vec *r, const char *p, const char *q, const int32_t *at) { vec high[2]; four64_twice(r, p, q, at); four64_twice(high, p, q, at + 8); r[0] = _mm512_mask_blend_epi32(0xff00, r[0], high[0]); r[1] = _mm512_mask_blend_epi32(0xff00, r[1], high[1]); }
OP vec v_gather128(const char *p, const int32_t *at) { return put128(put128(put128(_mm512_castsi128_si512(LANE(p + at[0])), 0xf0, p + at[4]), 0xf00, p + at[8]), 0xf000, p + at[12]); }
OP void v_store_triples(char *p, vec v) { v = _mm512_permutexvar_epi8(_mm512_setr_epi32(0x04020100, 0x09080605, 0x0e0d0c0a, 0x14121110, 0x19181615, 0x1e1d1c1a, 0x24222120, 0x29282625, 0x2e2d2c2a, 0x34323130, 0x39383635, 0x3e3d3c3a, 0, 0, 0, 0), v); _mm256_storeu_si256((__m256i *)p, _mm512_castsi512_si256(v)); PUT_LANE(p + 32, v, 2); }
OP vec woven(vec a, vec b, vec c, vec index, __mmask16 from_c) { return _mm512_mask_permutexvar_epi32(_mm512_permutex2var_epi32(a, index, b), from_c, index, c); }
OP void v_store_woven(char *p, vec a, vec b, vec c) { v_store(p, woven(a, b, c, _mm512_setr_epi32(0, 16, 0, 1, 17, 1, 2, 18, 2, 3, 19, 3, 4, 20, 4, 5), 0x4924)); v_store(p + 64, woven(a, b, c, _mm512_setr_epi32(21, 5, 6, 22, 6, 7, 23, 7, 8, 24, 8, 9, 25, 9, 10, 26), 0x2492)); v_store(p + 128, woven(a, b, c, _mm512_setr_epi32(10, 11, 27, 11, 12, 28, 12, 13, 29, 13, 14, 30, 14, 15, 31, 15), 0x9249)); }
OP vec v_even32(vec a, vec b) { return VF(_mm512_shuffle_ps(F(a), F(b), 0x88)); }
OP vec v_odd32(vec a, vec b) { return VF(_mm512_shuffle_ps(F(a), F(b), 0xdd)); }
OP vec v_or(vec a, vec b) { return _mm512_or_si512(a, b); }
OP vec v_sub32(vec a, vec b) { return _mm512_sub_epi32(a, b); }
OP vec v_min32(vec a, vec b) { return _mm512_min_epi32(a, b); }
OP vec v_max32(vec a, vec b) { return _mm512_max_epi32(a, b); }
OP vec v_shr_each(vec v, vec n) { return _mm512_srlv_epi32(v, n); }
OP vec v_select(vec test, vec a, vec b) { return _mm512_mask_blend_epi32(_mm512_movepi32_mask(test), b, a); }
OP int v_signs(vec v) { return _mm512_movepi32_mask(v); }
OP vec v_sub_f32(vec a, vec b) { return VF(_mm512_sub_ps(F(a), F(b))); }
OP vec v_sub_f64(vec a, vec b) { return VD(_mm512_sub_pd(D(a), D(b))); }
OP vec v_fma_f32(vec a, vec b, vec c) { return VF(_mm512_fmadd_ps(F(a), F(b), F(c))); }
OP vec v_fma_f64(vec a, vec b, vec c) { return VD(_mm512_fmadd_pd(D(a), D(b), D(c))); }
OP vec v_floor_f32(vec v) { return VF(_mm512_roundscale_ps(F(v), _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)); }
OP vec v_floor_f64(vec v) { return VD(_mm512_roundscale_pd(D(v), _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC)); }
OP vec v_beyond_f32(vec v, vec least, vec most) { return _mm512_movm_epi32(_mm512_cmp_ps_mask(F(v), F(least), _CMP_NGE_UQ) | _mm512_cmp_ps_mask(F(v), F(most), _CMP_GT_OQ)); }
OP vec v_beyond_f64(vec v, vec least, vec most) { return _mm512_movm_epi64(_mm512_cmp_pd_mask(D(v), D(least), _CMP_NGE_UQ) | _mm512_cmp_pd_mask(D(v), D(most), _CMP_GT_OQ)); }
#define v_index_f32 v_round
OP vec v_index_f64(vec a, vec b) { return _mm512_inserti64x4(_mm512_castsi256_si512(_mm512_cvttpd_epi32(D(a))), _mm512_cvttpd_epi32(D(b)), 1); }
OP vec v_widen_low(vec v) { return VD(_mm512_cvtps_pd(_mm512_castps512_ps256(F(v)))); }
OP vec v_widen_high(vec v) { return VD(_mm512_cvtps_pd(_mm512_extractf32x8_ps(F(v), 1))); }
OP vec v_narrow(vec a, vec b) { return VF(_mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(D(a))), _mm512_cvtpd_ps(D(b)), 1)); }
