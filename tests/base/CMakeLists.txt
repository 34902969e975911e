contend_tests(base)
