contend_library(analysis LINK contend_base contend_perf_format PkgConfig::libdw PkgConfig::libzstd PkgConfig::sqlite3
                Zydis::Zydis nlohmann_json::nlohmann_json Threads::Threads ${IBERTY_LIBRARY})
