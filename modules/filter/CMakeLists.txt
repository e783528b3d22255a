fourcorner_module(filter
  linear_plan.cpp
  padded_size.cpp
  reach.cpp
  stripe_lines.cpp
  taps.cpp)
target_link_libraries(fourcorner_filter PUBLIC fourcorner_algo PRIVATE fmt::fmt)
