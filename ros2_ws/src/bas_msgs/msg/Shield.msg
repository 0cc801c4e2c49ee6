# Which policy drives in one tick, and where to.

std_msgs/Header header
uint64 tick

uint32 goal_id             # counts the goals taken; 0 while there is none
float32[2] goal_in_base    # m
float32 heading_error      # rad; NaN for a goal with no heading
float32 speed_limit        # m/s; lowered while the value is raised, and 0 while there is no goal

float32 value              # above the bundle's threshold, the agile policy is not expected to arrive safely
bool recovering            # the recovery policy drives, and tracks `twist`
geometry_msgs/Twist twist
bool blocked               # no progress toward the goal for some seconds
