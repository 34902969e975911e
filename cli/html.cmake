# Embeds the pages' styles and scripts: render/html/shell/dom.js is CONTEND_EMBEDDED(shell_dom_js).
set(html_folder ${CMAKE_CURRENT_SOURCE_DIR}/render/html)
file(GLOB_RECURSE html_assets CONFIGURE_DEPENDS RELATIVE ${html_folder}
     ${html_folder}/*.css ${html_folder}/*.js)
foreach(asset ${html_assets})
  string(MAKE_C_IDENTIFIER ${asset} symbol)
  contend_embed(contend_cli ${symbol} ${html_folder}/${asset})
endforeach()
