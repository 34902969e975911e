contend_tests(kernels EXCLUDE "programs/" LINK contend_kernels)
