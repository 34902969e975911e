contend_library(perf_format LINK contend_base)
