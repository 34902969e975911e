add_subdirectory(perf_data/writer)
contend_tests(collectors EXCLUDE "programs/|writer/" LINK contend_collectors contend_perf_writer)
