/* AVX2 with FMA and F16C: Haswell, Zen and later. */
#include <immintrin.h>
#include "simd_common.h"

enum { VECTOR_BYTES = 32, SEGMENT_BYTES = 16, WINDOW_BYTES = 16, GROUP = 2, LIMB_BITS = 16, HAS_VECTORS = 1 };
typedef __m256i vec;
#define F(v) _mm256_castsi256_ps(v)
#define D(v) _mm256_castsi256_pd(v)
#define VF(v) _mm256_castps_si256(v)
#define VD(v) _mm256_castpd_si256(v)
#define LANE(p) _mm_loadu_si128((const __m128i *)(p))
#define LANES_AT(p, q) _mm256_inserti128_si256(_mm256_castsi128_si256(LANE(p)), LANE(q), 1)
#define PUT_HALVES(p, q, lane) _mm_storel_epi64((__m128i *)(p), lane); _mm_storeh_pi((__m64 *)(q), _mm_castsi128_ps(lane))

OP vec v_set32(int32_t x) { return _mm256_set1_epi32(x); }
OP vec v_set_f32(float x) { return VF(_mm256_set1_ps(x)); }
OP vec v_set_f64(double x) { return VD(_mm256_set1_pd(x)); }
OP vec v_load(const char *p) { return _mm256_loadu_si256((const vec *)p); }
#define v_load_once v_load
OP void v_store(char *p, vec v) { _mm256_storeu_si256((vec *)p, v); }
PARTS_THROUGH_MEMORY
OP vec v_load_lanes(char **r, int s, ptrdiff_t at) { return LANES_AT(r[0] + at, r[s] + at); }
OP void v_store_lanes(char **r, int s, ptrdiff_t at, vec v) { _mm_storeu_si128((__m128i *)(r[0] + at), _mm256_castsi256_si128(v)); _mm_storeu_si128((__m128i *)(r[s] + at), _mm256_extracti128_si256(v, 1)); }
OP void v_store_quarters(char **r, ptrdiff_t at, vec v) { PUT_HALVES(r[0] + at, r[1] + at, _mm256_castsi256_si128(v)); PUT_HALVES(r[2] + at, r[3] + at, _mm256_extracti128_si256(v, 1)); }
OP vec v_load_u8(const char *p) { return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)p)); }
OP vec v_load_i8(const char *p) { return _mm256_cvtepi8_epi32(_mm_loadl_epi64((const __m128i *)p)); }
OP vec v_load_i16(const char *p) { return _mm256_cvtepi16_epi32(LANE(p)); }
OP vec v_load_u16(const char *p) { return _mm256_cvtepu16_epi32(LANE(p)); }
OP __m128i packed_words(vec v) { return _mm_packus_epi32(_mm256_castsi256_si128(v), _mm256_extracti128_si256(v, 1)); }
OP void v_store_u8(char *p, vec v) { _mm_storel_epi64((__m128i *)p, _mm_packus_epi16(packed_words(v), packed_words(v))); }
OP void v_store_u16(char *p, vec v) { _mm_storeu_si128((__m128i *)p, packed_words(v)); }
OP vec v_load_f32(const char *p) { return VD(_mm256_cvtps_pd(_mm_castsi128_ps(LANE(p)))); }
OP void v_store_f32(char *p, vec v) { _mm_storeu_si128((__m128i *)p, _mm_castps_si128(_mm256_cvtpd_ps(D(v)))); }
OP vec v_load_f16(const char *p) { return VF(_mm256_cvtph_ps(LANE(p))); }
OP void v_store_f16(char *p, vec v) { _mm_storeu_si128((__m128i *)p, _mm256_cvtps_ph(F(v), 0)); }

