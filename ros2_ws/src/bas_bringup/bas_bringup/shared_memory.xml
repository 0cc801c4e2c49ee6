<?xml version="1.0" encoding="UTF-8"?>
<!-- Shared memory alone: ROS opens no socket. With the default, smaller segment, depth frames get lost. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>shm</transport_id>
      <type>SHM</type>
      <segment_size>16777216</segment_size>
      <!-- Publishing to a newcomer can sleep for a third of this, and to a dead node for all of it. The default is 1000. -->
      <healthy_check_timeout_ms>45</healthy_check_timeout_ms>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="shm_only" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>shm</transport_id></userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      <!-- A greeting can get lost, and `bas estop` would wait the default 3 s for the next. -->
      <builtin><discovery_config><leaseAnnouncement><sec>0</sec><nanosec>250000000</nanosec></leaseAnnouncement></discovery_config></builtin>
    </rtps>
  </participant>
</profiles>
