find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(engine_tests
  call/call_test.cpp
  devices/conformance_test.cpp devices/placement_test.cpp
  engine/dispatcher_test.cpp engine/offloader_test.cpp engine/recovery_test.cpp
  engine/team_test.cpp
  host/host_workspace_test.cpp host/plain_kernels_test.cpp
  lapack/drivers_test.cpp
  plan/cost_test.cpp plan/schedule_test.cpp plan/what_if_test.cpp plan/work_division_test.cpp
  report/savings_test.cpp
  settings/values_test.cpp
  support/problem.cpp
  system/cores_test.cpp)
target_compile_options(engine_tests PRIVATE $<$<CONFIG:Release>:-O1>)  # builds sooner
target_include_directories(engine_tests PRIVATE .)
target_link_libraries(engine_tests PRIVATE outboard_core GTest::gtest_main)
add_dependencies(engine_tests outboard_device_emulated)
gtest_discover_tests(engine_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)

add_subdirectory(library)
if(NOT OUTBOARD_SANITIZE)
  add_subdirectory(clients)
endif()
