# Programs under programs/ folders are compiled by the tests themselves.
contend_tests(symbols EXCLUDE "programs/" LINK contend_symbols contend_sim)
