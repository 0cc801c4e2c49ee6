"""Go limp at once, and latch a fault. A running robot falls."""

from bas_tools.options import request_verb

EXTRA = "sim"
add_arguments, run = request_verb("estop")
