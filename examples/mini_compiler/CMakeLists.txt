# cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(MiniCompiler CXX)

find_package(Tenon 0.1 REQUIRED)

add_executable(mini-compile Main.cpp Mini.cpp Models.cpp Specs.cpp UseReciprocal.cpp)
target_link_libraries(mini-compile PRIVATE Tenon::Tenon)
set_target_properties(mini-compile PROPERTIES UNITY_BUILD ON)

# The sources include files by their path in Tenon's repository.
set(folder examples/mini_compiler)
configure_file(Mini.h ${folder}/Mini.h COPYONLY)
configure_file(Specs.h ${folder}/Specs.h COPYONLY)
function(generate td_file stem kind)
  tenon_tablegen(mini-compile ${td_file} ${folder}/${stem}.h.inc -gen-${kind}-decls)
  tenon_tablegen(mini-compile ${td_file} ${folder}/${stem}.cpp.inc -gen-${kind}-defs)
endfunction()
generate(MiniOps.td MiniDialect dialect)
generate(MiniOps.td MiniTypes typedef)
generate(MiniOps.td MiniOps op)
generate(UseReciprocal.td UseReciprocal op)
