contend_library(symbols LINK contend_base PkgConfig::libbpf PkgConfig::libdw Zydis::Zydis ${IBERTY_LIBRARY})
