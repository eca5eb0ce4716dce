/* Records a few launches whole: the program, the geometry, and the arguments before and after. */
#include "interceptor.h"

/* Past this many shapes of one kernel, only a launch twice as large as any so far is recorded. */
enum { SHAPES_OF_A_KERNEL = 8 };
/* A shape's first launch may be a warm-up, so later ones are recorded too, while they are cheap. */
enum { REPEAT_BYTES = 64 << 20 };

typedef struct {
    Argument given;
    uint type, format[2];
    u64 flags;
    Handle parent;
    size_t size, origin, region[3];
    Record record;
} Slot;

struct Snapshot {
    Launch launch;
    Handle program;
    Build build;
    u64 kernel, shape, bytes, items;
    char *name;
    uint count;
    Slot *slots;
    const char *problem;
};

typedef struct { u64 launches, wanted; } ShapeNote;
typedef struct { u64 shapes, most_items; } KernelNote;

u64 snapshot_limit;
static Notes shapes, kernels;

static void describe_memory(Slot *slot) {
    Handle memory = slot->given.memory;
    ASK(clGetMemObjectInfo, memory, CL_MEM_TYPE, slot->type);
    ASK(clGetMemObjectInfo, memory, CL_MEM_FLAGS, slot->flags);
    if (slot->type == CL_MEM_OBJECT_BUFFER) {
        ASK(clGetMemObjectInfo, memory, CL_MEM_SIZE, slot->size);
        ASK(clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT, slot->parent);
        ASK(clGetMemObjectInfo, memory, CL_MEM_OFFSET, slot->origin);
        return;
    }
    size_t layers = 0;
    ASK(clGetImageInfo, memory, CL_IMAGE_FORMAT, slot->format);
    ASK(clGetImageInfo, memory, CL_IMAGE_ELEMENT_SIZE, slot->size);
    ASK(clGetImageInfo, memory, CL_IMAGE_WIDTH, slot->region[0]);
    ASK(clGetImageInfo, memory, CL_IMAGE_HEIGHT, slot->region[1]);
    ASK(clGetImageInfo, memory, CL_IMAGE_DEPTH, slot->region[2]);
    ASK(clGetImageInfo, memory, CL_IMAGE_ARRAY_SIZE, layers);
    if (layers > 1) slot->region[slot->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2] = layers;
    for (int axis = 0; axis < 3; axis++) {
        if (!slot->region[axis]) slot->region[axis] = 1;
        slot->size *= slot->region[axis];
    }
}

static Snapshot *describe(const Launch *launch) {
    Snapshot *snapshot = calloc(1, sizeof(Snapshot));
    snapshot->launch = *launch;
    snapshot->name = ASK_TEXT(clGetKernelInfo, launch->kernel, CL_KERNEL_FUNCTION_NAME);
    ASK(clGetKernelInfo, launch->kernel, CL_KERNEL_NUM_ARGS, snapshot->count);
    ASK(clGetKernelInfo, launch->kernel, CL_KERNEL_PROGRAM, snapshot->program);
    snapshot->build = build_of(snapshot->program);
    snapshot->kernel = mix(snapshot->build.digest, snapshot->name, strlen(snapshot->name));
    u64 shape = mix(snapshot->kernel, launch->global, launch->dimensions * sizeof(size_t));
    if (launch->local) shape = mix(shape, launch->local, launch->dimensions * sizeof(size_t));
    snapshot->items = 1;
    for (uint axis = 0; axis < launch->dimensions; axis++) snapshot->items *= launch->global[axis];
    snapshot->slots = calloc(snapshot->count + 1, sizeof(Slot));
    for (uint index = 0; index < snapshot->count; index++) {
        Slot *slot = &snapshot->slots[index];
        slot->given = argument_of(launch->kernel, index);
        if (slot->given.kind == MEMORY) describe_memory(slot);
        shape = mix(shape, &slot->size, sizeof slot->size);
        snapshot->bytes += slot->size;
    }
    snapshot->shape = shape;
    return snapshot;
}

