contend_library(analysis LINK contend_sim)
