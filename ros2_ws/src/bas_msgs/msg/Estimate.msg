# What the estimator made of the history up to one tick.

std_msgs/Header header
uint64 tick
Trouble trouble

float32 payload        # kg
float32[3] com_shift   # m, in base_link
float32 friction
float32[3] velocity    # m/s, in base_link
geometry_msgs/Pose pose  # of base_link in the header's frame
