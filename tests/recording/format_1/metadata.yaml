rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data:
    bas_bundle: 8ba35baee237
    bas_format: '1'
  duration:
    nanoseconds: 8618051313
  files:
  - duration:
      nanoseconds: 8618051313
    message_count: 1779
    path: recording_0.mcap
    starting_time:
      nanoseconds_since_epoch: 1798896638787114612
  message_count: 1779
  relative_file_paths:
  - recording_0.mcap
  ros_distro: jazzy
  starting_time:
    nanoseconds_since_epoch: 1798896638787114612
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 1
    topic_metadata:
      name: /bundle
      offered_qos_profiles: '- {history: 1, depth: 10, reliability: 1, durability:
        1, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}'
      serialization_format: cdr
      type: bas_msgs/msg/Bundle
      type_description_hash: 
        RIHS01_3bcdcdb4318b299b571684bbcd1416de9458aa2fbbed74135cdd8d5bdcdd89fc
  - message_count: 45
    topic_metadata:
      name: /diagnostics
      offered_qos_profiles: '- {history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}'
      serialization_format: cdr
      type: diagnostic_msgs/msg/DiagnosticArray
      type_description_hash: 
        RIHS01_5a8a36efb05fb25070fa0fb3810290c0e6cd4862b54a8fb975a1ee8dc55a333e
  - message_count: 21
    topic_metadata:
      name: /status
      offered_qos_profiles: '- {history: 1, depth: 10, reliability: 1, durability:
        1, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}'
      serialization_format: cdr
      type: bas_msgs/msg/Status
      type_description_hash: 
        RIHS01_5e510ff64b4307dd9a5f3b231f18df1ff3df6e0c735f8e03a6e859976c02dc3c
  - message_count: 1
    topic_metadata:
      name: /sim/scene
      offered_qos_profiles: '- {history: 1, depth: 10, reliability: 1, durability:
        1, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}'
      serialization_format: cdr
      type: bas_msgs/msg/Scene
      type_description_hash: 
        RIHS01_64b961ea862a10b3a3126cbc0b9d5de506af6b2e1298bf756932c245b09adae5
  - message_count: 363
    topic_metadata:
      name: /robot_state
      offered_qos_profiles: '- {history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}'
      serialization_format: cdr
      type: bas_msgs/msg/RobotState
      type_description_hash: 
        RIHS01_aa4fe9332965e604939350c20acc40f5d56aa8e728b97edacf0d57ce9caabc83
  - message_count: 304
    topic_metadata:
      name: /estimate
      offered_qos_profiles: '- {history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}'
      serialization_format: cdr
      type: bas_msgs/msg/Estimate
      type_description_hash: 
        RIHS01_3a23828f18f0794607822c814c32b032009368346cb0ec6b84a7a76652a98d86
  - message_count: 303
    topic_metadata:
      name: /rays
      offered_qos_profiles: '- {history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}'
      serialization_format: cdr
      type: bas_msgs/msg/Rays
      type_description_hash: 
        RIHS01_f96845e3ec4eb90bc08da538b84f15e37e4ebd93b2f645bf1737c1ec08141933
  - message_count: 303
    topic_metadata:
      name: /shield
      offered_qos_profiles: '- {history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}'
      serialization_format: cdr
      type: bas_msgs/msg/Shield
      type_description_hash: 
        RIHS01_586e824831d0701ecee3270b367dc86469fbdd3fb21f80f4380304790e9e7748
  - message_count: 220
    topic_metadata:
      name: /joint_command
      offered_qos_profiles: '- {history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}'
      serialization_format: cdr
      type: bas_msgs/msg/JointCommand
      type_description_hash: 
        RIHS01_a7a863f6c63848e3628f5b2d5603e40a30023525af1fe73c67668e1f31bc80d9
  - message_count: 181
    topic_metadata:
      name: /sim/truth
      offered_qos_profiles: '- {history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}'
      serialization_format: cdr
      type: bas_msgs/msg/Truth
      type_description_hash: 
        RIHS01_bc1ad5e558807a034c519118a88b7e6600291ec4f2812631fcf6874f84e09b28
  - message_count: 1
    topic_metadata:
      name: /goal_pose
      offered_qos_profiles: '- {history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}'
      serialization_format: cdr
      type: geometry_msgs/msg/PoseStamped
      type_description_hash: 
        RIHS01_10f3786d7d40fd2b54367835614bff85d4ad3b5dab62bf8bca0cc232d73b4cd8
  - message_count: 36
    topic_metadata:
      name: /sim/verdict
      offered_qos_profiles: '- {history: 1, depth: 10, reliability: 1, durability:
        2, deadline: {sec: 9223372036, nsec: 854775807}, lifespan: {sec: 9223372036,
        nsec: 854775807}, liveliness: 1, liveliness_lease_duration: {sec: 9223372036,
        nsec: 854775807}, avoid_ros_namespace_conventions: false}'
      serialization_format: cdr
      type: bas_msgs/msg/Verdict
      type_description_hash: 
        RIHS01_b9b649c962f944c6f026839c40c9ce441dc577a820b0edca11a879c4acaa672c
  version: 8
