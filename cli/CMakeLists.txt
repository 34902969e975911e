# An object library, because each command registers itself and nothing else names it.
add_library(contend_cli OBJECT)
contend_sources(contend_cli EXCLUDE "^main\\.cpp$")
target_link_libraries(contend_cli PUBLIC contend_analysis contend_collectors contend_kernels
                      CLI11::CLI11 nlohmann_json::nlohmann_json PkgConfig::libutf8proc ZLIB::ZLIB)
target_compile_definitions(contend_cli PRIVATE CONTEND_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and these templates compile in half the time at -O1.
target_compile_options(contend_cli PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(contend main.cpp)
target_link_libraries(contend PRIVATE contend_cli)
set_target_properties(contend PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(html.cmake)
include(workshop.cmake)
