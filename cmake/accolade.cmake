# A CMake toolchain file for Accolade: cmake -B build --toolchain accolade.cmake
if(NOT CMAKE_Fortran_COMPILER)
  set(CMAKE_Fortran_COMPILER accolade-fc)
endif()

# CMake takes the compiler for LLVMFlang, for which find_package(OpenACC) has no flag to try.
set(OpenACC_Fortran_FLAGS -fopenacc CACHE STRING "Fortran compiler flags for OpenACC")
