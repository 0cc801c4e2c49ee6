"""Brake to a halt, and stand."""

from bas_tools.options import request_verb

EXTRA = "sim"
add_arguments, run = request_verb("stop")
