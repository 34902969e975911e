# Benchmarks are built on request: cmake --build build --target NAME.
find_package(benchmark REQUIRED)
add_folders_below(EXCLUDE_FROM_ALL)
