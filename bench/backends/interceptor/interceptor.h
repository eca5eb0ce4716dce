/* What the interceptor's files share. */
#pragma once
#include "opencl.h"

/* driver.c */

typedef struct {
    void **table;
    uint slots;
    void *original[SLOTS_3_0];
} Driver;

void **original_table(Handle object);
void replace_slot(Driver *driver, uint slot, void *hook);

/* The driver's own function, for an object of that driver. */
#define REAL(name, object) ((name##_type *)original_table(object)[name##_slot])
#define HOOK(driver, name, hook) replace_slot(driver, name##_slot, (name##_type *){hook})
/* A query whose answer has the size of `target`. */
#define ASK(name, object, key, target) REAL(name, object)(object, key, sizeof(target), &(target), NULL)
#define ASK_TEXT(name, object, key) ask_text(REAL(name, object), object, key)
char *ask_text(clGetKernelInfo_type *query, Handle object, uint key);

/* notes.c: what is known of the program's objects. No driver is called while the lock is held, since
   drivers call back with locks of their own. */

typedef struct { void *root; } Notes;

extern Mutex lock;
/* With the lock held. A new note is `size` zeros; with a size of 0, none is made. */
void *note_on(Notes *notes, u64 key, size_t size);
void forget(Notes *notes, u64 key);
#define KEY(handle) ((u64)(uintptr_t)(handle))

/* log.c */

typedef struct {
    FILE *stream;
    char *text;
    size_t size;
} Record;

int open_log(void);
void begin_record(Record *record);
void commit_record(Record *record);
void discard_record(Record *record);
u64 stored_bytes(void);
/* Adds the bytes to the data file and `"key": [offset, size], ` to the record. Returns 0 if it can't. */
int store(Record *record, const char *key, const void *bytes, size_t size);

/* queues.c, launches.c */

typedef struct {
    Handle queue, kernel;
    uint dimensions;
    const size_t *offset, *global, *local;
    uint waits;
    const Handle *wait_list;
} Launch;

void hook_queues(Driver *driver);
void hook_launches(Driver *driver);

/* arguments.c */

typedef enum { UNSET, VALUE, LOCAL, MEMORY, SAMPLER, SHARED_VIRTUAL } Kind;

typedef struct {
    Kind kind;
    size_t size;
    unsigned char *bytes;
    Handle memory;
    uint sampler[3];
} Argument;

typedef struct {
    u64 digest;
    char *options, *folder;
} Build;

void hook_arguments(Driver *driver);
/* Copies, which the caller frees. */
Argument argument_of(Handle kernel, uint index);
Build build_of(Handle program);
int awaits_user_event(void);
u64 mix(u64 digest, const void *bytes, size_t size);

/* snapshots.c */

typedef struct Snapshot Snapshot;

/* `shape` is equal for launches of one build of a kernel at one size. */
typedef struct { u64 build, shape; } Identity;

extern u64 snapshot_limit;
/* Sets `identity`. Returns NULL for most launches. */
Snapshot *before_launch(const Launch *launch, Identity *identity);
/* `event` is NULL where the launch was refused. */
void after_launch(Snapshot *snapshot, Handle event);
u64 device_time(Handle event);
