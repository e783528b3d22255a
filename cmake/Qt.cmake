# Sets FOURCORNER_HAS_QT. Without it, the plain window is the only one.

set(FOURCORNER_HAS_QT OFF)
if(FOURCORNER_QT)
  find_package(Qt6 6.4 QUIET COMPONENTS Widgets Test)
  if(Qt6_FOUND)
    set(FOURCORNER_HAS_QT ON)
  elseif(FOURCORNER_QT STREQUAL "AUTO")
    message(STATUS "Qt 6.4 or later was not found, so there will be no desktop app")
  else()
    message(FATAL_ERROR "FOURCORNER_QT is ON, but Qt 6.4 or later was not found")
  endif()
endif()
