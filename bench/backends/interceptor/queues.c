/* Turns profiling on in every queue, and hides that from a program which did not ask for it. */
#include "interceptor.h"

enum { MAX_PROPERTIES = 32 };

typedef struct {
    size_t size;
    u64 list[MAX_PROPERTIES];
} Properties;

/* The queues that profile only for us, with the properties that the program gave. */
static Notes changed;

static Handle remember(Handle queue, u64 flags, const u64 *list, size_t size) {
    pthread_mutex_lock(&lock);
    forget(&changed, KEY(queue));
    if (queue && !(flags & CL_QUEUE_PROFILING_ENABLE)) {
        Properties *given = note_on(&changed, KEY(queue), sizeof(Properties));
        given->size = size;
        if (size) memcpy(given->list, list, size);
    }
    pthread_mutex_unlock(&lock);
    return queue;
}

static int was_changed(Handle queue, Properties *given) {
    pthread_mutex_lock(&lock);
    Properties *found = note_on(&changed, KEY(queue), 0);
    if (found && given) *given = *found;
    pthread_mutex_unlock(&lock);
    return found != NULL;
}

static Handle create(Handle context, Handle device, u64 flags, int *error) {
    Handle queue = REAL(clCreateCommandQueue, context)(context, device, flags | CL_QUEUE_PROFILING_ENABLE, error);
    return remember(queue, flags, NULL, 0);
}

static Handle create_with_properties(Handle context, Handle device, const u64 *given, int *error) {
    clCreateCommandQueueWithProperties_type *real = REAL(clCreateCommandQueueWithProperties, context);
    u64 ours[MAX_PROPERTIES + 2] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE}, flags = 0;
    size_t read = 0, written = 2;
    for (; given && given[read]; read += 2) {
        if (read + 2 >= MAX_PROPERTIES) return real(context, device, given, error);
        if (given[read] == CL_QUEUE_PROPERTIES) {
            flags = given[read + 1];
            ours[1] |= flags;
        } else {
            ours[written++] = given[read];
            ours[written++] = given[read + 1];
        }
    }
    return remember(real(context, device, ours, error), flags, given, given ? (read + 1) * sizeof(u64) : 0);
}

static int queue_info(Handle queue, uint key, size_t room, void *value, size_t *size) {
    Properties given;
    if (key == CL_QUEUE_PROPERTIES_ARRAY && was_changed(queue, &given)) {
        if (value && room < given.size) return CL_INVALID_VALUE;
        if (value) memcpy(value, given.list, given.size);
        if (size) *size = given.size;
        return CL_SUCCESS;
    }
    int status = REAL(clGetCommandQueueInfo, queue)(queue, key, room, value, size);
    if (!status && key == CL_QUEUE_PROPERTIES && value && was_changed(queue, NULL))
        *(u64 *)value &= ~(u64)CL_QUEUE_PROFILING_ENABLE;
    return status;
}

static int profiling_info(Handle event, uint key, size_t room, void *value, size_t *size) {
    Handle queue = NULL;
    ASK(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE, queue);
    if (was_changed(queue, NULL)) return CL_PROFILING_INFO_NOT_AVAILABLE;
    return REAL(clGetEventProfilingInfo, event)(event, key, room, value, size);
}

void hook_queues(Driver *driver) {
    HOOK(driver, clCreateCommandQueue, create);
    HOOK(driver, clCreateCommandQueueWithProperties, create_with_properties);
    HOOK(driver, clGetCommandQueueInfo, queue_info);
    HOOK(driver, clGetEventProfilingInfo, profiling_info);
}
