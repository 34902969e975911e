add_executable(replay_server replay_server.cpp)
target_compile_options(replay_server PRIVATE -O2 -g)
target_link_options(replay_server PRIVATE -pthread)

add_executable(replay_bench replay_bench.cpp capture.cpp)
target_link_libraries(replay_bench PRIVATE contend_record)
target_compile_definitions(replay_bench PRIVATE REPLAY_SERVER="$<TARGET_FILE:replay_server>")
add_dependencies(replay_bench replay_server)
