add_subdirectory(writer)
contend_tests(perf_data EXCLUDE "programs/|writer/" LINK contend_analysis contend_kernels contend_perf_writer)
add_dependencies(perf_data_tests contend)
