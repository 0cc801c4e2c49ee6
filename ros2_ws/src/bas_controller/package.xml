<?xml version="1.0"?>
<package format="3">
  <name>bas_controller</name>
  <version>0.1.0</version>
  <description>The reach-avoid shield, and the agile and recovery policies.</description>
  <maintainer email="maintainers@example.com">BAS maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>bas_core</exec_depend>
  <exec_depend>bas_msgs</exec_depend>
  <exec_depend>bas_ros</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rclpy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
