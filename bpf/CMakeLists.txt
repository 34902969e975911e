# The eBPF object, compiled by clang whatever compiles the rest, and embedded in contend_bpf.
find_program(BPF_CLANG NAMES clang REQUIRED)
set(object ${CMAKE_CURRENT_BINARY_DIR}/futex.bpf.o)
set(includes ${PROJECT_SOURCE_DIR} ${libbpf_INCLUDE_DIRS} /usr/include/${CMAKE_LIBRARY_ARCHITECTURE})
list(TRANSFORM includes PREPEND -I)
add_custom_command(
  OUTPUT ${object}
  COMMAND ${BPF_CLANG} -target bpf -mcpu=v3 -O2 -g -Wall $<$<BOOL:${CONTEND_WERROR}>:-Werror>
          ${includes} -ffile-prefix-map=${PROJECT_SOURCE_DIR}=. -MD -MF ${object}.d
          -c ${CMAKE_CURRENT_SOURCE_DIR}/futex.bpf.c -o ${object}
  DEPENDS futex.bpf.c
  DEPFILE ${object}.d
  COMMAND_EXPAND_LISTS)

add_library(contend_bpf STATIC ${object})
set_source_files_properties(${object} PROPERTIES HEADER_FILE_ONLY ON EXTERNAL_OBJECT OFF)
contend_embed(contend_bpf futex_bpf_object ${object})
