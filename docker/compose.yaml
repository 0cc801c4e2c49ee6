# Every service has a profile, so that none starts unless it is named. See docs/install.md.
name: bas

x-data: &data
  type: bind
  source: ${BAS_DATA:-~/bas-data}
  target: /data
  bind: {create_host_path: false}  # Docker would make it root's

x-environment: &environment
  HOME: /data  # so bags and logs, in ~/.ros, outlive the container
  NUMBA_CACHE_DIR: /data/.cache/numba
  USER: bas  # torch asks for a name, and the image has none for this uid
  BAS_NETWORK: ${BAS_NETWORK:-local}
  ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}

x-service: &service
  user: ${BAS_USER:-1000:1000}  # one for all: Fast DDS cannot open another user's shared memory
  working_dir: /data
  environment: *environment
  volumes: [*data]
  restart: "no"  # a new bridge damps from its first packet, which drops a standing robot
  stop_grace_period: 20s  # the launch may take 10 s, and init.py 6 s more

x-ros: &ros
  <<: *service
  ipc: host  # and with it the host's /dev/shm
  network_mode: host  # Fast DDS knows a computer by its addresses, and the bridges' locks reach no further

services:
  stack:
    <<: *ros
    profiles: [robot]
    build: {context: .., dockerfile: docker/orin.Dockerfile}
    runtime: nvidia
    group_add: [video]
    command: >-
      ros2 launch bas_bringup go1.launch.py network:=${BAS_NETWORK:-local}
      camera:=realsense
      ${BAS_ARGS:-}

  camera:
    <<: *ros
    profiles: [robot]
    build: {context: .., dockerfile: docker/camera.Dockerfile}
    group_add: [plugdev, video]
    device_cgroup_rules: ["c 81:* rmw", "c 189:* rmw"]  # video and USB
    volumes: [*data, "/dev:/dev"]  # a camera that resets comes back as new devices

  desktop:
    <<: *ros
    profiles: [desktop]
    build: {context: .., dockerfile: docker/desktop.Dockerfile}
    environment:
      <<: *environment
      DISPLAY: ${DISPLAY:-:0}
      LIBGL_ALWAYS_SOFTWARE: "1"  # the container is given no GPU
    volumes: [*data, "/tmp/.X11-unix:/tmp/.X11-unix:ro"]
    command: ros2 launch bas_bringup rviz.launch.py network:=${BAS_NETWORK:-local} ${BAS_ARGS:-}

  training:
    <<: *service
    profiles: [training]
    build: {context: .., dockerfile: docker/training.Dockerfile}
