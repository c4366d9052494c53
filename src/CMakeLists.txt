# What the programs that write code from the table of routines need.
add_library(outboard_table STATIC call/parameters.cpp)
target_include_directories(outboard_table PUBLIC .)

# What devices need as well as the engine.
add_library(outboard_base STATIC
  call/arguments.cpp call/matrix.cpp call/split.cpp call/vector_call.cpp
  host/own_vectors.cpp host/plain_kernels.cpp host/plain_sparse.cpp host/system_blas.cpp)
target_link_libraries(outboard_base PUBLIC outboard_table ${OUTBOARD_FMT}
  Threads::Threads ${CMAKE_DL_LIBS})

add_library(outboard_core STATIC
  call/lapack_arguments.cpp
  devices/catalog.cpp devices/cuda/visibility.cpp devices/opencl/presence.cpp devices/placement.cpp
  engine/accelerator.cpp engine/array_pool.cpp engine/build_record.cpp engine/calibration.cpp
  engine/dispatcher.cpp engine/division.cpp
  engine/lapack_runner.cpp engine/mover.cpp engine/offloader.cpp engine/pipeline.cpp
  engine/profile_file.cpp engine/rate_cache.cpp engine/residence.cpp engine/stager.cpp
  engine/team.cpp engine/vector_runner.cpp engine/weigher.cpp
  host/balancing.cpp host/host_blas.cpp host/host_workspace.cpp host/workspaces.cpp
  host/sparse/check.cpp host/sparse/gather.cpp host/sparse/rearrange.cpp host/sparse/scatter.cpp
  host/sparse/sliced_layout.cpp host/sparse/sliced_product.cpp host/sparse_kernels.cpp
  lapack/block_qr.cpp lapack/eigenproblems.cpp lapack/exchange.cpp lapack/linear_systems.cpp
  lapack/norms.cpp lapack/orthogonal.cpp lapack/singular.cpp lapack/steps.cpp
  memory/arena.cpp memory/copy.cpp memory/host_memory.cpp memory/prefault.cpp
  plan/balance.cpp plan/bands.cpp plan/cost.cpp plan/experience.cpp plan/lapack_cost.cpp
  plan/rate_search.cpp plan/schedule.cpp plan/sparse_cost.cpp plan/steps.cpp plan/tiling.cpp
  plan/what_if.cpp plan/work_division.cpp
  report/render.cpp report/savings.cpp report/session.cpp
  settings/settings.cpp settings/values.cpp
  system/control_groups.cpp system/cores.cpp system/host_description.cpp system/rank.cpp
  system/threads.cpp system/workers.cpp)
target_link_libraries(outboard_core PUBLIC outboard_base nlohmann_json::nlohmann_json)

outboard_add_module(outboard_device_emulated outboard_device_plugin
  devices/emulated/device.cpp devices/emulated/queue.cpp devices/emulated/solver.cpp
  devices/emulated/sparse.cpp)
target_link_libraries(outboard_device_emulated PRIVATE outboard_base)

# What directs the sparse kernels, on any device that can run them.
add_library(outboard_sparse STATIC
  sparse/derivation.cpp sparse/one_shot.cpp sparse/popularity.cpp sparse/routines.cpp
  sparse/sliced_form.cpp sparse/split_form.cpp sparse/survey.cpp)
target_link_libraries(outboard_sparse PUBLIC outboard_base)

if(OUTBOARD_CUDA AND OUTBOARD_CUDA_HEADERS)
  add_subdirectory(devices/cuda)
endif()
add_subdirectory(devices/opencl)

# The engine of a process, with the library's functions and the interposer's way in.
set(routines_header ${PROJECT_BINARY_DIR}/include/outboard/routines.h)
set(routines_source ${CMAKE_CURRENT_BINARY_DIR}/routines.cpp)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/outboard)
outboard_add_generator(generate_routines api/generate.cpp)
add_custom_command(OUTPUT ${routines_header} ${routines_source}
  COMMAND generate_routines ${routines_header} ${routines_source} DEPENDS generate_routines)
add_custom_target(outboard_routines DEPENDS ${routines_header})
add_dependencies(outboard_generated outboard_routines)

outboard_add_library(outboard_library outboard "outboard_*"
  api/block.cpp api/control.cpp api/devices.cpp api/gathering.cpp api/heap.cpp
  api/host_lapack.cpp api/memory.cpp api/numpy_handler.cpp api/operands.cpp api/routine.cpp
  api/sparse_arguments.cpp api/sparse_layer.cpp api/sparse_matrix.cpp api/sparse_one_shot.cpp
  api/sparse_placement.cpp api/sparse_steps.cpp api/status.cpp api/transfer.cpp
  engine/engine.cpp engine/entry.cpp ${routines_source})
set_target_properties(outboard_library PROPERTIES OUTPUT_NAME outboard)
add_dependencies(outboard_library outboard_routines)
target_include_directories(outboard_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_link_libraries(outboard_library PRIVATE outboard_core)
target_link_options(outboard_library PRIVATE LINKER:-Bsymbolic-functions)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/outboard DESTINATION include)
install(FILES ${routines_header} DESTINATION include/outboard)

# A sanitized library cannot be preloaded into an ordinary program.
if(OUTBOARD_SANITIZE)
  return()
endif()

# The interposer lands in every child process, so it needs libc alone. It makes no sibling calls:
# they would reuse stack slots for hidden Fortran lengths that a C caller never pushed.
add_library(outboard_interposer OBJECT
  preload/arrays.cpp preload/binding.cpp preload/elf_object.cpp preload/engine_link.cpp
  preload/exports.cpp preload/libraries.cpp preload/lookup.cpp preload/rebind.cpp
  preload/trampoline.cpp)
target_include_directories(outboard_interposer PUBLIC .)
target_compile_options(outboard_interposer PRIVATE
  -fno-exceptions -fno-rtti -fasynchronous-unwind-tables -fno-optimize-sibling-calls
  -ftls-model=initial-exec)

add_library(outboard_preload SHARED)
target_link_options(outboard_preload PRIVATE -nodefaultlibs LINKER:--no-undefined)
target_link_libraries(outboard_preload PRIVATE outboard_interposer ${CMAKE_DL_LIBS} c gcc)
# A linker would drop the BLAS that comes after it, if the program calls only names that it has too.
target_link_options(outboard_preload INTERFACE LINKER:--no-as-needed)
outboard_export(outboard_preload offload)

add_executable(outboard
  cli/bench.cpp cli/devices.cpp cli/doctor.cpp cli/environment.cpp cli/main.cpp
  cli/profile.cpp cli/program.cpp cli/run.cpp cli/supervisor.cpp cli/workload.cpp)
target_compile_options(outboard PRIVATE -O1)  # nothing in it is hot, and CLI11 is slow to optimise
target_compile_definitions(outboard PRIVATE OUTBOARD_VERSION="${PROJECT_VERSION}")
target_link_libraries(outboard PRIVATE outboard_core CLI11::CLI11)
target_link_options(outboard PRIVATE -static-libstdc++)  # the system's may be older than the build's
install(TARGETS outboard DESTINATION bin)

configure_file(${PROJECT_SOURCE_DIR}/profiles/h100.json
  ${PROJECT_BINARY_DIR}/lib/outboard-profiles/h100.json COPYONLY)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/outboard-profiles DESTINATION lib)
