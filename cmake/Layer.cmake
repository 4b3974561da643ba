# Makes the current folder a library of every source file below it, except the programs' *main.cpp.
#
# The library's include path holds nothing but a link to the folder. A file can therefore include
# "<layer>/..." only for the layers that its target links, and a wrong include fails to build.
function(postern_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "main\\.cpp$")
  foreach(folder IN LISTS ARGN)
    list(FILTER sources EXCLUDE REGEX "/${name}/${folder}/")
  endforeach()
  add_library(${name} STATIC ${sources})

  set(include_root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${include_root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${name} SYMBOLIC)
  target_include_directories(${name} PUBLIC ${include_root})
endfunction()
