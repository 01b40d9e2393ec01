/* NEON with the dot product: Apple M1, Graviton 2, Cortex-A76 and later. */
#include <arm_neon.h>
#include "simd_common.h"

enum { VECTOR_BYTES = 16, SEGMENT_BYTES = 16, WINDOW_BYTES = 32, GROUP = 4, LIMB_BITS = 8, HAS_VECTORS = 1 };
typedef uint8x16_t vec;
#define B(v) vreinterpretq_s8_u8(v)
#define H(v) vreinterpretq_s16_u8(v)
#define I(v) vreinterpretq_s32_u8(v)
#define L(v) vreinterpretq_s64_u8(v)
#define F(v) vreinterpretq_f32_u8(v)
#define D(v) vreinterpretq_f64_u8(v)
#define VH(v) vreinterpretq_u8_s16(v)
#define VI(v) vreinterpretq_u8_s32(v)
#define VL(v) vreinterpretq_u8_s64(v)
#define VF(v) vreinterpretq_u8_f32(v)
#define VD(v) vreinterpretq_u8_f64(v)
#define PUT_QUARTER(r, at, v, i) *(any_i32 *)(r[i] + at) = vgetq_lane_s32(I(v), i)

OP vec v_set32(int32_t x) { return VI(vdupq_n_s32(x)); }
OP vec v_set_f32(float x) { return VF(vdupq_n_f32(x)); }
OP vec v_set_f64(double x) { return VD(vdupq_n_f64(x)); }
OP vec v_load(const char *p) { return vld1q_u8((const uint8_t *)p); }
#define v_load_once v_load
OP void v_store(char *p, vec v) { vst1q_u8((uint8_t *)p, v); }
PARTS_THROUGH_MEMORY
OP vec v_load_lanes(char **r, int s, ptrdiff_t at) { (void)s; return v_load(r[0] + at); }
OP void v_store_lanes(char **r, int s, ptrdiff_t at, vec v) { (void)s; v_store(r[0] + at, v); }
OP void v_store_quarters(char **r, ptrdiff_t at, vec v) { PUT_QUARTER(r, at, v, 0); PUT_QUARTER(r, at, v, 1); PUT_QUARTER(r, at, v, 2); PUT_QUARTER(r, at, v, 3); }
OP vec v_load_u8(const char *p) { return vreinterpretq_u8_u32(vmovl_u16(vget_low_u16(vmovl_u8(vcreate_u8(*(const any_u32 *)p))))); }
OP vec v_load_i8(const char *p) { return vreinterpretq_u8_s32(vmovl_s16(vget_low_s16(vmovl_s8(vcreate_s8(*(const any_u32 *)p))))); }
OP vec v_load_i16(const char *p) { return vreinterpretq_u8_s32(vmovl_s16(vreinterpret_s16_u8(vld1_u8((const uint8_t *)p)))); }
OP vec v_load_u16(const char *p) { return vreinterpretq_u8_u32(vmovl_u16(vreinterpret_u16_u8(vld1_u8((const uint8_t *)p)))); }
OP void v_store_u8(char *p, vec v) { vec words = vuzp1q_u8(v, v); *(any_i32 *)p = vgetq_lane_s32(I(vuzp1q_u8(words, words)), 0); }
OP void v_store_u16(char *p, vec v) { vst1_u8((uint8_t *)p, vreinterpret_u8_s16(vmovn_s32(I(v)))); }
OP vec v_load_f32(const char *p) { return VD(vcvt_f64_f32(vreinterpret_f32_u8(vld1_u8((const uint8_t *)p)))); }
OP void v_store_f32(char *p, vec v) { vst1_u8((uint8_t *)p, vreinterpret_u8_f32(vcvt_f32_f64(D(v)))); }
OP vec v_load_f16(const char *p) { return VF(vcvt_f32_f16(vreinterpret_f16_u8(vld1_u8((const uint8_t *)p)))); }
OP void v_store_f16(char *p, vec v) { vst1_u8((uint8_t *)p, vreinterpret_u8_f16(vcvt_f16_f32(F(v)))); }

