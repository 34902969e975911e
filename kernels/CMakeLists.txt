contend_library(kernels LINK contend_sim Threads::Threads)
