"""Clear the latched faults. It moves nothing."""

from bas_tools.options import request_verb

EXTRA = "sim"
add_arguments, run = request_verb("clear")
