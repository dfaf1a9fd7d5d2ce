"""Leaving a pool of processes at a bad moment."""

import subprocess
import sys

SCRIPT = """
import os, pathlib, time
from multiprocessing.connection import Connection
from worldsmith.executors import open_executor

def half_sent():
    def send(connection, data):
        os.write(connection.fileno(), bytes(data)[:-1])
        pathlib.Path("sending").touch()
        time.sleep(600)
    Connection._send = send

if __name__ == "__main__":
    try:
        with open_executor(jobs=2) as pool:
            work = [pool.submit(half_sent) for _ in range(8)]
            while not os.path.exists("sending"):
                time.sleep(0.01)
            raise KeyboardInterrupt
    except KeyboardInterrupt:
        print("stopped", all(each.done() for each in work))
"""


def test_a_pool_stops_though_a_worker_is_halfway_through_sending_its_result(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.stdout, done.stderr) == ("stopped True\n", "")
