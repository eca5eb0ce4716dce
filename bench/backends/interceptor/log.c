/* The two files that all of the program's processes append to: a line of JSON for each record, and the
   bytes that records point into. They are opened for each write, so that a program which forks, closes
   descriptors or ends without flushing neither loses records nor gets them in a file of its own. */
#include "interceptor.h"

static char *log_path, *data_path;

int open_log(void) {
    const char *log = getenv("KERNELWATCH_LAUNCH_LOG"), *data = getenv("KERNELWATCH_LAUNCH_DATA");
    const char *limit = getenv("KERNELWATCH_SNAPSHOT_BYTES");
    if (!log || !data || !limit) return 0;
    log_path = strdup(log);
    data_path = strdup(data);
    snapshot_limit = strtoull(limit, NULL, 10);
    return 1;
}

/* Returns where the bytes start, or -1. */
static long append(const char *path, const char *bytes, size_t size) {
    int file = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0) return -1;
    while (flock(file, LOCK_EX) && *__errno_location() == EINTR) {}
    long start = lseek(file, 0, SEEK_END);
    while (size && start >= 0) {
        long written = write(file, bytes, size);
        if (written <= 0) {
            start = -1;
        } else {
            bytes += written;
            size -= written;
        }
    }
    /* Closing would not do: a child forked meanwhile shares the lock. */
    flock(file, LOCK_UN);
    close(file);
    return start;
}

void begin_record(Record *record) {
    record->stream = open_memstream(&record->text, &record->size);
}

void commit_record(Record *record) {
    fclose(record->stream);
    if (record->size) append(log_path, record->text, record->size);
    free(record->text);
}

void discard_record(Record *record) {
    fclose(record->stream);
    free(record->text);
}

u64 stored_bytes(void) {
    return append(data_path, NULL, 0);
}

int store(Record *record, const char *key, const void *bytes, size_t size) {
    long start = append(data_path, bytes, size);
    if (start >= 0) fprintf(record->stream, "\"%s\": [%ld, %zu], ", key, start, size);
    return start >= 0;
}
