contend_library(render HEADERS cold_headers LINK contend_analysis contend_kernels contend_collectors
                nlohmann_json::nlohmann_json PkgConfig::libutf8proc PkgConfig::md4c_html ZLIB::ZLIB
                $<LINK_ONLY:PkgConfig::ncursesw>)
# Without its definitions, which would keep the precompiled headers from being used.
target_include_directories(contend_render SYSTEM PRIVATE ${ncursesw_INCLUDE_DIRS})
contend_cold_code(contend_render)

# The pages' styles and scripts: html/shell/dom.js is CONTEND_EMBEDDED(shell_dom_js).
set(html_folder ${CMAKE_CURRENT_SOURCE_DIR}/html)
file(GLOB_RECURSE html_assets CONFIGURE_DEPENDS RELATIVE ${html_folder}
     ${html_folder}/*.css ${html_folder}/*.js)
foreach(asset ${html_assets})
  string(MAKE_C_IDENTIFIER ${asset} symbol)
  contend_embed(contend_render ${symbol} ${html_folder}/${asset})
endforeach()
