contend_library(collectors LINK contend_base contend_bpf contend_preload contend_perf_format PkgConfig::libbpf Threads::Threads ${PFM_LIBRARY})
