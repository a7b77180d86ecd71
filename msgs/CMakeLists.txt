cmake_minimum_required(VERSION 3.20)
project(rig_msgs)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(std_msgs REQUIRED)

option(PYTHON_ONLY "Leave out the C++ type support, which is much of the build" OFF)
if(PYTHON_ONLY)
  list(FILTER AMENT_EXTENSIONS_rosidl_generate_idl_interfaces EXCLUDE REGEX "_cpp:")
endif()

file(GLOB definitions CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" msg/*.msg srv/*.srv)
rosidl_generate_interfaces(${PROJECT_NAME} ${definitions} DEPENDENCIES geometry_msgs std_msgs)

# Most of their compile time goes on the same few headers.
foreach(part typesupport_fastrtps_c typesupport_c generator_py)
  if(TARGET ${PROJECT_NAME}__rosidl_${part})
    set_target_properties(
      ${PROJECT_NAME}__rosidl_${part} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endforeach()

ament_export_dependencies(rosidl_default_runtime)
ament_package()
