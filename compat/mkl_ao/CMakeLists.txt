# The headers with MKL's names have a folder of their own, so that they never hide a real MKL's.
set(written_folder ${CMAKE_CURRENT_SOURCE_DIR}/include)
set(generated_folder ${CMAKE_CURRENT_BINARY_DIR}/include)
set(routine_headers mkl_blas.h mkl_cblas.h mkl_lapack.h mkl_lapacke.h)
list(TRANSFORM routine_headers PREPEND ${generated_folder}/)
set(lapacke_source ${CMAKE_CURRENT_BINARY_DIR}/lapacke_entries.cpp)
set(aliases ${CMAKE_CURRENT_BINARY_DIR}/aliases.ld)
file(MAKE_DIRECTORY ${generated_folder})
install(DIRECTORY include/outboard DESTINATION include)
install(FILES ${routine_headers} DESTINATION include/outboard/mkl)

outboard_add_generator(generate_mkl_ao generate.cpp)
add_custom_command(OUTPUT ${routine_headers} ${lapacke_source} ${aliases}
  COMMAND generate_mkl_ao ${generated_folder} ${lapacke_source} ${aliases}
  DEPENDS generate_mkl_ao VERBATIM)
add_custom_target(mkl_ao_generated DEPENDS ${routine_headers} ${lapacke_source} ${aliases})
add_dependencies(outboard_generated mkl_ao_generated)

set(exports MKL_* mkl_* LAPACKE_* [SDCZ]* [sdcz]* outboard_* __gmon_start__)
outboard_add_library(outboard_mkl_ao mkl_ao "${exports}"
  allocator.cpp cards.cpp control.cpp fortran.cpp lapacke.cpp limits.cpp overseer.cpp report.cpp
  row_major.cpp timer.cpp variables.cpp ${lapacke_source})
add_dependencies(outboard_mkl_ao mkl_ao_generated)
target_link_libraries(outboard_mkl_ao PRIVATE outboard_interposer outboard_library outboard_core)
target_include_directories(outboard_mkl_ao PRIVATE . PUBLIC
  $<BUILD_INTERFACE:${written_folder}> $<BUILD_INTERFACE:${written_folder}/outboard/mkl>
  $<BUILD_INTERFACE:${generated_folder}> $<INSTALL_INTERFACE:include/outboard/mkl>)
set_target_properties(outboard_mkl_ao PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# The entry points only pass their arguments on.
set_source_files_properties(${lapacke_source} PROPERTIES COMPILE_OPTIONS -O1)

# LAPACKE_dgetrf must reach this library's dgetrf_, even where a BLAS was loaded earlier.
target_link_options(outboard_mkl_ao PRIVATE ${aliases} LINKER:-Bsymbolic-functions)
set_property(TARGET outboard_mkl_ao APPEND PROPERTY LINK_DEPENDS ${aliases})
# A linker would drop the BLAS that comes after it, if the program calls only names that it has too.
target_link_options(outboard_mkl_ao INTERFACE LINKER:--no-as-needed)
