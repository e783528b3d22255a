fourcorner_module(motion
  homography.cpp)
target_link_libraries(fourcorner_motion PUBLIC fourcorner_algo PRIVATE ${FOURCORNER_OPENCV_GEOMETRY})
