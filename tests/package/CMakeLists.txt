# The static binary cannot be sanitized, and the rest here runs no code that could be.
if(CONTEND_SANITIZE)
  return()
endif()

contend_tests(package EXCLUDE "programs/" LINK contend_preload)
target_compile_definitions(package_tests PRIVATE CONTEND_CMAKE="${CMAKE_COMMAND}")
add_dependencies(package_tests contend)
