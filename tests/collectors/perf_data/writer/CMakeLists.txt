# Shared by the tests and the benchmark, and optimised because it writes millions of samples.
contend_library(perf_writer LINK contend_base)
