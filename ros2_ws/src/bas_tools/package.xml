<?xml version="1.0"?>
<package format="3">
  <name>bas_tools</name>
  <version>0.1.0</version>
  <description>The bas command.</description>
  <maintainer email="maintainers@example.com">BAS maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>bas_bringup</exec_depend>
  <exec_depend>bas_core</exec_depend>
  <exec_depend>bas_go1_bridge</exec_depend>
  <exec_depend>bas_msgs</exec_depend>
  <exec_depend>bas_ray_predictor</exec_depend>
  <exec_depend>bas_recorder</exec_depend>
  <exec_depend>bas_ros</exec_depend>
  <exec_depend>bas_sim</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-tqdm</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
