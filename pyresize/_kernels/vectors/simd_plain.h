/* Any CPU: each operation lane by lane, which compilers turn into baseline vector code where they can. */
#include <math.h>
#include "simd_common.h"

enum { VECTOR_BYTES = 16, SEGMENT_BYTES = 16, WINDOW_BYTES = 64, GROUP = 2, LIMB_BITS = 16, HAS_VECTORS = 0 };
typedef union { uint8_t b[16]; int16_t h[8]; int32_t i[4]; uint32_t u[4]; int64_t l[2]; float f[4]; double d[2]; } vec;
#define EACH(field, value) vec r; for (int k = 0; k < (int)(16 / sizeof r.field[0]); k++) r.field[k] = (value); return r
#define ZIP(field, from) EACH(field, (k & 1 ? b.field : a.field)[from + k / 2])
#define CLAMP(x, low, high) ((x) < (low) ? (low) : (x) > (high) ? (high) : (x))

OP vec v_set32(int32_t x) { EACH(i, x); }
OP vec v_set_f32(float x) { EACH(f, x); }
OP vec v_set_f64(double x) { EACH(d, x); }
OP vec v_load(const char *p) { vec v; memcpy(&v, p, 16); return v; }
#define v_load_once v_load
OP void v_store(char *p, vec v) { memcpy(p, &v, 16); }
PARTS_THROUGH_MEMORY
OP vec v_load_lanes(char **r, int s, ptrdiff_t at) { (void)s; return v_load(r[0] + at); }
OP void v_store_lanes(char **r, int s, ptrdiff_t at, vec v) { (void)s; v_store(r[0] + at, v); }
OP void v_store_quarters(char **r, ptrdiff_t at, vec v) { memcpy(r[0] + at, v.i, 4); memcpy(r[1] + at, v.i + 1, 4); memcpy(r[2] + at, v.i + 2, 4); memcpy(r[3] + at, v.i + 3, 4); }
OP vec v_load_u8(const char *p) { EACH(i, (uint8_t)p[k]); }
OP vec v_load_i8(const char *p) { EACH(i, (int8_t)p[k]); }
OP vec v_load_i16(const char *p) { EACH(i, ((const any_i16 *)p)[k]); }
OP vec v_load_u16(const char *p) { EACH(i, ((const any_u16 *)p)[k]); }
OP vec v_load_f32(const char *p) { EACH(d, ((const any_f32 *)p)[k]); }
OP void v_store_f32(char *p, vec v) { ((any_f32 *)p)[0] = (float)v.d[0]; ((any_f32 *)p)[1] = (float)v.d[1]; }
OP vec low_bytes(vec v) { EACH(b, (uint8_t)v.i[k & 3]); }
OP vec low_words(vec v) { EACH(h, (int16_t)v.i[k & 3]); }
OP void v_store_u8(char *p, vec v) { v_store_part(p, low_bytes(v), 4); }
OP void v_store_u16(char *p, vec v) { v_store_part(p, low_words(v), 8); }

static float from_half(int h) { int e = h >> 10 & 31, m = h & 1023; return (h >> 15 ? -1 : 1) * (e == 31 ? (m ? NAN : INFINITY) : ldexpf((float)(e ? m + 1024 : m), e ? e - 25 : -24)); }
static int half_bits(float x) { int e = x < 6.103515625e-05f ? -14 : ilogbf(x); return (e + 14) * 1024 + (int)rintf(ldexpf(x, 10 - e)); }
static int to_half(float x) { return (signbit(x) ? 0x8000 : 0) | (x != x ? 0x7e00 : fabsf(x) >= 65520.0f ? 0x7c00 : half_bits(fabsf(x))); }
OP vec v_load_f16(const char *p) { EACH(f, from_half(((const any_u16 *)p)[k])); }
OP vec halves(vec v) { EACH(h, (int16_t)(k < 4 ? to_half(v.f[k & 3]) : 0)); }
OP void v_store_f16(char *p, vec v) { v_store_part(p, halves(v), 8); }

