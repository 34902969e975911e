contend_library(sim LINK contend_base Boost::context)
