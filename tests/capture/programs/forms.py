"""A pyopencl program with every form of argument."""

import numpy as np
import pyopencl as cl

SOURCE = """
#define I get_global_id(0)
typedef struct { char tag; float mass; int bins[2]; } Body;
typedef union { int whole; float real; } Either;
kernel void structs(Body one, Either either, global Body *all, float4 shift, local float *spare) {
    spare[0] = one.mass + one.bins[1] + either.real + shift.w;
    all[I].mass += spare[0];
}
kernel void aliased(global const void *in, global float *low, global float *high, global int *unused) {
    low[I] = high[I + 64] + ((global const float *)in)[I] + (unused != 0);
}
kernel void picture(read_only image2d_array_t in, sampler_t how, write_only image2d_t out) {
    write_imagef(out, (int2)(I, 1), read_imagef(in, how, (float4)(I, 1, 2, 0)));
}
"""

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
rng = np.random.default_rng(1)


def buffer(values: np.ndarray) -> cl.Buffer:
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)


program = cl.Program(context, SOURCE).build()
bodies = np.zeros(32, np.dtype([("tag", "i1"), ("mass", "f4"), ("bins", "i4", 2)], align=True))
bodies["mass"], bodies["bins"] = rng.random(32), 7
shift = np.array([1, np.inf, 3, 0.1], "f4")
arguments = bodies[3].tobytes(), np.float32(2.5), buffer(bodies), shift, cl.LocalMemory(8)
program.structs(queue, (8,), (1,), *arguments, global_offset=(4,))

whole = buffer(rng.random(512, "f4"))
program.aliased(queue, (64,), None, buffer(rng.random(64, "f4")), whole[:1536], whole[1024:], None)

layout = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.UNORM_INT8)
pixels = rng.integers(0, 256, (3, 2, 8, 4), "u1")
layers = cl.create_image(
    context, cl.mem_flags.COPY_HOST_PTR, layout, (8, 2, 3), hostbuf=pixels, is_array=True
)
out = cl.create_image(context, cl.mem_flags.COPY_HOST_PTR, layout, (8, 2), hostbuf=pixels[0])
sampler = cl.Sampler(context, False, cl.addressing_mode.CLAMP, cl.filter_mode.NEAREST)
program.picture(queue, (8,), None, layers, sampler, out)

generated = f"kernel void made(global float *x) {{ x[get_global_id(0)] *= {1 + 2}; }}"
cl.Program(context, generated).build().made(queue, (2**16,), None, buffer(rng.random(2**16, "f4")))
queue.finish()
