contend_tests(guests)
add_dependencies(guests_tests contend)
