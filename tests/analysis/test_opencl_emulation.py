"""The emulator computes what PoCL computes."""

import numpy as np
import pytest

from bench.backends.kernel.plan import Plan
from bench.backends.kernel.trial import Trial
from bench.backends.opencl.device import OpenCLDevice
from tests.support.emulated import case_in, computes_what_is_expected, counting

FLOATS = """
    exp(x) exp2(x) exp10(x) expm1(x) log(p) log2(p) log10(p) log1p(p) sin(x*50) cos(x*50) tan(x/4) tanh(x)
    sinh(x) asin(x/4) atan2(x,y) atanpi(x) sinpi(x) erf(x) tgamma(p) lgamma(p+2) pow(p,x) pown(x,i&3)
    powr(p,y) rootn(p,3) sqrt(p) rsqrt(p) cbrt(x) hypot(x,y) x/p fmod(x,p) remainder(x,p) floor(x) ceil(x)
    trunc(x) rint(x) round(x) fabs(x) fdim(x,y) fmin(x,y) max(x,y) maxmag(x,y) copysign(x,y)
    clamp(x,-1.0f,1.0f) mix(x,y,0.25f) step(x,y) smoothstep(-1.0f,2.0f,x) sign(x) degrees(x) mad(x,y,p)
    fma(x,y,p) ldexp(x,i&7) native_exp(x) native_log(p) native_sin(x) native_divide(x,p) native_rsqrt(p)
    half_sqrt(p) dot(v,v.wzyx) length(v.xyz) distance(v,v.yxwz) normalize(v).z cross(v,v.zxwy).y
    select(v,-v,isless(v,0.0f)).y select(x,y,i&1) bitselect(x,y,-0.0f) fmax(v,x).w sincos(x,&t)+t
    fract(x,&t)+t modf(x,&t)-t frexp(x,&n)+n shuffle(v,(uint4)(i)).x vload3(g&7,f).z convert_float(i)
    shuffle2(v,-v,(uint2)(i)).y (float)exp((double)x) (float)log((double)p) (float)sin(x*9.0)
    (float)pow(p+0.0,1.5) (float)(1.0/p) (float)sqrt((double)p) vload_half(g,(global(half)*)h)
    (float)(ulong)(uint)i remquo(x*9,p,&n)+n%8 lgamma_r(x,&n)*n tanpi(x/16)
"""
INTEGERS = """
    i/(j|1) i%(j|1) i/7 (uint)i%10u i*j mul_hi(i,j) mul_hi((uint)i,(uint)j) (int)mul_hi((long)i*j,(long)j<<30)
    (int)((long)i*j/(i|1)) i>>(j&31) (uint)i>>3 i<<(j&31) rotate(i,j) abs(i) abs_diff(i,j) add_sat(i,j)
    sub_sat(i,j) add_sat((uchar)i,(uchar)j) sub_sat((ushort)i,(ushort)j) hadd(i,j) rhadd(i,j) clz(i>>9&65535)
    clz((uchar)i) popcount(i) min(i,j) max((uint)i,(uint)j) clamp(i,-5,1<<30) mad24(i&255,j&255,i)
    upsample((short)i,(ushort)j) (char)i (i>>5)&63 (short)(i>>7) convert_int_rte(x*9) convert_int_rtn(x)
    convert_uchar_sat(x*200) (int)(x*1e6f) convert_char_sat(i>>23) convert_uint_sat(i)
    convert_int_sat(x*1e10f) convert_int4(v*9).w as_uchar4(i).z ilogb(x) any(isgreater(v,3.0f)) all(v>-2.0f)
    isnan(sqrt(x)) signbit(v).x isinf(x/0.0f) bitselect(i,j,255) get_work_dim()
    get_num_groups(0)*100+get_local_size(0)+get_global_size(1) mad_sat(i>>15,j>>15,i)
"""


def outputs_agree(folder, source, benchmark, *, rtol=0.0):
    ours = counting(folder / "emulated", source, benchmark)
    ours.count()
    theirs = Trial(Plan(*case_in(folder / "pocl", source, benchmark), OpenCLDevice(0, folder), folder))
    theirs.run_once()
    for name, array in ours.plan.inputs.arrays.items():
        with ours.trial.buffers[name].memory.mapped() as got, theirs.buffers[name].memory.mapped() as want:
            np.testing.assert_allclose(array.view(got), array.view(want), rtol=rtol, atol=rtol, err_msg=name)


@pytest.mark.parametrize(("kind", "expressions", "rtol"), [("float", FLOATS, 2e-4), ("int", INTEGERS, 0)])
def test_built_in_functions_and_operators(tmp_path, kind, expressions, rtol):
    rows = expressions.replace("global(half)", "global\thalf").replace("\n", " ").split(" ")
    rows = [row for row in rows if row]
    source = f"""
        kernel void k(global const float *f, global const int *w, global const ushort *h,
                      global {kind} *out) {{
            int g = get_global_id(0), i = w[g], j = w[g + 64], n;
            float x = f[g], y = f[g + 64], p = fabs(y) + 0.1f, t;
            float4 v = vload4(g, f);
            {" ".join(f"out[{row} * 64 + g] = {expression};" for row, expression in enumerate(rows))}
        }}"""
    benchmark = f"""
        kernel: k
        global: 64
        local: 16
        args:
          f: {{type: float, shape: 256, init: "uniform(-4, 4)"}}
          w: {{type: int, shape: 128, init: "integers(-2**31, 2**31)"}}
          h: {{type: ushort, shape: 64, init: "integers(0, 30000)"}}
          out: {{type: {kind}, shape: [{len(rows)}, 64]}}"""
    outputs_agree(tmp_path, source, benchmark, rtol=rtol)


