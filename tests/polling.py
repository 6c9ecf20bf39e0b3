import time


def wait_until(condition, timeout=60.0, interval=0.02):
    """Return the first truthy result of `condition()`, or fail the test after `timeout` seconds."""
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"{condition!r} was still false after {timeout} seconds"
        time.sleep(interval)
    return result
