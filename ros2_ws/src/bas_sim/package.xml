<?xml version="1.0"?>
<package format="3">
  <name>bas_sim</name>
  <version>0.1.0</version>
  <description>Scenes, physics, and a simulated Go1 with its camera.</description>
  <maintainer email="maintainers@example.com">BAS maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>bas_core</exec_depend>
  <exec_depend>bas_msgs</exec_depend>
  <exec_depend>bas_ros</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
