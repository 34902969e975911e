contend_tests(cli EXCLUDE "programs/" LINK contend_cli)
add_dependencies(cli_tests contend)
