# Links OpenCV's static libraries, for a wheel that is to run anywhere. Debian's shared ones need
# OpenGL and X11, which auditwheel does not bundle and servers lack.

find_package(LAPACK REQUIRED)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
foreach(module core flann imgproc features2d calib3d)
  find_library(FOURCORNER_static_${module} libopencv_${module}.a REQUIRED)
  set_property(TARGET opencv_${module} PROPERTY IMPORTED_LOCATION_RELEASE ${FOURCORNER_static_${module}})
endforeach()
add_library(fourcorner_no_opengl STATIC ${CMAKE_CURRENT_LIST_DIR}/no_opengl.cpp)
set_property(TARGET opencv_core APPEND PROPERTY INTERFACE_LINK_LIBRARIES
  $<LINK_ONLY:LAPACK::LAPACK> $<LINK_ONLY:TBB::tbb> $<LINK_ONLY:ZLIB::ZLIB> $<LINK_ONLY:fourcorner_no_opengl>)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
