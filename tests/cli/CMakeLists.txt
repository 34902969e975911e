contend_tests(cli LINK contend_cli)
add_dependencies(cli_tests contend)