OP vec v_window(const char *p, const int32_t *at, vec index) { return _mm256_shuffle_epi8(LANES_AT(p + at[0], p + at[1]), index); }
OP vec v_merge_window(vec v, const char *p, const int32_t *at, vec index) { return _mm256_or_si256(v, v_window(p, at, index)); }
#define v_byte_window v_window
OP vec v_shuffle(vec v, vec index) { return _mm256_shuffle_epi8(v, index); }
OP vec v_low8(vec a, vec b) { return _mm256_unpacklo_epi8(a, b); }
OP vec v_high8(vec a, vec b) { return _mm256_unpackhi_epi8(a, b); }
OP vec v_low16(vec a, vec b) { return _mm256_unpacklo_epi16(a, b); }
OP vec v_high16(vec a, vec b) { return _mm256_unpackhi_epi16(a, b); }
OP vec v_low32(vec a, vec b) { return _mm256_unpacklo_epi32(a, b); }
OP vec v_high32(vec a, vec b) { return _mm256_unpackhi_epi32(a, b); }
OP vec v_low64(vec a, vec b) { return _mm256_unpacklo_epi64(a, b); }
OP vec v_high64(vec a, vec b) { return _mm256_unpackhi_epi64(a, b); }
OP vec v_even_lanes(vec a, vec b) { return _mm256_permute2x128_si256(a, b, 0x20); }
OP vec v_odd_lanes(vec a, vec b) { return _mm256_permute2x128_si256(a, b, 0x31); }
OP vec v_pack_i16(vec a, vec b) { return _mm256_packs_epi32(a, b); }
OP vec v_pack_u16(vec a, vec b) { return _mm256_packus_epi32(a, b); }
OP vec v_pack_u8(vec a, vec b) { return _mm256_packus_epi16(a, b); }
OP vec v_order_packed(vec v) { return _mm256_permutevar8x32_epi32(v, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)); }
OP vec v_order_halves(vec v) { return _mm256_permute4x64_epi64(v, 0xd8); }

#if defined(__GNUC__) && !defined(__clang__) /* GCC would do all the products first, and run out of registers */
OP vec in_order(vec v) { __asm__("" : "+x"(v)); return v; }
#else
#define in_order
#endif
OP vec v_dot(vec sum, vec taps, vec limbs) { return in_order(_mm256_add_epi32(sum, _mm256_madd_epi16(taps, limbs))); }
OP vec v_dot16(vec sum, vec taps, vec limbs) { return in_order(_mm256_add_epi16(sum, _mm256_maddubs_epi16(taps, limbs))); }
OP vec v_and(vec a, vec b) { return _mm256_and_si256(a, b); }
OP vec v_add8(vec a, vec b) { return _mm256_add_epi8(a, b); }
OP vec v_add16(vec a, vec b) { return _mm256_add_epi16(a, b); }
OP vec v_add32(vec a, vec b) { return _mm256_add_epi32(a, b); }
OP vec v_mul32(vec a, vec b) { return _mm256_mullo_epi32(a, b); }
OP vec v_mulhi16(vec a, vec b) { return _mm256_mulhi_epi16(a, b); }
OP vec v_scale16(vec a, vec b) { return _mm256_mulhrs_epi16(a, b); }
OP vec v_shr16(vec v, int n) { return _mm256_srli_epi16(v, n); }
OP vec v_shl32(vec v, int n) { return _mm256_slli_epi32(v, n); }
OP vec v_sra32(vec v, int n) { return _mm256_srav_epi32(v, v_set32(n)); }

