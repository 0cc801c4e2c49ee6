"""Let a standing robot take goals."""

from bas_tools.options import request_verb

EXTRA = "sim"
add_arguments, run = request_verb("run")
