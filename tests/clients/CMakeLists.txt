# Programs and libraries that know nothing of Outboard, for the Python tests to run under it.
find_package(BLAS REQUIRED)
set(CMAKE_CXX_VISIBILITY_PRESET default)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/clients)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/clients)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_executable(scenario scenario.cpp)
target_link_libraries(scenario PRIVATE BLAS::BLAS Threads::Threads)

# A BLAS of one routine, and a module that is linked to it.
function(add_mock name)
  add_library(blas_${name} SHARED mock_blas.cpp)
  add_library(caller_${name} MODULE mock_caller.cpp)
  target_compile_definitions(blas_${name} PUBLIC ${ARGN})
  target_link_libraries(caller_${name} PRIVATE blas_${name})
endfunction()
add_mock(narrow INTEGER=int)
add_mock(twin INTEGER=int)
add_mock(wide INTEGER=long)
add_mock(bare INTEGER=long WITHOUT_ISAMAX)
target_link_options(blas_twin PRIVATE LINKER:--hash-style=sysv)

# The first links one BLAS, and a library that links another.
add_library(caller_top MODULE mock_main.cpp)
add_library(middle SHARED mock_caller.cpp)
target_link_libraries(middle PRIVATE blas_narrow)
target_link_libraries(caller_top PRIVATE -Wl,--no-as-needed middle blas_twin)
add_library(caller_constructor MODULE mock_constructor.cpp)
target_link_libraries(caller_constructor PRIVATE middle Threads::Threads)

add_library(caller_unlinked MODULE mock_caller.cpp)
add_library(caller_with_blas_inside MODULE mock_caller.cpp mock_blas.cpp)
add_executable(with_blas_inside mock_main.cpp mock_caller.cpp mock_blas.cpp)
add_executable(static_program mock_main.cpp mock_caller.cpp mock_blas.cpp)
target_link_options(static_program PRIVATE -static)
foreach(target caller_unlinked caller_with_blas_inside with_blas_inside static_program)
  target_compile_definitions(${target} PRIVATE INTEGER=int)
endforeach()
