# The answer to the robot_state of the same tick.

std_msgs/Header header
uint64 tick
Trouble trouble      # the first of this tick, from any node; with one, `targets` mean nothing
float32[12] targets  # rad, in the order of that state's `joints`
