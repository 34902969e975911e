add_subdirectory(heap/preload)
contend_library(collectors LINK contend_base contend_bpf contend_preload PkgConfig::libbpf
                PkgConfig::libzstd Threads::Threads ${PFM_LIBRARY})
