contend_library(collectors LINK contend_base PkgConfig::libbpf Threads::Threads ${PFM_LIBRARY})