OP uint8x16x2_t window_at(const char *p) { uint8x16x2_t w; w.val[0] = v_load(p); w.val[1] = v_load(p + 16); return w; }
OP vec v_window(const char *p, const int32_t *at, vec index) { return vqtbl2q_u8(window_at(p + at[0]), index); }
OP vec v_merge_window(vec v, const char *p, const int32_t *at, vec index) { return vorrq_u8(v, v_window(p, at, index)); }
#define v_byte_window v_window
OP vec v_shuffle(vec v, vec index) { return vqtbl1q_u8(v, index); }
OP vec v_low8(vec a, vec b) { return vzip1q_u8(a, b); }
OP vec v_high8(vec a, vec b) { return vzip2q_u8(a, b); }
OP vec v_low16(vec a, vec b) { return VH(vzip1q_s16(H(a), H(b))); }
OP vec v_high16(vec a, vec b) { return VH(vzip2q_s16(H(a), H(b))); }
OP vec v_low32(vec a, vec b) { return VI(vzip1q_s32(I(a), I(b))); }
OP vec v_high32(vec a, vec b) { return VI(vzip2q_s32(I(a), I(b))); }
OP vec v_low64(vec a, vec b) { return VL(vzip1q_s64(L(a), L(b))); }
OP vec v_high64(vec a, vec b) { return VL(vzip2q_s64(L(a), L(b))); }
OP vec v_pack_i16(vec a, vec b) { return VH(vqmovn_high_s32(vqmovn_s32(I(a)), I(b))); }
OP vec v_pack_u16(vec a, vec b) { return vreinterpretq_u8_u16(vqmovun_high_s32(vqmovun_s32(I(a)), I(b))); }
OP vec v_pack_u8(vec a, vec b) { return vqmovun_high_s16(vqmovun_s16(H(a)), H(b)); }
OP vec v_order_packed(vec v) { return v; }
OP vec v_order_halves(vec v) { return v; }
OP vec v_even_lanes(vec a, vec b) { (void)b; return a; }
OP vec v_odd_lanes(vec a, vec b) { (void)a; return b; }

OP vec v_and(vec a, vec b) { return vandq_u8(a, b); }
OP vec v_add8(vec a, vec b) { return vaddq_u8(a, b); }
OP vec v_add16(vec a, vec b) { return vreinterpretq_u8_u16(vaddq_u16(vreinterpretq_u16_u8(a), vreinterpretq_u16_u8(b))); }
OP vec v_add32(vec a, vec b) { return vreinterpretq_u8_u32(vaddq_u32(vreinterpretq_u32_u8(a), vreinterpretq_u32_u8(b))); }
OP vec v_mul32(vec a, vec b) { return vreinterpretq_u8_u32(vmulq_u32(vreinterpretq_u32_u8(a), vreinterpretq_u32_u8(b))); }
OP vec v_mulhi16(vec a, vec b) { return VH(vshrq_n_s16(vqdmulhq_s16(H(a), H(b)), 1)); }
OP vec v_scale16(vec a, vec b) { return VH(vqrdmulhq_s16(H(a), H(b))); }
OP vec v_shr16(vec v, int n) { return vreinterpretq_u8_u16(vshlq_u16(vreinterpretq_u16_u8(v), vdupq_n_s16((int16_t)-n))); }
OP vec v_shl32(vec v, int n) { return VI(vshlq_s32(I(v), vdupq_n_s32(n))); }
OP vec v_sra32(vec v, int n) { return v_shl32(v, -n); }
/* sdot wants signed taps: take 128 from each, and give back 128 times the limbs' sum. */
OP vec v_dot(vec sum, vec taps, vec limbs) { return VI(vdotq_s32(I(v_add32(sum, v_shl32(VI(vdotq_s32(vdupq_n_s32(0), vdupq_n_s8(1), B(limbs))), 7))), B(veorq_u8(taps, vdupq_n_u8(128))), B(limbs))); }
OP int16x8_t byte_products(uint8x8_t taps, int8x8_t limbs) { return vmulq_s16(vreinterpretq_s16_u16(vmovl_u8(taps)), vmovl_s8(limbs)); }
OP vec v_dot16(vec sum, vec taps, vec limbs) { return v_add16(sum, VH(vpaddq_s16(byte_products(vget_low_u8(taps), vget_low_s8(B(limbs))), byte_products(vget_high_u8(taps), vget_high_s8(B(limbs)))))); }