OP vec v_to_f32(vec v) { return VF(_mm256_cvtepi32_ps(v)); }
OP vec v_round(vec v) { return _mm256_cvtps_epi32(F(v)); }
OP vec v_truncate(vec v) { return _mm256_cvttps_epi32(F(v)); }
OP vec v_numbers(vec v, vec other) { return VF(_mm256_blendv_ps(F(other), F(v), _mm256_cmp_ps(F(v), F(v), _CMP_ORD_Q))); }
OP vec v_clamp(vec v, vec least, vec most) { return VF(_mm256_min_ps(_mm256_max_ps(F(v), F(least)), F(most))); }
OP vec v_clamp_f64(vec v, vec least, vec most) { return VD(_mm256_min_pd(_mm256_max_pd(_mm256_and_pd(D(v), _mm256_cmp_pd(D(v), D(v), _CMP_ORD_Q)), D(least)), D(most))); }
OP vec v_whole_f64(vec v) { return VD(_mm256_round_pd(D(v), _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC)); }
OP vec v_low_halves(vec a, vec b) { return _mm256_permute4x64_epi64(VF(_mm256_shuffle_ps(F(a), F(b), 0x88)), 0xd8); }
OP vec v_add_f32(vec a, vec b) { return VF(_mm256_add_ps(F(a), F(b))); }
OP vec v_add_f64(vec a, vec b) { return VD(_mm256_add_pd(D(a), D(b))); }
OP vec v_mul_f32(vec a, vec b) { return VF(_mm256_mul_ps(F(a), F(b))); }
OP vec v_mul_f64(vec a, vec b) { return VD(_mm256_mul_pd(D(a), D(b))); }
OP vec v_weigh_f32(vec x, vec w) { return v_mul_f32(v_and(x, VF(_mm256_cmp_ps(F(w), F(v_set32(0)), _CMP_NEQ_UQ))), w); }
OP vec v_weigh_f64(vec x, vec w) { return v_mul_f64(v_and(x, VD(_mm256_cmp_pd(D(w), D(v_set32(0)), _CMP_NEQ_UQ))), w); }
OP vec v_unless(vec mask, vec v) { return _mm256_andnot_si256(mask, v); }
OP vec v_equal_f32(vec a, vec b) { return VF(_mm256_cmp_ps(F(a), F(b), _CMP_EQ_OQ)); }
OP vec v_equal_f64(vec a, vec b) { return VD(_mm256_cmp_pd(D(a), D(b), _CMP_EQ_OQ)); }
OP vec v_tops_f32(vec a, vec b) { return _mm256_or_si256(VF(_mm256_cmp_ps(F(a), F(b), _CMP_GE_OQ)), VF(_mm256_cmp_ps(F(a), F(a), _CMP_UNORD_Q))); }
OP vec v_tops_f64(vec a, vec b) { return _mm256_or_si256(VD(_mm256_cmp_pd(D(a), D(b), _CMP_GE_OQ)), VD(_mm256_cmp_pd(D(a), D(a), _CMP_UNORD_Q))); }
OP float v_largest_f32(vec v) { __m128 m = _mm_max_ps(_mm256_castps256_ps128(F(v)), _mm256_extractf128_ps(F(v), 1)); m = _mm_max_ps(m, _mm_movehl_ps(m, m)); return _mm_cvtss_f32(_mm_max_ss(m, _mm_movehdup_ps(m))); }
OP vec v_div_f32(vec a, vec b) { return VF(_mm256_div_ps(F(a), F(b))); }
OP vec v_div_f64(vec a, vec b) { return VD(_mm256_div_pd(D(a), D(b))); }
OP vec v_div_known(vec a, vec b, vec r) { __m256 q = _mm256_mul_ps(F(a), F(r)); return VF(_mm256_fmadd_ps(_mm256_fnmadd_ps(q, F(b), F(a)), F(r), q)); }

