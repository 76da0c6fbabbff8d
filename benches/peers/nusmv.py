"""Prints the truth of each property of a model, and then the seconds that NuSMV took after reading it."""

import os
import sys
import time

from pynusmv import dd, glob, init, mc
from pynusmv_lower_interface.nusmv.opt import opt


def main(path: str) -> None:
    init.init_nusmv()
    # These are `-df -dynamic`, without either of which it is several times slower on stories.
    opt.unset_use_reachable_states(opt.OptsHandler_get_instance())
    opt.unset_forward_search(opt.OptsHandler_get_instance())
    glob.load_from_file(path)
    began = time.perf_counter()
    dd.enable_dynamic_reordering()
    glob.compute_model()
    machine = glob.prop_database().master.bddFsm
    for spec in glob.prop_database():
        print("holds", mc.check_ctl_spec(machine, spec.expr))
    print("seconds", time.perf_counter() - began, flush=True)
    # Freeing the diagrams is no part of the answer.
    os._exit(0)


main(sys.argv[1])
