# contend-static: the objects of `contend`, linked again so that the program needs no other file.

# Appends to the list named RESULT what TARGET links of this project's own libraries, at any depth.
function(contend_own_libraries target result)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  foreach(library ${libraries})
    if(library MATCHES "^contend_" AND NOT library IN_LIST ${result})
      list(APPEND ${result} ${library})
      contend_own_libraries(${library} ${result})
    endif()
  endforeach()
  return(PROPAGATE ${result})
endfunction()

add_executable(contend-static EXCLUDE_FROM_ALL $<TARGET_OBJECTS:contend>)
file(GLOB static_sources CONFIGURE_DEPENDS static/*.cpp)
target_sources(contend-static PRIVATE ${static_sources})

contend_own_libraries(contend own_libraries)
add_dependencies(contend-static ${own_libraries})
# By file, since a target would bring its shared libraries along.
foreach(library ${own_libraries})
  get_target_property(type ${library} TYPE)
  if(type STREQUAL OBJECT_LIBRARY)
    target_sources(contend-static PRIVATE $<TARGET_OBJECTS:${library}>)
  else()
    list(APPEND own_archives $<TARGET_FILE:${library}>)
  endif()
endforeach()

# Debian ships no archive of these. Their shared libraries change when the packages do.
set(rebuilt_folder ${PROJECT_BINARY_DIR}/static-libraries)
set(rebuilt_archives libfmt.a libmd4c-html.a libmd4c.a libZydis.a)
list(TRANSFORM rebuilt_archives PREPEND ${rebuilt_folder}/)
add_custom_command(OUTPUT ${rebuilt_archives}
                   COMMAND ${PROJECT_SOURCE_DIR}/scripts/static-libraries ${rebuilt_folder}
                   DEPENDS ${PROJECT_SOURCE_DIR}/scripts/static-libraries $<TARGET_FILE:fmt::fmt>
                           $<TARGET_FILE:Zydis::Zydis>)
add_custom_target(static-libraries DEPENDS ${rebuilt_archives})
add_dependencies(contend-static static-libraries)

target_link_libraries(contend-static PRIVATE
  -Wl,--start-group ${own_archives} -Wl,--end-group ${rebuilt_archives}
  -lboost_context -lbpf -ldw -lelf -liberty -lncursesw -ltinfo -lpfm -lsqlite3 -lutf8proc
  -lbz2 -llzma -lzstd -lz)
# glibc warns of each call that would load the host's libraries, so a new one fails the link.
target_link_options(contend-static PRIVATE -static-pie
                    LINKER:--fatal-warnings,--gc-sections,--wrap=dlopen)
