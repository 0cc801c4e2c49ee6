# The truth about a simulated run. No node of the stack reads it. Its clock starts with the first goal.

uint8 RUNNING=0
uint8 REACH=1
uint8 COLLISION=2
uint8 TIMEOUT=3

uint8 outcome
uint32 goal_index     # of the scene's goal that is next
float64 time          # s
float64 time_to_goal  # s; NaN until the last goal is reached
float64 speed         # m/s
float64 peak_speed    # m/s
float64[3] pose       # x, y and yaw in the scene
