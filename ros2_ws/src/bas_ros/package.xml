<?xml version="1.0"?>
<package format="3">
  <name>bas_ros</name>
  <version>0.1.0</version>
  <description>Small rclpy helpers that the nodes share.</description>
  <maintainer email="maintainers@example.com">BAS maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>bas_core</exec_depend>
  <exec_depend>bas_msgs</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
