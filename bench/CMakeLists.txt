find_package(BLAS REQUIRED)

add_executable(overhead overhead.cpp)
target_link_libraries(overhead PRIVATE BLAS::BLAS fmt::fmt-header-only ${CMAKE_DL_LIBS})
set_target_properties(overhead PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

if(OUTBOARD_CUDA AND OUTBOARD_CUDA_HEADERS)
  add_executable(library_benchmark
    library/allocation.cpp library/data.cpp library/harness.cpp library/main.cpp library/ours.cpp
    library/peer.cpp library/pinned.cpp library/resident.cpp library/transfers.cpp)
  target_include_directories(library_benchmark SYSTEM PRIVATE ${OUTBOARD_CUDA_HEADERS})
  cmake_path(GET OUTBOARD_CUDA_HEADERS PARENT_PATH cuda_root)
  target_compile_definitions(library_benchmark PRIVATE OUTBOARD_CUDA_ROOT="${cuda_root}")
  target_link_libraries(library_benchmark PRIVATE outboard_library ${CMAKE_DL_LIBS})
  # It compiles sooner, and what it measures is in the libraries.
  target_compile_options(library_benchmark PRIVATE -O1)
  # The build tree may be copied to the machine that has the GPU.
  set_target_properties(library_benchmark PROPERTIES
    OUTPUT_NAME library RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench
    BUILD_RPATH_USE_ORIGIN ON UNITY_BUILD_BATCH_SIZE 0)
endif()
