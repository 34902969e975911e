# An object library, because each command registers itself and nothing else names it.
add_library(contend_cli OBJECT)
contend_sources(contend_cli EXCLUDE "^main\\.cpp$")
target_link_libraries(contend_cli PUBLIC contend_base CLI11::CLI11 nlohmann_json::nlohmann_json ZLIB::ZLIB)
foreach(library analysis sim kernels collectors)
  target_link_libraries(contend_cli PUBLIC $<TARGET_NAME_IF_EXISTS:contend_${library}>)
endforeach()
target_compile_definitions(contend_cli PRIVATE CONTEND_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and these templates compile in half the time at -O1.
target_compile_options(contend_cli PRIVATE $<$<CONFIG:Release>:-O1>)

add_executable(contend main.cpp)
target_link_libraries(contend PRIVATE contend_cli)
set_target_properties(contend PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

file(GLOB asset_lists CONFIGURE_DEPENDS *.cmake)
foreach(asset_list ${asset_lists})
  include(${asset_list})
endforeach()
