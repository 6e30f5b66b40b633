// Tells the sanitizers what they cannot see for themselves: where the gaps between an arena's objects are,
// and which bytes a library that was built without them has written.
#pragma once

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define PC_ASAN 1
#endif
#if __has_feature(memory_sanitizer)
#define PC_MSAN 1
#endif
#if __has_feature(thread_sanitizer)
#define PC_TSAN 1
#endif
#elif defined(__SANITIZE_ADDRESS__)
#define PC_ASAN 1
#endif

#if defined(PC_ASAN) || defined(PC_MSAN) || defined(PC_TSAN) || defined(__SANITIZE_THREAD__)
#define PC_SANITIZED 1 // So all memory has to come from malloc().
#else
#define PC_SANITIZED 0
#endif

#ifdef PC_ASAN
#include <sanitizer/asan_interface.h>
#define PC_RED_ZONE_BYTES 16
#define PC_FORBID(at, size) __asan_poison_memory_region(at, size)
#define PC_PERMIT(at, size) __asan_unpoison_memory_region(at, size)
#else
#define PC_RED_ZONE_BYTES 0
#define PC_FORBID(at, size) ((void)0)
#define PC_PERMIT(at, size) ((void)0)
#endif

#ifdef PC_MSAN
#include <sanitizer/msan_interface.h>
#define PC_WRITTEN_BY_LIBRARY(at, size) __msan_unpoison(at, size)
#else
#define PC_WRITTEN_BY_LIBRARY(at, size) ((void)0)
#endif