static vec v_merge_window(vec v, const char *p, const int32_t *at, vec index) { EACH(b, index.b[k] & 128 ? v.b[k] : (uint8_t)p[at[0] + index.b[k]]); }
OP vec v_window(const char *p, const int32_t *at, vec index) { return v_merge_window(v_set32(0), p, at, index); }
#define v_byte_window v_window
static vec v_shuffle(vec v, vec index) { EACH(b, index.b[k] & 128 ? 0 : v.b[index.b[k] & 15]); }
static vec v_low8(vec a, vec b) { ZIP(b, 0); }
static vec v_high8(vec a, vec b) { ZIP(b, 8); }
static vec v_low16(vec a, vec b) { ZIP(h, 0); }
static vec v_high16(vec a, vec b) { ZIP(h, 4); }
OP vec v_low32(vec a, vec b) { ZIP(i, 0); }
OP vec v_high32(vec a, vec b) { ZIP(i, 2); }
OP vec v_low64(vec a, vec b) { ZIP(l, 0); }
OP vec v_high64(vec a, vec b) { ZIP(l, 1); }
static vec v_pack_i16(vec a, vec b) { EACH(h, (int16_t)CLAMP((k < 4 ? a.i : b.i)[k & 3], -32768, 32767)); }
static vec v_pack_u16(vec a, vec b) { EACH(h, (int16_t)(uint16_t)CLAMP((k < 4 ? a.i : b.i)[k & 3], 0, 65535)); }
static vec v_pack_u8(vec a, vec b) { EACH(b, (uint8_t)CLAMP((k < 8 ? a.h : b.h)[k & 7], 0, 255)); }
OP vec v_order_packed(vec v) { return v; }
OP vec v_order_halves(vec v) { return v; }
OP vec v_even_lanes(vec a, vec b) { (void)b; return a; }
OP vec v_odd_lanes(vec a, vec b) { (void)a; return b; }

static vec v_dot(vec sum, vec taps, vec limbs) { EACH(u, sum.u[k] + (uint32_t)(taps.h[2 * k] * limbs.h[2 * k] + taps.h[2 * k + 1] * limbs.h[2 * k + 1])); }
static vec v_dot16(vec sum, vec taps, vec limbs) { EACH(h, (int16_t)(sum.h[k] + taps.b[2 * k] * (int8_t)limbs.b[2 * k] + taps.b[2 * k + 1] * (int8_t)limbs.b[2 * k + 1])); }
OP vec v_and(vec a, vec b) { EACH(l, a.l[k] & b.l[k]); }
OP vec v_add8(vec a, vec b) { EACH(b, (uint8_t)(a.b[k] + b.b[k])); }
OP vec v_add16(vec a, vec b) { EACH(h, (int16_t)(a.h[k] + b.h[k])); }
OP vec v_add32(vec a, vec b) { EACH(u, a.u[k] + b.u[k]); }
OP vec v_mul32(vec a, vec b) { EACH(u, a.u[k] * b.u[k]); }
OP vec v_mulhi16(vec a, vec b) { EACH(h, (int16_t)(a.h[k] * b.h[k] >> 16)); }
OP vec v_scale16(vec a, vec b) { EACH(h, (int16_t)((a.h[k] * b.h[k] + 0x4000) >> 15)); }
OP vec v_shr16(vec v, int n) { EACH(h, (int16_t)((uint16_t)v.h[k] >> n)); }
OP vec v_shl32(vec v, int n) { EACH(u, v.u[k] << n); }
OP vec v_sra32(vec v, int n) { EACH(i, v.i[k] >> n); }

OP vec v_to_f32(vec v) { EACH(f, (float)v.i[k]); }
OP vec v_round(vec v) { EACH(i, (int32_t)((v.f[k] + 12582912.0f) - 12582912.0f)); }
OP vec v_truncate(vec v) { EACH(i, (int32_t)v.f[k]); }
OP vec v_numbers(vec v, vec other) { EACH(i, v.f[k] == v.f[k] ? v.i[k] : other.i[k]); }
OP vec v_clamp(vec v, vec least, vec most) { EACH(f, v.f[k] > least.f[k] ? (v.f[k] < most.f[k] ? v.f[k] : most.f[k]) : least.f[k]); }
OP vec v_clamp_f64(vec v, vec least, vec most) { EACH(d, v.d[k] == v.d[k] ? CLAMP(v.d[k], least.d[k], most.d[k]) : 0); }
OP vec v_whole_f64(vec v) { EACH(d, trunc(v.d[k])); }
OP vec v_low_halves(vec a, vec b) { EACH(u, (uint32_t)(k < 2 ? a.l : b.l)[k & 1]); }
OP vec v_add_f32(vec a, vec b) { EACH(f, a.f[k] + b.f[k]); }
OP vec v_add_f64(vec a, vec b) { EACH(d, a.d[k] + b.d[k]); }
OP vec v_mul_f32(vec a, vec b) { EACH(f, a.f[k] * b.f[k]); }
OP vec v_mul_f64(vec a, vec b) { EACH(d, a.d[k] * b.d[k]); }
OP vec v_weigh_f32(vec x, vec w) { EACH(f, (w.f[k] != 0 ? x.f[k] : 0) * w.f[k]); }
OP vec v_weigh_f64(vec x, vec w) { EACH(d, (w.d[k] != 0 ? x.d[k] : 0) * w.d[k]); }
OP vec v_unless(vec mask, vec v) { EACH(l, ~mask.l[k] & v.l[k]); }
OP vec v_equal_f32(vec a, vec b) { EACH(i, a.f[k] == b.f[k] ? -1 : 0); }
OP vec v_equal_f64(vec a, vec b) { EACH(l, a.d[k] == b.d[k] ? -1 : 0); }
OP vec v_tops_f32(vec a, vec b) { EACH(i, (a.f[k] >= b.f[k]) | (a.f[k] != a.f[k]) ? -1 : 0); }
OP vec v_tops_f64(vec a, vec b) { EACH(l, (a.d[k] >= b.d[k]) | (a.d[k] != a.d[k]) ? -1 : 0); }
OP float v_largest_f32(vec v) { float a = v.f[v.f[1] > v.f[0]], b = v.f[2 + (v.f[3] > v.f[2])]; return a > b ? a : b; }
OP vec v_div_f32(vec a, vec b) { EACH(f, a.f[k] / b.f[k]); }
OP vec v_div_f64(vec a, vec b) { EACH(d, a.d[k] / b.d[k]); }
OP vec v_div_known(vec a, vec b, vec reciprocal) { (void)reciprocal; return v_div_f32(a, b); }

