# The library alone, for FetchContent and add_subdirectory, and its installer, which `make install`
# runs too. The Makefile builds the rest.
cmake_minimum_required(VERSION 3.16...3.25)

set(version_header "${CMAKE_CURRENT_LIST_DIR}/include/lfpool/lfpool.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${version_header}")
file(STRINGS "${version_header}" VERSION REGEX "^#define LFPOOL_VERSION ")
string(REGEX MATCH "[0-9.]+" VERSION "${VERSION}")
project(lfpool VERSION ${VERSION} LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(LFPOOL_INSTALL "Install lfpool with the project" ${top_level})
option(LFPOOL_DEBUG "Check the library's assertions" OFF)
if(top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

find_package(Threads REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS src/*.c src/*/*.c)
add_library(lfpool ${sources})
add_library(lfpool::lfpool ALIAS lfpool)

# These files set macros that change what a header declares, so each must be the first to include it.
list(FILTER sources INCLUDE REGEX "/src/(exports.c|os/[a-z_]+.c)$")
set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

set_target_properties(lfpool PROPERTIES
    C_STANDARD 11
    C_STANDARD_REQUIRED ON
    C_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON
    DEFINE_SYMBOL LFPOOL_BUILD_DLL
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(lfpool PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>")
target_link_libraries(lfpool PUBLIC Threads::Threads)
target_compile_definitions(lfpool PRIVATE $<$<BOOL:${LFPOOL_DEBUG}>:LFPOOL_DEBUG>)

if(CMAKE_C_COMPILER_ID STREQUAL "MSVC")
    # For C++ too: by CMake's manual for COMPILE_LANGUAGE, Visual Studio generators give a target
    # that mixes the languages only the options for C++.
    target_compile_options(lfpool PUBLIC "$<$<COMPILE_LANGUAGE:C,CXX>:/experimental:c11atomics>")
elseif(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_compile_options(lfpool PRIVATE -fno-semantic-interposition)
    target_link_options(lfpool PRIVATE LINKER:-Bsymbolic-functions)
endif()
if(WIN32 AND BUILD_SHARED_LIBS)
    set_target_properties(lfpool PROPERTIES PREFIX "")
endif()

if(LFPOOL_INSTALL)
    include(GNUInstallDirs)
    set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/lfpool")
    if(BUILD_SHARED_LIBS)
        set(kind shared)
    else()
        set(kind static)
    endif()
    install(TARGETS lfpool EXPORT lfpool INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    install(DIRECTORY include/lfpool TYPE INCLUDE)
    install(EXPORT lfpool NAMESPACE lfpool:: DESTINATION "${package_dir}/${kind}")

    # Relative, because `cmake --install --prefix` chooses the place after this file is written.
    file(RELATIVE_PATH up "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
    file(RELATIVE_PATH to_lib "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    file(RELATIVE_PATH to_include "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
    set(PC_PREFIX "\${pcfiledir}/${up}")
    set(PC_LIBDIR "\${prefix}/${to_lib}")
    set(PC_INCLUDEDIR "\${prefix}/${to_include}")
    foreach(file lfpool.pc lfpool-config-version.cmake)
        configure_file(packaging/${file}.in ${file} @ONLY)
    endforeach()
    install(FILES "${PROJECT_BINARY_DIR}/lfpool.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
    install(FILES packaging/lfpool-config.cmake "${PROJECT_BINARY_DIR}/lfpool-config-version.cmake"
            DESTINATION "${package_dir}")
endif()
