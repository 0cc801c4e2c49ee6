"""Stand up from the floor."""

from bas_tools.options import request_verb

EXTRA = "sim"
add_arguments, run = request_verb("stand")
