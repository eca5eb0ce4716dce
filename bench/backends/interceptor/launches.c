/* Logs each launch's device time. It never waits: finished launches are collected whenever the program
   launches or has waited itself. A driver's callback could come too late for a process that is ending. */
#include "interceptor.h"

typedef struct Pending {
    struct Pending *next;
    Handle event;
    char *kernel;
    Identity identity;
} Pending;

static Pending *oldest, *newest;
/* The process that the pending events belong to. A forked child must not touch them. */
static int owner;

u64 device_time(Handle event) {
    u64 start = 0, end = 0;
    int failed = ASK(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, start) ||
                 ASK(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, end);
    return failed || end < start ? 0 : end - start;
}

static Pending *take_oldest(void) {
    pthread_mutex_lock(&lock);
    Pending *launch = oldest;
    if (launch) oldest = launch->next;
    pthread_mutex_unlock(&lock);
    return launch;
}

static void put_back(Pending *launch) {
    pthread_mutex_lock(&lock);
    if (!oldest) newest = launch;
    launch->next = oldest;
    oldest = launch;
    pthread_mutex_unlock(&lock);
}

/* Stops at the first unfinished launch, so that a long queue is not walked again and again. */
static void collect(int exiting) {
    if (owner != getpid()) return;
    Record record;
    begin_record(&record);
    for (Pending *launch; (launch = take_oldest());) {
        int state = -1;
        ASK(clGetEventInfo, launch->event, CL_EVENT_COMMAND_EXECUTION_STATUS, state);
        if (state > CL_COMPLETE && !exiting) {
            put_back(launch);
            break;
        }
        if (state == CL_COMPLETE)
            fprintf(record.stream,
                    "{\"type\": \"Launch\", \"kernel\": \"%s\", \"shape\": %llu, \"build\": %llu, \"ns\": %llu}\n",
                    launch->kernel, launch->identity.shape, launch->identity.build, device_time(launch->event));
        if (!exiting) REAL(clReleaseEvent, launch->event)(launch->event);
        free(launch->kernel);
        free(launch);
    }
    commit_record(&record);
}

static void collect_at_exit(void *unused) {
    collect(1);
}

static void await(Handle kernel, Handle event, Identity identity) {
    Pending *launch = malloc(sizeof(Pending));
    *launch = (Pending){NULL, event, ASK_TEXT(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME), identity};
    pthread_mutex_lock(&lock);
    if (owner != getpid()) {
        /* Registered this late, it runs before the driver's own handlers. */
        if (!owner) __cxa_atexit(collect_at_exit, NULL, NULL);
        owner = getpid();
        oldest = NULL;
    }
    *(oldest ? &newest->next : &oldest) = launch;
    newest = launch;
    pthread_mutex_unlock(&lock);
}

static int enqueue(Handle queue, Handle kernel, uint dimensions, const size_t *offset, const size_t *global,
                   const size_t *local, uint waits, const Handle *wait_list, Handle *wanted) {
    Launch launch = {queue, kernel, dimensions, offset, global, local, waits, wait_list};
    int is_valid = kernel && global && dimensions >= 1 && dimensions <= 3 && !waits == !wait_list;
    Identity identity = {0};
    Snapshot *snapshot = snapshot_limit && is_valid ? before_launch(&launch, &identity) : NULL;
    Handle event = NULL;
    int status = REAL(clEnqueueNDRangeKernel, queue)(queue, kernel, dimensions, offset, global, local, waits,
                                                     wait_list, &event);
    if (snapshot) after_launch(snapshot, status ? NULL : event);
    if (status || !event) return status;
    if (wanted) {
        REAL(clRetainEvent, event)(event);
        *wanted = event;
    }
    await(kernel, event, identity);
    collect(0);
    return status;
}

static int enqueue_task(Handle queue, Handle kernel, uint waits, const Handle *wait_list, Handle *wanted) {
    const size_t one = 1;
    return enqueue(queue, kernel, 1, NULL, &one, &one, waits, wait_list, wanted);
}

static int collected(int status) {
    collect(0);
    return status;
}

static int finish(Handle queue) {
    return collected(REAL(clFinish, queue)(queue));
}

static int wait_for_events(uint count, const Handle *events) {
    return collected(REAL(clWaitForEvents, events[0])(count, events));
}

static int read_buffer(Handle queue, Handle buffer, uint blocking, size_t offset, size_t size, void *target,
                       uint waits, const Handle *wait_list, Handle *event) {
    return collected(
        REAL(clEnqueueReadBuffer, queue)(queue, buffer, blocking, offset, size, target, waits, wait_list, event));
}

static int read_image(Handle queue, Handle image, uint blocking, const size_t *origin, const size_t *region,
                      size_t row_pitch, size_t slice_pitch, void *target, uint waits, const Handle *wait_list,
                      Handle *event) {
    return collected(REAL(clEnqueueReadImage, queue)(queue, image, blocking, origin, region, row_pitch,
                                                     slice_pitch, target, waits, wait_list, event));
}

static void *map_buffer(Handle queue, Handle buffer, uint blocking, u64 flags, size_t offset, size_t size,
                        uint waits, const Handle *wait_list, Handle *event, int *error) {
    void *mapped = REAL(clEnqueueMapBuffer, queue)(queue, buffer, blocking, flags, offset, size, waits,
                                                   wait_list, event, error);
    collect(0);
    return mapped;
}

void hook_launches(Driver *driver) {
    HOOK(driver, clEnqueueNDRangeKernel, enqueue);
    HOOK(driver, clEnqueueTask, enqueue_task);
    HOOK(driver, clFinish, finish);
    HOOK(driver, clWaitForEvents, wait_for_events);
    HOOK(driver, clEnqueueReadBuffer, read_buffer);
    HOOK(driver, clEnqueueReadImage, read_image);
    HOOK(driver, clEnqueueMapBuffer, map_buffer);
}
