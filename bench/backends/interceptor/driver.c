/* The entry points of an installable client driver. It has no platforms of its own: it hands the loader
   those of the real drivers, with hooks in their dispatch tables. So it works under every loader,
   also one that a wheel bundles or that a program opens itself. */
#include "interceptor.h"

#define EXPORT __attribute__((visibility("default")))
enum { MAX_PLATFORMS = 64, MAX_PATH = 4096 };

static Driver drivers[MAX_PLATFORMS];
static Handle platforms[MAX_PLATFORMS];
static uint driver_count, platform_count;

static Driver *driver_of(Handle object) {
    for (uint index = 0; index < driver_count; index++)
        if (drivers[index].table == object->table) return &drivers[index];
    return NULL;
}

void **original_table(Handle object) {
    Driver *driver = driver_of(object);
    return driver ? driver->original : object->table;
}

void replace_slot(Driver *driver, uint slot, void *hook) {
    if (slot < driver->slots && driver->table[slot]) driver->table[slot] = hook;
}

char *ask_text(clGetKernelInfo_type *query, Handle object, uint key) {
    size_t size = 0;
    query(object, key, 0, NULL, &size);
    char *text = calloc(size + 1, 1);
    if (size) query(object, key, size, text, NULL);
    return text;
}

/* A table ends with the last function of the driver's version. */
static uint slots_of(Handle platform) {
    char *text = ASK_TEXT(clGetPlatformInfo, platform, CL_PLATFORM_VERSION);
    int version = strlen(text) >= sizeof "OpenCL 1.2" - 1 ? 10 * (text[7] - '0') + text[9] - '0' : 0;
    free(text);
    if (version >= 30) return SLOTS_3_0;
    if (version >= 21) return SLOTS_2_1;
    if (version >= 20) return SLOTS_2_0;
    return version >= 12 ? SLOTS_1_2 : SLOTS_1_1;
}

static void hook_driver(Handle platform) {
    Driver *driver = &drivers[driver_count];
    driver->slots = slots_of(platform);
    driver->table = platform->table;
    memcpy(driver->original, driver->table, driver->slots * sizeof(void *));
    uintptr_t page = (uintptr_t)driver->table & -(uintptr_t)getpagesize();
    if (mprotect((void *)page, (uintptr_t)(driver->table + driver->slots) - page, PROT_READ | PROT_WRITE))
        return;
    driver_count++;
    /* Version 2 of cl_khr_icd puts one tag in these two slots, to have the loader build a table of its own. */
    if (driver->table[clGetPlatformIDs_slot] == driver->table[clUnloadCompiler_slot])
        driver->table[clGetPlatformIDs_slot] = driver->table[clUnloadCompiler_slot] = NULL;
    hook_queues(driver);
    hook_launches(driver);
    if (snapshot_limit) hook_arguments(driver);
}

static void load_driver(const char *name, int logging) {
    /* With no drivers the name is empty, which to dlopen means the program itself. */
    void *library = *name ? dlopen(name, RTLD_LAZY) : NULL;
    void *(*find)(const char *) = library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    clGetPlatformIDs_type *list = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    uint count = 0;
    if (!list || list(0, NULL, &count) || !count || platform_count + count > MAX_PLATFORMS) return;
    if (list(count, platforms + platform_count, NULL)) return;
    for (; count; count--, platform_count++)
        if (logging && !driver_of(platforms[platform_count])) hook_driver(platforms[platform_count]);
}

/* pyopencl's loader also opens the drivers that pip put into its wheel, whatever the environment says.
   So those get their hooks, but are not listed a second time. */
static void hook_wheels_drivers(const char *home) {
    char path[MAX_PATH], name[MAX_PATH];
    uint listed = platform_count;
    Glob files = {0};
    snprintf(path, sizeof path, "%s/.libs/*.icd", home);
    if (glob(path, 0, NULL, &files)) return;
    for (size_t index = 0; index < files.count; index++) {
        FILE *file = fopen(files.paths[index], "r");
        if (file && fgets(name, sizeof name, file)) {
            name[strcspn(name, "\r\n")] = 0;
            snprintf(path, sizeof path, "%s/.libs/%s", home, name);
            load_driver(dlopen(path, RTLD_LAZY) ? path : name, 1);
        }
        if (file) fclose(file);
    }
    globfree(&files);
    platform_count = listed;
}

static void load_drivers(void) {
    static Mutex loading;
    static int loaded;
    pthread_mutex_lock(&loading);
    if (!loaded && getenv("KERNELWATCH_DRIVERS")) {
        int logging = open_log();
        char *names = strdup(getenv("KERNELWATCH_DRIVERS"));
        for (char *rest = names; rest;) load_driver(strsep(&rest, "\n"), logging);
        free(names);
        if (logging && getenv("PYOPENCL_HOME")) hook_wheels_drivers(getenv("PYOPENCL_HOME"));
    }
    loaded = 1;
    pthread_mutex_unlock(&loading);
}

EXPORT int clIcdGetPlatformIDsKHR(uint room, Handle *found, uint *count) {
    load_drivers();
    for (uint index = 0; found && index < room && index < platform_count; index++)
        found[index] = platforms[index];
    if (count) *count = platform_count;
    return platform_count ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

EXPORT int clGetPlatformInfo(Handle platform, uint key, size_t room, void *value, size_t *size) {
    return REAL(clGetPlatformInfo, platform)(platform, key, room, value, size);
}

EXPORT void *clGetExtensionFunctionAddress(const char *name) {
    if (!strcmp(name, "clIcdGetPlatformIDsKHR")) return clIcdGetPlatformIDsKHR;
    return strcmp(name, "clGetPlatformInfo") ? NULL : clGetPlatformInfo;
}
