/* Follows what OpenCL has no query for: a kernel's arguments, which of them are objects, the options of
   a build as they were given, and whether the host still owes an event. Only a capture needs these. */
#include "interceptor.h"

typedef struct {
    uint count;
    Argument *list;
} Arguments;

static Notes kernels, memories, samplers, builds;
static int unset_user_events;

/* FNV-1a. */
u64 mix(u64 digest, const void *bytes, size_t size) {
    for (size_t index = 0; index < size; index++)
        digest = (digest ^ ((const unsigned char *)bytes)[index]) * 0x100000001B3;
    return digest;
}

static void *copy_of(const void *bytes, size_t size) {
    return bytes ? memcpy(malloc(size), bytes, size) : NULL;
}

/* An argument is only bytes. It is taken for an object where they are the handle of one. */
static void identify(Argument *argument) {
    Handle handle;
    if (argument->kind != VALUE || argument->size != sizeof handle) return;
    memcpy(&handle, argument->bytes, sizeof handle);
    uint *sampler = note_on(&samplers, KEY(handle), 0);
    if (note_on(&memories, KEY(handle), 0)) {
        argument->kind = MEMORY;
        argument->memory = handle;
    } else if (sampler) {
        argument->kind = SAMPLER;
        memcpy(argument->sampler, sampler, sizeof argument->sampler);
    }
}

Argument argument_of(Handle kernel, uint index) {
    pthread_mutex_lock(&lock);
    Arguments *known = note_on(&kernels, KEY(kernel), 0);
    Argument argument = known && index < known->count ? known->list[index] : (Argument){UNSET};
    argument.bytes = copy_of(argument.bytes, argument.size);
    identify(&argument);
    pthread_mutex_unlock(&lock);
    return argument;
}

static void keep_argument(Handle kernel, uint index, Kind kind, size_t size, const void *bytes) {
    pthread_mutex_lock(&lock);
    Arguments *known = note_on(&kernels, KEY(kernel), sizeof(Arguments));
    if (index >= known->count) known->list = realloc(known->list, (index + 1) * sizeof(Argument));
    while (index >= known->count) known->list[known->count++] = (Argument){UNSET};
    free(known->list[index].bytes);
    known->list[index] = (Argument){kind, size, copy_of(bytes, size)};
    pthread_mutex_unlock(&lock);
}

static int set_argument(Handle kernel, uint index, size_t size, const void *value) {
    int status = REAL(clSetKernelArg, kernel)(kernel, index, size, value);
    if (!status) keep_argument(kernel, index, value ? VALUE : LOCAL, size, value);
    return status;
}

static int set_pointer(Handle kernel, uint index, const void *pointer) {
    int status = REAL(clSetKernelArgSVMPointer, kernel)(kernel, index, pointer);
    if (!status) keep_argument(kernel, index, SHARED_VIRTUAL, 0, NULL);
    return status;
}

static Handle clone_kernel(Handle kernel, int *error) {
    Handle clone = REAL(clCloneKernel, kernel)(kernel, error);
    uint count = 0;
    if (clone) ASK(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS, count);
    for (uint index = 0; index < count; index++) {
        Argument argument = argument_of(kernel, index);
        keep_argument(clone, index, argument.bytes ? VALUE : argument.kind, argument.size, argument.bytes);
        free(argument.bytes);
    }
    return clone;
}

static void forget_memory(Handle memory, void *unused) {
    pthread_mutex_lock(&lock);
    forget(&memories, KEY(memory));
    pthread_mutex_unlock(&lock);
}

static Handle new_memory(Handle memory) {
    if (memory && !REAL(clSetMemObjectDestructorCallback, memory)(memory, forget_memory, NULL)) {
        pthread_mutex_lock(&lock);
        note_on(&memories, KEY(memory), 1);
        pthread_mutex_unlock(&lock);
    }
    return memory;
}

static Handle create_buffer(Handle context, u64 flags, size_t size, void *host, int *error) {
    return new_memory(REAL(clCreateBuffer, context)(context, flags, size, host, error));
}

static Handle create_buffer_with(Handle context, const u64 *properties, u64 flags, size_t size, void *host,
                                 int *error) {
    return new_memory(REAL(clCreateBufferWithProperties, context)(context, properties, flags, size, host, error));
}

static Handle create_sub_buffer(Handle parent, u64 flags, uint kind, const void *region, int *error) {
    return new_memory(REAL(clCreateSubBuffer, parent)(parent, flags, kind, region, error));
}

static Handle create_image(Handle context, u64 flags, void *format, void *layout, void *host, int *error) {
    return new_memory(REAL(clCreateImage, context)(context, flags, format, layout, host, error));
}

