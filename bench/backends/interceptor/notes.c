/* A map from a handle or a digest to a note about it. */
#include "interceptor.h"

typedef struct {
    u64 key;
    u64 note[];
} Entry;

Mutex lock;

static int compare(const void *left, const void *right) {
    u64 ours = ((const Entry *)left)->key, theirs = ((const Entry *)right)->key;
    return (ours > theirs) - (ours < theirs);
}

void *note_on(Notes *notes, u64 key, size_t size) {
    Entry **found = tfind(&(Entry){key}, &notes->root, compare);
    if (found) return (*found)->note;
    if (!size) return NULL;
    Entry *entry = calloc(1, sizeof(Entry) + size);
    entry->key = key;
    tsearch(entry, &notes->root, compare);
    return entry->note;
}

void forget(Notes *notes, u64 key) {
    Entry **found = tfind(&(Entry){key}, &notes->root, compare);
    if (!found) return;
    Entry *entry = *found;
    tdelete(entry, &notes->root, compare);
    free(entry);
}
