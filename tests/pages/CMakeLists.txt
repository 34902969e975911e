contend_tests(pages LINK contend_cli)
add_dependencies(pages_tests contend)
