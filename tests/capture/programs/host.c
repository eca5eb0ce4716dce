/* Launches from a child process, a thread and `main`, on queues that don't profile. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 4096, LAUNCHES = 5 };

static void *launch(void *name) {
    char text[4096] = {0};
    FILE *file = fopen("kernels/work.cl", "r");
    fread(text, 1, sizeof text - 1, file);
    const char *sources[] = {"#define GAIN 3\n", text};
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 2, sources, NULL, NULL);
    clBuildProgram(program, 1, &device, "-I include -DSTEP=0.5f", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    float values[N];
    for (int i = 0; i < N; i++) values[i] = i % 97 / 7.0f;
    cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
    clSetKernelArg(kernel, 0, sizeof in, &in);
    clSetKernelArg(kernel, 1, sizeof out, &out);
    size_t global = N, local = 64;
    cl_event event;
    for (int i = 0; i < LAUNCHES; i++)
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, &event);
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
    cl_ulong end;
    int profiled = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    printf("%s %a %d\n", (char *)name, values[N - 1], profiled);
    fflush(stdout);
    return NULL;
}

int main(void) {
    if (!fork()) {
        launch("in_child");
        _exit(0);
    }
    wait(NULL);
    cl_uint platforms;
    clGetPlatformIDs(0, NULL, &platforms);
    pthread_t thread;
    pthread_create(&thread, NULL, launch, "light");
    pthread_join(thread, NULL);
    launch("heavy");
    return 0;
}