OP vec v_to_f32(vec v) { return VF(vcvtq_f32_s32(I(v))); }
OP vec v_round(vec v) { return VI(vcvtnq_s32_f32(F(v))); }
OP vec v_truncate(vec v) { return VI(vcvtq_s32_f32(F(v))); }
OP vec v_numbers(vec v, vec other) { return vbslq_u8(vreinterpretq_u8_u32(vceqq_f32(F(v), F(v))), v, other); }
OP vec v_clamp(vec v, vec least, vec most) { return VF(vminq_f32(vmaxq_f32(F(v_numbers(v, least)), F(least)), F(most))); }
OP vec v_clamp_f64(vec v, vec least, vec most) { return VD(vminq_f64(vmaxq_f64(D(vandq_u8(v, vreinterpretq_u8_u64(vceqq_f64(D(v), D(v))))), D(least)), D(most))); }
OP vec v_whole_f64(vec v) { return VD(vrndq_f64(D(v))); }
OP vec v_low_halves(vec a, vec b) { return VI(vuzp1q_s32(I(a), I(b))); }
OP vec v_add_f32(vec a, vec b) { return VF(vaddq_f32(F(a), F(b))); }
OP vec v_add_f64(vec a, vec b) { return VD(vaddq_f64(D(a), D(b))); }
OP vec v_mul_f32(vec a, vec b) { return VF(vmulq_f32(F(a), F(b))); }
OP vec v_mul_f64(vec a, vec b) { return VD(vmulq_f64(D(a), D(b))); }
OP vec v_weigh_f32(vec x, vec w) { return v_mul_f32(vbicq_u8(x, vreinterpretq_u8_u32(vceqzq_f32(F(w)))), w); }
OP vec v_weigh_f64(vec x, vec w) { return v_mul_f64(vbicq_u8(x, vreinterpretq_u8_u64(vceqzq_f64(D(w)))), w); }
OP vec v_unless(vec mask, vec v) { return vbicq_u8(v, mask); }
OP vec v_equal_f32(vec a, vec b) { return vreinterpretq_u8_u32(vceqq_f32(F(a), F(b))); }
OP vec v_equal_f64(vec a, vec b) { return vreinterpretq_u8_u64(vceqq_f64(D(a), D(b))); }
OP vec v_tops_f32(vec a, vec b) { return vornq_u8(vreinterpretq_u8_u32(vcgeq_f32(F(a), F(b))), v_equal_f32(a, a)); }
OP vec v_tops_f64(vec a, vec b) { return vornq_u8(vreinterpretq_u8_u64(vcgeq_f64(D(a), D(b))), v_equal_f64(a, a)); }
OP float v_largest_f32(vec v) { return vmaxvq_f32(F(v)); }
OP vec v_div_f32(vec a, vec b) { return VF(vdivq_f32(F(a), F(b))); }
OP vec v_div_f64(vec a, vec b) { return VD(vdivq_f64(D(a), D(b))); }
OP vec v_div_known(vec a, vec b, vec r) { float32x4_t q = vmulq_f32(F(a), F(r)); return VF(vfmaq_f32(q, vfmsq_f32(F(a), q, F(b)), F(r))); }

