# cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(AcmePlugin CXX)

find_package(Tenon REQUIRED)

add_library(Acme MODULE Plugin.cpp)
target_link_libraries(Acme PRIVATE Tenon::Tenon)
# A tool that can't resolve a symbol only says that it ignored the plugin.
target_link_options(Acme PRIVATE LINKER:-z,defs)
tenon_tablegen(Acme AcmeOps.td AcmeOps.h.inc -gen-op-decls)
tenon_tablegen(Acme AcmeOps.td AcmeOps.cpp.inc -gen-op-defs)
