contend_library(sim LINK contend_base Boost::context nlohmann_json::nlohmann_json)

foreach(profile epyc-milan-2s ryzen-5950x xeon-icelake-2s)
  string(MAKE_C_IDENTIFIER ${profile} symbol)
  contend_embed(contend_sim ${symbol} ${CMAKE_CURRENT_SOURCE_DIR}/machines/${profile}.json)
endforeach()
