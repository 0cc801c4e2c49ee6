"""The `go1_bridge` program: the driver in this process, its ROS node in a child, and the guard in another."""

import gc
import multiprocessing
import signal
import sys
from functools import partial

from bas_core.errors import BadInputError
from bas_core.faults import Cause
from bas_core.interrupts import ENDINGS, Interrupts, on_parents_death
from bas_go1_bridge.channel import Channel
from bas_go1_bridge.driver import Driver

_NODE_GRACE_S = 1.0


def main() -> int:
    Interrupts.listen((*ENDINGS, signal.SIGTSTP, signal.SIGQUIT))  # Ctrl-Z and Ctrl-\ would drop a running robot
    Interrupts.follow_parent()
    ours, theirs = Channel.pair()
    node = multiprocessing.get_context("fork").Process(target=_run_node, args=(theirs, ours))
    node.start()
    theirs.close()
    try:
        if (setup := ours.receive(None)) is None:
            return 2  # the node has said why
        driver = Driver(setup, ours)
        gc.freeze()  # a full collection of all that was imported would take several ticks
        driver.work()
        if fault := driver.supervisor.faults.get(Cause.BRIDGE):
            print(f"go1_bridge: {fault.trouble}", file=sys.stderr)
        return int(bool(fault))
    except BadInputError as error:
        print(f"go1_bridge: {error}", file=sys.stderr)
        return 2
    finally:
        Interrupts.ignore()
        ours.close()
        node.join(_NODE_GRACE_S)
        node.kill()


def _run_node(driver: Channel, drivers_end: Channel) -> None:
    from bas_go1_bridge.node import BridgeNode
    from bas_ros.node import run

    drivers_end.close()
    on_parents_death(signal.SIGCONT)  # if it was frozen along with the driver, it must wake to end
    sys.exit(run(partial(BridgeNode, driver)))
