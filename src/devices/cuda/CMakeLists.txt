cmake_path(GET OUTBOARD_CUDA_HEADERS PARENT_PATH cuda_root)
find_program(OUTBOARD_NVCC nvcc PATHS ${cuda_root}/bin ${CUDAToolkit_BIN_DIR} NO_DEFAULT_PATH
  DOC "NVIDIA's compiler, for sparse products and the kernels that LAPACK needs")
set(OUTBOARD_EARLIER_NVCC "" CACHE FILEPATH
  "CUDA 12's compiler, for a second set of kernels that its drivers can load")
# Code for a major architecture runs on its minor ones: sm_80's on 8.6 and 8.9.
set(OUTBOARD_CUDA_CODE -arch=all-major CACHE STRING
  "nvcc's options for the GPUs to build for; by default each major one, and PTX for later ones")

# The driver and the sparse kernels, which compat/cusparse uses without the engine.
add_library(outboard_cuda_sparse STATIC
  context.cpp libraries.cpp places.cpp shortage.cpp sparse_launch.cpp sparse_stream.cpp
  toolkit.cpp ../exit_guard.cpp)
target_include_directories(outboard_cuda_sparse SYSTEM PUBLIC ${OUTBOARD_CUDA_HEADERS})
target_link_libraries(outboard_cuda_sparse PUBLIC outboard_sparse)

outboard_add_module(outboard_device_cuda outboard_device_plugin
  device.cpp foreign_memory.cpp precision.cpp queue.cpp routines.cpp)
target_link_libraries(outboard_device_cuda PRIVATE outboard_cuda_sparse)

# Defines a macro that says, for `outboard doctor`, what this compiler makes. Without one it is empty.
function(outboard_describe_kernels macro nvcc)
  set(text "")
  if(nvcc)
    execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "release ([0-9.]+)" banner "${banner}")
    list(JOIN OUTBOARD_CUDA_CODE " " options)
    set(text "built by nvcc ${CMAKE_MATCH_1} with ${options}")
  endif()
  target_compile_definitions(outboard_cuda_sparse PRIVATE ${macro}="${text}")
endfunction()
outboard_describe_kernels(OUTBOARD_KERNELS "${OUTBOARD_NVCC}")
outboard_describe_kernels(OUTBOARD_EARLIER_KERNELS "${OUTBOARD_EARLIER_NVCC}")
if(OUTBOARD_PORTABLE)
  set(cuda_root "")
endif()
target_compile_definitions(outboard_cuda_sparse PRIVATE OUTBOARD_CUDA_ROOT="${cuda_root}")

function(outboard_compile_kernels nvcc source code)
  add_custom_command(OUTPUT ${code}
    COMMAND ${nvcc} --fatbin ${OUTBOARD_CUDA_CODE} -std=c++17 --expt-relaxed-constexpr
      -I${PROJECT_SOURCE_DIR}/src -ccbin ${CMAKE_CXX_COMPILER} -allow-unsupported-compiler
      -Wno-deprecated-gpu-targets -MD -MF ${code}.d -o ${code} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
    DEPENDS ${source} DEPFILE ${code}.d VERBATIM)
endfunction()

# Compiles NAME.cu into the bytes of the symbols outboard_NAME and outboard_earlier_NAME. They lie in
# the section where cuobjdump looks.
function(outboard_embed_kernels target name)
  set(code ${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin)
  outboard_compile_kernels(${OUTBOARD_NVCC} ${name}.cu ${code})
  set(files ${code})
  set(earlier ".set outboard_earlier_${name}, outboard_${name}")
  if(OUTBOARD_EARLIER_NVCC)
    set(earlier_code ${CMAKE_CURRENT_BINARY_DIR}/earlier_${name}.fatbin)
    outboard_compile_kernels(${OUTBOARD_EARLIER_NVCC} ${name}.cu ${earlier_code})
    list(APPEND files ${earlier_code})
    set(earlier ".balign 8; outboard_earlier_${name}: .incbin \\\"${earlier_code}\\\"")
  endif()
  file(CONFIGURE OUTPUT ${code}.cpp CONTENT [[
asm(".pushsection .nv_fatbin, \"a\"; .globl outboard_${name}, outboard_earlier_${name};"
    ".hidden outboard_${name}, outboard_earlier_${name};"
    ".balign 8; outboard_${name}: .incbin \"${code}\"; ${earlier}; .popsection");
]])
  target_sources(${target} PRIVATE ${code}.cpp)
  # A unity build would drop the dependency, and keep old kernels.
  set_source_files_properties(${code}.cpp PROPERTIES
    OBJECT_DEPENDS "${files}" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

if(OUTBOARD_NVCC)
  outboard_embed_kernels(outboard_cuda_sparse sparse_kernels)
  target_compile_definitions(outboard_cuda_sparse PRIVATE OUTBOARD_HAS_SPARSE_KERNELS)
else()
  message(NOTICE "Building the CUDA device without sparse products: nvcc was not found")
endif()
if(OUTBOARD_NVCC AND EXISTS ${OUTBOARD_CUDA_HEADERS}/cusolverDn.h)
  outboard_embed_kernels(outboard_device_cuda kernels)
  target_compile_definitions(outboard_device_cuda PRIVATE OUTBOARD_HAS_LAPACK)
  target_sources(outboard_device_cuda PRIVATE cusolver.cpp kernels.cpp solver.cpp)
else()
  message(NOTICE "Building the CUDA device without LAPACK: nvcc or cusolverDn.h was not found")
endif()
