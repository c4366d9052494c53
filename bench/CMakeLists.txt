find_package(BLAS REQUIRED)

add_executable(overhead overhead.cpp)
target_link_libraries(overhead PRIVATE BLAS::BLAS fmt::fmt-header-only ${CMAKE_DL_LIBS})
set_target_properties(overhead PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
