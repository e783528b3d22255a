#pragma once

// These compile a function for later x86 processors too, and pick at load time. The versions round
// alike. ThreadSanitizer is not ready by then, and Clang cannot do it for templates.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define FOURCORNER_WIDE_VECTORS __attribute__((target_clones("avx2", "default"), flatten))
#define FOURCORNER_COUNTS_BITS __attribute__((target_clones("popcnt", "default")))
#else
#define FOURCORNER_WIDE_VECTORS
#define FOURCORNER_COUNTS_BITS
#endif
