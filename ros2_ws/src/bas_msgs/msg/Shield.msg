# Which policy drives in one tick, and where to.

uint8 NOBODY=0
uint8 GOAL=1
uint8 CMD_VEL=2
uint8 STICKS=3

std_msgs/Header header
uint64 tick
Trouble trouble            # the first of this tick, from this node or one before it

uint8 source               # of the goal. A velocity becomes a goal that moves with the robot
uint32 goal_id             # counts the goals taken; 0 unless the source is GOAL
float32[3] asked_twist     # m/s forward and left, and rad/s, after the limits; for CMD_VEL and STICKS
float32[2] goal_in_base    # m; what the policy heads for, which on a detour is a point along the way
float32[2] end_in_base     # m; the goal itself
float32 heading_error      # rad; NaN for a goal with no heading
float32 goal_speed_limit   # m/s; 0 stands still
float32[3] walk            # a twist for the recovery policy to follow in place of the goal; NaN for none
bool blocked               # no progress toward the goal for some seconds, or an obstacle holds a velocity back

float32 value              # above the bundle's threshold, the agile policy is not expected to arrive safely
float32 speed_limit        # m/s; the goal's, or lower while the value is raised
bool recovering            # the recovery policy drives, because of the value
bool walking               # it drives, because of `walk`
geometry_msgs/Twist twist  # what it tracks
