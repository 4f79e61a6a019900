import subprocess
import sys

INTERRUPTED_WHILE_BUSY = """
import sys, threading, time
import phonia
from phonia.cli import main

def validate(*_, **__):
    print("begun")
    threading.Thread(target=time.sleep, args=[60]).start()
    raise KeyboardInterrupt

phonia.validate = validate
sys.argv = ["phonia", "validate", "demo"]
main()
"""


def test_ctrl_c_does_not_wait_for_a_busy_thread_and_loses_no_output():
    command = [sys.executable, "-c", INTERRUPTED_WHILE_BUSY]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=30, check=False)
    assert (ended.returncode, ended.stdout, ended.stderr.strip()) == (130, "begun\n", "")
