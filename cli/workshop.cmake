# Embeds every file of workshop/, and lists them in workshop_files.inc for cli/workshop/files.cpp.
set(workshop_folder ${PROJECT_SOURCE_DIR}/workshop)
file(GLOB_RECURSE workshop_files CONFIGURE_DEPENDS RELATIVE ${workshop_folder} ${workshop_folder}/*)
list(FILTER workshop_files EXCLUDE REGEX "__pycache__")
set(workshop_list "")
foreach(file ${workshop_files})
  string(MAKE_C_IDENTIFIER workshop_${file} symbol)
  contend_embed(contend_cli ${symbol} ${workshop_folder}/${file})
  string(APPEND workshop_list "WORKSHOP_FILE(\"${file}\", ${symbol})\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/workshop_files.inc CONTENT "${workshop_list}")
set_source_files_properties(workshop/files.cpp PROPERTIES
  COMPILE_DEFINITIONS "WORKSHOP_FILE_LIST=\"${PROJECT_BINARY_DIR}/generated/workshop_files.inc\"")
