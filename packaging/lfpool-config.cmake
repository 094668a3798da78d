# Defines lfpool::lfpool. Where both kinds of library are installed, BUILD_SHARED_LIBS chooses, as
# it does under FetchContent.
include(CMakeFindDependencyMacro)
find_dependency(Threads)

if(TARGET lfpool::lfpool)
    return()
elseif(NOT EXISTS "${CMAKE_CURRENT_LIST_DIR}/static/lfpool.cmake"
       OR (BUILD_SHARED_LIBS AND EXISTS "${CMAKE_CURRENT_LIST_DIR}/shared/lfpool.cmake"))
    include("${CMAKE_CURRENT_LIST_DIR}/shared/lfpool.cmake")
else()
    include("${CMAKE_CURRENT_LIST_DIR}/static/lfpool.cmake")
endif()
