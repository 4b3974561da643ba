find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_package(rapidcheck REQUIRED)

# One program for each folder of tests/unit: `test-<folder>`.
function(postern_unit_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.cpp)
  add_executable(test-${folder} ${sources})
  target_link_libraries(test-${folder} PRIVATE ${ARGN} GTest::gmock_main rapidcheck)
  target_compile_options(test-${folder} PRIVATE -O0 -U_FORTIFY_SOURCE)
  target_compile_definitions(test-${folder} PRIVATE TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  add_test(NAME ${folder} COMMAND test-${folder} --gtest_brief=1)
  set_tests_properties(${folder} PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

postern_unit_tests(text mime)
postern_unit_tests(message mime)
postern_unit_tests(html mime)
postern_unit_tests(content policy)
postern_unit_tests(policy policy)
postern_unit_tests(smtp gateway)
postern_unit_tests(gateway gateway)
add_dependencies(test-gateway postern)

# One program for each file of tests/bench, built on demand: `bench-<file>`.
file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.cpp)
foreach(source IN LISTS benchmarks)
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench-${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench-${name} PRIVATE policy benchmark::benchmark)
endforeach()

# One program for each file of tests/fuzz: `fuzz-<file>`. They link only with clang's libFuzzer.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
foreach(source IN LISTS fuzzers)
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(fuzz-${name} PRIVATE gateway -fsanitize=fuzzer)
endforeach()