/* Broadcasts and blends: most CPUs' gather instructions are slower. */
#define AT32(i) v_set32(*(const any_i32 *)(p + at[i]))
#define AT64(i) _mm256_set1_epi64x((long long)*(const any_u64 *)(p + at[i]))
#define BLEND _mm256_blend_epi32
OP vec v_gather32(const char *p, const int32_t *at) { return BLEND(BLEND(BLEND(AT32(0), AT32(1), 2), BLEND(AT32(2), AT32(3), 8), 12), BLEND(BLEND(AT32(4), AT32(5), 32), BLEND(AT32(6), AT32(7), 128), 192), 240); }
OP vec v_gather64(const char *p, const int32_t *at) { return BLEND(BLEND(AT64(0), AT64(1), 12), BLEND(AT64(4), AT64(5), 192), 240); }
GATHERS_IN_TURN
OP vec v_gather128(const char *p, const int32_t *at) { return LANES_AT(p + at[0], p + at[4]); }
OP void v_store_triples(char *p, vec v) { v = _mm256_permutevar8x32_epi32(v_shuffle(v, _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0))), _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0)); _mm_storeu_si128((__m128i *)p, _mm256_castsi256_si128(v)); _mm_storel_epi64((__m128i *)(p + 16), _mm256_extracti128_si256(v, 1)); }
#define MOVED(v, ...) _mm256_permutevar8x32_epi32(v, _mm256_setr_epi32(__VA_ARGS__))
OP void v_store_woven(char *p, vec a, vec b, vec c) { a = MOVED(a, 0, 3, 6, 1, 4, 7, 2, 5); b = MOVED(b, 5, 0, 3, 6, 1, 4, 7, 2); c = MOVED(c, 2, 5, 0, 3, 6, 1, 4, 7); v_store(p, BLEND(BLEND(a, b, 0x92), c, 0x24)); v_store(p + 32, BLEND(BLEND(a, b, 0x24), c, 0x49)); v_store(p + 64, BLEND(BLEND(a, b, 0x49), c, 0x92)); }
OP vec v_even32(vec a, vec b) { return VF(_mm256_shuffle_ps(F(a), F(b), 0x88)); }
OP vec v_odd32(vec a, vec b) { return VF(_mm256_shuffle_ps(F(a), F(b), 0xdd)); }
OP vec v_or(vec a, vec b) { return _mm256_or_si256(a, b); }
OP vec v_sub32(vec a, vec b) { return _mm256_sub_epi32(a, b); }
OP vec v_min32(vec a, vec b) { return _mm256_min_epi32(a, b); }
OP vec v_max32(vec a, vec b) { return _mm256_max_epi32(a, b); }
OP vec v_shr_each(vec v, vec n) { return _mm256_srlv_epi32(v, n); }
OP vec v_select(vec test, vec a, vec b) { return VF(_mm256_blendv_ps(F(b), F(a), F(test))); }
OP int v_signs(vec v) { return _mm256_movemask_ps(F(v)); }
OP vec v_sub_f32(vec a, vec b) { return VF(_mm256_sub_ps(F(a), F(b))); }
OP vec v_sub_f64(vec a, vec b) { return VD(_mm256_sub_pd(D(a), D(b))); }
OP vec v_fma_f32(vec a, vec b, vec c) { return VF(_mm256_fmadd_ps(F(a), F(b), F(c))); }
OP vec v_fma_f64(vec a, vec b, vec c) { return VD(_mm256_fmadd_pd(D(a), D(b), D(c))); }
OP vec v_floor_f32(vec v) { return VF(_mm256_floor_ps(F(v))); }
OP vec v_floor_f64(vec v) { return VD(_mm256_floor_pd(D(v))); }
OP vec v_beyond_f32(vec v, vec least, vec most) { return v_or(VF(_mm256_cmp_ps(F(v), F(least), _CMP_NGE_UQ)), VF(_mm256_cmp_ps(F(v), F(most), _CMP_GT_OQ))); }
OP vec v_beyond_f64(vec v, vec least, vec most) { return v_or(VD(_mm256_cmp_pd(D(v), D(least), _CMP_NGE_UQ)), VD(_mm256_cmp_pd(D(v), D(most), _CMP_GT_OQ))); }
#define v_index_f32 v_round
OP vec v_index_f64(vec a, vec b) { return _mm256_inserti128_si256(_mm256_castsi128_si256(_mm256_cvttpd_epi32(D(a))), _mm256_cvttpd_epi32(D(b)), 1); }
OP vec v_widen_low(vec v) { return VD(_mm256_cvtps_pd(_mm256_castps256_ps128(F(v)))); }
OP vec v_widen_high(vec v) { return VD(_mm256_cvtps_pd(_mm256_extractf128_ps(F(v), 1))); }
OP vec v_narrow(vec a, vec b) { return VF(_mm256_insertf128_ps(_mm256_castps128_ps256(_mm256_cvtpd_ps(D(a))), _mm256_cvtpd_ps(D(b)), 1)); }
