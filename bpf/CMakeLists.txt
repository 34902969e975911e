# The eBPF objects, compiled by clang whatever compiles the rest, and embedded in contend_bpf.
find_program(BPF_CLANG NAMES clang REQUIRED)
set(includes ${PROJECT_SOURCE_DIR} ${libbpf_INCLUDE_DIRS} /usr/include/${CMAKE_LIBRARY_ARCHITECTURE})
list(TRANSFORM includes PREPEND -I)
add_library(contend_bpf STATIC)

# Further arguments go to the compiler. C++ reads the object through CONTEND_EMBEDDED(NAME_bpf).
function(bpf_object name source)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.bpf.o)
  add_custom_command(
    OUTPUT ${object}
    COMMAND ${BPF_CLANG} -target bpf -mcpu=v3 -O2 -g -Wall $<$<BOOL:${CONTEND_WERROR}>:-Werror>
            ${ARGN} ${includes} -ffile-prefix-map=${PROJECT_SOURCE_DIR}=. -MD -MF ${object}.d
            -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object}
    DEPENDS ${source}
    DEPFILE ${object}.d
    COMMAND_EXPAND_LISTS)
  target_sources(contend_bpf PRIVATE ${object})
  set_source_files_properties(${object} PROPERTIES HEADER_FILE_ONLY ON EXTERNAL_OBJECT OFF)
  contend_embed(contend_bpf ${name}_bpf ${object})
endfunction()

bpf_object(futex futex.bpf.c)
bpf_object(futex_for_old_kernels futex.bpf.c -DOLD_KERNELS)
# It needs nothing of newer kernels.
bpf_object(sample_filter sample_filter.bpf.c -DOLD_KERNELS)
bpf_object(go_semaphores go_semaphores.bpf.c)
