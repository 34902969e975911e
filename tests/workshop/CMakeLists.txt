contend_tests(workshop)
add_dependencies(workshop_tests contend)
