# The lock kernels and their native stress tests again, under ThreadSanitizer, which cannot be
# combined with the other sanitizers. These objects take the place of the library's own.
if(CONTEND_SANITIZE)
  return()
endif()

contend_tests(tsan LINK contend_kernels)
# It must see the start barrier in native/ too, or what that orders looks like a race.
file(GLOB lock_sources CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/kernels/locks/*.cpp ${PROJECT_SOURCE_DIR}/kernels/native/*.cpp)
list(APPEND lock_sources ../locks/lock_points.cpp ../locks/native_stress_test.cpp)
target_sources(tsan_tests PRIVATE ${lock_sources})
set_source_files_properties(${lock_sources} PROPERTIES UNITY_GROUP tests_kernels_tsan_1)
set_target_properties(tsan_tests PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
target_compile_options(tsan_tests PRIVATE -fsanitize=thread)
target_link_options(tsan_tests PRIVATE -fsanitize=thread)
