# The library that `record --heap` loads into its target, embedded in contend_preload. It is built
# apart from the project's flags: it must bring no sanitizer or C++ runtime into another program.
set(library ${CMAKE_CURRENT_BINARY_DIR}/heap_hooks.so)
set(sources heap_hooks.c call_sites.c block_index.c old_glibc.c)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
add_custom_command(
  OUTPUT ${library}
  COMMAND ${CMAKE_C_COMPILER} -std=gnu11 -O2 -Wall -Wextra $<$<BOOL:${CONTEND_WERROR}>:-Werror>
          -shared -fPIC -fvisibility=hidden -fno-builtin -fno-omit-frame-pointer
          -fno-optimize-sibling-calls -static-libgcc -s
          -Wl,-z,now,-z,nodelete -I${PROJECT_SOURCE_DIR} ${sources} -o ${library}
          -Wl,--wrap=_dl_find_object,--wrap=pthread_once,--wrap=__pthread_key_create
          -Wl,--no-as-needed -l:libdl.so.2
  DEPENDS ${sources} heap_table.h old_glibc.h recording.h
  COMMAND_EXPAND_LISTS)

add_library(contend_preload STATIC)
contend_embed(contend_preload heap_hooks_library ${library})
