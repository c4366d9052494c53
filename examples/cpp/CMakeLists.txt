cmake_minimum_required(VERSION 3.22)
project(OutboardExamples LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(Outboard REQUIRED)

add_executable(resident_chain resident_chain.cpp)
target_link_libraries(resident_chain PRIVATE Outboard::outboard)

# Debian's libopencv-core-dev has no file for find_package.
find_path(OPENCV_HEADERS opencv2/core.hpp PATH_SUFFIXES opencv4)
find_library(OPENCV_CORE opencv_core)
if(OPENCV_HEADERS AND OPENCV_CORE)
  add_executable(opencv_image opencv_image.cpp)
  target_include_directories(opencv_image SYSTEM PRIVATE ${OPENCV_HEADERS})
  target_link_libraries(opencv_image PRIVATE Outboard::outboard ${OPENCV_CORE})
else()
  message(STATUS "Leaving out opencv_image: OpenCV was not found")
endif()

find_package(Eigen3 QUIET NO_MODULE)
if(Eigen3_FOUND)
  add_executable(eigen_map eigen_map.cpp)
  target_link_libraries(eigen_map PRIVATE Outboard::outboard Eigen3::Eigen)
else()
  message(STATUS "Leaving out eigen_map: Eigen was not found")
endif()
