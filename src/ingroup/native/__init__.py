"""What numba needs and has no syntax for: the decorators, the cache of machine code, and SIMD."""
