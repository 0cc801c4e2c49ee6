# Why a tick's result must not drive the robot. In `run` the bridge brakes for it; otherwise it refuses to run.

string cause   # the name of a fault, as in docs/faults.md; empty if all is well
string detail
