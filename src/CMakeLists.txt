# What devices need as well as the engine.
add_library(outboard_base STATIC
  call/arguments.cpp call/matrix.cpp call/split.cpp host/plain_kernels.cpp)
target_include_directories(outboard_base PUBLIC .)
target_link_libraries(outboard_base PUBLIC fmt::fmt-header-only Threads::Threads ${CMAKE_DL_LIBS})

add_library(outboard_core STATIC
  call/lapack_arguments.cpp
  devices/catalog.cpp devices/cuda/visibility.cpp devices/placement.cpp
  engine/accelerator.cpp engine/calibration.cpp engine/dispatcher.cpp engine/division.cpp
  engine/lapack_runner.cpp engine/mover.cpp engine/offloader.cpp engine/pipeline.cpp
  engine/profile_file.cpp engine/rate_cache.cpp engine/stager.cpp engine/team.cpp
  host/balancing.cpp host/host_blas.cpp host/host_workspace.cpp
  lapack/block_qr.cpp lapack/eigenproblems.cpp lapack/exchange.cpp lapack/linear_systems.cpp
  lapack/norms.cpp lapack/orthogonal.cpp lapack/singular.cpp lapack/steps.cpp
  memory/arena.cpp memory/copy.cpp memory/host_memory.cpp memory/prefault.cpp
  plan/balance.cpp plan/cost.cpp plan/experience.cpp plan/lapack_cost.cpp plan/schedule.cpp
  plan/steps.cpp plan/tiling.cpp plan/what_if.cpp
  report/render.cpp report/savings.cpp report/session.cpp
  settings/settings.cpp settings/values.cpp
  system/cores.cpp system/rank.cpp system/threads.cpp)
target_link_libraries(outboard_core PUBLIC outboard_base nlohmann_json::nlohmann_json)

# A library that is loaded into other people's programs. It carries its own C++ runtime, hidden:
# loading the system's would keep a program from loading the newer one that it ships.
function(outboard_add_module name export)
  add_library(${name} MODULE ${ARGN})
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "{ global: ${export}; local: *; };\n")
  target_link_options(${name} PRIVATE LINKER:--version-script=${script} LINKER:--gc-sections)
  if(NOT OUTBOARD_SANITIZE)
    target_link_options(${name} PRIVATE -static-libstdc++ LINKER:--no-undefined)
  endif()
  install(TARGETS ${name} DESTINATION lib)
endfunction()

outboard_add_module(outboard_device_emulated outboard_device_plugin
  devices/emulated/device.cpp devices/emulated/queue.cpp devices/emulated/solver.cpp)
target_link_libraries(outboard_device_emulated PRIVATE outboard_base)

if(OUTBOARD_CUDA AND OUTBOARD_CUDA_HEADERS)
  outboard_add_module(outboard_device_cuda outboard_device_plugin
    devices/cuda/context.cpp devices/cuda/device.cpp devices/cuda/exit_guard.cpp
    devices/cuda/libraries.cpp devices/cuda/queue.cpp devices/cuda/routines.cpp)
  target_include_directories(outboard_device_cuda SYSTEM PRIVATE ${OUTBOARD_CUDA_HEADERS})
  cmake_path(GET OUTBOARD_CUDA_HEADERS PARENT_PATH cuda_root)
  target_compile_definitions(outboard_device_cuda PRIVATE OUTBOARD_CUDA_ROOT="${cuda_root}")
  target_link_libraries(outboard_device_cuda PRIVATE outboard_base)

  find_program(OUTBOARD_NVCC nvcc PATHS ${cuda_root}/bin ${CUDAToolkit_BIN_DIR} NO_DEFAULT_PATH
    DOC "NVIDIA's compiler, for the kernels that LAPACK needs")
  if(OUTBOARD_NVCC AND EXISTS ${OUTBOARD_CUDA_HEADERS}/cusolverDn.h)
    # Code for each major architecture, and PTX for later ones.
    set(kernels ${CMAKE_CURRENT_BINARY_DIR}/kernels.fatbin)
    add_custom_command(OUTPUT ${kernels}
      COMMAND ${OUTBOARD_NVCC} --fatbin -arch=all-major -std=c++17 -I${CMAKE_CURRENT_SOURCE_DIR}
        -ccbin ${CMAKE_CXX_COMPILER} -allow-unsupported-compiler -Wno-deprecated-gpu-targets
        -o ${kernels} ${CMAKE_CURRENT_SOURCE_DIR}/devices/cuda/kernels.cu
      DEPENDS devices/cuda/kernels.cu devices/cuda/kernel_view.hpp VERBATIM)
    set_source_files_properties(devices/cuda/kernels.cpp PROPERTIES OBJECT_DEPENDS ${kernels})
    target_sources(outboard_device_cuda PRIVATE
      devices/cuda/cusolver.cpp devices/cuda/kernels.cpp devices/cuda/solver.cpp)
    target_compile_definitions(outboard_device_cuda PRIVATE OUTBOARD_KERNELS="${kernels}")
  else()
    message(NOTICE "Building the CUDA device without LAPACK: nvcc or cusolverDn.h was not found")
  endif()
endif()

# A sanitized library cannot be preloaded into an ordinary program.
if(OUTBOARD_SANITIZE)
  return()
endif()

outboard_add_module(outboard_engine outboard_engine_attach engine/entry.cpp)
target_link_libraries(outboard_engine PRIVATE outboard_core)

# The interposer lands in every child process, so it needs libc alone. It makes no sibling calls:
# they would reuse stack slots for hidden Fortran lengths that a C caller never pushed.
add_library(outboard_preload MODULE
  preload/arrays.cpp preload/binding.cpp preload/elf_object.cpp preload/engine_link.cpp
  preload/exports.cpp preload/libraries.cpp preload/lookup.cpp preload/trampoline.cpp)
target_include_directories(outboard_preload PRIVATE .)
target_compile_options(outboard_preload PRIVATE
  -fno-exceptions -fno-rtti -fasynchronous-unwind-tables -fno-optimize-sibling-calls)
target_link_options(outboard_preload PRIVATE -nodefaultlibs LINKER:--no-undefined)
target_link_libraries(outboard_preload PRIVATE ${CMAKE_DL_LIBS} c gcc)
install(TARGETS outboard_preload DESTINATION lib)

add_executable(outboard
  cli/bench.cpp cli/devices.cpp cli/doctor.cpp cli/main.cpp cli/program.cpp cli/run.cpp
  cli/profile.cpp cli/supervisor.cpp cli/workload.cpp)
target_compile_definitions(outboard PRIVATE OUTBOARD_VERSION="${PROJECT_VERSION}")
target_link_libraries(outboard PRIVATE outboard_core CLI11::CLI11)
install(TARGETS outboard DESTINATION bin)

configure_file(${PROJECT_SOURCE_DIR}/profiles/h100.json
  ${PROJECT_BINARY_DIR}/lib/outboard-profiles/h100.json COPYONLY)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/outboard-profiles DESTINATION lib)
