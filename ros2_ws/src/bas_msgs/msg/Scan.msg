# One depth frame, reduced to the nearest obstacle in each column of the view.

float64[3] pose    # x, y and yaw of the view when the frame was taken, in the frame of the message that holds this
float64 fov        # rad; the columns divide it evenly, from right to left
float32[] ranges   # m along the floor; +inf where no obstacle was seen
float32[] heights  # m above the camera of the part of it that stays in view longest
float32[] clear    # m up to which the column is known to be empty; 0 where nothing is known
float32[] view     # four slopes for each column: the lowest and highest looked at, and the ends of an unbroken run of readings
