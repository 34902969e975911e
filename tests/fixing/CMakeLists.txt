contend_tests(fixing LINK contend_analysis contend_sim)
add_dependencies(fixing_tests contend)
