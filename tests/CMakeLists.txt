find_package(GTest REQUIRED)
include(GoogleTest)

add_library(sparse_problem STATIC support/sparse_problem.cpp)
target_compile_options(sparse_problem PRIVATE $<$<CONFIG:Release>:-O1>)
target_include_directories(sparse_problem PUBLIC .)
target_link_libraries(sparse_problem PUBLIC GTest::gtest)

add_executable(engine_tests
  call/call_test.cpp
  devices/conformance_test.cpp devices/placement_test.cpp devices/presence_test.cpp
  devices/shortage_test.cpp
  engine/build_record_test.cpp engine/dispatcher_test.cpp engine/offloader_test.cpp
  engine/rate_cache_test.cpp engine/recovery_test.cpp engine/team_test.cpp
  host/host_workspace_test.cpp host/plain_kernels_test.cpp host/sparse_kernels_test.cpp
  lapack/drivers_test.cpp
  plan/cost_test.cpp plan/rate_search_test.cpp plan/schedule_test.cpp plan/sparse_cost_test.cpp
  plan/spinning_test.cpp plan/what_if_test.cpp plan/work_division_test.cpp
  report/savings_test.cpp
  settings/values_test.cpp
  support/problem.cpp
  system/cores_test.cpp system/loaded_objects_test.cpp system/workers_test.cpp)
target_compile_options(engine_tests PRIVATE $<$<CONFIG:Release>:-O1>)  # builds sooner
target_include_directories(engine_tests PRIVATE .)
target_link_libraries(engine_tests PRIVATE outboard_core sparse_problem GTest::gtest_main)
add_dependencies(engine_tests outboard_device_emulated)
# Building OpenCL's kernels takes minutes, so those tests are left to `pytest --opencl`.
gtest_discover_tests(engine_tests TEST_FILTER -*/opencl
  NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

# The thread sanitizer cannot follow the simulator's fibres, and they have no threads.
if(NOT OUTBOARD_SANITIZE STREQUAL thread)
  set(Boost_USE_STATIC_LIBS ON)  # so that the tests can be taken to a GPU's machine as they are
  find_package(Boost REQUIRED CONFIG COMPONENTS context)
  target_sources(engine_tests PRIVATE
    sparse/fixture.cpp sparse/kernels_test.cpp sparse/large_test.cpp sparse/matrices.cpp
    sparse/simulator.cpp)
  target_link_libraries(engine_tests PRIVATE outboard_sparse Boost::context)
endif()

add_subdirectory(library)
if(NOT OUTBOARD_SANITIZE)
  add_subdirectory(clients)
endif()
if(TARGET outboard_cusparse)
  add_subdirectory(compat)
endif()
