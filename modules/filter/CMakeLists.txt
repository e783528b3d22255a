fourcorner_module(filter
  src/linear_plan.cpp
  src/padded_size.cpp
  src/reach.cpp
  src/stripe_lines.cpp
  src/taps.cpp)
target_link_libraries(fourcorner_filter PUBLIC fourcorner_algo PRIVATE fmt::fmt)