def test_divergent_loops_helpers_structs_and_every_kind_of_memory(tmp_path):
    source = """
        typedef struct { int scale; float shift; } Options;
        typedef int counter;
        constant int primes[4] = {2, 3, 5, 7};
        __attribute__((noinline)) int steps(uint n) {
            int count = 0;
            while (n > 1) {
                if (n % 2) { n = 3 * n + 1; continue; }
                n /= 2;
                if (++count > 60) break;
            }
            return count;
        }
        kernel void k(global const int *in, global int *out, global counter *bins, local int *staged,
                      constant int *table, Options options) {
            local int total;
            int g = get_global_id(0) + get_global_id(1) * get_global_size(0), own[9];
            int l = get_local_id(0) + get_local_id(1) * get_local_size(0);
            event_t copied = async_work_group_copy(staged, in + get_group_id(0) * 20, 20, 0);
            if (!l) total = 0;
            wait_group_events(1, &copied);
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int i = 0; i < 9; i++) own[i] = staged[(l + i) % 20];
            atomic_add(&total, own[in[g] % 9]);
            barrier(CLK_LOCAL_MEM_FENCE);
            switch (in[g] % 6) {
                case 0: atomic_max(bins, in[g]); break;
                case 1: atomic_inc(bins + 1); break;
                case 2: atomic_xor(bins + 2, g); break;
                case 3: for (int old = bins[3], seen; (seen = atomic_cmpxchg(bins + 3, old, old + g)) != old;)
                    old = seen;
                default: printf("");
            }
            out[g] = steps(in[g]) * options.scale + options.shift + total + primes[g % 4] + table[g % 3];
        }"""
    benchmark = """
        kernel: k
        global: [30, 8]
        local: [10, 4]
        args:
          in: {type: int, shape: 240, init: "integers(1, 1000)"}
          out: {like: in}
          bins: {shape: 4, init: zeros}
          staged: {local: int, shape: 20}
          table: {type: int, shape: 3, init: uniform}
          options: {value: {scale: 3, shift: 2.5}}"""
    outputs_agree(tmp_path, source, benchmark)


def test_images_are_sampled_filtered_and_written(tmp_path):
    source = """
        constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
        kernel void k(read_only image2d_t in, read_only image2d_t bytes, sampler_t linear,
                      write_only image2d_t out) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            float4 sum = read_imagef(in, border, at - 2) + read_imagef(bytes, at) + get_image_height(in);
            write_imagef(out, at, sum + read_imagef(in, linear, convert_float2(at) * 0.75f + 0.25f));
        }"""
    benchmark = """
        kernel: k
        global: [16, 12]
        args:
          in: {image: rgba, type: float, shape: [12, 16], init: uniform}
          bytes: {image: rgba, type: uchar, normalized: true, shape: [12, 16], init: uniform}
          linear: {sampler: linear}
          out: {like: in}"""
    outputs_agree(tmp_path, source, benchmark, rtol=1e-5)


def test_vectors_wider_than_the_card_moves_at_once(tmp_path):
    source = """
        kernel void k(global float8 *a, global double4 *d) {
            int i = get_global_id(0);
            a[i] = a[i].s76543210 + a[i + 64];
            d[i] = d[i].wzyx * 2;
        }"""
    benchmark = """
        kernel: k
        global: 64
        args: {a: {shape: 128, init: uniform}, d: {shape: 64, init: uniform}}"""
    outputs_agree(tmp_path, source, benchmark)


@pytest.mark.parametrize("version", ["2.0", "3.0"])
def test_later_atomics_and_collectives_against_numpy(tmp_path, version):
    source = """
        kernel void k(global const int *x, global int *out, global atomic_int *sums) {
            int g = get_global_linear_id(), v = x[g], seen = atomic_load(sums + 1);
            int rows[] = {work_group_reduce_max(v), work_group_scan_exclusive_add(v), work_group_any(v < 0),
                          work_group_broadcast(v, 40), sub_group_scan_inclusive_min((double)v),
                          sub_group_reduce_add(1), sub_group_broadcast(v, 3), get_sub_group_id(), ctz(v + 1)};
            for (int row = 0; row < 9; row++) out[row * 96 + g] = rows[row];
            atomic_fetch_add_explicit(sums, v, memory_order_relaxed, memory_scope_device);
            while (!atomic_compare_exchange_weak(sums + 1, &seen, seen + 2));
        }"""
    benchmark = f"""
        kernel: k
        options: -cl-std=CL{version}
        global: 96
        local: 48
        args:
          x: {{type: int, shape: [2, 48], init: uniform}}
          out: {{type: int, shape: [9, 2, 48]}}
          sums: {{type: int, shape: 2, init: zeros}}
        expect:
          reduce: {{got: "out[0]", want: "x.max(1, keepdims=True) + 0 * x"}}
          scan: {{got: "out[1]", want: "x.cumsum(1) - x"}}
          any: {{got: "out[2]", want: 0 * x}}
          broadcast: {{got: "out[3]", want: "x[:, 40:41] + 0 * x"}}
          least: {{got: "out[4, :, 32:]", want: "minimum.accumulate(x[:, 32:], 1)"}}
          size: {{got: "out[5]", want: "where(arange(48) < 32, 32, 16) + 0 * x"}}
          third: {{got: "out[6]", want: "x[:, arange(48) // 32 * 32 + 3]"}}
          id: {{got: "out[7]", want: "arange(48) // 32 + 0 * x"}}
          zeros: {{got: "out[8]", want: "log2((x + 1) & -(x + 1))"}}
          sums: "array([x.sum(), 192])"
    """
    assert computes_what_is_expected(tmp_path, source, benchmark)
