contend_tests(render LINK contend_render contend_record)
add_dependencies(render_tests contend)
