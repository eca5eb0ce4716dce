/* The little that is used of the C library. The action's image has a compiler but no headers. */
#pragma once

typedef __SIZE_TYPE__ size_t;
typedef __UINTPTR_TYPE__ uintptr_t;
typedef unsigned long long u64;
typedef struct FILE FILE;
/* Larger than any platform's pthread_mutex_t, which starts as zeros. */
typedef struct { u64 opaque[8]; } Mutex;
/* How every platform's glob_t begins, with room for the rest. */
typedef struct { size_t count; char **paths; u64 rest[16]; } Glob;

#define NULL ((void *)0)
enum { O_WRONLY = 1, O_APPEND = 02000, O_CLOEXEC = 02000000, SEEK_END = 2, LOCK_EX = 2, LOCK_UN = 8 };
enum { PROT_READ = 1, PROT_WRITE = 2, RTLD_LAZY = 1, EINTR = 4 };

void *malloc(size_t);
void *calloc(size_t, size_t);
void *realloc(void *, size_t);
void free(void *);
void *memcpy(void *, const void *, size_t);
void *memset(void *, int, size_t);
size_t strlen(const char *);
int strcmp(const char *, const char *);
size_t strcspn(const char *, const char *);
char *strdup(const char *);
char *strsep(char **, const char *);
u64 strtoull(const char *, char **, int);
char *getenv(const char *);
char *getcwd(char *, size_t);
int getpid(void);
int getpagesize(void);
int mprotect(void *, size_t, int);
int open(const char *, int, ...);
int close(int);
int flock(int, int);
long lseek(int, long, int);
long write(int, const void *, size_t);
int glob(const char *, int, void *, Glob *);
void globfree(Glob *);
FILE *fopen(const char *, const char *);
char *fgets(char *, int, FILE *);
int snprintf(char *, size_t, const char *, ...);
FILE *open_memstream(char **, size_t *);
int fprintf(FILE *, const char *, ...);
int fflush(FILE *);
int fclose(FILE *);
void *dlopen(const char *, int);
void *dlsym(void *, const char *);
void *tsearch(const void *, void **, int (*)(const void *, const void *));
void *tfind(const void *, void *const *, int (*)(const void *, const void *));
void *tdelete(const void *, void **, int (*)(const void *, const void *));
int pthread_mutex_lock(Mutex *);
int pthread_mutex_unlock(Mutex *);
int __cxa_atexit(void (*)(void *), void *, void *);
int *__errno_location(void);
