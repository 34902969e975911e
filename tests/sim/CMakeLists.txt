contend_tests(sim EXCLUDE "programs/" LINK contend_sim)
