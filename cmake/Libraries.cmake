# The libraries that Contend needs, each with the oldest version that will do.

# Not left to find_package, which also refuses a newer major version, and to pkg-config, whose
# error does not tell too old from absent.
function(contend_require name minimum found)
  if(found VERSION_LESS minimum)
    message(SEND_ERROR "${name} ${found} is too old: Contend needs ${minimum} or later.\n"
                       "Install a newer one, or use the self-contained binary (docs/install.md).")
  endif()
endfunction()

function(contend_find_package name minimum)
  find_package(${name} REQUIRED ${ARGN} GLOBAL)
  contend_require(${name} ${minimum} "${${name}_VERSION}")
endfunction()

function(contend_find_module name minimum)
  string(MAKE_C_IDENTIFIER ${name} target)
  pkg_check_modules(${target} REQUIRED IMPORTED_TARGET ${name})
  contend_require(${name} ${minimum} "${${target}_VERSION}")
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  contend_require(GCC 12 ${CMAKE_CXX_COMPILER_VERSION})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
contend_find_package(Boost 1.71 CONFIG COMPONENTS context)
contend_find_package(CLI11 2.1)
contend_find_package(fmt 9.0)
contend_find_package(nlohmann_json 3.11)
contend_find_package(zydis 4.0)    # ZydisDecoderDecodeFull
contend_find_module(libbpf 1.0)    # a failed call returns null, not an error as a pointer
contend_find_module(libdw 0.171)   # dwarf_get_units
contend_find_module(libelf 0.171)
contend_find_module(libutf8proc 2.3)
contend_find_module(libzstd 1.3)
contend_find_module(md4c-html 0.4.4)
contend_find_module(ncursesw 6.0)  # use_tioctl
contend_find_module(sqlite3 3.36)  # sqlite3_serialize is always built in
target_link_libraries(PkgConfig::libdw INTERFACE PkgConfig::libelf)
find_library(IBERTY_LIBRARY iberty REQUIRED)
find_library(PFM_LIBRARY pfm REQUIRED)
