contend_library(kernels LINK contend_sim Threads::Threads)
# A loop of a few instructions runs at half speed if it happens to cross a 64-byte boundary.
target_compile_options(contend_kernels PRIVATE -falign-loops=32)
