# libFuzzer targets. They need clang: cmake --preset fuzz.
if(CONTEND_FUZZ)
  add_folders_below()
endif()
