add_subdirectory(tsan)
contend_tests(kernels EXCLUDE "programs/|tsan/" LINK contend_kernels)