#define AT32(v, i) vsetq_lane_s32(*(const any_i32 *)(p + at[i]), v, i)
OP vec v_gather32(const char *p, const int32_t *at) { return VI(AT32(AT32(AT32(vdupq_n_s32(*(const any_i32 *)(p + at[0])), 1), 2), 3)); }
OP vec v_gather64(const char *p, const int32_t *at) { return vcombine_u8(vld1_u8((const uint8_t *)p + at[0]), vld1_u8((const uint8_t *)p + at[1])); }
GATHERS_IN_TURN
OP vec v_gather128(const char *p, const int32_t *at) { return v_load(p + at[0]); }
OP void v_store_triples(char *p, vec v) { v = v_shuffle(v, vcombine_u8(vcreate_u8(0x0908060504020100), vcreate_u8(0x0e0d0c0a))); vst1_u8((uint8_t *)p, vget_low_u8(v)); *(any_i32 *)(p + 8) = vgetq_lane_s32(I(v), 2); }
OP void v_store_woven(char *p, vec a, vec b, vec c) { int32x4x3_t w; w.val[0] = I(a); w.val[1] = I(b); w.val[2] = I(c); vst3q_s32((int32_t *)p, w); }
OP vec v_even32(vec a, vec b) { return VI(vuzp1q_s32(I(a), I(b))); }
OP vec v_odd32(vec a, vec b) { return VI(vuzp2q_s32(I(a), I(b))); }
OP vec v_or(vec a, vec b) { return vorrq_u8(a, b); }
OP vec v_sub32(vec a, vec b) { return vreinterpretq_u8_u32(vsubq_u32(vreinterpretq_u32_u8(a), vreinterpretq_u32_u8(b))); }
OP vec v_min32(vec a, vec b) { return VI(vminq_s32(I(a), I(b))); }
OP vec v_max32(vec a, vec b) { return VI(vmaxq_s32(I(a), I(b))); }
OP vec v_shr_each(vec v, vec n) { return vreinterpretq_u8_u32(vshlq_u32(vreinterpretq_u32_u8(v), vnegq_s32(I(n)))); }
OP vec v_select(vec test, vec a, vec b) { return vbslq_u8(vreinterpretq_u8_u32(vcltzq_s32(I(test))), a, b); }
OP int v_signs(vec v) { return (int)vaddvq_u32(vandq_u32(vcltzq_s32(I(v)), vcombine_u32(vcreate_u32(0x200000001), vcreate_u32(0x800000004)))); }
OP vec v_sub_f32(vec a, vec b) { return VF(vsubq_f32(F(a), F(b))); }
OP vec v_sub_f64(vec a, vec b) { return VD(vsubq_f64(D(a), D(b))); }
OP vec v_fma_f32(vec a, vec b, vec c) { return VF(vfmaq_f32(F(c), F(a), F(b))); }
OP vec v_fma_f64(vec a, vec b, vec c) { return VD(vfmaq_f64(D(c), D(a), D(b))); }
OP vec v_floor_f32(vec v) { return VF(vrndmq_f32(F(v))); }
OP vec v_floor_f64(vec v) { return VD(vrndmq_f64(D(v))); }
OP vec v_beyond_f32(vec v, vec least, vec most) { return vmvnq_u8(vreinterpretq_u8_u32(vandq_u32(vcgeq_f32(F(v), F(least)), vcleq_f32(F(v), F(most))))); }
OP vec v_beyond_f64(vec v, vec least, vec most) { return vmvnq_u8(vreinterpretq_u8_u64(vandq_u64(vcgeq_f64(D(v), D(least)), vcleq_f64(D(v), D(most))))); }
OP vec v_index_f32(vec v) { return v_round(v_numbers(v, v_set_f32(-3e9f))); }
OP int32x2_t two_indexes(vec v) { return vqmovn_s64(vcvtq_s64_f64(vbslq_f64(vceqq_f64(D(v), D(v)), D(v), vdupq_n_f64(-3e9)))); }
OP vec v_index_f64(vec a, vec b) { return VI(vcombine_s32(two_indexes(a), two_indexes(b))); }
OP vec v_widen_low(vec v) { return VD(vcvt_f64_f32(vget_low_f32(F(v)))); }
OP vec v_widen_high(vec v) { return VD(vcvt_high_f64_f32(F(v))); }
OP vec v_narrow(vec a, vec b) { return VF(vcvt_high_f32_f64(vcvt_f32_f64(D(a)), D(b))); }