static void release(Snapshot *snapshot) {
    for (uint index = 0; index < snapshot->count; index++) {
        free(snapshot->slots[index].given.bytes);
        if (snapshot->slots[index].record.stream) discard_record(&snapshot->slots[index].record);
    }
    free(snapshot->slots);
    free(snapshot->name);
    free(snapshot->build.options);
    free(snapshot->build.folder);
    free(snapshot);
}

/* Counts the launch. Returns its number among those of its shape, or 0 if it is not worth recording. */
static u64 turn_of(const Snapshot *snapshot) {
    pthread_mutex_lock(&lock);
    ShapeNote *shape = note_on(&shapes, snapshot->shape, sizeof(ShapeNote));
    KernelNote *kernel = note_on(&kernels, snapshot->kernel, sizeof(KernelNote));
    u64 turn = ++shape->launches;
    if (turn == 1) {
        shape->wanted = kernel->shapes++ < SHAPES_OF_A_KERNEL || snapshot->items >= 2 * kernel->most_items;
        if (shape->wanted && snapshot->items > kernel->most_items) kernel->most_items = snapshot->items;
    }
    int is_power_of_two = !(turn & (turn - 1));
    /* A shape that keeps coming back matters, however late it first came. */
    if (!is_power_of_two || (!shape->wanted && turn < 16)) turn = 0;
    pthread_mutex_unlock(&lock);
    return turn;
}

/* Through a buffer of our own, since the program may have closed its memory to the host. */
static int read_memory(const Launch *launch, const Slot *slot, void *target) {
    Handle queue = launch->queue, memory = slot->given.memory, context = NULL, copied = NULL;
    ASK(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, context);
    Handle staging = REAL(clCreateBuffer, queue)(context, CL_MEM_READ_WRITE, slot->size, NULL, NULL);
    if (!staging) return 0;
    const size_t origin[3] = {0};
    int status = slot->type == CL_MEM_OBJECT_BUFFER
        ? REAL(clEnqueueCopyBuffer, queue)(queue, memory, staging, 0, 0, slot->size, launch->waits,
                                           launch->wait_list, &copied)
        : REAL(clEnqueueCopyImageToBuffer, queue)(queue, memory, staging, origin, slot->region, 0,
                                                  launch->waits, launch->wait_list, &copied);
    if (!status) {
        status = REAL(clEnqueueReadBuffer, queue)(queue, staging, 1, 0, slot->size, target, 1, &copied, NULL);
        REAL(clReleaseEvent, queue)(copied);
    }
    REAL(clReleaseMemObject, queue)(staging);
    return !status;
}

static void store_memories(Snapshot *snapshot, const char *key) {
    for (uint index = 0; index < snapshot->count && !snapshot->problem; index++) {
        Slot *slot = &snapshot->slots[index];
        if (slot->given.kind != MEMORY) continue;
        void *bytes = malloc(slot->size);
        if (!bytes || !read_memory(&snapshot->launch, slot, bytes))
            snapshot->problem = "unreadable";
        else if (!store(&slot->record, key, bytes, slot->size))
            snapshot->problem = "unwritable";
        free(bytes);
    }
}

/* The program may flush these queues only later, and we are about to wait for them. */
static void flush_awaited_queues(const Launch *launch) {
    for (uint index = 0; index < launch->waits; index++) {
        Handle event = launch->wait_list[index], queue = NULL;
        if (event) ASK(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE, queue);
        if (queue) REAL(clFlush, queue)(queue);
    }
}

Snapshot *before_launch(const Launch *launch, Identity *identity) {
    Snapshot *snapshot = describe(launch);
    *identity = (Identity){snapshot->build.digest, snapshot->shape};
    u64 turn = turn_of(snapshot), needed = turn ? stored_bytes() + 2 * snapshot->bytes : 0;
    if (!turn || (turn > 1 && (snapshot->bytes > REPEAT_BYTES || needed > snapshot_limit / 4))) {
        release(snapshot);
        return NULL;
    }
    if (needed > snapshot_limit) snapshot->problem = "full";
    /* Waiting here for what the host will only do later would hang the program. */
    if (awaits_user_event()) snapshot->problem = "gated";
    for (uint index = 0; index < snapshot->count; index++) begin_record(&snapshot->slots[index].record);
    if (!snapshot->problem) flush_awaited_queues(launch);
    store_memories(snapshot, "before");
    return snapshot;
}

