/* The part of OpenCL's interface that is used: constants, and each function's slot in a driver's
   dispatch table, which the cl_khr_icd extension fixes. */
#pragma once
#include "libc.h"

/* Every OpenCL object starts with a pointer to its driver's table. */
typedef struct { void **table; } *Handle;
typedef unsigned uint;

enum {
    CL_SUCCESS = 0, CL_PROFILING_INFO_NOT_AVAILABLE = -7, CL_INVALID_VALUE = -30,
    CL_PLATFORM_NOT_FOUND_KHR = -1001,
    CL_COMPLETE = 0, CL_QUEUE_PROFILING_ENABLE = 2, CL_MEM_READ_WRITE = 1,
    CL_PLATFORM_VERSION = 0x0901, CL_DEVICE_NAME = 0x102B,
    CL_QUEUE_CONTEXT = 0x1090, CL_QUEUE_DEVICE = 0x1091, CL_QUEUE_PROPERTIES = 0x1093,
    CL_QUEUE_PROPERTIES_ARRAY = 0x1098,
    CL_MEM_OBJECT_BUFFER = 0x10F0, CL_MEM_OBJECT_IMAGE1D_ARRAY = 0x10F5,
    CL_MEM_TYPE = 0x1100, CL_MEM_FLAGS = 0x1101, CL_MEM_SIZE = 0x1102,
    CL_MEM_ASSOCIATED_MEMOBJECT = 0x1107, CL_MEM_OFFSET = 0x1108,
    CL_IMAGE_FORMAT = 0x1110, CL_IMAGE_ELEMENT_SIZE = 0x1111, CL_IMAGE_WIDTH = 0x1114,
    CL_IMAGE_HEIGHT = 0x1115, CL_IMAGE_DEPTH = 0x1116, CL_IMAGE_ARRAY_SIZE = 0x1117,
    CL_SAMPLER_NORMALIZED_COORDS = 0x1152, CL_SAMPLER_ADDRESSING_MODE = 0x1153,
    CL_SAMPLER_FILTER_MODE = 0x1154,
    CL_PROGRAM_SOURCE = 0x1164,
    CL_KERNEL_FUNCTION_NAME = 0x1190, CL_KERNEL_NUM_ARGS = 0x1191, CL_KERNEL_PROGRAM = 0x1194,
    CL_EVENT_COMMAND_QUEUE = 0x11D0, CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11D3,
    CL_PROFILING_COMMAND_START = 0x1282, CL_PROFILING_COMMAND_END = 0x1283,
};

#define FUNCTION(slot, Result, name, ...) \
    enum { name##_slot = slot };          \
    typedef Result name##_type(__VA_ARGS__)
#define QUERY(slot, name) FUNCTION(slot, int, name, Handle, uint, size_t, void *, size_t *)
#define EVENTS uint, const Handle *, Handle *
#define SIZES const size_t *

FUNCTION(0, int, clGetPlatformIDs, uint, Handle *, uint *);
QUERY(1, clGetPlatformInfo);
QUERY(3, clGetDeviceInfo);
FUNCTION(9, Handle, clCreateCommandQueue, Handle, Handle, u64, int *);
QUERY(12, clGetCommandQueueInfo);
FUNCTION(14, Handle, clCreateBuffer, Handle, u64, size_t, void *, int *);
FUNCTION(15, Handle, clCreateImage2D, Handle, u64, void *, size_t, size_t, size_t, void *, int *);
FUNCTION(16, Handle, clCreateImage3D, Handle, u64, void *, size_t, size_t, size_t, size_t, size_t, void *,
         int *);
FUNCTION(18, int, clReleaseMemObject, Handle);
QUERY(20, clGetMemObjectInfo);
QUERY(21, clGetImageInfo);
FUNCTION(22, Handle, clCreateSampler, Handle, uint, uint, uint, int *);
QUERY(25, clGetSamplerInfo);
FUNCTION(30, int, clBuildProgram, Handle, uint, const Handle *, const char *, void *, void *);
FUNCTION(31, int, clUnloadCompiler, void);
QUERY(32, clGetProgramInfo);
FUNCTION(38, int, clSetKernelArg, Handle, uint, size_t, const void *);
QUERY(39, clGetKernelInfo);
FUNCTION(41, int, clWaitForEvents, uint, const Handle *);
QUERY(42, clGetEventInfo);
FUNCTION(43, int, clRetainEvent, Handle);
FUNCTION(44, int, clReleaseEvent, Handle);
QUERY(45, clGetEventProfilingInfo);
FUNCTION(46, int, clFlush, Handle);
FUNCTION(47, int, clFinish, Handle);
FUNCTION(48, int, clEnqueueReadBuffer, Handle, Handle, uint, size_t, size_t, void *, EVENTS);
FUNCTION(50, int, clEnqueueCopyBuffer, Handle, Handle, Handle, size_t, size_t, size_t, EVENTS);
FUNCTION(51, int, clEnqueueReadImage, Handle, Handle, uint, SIZES, SIZES, size_t, size_t, void *, EVENTS);
FUNCTION(54, int, clEnqueueCopyImageToBuffer, Handle, Handle, Handle, SIZES, SIZES, size_t, EVENTS);
FUNCTION(56, void *, clEnqueueMapBuffer, Handle, Handle, uint, u64, size_t, size_t, EVENTS, int *);
FUNCTION(59, int, clEnqueueNDRangeKernel, Handle, Handle, uint, SIZES, SIZES, SIZES, EVENTS);
FUNCTION(60, int, clEnqueueTask, Handle, Handle, EVENTS);
FUNCTION(82, Handle, clCreateSubBuffer, Handle, u64, uint, const void *, int *);
FUNCTION(83, int, clSetMemObjectDestructorCallback, Handle, void (*)(Handle, void *), void *);
FUNCTION(84, Handle, clCreateUserEvent, Handle, int *);
FUNCTION(85, int, clSetUserEventStatus, Handle, int);
FUNCTION(96, Handle, clCreateImage, Handle, u64, void *, void *, void *, int *);
FUNCTION(123, Handle, clCreateCommandQueueWithProperties, Handle, Handle, const u64 *, int *);
FUNCTION(133, Handle, clCreateSamplerWithProperties, Handle, const u64 *, int *);
FUNCTION(134, int, clSetKernelArgSVMPointer, Handle, uint, const void *);
FUNCTION(137, Handle, clCloneKernel, Handle, int *);
FUNCTION(146, Handle, clCreateBufferWithProperties, Handle, const u64 *, u64, size_t, void *, int *);
FUNCTION(147, Handle, clCreateImageWithProperties, Handle, const u64 *, u64, void *, void *, void *, int *);

enum { SLOTS_1_1 = 93, SLOTS_1_2 = 123, SLOTS_2_0 = 137, SLOTS_2_1 = 144, SLOTS_3_0 = 149 };
