contend_library(test_support HEADERS test_headers LINK contend_base GTest::gmock rapidcheck nlohmann_json::nlohmann_json)
target_compile_options(contend_test_support PRIVATE -O0)
target_compile_definitions(contend_test_support PRIVATE
  CONTEND_BINARY="${PROJECT_BINARY_DIR}/contend" CONTEND_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