static void print_sizes(FILE *stream, const char *key, const size_t *sizes, uint count) {
    fprintf(stream, "\"%s\": [", key);
    for (uint axis = 0; sizes && axis < count; axis++) fprintf(stream, "%s%zu", axis ? ", " : "", sizes[axis]);
    fprintf(stream, "], ");
}

static void print_slot(FILE *stream, Slot *slot) {
    static const char *const kinds[] = {"unset", "value", "local", "memory", "sampler", "shared-virtual"};
    const Argument *given = &slot->given;
    fflush(slot->record.stream);
    fprintf(stream, "{%s\"kind\": \"%s\", \"size\": %zu, \"value\": \"", slot->record.text, kinds[given->kind],
            given->kind == MEMORY ? slot->size : given->size);
    for (size_t index = 0; given->bytes && index < given->size; index++)
        fprintf(stream, "%02x", given->bytes[index]);
    fprintf(stream, "\", ");
    print_sizes(stream, "region", slot->region, 3);
    fprintf(stream, "\"memory_type\": %u, \"flags\": %llu, \"allocation\": %llu, \"origin\": %zu, ", slot->type,
            slot->flags, KEY(slot->parent ? slot->parent : given->memory), slot->origin);
    fprintf(stream, "\"format\": [%u, %u], \"sampler\": [%u, %u, %u]}", slot->format[0], slot->format[1],
            given->sampler[0], given->sampler[1], given->sampler[2]);
}

static void store_text(Snapshot *snapshot, Record *record, const char *key, const char *text) {
    if (!snapshot->problem && !store(record, key, text, strlen(text))) snapshot->problem = "unwritable";
}

static void print_snapshot(Snapshot *snapshot, Handle event) {
    const Launch *launch = &snapshot->launch;
    Handle device = NULL;
    ASK(clGetCommandQueueInfo, launch->queue, CL_QUEUE_DEVICE, device);
    char *device_name = ASK_TEXT(clGetDeviceInfo, device, CL_DEVICE_NAME);
    char *source = ASK_TEXT(clGetProgramInfo, snapshot->program, CL_PROGRAM_SOURCE);
    Record record;
    begin_record(&record);
    FILE *stream = record.stream;
    fprintf(stream, "{\"type\": \"Snapshot\", \"kernel\": \"%s\", \"shape\": %llu, \"build\": %llu, ",
            snapshot->name, snapshot->shape, snapshot->build.digest);
    store_text(snapshot, &record, "source", source);
    store_text(snapshot, &record, "options", snapshot->build.options);
    store_text(snapshot, &record, "folder", snapshot->build.folder);
    store_text(snapshot, &record, "device", device_name);
    print_sizes(stream, "offset", launch->offset, launch->dimensions);
    print_sizes(stream, "global_size", launch->global, launch->dimensions);
    print_sizes(stream, "local_size", launch->local, launch->dimensions);
    fprintf(stream, "\"ns\": %llu, \"problem\": \"%s\", \"arguments\": [",
            snapshot->problem ? 0 : device_time(event), snapshot->problem ? snapshot->problem : "");
    for (uint index = 0; index < snapshot->count; index++) {
        if (index) fprintf(stream, ", ");
        print_slot(stream, &snapshot->slots[index]);
    }
    fprintf(stream, "]}\n");
    commit_record(&record);
    free(source);
    free(device_name);
}

void after_launch(Snapshot *snapshot, Handle event) {
    if (event) {
        snapshot->launch.waits = 1;
        snapshot->launch.wait_list = &event;
        if (!snapshot->problem && REAL(clWaitForEvents, event)(1, &event)) snapshot->problem = "unreadable";
        store_memories(snapshot, "after");
        print_snapshot(snapshot, event);
    }
    release(snapshot);
}
