fourcorner_module(filter
  destripe/lines.cpp
  edge_bands.cpp
  linear_plan.cpp
  padded_size.cpp
  reach.cpp
  report.cpp
  taps.cpp)
target_link_libraries(fourcorner_filter PUBLIC fourcorner_algo PRIVATE fourcorner_core fmt::fmt)
fourcorner_precompile(filter)
