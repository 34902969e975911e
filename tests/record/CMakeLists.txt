contend_tests(record EXCLUDE "programs/" LINK contend_record contend_analysis contend_perf_writer)
add_dependencies(record_tests contend)
