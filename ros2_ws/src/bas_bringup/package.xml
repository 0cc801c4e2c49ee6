<?xml version="1.0"?>
<package format="3">
  <name>bas_bringup</name>
  <version>0.1.0</version>
  <description>Launch files, the list of nodes and the shipped models.</description>
  <maintainer email="maintainers@example.com">BAS maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>bas_controller</exec_depend>
  <exec_depend>bas_core</exec_depend>
  <exec_depend>bas_estimator</exec_depend>
  <exec_depend>bas_go1_bridge</exec_depend>
  <exec_depend>bas_monitor</exec_depend>
  <exec_depend>bas_ray_predictor</exec_depend>
  <exec_depend>bas_recorder</exec_depend>
  <exec_depend>bas_ros</exec_depend>
  <exec_depend>bas_sim</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rmw_fastrtps_cpp</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rviz2</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
