"""Runs a command, and presses Ctrl-C once its progress shows some text.

interrupt.py TEXT COMMAND...
"""

import os
import signal
import subprocess
import sys

text, *command = sys.argv[1:]
with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as tool:
    assert any(text in line for line in tool.stderr), "the text never came"
    os.killpg(tool.pid, signal.SIGINT)
    tool.stderr.read()
try:
    os.killpg(tool.pid, 0)
    sys.exit("a process of the tool is left")
except ProcessLookupError:
    print("ended by", signal.Signals(-tool.returncode).name)
