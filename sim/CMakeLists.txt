contend_library(sim LINK contend_base Boost::context nlohmann_json::nlohmann_json)
