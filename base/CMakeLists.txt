contend_library(base LINK fmt::fmt)
