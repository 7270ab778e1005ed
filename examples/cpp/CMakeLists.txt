cmake_minimum_required(VERSION 3.25)
project(Decay LANGUAGES CXX)

find_package(Dynascope 0.1 REQUIRED)
add_executable(decay decay.cpp)
target_link_libraries(decay PRIVATE Dynascope::dynascope)
