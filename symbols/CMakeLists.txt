contend_library(symbols LINK contend_base PkgConfig::libdw Zydis::Zydis ${IBERTY_LIBRARY})
