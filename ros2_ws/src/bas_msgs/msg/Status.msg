# The supervisor's state: on every change, and twice a second.

uint8 mode                     # as in RobotState
string reason                  # for that mode
builtin_interfaces/Time since  # when it began
Fault[] faults                 # oldest first; they stay until `clear`

# Counts since the bridge started.
uint64 ticks        # in `run`
uint64 late_ticks   # of those, not answered before the next began
uint64 bad_packets  # damaged, repeated, stale, or holding impossible numbers
