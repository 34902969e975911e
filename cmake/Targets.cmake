# How a folder becomes a target.

if(POLICY CMP0174)
  cmake_policy(SET CMP0174 NEW) # an empty EXCLUDE is no mistake
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>")
if(CONTEND_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-Werror>)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC 12 reports these falsely inside std::string and std::optional (GCC bugs 105329, 80635).
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict;-Wno-maybe-uninitialized>")
else()
  # Clang 19 reports what libstdc++ 12 and Boost use inside their own templates. Its check of
  # indirect calls reads the bytes before a function, which generated code does not have.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-deprecated-declarations>)
  set(unchecked -fno-sanitize=function)
endif()
if(CONTEND_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${CONTEND_SANITIZE};${unchecked};-fno-sanitize-recover=all>")
  add_compile_definitions(CONTEND_SANITIZED)
  add_link_options(-fsanitize=${CONTEND_SANITIZE})
endif()
include_directories(${PROJECT_SOURCE_DIR})

include(${CMAKE_CURRENT_LIST_DIR}/Unity.cmake)

# Gives TARGET every .cpp file below the current folder, except those matching EXCLUDE. A unity
# build reuses the precompiled HEADERS, by default the product's.
function(contend_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE;HEADERS" "")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX ${arg_EXCLUDE})
  endif()
  contend_group_sources(${sources})
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CONTEND_UNITY} UNITY_BUILD_MODE GROUP)
  if(NOT arg_HEADERS)
    set(arg_HEADERS product_headers)
  endif()
  if(TARGET ${arg_HEADERS})
    target_precompile_headers(${target} REUSE_FROM ${arg_HEADERS})
  endif()
endfunction()

# For code that is never hot. Its templates compile in half the time at -O1.
function(contend_cold_code target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()

# contend_library(NAME [EXCLUDE regex] LINK libraries...) makes the current folder contend_NAME.
function(contend_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCLUDE;HEADERS" "LINK")
  add_library(contend_${name} STATIC)
  contend_sources(contend_${name} EXCLUDE "${arg_EXCLUDE}" HEADERS "${arg_HEADERS}")
  target_link_libraries(contend_${name} PUBLIC ${arg_LINK})
endfunction()

# Puts the bytes of FILE into TARGET. C++ reads them through CONTEND_EMBEDDED(SYMBOL).
function(contend_embed target symbol file)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${symbol}.s)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.s.in ${source} @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
  target_sources(${target} PRIVATE ${source})
endfunction()
