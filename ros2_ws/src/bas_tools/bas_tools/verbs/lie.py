"""Brake, lie down and go limp."""

from bas_tools.options import request_verb

EXTRA = "sim"
add_arguments, run = request_verb("lie")