static Handle create_image_with(Handle context, const u64 *properties, u64 flags, void *format, void *layout,
                                void *host, int *error) {
    return new_memory(
        REAL(clCreateImageWithProperties, context)(context, properties, flags, format, layout, host, error));
}

static Handle create_image_2d(Handle context, u64 flags, void *format, size_t width, size_t height,
                              size_t pitch, void *host, int *error) {
    return new_memory(REAL(clCreateImage2D, context)(context, flags, format, width, height, pitch, host, error));
}

static Handle create_image_3d(Handle context, u64 flags, void *format, size_t width, size_t height,
                              size_t depth, size_t row_pitch, size_t slice_pitch, void *host, int *error) {
    return new_memory(REAL(clCreateImage3D, context)(context, flags, format, width, height, depth, row_pitch,
                                                     slice_pitch, host, error));
}

static Handle new_sampler(Handle sampler) {
    if (!sampler) return NULL;
    uint modes[3] = {0};
    ASK(clGetSamplerInfo, sampler, CL_SAMPLER_NORMALIZED_COORDS, modes[0]);
    ASK(clGetSamplerInfo, sampler, CL_SAMPLER_ADDRESSING_MODE, modes[1]);
    ASK(clGetSamplerInfo, sampler, CL_SAMPLER_FILTER_MODE, modes[2]);
    pthread_mutex_lock(&lock);
    memcpy(note_on(&samplers, KEY(sampler), sizeof modes), modes, sizeof modes);
    pthread_mutex_unlock(&lock);
    return sampler;
}

static Handle create_sampler(Handle context, uint normalized, uint addressing, uint filter, int *error) {
    return new_sampler(REAL(clCreateSampler, context)(context, normalized, addressing, filter, error));
}

static Handle create_sampler_with(Handle context, const u64 *properties, int *error) {
    return new_sampler(REAL(clCreateSamplerWithProperties, context)(context, properties, error));
}

static int build_program(Handle program, uint count, const Handle *devices, const char *options, void *notify,
                         void *data) {
    char *source = ASK_TEXT(clGetProgramInfo, program, CL_PROGRAM_SOURCE);
    Build build = {0, strdup(options ? options : ""), getcwd(NULL, 0)};
    build.digest = mix(mix(1, source, strlen(source)), build.options, strlen(build.options));
    free(source);
    pthread_mutex_lock(&lock);
    Build *known = note_on(&builds, KEY(program), sizeof(Build));
    free(known->options);
    free(known->folder);
    *known = build;
    pthread_mutex_unlock(&lock);
    return REAL(clBuildProgram, program)(program, count, devices, options, notify, data);
}

Build build_of(Handle program) {
    pthread_mutex_lock(&lock);
    Build *known = note_on(&builds, KEY(program), 0);
    Build build = known ? *known : (Build){0};
    build.options = strdup(build.options ? build.options : "");
    build.folder = strdup(build.folder ? build.folder : "");
    pthread_mutex_unlock(&lock);
    return build;
}

static int count_user_events(int change) {
    pthread_mutex_lock(&lock);
    int count = unset_user_events += change;
    pthread_mutex_unlock(&lock);
    return count;
}

int awaits_user_event(void) {
    return count_user_events(0) > 0;
}

static Handle create_user_event(Handle context, int *error) {
    Handle event = REAL(clCreateUserEvent, context)(context, error);
    if (event) count_user_events(1);
    return event;
}

static int set_user_event(Handle event, int state) {
    int status = REAL(clSetUserEventStatus, event)(event, state);
    if (!status) count_user_events(-1);
    return status;
}

void hook_arguments(Driver *driver) {
    HOOK(driver, clSetKernelArg, set_argument);
    HOOK(driver, clSetKernelArgSVMPointer, set_pointer);
    HOOK(driver, clCloneKernel, clone_kernel);
    HOOK(driver, clCreateBuffer, create_buffer);
    HOOK(driver, clCreateBufferWithProperties, create_buffer_with);
    HOOK(driver, clCreateSubBuffer, create_sub_buffer);
    HOOK(driver, clCreateImage, create_image);
    HOOK(driver, clCreateImageWithProperties, create_image_with);
    HOOK(driver, clCreateImage2D, create_image_2d);
    HOOK(driver, clCreateImage3D, create_image_3d);
    HOOK(driver, clCreateSampler, create_sampler);
    HOOK(driver, clCreateSamplerWithProperties, create_sampler_with);
    HOOK(driver, clBuildProgram, build_program);
    HOOK(driver, clCreateUserEvent, create_user_event);
    HOOK(driver, clSetUserEventStatus, set_user_event);
}
