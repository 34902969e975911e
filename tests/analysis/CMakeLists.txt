# Programs under programs/ folders are compiled by the tests themselves.
contend_tests(analysis EXCLUDE "programs/" LINK contend_analysis)