OP vec v_gather32(const char *p, const int32_t *at) { EACH(i, *(const any_i32 *)(p + at[k])); }
OP vec v_gather64(const char *p, const int32_t *at) { EACH(l, (int64_t)*(const any_u64 *)(p + at[k])); }
GATHERS_IN_TURN
OP vec v_gather128(const char *p, const int32_t *at) { return v_load(p + at[0]); }
OP void v_store_triples(char *p, vec v) { for (int k = 0; k < 4; k++) memcpy(p + 3 * k, v.i + k, 3); }
OP void v_store_woven(char *p, vec a, vec b, vec c) { for (int k = 0; k < 12; k++) ((any_i32 *)p)[k] = (k % 3 == 0 ? a.i : k % 3 == 1 ? b.i : c.i)[k / 3]; }
OP vec v_even32(vec a, vec b) { EACH(i, (k < 2 ? a.i : b.i)[2 * k & 3]); }
OP vec v_odd32(vec a, vec b) { EACH(i, (k < 2 ? a.i : b.i)[(2 * k + 1) & 3]); }
OP vec v_or(vec a, vec b) { EACH(l, a.l[k] | b.l[k]); }
OP vec v_sub32(vec a, vec b) { EACH(u, a.u[k] - b.u[k]); }
OP vec v_min32(vec a, vec b) { EACH(i, a.i[k] < b.i[k] ? a.i[k] : b.i[k]); }
OP vec v_max32(vec a, vec b) { EACH(i, a.i[k] > b.i[k] ? a.i[k] : b.i[k]); }
OP vec v_shr_each(vec v, vec n) { EACH(u, v.u[k] >> n.u[k]); }
OP vec v_select(vec test, vec a, vec b) { EACH(i, test.i[k] < 0 ? a.i[k] : b.i[k]); }
OP int v_signs(vec v) { return (int)(v.u[0] >> 31 | v.u[1] >> 31 << 1 | v.u[2] >> 31 << 2 | v.u[3] >> 31 << 3); }
OP vec v_sub_f32(vec a, vec b) { EACH(f, a.f[k] - b.f[k]); }
OP vec v_sub_f64(vec a, vec b) { EACH(d, a.d[k] - b.d[k]); }
static vec v_fma_f32(vec a, vec b, vec c) { EACH(f, fmaf(a.f[k], b.f[k], c.f[k])); }
static vec v_fma_f64(vec a, vec b, vec c) { EACH(d, fma(a.d[k], b.d[k], c.d[k])); }
static vec v_floor_f32(vec v) { EACH(f, floorf(v.f[k])); }
static vec v_floor_f64(vec v) { EACH(d, floor(v.d[k])); }
OP vec v_beyond_f32(vec v, vec least, vec most) { EACH(i, (v.f[k] >= least.f[k]) & (v.f[k] <= most.f[k]) ? 0 : -1); }
OP vec v_beyond_f64(vec v, vec least, vec most) { EACH(l, (v.d[k] >= least.d[k]) & (v.d[k] <= most.d[k]) ? 0 : -1); }
OP int32_t index_of(double x) { return fabs(x) < 2147483647 ? (int32_t)x : INT32_MIN; }
static vec v_index_f32(vec v) { EACH(i, index_of(((double)v.f[k] + 6755399441055744.0) - 6755399441055744.0)); }
static vec v_index_f64(vec a, vec b) { EACH(i, index_of((k < 2 ? a.d : b.d)[k & 1])); }
OP vec v_widen_low(vec v) { EACH(d, v.f[k]); }
OP vec v_widen_high(vec v) { EACH(d, v.f[k + 2]); }
OP vec v_narrow(vec a, vec b) { EACH(f, (float)(k < 2 ? a.d : b.d)[k & 1]); }
