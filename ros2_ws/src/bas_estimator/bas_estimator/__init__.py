"""Physics, velocity and odometry from the robot's recent history."""
