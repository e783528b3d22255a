fourcorner_module(filter
  src/linear_plan.cpp
  src/padded_size.cpp
  src/reach.cpp)
target_link_libraries(fourcorner_filter PUBLIC fourcorner_algo PRIVATE fmt::fmt)
