contend_tests(collectors EXCLUDE "programs/" LINK contend_collectors)
